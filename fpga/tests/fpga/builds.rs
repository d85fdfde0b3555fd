//! The flow: its reports, and each way in which it refuses.

use std::fs;
use std::path::Path;

use kenyon_fpga::{Board, Build, Built, Error, Resource, Shortage, Step, Tools};
use kenyon_rtl::builder::{Builder, Module};

use crate::assert_mentions;
use crate::engines::{PROTOCOL, echo, with_memory, with_registers};
use crate::fakes::Machine;

fn build(
    engine: &Module,
    board: &str,
    mhz: Option<f64>,
    tools: &Tools,
    cache: &Path,
) -> (Result<Built, Error>, Vec<Step>) {
    let board = Board::find(board).unwrap();
    let mut steps = Vec::new();
    let built = Build::new(engine, &PROTOCOL, &board, mhz)
        .and_then(|build| build.run(tools, cache, |step| steps.push(step)));
    (built, steps)
}

fn really_build(
    engine: &Module,
    board: &str,
    mhz: Option<f64>,
) -> (Result<Built, Error>, Vec<Step>, Machine) {
    let machine = Machine::empty();
    let (built, steps) = build(
        engine,
        board,
        mhz,
        &Tools::from_env().unwrap(),
        &machine.path("cache"),
    );
    (built, steps, machine)
}

fn shortage(engine: &Module, board: &str) -> (Shortage, Vec<Step>) {
    match really_build(engine, board, None) {
        (Err(Error::DoesNotFit { shortage, .. }), steps, _) => (shortage, steps),
        (other, ..) => panic!("{other:?}"),
    }
}

/// Builds the shell at the clock that routing allows, and again with that clock asked for.
fn check_shell(board: &str, least_mhz: f64, block_rams: u64, most_cells: u64) {
    let (built, steps, _machine) = really_build(&echo(), board, None);
    let Built {
        bitstream,
        report,
        folder,
        ..
    } = built.unwrap();
    let share = report.clock_mhz / report.fmax_mhz;
    assert!(
        report.fmax_mhz >= least_mhz && (0.92..=0.95).contains(&share),
        "{report:?}"
    );
    assert!(
        report.block_rams == block_rams && (400..most_cells).contains(&report.cells),
        "{report:?}"
    );
    assert!(report.critical_path.to_string().contains('.'), "{report:?}");
    assert_eq!(placements(&steps), 1);

    let (fixed, _, _machine) = really_build(&echo(), board, Some(report.clock_mhz));
    let fixed = fixed.unwrap();
    assert_eq!(fixed.report, report);
    assert!(fs::read(fixed.bitstream).unwrap() == fs::read(bitstream).unwrap());
    let top = |folder: &Path| fs::read_to_string(folder.join("board_top.v")).unwrap();
    assert_eq!(top(&fixed.folder), top(&folder));
}

#[test]
fn on_ice40_the_shell_is_small_and_its_clock_can_be_set_after_routing() {
    check_shell("icebreaker", 65.0, 1, 530);
}

#[test]
fn on_ecp5_the_shell_is_small_and_its_clock_can_be_set_after_routing() {
    check_shell("ulx3s-25f", 150.0, 0, 1050);
}

#[test]
fn what_surely_cannot_fit_is_refused_before_synthesis() {
    let (memory, steps) = shortage(&with_memory(65_536), "icebreaker");
    assert_eq!(
        (&memory.resource, memory.available, steps.len()),
        (&Resource::MemoryBits, 30 * 4096, 0)
    );
    assert!(
        memory
            .advice()
            .ends_with("larger board: ulx3s-85f, ecp5-evn")
    );

    let (registers, steps) = shortage(&with_registers(400), "icebreaker");
    assert_eq!((registers.resource, steps.len()), (Resource::FlipFlops, 0));
}

#[test]
fn too_few_block_rams_stop_synthesis() {
    let (rams, steps) = shortage(&with_memory(4096), "icebreaker");
    assert_eq!(
        rams.to_string(),
        "it needs 33 block RAMs, and the chip has 30"
    );
    assert_eq!(steps, [Step::Synthesis]);
}

#[test]
fn too_few_cells_are_found_after_packing() {
    // A user's own board, whose chip is small enough to fill quickly.
    let machine = Machine::empty();
    machine.write(
        "stick.toml",
        "device = 'ice40hx1k'\npackage = 'tq144'\noscillator_mhz = 12\npins = 'stick.pcf'",
    );
    machine.write(
        "stick.pcf",
        "set_io osc 21\nset_io uart_rx 9\nset_io uart_tx 8\nset_io led 95\n",
    );
    let (cells, steps) = shortage(
        &with_registers(40),
        machine.path("stick.toml").to_str().unwrap(),
    );
    assert_eq!((cells.resource, cells.available), (Resource::Cells, 1280));
    assert!(cells.needed > 40 * 32);
    assert_eq!(steps, [Step::Synthesis, Step::Packing]);
}

#[test]
fn a_module_without_streams_is_no_engine() {
    let m = Builder::new("wire", "");
    m.output("b", m.input("a", 1));
    let error = Build::new(
        &m.finish(),
        &PROTOCOL,
        &Board::find("icebreaker").unwrap(),
        None,
    )
    .unwrap_err();
    assert_mentions(error, &["`wire` is no engine"]);
}

/// Writes a report whose Fmax is that word of `$ROOT/fmax` which the seed counts to.
const NEXTPNR: &str = r#"
for argument; do seed=${argument#--seed=}; done
[ "$seed" = --pack-only ] && seed=1
cat > nextpnr.json <<END
{"utilization": {"ICESTORM_LC": {"used": 5000, "available": 5280}},
 "fmax": {"clk": {"achieved": $(cut -d ' ' -f "$seed" "$ROOT/fmax")}},
 "critical_paths": [{"from": "posedge clk", "to": "posedge clk", "path":
     [{"to": {"cell": "shell.u_engine.words.0.1_RAM"}}, {"to": {"cell": "lut7_LC"}}]}]}
END
cat > netlist.json <<END
{"modules": {"board_top": {
 "cells": {"lut7": {"type": "SB_LUT4", "connections": {"O": [4]}},
           "ff2": {"type": "SB_DFF", "connections": {"D": [4], "Q": [9]}}},
 "netnames": {"shell.engine_total": {"bits": [9]}, "shell.u_engine.sum": {"bits": ["0", 7, 8, 9]}}}}}
END"#;

/// Has fake tools with which successive seeds reach these frequencies.
fn machine_reaching(fmax: &str) -> Machine {
    let machine = Machine::empty();
    machine.write("fmax", fmax);
    machine.tool("yosys", "0.71", "");
    machine.tool("nextpnr-ice40", "0.9", NEXTPNR);
    machine.program("icepack", r#"echo bits > "$2""#);
    machine
}

fn fake_build(machine: &Machine, mhz: f64) -> (Result<Built, Error>, Vec<Step>) {
    build(
        &echo(),
        "icebreaker",
        Some(mhz),
        &machine.tools(),
        &machine.path("cache"),
    )
}

fn placements(steps: &[Step]) -> usize {
    steps
        .iter()
        .filter(|step| matches!(step, Step::Placing { .. }))
        .count()
}

#[test]
fn a_near_miss_tries_more_seeds_and_a_finished_build_is_reused() {
    let machine = machine_reaching("58 57 60.5 70");
    let first = fake_build(&machine, 60.0).0.unwrap();
    assert_eq!(
        (first.report.seed, first.report.fmax_mhz, first.reused),
        (3, 60.5, false)
    );
    assert_eq!(
        first.report.critical_path.to_string(),
        "from engine.words to engine.sum[3]"
    );

    let (second, steps) = fake_build(&machine, 60.0);
    let second = second.unwrap();
    assert!(second.reused && steps.is_empty() && second.report == first.report);
    assert!(!fake_build(&machine, 48.0).0.unwrap().reused);
}

#[test]
fn missed_timing_leaves_a_log_and_no_bitstream() {
    for (fmax, best, tries) in [("58 59.99 57 56 99", 59.99, 4), ("30 99", 30.0, 1)] {
        let machine = machine_reaching(fmax);
        let earlier = fake_build(&machine, 24.0).0.unwrap();
        let (built, steps) = fake_build(&machine, 60.0);
        let Err(Error::MissesTiming { fmax_mhz, log, .. }) = built else {
            panic!("{built:?}");
        };
        assert_eq!((fmax_mhz, placements(&steps)), (best, tries));
        assert!(log.exists() && !log.with_file_name("bitstream.bin").exists());
        assert!(earlier.bitstream.exists());
    }
}

#[test]
fn a_failing_tool_is_named_with_its_log() {
    let machine = machine_reaching("99");
    machine.program(
        "icepack",
        r#"echo half > "$2"; echo 'Error: disk on fire' >&2; exit 1"#,
    );
    let error = fake_build(&machine, 60.0).0.unwrap_err();
    assert_mentions(&error, &["icepack failed: disk on fire", "packer.log"]);
    let Error::ToolFailed { log, .. } = error else {
        panic!()
    };
    assert_mentions(fs::read_to_string(&log).unwrap(), &["disk on fire"]);
    assert!(!log.with_file_name("bitstream.bin").exists());

    fs::remove_file(machine.path("bin/yosys")).unwrap();
    assert_mentions(
        fake_build(&machine, 60.0).0.unwrap_err(),
        &["yosys is not installed"],
    );
}

#[test]
fn only_a_crowded_ice40_is_synthesised_again() {
    for (cells, scripts) in [
        ("3900", "synthesis.ys\n"),
        ("4000", "synthesis.ys\nsynthesis-crowded.ys\n"),
    ] {
        let machine = machine_reaching("99");
        machine.tool("yosys", "0.71", r#"echo "$5" >> "$ROOT/scripts""#);
        machine.tool("nextpnr-ice40", "0.9", &NEXTPNR.replace("5000", cells));
        fake_build(&machine, 60.0).0.unwrap();
        assert_eq!(
            fs::read_to_string(machine.path("scripts")).unwrap(),
            scripts
        );
    }
}

#[test]
fn a_chip_too_full_to_place_does_not_fit() {
    let machine = machine_reaching("99");
    let give_up =
        r#"case "$*" in *--seed*) echo 'ERROR: Unable to find legal placement'; exit 1; esac"#;
    machine.tool("nextpnr-ice40", "0.9", &format!("{give_up}{NEXTPNR}"));
    let error = fake_build(&machine, 60.0).0.unwrap_err();
    assert!(error.is_failed_check());
    assert_mentions(error, &["5000 logic cells", "too full"]);

    let unlucky = give_up.replace("--seed", "--seed=1");
    machine.write("fmax", "99 99");
    machine.tool("nextpnr-ice40", "0.9", &format!("{unlucky}{NEXTPNR}"));
    assert_eq!(fake_build(&machine, 60.0).0.unwrap().report.seed, 2);
}

#[test]
fn a_memory_that_became_flip_flops_is_noticed() {
    let machine = machine_reaching("99");
    let yosys = |size: u32| {
        let parameters = format!(r#""WR_PORTS": "1", "WIDTH": "1000", "SIZE": "{size:b}""#);
        let cell = format!(r#"{{"type": "$mem_v2", "parameters": {{{parameters}}}}}"#);
        let json = format!(
            r#"{{"modules": {{"board_top": {{"cells": {{"shell.u_engine.words": {cell}}}}}}}}}"#
        );
        machine.tool(
            "yosys",
            "0.71",
            &format!("echo '{json}' > memories.json; echo Memories are mapped."),
        );
    };
    yosys(1024);
    let error = fake_build(&machine, 60.0).0.unwrap_err();
    assert_mentions(
        error,
        &["does not fit", "engine.words became 8192 flip-flops"],
    );
    yosys(128);
    let report = fake_build(&machine, 60.0).0.unwrap().report;
    assert_eq!(report.memories_in_logic[0].bits, 1024);
}
