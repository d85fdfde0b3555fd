//! `kenyon new`: a starter design.

use std::fmt;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use serde::Serialize;

use crate::Result;
use crate::console::{Console, quoted};
use crate::design::ENGINES;
use crate::output::OutputFolder;

/// Write a commented starter design that runs as it is
#[derive(clap::Args)]
pub struct Args {
    /// The kind of design
    #[arg(value_parser = PossibleValuesParser::new(ENGINES.iter().map(|kind| kind.name)))]
    engine: String,
    /// The folder to write it in
    dir: PathBuf,
}

#[derive(Serialize)]
struct Report {
    design: String,
    queries: String,
    files: Vec<String>,
}

impl Args {
    pub fn run(self, console: Console) -> Result<()> {
        let kind = ENGINES.iter().find(|kind| kind.name == self.engine);
        let kind = kind.expect("clap checked the name");
        let files = (kind.starter)()?;
        // One engine's starter never takes the place of another's.
        OutputFolder::claim(&self.dir, &format!("new {}", kind.name), &[])?.write(&files)?;
        console.report(&Report {
            design: self.dir.display().to_string(),
            queries: self.dir.join(kind.starter_queries).display().to_string(),
            files: files.names().map(String::from).collect(),
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (design, queries) = (quoted(&self.design), quoted(&self.queries));
        writeln!(f, "Wrote {} in {design}. Try:", self.files.join(", "))?;
        writeln!(f, "  kenyon query {design} {queries}")?;
        writeln!(f, "  kenyon run {design} --board icebreaker")
    }
}
