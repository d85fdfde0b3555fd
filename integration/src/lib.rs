//! What goes with a core into someone else's system.
//!
//! A [`Kit`] is an engine's Verilog with a [`Testbench`], a C header, a FuseSoC core file, a data
//! sheet and, if asked for, a wrapper for a [`Bus`]. All of them follow from the engine's
//! [`Protocol`](kenyon_rtl::Protocol) and its model, so a new engine needs nothing here.
//!
//! ```
//! use kenyon_golden::{Dim, ItemMemory, Selection};
//! use kenyon_integration::{Bus, Kit, Options};
//! use kenyon_rtl::{Hardware, SearchEngine};
//!
//! let empty = ItemMemory::new(Dim::new(256)?);
//! let engine = SearchEngine::new(empty, 100, Selection::top(3), &Hardware::default())?;
//! let options = Options { bus: Some(Bus::AxiLite), ..Options::default() };
//! let kit = Kit::new(&engine, &options);
//! assert_eq!(kit.top, "kenyon_search_axi_lite");
//! assert!(kit.files.iter().any(|file| file.name == "kenyon_search.h"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bus;
mod exercise;
mod interface;
mod kit;
#[cfg(feature = "rust-hdl")]
pub mod rust_hdl;
mod template;
mod testbench;
mod vocabulary;

pub use bus::Bus;
pub use kit::{Kit, Options};
pub use testbench::Testbench;
pub use vocabulary::{Coding, Feature, Score, Vocabulary};
