//! `kenyon generate`: a design's Verilog, and what goes with it.

use std::fmt;
use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use kenyon_integration::{Bus, Kit, Options};
use serde::Serialize;

use super::Summary;
use crate::Result;
use crate::console::{Console, counted};
use crate::design::StoredDesign;
use crate::output::{Files, OutputFolder};
use crate::progress::Progress;

/// Write a design's Verilog, testbench, C header, FuseSoC file and data sheet
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The folder to write them in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also wrap the core in registers for a CPU on this bus
    #[arg(long, ignore_case = true)]
    bus: Option<BusName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BusName {
    #[value(aliases = ["axi-lite", "axi4lite", "axil"])]
    Axi4Lite,
    Wishbone,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        let bus = self.bus.map(|name| match name {
            BusName::Axi4Lite => Bus::AxiLite,
            BusName::Wishbone => Bus::Wishbone,
        });
        let report = Job::plan(&stored, bus, &self.out)?.finish()?;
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
    /// The paths of all the files, the top module's first.
    pub files: Vec<String>,
    /// The path of the testbench.
    pub testbench: String,
    /// The requests that it sends.
    pub testbench_requests: usize,
    /// The cycles that they take without stalls.
    pub testbench_cycles: u64,
    /// The path of the C header.
    pub header: String,
    /// The path of the FuseSoC core file.
    pub fusesoc: String,
    /// The path of the data sheet.
    pub data_sheet: String,
    #[serde(skip)]
    slow: bool,
}

/// Files that have been generated, and are yet to be written.
pub struct Job {
    folder: OutputFolder,
    files: Files,
    report: Report,
}

impl Job {
    /// Generates the files of `stored`, and checks that the folder `out` can take them.
    pub fn plan(stored: &StoredDesign, bus: Option<Bus>, out: &Path) -> Result<Self> {
        let _progress = Progress::waiting("Generating Verilog");
        let (engine, vocabulary) = (stored.engine()?, stored.design().vocabulary());
        let kit = Kit::new(engine, &Options { bus, vocabulary });
        let path = |name: &str| out.join(name).display().to_string();
        let report = Report {
            top: kit.top,
            hash: format!("{:016x}", engine.protocol().hash),
            files: kit.files.iter().map(|file| path(&file.name)).collect(),
            testbench: path(&kit.testbench.files[0].name),
            testbench_requests: kit.testbench.requests,
            testbench_cycles: kit.testbench.cycles,
            header: path(&kit.header),
            fusesoc: path(&kit.fusesoc),
            data_sheet: path(&kit.data_sheet),
            slow: kit.testbench.slow,
        };
        let mut files = Files::new();
        for file in kit.files {
            files.add(file.name, file.text);
        }
        let folder = OutputFolder::claim(out, "generate", &files.names().collect::<Vec<_>>())?;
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
        writeln!(f, "Top module    {}, in {}", self.top, self.files[0])?;
        writeln!(f, "Hash          {}", self.hash)?;
        writeln!(f, "Data sheet    {}", self.data_sheet)?;
        writeln!(f, "C header      {}", self.header)?;
        writeln!(f, "FuseSoC       {}", self.fusesoc)?;
        let requests = counted(self.testbench_requests, "request", "requests");
        let cycles = HumanCount(self.testbench_cycles);
        writeln!(
            f,
            "Testbench     {}: {requests} in {cycles} cycles",
            self.testbench
        )?;
        if self.slow {
            writeln!(
                f,
                "              Icarus is slow on a design this large: its first lines show Verilator's command"
            )?;
        }
        writeln!(f, "Files         {}", self.files.len())
    }
}
