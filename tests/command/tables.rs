//! Tables as people save them: each reads as the clean one does, or gets a message with the cause.

use crate::sandbox::{Outcome, Sandbox, assert_mentions};

/// The quickest training that still depends on every cell.
pub const QUICK: &str = "--dim 64 --encoder sign --trainer bundle --class-bits 4 --holdout 0";

const HEADER: &str = "heat,load,site,state\n";

fn rows() -> String {
    let row = |at: usize| {
        let (site, state) = (["north", "south", "yard"][at % 3], ["fine", "worn"][at % 2]);
        format!(
            "{}.{},{}.5,{site},{state}\n",
            20 + at % 2 * 9,
            at % 7,
            at * 37 % 90
        )
    };
    (0..24).map(row).collect()
}

fn clean() -> String {
    HEADER.to_owned() + &rows()
}

/// `clean()` with the start of line 5 replaced.
fn with_line_5(cell: &str) -> String {
    clean().replacen("29.3", cell, 1)
}

fn train(sandbox: &Sandbox, table: impl AsRef<[u8]>, flags: &str) -> Outcome {
    sandbox.write("t.csv", table);
    sandbox.run(&format!("train t.csv --out model --json {QUICK} {flags}"))
}

/// The design that `table` gives, and the notes about it.
pub fn design_of(sandbox: &Sandbox, outcome: Outcome) -> ((String, Vec<u8>), String) {
    let notes = outcome.exited(0).stderr;
    let classes = std::fs::read(sandbox.path("model/classes.npy")).unwrap();
    ((sandbox.read("model/design.toml"), classes), notes)
}

fn german(table: &str) -> String {
    table.replace(',', ";").replace('.', ",")
}

#[test]
fn other_spellings_give_the_same_design() {
    let (sandbox, clean) = (Sandbox::new(), clean());
    let (expected, _) = design_of(&sandbox, train(&sandbox, &clean, ""));
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"));
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = format!(
        "\"{}\"\n",
        clean.trim().replace(',', "\",\"").replace('\n', "\"\n\"")
    );
    let (first, second) = clean.split_at(clean.find("29.3").unwrap());
    let cases: [(Vec<u8>, &str, &str); 13] = [
        (
            format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
            "",
            "",
        ),
        (clean.replace('\n', "\r").into(), "", ""),
        (clean.trim().replace(',', " , ").into(), "", ""),
        (clean.replace(',', "\t").into(), "", ""),
        (clean.replace(',', "   ").into(), "--separator space", ""),
        (quoted.into(), "", ""),
        (utf16, "", ""),
        (crate::formats::gzipped(clean.as_bytes()), "", ""),
        (german(&clean).into(), "", "read as decimal marks"),
        (
            (german(&clean).replace('\n', ";;\n") + ";;;;;\n\n;;;;;\n").into(),
            "",
            "",
        ),
        (
            format!("Pump 3,,,\n\n{clean}").into(),
            "",
            "line 1 (`Pump 3`) is no data",
        ),
        (
            format!("{first}\nPump 4,,,\n{HEADER}{second}").into(),
            "",
            "1 repeat of the header, at line 7",
        ),
        (
            clean.replacen("worn", "Worn  ", 1).into(),
            "",
            "`Worn` as `worn`",
        ),
    ];
    for (index, (table, flags, note)) in cases.into_iter().enumerate() {
        let (design, notes) = design_of(&sandbox, train(&sandbox, table, flags));
        assert!(design == expected, "case {index}: {}", design.0);
        assert_mentions(&notes, &[note]);
    }
}

#[test]
fn semicolons_win_over_equally_regular_decimal_commas() {
    let sandbox = Sandbox::new();
    let (expected, _) = design_of(&sandbox, train(&sandbox, rows(), ""));
    assert!(design_of(&sandbox, train(&sandbox, german(&rows()), "")).0 == expected);
}

#[test]
fn a_table_without_a_header_keeps_its_first_row_and_its_labels() {
    let row = |at: usize| {
        let size = if at == 9 {
            "?".into()
        } else {
            (1 + at % 2 * 7 + at % 3).to_string()
        };
        format!(
            "{},{size},{},{}\n",
            1_000_025 + 917 * at,
            at % 5,
            2 + at % 2 * 2
        )
    };
    let (sandbox, table) = (Sandbox::new(), String::from_iter((0..40).map(row)));
    let notes = train(&sandbox, &table, "").exited(0).stderr;
    assert_mentions(
        &notes,
        &[
            "no header",
            "may be an ID",
            "1 missing cell, at line 10, column 2",
        ],
    );

    let report = train(&sandbox, &table, "--ignore 1 --label 4").json();
    assert_eq!([&report["rows"], &report["features"]], [40, 2]);
    assert_eq!(report["labels"], serde_json::json!(["2", "4"]));
    assert_mentions(
        &sandbox.run("query model t.csv").ok(),
        &["\n0,2,", "\n1,4,", "\n39,4,"],
    );
}

#[test]
fn every_mark_of_a_missing_cell_is_filled_with_the_stored_median() {
    let sandbox = Sandbox::new();
    let (expected, _) = design_of(&sandbox, train(&sandbox, with_line_5(""), ""));
    assert_mentions(&expected.0, &["fill = 20.6"]);
    for mark in ["?", "NaN", "NA", "#DIV/0!"] {
        let (design, notes) = design_of(&sandbox, train(&sandbox, with_line_5(mark), ""));
        assert!(design == expected, "{mark}");
        assert_mentions(&notes, &["1 missing cell, at line 5, column 1 (`heat`)"]);
    }
    train(&sandbox, with_line_5("-200"), "--missing -200").ok();
    sandbox.write("q.csv", "heat,load,site\n-200,5,yard\n20.6,5,yard\n");
    let answers = sandbox.run("query model q.csv").ok();
    let answers: Vec<&str> = answers.lines().map(|line| &line[1..]).collect();
    assert_eq!(answers[1], answers[2]);
}

#[test]
fn a_fault_is_named_with_its_place_and_the_way_out() {
    let sandbox = Sandbox::new();
    let latin = [clean().as_bytes(), b"20.1,3.5,Z\xfcrich,fine\n"].concat();
    let cases: [(Vec<u8>, &str, &[&str]); 11] = [
        (
            with_line_5("14.6 9").into(),
            "",
            &[
                "t.csv, line 5, column 1 (`heat`)",
                "`14.6 9`",
                "--skip-bad-rows",
            ],
        ),
        (
            with_line_5("1,2").into(),
            "",
            &["line 5", "5 cells", "has 4"],
        ),
        (
            with_line_5("\"29.3").into(),
            "",
            &["line 5", "never closes", "--no-quotes"],
        ),
        (
            clean().replacen(",fine", ",", 1).into(),
            "--label state",
            &["line 2", "label is missing"],
        ),
        (
            "a;y\n1.234;p\n2.500;q\n3.100;p\n4.200;q\n".into(),
            "",
            &["line 2", "1.234 or 1234", "--decimal"],
        ),
        (
            "day,y\n01/02/2024,p\n03/04/2024,q\n05/06/2024,p\n07/08/2024,q\n".into(),
            "",
            &["line 2", "--dates"],
        ),
        (latin.clone(), "", &["line 26", "--encoding"]),
        (
            clean().replace(',', " ").into(),
            "",
            &["one column", "--separator"],
        ),
        (clean().into(), "--label sate", &["`sate`", "`state`"]),
        (
            clean().replace("worn", "fine").into(),
            "",
            &["every row has the label `fine`"],
        ),
        (Vec::new(), "", &["empty"]),
    ];
    for (table, flags, parts) in cases {
        assert_mentions(&train(&sandbox, table, flags).refused(), parts);
        assert!(!sandbox.path("model").exists());
    }
    assert_eq!(
        train(&sandbox, latin, "--encoding windows-1252").json()["rows"],
        25
    );
    let skipped = train(&sandbox, with_line_5("14.6 9"), "--skip-bad-rows");
    assert_mentions(&skipped.stderr, &["line 5", "left out"]);
    assert_eq!(skipped.json()["rows"], 23);
}

#[test]
fn dates_times_and_constant_columns_are_features() {
    let row = |at: usize| {
        format!(
            "{:02}/03/2004;{at:02}.00.00;7;{}\n",
            at + 5,
            ["am", "pm"][at / 12]
        )
    };
    let table = String::from_iter((0..24).map(row));
    let sandbox = Sandbox::new();
    let outcome = train(&sandbox, format!("Date;Time;year;half\n{table}"), "");
    let ((design, _), notes) = design_of(&sandbox, outcome);
    assert_mentions(&design, &["order = \"day-first\"", "kind = \"time\""]);
    assert_mentions(&notes, &["constant, so without effect: column 3 (`year`)"]);
}

#[test]
fn a_query_finds_its_columns_in_any_order_or_by_position() {
    let sandbox = Sandbox::new();
    train(&sandbox, clean(), "").ok();
    let query = |table: &str| {
        sandbox.write("q.csv", table);
        sandbox.run("query model q.csv")
    };
    let expected = query("heat,load,site\n20.1,7,yard\n29.4,80.5,north\n").ok();
    assert_mentions(&expected, &["row,label,margin\n0,fine,", "\n1,worn,"]);
    for table in [
        "state,Site,note,load,heat\nfine,Yard,a,7,20.1\nworn,north,b,80.5,29.4\n",
        "20.1,7,yard\n29.4,80.5,north\n",
        "20,1;7;yard;fine\n29,4;80,5;north;worn\n",
    ] {
        assert_eq!(query(table).ok(), expected, "{table}");
    }
    assert_mentions(
        &query("heat,site\n20,yard\n").refused(),
        &["not here: `load`"],
    );
    assert_mentions(
        &query("20,7\n29,8\n").refused(),
        &["2 columns", "by position"],
    );

    let edge = query("heat,load,site\n29.6,7,moon\n").ok();
    let beyond = query("heat,load,site\n1e9,7,mars\n");
    assert_mentions(
        &beyond.stderr,
        &["1 value outside", "saturated", "unknown category"],
    );
    assert_eq!(beyond.ok(), edge);
}
