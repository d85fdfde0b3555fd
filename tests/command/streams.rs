//! `kenyon query` on rows that are still being written.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::sandbox::{Outcome, Sandbox, assert_mentions};

/// A starter design, with the lines of its queries and of their answers.
fn starter() -> (Sandbox, String, String) {
    let sandbox = Sandbox::new();
    sandbox.run("new classifier design").ok();
    let answers = sandbox.run("query design design/queries.csv").ok();
    let queries = sandbox.read("design/queries.csv");
    (sandbox, queries, answers)
}

fn query_standard_input(sandbox: &Sandbox) -> Child {
    let mut command = sandbox.command("query design -");
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn each_row_is_answered_before_the_next_is_written() {
    let (sandbox, queries, answers) = starter();
    let mut child = query_standard_input(&sandbox);
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || (BufReader::new(output).lines()).try_for_each(|line| sender.send(line)));
    let next_line = || {
        lines
            .recv_timeout(Duration::from_secs(60))
            .unwrap()
            .unwrap()
    };

    for (index, (query, answer)) in queries.lines().zip(answers.lines()).enumerate() {
        writeln!(input, "{query}").unwrap();
        match index {
            // The header comes well before the first row, as from a slow sensor.
            0 => thread::sleep(Duration::from_millis(400)),
            1 => assert_eq!([next_line(), next_line()][1], answer),
            _ => assert_eq!(next_line(), answer),
        }
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_bad_row_ends_a_stream_after_the_answers_before_it_and_a_file_before_any() {
    let (sandbox, queries, answers) = starter();
    let broken = format!("{queries}1\n");
    let line = format!("line {}", broken.lines().count());
    sandbox.write("broken.csv", &broken);
    assert_mentions(&sandbox.run("query design broken.csv").refused(), &[&line]);

    let mut child = query_standard_input(&sandbox);
    (child.stdin.take().unwrap().write_all(broken.as_bytes())).unwrap();
    let outcome = Outcome::from(child.wait_with_output().unwrap()).exited(2);
    assert_eq!(outcome.stdout, answers);
    assert_mentions(&outcome.stderr, &[&line]);
}

#[test]
fn a_file_longer_than_the_read_ahead_loses_no_row() {
    const ROWS: usize = 300_000;
    let (sandbox, queries, answers) = starter();
    let (header, rows) = queries.split_once('\n').unwrap();
    let repeats = ROWS.div_ceil(rows.lines().count());
    sandbox.write("long.csv", format!("{header}\n{}", rows.repeat(repeats)));

    let output = sandbox.run("query design long.csv").ok();
    assert_eq!(output.lines().count(), 1 + repeats * rows.lines().count());
    let expected = Vec::from_iter(answers.lines().skip(1));
    for (row, (line, answer)) in (output.lines().skip(1).zip(expected.iter().cycle())).enumerate() {
        assert_eq!(line, format!("{row},{}", answer.split_once(',').unwrap().1));
    }
}
