//! `train`, `query` and `learn`, from a table to the hardware.

use kenyon_golden::Generator;

use crate::sandbox::{Outcome, Sandbox, assert_mentions};

fn with_digits() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", include_str!("../../examples/digits/train.csv"));
    sandbox.write("test.csv", include_str!("../../examples/digits/test.csv"));
    sandbox
}

fn with_starter() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("new classifier pump").ok();
    sandbox
}

/// The share of the answers that equal the last cell of their row in `table`.
fn accuracy(answers: &str, table: &str) -> f64 {
    let rows = answers.lines().zip(table.lines()).skip(1);
    let right = rows.filter(|(answer, row)| answer.split(',').nth(1) == row.rsplit(',').next());
    right.count() as f64 / (table.lines().count() - 1) as f64
}

fn files(sandbox: &Sandbox, folder: &str) -> Vec<Vec<u8>> {
    let read = |name| std::fs::read(sandbox.path(folder).join(name)).unwrap();
    sandbox.list(folder).into_iter().map(read).collect()
}

#[test]
fn the_printed_accuracy_is_that_of_the_stored_design() {
    let sandbox = with_digits();
    let report = sandbox
        .run("train train.csv --label digit --test test.csv --out model --json")
        .json();
    let counts = ["rows", "features", "classes", "test_rows"].map(|key| &report[key]);
    assert_eq!(counts, [1347, 64, 10, 450]);
    let right = |key| (report[key].as_f64().unwrap() * 450.0).round();
    assert_eq!(right("baseline_accuracy"), 46.0);
    let accuracy = accuracy(
        &sandbox.run("query model test.csv").ok(),
        &sandbox.read("test.csv"),
    );
    assert!(accuracy > 0.97);
    assert_eq!(right("test_accuracy"), (accuracy * 450.0).round());
}

#[test]
fn weights_are_stored_and_applied_to_queries() {
    let mut generator = Generator::new(1);
    let mut table = |rows| {
        let row = |_| {
            let cells = [(); 12].map(|()| generator.below(100));
            let label = (cells[0] < 50) == (cells[1] < 50);
            format!("{},{label}\n", cells.map(|cell| cell.to_string()).join(","))
        };
        "a,b,c,d,e,f,g,h,i,j,k,l,label\n".to_owned() + &String::from_iter((0..rows).map(row))
    };
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", table(600));
    sandbox.write("test.csv", table(200));
    let train = "train train.csv --test test.csv --dim 256 --out model --json";
    let plain = sandbox.run(&format!("{train} --no-weights")).json();
    let weighted = sandbox.run(train).json();
    assert_eq!([&plain["weighted"], &weighted["weighted"]], [false, true]);
    let accuracy = accuracy(
        &sandbox.run("query model test.csv").ok(),
        &sandbox.read("test.csv"),
    );
    assert_eq!(weighted["test_accuracy"], accuracy);
    assert!(accuracy > plain["test_accuracy"].as_f64().unwrap() + 0.05);

    let design = sandbox.read("model/design.toml");
    sandbox.write(
        "model/design.toml",
        design.replace("weights = [", "weights = [1, "),
    );
    assert_mentions(
        &sandbox.run("query model test.csv").refused(),
        &["weights", "12"],
    );
}

#[test]
fn the_files_do_not_depend_on_the_threads_and_outlast_a_failed_run() {
    let sandbox = with_starter();
    let train = |threads| {
        let mut command = sandbox.command("train pump/readings.csv --dim 200 --out model");
        let summary = Outcome::of(command.env("RAYON_NUM_THREADS", threads)).ok();
        assert_mentions(
            &summary,
            &["Accuracy", "Baseline", "Confusion", "bytes", "icebreaker"],
        );
        files(&sandbox, "model")
    };
    let first = train("1");
    assert!(train("3") == first);

    sandbox.write("bad.csv", "temperature,state\n1,fine\n");
    sandbox
        .run("train pump/readings.csv --test bad.csv --out model")
        .refused();
    let large = sandbox.run("train pump/readings.csv --dim 65536 --board icebreaker --out model");
    assert_mentions(&large.exited(1).stderr, &["do not fit", "--dim"]);
    assert!(files(&sandbox, "model") == first);
}

#[test]
fn a_board_gets_the_largest_dimension_that_fits() {
    let sandbox = with_digits();
    let train =
        "train test.csv --board icebreaker --encoder sign --trainer bundle --out model --json";
    let dim = sandbox.run(train).json()["dim"].as_u64().unwrap();
    // Ten classes fill more than a third of its 120 Kibit.
    assert!((4096..12_288).contains(&dim), "{dim}");
    let _ = sandbox
        .run(&format!("{train} --dim {}", dim + 64))
        .exited(1);
}

#[test]
fn hardware_answers_and_learns_a_new_class_as_the_golden_model_does() {
    let sandbox = with_starter();
    sandbox
        .run("train pump/readings.csv --dim 256 --learn --capacity 4 --out model")
        .ok();
    let header = "temperature,vibration,current,state\n";
    let lessons =
        (0..8).map(|at| format!("8{at},6.{at},3,\"=burnt, \"\"badly\"\"\"\n45,2.{at},3,fine\n"));
    sandbox.write("new.csv", header.to_owned() + &String::from_iter(lessons));
    for on in ["golden", "rtl"] {
        let report = sandbox
            .run(&format!("learn model new.csv --on {on} --out {on} --json"))
            .json();
        assert_eq!(report["new_labels"][0], "=burnt, \"badly\"");
    }
    assert!(files(&sandbox, "golden") == files(&sandbox, "rtl"));
    let answers = sandbox.run("query golden new.csv").ok();
    assert_mentions(&answers, &["\n0,\"'=burnt, \"\"badly\"\"\",", "\n1,fine,"]);
    let [golden, rtl] =
        ["golden", "rtl"].map(|on| sandbox.run(&format!("query model new.csv --on {on}")).ok());
    assert_eq!(golden, rtl);

    sandbox.write("more.csv", format!("{header}1,1,1,frozen\n"));
    let full = sandbox.run("learn golden more.csv --out golden").refused();
    assert_mentions(&full, &["`frozen`", "capacity = 5"]);
    assert_mentions(
        &sandbox.run("learn pump new.csv --out other").refused(),
        &["does not learn"],
    );
}

#[test]
fn a_design_that_knows_no_class_gives_no_label_until_it_learns() {
    let sandbox = Sandbox::new();
    let encoder = "encoder = { kind = \"record\", features = 2, code = \"level\" }";
    sandbox.write(
        "empty.toml",
        format!("engine = \"classifier\"\ndim = 256\nlearn = true\n{encoder}\n"),
    );
    sandbox.write("rows.csv", "0,10,low\n250,240,high\n".repeat(3));
    let outcome = sandbox.run("query empty.toml rows.csv");
    assert_mentions(&outcome.stderr, &["knows no class"]);
    assert_mentions(&outcome.ok(), &["\n0,,\n1,,\n"]);
    sandbox.run("learn empty.toml rows.csv --out taught").ok();
    assert_mentions(
        &sandbox.run("query taught rows.csv").ok(),
        &["\n0,low,", "\n1,high,"],
    );
}
