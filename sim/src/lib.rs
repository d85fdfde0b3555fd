//! Runs Kenyon's engines in Verilator and checks them against the golden model.
//!
//! [`Verilator`] compiles a module, or finds it in a cache. A [`Simulator`] steps it a cycle at
//! a time, a [`StreamDriver`] makes that a [`Backend`](kenyon_rtl::Backend), and [`cosim`]
//! compares every reply with the model's.
//!
//! ```no_run
//! use kenyon_golden::{Dim, ItemMemory, Selection};
//! use kenyon_rtl::{Hardware, SearchEngine};
//! use kenyon_sim::{Options, Verilator, cosim};
//!
//! let empty = ItemMemory::new(Dim::new(256)?);
//! let engine = SearchEngine::new(empty, 100, Selection::top(3), &Hardware::default())?;
//! let compiled = Verilator::new("verilator", "build/cache")?.compile_engine(&engine)?;
//! let report = cosim(&engine, &compiled, &Options::default(), &mut |_, _| {})?;
//! assert_eq!(report.mismatches, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checker;
mod driver;
mod error;
mod malformed;
mod mismatch;
mod mutants;
mod simulator;
mod verilator;

pub use checker::{Options, Report, cosim, cosim_on};
pub use driver::{StreamDriver, StreamFault};
pub use error::Error;
pub use mismatch::Mismatch;
pub use mutants::{Verdicts, mutate};
pub use simulator::{Pin, Simulator};
pub use verilator::{Compiled, Sources, Verilator};
