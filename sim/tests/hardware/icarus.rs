//! The generated testbench in a second simulator, which has four states: no unknown bit may reach
//! a reply.

use std::process::Command;

use kenyon_golden::fly::{Fly, FlyHash, HashSettings, ReadOut, ReadOutSettings};
use kenyon_golden::{Distance, Selection};
use kenyon_integration::Testbench;
use kenyon_rtl::{Engine, FlyEngine, Hardware, Request, SourceFile};

use crate::{resonator, search};

/// Passes the testbench that `kenyon generate` writes, which tries every kind of request.
pub fn agrees_in_icarus(engine: &dyn Engine) {
    let testbench = Testbench::new(engine, &engine.module());
    for message in engine.protocol().all_messages() {
        let note = format!(": {}\n", message.name);
        assert!(
            testbench.files[1].text.contains(&note),
            "no {}",
            message.name
        );
    }
    passes(engine, testbench);
}

/// Passes a testbench that sends `stream`.
pub fn agrees_in_icarus_on(engine: &dyn Engine, stream: &[Request]) {
    passes(engine, Testbench::sending(engine, &engine.module(), stream));
}

fn passes(engine: &dyn Engine, testbench: Testbench) {
    let (passed, printed) = simulate(&[engine.files(), testbench.files].concat());
    let verdict = format!("gave {} right replies", testbench.requests);
    assert!(passed && printed.contains(&verdict), "{printed}");
}

/// Whether the simulation of `files` succeeded, and what it printed.
fn simulate(files: &[SourceFile]) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        std::fs::write(folder.path().join(&file.name), &file.text).unwrap();
    }
    let mut icarus = Command::new("sh");
    icarus.args(["-c", "exec 2>&1; iverilog -g2005 *.v && vvp -n a.out"]);
    let output = icarus.current_dir(&folder).output().unwrap();
    (
        output.status.success(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn search_and_resonator() {
    agrees_in_icarus(&search::engine(77, 2, 21, Selection::top(5), [24, 4, 3, 8]));
    agrees_in_icarus(&search::engine(
        48,
        0,
        8,
        Selection::within(Distance::new(24)),
        [32, 1, 2, 16],
    ));
    agrees_in_icarus(&resonator::engine(107, &[3, 9, 5], [24, 2, 8], |_| {}));
}

#[test]
fn a_resonator_whose_problems_take_millions_of_cycles_gets_quick_ones() {
    let engine = resonator::engine(128, &[200, 200, 200], [128, 1, 32], |settings| {
        settings.max_sweeps = 1 << 30;
    });
    assert!(!Testbench::new(&engine, &engine.module()).slow);
    agrees_in_icarus(&engine);
}

#[test]
fn the_testbench_fails_on_broken_hardware_and_says_how() {
    let engine = search::engine(32, 4, 12, Selection::top(2), [32, 1, 1, 32]);
    let sound = [
        engine.files(),
        Testbench::new(&engine, &engine.module()).files,
    ]
    .concat();
    let fails = |files: &[SourceFile], complaint: &str| {
        let (passed, printed) = simulate(files);
        assert!(!passed && !printed.contains("PASS"), "{printed}");
        assert!(printed.contains(complaint), "no `{complaint}` in {printed}");
    };
    for (block, from, to, complaint) in [
        ("sorted_list", " < ", " <= ", "of the replies has"),
        ("search", "if (rst) count <= 4'd4;\n    else ", "", "FAIL"),
        (
            "reader",
            "arrived_1 <= s_axis_tvalid & ",
            "arrived_1 <= ",
            "FAIL",
        ),
        ("skid_buffer", "~out_valid | out_ready", "1'b1", "FAIL"),
        (
            "writer",
            "m_axis_tvalid = ",
            "m_axis_tvalid = m_axis_tready & ",
            "overdue",
        ),
    ] {
        let (mut files, name) = (sound.clone(), format!("kenyon_{block}.v"));
        let file = files.iter_mut().find(|file| file.name == name).unwrap();
        assert!(file.text.contains(from), "no `{from}` in\n{}", file.text);
        file.text = file.text.replace(from, to);
        fails(&files, complaint);
    }

    let mut files = sound.clone();
    let items = files.iter_mut().find(|file| !file.is_verilog()).unwrap();
    let flipped = if items.text.starts_with('0') {
        "1"
    } else {
        "0"
    };
    items.text.replace_range(..1, flipped);
    fails(&files, "of the replies has");
    fails(&sound[..sound.len() - 1], "no vectors");
}

#[test]
fn a_fly_that_learns() {
    let hash = HashSettings::new(13, 90, 3, 7);
    let read_out = ReadOut::new(ReadOutSettings::associative(3), &hash).unwrap();
    let fly = Fly::new(None, FlyHash::new(hash).unwrap(), Some(read_out)).unwrap();
    agrees_in_icarus(&FlyEngine::new(fly, &Hardware::default()).unwrap());
}
