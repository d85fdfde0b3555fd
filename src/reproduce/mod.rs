//! Published experiments, rerun. An experiment is one file and its line in a list below.

mod axis;
mod dasgupta;
mod figure;
mod olshausen;
mod picture;

use std::path::{Path, PathBuf};

pub(crate) use figure::shown;
pub use figure::{Figure, Target};
pub use picture::{Chart, Panel, Picture};

use crate::Result;
use crate::progress::Progress;

/// Every experiment, in the order that `all` runs them.
pub fn experiments() -> impl Iterator<Item = &'static Experiment> {
    dasgupta::EXPERIMENTS.iter().chain(olshausen::EXPERIMENTS)
}

/// A seeded experiment: it gives the same figures on every run.
#[derive(Clone, Copy)]
pub struct Experiment {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it measures and where the published figures are from, in a line.
    pub about: &'static str,
    /// The files that it cannot run without, relative to the folder of data sets.
    pub data: &'static [&'static str],
    /// Runs it.
    pub run: fn(&Context<'_>) -> Result<Findings>,
}

/// What an experiment may use.
pub struct Context<'a> {
    /// The folder of data sets. It holds the experiment's [`Experiment::data`].
    pub data: &'a Path,
    /// Where long work says how far it is.
    pub progress: &'a Progress,
}

impl Context<'_> {
    /// The folder of Fashion-MNIST: among the data sets, or where Debian's package puts it.
    pub fn fashion_mnist(&self) -> Option<PathBuf> {
        let folders = [self.data, Path::new("/usr/share/datasets")];
        let folders = folders.map(|folder| folder.join("fashion-mnist"));
        folders.into_iter().find(|folder| folder.is_dir())
    }
}

/// What an experiment found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Its numbers.
    pub figures: Vec<Figure>,
    /// Its drawings.
    pub pictures: Vec<Picture>,
}

impl From<Vec<Figure>> for Findings {
    fn from(figures: Vec<Figure>) -> Self {
        Self {
            figures,
            pictures: Vec::new(),
        }
    }
}
