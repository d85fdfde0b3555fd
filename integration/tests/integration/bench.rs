//! A folder with a kit in it, and the C programs that use the kit.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use kenyon_golden::{Dim, Generator, Hypervector, ItemMemory, Selection};
use kenyon_integration::{Bus, Kit, Options};
use kenyon_rtl::{Engine, Hardware, Reference, SearchEngine};
use tempfile::TempDir;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

const WARNINGS: &str = "-Wall -Wextra -pedantic -Wconversion -Wshadow -Werror";

pub struct Bench {
    pub kit: Kit,
    folder: TempDir,
}

impl Bench {
    pub fn new(engine: &dyn Engine, bus: Option<Bus>) -> Self {
        let kit = Kit::new(
            engine,
            &Options {
                bus,
                ..Options::default()
            },
        );
        let folder = tempfile::tempdir().unwrap();
        for file in &kit.files {
            fs::write(folder.path().join(&file.name), &file.text).unwrap();
        }
        Self { kit, folder }
    }

    /// Runs a shell command that must succeed. `$TESTS` is the folder of these tests.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).env("TESTS", TESTS);
        let output = shell.current_dir(&self.folder).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert!(output.status.success(), "{script}\n{out}{err}");
        out
    }

    /// Makes `./client` from the C program `name`, which must be clean as C++ too.
    pub fn compile(&self, name: &str, flags: &str, inputs: &[Vec<u8>]) {
        let rows = format!("{inputs:?}").replace('[', "{").replace(']', "}");
        let table = format!(
            "static const uint8_t inputs[][{}] = {rows};\n",
            inputs[0].len()
        );
        fs::write(self.folder.path().join("inputs.h"), table).unwrap();
        let source = format!("{WARNINGS} {flags} -I. \"$TESTS/clients/{name}.c\"");
        self.shell(&format!(
            "cc -std=c99 -fsanitize=undefined -fno-sanitize-recover {source} -o client
             c++ -std=c++11 -fsyntax-only -x c++ {source}"
        ));
    }

    /// The results of `./client` when the model of `engine` replies to it.
    pub fn converse(&self, engine: &dyn Engine) -> Vec<String> {
        let mut client = Command::new(self.folder.path().join("client"));
        let mut client = client
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut reference, mut results) = (Reference::new(engine), Vec::new());
        for line in BufReader::new(client.stdout.take().unwrap()).lines() {
            let line = line.unwrap();
            let Some(bytes) = line.strip_prefix("request ") else {
                results.push(line);
                continue;
            };
            let request = Vec::from_iter(bytes.split(' ').map(|byte| byte.parse().unwrap()));
            let words = reference.predict(&request).reply;
            let reply = engine
                .protocol()
                .pack_words(words.iter().map(|word| word.value));
            let bytes = String::from_iter(reply.iter().map(|byte| format!(" {byte}")));
            writeln!(client.stdin.as_ref().unwrap(), "{}{bytes}", reply.len()).unwrap();
        }
        assert!(client.wait().unwrap().success());
        results
    }
}

/// A line of results, as `show` prints it in C.
pub fn shown(what: &str, words: &[impl std::fmt::Debug]) -> String {
    format!("= {what} {words:?}")
}

pub fn stream_of(bits: usize) -> Hardware {
    Hardware {
        stream_bits: Some(bits),
        ..Hardware::default()
    }
}

pub fn bits(vector: &Hypervector) -> Vec<u8> {
    Vec::from_iter((0..vector.dim().get()).map(|at| vector.bit(at).into()))
}

/// An empty search engine, the inputs of `search.c`, and the results that it must print.
pub fn search(
    selection: Selection,
    stream_bits: usize,
) -> (SearchEngine, Vec<Vec<u8>>, Vec<String>) {
    let (dim, mut generator) = (Dim::new(77).unwrap(), Generator::new(3));
    let [items, queries] = [(); 2].map(|()| ItemMemory::random(dim, 7, &mut generator));
    let hardware = Hardware {
        queries: Some(3),
        ..stream_of(stream_bits)
    };
    let engine = SearchEngine::new(ItemMemory::new(dim), items.len(), selection, &hardware);
    let mut results = Vec::new();
    for (query, row) in queries.iter().zip(items.len()..) {
        let mut matches = items.search(query, selection).unwrap();
        if selection.top.is_none() {
            matches.sort_by_key(|found| found.item);
        }
        let lines = matches
            .iter()
            .map(|it| shown("match", &[row, it.item, it.distance.get() as usize]));
        results.extend(lines);
    }
    assert!(results.len() > queries.len());
    (
        engine.unwrap(),
        items.iter().chain(queries.iter()).map(bits).collect(),
        results,
    )
}
