//! Published experiments, rerun. An experiment is one file and its line in [`EXPERIMENTS`].

mod figure;
mod records;
mod sets;

use std::path::Path;

pub use figure::{Figure, Target};

use crate::Result;
use crate::progress::Progress;

/// Every experiment, in the order that `all` runs them.
pub const EXPERIMENTS: &[Experiment] = &[sets::EXPERIMENT, records::EXPERIMENT];

/// A seeded experiment: it gives the same figures on every run.
#[derive(Clone, Copy)]
pub struct Experiment {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it measures and where the published figures are from, in a line.
    pub about: &'static str,
    /// Runs it.
    pub run: fn(&Context<'_>) -> Result<Vec<Figure>>,
}

/// What an experiment may use.
pub struct Context<'a> {
    /// The folder of data sets that `--data` names.
    pub data: Option<&'a Path>,
    /// Where long work says how far it is.
    pub progress: &'a Progress,
}
