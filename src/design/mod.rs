//! Designs: a TOML file and the arrays that it names.
//!
//! All that differs between engines is behind [`Design`] and [`Queries`]. A new engine is a file
//! with those two and an [`EngineKind`], and its line in [`ENGINES`].

pub mod classifier;
mod file;
pub mod fly;
mod keys;
mod phasor;
mod resonator;
mod search;
mod stored;
mod tables;

use std::any::Any;
use std::path::{Path, PathBuf};

use image::RgbImage;
use kenyon_integration::Vocabulary;
use kenyon_rtl::{Engine, Hardware, Request};

use crate::Result;
use crate::answers::Answers;
use crate::data::ReadOptions;
use crate::output::Files;
pub use file::{DesignFile, FILE_NAME};
pub use keys::{Integer, Keys, Value};
pub use stored::{FORMAT, StoredDesign};

/// Every engine that a design can name.
pub const ENGINES: &[EngineKind] = &[search::KIND, resonator::KIND, classifier::KIND, fly::KIND];

/// What `engine = "…"` selects.
pub struct EngineKind {
    /// Its name in design files and for `kenyon new`.
    pub name: &'static str,
    /// Its keys, apart from `format`, `engine` and `[hardware]`.
    pub keys: &'static [&'static str],
    /// Its keys under `[hardware]`.
    pub hardware_keys: &'static [&'static str],
    /// What to lower when a chip has too little memory, such as "`capacity` and `dim`".
    pub memory_depends_on: &'static str,
    /// What to lower when a chip has too little logic.
    pub logic_depends_on: &'static str,
    /// Reads a design, whose keys are known to be among those above.
    pub read: fn(Keys<'_>, Hardware) -> Result<Box<dyn Design>>,
    /// A commented design that runs as it is, with its arrays and with queries.
    pub starter: fn() -> Result<Files>,
    /// The name of the starter's file of queries.
    pub starter_queries: &'static str,
}

/// A design that has been read, whatever its engine.
pub trait Design: Any {
    /// One line for reports, such as `search: 100 items of 256 bits, top 3`.
    fn describe(&self) -> String;

    /// The columns of its answers, after `row`.
    fn columns(&self) -> Vec<String>;

    /// Opens a file of queries. An array is checked whole, and a table as far as memory allows.
    fn read_queries(&self, path: &Path, options: &InputOptions) -> Result<Box<dyn Queries + '_>>;

    /// Its hardware. That is made at the first call, as the golden model also runs designs that
    /// no chip could hold.
    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error>;

    /// What its throughput counts, such as `queries`.
    fn unit(&self) -> &'static str;

    /// The bits that one query compares, if that is a fixed number.
    fn bits_compared(&self) -> Option<u64> {
        None
    }

    /// Whether it takes `--learn`.
    fn learns_from_queries(&self) -> bool {
        false
    }

    /// Its labels and columns, for the C header.
    fn vocabulary(&self) -> Vocabulary {
        Vocabulary::default()
    }

    /// Whether it takes `--items`.
    fn filling(&self) -> Filling {
        Filling::Never
    }

    /// Its codebooks as `.npy` files, if it is a resonator.
    fn codebooks(&self) -> Option<Files> {
        None
    }

    /// Whether its queries have a [`picture`](Queries::picture).
    fn draws(&self) -> bool {
        false
    }
}

/// Whether a design's items are written at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    /// It has no room for any.
    Never,
    /// It has items of its own, and room for more.
    Optional,
    /// It is empty until it is filled.
    Needed,
}

/// The flags that go with a file of queries.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct InputOptions {
    /// Items to write first, into a search design that has room for them (.npy)
    #[arg(long, value_name = "FILE")]
    pub items: Option<PathBuf>,
    /// Let a fly learn each row after answering it; the stored design stays as it is
    #[arg(long)]
    pub learn: bool,
    /// How to read a table or a text.
    #[command(flatten)]
    pub reading: ReadOptions,
}

/// Sends requests to running hardware, and returns the body of each reply.
pub type Ask<'a> = dyn FnMut(&[Request]) -> Result<Vec<Vec<u32>>> + 'a;

/// Queries that are answered once and in order, in software or in hardware.
pub trait Queries {
    /// How many are still to be answered, unless more may yet arrive.
    fn remaining(&self) -> Option<usize>;

    /// The requests that hardware needs before the first query.
    fn load(&self) -> Result<Vec<Request>> {
        Ok(Vec::new())
    }

    /// Answers up to `most` more queries, and tells how many: 0 at the end. It waits only for the
    /// first of them. Without `hardware` the golden model answers; with it, a request may depend
    /// on earlier replies.
    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize>;

    /// Tells the user what there is to say after the last answer.
    fn conclude(&mut self) {}

    /// What the answers so far have found. It is empty unless the design [`draws`](Design::draws).
    fn picture(&self) -> Result<RgbImage> {
        Ok(RgbImage::default())
    }
}

/// Queries in memory that are still to be answered, each with its row.
pub type Backlog<T> = std::iter::Enumerate<std::vec::IntoIter<T>>;
