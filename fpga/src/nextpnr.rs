//! Packing, placing and routing, and what nextpnr's JSON report says of them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::netlist::{self, Netlist};
use crate::yosys::NETLIST;
use crate::{Board, Clock, CriticalPath, Error, Family, Program, Resource, Result, Step};
use crate::{process, top};

/// The routed design, for the packer.
pub(crate) const ROUTED: &str = "routed.txt";
/// The same as a netlist, in which each cell has its place and each wire its route.
pub(crate) const ROUTED_NETLIST: &str = "routed.json";
pub(crate) const REPORT: &str = "nextpnr.json";

pub(crate) fn pin_file(board: &Board) -> String {
    format!("pins.{}", board.device().family.pin_format())
}

/// The arguments that every run for this board and clock has.
pub(crate) fn arguments(board: &Board, clock: Clock) -> Vec<String> {
    let device = board.device();
    let mut arguments = vec![
        device.nextpnr_flag.into(),
        format!("--package={}", board.description.package),
        format!("--{}={}", device.family.pin_format(), pin_file(board)),
        format!("--report={REPORT}"),
        // Placement works on the slowest paths whatever the clock, so a slow one costs no Fmax.
        format!("--freq={}", clock.mhz()),
        "--timing-allow-fail".into(),
    ];
    arguments.extend(
        board
            .description
            .speed
            .map(|grade| format!("--speed={grade}")),
    );
    if device.family == Family::Ice40 {
        // By default the search for room on a chip that has none takes minutes.
        arguments.push("--placer-heap-cell-placement-timeout=200".into());
    }
    arguments
}

/// nextpnr, set up for the netlist in one folder.
pub(crate) struct Nextpnr<'a> {
    pub program: &'a Program,
    pub folder: &'a Path,
    pub board: &'a Board,
    pub clock: Clock,
}

/// How much of one resource a design takes.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Usage {
    pub used: u64,
    pub available: u64,
}

/// What a design takes of each resource.
#[derive(Deserialize)]
pub(crate) struct Area {
    utilization: BTreeMap<String, Usage>,
}

impl Area {
    pub fn resources(&self) -> impl Iterator<Item = (Resource, Usage)> {
        self.utilization.iter().map(|(name, &usage)| {
            let resource = match name.as_str() {
                "ICESTORM_LC" | "TRELLIS_COMB" => Resource::Cells,
                "ICESTORM_RAM" | "DP16KD" => Resource::BlockRams,
                "TRELLIS_FF" => Resource::FlipFlops,
                other => Resource::Other(other.into()),
            };
            (resource, usage)
        })
    }

    pub fn used(&self, wanted: Resource) -> Option<u64> {
        let (_, usage) = self.resources().find(|(resource, _)| *resource == wanted)?;
        Some(usage.used)
    }
}

/// The outcome of placing and routing with one seed.
pub(crate) struct Routed {
    pub seed: u32,
    pub fmax_mhz: f64,
    pub critical_path: CriticalPath,
    pub area: Area,
    pub log: PathBuf,
}

impl Nextpnr<'_> {
    /// Packs the netlist into the chip's cells, which takes seconds, and counts them.
    pub fn pack(&self) -> Result<Area> {
        let mut command = self.program.command(self.folder);
        command
            .args(arguments(self.board, self.clock))
            .args(["--json", NETLIST, "--pack-only"]);
        let log = self.folder.join("nextpnr-pack.log");
        process::run(self.program.tool.name(), command, &log)?;
        process::read_json(&self.folder.join(REPORT))
    }

    /// Places and routes the netlist into [`ROUTED`].
    pub fn route(&self, seed: u32, progress: &mut impl FnMut(Step)) -> Result<Routed> {
        let mut command = self.writing_routed();
        command.args(["--json", NETLIST, "--write", ROUTED_NETLIST]);
        command.arg(format!("--seed={seed}"));

        progress(Step::Placing { seed });
        let log = self.folder.join(format!("nextpnr-seed-{seed}.log"));
        process::watch(self.program.tool.name(), command, &log, |line| {
            if line.trim() == "Info: Routing.." {
                progress(Step::Routing { seed });
            }
            Ok(())
        })?;

        let path = self.folder.join(REPORT);
        let report: Timing = process::read_json(&path)?;
        let timing = report.slowest_clock(&Netlist::read(&self.folder.join(NETLIST))?);
        let (fmax_mhz, critical_path) =
            timing.ok_or_else(|| Error::at(&path)(io::Error::other("it times no clock")))?;
        Ok(Routed {
            seed,
            fmax_mhz,
            critical_path,
            area: Area {
                utilization: report.utilization,
            },
            log,
        })
    }

    /// Writes [`ROUTED`] again for another clock from the PLL. No cell moves and no wire changes,
    /// so the timing stays as it was.
    pub fn retune(&self, clock: Clock) -> Result<()> {
        let settings = top::tuning(self.board, clock);
        netlist::set_parameters(&self.folder.join(ROUTED_NETLIST), &settings)?;
        let mut command = Nextpnr { clock, ..*self }.writing_routed();
        command.args([
            "--json",
            ROUTED_NETLIST,
            "--no-pack",
            "--no-place",
            "--no-route",
        ]);
        let log = self.folder.join("nextpnr-clock.log");
        process::run(self.program.tool.name(), command, &log)
    }

    fn writing_routed(&self) -> Command {
        let output = match self.board.device().family {
            Family::Ice40 => "--asc",
            Family::Ecp5 => "--textcfg",
        };
        let mut command = self.program.command(self.folder);
        command.args(arguments(self.board, self.clock));
        command.args([output, ROUTED]);
        command
    }
}

/// Whether nextpnr's complaint says that it found no place for a cell.
pub(crate) fn found_no_room(error: &Error) -> bool {
    let signs = ["legal placement", "Failed to expand region"];
    matches!(error, Error::ToolFailed { reason, .. } if signs.iter().any(|s| reason.contains(s)))
}

#[derive(Deserialize)]
struct Timing {
    utilization: BTreeMap<String, Usage>,
    fmax: BTreeMap<String, Fmax>,
    critical_paths: Vec<TimedPath>,
}

#[derive(Deserialize)]
struct Fmax {
    achieved: f64,
}

#[derive(Deserialize)]
struct TimedPath {
    from: String,
    to: String,
    path: Vec<Segment>,
}

#[derive(Deserialize)]
struct Segment {
    to: Pin,
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
}

impl Timing {
    fn slowest_clock(&self, netlist: &Netlist) -> Option<(f64, CriticalPath)> {
        let (clock, fmax) =
            (self.fmax.iter()).min_by(|a, b| a.1.achieved.total_cmp(&b.1.achieved))?;
        let mut paths = self.critical_paths.iter();
        let slowest = paths.find(|path| path.from.ends_with(clock) && path.to.ends_with(clock))?;
        let path = CriticalPath {
            from: netlist.name_of(&slowest.path.first()?.to.cell),
            to: netlist.name_of(&slowest.path.last()?.to.cell),
        };
        Some(((fmax.achieved * 100.0).floor() / 100.0, path))
    }
}
