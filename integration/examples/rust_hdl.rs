//! Two search cores inside a `rust-hdl` design, whose Verilog then runs in Icarus.
//!
//! ```sh
//! cargo run -p kenyon-integration --features rust-hdl --example rust_hdl
//! ```

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

use kenyon_golden::{Dim, Generator, ItemMemory, Selection};
use kenyon_integration::Testbench;
use kenyon_integration::rust_hdl::Core;
use kenyon_rtl::{Engine, Hardware, SearchEngine};
use rust_hdl_core::prelude::*;

/// Two copies of a core in lockstep. A beat of a reply leaves only if they agree on it.
#[derive(LogicBlock)]
struct Lockstep {
    clk: Signal<In, Clock>,
    rst: Signal<In, Bit>,
    s_axis_tdata: Signal<In, Bits<32>>,
    s_axis_tvalid: Signal<In, Bit>,
    s_axis_tready: Signal<Out, Bit>,
    s_axis_tlast: Signal<In, Bit>,
    m_axis_tdata: Signal<Out, Bits<32>>,
    m_axis_tvalid: Signal<Out, Bit>,
    m_axis_tready: Signal<In, Bit>,
    m_axis_tlast: Signal<Out, Bit>,
    cores: [Core<32>; 2],
}

impl Logic for Lockstep {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..2 {
            self.cores[i].clk.next = self.clk.val();
            self.cores[i].rst.next = self.rst.val();
            self.cores[i].s_axis_tdata.next = self.s_axis_tdata.val();
            self.cores[i].s_axis_tvalid.next = self.s_axis_tvalid.val();
            self.cores[i].s_axis_tlast.next = self.s_axis_tlast.val();
            self.cores[i].m_axis_tready.next = self.m_axis_tready.val();
        }
        self.s_axis_tready.next = self.cores[0].s_axis_tready.val();
        self.m_axis_tdata.next = self.cores[0].m_axis_tdata.val();
        self.m_axis_tlast.next = self.cores[0].m_axis_tlast.val();
        self.m_axis_tvalid.next = self.cores[0].m_axis_tvalid.val()
            & (self.cores[0].m_axis_tdata.val() == self.cores[1].m_axis_tdata.val());
    }
}

/// Writes the design and the core's testbench in `folder`, and returns what Icarus prints.
fn simulate_in(folder: &Path) -> Result<String, Box<dyn Error>> {
    let items = ItemMemory::random(Dim::new(64)?, 20, &mut Generator::new(1));
    let engine = SearchEngine::new(items, 20, Selection::top(2), &Hardware::default())?;
    let mut design = Lockstep {
        clk: Signal::default(),
        rst: Signal::default(),
        s_axis_tdata: Signal::default(),
        s_axis_tvalid: Signal::default(),
        s_axis_tready: Signal::default(),
        s_axis_tlast: Signal::default(),
        m_axis_tdata: Signal::default(),
        m_axis_tvalid: Signal::default(),
        m_axis_tready: Signal::default(),
        m_axis_tlast: Signal::default(),
        cores: [Core::new(&engine)?, Core::new(&engine)?],
    };
    design.connect_all();

    fs::write(folder.join("top.v"), generate_verilog(&design))?;
    let testbench = Testbench::new(&engine, &engine.module());
    for file in design.cores[0]
        .memory_files()
        .iter()
        .chain(&testbench.files)
    {
        fs::write(folder.join(&file.name), &file.text)?;
    }
    let script = "iverilog -DKENYON_DUT=top top.v kenyon_search_tb.v 2>&1 && vvp a.out";
    let output = Command::new("sh")
        .args(["-c", script])
        .current_dir(folder)
        .output()?;
    let printed = String::from_utf8(output.stdout)?;
    match output.status.success() {
        true => Ok(printed),
        false => Err(printed.into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    print!("{}", simulate_in(folder.path())?);
    Ok(())
}

#[test]
fn its_verilog_passes_the_cores_testbench() {
    let folder = tempfile::tempdir().unwrap();
    assert!(simulate_in(folder.path()).unwrap().starts_with("PASS"));
}

#[test]
fn a_block_of_another_width_is_refused() {
    let empty = ItemMemory::new(Dim::new(64).unwrap());
    let engine = SearchEngine::new(empty, 4, Selection::top(1), &Hardware::default()).unwrap();
    let error = Core::<8>::new(&engine).err().unwrap();
    assert!(error.to_string().contains("`stream_bits` must be 8"));
}
