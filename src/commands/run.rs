//! `kenyon run`: generate, co-simulate, build and report in one step.

use std::fmt;
use std::path::{Path, PathBuf};

use kenyon_fpga::Board;
use serde::Serialize;

use super::{Summary, build, cosim, generate};
use crate::Result;
use crate::back_end::On;
use crate::console::Console;
use crate::design::{FILE_NAME, StoredDesign};
use crate::error::Cause;

/// Generate, co-simulate, build and report in one step
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The folder for the Verilog, the bitstream and the report [default: build/DESIGN-BOARD]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    target: build::Target,
    #[command(flatten)]
    cosim: cosim::Options,
}

#[derive(Serialize)]
struct Report {
    verilog: String,
    #[serde(flatten)]
    cosim: cosim::Report,
    #[serde(flatten)]
    build: Option<build::Report>,
}

impl Args {
    pub fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        let board = Board::find(&self.target.board)?;
        let usual = || Path::new("build").join(format!("{}-{}", name(stored.path()), board.name()));
        let out = self.out.unwrap_or_else(usual);
        let job = build::Job::plan(&stored, &board, &self.target, &out)?;
        let verilog = out.join("verilog");
        let generated = generate::Job::plan(&stored, None, &verilog)?;

        let cosim = cosim::cosim(&stored, &On::Rtl, self.target.seed.into(), &self.cosim)?;
        // Hardware that differs from the model gets no bitstream.
        let (build, verdict) = match job.require(cosim.verdict()).and_then(|()| job.finish()) {
            Ok(build) => (Some(build), Ok(())),
            Err(error) if error.cause() == Cause::Check => (None, Err(error)),
            Err(error) => return Err(error),
        };
        // Written last, so that an interrupted run leaves no new Verilog beside an old bitstream.
        generated.finish()?;
        let report = Report {
            verilog: verilog.display().to_string(),
            cosim,
            build,
        };
        console.report(&Summary::new(&stored, &report))?;
        verdict
    }
}

/// A design's name: its folder's if it is `design.toml`, or else its file's.
fn name(file: &Path) -> String {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let name = match file.parent() {
        Some(folder) if file.ends_with(FILE_NAME) => folder.file_name(),
        _ => file.file_stem(),
    };
    name.map_or("design".into(), |name| name.display().to_string())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Verilog       {}", self.verilog)?;
        write!(f, "{}", self.cosim)?;
        self.build.iter().try_for_each(|build| write!(f, "{build}"))
    }
}
