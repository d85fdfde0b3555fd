//! An iCE40 bitstream, turned back into Verilog by Project IceStorm.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use kenyon_rtl::{Protocol, SourceFile};
use kenyon_sim::Verilator;
use sha2::{Digest, Sha256};

use super::Circuit;
use crate::{Board, Error, Family, Result, Tools, gates, process, top};

const PACKAGE: &str = "fpga-icestorm";
const CHIP: &str = "chip.v";

impl Circuit {
    /// The logic, routing and memory contents in `bitstream`, which was built for `board` from an
    /// engine that speaks `protocol`. It runs at the clock that its PLL's dividers give.
    pub fn of_bitstream(
        bitstream: &Path,
        protocol: &Protocol,
        board: &Board,
        tools: &Tools,
        verilator: &Verilator,
    ) -> Result<Self> {
        if board.device().family != Family::Ice40 {
            let problem = format!(
                "only an iCE40's can be simulated, and {} has none",
                board.name()
            );
            return Err(refusal(bitstream, problem));
        }
        let (text, factor) = without_pll(&unpack(bitstream, board, tools)?)
            .ok_or_else(|| refusal(bitstream, "its PLL is not set up as Kenyon does it".into()))?;
        let name = CHIP.into();
        let models = gates::modelling(Family::Ice40, top::NAME);
        let script = format!("read_verilog {CHIP}\n{models}");
        let files = gates::netlist(
            vec![SourceFile { name, text }],
            script,
            tools,
            &tools.cache_dir(),
        )?;
        Self::compile(
            files,
            protocol,
            board,
            factor * board.oscillator_mhz(),
            verilator,
        )
    }
}

fn refusal(bitstream: &Path, problem: String) -> Error {
    let path = bitstream.into();
    Error::Bitstream { path, problem }
}

/// The bitstream as one Verilog module, whose ports `board`'s pin file names.
fn unpack(bitstream: &Path, board: &Board, tools: &Tools) -> Result<String> {
    let bits = fs::read(bitstream).map_err(Error::at(bitstream))?;
    let (pins, package) = (bare_pins(&board.pins), &board.description.package);
    let digest = Sha256::new_with_prefix(&bits).chain_update(format!("{pins}{package}"));
    let folder = tools
        .cache_dir()
        .join("bitstreams")
        .join(hex::encode(&digest.finalize()[..10]));
    let _turn = process::take_turn(&folder, || ())?;

    let path = folder.join(CHIP);
    if !path.exists() {
        let [iceunpack, icebox_vlog] =
            ["iceunpack", "icebox_vlog"].map(|name| tools.extra(name, PACKAGE));
        let (mut unpack, mut translate) = (Command::new(iceunpack?), Command::new(icebox_vlog?));
        for (name, bytes) in [("chip.bin", &bits[..]), ("pins.pcf", pins.as_bytes())] {
            fs::write(folder.join(name), bytes).map_err(Error::at(&folder))?;
        }
        unpack.current_dir(&folder).args(["chip.bin", "chip.asc"]);
        process::run("iceunpack", unpack, &folder.join("iceunpack.log"))?;
        let tiles = fs::read_to_string(folder.join("chip.asc")).map_err(Error::at(&folder))?;
        let device = board.device().name;
        if !tiles.contains(&format!(".device {}", &device[device.len() - 2..])) {
            let problem = format!("it is not for the {device} of {}", board.name());
            return Err(refusal(bitstream, problem));
        }

        let (unfinished, log) = (folder.join("unfinished"), folder.join("icebox_vlog.log"));
        let create = |path: &Path| File::create(path).map_err(Error::at(path));
        translate
            .current_dir(&folder)
            .stdout(create(&unfinished)?)
            .stderr(create(&log)?);
        translate.args([
            "-s",
            "-n",
            top::NAME,
            "-p",
            "pins.pcf",
            "-d",
            package,
            "chip.asc",
        ]);
        let status = translate.status().map_err(Error::at(&folder))?;
        if !status.success() {
            let (tool, reason) = ("icebox_vlog".into(), status.to_string());
            return Err(Error::ToolFailed { tool, reason, log });
        }
        fs::rename(unfinished, &path).map_err(Error::at(&path))?;
    }
    fs::read_to_string(&path).map_err(Error::at(&path))
}

/// A pin file without the options of `set_io`, which `icebox_vlog` cannot read.
fn bare_pins(pins: &str) -> String {
    let bare = |line: &str| match Vec::from_iter(line.split('#').next()?.split_whitespace())[..] {
        ["set_io", .., port, pin] => Some(format!("set_io {port} {pin}\n")),
        _ => None,
    };
    pins.lines().filter_map(bare).collect()
}

/// `chip` with `osc` wired to the outputs of its PLL, which has no model, and by how much that
/// multiplies the oscillator's frequency.
fn without_pll(chip: &str) -> Option<(String, f64)> {
    let Some((before, rest)) = chip.split_once("SB_PLL40_") else {
        return Some((chip.into(), 1.0));
    };
    let (pll, after) = rest.split_once("\n);")?;
    let argument = |name: &str| Some(pll.split_once(&format!(".{name}("))?.1.split_once(')')?.0);
    let number = |name| {
        u8::from_str_radix(argument(name)?.split_once("'b")?.1, 2)
            .ok()
            .map(f64::from)
    };
    let factor = (number("DIVF")? + 1.0) / (number("DIVR")? + 1.0) / number("DIVQ")?.exp2();
    let [clock, lock, running, bypass] = ["PLLOUTGLOBAL", "LOCK", "RESETB", "BYPASS"].map(argument);
    let wires = format!(
        "assign {} = osc;\nassign {} = {} && !{};",
        clock?, lock?, running?, bypass?
    );
    Some(([before, &wires, after].concat(), factor))
}
