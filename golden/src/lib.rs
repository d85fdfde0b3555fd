//! Kenyon's golden model: hyperdimensional arithmetic, defined bit for bit.
//!
//! This crate is the specification of Kenyon's hardware and a library of its own. The same seed
//! gives the same bits on every machine, thread count and release.
//!
//! ```
//! use kenyon_golden::{Dim, Generator, Hypervector, ItemMemory, Selection};
//!
//! let dim = Dim::new(1000)?;
//! let mut generator = Generator::new(7);
//! let colours = ItemMemory::random(dim, 20, &mut generator);
//! let role = Hypervector::random(dim, &mut generator);
//!
//! let pair = role.bind(&colours[13]);
//! let found = colours.search(&pair.bind(&role), Selection::top(1))?;
//! assert_eq!(found[0].item, 13);
//! # Ok::<(), kenyon_golden::Error>(())
//! ```

mod bundler;
pub mod classifier;
mod error;
pub mod fly;
mod generator;
mod hypervector;
mod kernel;
mod layouts;
mod memory;
pub mod phasor;
pub mod resonator;
mod search;
mod selection;
pub mod structures;
mod units;

pub use bundler::Bundler;
pub use error::Error;
pub use generator::Generator;
pub use hypervector::Hypervector;
pub use kernel::Kernel;
pub use memory::ItemMemory;
pub use resonator::{Factorization, Resonator, Settings, random_codebooks};
pub use selection::{Match, Selection};
pub use units::{Dim, Distance};
