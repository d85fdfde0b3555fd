//! Synthesis: from Verilog to a netlist of the family's cells.

use std::path::Path;

use crate::fit::Fit;
use crate::netlist::{Netlist, short_name};
use crate::shell::store;
use crate::{Board, Family, MemoryInLogic, Program, Resource, Result, Shell, process, top};

pub(crate) const SCRIPT: &str = "synthesis.ys";
/// The script for an iCE40 that [`SCRIPT`] leaves crowded.
pub(crate) const CROWDED_SCRIPT: &str = "synthesis-crowded.ys";
pub(crate) const NETLIST: &str = "netlist.json";
pub(crate) const MEMORIES: &str = "memories.json";

/// What the script prints once [`MEMORIES`] is written.
const MEMORIES_MAPPED: &str = "Memories are mapped.";

/// Below this, flip-flops are a fair choice for a memory.
const LARGE_MEMORY_BITS: u64 = 512;

/// The eight flip-flops of an iCE40 tile share an enable and a reset, so on a crowded chip the
/// placer finds no tile for a rare pair. This turns those that serve a tile or less into logic.
const RARE_CONTROLS_TO_LOGIC: &str = "dfflegalize -mince 9 -minsrst 9 \
    -cell $_DFF_?_ 0 -cell $_DFFE_?P_ 0 -cell $_SDFF_?P?_ 0 -cell $_SDFFCE_?P?P_ 0";

/// Whether a design of so many `cells` is better made by [`CROWDED_SCRIPT`].
pub(crate) fn is_crowded(board: &Board, cells: u64) -> bool {
    board.device().family == Family::Ice40 && 4 * cells > 3 * board.device().cells
}

/// The command that maps a design to the cells of `board`'s chip.
pub(crate) fn synthesis(board: &Board) -> String {
    let device = board.device();
    match (device.family, &device.nextpnr_flag[2..4]) {
        (Family::Ice40, "up") => "synth_ice40 -device u".into(),
        (Family::Ice40, series) => format!("synth_ice40 -device {series}"),
        // Wide look-up tables nearly double the area of XOR-heavy logic.
        (Family::Ecp5, _) => "synth_ecp5 -nowidelut".into(),
    }
}

/// The steps of the command `synth` up to and including block RAM.
///
/// yosys 0.71 reorders an iCE40 RAM's contents with XORs, which lets the undefined bits of a
/// half-used word wipe out real ones. So those are made 0 first.
pub(crate) fn through_block_ram(synth: &str, family: Family) -> String {
    match family {
        Family::Ice40 => format!(
            "{synth} -run :map_ram\n\
             memory_libmap -lib +/ice40/brams.txt\n\
             setundef -zero -params t:$__ICE40_RAM4K_\n\
             {synth} -run map_ram:map_ffram"
        ),
        Family::Ecp5 => format!("{synth} -run :map_ffram"),
    }
}

/// The script that synthesises these Verilog files.
///
/// It pauses after mapping memories, which takes seconds, so that too few block RAMs are known
/// before the logic is mapped, which takes minutes. It leaves out `autoname`, which is slow.
pub(crate) fn script(board: &Board, sources: &[&str], crowded: bool) -> String {
    let device = board.device();
    let store = format!("{}_{}/m:{}_*", top::PREFIX, store::NAME, store::BANK);
    let store_style = match Shell::block_rams(device.family) {
        0 => "distributed",
        _ => "block",
    };
    let synth = format!("{} -top {}", synthesis(board), top::NAME);
    let memories = through_block_ram(&synth, board.device().family);
    let logic = match crowded {
        true => format!("map_ffram:map_ffs\n{RARE_CONTROLS_TO_LOGIC}\n{synth} -run map_ffs:check"),
        false => "map_ffram:check".into(),
    };
    let (sources, block_ram) = (sources.join(" "), block_ram_cell(device.family));
    format!(
        "\
read_verilog {sources}
setattr -set ram_style \"{store_style}\" {store}
{memories}
json -o {MEMORIES} t:$mem_v2 t:{block_ram}*
log -stderr {MEMORIES_MAPPED}
{synth} -run {logic}
stat
check -assert
blackbox =A:whitebox
write_json {NETLIST}
"
    )
}

/// Runs `script` in `folder`, and gives the memories that should have been block RAM.
pub(crate) fn run(
    yosys: &Program,
    script: &str,
    folder: &Path,
    board: &Board,
) -> Result<Vec<MemoryInLogic>> {
    let mut command = yosys.command(folder);
    // YoWASP's standard output ends when ABC starts, so the whole log needs a file of its own.
    command.args(["-q", "-l", "yosys-full.log", "-s", script]);
    let mut in_logic = Vec::new();
    process::watch(
        yosys.tool.name(),
        command,
        &folder.join("yosys.log"),
        |line| {
            if line.trim() == MEMORIES_MAPPED {
                in_logic = check_memories(&Netlist::read(&folder.join(MEMORIES))?, board)?;
            }
            Ok(())
        },
    )?;
    Ok(in_logic)
}

fn check_memories(netlist: &Netlist, board: &Board) -> Result<Vec<MemoryInLogic>> {
    let device = board.device();
    let cells = || netlist.cells.iter();
    let in_logic: Vec<_> = cells()
        .filter(|(_, cell)| cell.number("WR_PORTS") > 0)
        .map(|(name, cell)| MemoryInLogic {
            name: short_name(name),
            bits: cell.number("SIZE") * cell.number("WIDTH"),
        })
        .filter(|memory| memory.bits >= LARGE_MEMORY_BITS)
        .collect();
    let block_rams =
        cells().filter(|(_, cell)| cell.kind.starts_with(block_ram_cell(device.family)));
    let fit = Fit {
        board,
        memories_in_logic: &in_logic,
    };
    fit.check(
        Resource::BlockRams,
        block_rams.count() as u64,
        device.block_rams,
    )?;
    let flip_flops = in_logic.iter().map(|memory| memory.bits).sum();
    fit.check(Resource::FlipFlops, flip_flops, device.cells)?;
    Ok(in_logic)
}

fn block_ram_cell(family: Family) -> &'static str {
    match family {
        Family::Ice40 => "SB_RAM40_4K",
        Family::Ecp5 => "DP16KD",
    }
}
