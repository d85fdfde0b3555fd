//! `new` and `query`: answers against plain oracles, and the same bytes from the hardware.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, assert_mentions};
use crate::vectors::{Bits, nearest, random, signs};

/// The golden model's answers, once the hardware has given the same.
#[track_caller]
fn on_both(sandbox: &Sandbox, line: &str) -> String {
    let golden = sandbox.run(line).ok();
    assert_eq!(sandbox.run(&format!("{line} --on rtl")).ok(), golden);
    golden
}

#[test]
fn the_search_starter_does_what_its_comment_says() {
    let sandbox = Sandbox::new();
    let advice = sandbox.run("new search s").ok();
    assert_mentions(&advice, &["kenyon query s s/queries.npy"]);
    assert_mentions(&sandbox.read("s/design.toml"), &["\nformat = 1\n"]);
    let answers = on_both(&sandbox, "query s s/queries.npy");
    assert_eq!(answers.lines().count(), 1 + 10 * 3);
    for (row, line) in answers.lines().skip(1).step_by(3).enumerate() {
        assert_eq!(line, format!("{row},0,{},25", 10 * row));
    }
}

#[test]
fn the_resonator_starter_does_what_its_comment_says() {
    let sandbox = Sandbox::new();
    sandbox.run("new resonator r").ok();
    let design: toml::Table = sandbox.read("r/design.toml").parse().unwrap();
    for key in "format seed winners echo dead restart max_sweeps accept".split(' ') {
        assert!(design[key].is_integer());
    }
    let answers = on_both(&sandbox, "query r r/queries.npy");
    assert!(answers.starts_with("row,solved,sweeps,factor_0,factor_1,factor_2\n"));
    assert_eq!(answers.lines().count(), 1 + 8);
    for (row, line) in answers.lines().skip(1).enumerate() {
        assert!(line.starts_with(&format!("{row},true,")), "{line}");
        assert!(
            line.ends_with(&format!(",{row},{},{}", 7 - row, 2 * row)),
            "{line}"
        );
    }
}

#[test]
fn a_starter_never_replaces_an_edited_design() {
    let sandbox = Sandbox::new();
    sandbox.run("new search s").ok();
    sandbox.run("new search s").ok();
    assert_mentions(&sandbox.run("new resonator s").refused(), &["design.toml"]);
    sandbox.write("s/design.toml", "mine");
    assert_mentions(&sandbox.run("new search s").refused(), &["design.toml"]);
    assert_eq!(sandbox.read("s/design.toml"), "mine");
}

#[test]
fn top_and_threshold_select_as_documented_with_ties_to_the_lowest_item() {
    let (sandbox, items, queries) = (Sandbox::new(), random(40, 9, 1), random(70, 9, 2));
    sandbox.write("items.npy", signs(&items));
    sandbox.write("queries.npy", signs(&queries));
    for (keys, top, threshold) in [
        ("", 1, 9),
        ("top = 5", 5, 9),
        ("top = 41", 40, 9),
        ("threshold = 0", 40, 0),
        ("threshold = 3", 40, 3),
        ("top = 2\nthreshold = 1", 2, 1),
    ] {
        sandbox.write(
            "design.toml",
            format!("engine = 'search'\nitems = 'items.npy'\n{keys}"),
        );
        let answers = sandbox.run("query . queries.npy").ok();
        assert_eq!(answers, nearest(&items, &queries, top, threshold), "{keys}");
    }
}

#[test]
fn items_written_at_run_time_follow_the_stored_ones() {
    let (sandbox, items, queries) = (Sandbox::new(), random(21, 77, 3), random(50, 77, 4));
    let design = "engine = 'search'\nitems = 'stored.npy'\ncapacity = 23\nthreshold = 33\n\
                  [hardware]\nqueries = 3\nstream_bits = 8\nword_bits = 24\nprefix = 'mine'";
    sandbox.write("design.toml", design);
    sandbox.write("stored.npy", signs(&items[..5]));
    sandbox.write("more.npy", signs(&items[5..]));
    sandbox.write("queries.npy", signs(&queries));

    let answers = on_both(&sandbox, "query . queries.npy");
    assert_eq!(answers, nearest(&items[..5], &queries, 23, 33));
    let answers = on_both(&sandbox, "query . queries.npy --items more.npy");
    assert_eq!(answers, nearest(&items, &queries, 23, 33));
    let error = sandbox
        .run("query . queries.npy --items queries.npy")
        .refused();
    assert_mentions(&error, &["50 items", "room for 1 to 18"]);
}

#[test]
fn an_empty_design_asks_for_items_and_a_full_one_takes_none() {
    let (sandbox, items) = (Sandbox::new(), random(6, 30, 5));
    sandbox.write("empty.toml", "engine = 'search'\ndim = 30\ncapacity = 6");
    sandbox.write("full.toml", "engine = 'search'\nitems = 'a.npy'");
    sandbox.write("a.npy", signs(&items));
    assert_mentions(
        &sandbox.run("query empty.toml a.npy").refused(),
        &["--items"],
    );
    let answers = sandbox.run("query empty.toml a.npy --items a.npy").ok();
    assert_eq!(answers, nearest(&items, &items, 1, 30));
    let error = sandbox.run("query full.toml a.npy --items a.npy").refused();
    assert_mentions(&error, &["no room", "capacity"]);
}

#[test]
fn products_are_solved_and_noise_is_not() {
    let (sandbox, a, b) = (Sandbox::new(), random(9, 300, 6), random(30, 300, 7));
    let bind = |a: &Bits, b: &Bits| a.iter().zip(b).map(|(a, b)| a ^ b).collect();
    let queries = [
        bind(&a[8], &b[0]),
        random(1, 300, 8).remove(0),
        bind(&a[2], &b[29]),
    ];
    let design = "engine = 'resonator'\ncodebooks = ['a.npy', 'b.npy']\nmax_sweeps = 500";
    sandbox.write("design.toml", design);
    sandbox.write("a.npy", signs(&a));
    sandbox.write("b.npy", signs(&b));
    sandbox.write("queries.npy", signs(&queries));

    let answers = sandbox.run("query . queries.npy --json").ok();
    let answers: Vec<Value> = serde_json::from_str(&answers).unwrap();
    let pick = |row: usize, keys: [&str; 3]| json!(keys.map(|key| &answers[row][key]));
    assert_eq!(
        pick(0, ["solved", "factor_0", "factor_1"]),
        json!([true, 8, 0])
    );
    assert_eq!(pick(1, ["row", "solved", "sweeps"]), json!([1, false, 500]));
    assert_eq!(
        pick(2, ["solved", "factor_0", "factor_1"]),
        json!([true, 2, 29])
    );
}

#[test]
fn the_starters_settings_on_shorter_codewords_get_a_note() {
    let sandbox = Sandbox::new();
    sandbox.run("new resonator .").ok();
    assert_eq!(sandbox.run("query . queries.npy").exited(0).stderr, "");
    for (name, seed) in ["shape", "colour", "place", "queries"].into_iter().zip(1..) {
        sandbox.write(&format!("{name}.npy"), signs(&random(8, 128, seed)));
    }
    let outcome = sandbox.run("query . queries.npy").exited(0);
    assert_mentions(&outcome.stderr, &["noise may be called solved"]);
}

#[test]
fn the_golden_model_runs_a_design_too_large_for_hardware() {
    let (sandbox, items) = (Sandbox::new(), random(3, 4096, 9));
    let design = "engine = 'search'\nitems = 'a.npy'\ncapacity = 1000000\n[hardware]\nlanes = 2";
    sandbox.write("design.toml", design);
    sandbox.write("a.npy", signs(&items));
    assert_eq!(
        sandbox.run("query . a.npy").ok(),
        nearest(&items, &items, 1, 4096)
    );
    let outcome = sandbox.run("query . a.npy --on rtl").exited(1);
    assert_eq!(outcome.stdout, "");
    assert_mentions(&outcome.stderr, &["bits of memory"]);
}

#[test]
fn a_closed_pipe_ends_the_answers_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "design.toml",
        "engine = 'search'\nitems = 'a.npy'\ntop = 500",
    );
    sandbox.write("a.npy", signs(&random(500, 16, 10)));
    let mut command = sandbox.command("query . a.npy");
    let mut child = (command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn())
    .unwrap();
    let header = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(header.unwrap().unwrap(), "row,rank,item,distance");
    let outcome = Outcome::from(child.wait_with_output().unwrap());
    assert_eq!(outcome.exited(0).stderr, "");
}
