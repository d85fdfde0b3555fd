//! An engine after synthesis, as Verilog that a simulator runs.

use std::fs;
use std::path::Path;

use kenyon_rtl::{Module, SourceFile};
use sha2::{Digest, Sha256};

use crate::{Board, Error, Family, Result, Tool, Tools, process, yosys};

const NETLIST: &str = "gates.v";

/// Verilator's style warnings say nothing of use about a netlist.
const WAIVERS: &str = "// verilator lint_off WIDTH\n// verilator lint_off UNOPTFLAT\n// verilator lint_off CASEINCOMPLETE\n";

/// The netlist of `engine` in the cells of `board`'s chip, with yosys's model of each cell written
/// out in its place. Its top module has the name and ports of the engine's own.
///
/// On ECP5, memories stay as they were described, because yosys has no model of that block RAM.
/// The work is kept under `cache`.
pub fn gates(
    engine: &Module,
    prefix: &str,
    board: &Board,
    tools: &Tools,
    cache: &Path,
) -> Result<Vec<SourceFile>> {
    let inputs = engine.files(prefix);
    let script = script(board, &engine.verilog_name(prefix), &inputs);
    netlist(inputs, script, tools, cache)
}

/// What yosys makes of `inputs` with a `script` that ends in [`modelling`].
pub(crate) fn netlist(
    mut inputs: Vec<SourceFile>,
    script: String,
    tools: &Tools,
    cache: &Path,
) -> Result<Vec<SourceFile>> {
    let program = tools.find(Tool::Yosys)?;
    inputs.push(SourceFile {
        name: yosys::SCRIPT.into(),
        text: script,
    });
    let digest = Sha256::digest(format!(
        "{:?}",
        (&inputs, &program.path, program.version()?)
    ));
    let folder = cache.join("netlists").join(hex::encode(&digest[..10]));
    let _turn = process::take_turn(&folder, || ())?;

    let path = folder.join(NETLIST);
    if !path.exists() {
        process::write_all(&folder, &inputs)?;
        let mut command = program.command(&folder);
        command.args(["-q", "-l", "yosys-full.log", "-s", yosys::SCRIPT]);
        process::run(program.tool.name(), command, &folder.join("yosys.log"))?;
        fs::rename(folder.join("unfinished"), &path).map_err(Error::at(&path))?;
    }
    let netlist = fs::read_to_string(&path).map_err(Error::at(&path))?;
    Ok(vec![SourceFile {
        name: NETLIST.into(),
        text: format!("{WAIVERS}{netlist}"),
    }])
}

fn script(board: &Board, top: &str, sources: &[SourceFile]) -> String {
    let verilog = sources.iter().filter(|file| file.is_verilog());
    let verilog = Vec::from_iter(verilog.map(|file| file.name.as_str())).join(" ");
    let synth = format!("{} -top {top}", yosys::synthesis(board));
    let family = board.device().family;
    let mapping = match family {
        Family::Ice40 => format!(
            "{}\n{synth} -run map_ffram:check",
            yosys::through_block_ram(&synth, family)
        ),
        Family::Ecp5 => {
            format!("{synth} -run :map_ram\n{synth} -nobram -nolutram -run map_gates:check")
        }
    };
    let models = modelling(family, top);
    format!(
        "\
read_verilog {verilog}
{mapping}
stat
delete =A:blackbox =A:whitebox
{models}"
    )
}

/// The commands that write `top` out, with the model of each of `family`'s cells in its place.
pub(crate) fn modelling(family: Family, top: &str) -> String {
    let models = match family {
        Family::Ice40 => "+/ice40/cells_sim.v",
        Family::Ecp5 => "+/lattice/cells_sim_ecp5.v",
    };
    format!(
        "\
read_verilog -nowb -defer -D NO_ICE40_DEFAULT_ASSIGNMENTS {models}
hierarchy -check -top {top}
proc
flatten -wb
delete t:$specify2 t:$specify3 t:$specrule t:$scopeinfo
opt_expr -keepdc
setundef -zero t:$memwr_v2
splitnets
opt_clean -purge
write_verilog -noattr unfinished
"
    )
}
