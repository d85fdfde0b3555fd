//! Fly designs, through `train`, `learn` and `query`.

use std::fs;

use kenyon_golden::Generator;

use crate::sandbox::{Sandbox, assert_mentions};

const NORMAL: &str = include_str!("../../examples/anomaly/normal.csv");
const STREAM: &str = include_str!("../../examples/anomaly/stream.csv");
const DIGITS: &str = include_str!("../../examples/digits/train.csv");
const TEST_DIGITS: &str = include_str!("../../examples/digits/test.csv");

/// One column of a CSV text, without its heading.
fn column(table: &str, index: usize) -> Vec<&str> {
    let rows = table.lines().skip(1);
    rows.map(|row| row.split(',').nth(index).unwrap()).collect()
}

fn numbers(table: &str, index: usize) -> Vec<f64> {
    column(table, index)
        .iter()
        .map(|cell| cell.parse().unwrap())
        .collect()
}

/// The training rows of some digits.
fn digits(wanted: &str) -> String {
    let is_wanted = |row: &&str| row.ends_with(|last: char| wanted.contains(last) || last == 't');
    DIGITS
        .lines()
        .filter(is_wanted)
        .flat_map(|row| [row, "\n"])
        .collect()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("normal.csv", NORMAL);
    sandbox.write("stream.csv", STREAM);
    sandbox.write("test.csv", TEST_DIGITS);
    sandbox
}

#[test]
fn the_anomaly_detector_finds_each_fault_and_gets_used_to_it_if_it_learns() {
    let sandbox = sandbox();
    let trained = sandbox
        .run("train normal.csv --task novelty --out pump")
        .exited(0);
    assert_mentions(&trained.stderr, &["clock", "`second`"]);
    let answers = sandbox.run("query pump stream.csv").ok();
    let verdicts = column(&answers, 2).into_iter().zip(column(STREAM, 5));
    let wrong = verdicts.filter(|&(novel, state)| (novel == "true") == (state == "fine"));
    assert!(wrong.count() <= 2, "{answers}");

    let (fixed, learning) = (
        numbers(&answers, 1),
        sandbox.run("query pump stream.csv --learn").ok(),
    );
    let learning = numbers(&learning, 1);
    assert!(learning[260] > 0.15 && learning[269] < fixed[269] / 2.0);
    assert_eq!(sandbox.run("query pump stream.csv").ok(), answers);

    sandbox.run("new fly starter").ok();
    assert_eq!(sandbox.run("query starter stream.csv").ok(), answers);
}

#[test]
fn digits_taught_class_by_class_are_not_forgotten_in_any_order() {
    let sandbox = sandbox();
    sandbox.write("first.csv", digits("01"));
    sandbox.write("a.csv", digits("2345"));
    sandbox.write("b.csv", digits("6789"));
    let mut margins = Vec::new();
    for (out, order) in [("ab", ["a", "b"]), ("ba", ["b", "a"])] {
        sandbox
            .run(&format!(
                "train first.csv --engine fly --weight-bits 3 --holdout 0 --out {out}"
            ))
            .ok();
        for more in order {
            let report = sandbox
                .run(&format!("learn {out} {more}.csv --out {out} --json"))
                .json();
            assert_eq!(report["new_labels"].as_array().unwrap().len(), 4);
        }
        let answers = sandbox.run(&format!("query {out} test.csv")).ok();
        let labels = column(&answers, 1).into_iter().zip(column(TEST_DIGITS, 64));
        assert!(labels.filter(|(answer, truth)| answer == truth).count() >= 400);
        margins.push(numbers(&answers, 2));
    }
    assert_eq!(margins[0], margins[1]);
}

#[test]
fn learning_that_stops_between_two_files_leaves_the_old_answers_and_can_be_repeated() {
    let sandbox = sandbox();
    sandbox.write("first.csv", digits("01"));
    sandbox.write("more.csv", digits("23"));
    sandbox.write("broken.csv", digits("23") + "1,2\n");
    sandbox.run("train first.csv --engine fly --out old").ok();
    let before = sandbox.run("query old test.csv").ok();
    sandbox.run("learn old broken.csv --out old").refused();
    assert_eq!(sandbox.run("query old test.csv").ok(), before);

    sandbox.run("learn old more.csv --out new").ok();
    fs::copy(
        sandbox.path("new/design.toml"),
        sandbox.path("old/design.toml"),
    )
    .unwrap();
    assert_eq!(sandbox.run("query old test.csv").ok(), before);
    sandbox
        .run("train more.csv --from old --cells 64 --out again")
        .refused();
    sandbox.run("train more.csv --from old --out again").ok();
    assert_eq!(
        sandbox.run("query again test.csv").ok(),
        sandbox.run("query new test.csv").ok()
    );
}

#[test]
fn regression_follows_a_curve_whatever_the_decimal_mark() {
    let (sandbox, mut generator) = (Sandbox::new(), Generator::new(1));
    let mut table = String::from("x,y,height\n");
    for _ in 0..1500 {
        let (x, y) = (generator.uniform(), generator.uniform());
        table += &format!(
            "{x:.4},{y:.4},{:.2}\n",
            500.0 + 40.0 * (6.0 * x).sin() * (3.0 * y).cos()
        );
    }
    sandbox.write("points.csv", &table);
    sandbox.write("commas.csv", table.replace(',', ";").replace('.', ","));
    let report = sandbox
        .run("train points.csv --task regress --out points --json")
        .json();
    let [error, deviation] =
        ["test_error", "baseline_error"].map(|key| report[key].as_f64().unwrap());
    assert!(
        report["test_rows"] == 300 && error < deviation / 5.0,
        "{report}"
    );

    let answers = sandbox.run("query points points.csv").ok();
    let misses = numbers(&answers, 1)
        .into_iter()
        .zip(numbers(&table, 2))
        .map(|(a, b)| (a - b).abs());
    assert!(misses.sum::<f64>() / 1500.0 < error);
    sandbox
        .run("train commas.csv --task regress --out commas")
        .ok();
    assert_eq!(sandbox.run("query commas commas.csv").ok(), answers);
}

#[test]
fn counts_are_exact_for_rows_far_apart_and_constant_rows_have_the_first_cells() {
    let sandbox = Sandbox::new();
    let rows = ["9,0,0,1", "0,9,1,0", "1,0,9,0"].map(|row| format!("{row}\n"));
    sandbox.write(
        "seen.csv",
        format!(
            "a,b,c,d\n{}{}{}",
            rows[0].repeat(5),
            rows[1],
            rows[2].repeat(2)
        ),
    );
    sandbox.write("asked.csv", format!("a,b,c,d\n{}", rows.concat()));
    sandbox
        .run("train seen.csv --task count --out counter")
        .ok();
    assert_eq!(
        sandbox.run("query counter asked.csv").ok(),
        "row,count\n0,5\n1,1\n2,2\n"
    );

    sandbox.write(
        "tags.toml",
        "engine = 'fly'\ntask = 'tags'\ninputs = 4\nwinners = 2\n",
    );
    sandbox.write("flat.csv", "0,0,0,0\n255,255,255,255\n");
    assert_eq!(
        sandbox.run("query tags.toml flat.csv").ok(),
        "row,cell_0,cell_1\n0,0,1\n1,0,1\n"
    );
}

#[test]
fn hardware_answers_and_learns_as_the_golden_model_does() {
    let sandbox = sandbox();
    // Rows without a label are answered and not learned, and the last class finds no room.
    let stream = STREAM.replace("7,fine", "7,");
    sandbox.write("partly.csv", stream);
    sandbox.write(
        "first.csv",
        STREAM
            .lines()
            .take(80)
            .flat_map(|row| [row, "\n"])
            .collect::<String>(),
    );
    sandbox.run("train first.csv --engine fly --ignore second --cells 256 --capacity 3 --habituate --out states").ok();
    let golden = sandbox.run("query states partly.csv --learn").exited(0);
    assert!(!golden.stderr.contains("blocked outlet"));
    assert_mentions(&golden.stderr, &["no room", "`dead thermometer`"]);
    assert_eq!(
        sandbox.run("query states partly.csv --learn --on rtl").ok(),
        golden.stdout
    );

    for on in ["golden", "rtl"] {
        sandbox
            .run(&format!("learn states first.csv --on {on} --out {on}"))
            .ok();
    }
    for file in ["design.toml", "levels.npy", "weights.npy"] {
        let [golden, rtl] =
            ["golden", "rtl"].map(|on| fs::read(sandbox.path(on).join(file)).unwrap());
        assert!(golden == rtl, "{file}");
    }
}

#[test]
fn impossible_settings_are_refused_by_name() {
    let sandbox = sandbox();
    for (flags, parts) in [
        (
            "--task novelty --cells 10 --winners 11",
            ["`winners` is 11", "to 10"],
        ),
        ("--task novelty --fan-in 49", ["`fan_in` is 49", "to 48"]),
        ("--task count --keep 0.5", ["`--keep`", "count"]),
        ("--engine fly --dim 64", ["`--dim`", "--cells"]),
    ] {
        assert_mentions(
            &sandbox
                .run(&format!("train normal.csv --out none {flags}"))
                .refused(),
            &parts,
        );
    }
    assert_mentions(
        &sandbox
            .run("train stream.csv --task regress --out none")
            .refused(),
        &["line 2", "`fine`"],
    );
    assert!(!sandbox.path("none").exists());

    for (keys, parts) in [
        ("cells = 10\nwinners = 11", ["`winners` is 11", "d.toml:5"]),
        ("fan_in = 6", ["`fan_in` is 6", "d.toml:4"]),
        ("labels = ['a']", ["`labels` means nothing", "d.toml:4"]),
        ("threshold = 2", ["`threshold` must be", "d.toml:4"]),
    ] {
        sandbox.write(
            "d.toml",
            format!("engine = 'fly'\ntask = 'novelty'\ninputs = 5\n{keys}\n"),
        );
        assert_mentions(&sandbox.run("query d.toml normal.csv").refused(), &parts);
    }
}
