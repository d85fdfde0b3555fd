//! The fruit fly's algorithms: expand a sample, keep the strongest cells, and learn on those.
//!
//! A sample is a string of bytes. [`Habituation`] takes away its steady background, [`FlyHash`]
//! makes it a sparse [`Tag`], and a [`ReadOut`] holds weights for each cell, from which novelty,
//! counts, classes or a function's value are read. [`Fly`] is the three together, which the
//! hardware repeats bit for bit; `docs/fly.md` states the arithmetic. [`Receptors`] suit
//! it to a few sensors, and [`Affinities`] is the matching algorithm, which runs in software only.
//!
//! ```
//! use kenyon_golden::fly::{Fly, FlyHash, HashSettings, ReadOut, ReadOutSettings};
//!
//! let hash = FlyHash::new(HashSettings::new(50, 2000, 6, 100))?;
//! let read_out = ReadOut::new(ReadOutSettings::associative(2), hash.settings())?;
//! let mut fly = Fly::new(None, hash, Some(read_out))?;
//!
//! let rising: Vec<u8> = (0..50).collect();
//! let falling: Vec<u8> = (0..50).rev().collect();
//! fly.learn(&rising, 0)?;
//! fly.learn(&falling, 1)?;
//!
//! let stronger: Vec<u8> = falling.iter().map(|x| 3 * x + 20).collect();
//! assert_eq!(fly.query(&stronger)?.label(), 1);
//! # Ok::<(), kenyon_golden::Error>(())
//! ```

mod circuit;
mod competition;
mod habituation;
mod hash;
mod learned;
mod matching;
mod perceptron;
mod rate;
mod read_out;
mod receptors;
mod rule;
mod tag;
mod tag_index;
mod wiring;

pub use circuit::{Answer, Fly};
pub use competition::Competition;
pub use habituation::{Habituation, HabituationSettings};
pub use hash::{FlyHash, HashSettings};
pub use learned::LearnedCells;
pub use matching::{Affinities, Matching};
pub use perceptron::Perceptron;
pub use rate::Rate;
pub use read_out::ReadOut;
pub use receptors::Receptors;
pub use rule::{Change, ReadOutSettings, Rule, Summary};
pub use tag::Tag;
pub use tag_index::{Neighbour, TagIndex};
pub use wiring::Wiring;

/// The most bytes in a sample.
pub const MAX_INPUTS: usize = 1 << 16;
/// The most cells.
pub const MAX_CELLS: usize = 1 << 20;
/// The most classes.
pub const MAX_CLASSES: usize = 1 << 12;
