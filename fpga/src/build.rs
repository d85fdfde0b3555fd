//! The flow from an engine to a bitstream.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use kenyon_rtl::{Module, Protocol, SourceFile};
use sha2::{Digest, Sha256};

use crate::fit::Fit;
use crate::nextpnr::{self, Area, Nextpnr, Routed};
use crate::top::PowerOn;
use crate::{Board, Clock, Error, Family, Program, Report, Resource, Result, Shell, Tool, Tools};
use crate::{process, top, yosys};

/// Written last: a folder that has it holds a finished build.
const REPORT: &str = "report.json";

/// Seeds tried before timing counts as missed.
const SEEDS: usize = 4;

/// Another seed is worth its time only if the best so far reaches this share of the clock.
const CLOSE: f64 = 0.88;

/// The share of Fmax that a clock may reach when none was asked for. The rest is for jitter.
const MARGIN: f64 = 0.95;
/// The share on the ECP5-5G, which nextpnr times about twice as fast as its plain twin.
const MARGIN_5G: f64 = 0.5;

/// What a build is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Another process is making the same build.
    Waiting,
    /// yosys maps the Verilog to the chip's cells.
    Synthesis,
    /// nextpnr counts the cells.
    Packing,
    /// nextpnr places them.
    Placing {
        /// The placer's seed.
        seed: u32,
    },
    /// nextpnr connects them.
    Routing {
        /// The placer's seed.
        seed: u32,
    },
    /// The routed design becomes a bitstream.
    Bitstream,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Waiting => write!(f, "Waiting for the same build in another process"),
            Self::Synthesis => write!(f, "Synthesising"),
            Self::Packing => write!(f, "Packing"),
            Self::Placing { seed } => write!(f, "Placing with seed {seed}"),
            Self::Routing { seed } => write!(f, "Routing with seed {seed}"),
            Self::Bitstream => write!(f, "Writing the bitstream"),
        }
    }
}

/// A finished build. Its files lie in the cache, so copy what is to be kept.
#[derive(Clone, Debug)]
pub struct Built {
    /// The bitstream: `.bin` for iCE40, `.bit` for ECP5.
    pub bitstream: PathBuf,
    /// Its area and speed.
    pub report: Report,
    /// The folder with the sources, the scripts and the tools' logs.
    pub folder: PathBuf,
    /// Whether an earlier build had the same sources, options and tools, so that none was run.
    pub reused: bool,
}

/// An engine in the shell of one board, ready for the tools.
#[derive(Clone, Debug)]
pub struct Build<'a> {
    board: &'a Board,
    /// The clock that routing must meet.
    clock: Clock,
    /// Whether the PLL is then set as fast as the routed design allows.
    retunes: bool,
    shell: Shell,
    first_seed: u32,
}

/// The programs of one family's flow, and their releases.
struct Chain {
    yosys: Program,
    nextpnr: Program,
    packer: Program,
    versions: [String; 2],
}

impl Chain {
    fn find(tools: &Tools, family: Family) -> Result<Self> {
        let (yosys, nextpnr) = (tools.find(Tool::Yosys)?, tools.find(Tool::Nextpnr(family))?);
        Ok(Self {
            packer: tools.find(Tool::Packer(family))?,
            versions: [yosys.version()?, nextpnr.version()?],
            yosys,
            nextpnr,
        })
    }
}

impl<'a> Build<'a> {
    /// Wraps `engine`, which speaks `protocol`, for `board`. It will run at [`Clock::new`] of
    /// `clock_mhz`, or else at the PLL's fastest clock within 95% of the routed design's Fmax.
    ///
    /// This needs no tools, and refuses at once a design that surely cannot fit.
    pub fn new(
        engine: &Module,
        protocol: &Protocol,
        board: &'a Board,
        clock_mhz: Option<f64>,
    ) -> Result<Self> {
        let clock = match clock_mhz {
            Some(mhz) => Clock::new(board, mhz)?,
            None => Clock::tuned_to(board, 0.0)?,
        };
        let shell = Shell::new(engine, protocol, board.device().family)?;
        let fit = Fit {
            board,
            memories_in_logic: &[],
        };
        fit.check_module(shell.module())?;
        Ok(Self {
            board,
            clock,
            retunes: clock_mhz.is_none() && clock.pll.is_some(),
            shell,
            first_seed: 1,
        })
    }

    /// Starts the placer at this seed in place of 1. A near miss of timing tries the next few.
    #[must_use]
    pub fn seed(mut self, seed: u16) -> Self {
        self.first_seed = seed.into();
        self
    }

    /// Runs the tools, in a folder under `cache` that is named by a hash of all their inputs.
    ///
    /// A bitstream is written only when the design meets timing, and no other build is touched.
    pub fn run(
        &self,
        tools: &Tools,
        cache: &Path,
        mut progress: impl FnMut(Step),
    ) -> Result<Built> {
        let family = self.board.device().family;
        let chain = Chain::find(tools, family)?;
        let inputs = self.inputs();
        let folder = cache.join("builds").join(self.folder_name(&inputs, &chain));
        let _turn = process::take_turn(&folder, || progress(Step::Waiting))?;

        let (bitstream, report_path) = (folder.join(family.bitstream_name()), folder.join(REPORT));
        let earlier = process::read_json(&report_path)
            .ok()
            .filter(|_| bitstream.exists());
        let reused = earlier.is_some();
        let report = match earlier {
            Some(report) => report,
            None => {
                process::write_all(&folder, &inputs)?;
                let report = self.make(&chain, &folder, &mut progress);
                // These run to tens of megabytes, and a failed build has only some of them.
                for name in [
                    yosys::MEMORIES,
                    yosys::NETLIST,
                    nextpnr::REPORT,
                    nextpnr::ROUTED,
                    nextpnr::ROUTED_NETLIST,
                ] {
                    let _ = fs::remove_file(folder.join(name));
                }
                let report = report?;
                let saved = serde_json::to_vec_pretty(&report).map_err(Into::into);
                let saved = saved.and_then(|json| fs::write(&report_path, json));
                saved.map_err(Error::at(&report_path))?;
                report
            }
        };
        Ok(Built {
            bitstream,
            report,
            folder,
            reused,
        })
    }

    /// Every file that the tools read.
    fn inputs(&self) -> Vec<SourceFile> {
        let file = |name, text| SourceFile { name, text };
        let board = self.board;
        let mut files = top::files(&self.shell, board, self.clock, PowerOn::Zeros);
        let verilog = files.iter().filter(|file| file.is_verilog());
        let verilog: Vec<_> = verilog.map(|file| file.name.as_str()).collect();
        let [usual, crowded] = [false, true].map(|crowded| yosys::script(board, &verilog, crowded));
        files.push(file(yosys::SCRIPT.into(), usual));
        if board.device().family == Family::Ice40 {
            files.push(file(yosys::CROWDED_SCRIPT.into(), crowded));
        }
        files.push(file(nextpnr::pin_file(board), board.pins.clone()));
        files
    }

    fn folder_name(&self, inputs: &[SourceFile], chain: &Chain) -> String {
        let tools = (&chain.yosys.path, &chain.nextpnr.path, &chain.versions);
        let arguments = nextpnr::arguments(self.board, self.clock);
        let options = (
            arguments,
            self.first_seed,
            self.retunes,
            self.board.loader(),
        );
        let everything = (env!("CARGO_PKG_VERSION"), inputs, tools, options);
        let digest = Sha256::digest(format!("{everything:?}"));
        format!("{}-{}", self.board.name(), hex::encode(&digest[..10]))
    }

    fn make(
        &self,
        chain: &Chain,
        folder: &Path,
        progress: &mut impl FnMut(Step),
    ) -> Result<Report> {
        let (board, device) = (self.board, self.board.device());
        progress(Step::Synthesis);
        let memories_in_logic = yosys::run(&chain.yosys, yosys::SCRIPT, folder, board)?;

        progress(Step::Packing);
        let nextpnr = Nextpnr {
            program: &chain.nextpnr,
            folder,
            board,
            clock: self.clock,
        };
        let fit = Fit {
            board,
            memories_in_logic: &memories_in_logic,
        };
        let pack = || -> Result<Area> {
            let area = nextpnr.pack()?;
            for (resource, usage) in area.resources() {
                fit.check(resource, usage.used, usage.available)?;
            }
            Ok(area)
        };
        let mut area = pack()?;
        if yosys::is_crowded(board, area.used(Resource::Cells).unwrap_or(0)) {
            progress(Step::Synthesis);
            yosys::run(&chain.yosys, yosys::CROWDED_SCRIPT, folder, board)?;
            area = pack()?;
        }
        let routed = self.route(&nextpnr, progress).map_err(|error| {
            if nextpnr::found_no_room(&error) {
                too_full(&fit, &area)
            } else {
                error
            }
        })?;

        progress(Step::Bitstream);
        let mut clock = self.clock;
        if self.retunes {
            let margin = if device.name.contains("5g") {
                MARGIN_5G
            } else {
                MARGIN
            };
            clock = Clock::tuned_to(board, margin * routed.fmax_mhz)?;
            nextpnr.retune(clock)?;
            process::write_all(
                folder,
                &top::files(&self.shell, board, clock, PowerOn::Zeros),
            )?;
        }
        let mut pack = chain.packer.command(folder);
        pack.args((device.family == Family::Ecp5).then_some("--compress"));
        pack.args([nextpnr::ROUTED, "unfinished"]);
        process::run(chain.packer.tool.name(), pack, &folder.join("packer.log"))?;
        let bitstream = folder.join(device.family.bitstream_name());
        fs::rename(folder.join("unfinished"), &bitstream).map_err(Error::at(&bitstream))?;

        let [yosys, nextpnr] = chain.versions.clone();
        Ok(Report {
            board: board.name().into(),
            device: device.name.into(),
            loader: board.loader().map(Into::into),
            fmax_mhz: routed.fmax_mhz,
            clock_mhz: clock.mhz(),
            cells: routed.area.used(Resource::Cells).unwrap_or(0),
            device_cells: device.cells,
            flip_flops: routed.area.used(Resource::FlipFlops),
            block_rams: routed.area.used(Resource::BlockRams).unwrap_or(0),
            device_block_rams: device.block_rams,
            memories_in_logic,
            seed: routed.seed,
            critical_path: routed.critical_path,
            yosys,
            nextpnr,
        })
    }

    /// Routes until a seed meets the clock, or none is likely to.
    fn route(&self, nextpnr: &Nextpnr, progress: &mut impl FnMut(Step)) -> Result<Routed> {
        let clock_mhz = self.clock.mhz();
        let mut seeds = (self.first_seed..).take(SEEDS).skip(1);
        let mut first = nextpnr.route(self.first_seed, progress);
        // On a crowded iCE40, finding room takes luck, and failing takes only seconds.
        while self.board.device().family == Family::Ice40
            && first.as_ref().is_err_and(nextpnr::found_no_room)
            && let Some(seed) = seeds.next()
        {
            first = nextpnr.route(seed, progress);
        }
        let mut best = first?;
        for seed in seeds {
            if !(clock_mhz * CLOSE..clock_mhz).contains(&best.fmax_mhz) {
                break;
            }
            let routed = nextpnr.route(seed, progress)?;
            if routed.fmax_mhz > best.fmax_mhz {
                best = routed;
            }
        }
        if best.fmax_mhz < clock_mhz {
            return Err(Error::MissesTiming {
                fmax_mhz: best.fmax_mhz,
                clock_mhz,
                critical_path: best.critical_path,
                log: best.log,
            });
        }
        Ok(best)
    }
}

/// Blames the fuller of logic cells and flip-flops for a placement that found no room.
fn too_full(fit: &Fit, area: &Area) -> Error {
    let (cells, flip_flops) = (area.used(Resource::Cells), area.used(Resource::FlipFlops));
    let resource = if flip_flops > cells {
        Resource::FlipFlops
    } else {
        Resource::Cells
    };
    fit.refuse(
        resource,
        cells.max(flip_flops).unwrap_or(0),
        fit.board.device().cells,
    )
}
