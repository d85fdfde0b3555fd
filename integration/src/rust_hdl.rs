//! A core as a block of [`rust-hdl`](https://docs.rs/rust-hdl).
//!
//! `generate_verilog` on a design that holds a [`Core`] gives one text with the core's modules in
//! it. `rust-hdl`'s own simulator cannot run wrapped Verilog, so there the outputs stay low.

use kenyon_rtl::{Engine, Error, SourceFile};
use rust_hdl_core::prelude::*;

/// An engine whose streams are `BITS` wide.
#[derive(LogicBlock)]
pub struct Core<const BITS: usize> {
    /// The only clock.
    pub clk: Signal<In, Clock>,
    /// Synchronous reset, active high.
    pub rst: Signal<In, Bit>,
    /// A beat of a request.
    pub s_axis_tdata: Signal<In, Bits<BITS>>,
    /// Offers that beat.
    pub s_axis_tvalid: Signal<In, Bit>,
    /// Takes that beat.
    pub s_axis_tready: Signal<Out, Bit>,
    /// Marks a request's last beat.
    pub s_axis_tlast: Signal<In, Bit>,
    /// A beat of a reply.
    pub m_axis_tdata: Signal<Out, Bits<BITS>>,
    /// Offers that beat.
    pub m_axis_tvalid: Signal<Out, Bit>,
    /// Takes that beat.
    pub m_axis_tready: Signal<In, Bit>,
    /// Marks a reply's last beat.
    pub m_axis_tlast: Signal<Out, Bit>,
    // The derive takes every field for hardware unless its name starts with an underscore.
    _wrapper: Wrapper,
    _memories: Vec<SourceFile>,
}

impl<const BITS: usize> Core<BITS> {
    /// Wraps `engine`. Different engines in one design need different prefixes.
    ///
    /// # Errors
    /// If its streams are not `BITS` wide.
    pub fn new(engine: &dyn Engine) -> Result<Self, Error> {
        if engine.protocol().stream_bits != BITS {
            return Err(Error::Setting {
                key: "stream_bits",
                allowed: format!("{BITS}, as in this block's type"),
            });
        }
        let module = engine.module();
        let top = module.verilog_name(engine.prefix());
        let ports = ["clk", "rst"]
            .into_iter()
            .chain(module.ports().map(|port| &*port.name));
        let pins = Vec::from_iter(ports.map(|port| format!(".{port}({port})")));
        let (verilog, memories): (Vec<_>, _) = module
            .files(engine.prefix())
            .into_iter()
            .partition(SourceFile::is_verilog);
        let modules = String::from_iter(verilog.into_iter().map(|file| file.text));
        // Every instance of a block repeats its modules.
        let guard = format!("{top}_{:016x}", engine.protocol().hash);
        Ok(Self {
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
            _wrapper: Wrapper {
                code: format!("{top} core ({});", pins.join(", ")),
                cores: format!("`ifndef {guard}\n`define {guard}\n{modules}`endif\n"),
            },
            _memories: memories,
        })
    }

    /// The contents of its memories, which must be written beside the design's Verilog.
    pub fn memory_files(&self) -> &[SourceFile] {
        &self._memories
    }
}

impl<const BITS: usize> Logic for Core<BITS> {
    fn update(&mut self) {}

    fn connect(&mut self) {
        self.s_axis_tready.connect();
        self.m_axis_tdata.connect();
        self.m_axis_tvalid.connect();
        self.m_axis_tlast.connect();
    }

    fn hdl(&self) -> Verilog {
        Verilog::Wrapper(self._wrapper.clone())
    }
}
