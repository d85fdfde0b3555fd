//! From real data to verified bitstreams: `make demo`.
//!
//! Each part writes a design under `build/demo/`, answers its queries in Verilator, compares the
//! hardware with the golden model, and builds a bitstream.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use kenyon::back_end::On;
use kenyon::commands::query::query;
use kenyon::commands::{build, cosim};
use kenyon::console::{self, Console};
use kenyon::data::ReadOptions;
use kenyon::design::{FILE_NAME, InputOptions, StoredDesign};
use kenyon::output::{Files, OutputFolder};
use kenyon::prepare::{ColumnOptions, Split, TrainingSet};
use kenyon::train::{ModelOptions, train};
use kenyon::{Error, Result, npy};
use kenyon_fpga::Board;
use kenyon_golden::classifier::{Encoder, Encoding, Projection};
use kenyon_golden::resonator::product;
use kenyon_golden::{Dim, Generator, Hypervector, Settings, random_codebooks};
use serde::de::DeserializeOwned;

const TRAIN: &str = include_str!("digits/train.csv");
const TEST: &str = include_str!("digits/test.csv");
const QUERIES: &str = "queries.npy";

fn main() -> ExitCode {
    console::conclude(
        classified_digits()
            .and_then(|()| nearest_digits())
            .and_then(|()| noisy_products()),
    )
}

/// Trains a classifier on a table, as `kenyon train` does, and labels the test digits with it.
fn classified_digits() -> Result<()> {
    println!("A classifier of handwritten digits");
    let table = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/digits/train.csv");
    let columns = ColumnOptions {
        label: Some("digit".into()),
        ..Default::default()
    };
    let set = TrainingSet::read(&table, &ReadOptions::default(), &columns, Split::None)?;
    let mut files = train(&set, &ModelOptions::default())?.files();
    files.add("test.csv", TEST);
    let part = Part::write("classifier", &files, "test.csv")?;

    let (_, test_digits) = digits(TEST)?;
    let answers: Vec<(usize, u8, u32)> = part.simulated_answers()?;
    let right = (answers.iter()).filter(|&&(row, label, _margin)| label == test_digits[row]);
    print_accuracy(
        right.count(),
        test_digits.len(),
        "test digits labelled rightly",
    );
    part.verify_and_build("icebreaker")
}

/// Labels each test digit as its nearest training digit, by the Hamming distance of their hashes.
fn nearest_digits() -> Result<()> {
    println!("Nearest neighbours among handwritten digits");
    let (train_images, train_digits) = digits(TRAIN)?;
    let (test_images, test_digits) = digits(TEST)?;
    // Pixels run from 0 to 16 and average about 5.
    let projection = Encoding::Projection(Projection::sign(64, 5));
    let hash = Encoder::new(Dim::new(512)?, 1, projection)?;

    let mut files = Files::new();
    let design = "format = 1\nengine = \"search\"\nitems = \"items.npy\"\ntop = 1\n\n\
                  [hardware]\nword_bits = 256\n";
    files.add(FILE_NAME, design);
    files.add(
        "items.npy",
        npy::signs_to_bytes(&hash.encode_batch(&train_images)?),
    );
    files.add(
        QUERIES,
        npy::signs_to_bytes(&hash.encode_batch(&test_images)?),
    );
    let part = Part::write("search", &files, QUERIES)?;

    let answers: Vec<[usize; 4]> = part.simulated_answers()?;
    let right = (answers.iter())
        .filter(|&&[row, _rank, item, _distance]| train_digits[item] == test_digits[row]);
    print_accuracy(
        right.count(),
        test_digits.len(),
        "test digits labelled rightly",
    );
    part.verify_and_build("ulx3s-25f")
}

/// Finds the three factors of products in which a tenth of the bits are flipped.
fn noisy_products() -> Result<()> {
    println!("Factors of products with 26 of their 256 bits flipped");
    let codebooks = random_codebooks(Dim::new(256)?, &[32, 32, 32], 0)?;
    let mut generator = Generator::new(1);
    let truth: Vec<[usize; 3]> = (0..200)
        .map(|_| [32; 3].map(|size| generator.below(size)))
        .collect();
    let noisy = |factors: &[usize; 3]| product(&codebooks, factors).with_flips(26, &mut generator);
    let products: Vec<Hypervector> = truth.iter().map(noisy).collect();

    let Settings {
        winners,
        echo,
        dead,
        restart,
        max_sweeps,
        accept,
        seed,
    } = Settings::derive(&codebooks)?;
    let design = format!(
        "format = 1\nengine = \"resonator\"\ndim = 256\nsizes = [32, 32, 32]\nseed = {seed}\n\
         winners = {winners}\necho = {echo}\ndead = {dead}\nrestart = {restart}\n\
         max_sweeps = {max_sweeps}\naccept = {accept}\n"
    );
    let mut files = Files::new();
    files.add(FILE_NAME, design);
    files.add(QUERIES, npy::signs_to_bytes(&products));
    let part = Part::write("resonator", &files, QUERIES)?;

    let answers: Vec<(usize, bool, u32, [usize; 3])> = part.simulated_answers()?;
    let right =
        (answers.iter()).filter(|&&(row, solved, _, factors)| solved && factors == truth[row]);
    print_accuracy(right.count(), truth.len(), "products factorized rightly");
    let sweeps: u32 = answers.iter().map(|&(_, _, sweeps, _)| sweeps).sum();
    println!(
        "Sweeps        {:.1} on average",
        f64::from(sweeps) / truth.len() as f64
    );
    part.verify_and_build("icebreaker")
}

/// The images of a table of digits, and their labels.
fn digits(table: &str) -> Result<(Vec<Vec<u8>>, Vec<u8>)> {
    let mut rows: Vec<Vec<u8>> = parse(table.as_bytes())?;
    let labels = rows.iter_mut().filter_map(Vec::pop).collect();
    Ok((rows, labels))
}

fn parse<Row: DeserializeOwned>(table: &[u8]) -> Result<Vec<Row>> {
    let rows = csv::Reader::from_reader(table).into_deserialize();
    rows.collect::<Result<_, _>>().map_err(Error::input)
}

fn print_accuracy(right: usize, all: usize, what: &str) {
    let percent = 100.0 * right as f64 / all as f64;
    println!("Accuracy      {percent:.1}% in Verilator: {right} of {all} {what}");
}

/// A design on disk, with its file of queries.
struct Part {
    folder: PathBuf,
    stored: StoredDesign,
    input: PathBuf,
}

impl Part {
    fn write(name: &str, files: &Files, input: &str) -> Result<Self> {
        let folder = Path::new("build/demo").join(name);
        OutputFolder::claim(&folder, "demo", &[])?.write(files)?;
        let stored = StoredDesign::open(&folder)?;
        println!("Design        {}", stored.design().describe());
        let input = folder.join(input);
        Ok(Self {
            folder,
            stored,
            input,
        })
    }

    /// What `kenyon query --on rtl` prints, which must be what the golden model prints.
    fn simulated_answers<Row: DeserializeOwned>(&self) -> Result<Vec<Row>> {
        let (mut golden, mut rtl) = (Vec::new(), Vec::new());
        for (on, out) in [(On::Golden, &mut golden), (On::Rtl, &mut rtl)] {
            let mut queries = (self.stored).read_queries(&self.input, &InputOptions::default())?;
            query(&self.stored, &mut *queries, &on, Console::default(), out)?;
        }
        if rtl != golden {
            return Err(Error::check(
                "the hardware's answers are not the golden model's",
            ));
        }
        let rows = parse(&rtl)?;
        println!(
            "Agreement     all {} answers equal the golden model's",
            rows.len()
        );
        Ok(rows)
    }

    /// What `kenyon cosim` and `kenyon build` do.
    fn verify_and_build(&self, board: &str) -> Result<()> {
        let compared = cosim::cosim(&self.stored, &On::Rtl, 1, &cosim::Options::default())?;
        print!("{compared}");
        compared.verdict()?;

        let target = build::Target {
            board: board.into(),
            clock: None,
            seed: 1,
        };
        let (out, board) = (self.folder.join(board), Board::find(board)?);
        println!(
            "{}",
            build::Job::plan(&self.stored, &board, &target, &out)?.finish()?
        );
        Ok(())
    }
}
