//! `kenyon export`: a resonator's codebooks, from which users make their own queries.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::Summary;
use crate::console::Console;
use crate::design::StoredDesign;
use crate::output::OutputFolder;
use crate::{Error, Result};

/// Write a resonator's codebooks as .npy files
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The folder to write the codebooks in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        let files = stored.design().codebooks().ok_or_else(|| {
            let (design, kind) = (stored.path().display(), stored.kind().name);
            Error::input(format!(
                "{design} is a {kind} design, and only a resonator has codebooks"
            ))
        })?;
        let names = Vec::from_iter(files.names());
        OutputFolder::claim(&self.out, "export", &names)?.write(&files)?;
        let files = names
            .iter()
            .map(|name| self.out.join(name).display().to_string());
        let report = Report {
            files: files.collect(),
        };
        console.report(&Summary::new(&stored, &report))
    }
}

#[derive(Serialize)]
struct Report {
    files: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Files         {}", self.files.join("\n              "))
    }
}
