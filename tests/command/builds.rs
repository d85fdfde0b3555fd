//! `build` and `run`, with real yosys and nextpnr.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox, assert_mentions};
use crate::vectors::{random, signs};

const TINY: &str = "engine = 'search'\ndim = 32\ncapacity = 256\n[hardware]\nstream_bits = 8";

/// Checks a report against its bitstream, whose format has the bytes `sync` near its start.
fn check(sandbox: &Sandbox, report: &Value, sync: [u8; 4]) -> Vec<u8> {
    let bitstream = fs::read(sandbox.path(report["bitstream"].as_str().unwrap())).unwrap();
    assert!(bitstream[..256].windows(4).any(|bytes| bytes == sync));
    let number = |key: &str| report.pointer(key).and_then(Value::as_f64).unwrap();
    assert!(number("/fmax_mhz") >= number("/clock_mhz"));
    assert!(number("/cells") > 100.0 && number("/block_rams") >= 1.0);

    // One item of 32 bits in each cycle, less the filling of the pipeline.
    for (rate, clock) in [
        ("throughput", "/clock_mhz"),
        ("throughput_at_fmax", "/fmax_mhz"),
    ] {
        let peak = 32.0 * number(clock) / 1000.0;
        let gbit = number(&format!("/{rate}/gbit_per_second"));
        assert!((0.97 * peak..=peak).contains(&gbit), "{gbit} of {peak}");
    }
    // A query is 14 bytes on the line and its reply 18, at 100,000 a second.
    assert!((4500.0..5600.0).contains(&number("/link_throughput/per_second")));
    bitstream
}

/// Runs the bitstream of `tiny.toml` through its UART pins.
fn check_bitstream(sandbox: &Sandbox, bitstream: &str) {
    let compared = sandbox
        .run(&format!("cosim tiny.toml --on {bitstream} --json"))
        .json();
    assert!(compared["mismatches"] == 0 && compared["transactions"].as_u64() > Some(156));

    sandbox.write("empty.toml", TINY);
    for (arguments, problem) in [
        ("empty.toml", "another design"),
        ("tiny.toml --board hx8k-breakout", "not for the ice40hx8k"),
        ("tiny.toml --board ulx3s-25f", "only an iCE40's"),
    ] {
        let error = sandbox
            .run(&format!("cosim {arguments} --on {bitstream}"))
            .refused();
        assert_mentions(&error, &[bitstream, problem]);
    }
}

/// Starts a build, and interrupts it and its tools as Ctrl-C would, once it is at work.
fn interrupt(sandbox: &Sandbox, line: &str) {
    let mut command = sandbox.command(line);
    let mut child = (command.process_group(0).stderr(Stdio::piped()).spawn()).unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_mentions(&progress.next().unwrap().unwrap(), &[" s)"]);
    let kill = format!("kill -INT -{}", child.id());
    Outcome::of(Command::new("sh").args(["-c", &kill])).ok();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}

#[test]
fn an_ice40_bitstream_answers_and_survives_an_interruption_but_not_a_failed_build() {
    let sandbox = Sandbox::new();
    // Its memory is both preloaded and written, so the bitstream's contents and reset matter.
    sandbox.write("items.npy", signs(&random(100, 32, 1)));
    sandbox.write("tiny.toml", TINY.replace("dim = 32", "items = 'items.npy'"));
    let report = sandbox
        .run("run tiny.toml --board icebreaker --json")
        .json();
    assert_eq!(report["mismatches"], 0);
    assert!(report["clock_mhz"].as_f64().unwrap() > 40.0);
    let ice40_sync = [0x7e, 0xaa, 0x99, 0x7e];
    let bitstream = check(&sandbox, &report, ice40_sync);
    let out = "build/tiny-icebreaker";
    let files = sandbox.list(out);
    assert!(sandbox.path(out).join("verilog/kenyon_search.v").exists());

    let unloaded = Outcome::of(sandbox.command(&format!("program {out}")).env("PATH", ""));
    assert_mentions(&unloaded.refused(), &["openFPGALoader is not installed"]);
    check_bitstream(&sandbox, report["bitstream"].as_str().unwrap());

    sandbox.write(
        "other.toml",
        TINY.replace("32", "256") + "\nword_bits = 256",
    );
    let other = format!("build other.toml --board icebreaker --out {out}");
    interrupt(&sandbox, &other);
    assert_eq!(sandbox.list(out), files);
    assert_eq!(check(&sandbox, &report, ice40_sync), bitstream);

    sandbox.write("other.toml", TINY.replace("256", "25600"));
    let failed = sandbox.run(&other).exited(1);
    assert_mentions(&failed.stderr, &["does not fit", "earlier build"]);
    assert!(!sandbox.path(report["bitstream"].as_str().unwrap()).exists());
    assert!(!sandbox.path(out).join("report.json").exists());
}

#[test]
fn an_ecp5_bitstream_comes_with_its_report_and_logs() {
    let sandbox = Sandbox::new();
    sandbox.write("design.toml", TINY);
    let line = "build . --board ulx3s-25f --out out --clock 50";
    let report = sandbox.run(&format!("{line} --json")).json();
    assert_eq!(report["clock_mhz"], 50.0);
    check(&sandbox, &report, [0xff, 0xff, 0xbd, 0xb3]);
    assert_eq!(
        sandbox.read("out/report.json").parse::<Value>().unwrap(),
        report
    );
    assert_mentions(&sandbox.list("out/logs").join(" "), &["yosys", "nextpnr"]);
    assert_mentions(
        &sandbox.run(line).ok(),
        &["Logic cells", "50.00 MHz", "Gbit/s", "by UART"],
    );
}

#[test]
fn a_design_that_cannot_fit_is_told_the_resource_and_what_to_change() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "design.toml",
        "engine = 'search'\ndim = 1024\ncapacity = 1000",
    );
    for command in ["build", "run"] {
        let outcome = sandbox.run(&format!("{command} . --board icebreaker --out out"));
        assert_mentions(
            &outcome.exited(1).stderr,
            &["block RAM", "`capacity`", "ulx3s-85f"],
        );
    }
    let error = sandbox.run("build . --board icestick --out out").refused();
    assert_mentions(&error, &["icestick", "icebreaker"]);
    assert_eq!(sandbox.list(""), ["design.toml"]);
}
