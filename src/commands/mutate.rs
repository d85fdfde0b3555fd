//! `kenyon mutate`: how many small faults in a design's hardware co-simulation would catch.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::Summary;
use crate::console::Console;
use crate::design::StoredDesign;
use crate::progress::Progress;
use crate::{Result, back_end};

/// Put small faults into the hardware, and count those that co-simulation catches
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// How many faults to try, one at a time
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    mutants: u16,
    /// Seed of the faults and of the co-simulations
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Serialize)]
struct Report {
    mutants: usize,
    caught: usize,
    survivors: Vec<String>,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        let (engine, verilator) = (stored.engine()?, back_end::verilator()?);
        let progress = Progress::counting("Co-simulating mutants", self.mutants.into());
        let mut show = |done, planned| progress.set(done, planned);
        let verdicts = kenyon_sim::mutate(
            engine,
            &verilator,
            self.mutants.into(),
            self.seed,
            &mut show,
        )?;
        drop(progress);
        let mut survivors = Vec::from_iter(verdicts.survivors.iter().map(ToString::to_string));
        survivors.sort();
        let report = Report {
            mutants: verdicts.mutants,
            caught: verdicts.mutants - survivors.len(),
            survivors,
        };
        console.report(&Summary::new(&stored, &report))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (caught, mutants) = (self.caught, self.mutants);
        let percent = 100.0 * caught as f64 / mutants as f64;
        writeln!(
            f,
            "Caught        {caught} of {mutants} mutants ({percent:.1}%)"
        )?;
        self.survivors
            .iter()
            .try_for_each(|survivor| writeln!(f, "Survived      {survivor}"))
    }
}
