//! A design's hardware in Verilator.

use std::path::Path;

use kenyon_fpga::Tools;
use kenyon_rtl::Engine;
use kenyon_sim::{Compiled, Verilator};

use crate::Result;
use crate::progress::Progress;

/// Compiles `engine`, unless the cache has it. Its simulations write a waveform to `trace`.
pub fn compile(engine: &dyn Engine, trace: Option<&Path>) -> Result<Compiled> {
    let _progress = Progress::waiting("Compiling with Verilator");
    let tools = Tools::from_env()?;
    let mut verilator = Verilator::new(tools.verilator()?, tools.cache_dir())?;
    if let Some(trace) = trace {
        verilator = verilator.tracing_to(trace);
    }
    Ok(verilator.compile_engine(engine)?)
}
