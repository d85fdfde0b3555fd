//! `kenyon generate`: a design's Verilog.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Summary;
use crate::Result;
use crate::console::Console;
use crate::design::StoredDesign;
use crate::output::{Files, OutputFolder};
use crate::progress::Progress;

/// Write a design's Verilog
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The folder to write the Verilog in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        let report = Job::plan(&stored, &self.out)?.finish()?;
        console.report(&Summary::new(&stored, &report))
    }
}

/// What `generate` wrote.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The top module's name.
    pub top: String,
    /// The hash that the engine gives when asked, in hexadecimal.
    pub hash: String,
    /// The paths of the files, the top module's first.
    pub files: Vec<String>,
}

/// Verilog that has been generated, and is yet to be written.
pub struct Job {
    folder: OutputFolder,
    files: Files,
    report: Report,
}

impl Job {
    /// Generates the Verilog of `stored`, and checks that the folder `out` can take it.
    pub fn plan(stored: &StoredDesign, out: &Path) -> Result<Self> {
        let _progress = Progress::waiting("Generating Verilog");
        let engine = stored.engine()?;
        let module = engine.module();
        let (mut files, mut paths) = (Files::new(), Vec::new());
        for source in module.files(engine.prefix()) {
            paths.push(out.join(&source.name).display().to_string());
            files.add(source.name, source.text);
        }
        let folder = OutputFolder::claim(out, "generate", &files.names().collect::<Vec<_>>())?;
        let report = Report {
            top: module.verilog_name(engine.prefix()),
            hash: format!("{:016x}", engine.protocol().hash),
            files: paths,
        };
        Ok(Self {
            folder,
            files,
            report,
        })
    }

    /// Writes the files.
    pub fn finish(self) -> Result<Report> {
        self.folder.write(&self.files)?;
        Ok(self.report)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Top module    {}", self.top)?;
        writeln!(f, "Hash          {}", self.hash)?;
        writeln!(f, "Files         {}", self.files.join("\n              "))
    }
}
