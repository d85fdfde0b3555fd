//! All the files that a core comes with.

use kenyon_rtl::builder::{Direction, Port};
use kenyon_rtl::{Engine, Module, SourceFile};
use minijinja::value::{Serde, merge_maps};
use minijinja::{Value, context};

use crate::bus::{REGISTERS, STATUS_BITS, piece_bits};
use crate::interface::interface;
use crate::template::render;
use crate::{Bus, Testbench, Vocabulary};

/// What a [`Kit`] has beyond what every one has.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The bus to wrap the core for.
    pub bus: Option<Bus>,
    /// The design's labels and columns, for the C header.
    pub vocabulary: Vocabulary,
}

/// A core and what goes with it, as files for one folder. Every name starts with the engine's
/// prefix, inside the files too.
#[derive(Clone, Debug)]
pub struct Kit {
    /// The module to instantiate: the core or, with a bus, its wrapper.
    pub top: String,
    /// The hardware, its top module first, and then the rest.
    pub files: Vec<SourceFile>,
    /// The core's testbench, whose files are among the others.
    pub testbench: Testbench,
    /// The name of the C header.
    pub header: String,
    /// The name of the FuseSoC core file.
    pub fusesoc: String,
    /// The name of the data sheet.
    pub data_sheet: String,
}

impl Kit {
    /// The kit of `engine`.
    pub fn new(engine: &dyn Engine, options: &Options) -> Self {
        let (protocol, prefix, core) = (engine.protocol(), engine.prefix(), engine.module());
        let wrapper = options.bus.map(|bus| bus.wrapper(&core, protocol));
        let top = wrapper.as_ref().unwrap_or(&core);
        let (hardware, testbench) = (top.files(prefix), Testbench::new(engine, &core));

        let name = core.verilog_name(prefix);
        let bus = options.bus.map(|bus| {
            context! {
                name => bus.name(),
                piece_bytes => piece_bits(protocol) / 8,
                registers => Serde(REGISTERS),
                status_bits => Serde(STATUS_BITS),
            }
        });
        let context = context! {
            core => name.as_str(),
            CORE => name.to_ascii_uppercase(),
            top => top.verilog_name(prefix),
            version => env!("CARGO_PKG_VERSION"),
            about => core.about(),
            longest_request => engine.longest_request(),
            bus,
            hardware => names(&hardware),
            testbench => names(&testbench.files),
        };
        let tables = options.vocabulary.tables();
        let context = merge_maps([context, resources(top), interface(protocol), tables]);
        let papers = [
            ("h", "header.h"),
            ("core", "fusesoc.core"),
            ("md", "sheet.md"),
        ]
        .map(|(ending, template)| render(format!("{name}.{ending}"), template, &context));
        let [header, fusesoc, data_sheet] = papers.each_ref().map(|file| file.name.clone());
        Self {
            top: top.verilog_name(prefix),
            files: hardware
                .into_iter()
                .chain(testbench.files.clone())
                .chain(papers)
                .collect(),
            testbench,
            header,
            fusesoc,
            data_sheet,
        }
    }
}

fn names(files: &[SourceFile]) -> Value {
    let (verilog, memories): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.is_verilog());
    let [verilog, memories] = [verilog, memories]
        .map(|files| Vec::from_iter(files.into_iter().map(|file| file.name.clone())));
    context! { verilog, memories }
}

fn resources(top: &Module) -> Value {
    let ports = |direction| {
        let ports = top.ports().filter(|port| port.direction == direction);
        Vec::from_iter(ports.map(|Port { name, width, .. }| match width {
            1 => format!("`{name}`"),
            _ => format!("`{name}[{}:0]`", width - 1),
        }))
    };
    let memories = top.memories();
    context! {
        inputs => ports(Direction::Input),
        outputs => ports(Direction::Output),
        register_bits => top.register_bits(),
        memories => memories.len(),
        memory_bits => memories.iter().map(|it| it.width * it.depth).sum::<usize>(),
    }
}
