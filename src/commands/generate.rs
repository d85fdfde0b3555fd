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
        console.report(&Summary::new(&stored, &generate(&stored, &self.out)?))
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

/// Writes the Verilog of `stored` in the folder `out`.
pub fn generate(stored: &StoredDesign, out: &Path) -> Result<Report> {
    let folder = OutputFolder::claim(out, "generate", &[])?;
    let _progress = Progress::waiting("Generating Verilog");
    let engine = stored.engine()?;
    let module = engine.module();
    let (mut files, mut paths) = (Files::new(), Vec::new());
    for source in module.files(engine.prefix()) {
        paths.push(out.join(&source.name).display().to_string());
        files.add(source.name, source.text);
    }
    folder.write(&files)?;
    Ok(Report {
        top: module.verilog_name(engine.prefix()),
        hash: format!("{:016x}", engine.protocol().hash),
        files: paths,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Top module    {}", self.top)?;
        writeln!(f, "Hash          {}", self.hash)?;
        writeln!(f, "Files         {}", self.files.join("\n              "))
    }
}
