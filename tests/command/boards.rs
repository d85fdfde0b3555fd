//! `emulate`, `--on PORT` and `program`. Every port here belongs to a board that the test started.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::sandbox::{Outcome, Sandbox, assert_mentions};

/// A running `kenyon emulate`.
struct Emulator {
    process: Child,
    port: String,
}

impl Emulator {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(&format!("emulate {arguments}"));
        let mut process = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let port = lines.find_map(|line| Some(line.ok()?.strip_prefix("Port")?.trim().to_owned()));
        Self {
            process,
            port: port.unwrap(),
        }
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn a_board_on_a_noisy_line_prints_the_golden_answers_after_a_killed_host() {
    let sandbox = Sandbox::new();
    sandbox.run("new search .").ok();
    let board = Emulator::start(&sandbox, ". --faults 0.3 --baud-error -2");
    let query = format!("query . queries.npy --on {}", board.port);

    // The header is printed once the board has been checked, just before the first request.
    let mut host = sandbox
        .command(&query)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(host.stdout.as_mut().unwrap()).lines().next();
    host.kill().unwrap();
    host.wait().unwrap();
    assert_eq!(
        sandbox.run(&query).ok(),
        sandbox.run("query . queries.npy").ok()
    );

    let compared = sandbox.run(&format!("cosim . --on {} --json", board.port));
    assert_mentions(&compared.stderr, &["the line damaged a frame"]);
    let report = compared.json();
    assert!(report["mismatches"] == 0 && report["cycles"].is_null());
    assert!(report["transactions"].as_u64() > report["query_requests"].as_u64());
}

#[test]
fn each_wrong_port_has_its_own_message() {
    let sandbox = Sandbox::new();
    sandbox.run("new search .").ok();
    sandbox.write("other.toml", "engine = 'search'\ndim = 32\ncapacity = 4");
    let (board, deaf) = (
        Emulator::start(&sandbox, "."),
        Emulator::start(&sandbox, ". --baud-error 30"),
    );
    let port = &board.port;
    for (line, mentions) in [
        (
            "query . queries.npy --on ./ttyUSB1".into(),
            ["./ttyUSB1", "no such serial port"],
        ),
        (
            "query . queries.npy --on ttyUSB1".into(),
            ["unknown", "/dev/ttyUSB1"],
        ),
        (
            format!("cosim other.toml --on {port}"),
            ["another design", "kenyon program"],
        ),
        (
            format!("cosim . --on {port} --trace waves.fst"),
            ["--trace", "--on rtl"],
        ),
        (
            format!("cosim . --on {}", deaf.port),
            ["not answered in 3 s", "kenyon program"],
        ),
        (
            "emulate . --faults 200".into(),
            ["--faults", "from 0 to 100"],
        ),
    ] {
        assert_mentions(&sandbox.run(&line).refused(), &mentions);
    }

    // Nothing is forbidden to root, which therefore runs a copy that anybody can reach as nobody.
    fs::set_permissions(port, Permissions::from_mode(0o000)).unwrap();
    let mut command = sandbox.command("");
    if fs::metadata(port).unwrap().uid() == 0 {
        Outcome::of(
            Command::new("cp")
                .arg(command.get_program())
                .arg(sandbox.path("kenyon")),
        )
        .ok();
        Outcome::of(
            Command::new("chmod")
                .args(["-R", "a+rX"])
                .arg(sandbox.path("")),
        )
        .ok();
        command = Command::new(sandbox.path("kenyon"));
        command.current_dir(sandbox.path("")).uid(65534).gid(65534);
    }
    let error = Outcome::of(command.args(["cosim", ".", "--on", port])).refused();
    assert_mentions(&error, &[port, "no permission", "dialout"]);
}

#[test]
fn program_gives_the_loader_the_board_and_the_bitstream() {
    let sandbox = Sandbox::new();
    let report = r#"{"design": "search", "hash": "0", "board": "mine", "bitstream": "old/bitstream.bit", "loader": "ulx3s"}"#;
    sandbox.write("out/report.json", report);
    let run = |line: &str| Outcome::of(sandbox.command(line).env("PATH", sandbox.path("bin")));
    assert_mentions(
        &run("program .").refused(),
        &["report.json", "kenyon build"],
    );
    assert_mentions(&run("program out").refused(), &["out/bitstream.bit"]);
    sandbox.write("out/bitstream.bit", "bits");
    assert_mentions(
        &run("program out").refused(),
        &["openFPGALoader is not installed", "openfpgaloader"],
    );

    // `echo` stands in for the loader, and then `false`.
    let loader = sandbox.path("bin/openFPGALoader");
    fs::create_dir(sandbox.path("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/echo", &loader).unwrap();
    let bitstream = sandbox.path("out/bitstream.bit").canonicalize().unwrap();
    let loaded = run("program out --flash --json -- --freq 1M");
    assert_eq!(
        loaded.stderr,
        format!(
            "--board=ulx3s --write-flash --freq 1M {}\n",
            bitstream.display()
        )
    );
    assert_eq!(loaded.json()["bitstream"], "out/bitstream.bit");

    sandbox.write("out/report.json", report.replace(r#""ulx3s""#, "null"));
    assert_mentions(
        &run("program out").refused(),
        &["mine", "`loader`", "--cable"],
    );
    fs::remove_file(&loader).unwrap();
    std::os::unix::fs::symlink("/bin/false", &loader).unwrap();
    assert_mentions(
        &run("program out -- --cable=ft232").refused(),
        &["did not load", "plug the board in"],
    );
}
