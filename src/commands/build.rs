//! `kenyon build`: a design's bitstream for a board, with its area, clock and throughput.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use indicatif::HumanCount;
use kenyon_fpga::{Board, Build, Built, Tools};
use serde::Serialize;

use super::Summary;
use crate::console::{self, Console};
use crate::design::StoredDesign;
use crate::error::Cause;
use crate::output::{Files, OutputFolder};
use crate::progress::Progress;
use crate::throughput::{Rate, Workload};
use crate::{Error, Result};

pub(super) const REPORT: &str = "report.json";

/// Make a bitstream for a board, and report its area, clock and throughput
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The folder for the bitstream, the report and the logs
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    target: Target,
}

/// The board, and how to build for it.
#[derive(Debug, clap::Args)]
pub struct Target {
    /// A built-in board's name, or the path of a board file.
    #[arg(long, help = format!("{}, or a board file", Board::names().join(", ")))]
    pub board: String,
    /// Clock the design at up to this many MHz [default: 95% of what the routed design reaches]
    #[arg(long, value_name = "MHZ")]
    pub clock: Option<f64>,
    /// The placer's first seed; for `run`, also that of the co-simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u16,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        let board = Board::find(&self.target.board)?;
        let report = Job::plan(&stored, &board, &self.target, &self.out)?.finish()?;
        console.report(&Summary::new(&stored, &report))
    }
}

/// A finished build.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The bitstream's path.
    pub bitstream: String,
    /// The hash that the engine gives when asked, in hexadecimal.
    pub hash: String,
    /// Area and clock, from nextpnr.
    #[serde(flatten)]
    pub routed: kenyon_fpga::Report,
    /// The cycles of a query.
    pub workload: Workload,
    /// The core's rate at the bitstream's clock.
    pub throughput: Rate,
    /// Its rate at the fastest clock that the routed design meets.
    pub throughput_at_fmax: Rate,
    /// The rate through the board's UART, at the bitstream's clock.
    pub link_throughput: Rate,
}

/// A build that has passed the checks which need no tools.
pub struct Job<'a> {
    stored: &'a StoredDesign,
    build: Build<'a>,
    folder: OutputFolder,
}

impl<'a> Job<'a> {
    /// Refuses at once a design that cannot fit `board`, or a folder that cannot be written.
    pub fn plan(
        stored: &'a StoredDesign,
        board: &'a Board,
        target: &Target,
        out: &Path,
    ) -> Result<Self> {
        let bitstream = board.device().family.bitstream_name();
        let folder = OutputFolder::claim(out, "build", &[bitstream, REPORT])?;
        let build = stored.engine().and_then(|engine| {
            Build::new(&engine.module(), engine.protocol(), board, target.clock)
                .map_err(|e| explain(stored, e))
        });
        Ok(Self {
            stored,
            build: withdraw_on_failure(&folder, build)?.seed(target.seed),
            folder,
        })
    }

    /// Passes on the result of a check that the bitstream depends on.
    pub fn require(&self, verdict: Result<()>) -> Result<()> {
        withdraw_on_failure(&self.folder, verdict)
    }

    /// Runs the tools, and writes the bitstream, the report, the sources and the logs.
    pub fn finish(self) -> Result<Report> {
        let tools = Tools::from_env()?;
        let progress = Progress::waiting("Building");
        let show = |step: kenyon_fpga::Step| progress.describe(step.to_string());
        let built = self.build.run(&tools, &tools.cache_dir(), show);
        progress.describe("Counting cycles");
        let built = built.map_err(|error| explain(self.stored, error));
        let built = withdraw_on_failure(&self.folder, built)?;
        let workload = Workload::of(self.stored)?;
        drop(progress);
        if built.reused {
            console::note("an earlier build had the same sources and tools, so this reuses it");
        }

        let mut files = kept_files(&built)?;
        let name = built.bitstream.file_name().unwrap_or_default();
        let report = Report {
            bitstream: self.folder.path().join(name).display().to_string(),
            hash: format!("{:016x}", self.stored.engine()?.protocol().hash),
            workload,
            throughput: workload.at(built.report.clock_mhz),
            throughput_at_fmax: workload.at(built.report.fmax_mhz),
            link_throughput: workload.through_link(built.report.clock_mhz),
            routed: built.report,
        };
        let json = serde_json::to_string_pretty(&Summary::new(self.stored, &report));
        files.add(REPORT, json.map_err(Error::input)? + "\n");
        self.folder.write(&files)?;
        report
            .routed
            .memories_in_logic
            .iter()
            .for_each(console::note);
        Ok(report)
    }
}

/// After a failed check, an earlier bitstream in the folder would pass for this design's.
fn withdraw_on_failure<T>(folder: &OutputFolder, result: Result<T>) -> Result<T> {
    let failed = matches!(&result, Err(error) if error.cause() == Cause::Check);
    if failed && folder.withdraw()? {
        let path = folder.path().display();
        console::note(format_args!("removed the earlier build from {path}"));
    }
    result
}

/// Adds the design's own keys to the advice for a design that does not fit.
fn explain(stored: &StoredDesign, error: kenyon_fpga::Error) -> Error {
    let kenyon_fpga::Error::DoesNotFit { shortage, .. } = &error else {
        return error.into();
    };
    let keys = match shortage.resource.is_memory() {
        true => stored.kind().memory_depends_on,
        false => stored.kind().logic_depends_on,
    };
    let advice = format!(
        "{}\nin the design, this grows with {keys}",
        shortage.advice()
    );
    Error::from(error).help(advice)
}

/// The bitstream, the tools' logs, and all that the tools read.
fn kept_files(built: &Built) -> Result<Files> {
    let failed = |error| Error::reading(&built.folder, error);
    let mut files = Files::new();
    for entry in fs::read_dir(&built.folder).map_err(failed)? {
        let path = entry.map_err(failed)?.path();
        let name = path.file_name().unwrap_or_default().display();
        let place = match path.extension().and_then(|extension| extension.to_str()) {
            _ if path == built.bitstream => name.to_string(),
            Some("log") => format!("logs/{name}"),
            Some("v" | "hex" | "ys" | "pcf" | "lpf") => format!("sources/{name}"),
            _ => continue,
        };
        files.add_copy(place, path);
    }
    Ok(files)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let routed = &self.routed;
        let share = |used: u64, of: u64| {
            let percent = 100.0 * used as f64 / of as f64;
            format!("{} of {} ({percent:.0}%)", HumanCount(used), HumanCount(of))
        };
        let cells = share(routed.cells, routed.device_cells);
        let block_rams = share(routed.block_rams, routed.device_block_rams);
        let (clock, fmax, seed) = (routed.clock_mhz, routed.fmax_mhz, routed.seed);
        writeln!(f, "Board         {} ({})", routed.board, routed.device)?;
        writeln!(f, "Logic cells   {cells}")?;
        writeln!(f, "Block RAMs    {block_rams}")?;
        writeln!(
            f,
            "Clock         {clock:.2} MHz; Fmax is {fmax:.2} MHz (seed {seed})"
        )?;
        writeln!(f, "Throughput    {} in the core", self.throughput)?;
        writeln!(f, "  at Fmax     {}", self.throughput_at_fmax)?;
        writeln!(f, "  by UART     {}", self.link_throughput)?;
        writeln!(f, "Bitstream     {}", self.bitstream)
    }
}
