//! Turns Kenyon's engines into iCE40 and ECP5 bitstreams with open tools.
//!
//! A [`Build`] wraps an engine in the [`Shell`], which puts its streams on the UART of a
//! [`Board`], and runs yosys and nextpnr, which [`Tools`] finds and [`Setup`] installs. A [`Link`]
//! talks to the programmed board, or to a [`VirtualBoard`].
//!
//! ```no_run
//! use kenyon_fpga::{Board, Build, Tools};
//!
//! # fn example(engine: &dyn kenyon_rtl::Engine) -> kenyon_fpga::Result<()> {
//! let tools = Tools::from_env()?;
//! let board = Board::find("icebreaker")?;
//! let build = Build::new(&engine.module(), engine.protocol(), &board, None)?;
//! let built = build.run(&tools, &tools.cache_dir(), |step| eprintln!("{step}"))?;
//! println!("{} reaches {} MHz", built.bitstream.display(), built.report.fmax_mhz);
//! # Ok(())
//! # }
//! ```

mod block_rams;
mod board;
mod build;
mod clock;
mod device;
mod doctor;
mod error;
mod fit;
mod gates;
mod link;
mod loader;
mod netlist;
mod nextpnr;
mod process;
mod report;
mod setup;
mod shell;
mod tools;
mod top;
mod virtual_board;
mod yosys;

pub use board::Board;
pub use build::{Build, Built, Step};
pub use clock::Clock;
pub use device::{Device, Family};
pub use doctor::Finding;
pub use error::{Error, Result};
pub use fit::{Resource, Shortage};
pub use gates::gates;
pub use link::{Link, LinkFault, Traffic};
pub use report::{CriticalPath, MemoryInLogic, Report};
pub use setup::Setup;
pub use shell::{BAUD, Shell};
pub use tools::{Program, Tool, Tools};
pub use virtual_board::{Cable, Circuit, VirtualBoard};
