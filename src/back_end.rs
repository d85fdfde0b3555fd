//! What `--on` chooses: the golden model, or the design's hardware in one of its forms.

use std::path::Path;

use kenyon_fpga::{Board, Tools};
use kenyon_rtl::{Backend, BackendError, Engine, Request};
use kenyon_sim::{Compiled, Sources, StreamDriver, Verilator};

use crate::connection::FarEnd;
use crate::progress::Progress;
use crate::{Error, Result};

pub(crate) const USUAL_BOARD: &str = "icebreaker";

/// What computes the answers.
#[derive(Clone, Debug)]
pub enum On {
    /// The golden model, in software.
    Golden,
    /// The generated Verilog, in Verilator.
    Rtl,
    /// That Verilog synthesised for a board's chip, in Verilator.
    Netlist(Box<Board>),
    /// A board or a bitstream, through its UART.
    Link(FarEnd),
}

/// The flags that choose an [`On`].
#[derive(Clone, Debug, Default, clap::Args)]
pub struct OnFlags {
    /// What runs the design: golden (software), rtl (its Verilog), netlist (that, synthesised), an iCE40 bitstream FILE.bin, or the board on a serial port such as /dev/ttyUSB1
    #[arg(long, value_name = "WHAT")]
    on: Option<String>,
    /// With a netlist or a bitstream, the board that it is for [default: icebreaker]
    #[arg(long)]
    board: Option<String>,
}

impl OnFlags {
    /// What the flags choose, or else `usual`.
    pub fn or(&self, usual: On) -> Result<On> {
        let board = || Board::find(self.board.as_deref().unwrap_or(USUAL_BOARD)).map(Box::new);
        match self.on.as_deref() {
            Some("netlist") => Ok(On::Netlist(board()?)),
            Some(file) if file.ends_with(".bin") || file.ends_with(".bit") => Ok(On::Link(
                FarEnd::Bitstream(Path::new(file).into(), board()?),
            )),
            _ if self.board.is_some() => Err(Error::input(
                "`--board` goes with `--on netlist` or a bitstream",
            )),
            None => Ok(usual),
            Some("golden") => Ok(On::Golden),
            Some("rtl") => Ok(On::Rtl),
            Some(port) if port.contains('/') => Ok(On::Link(FarEnd::Port(Path::new(port).into()))),
            Some(other) => Err(Error::input(format!("`--on {other}` is unknown")).help(
                "use golden, rtl, netlist, a bitstream, or a port's path such as /dev/ttyUSB1",
            )),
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
        let backend: Box<dyn Backend> = match on {
            On::Link(far_end) => Box::new(far_end.connect(engine)?),
            _ => Box::new(StreamDriver::new(engine, &compile(engine, on, None)?, 1)?),
        };
        let mut running = Self { engine, backend };
        let _progress = Progress::waiting("Writing the items");
        running.ask(load)?;
        Ok(running)
    }

    /// The bodies of the replies to `requests`.
    pub fn ask(&mut self, requests: &[Request]) -> Result<Vec<Vec<u32>>> {
        let protocol = self.engine.protocol();
        kenyon_rtl::ask(&mut *self.backend, protocol, requests, &mut || ()).map_err(failure)
    }
}

/// Why a back end stopped, as the command says it.
pub(crate) fn failure(fault: BackendError) -> Error {
    match fault.downcast::<kenyon_fpga::Error>() {
        Ok(link) => (*link).into(),
        Err(fault) => Error::check(format!("the hardware failed: {fault}"))
            .help("`kenyon cosim` compares it with the golden model, step by step"),
    }
}
