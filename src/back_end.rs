//! What `--on` chooses: the golden model, or the design's hardware in one of its forms.

use std::path::Path;

use kenyon_fpga::{Board, Tools};
use kenyon_rtl::{Backend, Engine, Request};
use kenyon_sim::{Compiled, Sources, StreamDriver, Verilator};

use crate::progress::Progress;
use crate::{Error, Result};

const USUAL_BOARD: &str = "icebreaker";

/// What computes the answers.
#[derive(Clone, Debug)]
pub enum On {
    /// The golden model, in software.
    Golden,
    /// The generated Verilog, in Verilator.
    Rtl,
    /// That Verilog synthesised for a board's chip, in Verilator.
    Netlist(Box<Board>),
}

/// The flags that choose an [`On`].
#[derive(Clone, Debug, clap::Args)]
pub struct OnFlags {
    /// What runs the design: golden (software), rtl (its Verilog) or netlist (that, synthesised)
    #[arg(long, value_name = "WHAT")]
    on: Option<String>,
    /// With --on netlist, the board whose chip it is synthesised for [default: icebreaker]
    #[arg(long)]
    board: Option<String>,
}

impl OnFlags {
    /// What the flags choose, or else `usual`.
    pub fn or(&self, usual: On) -> Result<On> {
        let board = self.board.as_deref();
        match self.on.as_deref() {
            Some("netlist") => Ok(On::Netlist(
                Board::find(board.unwrap_or(USUAL_BOARD))?.into(),
            )),
            _ if board.is_some() => Err(Error::input("`--board` goes with `--on netlist`")),
            None => Ok(usual),
            Some("golden") => Ok(On::Golden),
            Some("rtl") => Ok(On::Rtl),
            Some(other) => Err(Error::input(format!("`--on {other}` is unknown"))
                .help("use golden, rtl or netlist")),
        }
    }
}

/// The installed Verilator, with Kenyon's cache.
pub fn verilator() -> Result<Verilator> {
    let tools = Tools::from_env()?;
    Ok(Verilator::new(tools.verilator()?, tools.cache_dir())?)
}

/// Compiles `engine` as `on` asks, unless the cache has it. Simulations write a waveform to `trace`.
pub fn compile(engine: &dyn Engine, on: &On, trace: Option<&Path>) -> Result<Compiled> {
    let (mut verilator, module) = (verilator()?, engine.module());
    if let Some(trace) = trace {
        verilator = verilator.tracing_to(trace);
    }
    let mut sources = Sources::new(&module, engine.prefix());
    if let On::Netlist(board) = on {
        let (_progress, tools) = (Progress::waiting("Synthesising"), Tools::from_env()?);
        sources.files =
            kenyon_fpga::gates(&module, engine.prefix(), board, &tools, &tools.cache_dir())?;
    }
    let _progress = Progress::waiting("Compiling with Verilator");
    Ok(verilator.compile(&sources)?)
}

/// An engine's hardware, loaded and ready for requests.
pub struct Running<'a> {
    engine: &'a dyn Engine,
    backend: Box<dyn Backend>,
}

impl<'a> Running<'a> {
    /// Starts `engine` where `on` says, and sends it `load`.
    pub fn start(engine: &'a dyn Engine, on: &On, load: &[Request]) -> Result<Self> {
        let backend = Box::new(StreamDriver::new(engine, &compile(engine, on, None)?, 1)?);
        let mut running = Self { engine, backend };
        let _progress = Progress::waiting("Writing the items");
        running.ask(load)?;
        Ok(running)
    }

    /// The bodies of the replies to `requests`.
    pub fn ask(&mut self, requests: &[Request]) -> Result<Vec<Vec<u32>>> {
        let protocol = self.engine.protocol();
        kenyon_rtl::ask(&mut *self.backend, protocol, requests, &mut || ()).map_err(|fault| {
            Error::check(format!("the hardware failed: {fault}"))
                .help("`kenyon cosim` compares it with the golden model, step by step")
        })
    }
}
