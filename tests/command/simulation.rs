//! `generate` and `cosim`, with real Verilator.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::{env, fs};

use kenyon_fpga::Tools;

use crate::sandbox::{Outcome, Sandbox, assert_mentions};
use crate::vectors::{random, signs};

const EMPTY_SEARCH: &str = "engine = 'search'\ndim = 40\ncapacity = 6\ntop = 2";

fn verilator() -> String {
    let path = Tools::from_env().unwrap().verilator().unwrap();
    path.display().to_string()
}

/// Runs `line` with a cache of its own and a Verilator that runs `script` before each build.
fn with_tampered_verilator(sandbox: &Sandbox, script: &str, line: &str) -> Outcome {
    let wrapper = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] || {{ {script}; }}\nexec '{}' \"$@\"\n",
        verilator()
    );
    sandbox.write("bin/verilator", wrapper);
    fs::set_permissions(
        sandbox.path("bin/verilator"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let path = format!(
        "{}:{}",
        sandbox.path("bin").display(),
        env::var("PATH").unwrap()
    );
    let mut command = sandbox.command(line);
    Outcome::of(
        command
            .env("PATH", path)
            .env("KENYON_HOME", sandbox.path("home")),
    )
}

#[test]
fn generated_verilog_is_lint_clean_and_a_rerun_leaves_none_of_the_last() {
    let sandbox = Sandbox::new();
    sandbox.write("out/mine.txt", "mine");
    for engine in ["search", "resonator"] {
        sandbox.run(&format!("new {engine} {engine}")).ok();
        let report = sandbox
            .run(&format!("generate {engine} --out out --json"))
            .json();
        let files = sandbox.list("out");
        assert_eq!(files.len(), report["files"].as_array().unwrap().len() + 2);
        assert_eq!(report["top"], format!("kenyon_{engine}"));

        let mut lint = Command::new(verilator());
        lint.current_dir(sandbox.path("out"))
            .args(["--lint-only", "-Wall"]);
        let is_hardware = |name: &&String| name.ends_with(".v") && !name.ends_with("_tb.v");
        Outcome::of(lint.args(files.iter().filter(is_hardware))).ok();
    }
    assert_eq!(sandbox.read("out/mine.txt"), "mine");
}

#[test]
fn cosim_counts_the_cycles_of_the_users_queries() {
    let sandbox = Sandbox::new();
    sandbox.run("new search .").ok();
    let cosim = |flags: &str| sandbox.run(&format!("cosim . --json {flags}")).json();
    let cycles = |flags: &str| cosim(flags)["cycles"].as_u64().unwrap();

    sandbox.write("10.npy", signs(&random(10, 256, 1)));
    sandbox.write("20.npy", signs(&random(20, 256, 2)));
    let report = cosim("--input 10.npy --no-stalls");
    assert_eq!(report["mismatches"], 0);
    assert!(report["transactions"].as_u64().unwrap() >= 10);
    assert_eq!(report["cycles"], report["model_cycles"]);
    // The starter's 100 items of 256 bits are read 32 bits in each cycle.
    let ten_more = cycles("--input 20.npy --no-stalls") - report["cycles"].as_u64().unwrap();
    assert_eq!(ten_more, 10 * 100 * 256 / 32);

    assert_eq!(cosim("--seed 5"), cosim("--seed 5"));
    assert_ne!(cycles("--seed 5"), cycles("--seed 6"));
}

#[test]
fn cosim_fills_an_empty_engine_and_writes_a_waveform() {
    let sandbox = Sandbox::new();
    sandbox.write("design.toml", EMPTY_SEARCH);
    sandbox.write("a.npy", signs(&random(3, 40, 3)));
    sandbox.write("mine.vcd", "mine");
    assert_mentions(
        &sandbox.run("cosim . --trace mine.vcd").refused(),
        &["mine.vcd"],
    );
    assert_eq!(sandbox.read("mine.vcd"), "mine");

    let cycles = |flags: &str| {
        let line = format!("cosim . --input a.npy --no-stalls --trace waves.vcd --json {flags}");
        sandbox.run(&line).json()["cycles"].as_u64().unwrap()
    };
    assert!(
        cycles("") > cycles("--items a.npy"),
        "6 seeded items, then 3"
    );
    assert_mentions(
        &sandbox.read("waves.vcd"),
        &["$enddefinitions", "m_axis_tvalid"],
    );
}

#[test]
fn broken_hardware_exits_1_and_gets_no_bitstream() {
    let sandbox = Sandbox::new();
    sandbox.write("design.toml", EMPTY_SEARCH);
    let xor_to_or = "sed -i.old 's/ ^ / | /' *.v";
    let outcome = with_tampered_verilator(&sandbox, xor_to_or, "cosim . --seed 9").exited(1);
    assert_mentions(
        &outcome.stderr,
        &["transaction", "golden model has", "seed 9"],
    );

    let line = "run . --board icebreaker --out out --json";
    let outcome = with_tampered_verilator(&sandbox, xor_to_or, line).exited(1);
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(report["mismatches"].as_u64().unwrap() > 0);
    assert_eq!(sandbox.list("out"), ["verilog"]);
}

#[test]
fn a_missing_or_failing_tool_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("design.toml", EMPTY_SEARCH);
    for (line, tool) in [
        ("cosim .", "verilator"),
        ("build . --board icebreaker --out out", "yosys"),
    ] {
        let mut bare = sandbox.command(line);
        let error = Outcome::of(
            bare.env("PATH", "")
                .env("KENYON_HOME", sandbox.path("home")),
        );
        assert_mentions(&error.refused(), &[tool, "kenyon setup"]);
    }

    let error = with_tampered_verilator(&sandbox, "echo out of luck; exit 1", "cosim .").refused();
    let (complaint, log) = error.split_once("its log is ").unwrap();
    assert_mentions(complaint, &["verilator failed"]);
    assert_mentions(&fs::read_to_string(log.trim()).unwrap(), &["out of luck"]);
}
