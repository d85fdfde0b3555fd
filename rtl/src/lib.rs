//! Kenyon's Verilog generator.
//!
//! Three layers: the [`builder`] describes hardware, [`blocks`] are reusable parts written in
//! it, and the engines ([`search`], [`resonator`], [`classifier`], [`fly`]) are made of blocks.
//! Everything downstream sees an engine through the [`Engine`] trait and reaches a running one
//! through a [`Backend`].
//!
//! ```
//! use kenyon_golden::{Dim, Generator, ItemMemory, Selection};
//! use kenyon_rtl::{Engine, Hardware, SearchEngine};
//!
//! let items = ItemMemory::random(Dim::new(256)?, 100, &mut Generator::new(1));
//! let engine = SearchEngine::new(items, 100, Selection::top(3), &Hardware::default())?;
//! assert_eq!(engine.files()[0].name, "kenyon_search.v");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod blocks;
pub mod builder;
pub mod classifier;
pub mod fly;
pub mod protocol;
pub mod resonator;
pub mod search;

mod backend;
mod engine;
mod error;
mod fingerprint;
mod hardware;
mod message;
mod schedule;

pub use backend::{Backend, BackendError, ask};
pub use builder::{Module, SourceFile};
pub use classifier::ClassifierEngine;
pub use engine::{Engine, Model, Outcome, Prediction, Reference, Stimulus, Timing};
pub use error::Error;
pub use fingerprint::Fingerprint;
pub use fly::FlyEngine;
pub use hardware::{Datapath, Hardware};
pub use protocol::{Packet, Protocol, Request};
pub use resonator::{PhasorEngine, ResonatorEngine};
pub use schedule::Schedule;
pub use search::SearchEngine;
