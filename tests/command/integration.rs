//! What `generate` writes beside the Verilog, used as an engineer would: without Kenyon.

use std::process::Command;

use kenyon::answers::Answers;
use kenyon::design::{InputOptions, StoredDesign};
use kenyon_golden::Generator;
use kenyon_rtl::{Reference, Request};

use crate::sandbox::{Outcome, Sandbox, assert_mentions};
use crate::vectors::{random, signs};

const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/clients/bin");

/// Names that would end a string or a comment, make a trigraph, or swallow the next character.
const LABELS: [&str; 3] = ["*/ \"); abort(); /*", "what??/ 100%s\\", "Größe\u{202e}1"];
const COLUMN: &str = "load {{ N }} \"kW\" */";

/// Prints the request for each line of standard input, and then the names that it knows.
const PREPARE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "kenyon_classifier.h"

int main(void)
{
    uint8_t sample[KENYON_CLASSIFIER_SAMPLE_BYTES], request[KENYON_CLASSIFIER_REQUEST_BYTES];
    char line[999];
    while (fgets(line, sizeof line, stdin)) {
#ifdef KENYON_CLASSIFIER_COLUMNS
        double readings[KENYON_CLASSIFIER_COLUMNS];
        for (size_t at = 0; at < KENYON_CLASSIFIER_COLUMNS; at++) {
            const char *cell = strtok(at ? NULL : line, ",\n");
            const int named = kenyon_classifier_columns[at].kind == KENYON_CLASSIFIER_CATEGORY;
            readings[at] = named ? kenyon_classifier_category(at, cell) : atof(cell);
        }
        kenyon_classifier_scale(sample, readings);
        const size_t length = kenyon_classifier_pack_classify(request, sample);
#else
        const size_t bytes = kenyon_classifier_prepare_text(sample, line, strlen(line));
        const size_t length = kenyon_classifier_pack_classify(request, sample, bytes);
#endif
        for (size_t at = 0; at < length; at++) printf("%02x", request[at]);
        puts("");
    }
    for (uint32_t label = 0; kenyon_classifier_label_name(label); label++)
        puts(kenyon_classifier_label_name(label));
#ifdef KENYON_CLASSIFIER_COLUMNS
    puts(kenyon_classifier_column_name(0));
#endif
    return 0;
}
"#;

/// For each line of two readings, a value and a score: the lesson, and what the score means.
const TEACH: &str = r#"
#include <stdio.h>
#include "kenyon_fly.h"

int main(void)
{
    uint8_t sample[KENYON_FLY_SAMPLE_BYTES], request[KENYON_FLY_REQUEST_BYTES];
    double readings[KENYON_FLY_COLUMNS], value;
    unsigned score;
    while (scanf("%lf,%lf,%lf,%u", &readings[0], &readings[1], &value, &score) == 4) {
        if (kenyon_fly_scale(sample, readings) != sizeof sample) return 1;
#ifdef KENYON_FLY_THRESHOLD
        const size_t length = kenyon_fly_pack_learn(request, 0, sample);
        printf("%f ", kenyon_fly_novelty(score));
#else
        const size_t length = kenyon_fly_pack_learn(request, kenyon_fly_target(value), sample);
        printf("%f ", kenyon_fly_value(score));
#endif
        for (size_t at = 0; at < length; at++) printf("%02x", request[at]);
        puts("");
    }
    return 0;
}
"#;

/// Standard output of a shell script that must succeed.
#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(sandbox.path(""));
    Outcome::of(
        shell
            .env("CLIENTS", CLIENTS)
            .env("XDG_CACHE_HOME", sandbox.path("cache")),
    )
    .ok()
}

/// Compiles `source` as C and as C++, and runs it on `input`.
fn run_c(sandbox: &Sandbox, source: &str, input: &str) -> String {
    sandbox.write("main.c", source);
    sandbox.write("input", input);
    shell(
        sandbox,
        "flags='-Wall -Wextra -pedantic -Wconversion -Wshadow -Werror -I out main.c'
         c++ -std=c++11 -fsyntax-only -x c++ $flags
         cc -std=c99 -O2 -fsanitize=undefined -fno-sanitize-recover $flags
         ./a.out <input",
    )
}

/// What Kenyon itself sends to the hardware of `model` for the rows of `queries.csv`, and the last
/// word of each reply.
fn kenyons_exchanges(sandbox: &Sandbox, learn: bool) -> (Vec<String>, Vec<u32>) {
    let options = InputOptions {
        learn,
        ..InputOptions::default()
    };
    let stored = StoredDesign::open(&sandbox.path("model")).unwrap();
    let (engine, mut sent) = (stored.engine().unwrap(), Vec::new());
    let mut reference = Reference::new(engine);
    let mut record = |requests: &[Request]| {
        let bodies = requests.iter().map(|request| {
            let packet = engine.protocol().pack(request);
            let reply = reference.predict(&packet).reply;
            sent.push((hex::encode(&packet), reply[reply.len() - 1].value));
            reply[1..].iter().map(|word| word.value).collect()
        });
        Ok(bodies.collect())
    };
    let mut queries = stored
        .read_queries(&sandbox.path("queries.csv"), &options)
        .unwrap();
    let mut nowhere = std::io::sink();
    let mut answers = Answers::json(&mut nowhere, stored.design().columns());
    while queries
        .answer(100, Some(&mut record), &mut answers)
        .unwrap()
        > 0
    {}
    sent.into_iter().unzip()
}

fn csv(rows: &[Vec<String>]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter()
        .for_each(|row| writer.write_record(row).unwrap());
    writer.into_inner().unwrap()
}

/// A table with every kind of column, and its rows as firmware would have them. A `wild` one
/// has missing cells, unknown categories, and numbers far outside the other's.
fn table(wild: bool) -> (Vec<u8>, String) {
    let mut generator = Generator::new(wild.into());
    let header = [COLUMN, "skewed", "wind", "day", "stamp", "clock", "label"];
    let (mut rows, mut readings) = (vec![header.map(String::from).to_vec()], String::new());
    for row in 0..400 {
        let reach = if wild { 3.0 } else { 1.0 };
        let mut number = || reach * (generator.below(2001) as f64 / 1000.0 - 1.0);
        let (load, skewed) = (number() * 0.7, (8.0 * number()).exp());
        let wind = ["north", "sü\"d", "north??/", "calm"][generator.below(3 + usize::from(wild))];
        // The last days of 2000 and of 2100, which end centuries of either length.
        let near =
            [978_307_200, 4_133_980_800][row % 2] + generator.below(400_000) as i64 - 200_000;
        let far = generator.below(400 * 365) as i64 * 86_399 - 6_000_000_000;
        let seconds = if wild && row % 3 == 0 { near } else { far };
        let stamp = chrono::DateTime::from_timestamp(seconds, 0)
            .unwrap()
            .naive_utc();
        let moments = [
            stamp.date().to_string(),
            stamp.to_string(),
            stamp.time().to_string(),
        ];

        let same =
            [load.to_string(), skewed.to_string(), wind.to_owned()].map(|it| (it.clone(), it));
        let mut cells = [same, moments.map(|it| (it, seconds.to_string()))].concat();
        if let Some(cell) = cells.get_mut(row % 20).filter(|_| wild) {
            *cell = (String::new(), "nan".to_owned());
        }
        let (mut cells, firmware): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        cells.push(LABELS[row % 3].to_owned());
        rows.push(cells);
        readings += &(firmware.join(",") + "\n");
    }
    (csv(&rows), readings)
}

#[test]
fn the_header_scales_every_kind_of_column_as_kenyon_does_and_keeps_names_as_text() {
    let (sandbox, (queries, readings)) = (Sandbox::new(), table(true));
    sandbox.write("train.csv", table(false).0);
    sandbox.write("queries.csv", queries);
    sandbox
        .run("train train.csv --out model --dim 256 --encoder record")
        .ok();
    let design = sandbox.read("model/design.toml");
    assert_mentions(
        &design,
        &["\"category\"", "time = false", "time = true", "\"time\""],
    );
    let weights = "weights = [255, 200, 1, 128, 127, 255, 99, 255, 254, 0, 255]";
    sandbox.write("model/design.toml", format!("{weights}\n{design}"));
    sandbox.run("generate model --out out").ok();

    let mut labels = LABELS.map(String::from);
    labels.sort();
    let expected = [
        &kenyons_exchanges(&sandbox, false).0[..],
        &labels,
        &[COLUMN.to_owned()],
    ]
    .concat();
    assert_eq!(expected.len(), 404);
    assert_eq!(
        Vec::from_iter(run_c(&sandbox, PREPARE, &readings).lines()),
        expected
    );
}

#[test]
fn the_header_prepares_text_as_kenyon_does() {
    let sandbox = Sandbox::new();
    let table = |texts: &[&str]| {
        let rows = texts.iter().zip(["a", "b"].into_iter().cycle());
        let rows = [("text", "label")]
            .into_iter()
            .chain(rows.map(|(&text, label)| (text, label)));
        csv(&Vec::from_iter(
            rows.map(|(text, label)| vec![text.into(), label.into()]),
        ))
    };
    let texts = [
        "  The QUICK\tbrown  AZ@[ fox ",
        "größe\u{a0}\u{2003}und\u{3000}à\u{2020}x",
        "cut just at a blank then",
        "ααααααααα ααααααααα",
        " ",
        "x",
    ];
    sandbox.write(
        "train.csv",
        table(&["one two", "three four", "one more", "four more"]),
    );
    sandbox.write("queries.csv", table(&texts));
    sandbox
        .run("train train.csv --text text --dim 256 --max-length 20 --out model")
        .ok();
    sandbox.run("generate model --out out").ok();
    let expected = [
        kenyons_exchanges(&sandbox, false).0,
        vec!["a".into(), "b".into()],
    ]
    .concat();
    let printed = run_c(&sandbox, PREPARE, &(texts.join("\n") + "\n"));
    assert_eq!(Vec::from_iter(printed.lines()), expected);
}

#[test]
fn the_header_teaches_a_fly_and_reads_its_scores_as_kenyon_does() {
    let rows = |reach: f64| {
        let mut generator = Generator::new(reach as u64);
        let mut number = || reach * (generator.below(2001) as f64 / 1000.0 - 1.0);
        let pairs = (0..200).map(|_| (number(), number()));
        Vec::from_iter(pairs.map(|(x, y)| format!("{x},{y},{}", 3.0 * x - y - 20.0)))
    };
    let queries = rows(3.0);
    for (task, rounding) in [
        ("regress --label z", 0.05),
        ("novelty --ignore z", 0.000_06),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("train.csv", format!("x,y,z\n{}\n", rows(1.0).join("\n")));
        sandbox.write("queries.csv", format!("x,y,z\n{}\n", queries.join("\n")));
        sandbox
            .run(&format!(
                "train train.csv --engine fly --task {task} --out model"
            ))
            .ok();
        assert!(
            !sandbox
                .read("model/design.toml")
                .contains("receptors = 1\n")
        );
        sandbox.run("generate model --out out").ok();

        let (requests, scores) = kenyons_exchanges(&sandbox, true);
        let lines = queries
            .iter()
            .zip(scores)
            .map(|(row, score)| format!("{row},{score}\n"));
        let printed = run_c(&sandbox, TEACH, &String::from_iter(lines));
        let (numbers, packed): (Vec<_>, Vec<_>) = printed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .unzip();
        assert_eq!(
            (packed.len(), packed),
            (200, requests.iter().map(String::as_str).collect())
        );
        let answers = sandbox.run("query model queries.csv --learn").ok();
        for (number, answer) in numbers.into_iter().zip(answers.lines().skip(1)) {
            let [ours, kenyons] =
                [number, answer.split(',').nth(1).unwrap()].map(|it| it.parse::<f64>().unwrap());
            assert!((ours - kenyons).abs() <= rounding, "{number} for {answer}");
        }
    }
}

#[test]
fn two_cores_with_their_own_prefixes_live_in_one_fusesoc_design_and_one_program() {
    let sandbox = Sandbox::new();
    for (prefix, items, bus) in [("left", 9, "axi4-lite"), ("right", 5, "wishbone")] {
        sandbox.write(
            &format!("{prefix}/items.npy"),
            signs(&random(items, 40, items as u64)),
        );
        let design =
            format!("engine = 'search'\nitems = 'items.npy'\nhardware.prefix = '{prefix}'");
        sandbox.write(&format!("{prefix}/design.toml"), design);
        let line = format!("generate {prefix} --out out/{prefix} --bus {bus} --json");
        let report = sandbox.run(&line).json();
        let sheet = sandbox.read(report["data_sheet"].as_str().unwrap());
        let [top, hash] = ["top", "hash"].map(|key| report[key].as_str().unwrap());
        assert_mentions(
            &sheet,
            &[top, hash, "| `0x8` | `REQUEST_LAST` |", "40 bits"],
        );
    }
    sandbox.write(
        "both.core",
        "CAPI=2:
name: ::both
filesets:
  all:
    depend: [kenyon:cores:left_search, kenyon:cores:right_search]
    files:
      - both.v: {file_type: verilogSource}
      - out/left/left_search_tb.v: {file_type: verilogSource}
      - out/right/right_search_tb.v: {file_type: verilogSource}
      - out/left/left_search_tb_requests.hex: {file_type: user, copyto: .}
      - out/left/left_search_tb_replies.hex: {file_type: user, copyto: .}
      - out/right/right_search_tb_requests.hex: {file_type: user, copyto: .}
      - out/right/right_search_tb_replies.hex: {file_type: user, copyto: .}
targets:
  default: {filesets: [all], toplevel: both, flow: sim, flow_options: {tool: icarus}}
",
    );
    sandbox.write(
        "both.v",
        "module both;
           left_search_tb #(.FINISH(0)) left();
           right_search_tb #(.FINISH(0), .SEED(0)) right();
           initial wait (left.passed && right.passed) $finish;
         endmodule",
    );
    let fusesoc = |arguments: &str| {
        let script = r#"test -x "$CLIENTS/fusesoc" || { echo '`make test` installs FuseSoC'; exit 1; }
                        "$CLIENTS/fusesoc" --cores-root . run"#;
        shell(&sandbox, &format!("{script} {arguments}"))
    };
    assert_mentions(
        &fusesoc("both"),
        &["PASS: left_search", "PASS: right_search"],
    );
    assert_mentions(&fusesoc("--target sim kenyon:cores:left_search"), &["PASS"]);
    fusesoc("--target lint kenyon:cores:right_search");

    shell(
        &sandbox,
        "verilator --lint-only --timing --top-module left_search_tb out/left/*.v",
    );

    let both = r#"#include "left/left_search.h"
                  #include "right/right_search.h"
                  int main(void) { return LEFT_SEARCH_HASH == RIGHT_SEARCH_HASH; }
"#;
    run_c(&sandbox, both, "");
}
