//! Finding and installing tools, on machines made of fakes.

use std::fs;

use kenyon_fpga::{Error, Family, Setup, Tool};

use crate::assert_mentions;
use crate::fakes::Machine;

/// Makes environments whose `python` is itself, and whose pip fails while `$ROOT/offline` exists.
const PYTHON: &str = r#"
case "$2" in
venv) mkdir -p "$4/bin" && ln -sf "$0" "$4/bin/python" ;;
pip) for tool in yosys nextpnr-ice40 nextpnr-ecp5 icepack ecppack; do
         ln -sf "$ROOT/bin/pinned" "${0%/*}/yowasp-$tool"
     done
     if [ -e "$ROOT/offline" ]; then echo 'ERROR: no network'; exit 1; fi ;;
esac"#;

/// Has all that the system provides, and none of the pinned tools.
fn machine() -> Machine {
    let machine = Machine::empty();
    machine.tool("verilator", "5.052 2026-01-01", "");
    machine.tool("pinned", "0.71", "");
    machine.program("g++", "");
    machine.program("make", "");
    machine.program("python3", PYTHON);
    machine.program("sudo", r#"exec "$@""#);
    machine
}

#[test]
fn a_failed_installation_is_not_used_and_a_rerun_finishes_it() {
    let machine = machine();
    let tools = machine.tools();
    machine.write("offline", "");
    let error = Setup::plan(&tools).unwrap().run(|_| {}).unwrap_err();
    assert_mentions(error, &["pip failed: no network", "pip.log"]);
    assert_mentions(
        tools.find(Tool::Yosys).unwrap_err(),
        &["yosys is not installed"],
    );

    fs::remove_file(machine.path("offline")).unwrap();
    let mut steps = String::new();
    Setup::plan(&tools)
        .unwrap()
        .run(|step| steps += step)
        .unwrap();
    assert_mentions(steps, &["Downloading", "Compiling yosys"]);
    assert!(tools.diagnose().iter().all(|finding| finding.state.is_ok()));
    assert!(Setup::plan(&tools).unwrap().steps().is_empty());
}

#[test]
fn a_native_tool_wins_only_if_it_is_new_enough() {
    let machine = machine();
    let tools = machine.tools();
    machine.tool("yosys", "0.9 (git sha1 1979e0b)", "");
    machine.tool("nextpnr-ice40", "(Version 0.4-1+b1)", "");
    machine.tool("nextpnr-ecp5", "(Version nextpnr-0.10-12-gabc)", "");
    machine.program("icepack", "");
    machine.program("ecppack", "");
    assert_mentions(
        tools.find(Tool::Yosys).unwrap_err(),
        &["yosys 0.9", "too old", "0.52"],
    );

    Setup::plan(&tools).unwrap().run(|_| {}).unwrap();
    let is_native = |tool| {
        tools
            .find(tool)
            .unwrap()
            .path
            .starts_with(machine.path("bin"))
    };
    assert!(!is_native(Tool::Yosys));
    assert!(!is_native(Tool::Nextpnr(Family::Ice40)) && !is_native(Tool::Packer(Family::Ice40)));
    assert!(is_native(Tool::Nextpnr(Family::Ecp5)) && is_native(Tool::Packer(Family::Ecp5)));
}

#[cfg(target_os = "linux")]
#[test]
fn apt_is_updated_and_installs_only_what_is_missing() {
    let machine = machine();
    let tools = machine.tools();
    fs::rename(machine.path("bin/verilator"), machine.path("verilator")).unwrap();
    let error = Setup::plan(&tools).unwrap_err();
    assert_mentions(error, &["cannot install verilator", "no apt-get"]);

    let apt = r#"echo "$*" >> "$ROOT/calls"
        case "$*" in *update) exit 100 ;; *) mv "$ROOT/verilator" "$ROOT/bin" ;; esac"#;
    machine.program("apt-get", apt);
    let setup = Setup::plan(&tools).unwrap();
    assert!(setup.steps()[0].ends_with("apt-get install verilator"));
    assert!(!machine.path("calls").exists() && !tools.home().exists());

    setup.run(|_| {}).unwrap();
    let calls = fs::read_to_string(machine.path("calls")).unwrap();
    let last_words: Vec<_> = calls
        .lines()
        .filter_map(|line| line.rsplit(' ').next())
        .collect();
    assert_eq!(last_words, ["update", "verilator"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_system_whose_verilator_is_too_old_is_told_so() {
    let machine = machine();
    machine.tool("verilator", "4.038 2020-07-11", "");
    machine.program("apt-get", "");
    let error = Setup::plan(&machine.tools())
        .unwrap()
        .run(|_| {})
        .unwrap_err();
    assert!(matches!(error, Error::ToolMissing { .. }));
    assert_mentions(error, &["verilator 4.038", "5.006"]);
}
