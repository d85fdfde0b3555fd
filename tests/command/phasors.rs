//! Phasor designs of codebooks, residue numbers and paths.

use std::f64::consts::TAU;
use std::fs;

use kenyon::npy::{ComplexRows, to_bytes};
use kenyon_golden::Generator;
use num_complex::{Complex, Complex64};

use crate::sandbox::{Sandbox, assert_mentions};
use crate::vectors::npy;

const DIM: usize = 256;
const FILES: &str = "codebooks = ['a.npy', 'b.npy', 'c.npy']";

type Vector = Vec<Complex64>;

pub fn with_design(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    design(&sandbox, keys);
    sandbox
}

pub fn design(sandbox: &Sandbox, keys: &str) {
    sandbox.write(
        "design.toml",
        format!("engine = 'resonator'\n{}\n", keys.replace("; ", "\n")),
    );
}

/// The output of `kenyon query` on an example design and one of its files.
pub fn example(name: &str, input: &str) -> String {
    let (sandbox, folder) = (
        Sandbox::new(),
        format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR")),
    );
    let mut command = sandbox.command("query");
    let outcome =
        crate::sandbox::Outcome::of(command.arg(&folder).arg(format!("{folder}/{input}")));
    assert_eq!(outcome.stderr, "");
    outcome.ok()
}

/// The cells under `names` in each line of `csv`, joined by spaces.
pub fn cells(csv: &str, names: &[&str]) -> Vec<String> {
    let mut lines = csv.lines().map(|line| Vec::from_iter(line.split(',')));
    let header = lines.next().unwrap();
    let column = |name: &&str| header.iter().position(|heading| heading == name).unwrap();
    lines
        .map(|line| Vec::from_iter(names.iter().map(|name| line[column(name)])).join(" "))
        .collect()
}

fn random(rows: usize, seed: u64) -> Vec<Vector> {
    let mut generator = Generator::new(seed);
    let mut row = |_| {
        (0..DIM)
            .map(|_| Complex::cis(TAU * generator.uniform()))
            .collect()
    };
    (0..rows).map(&mut row).collect()
}

fn complex128(rows: &[Vector]) -> Vec<u8> {
    to_bytes(&[rows.len(), rows[0].len()], rows.concat())
}

fn product(books: &[Vec<Vector>], factors: [usize; 3]) -> Vector {
    let value = |at: usize| {
        books
            .iter()
            .zip(factors)
            .map(|(book, index)| book[index][at])
            .product()
    };
    (0..books[0][0].len()).map(value).collect()
}

fn with_codebooks(keys: &str) -> (Sandbox, Vec<Vec<Vector>>) {
    let (sandbox, books) = (
        with_design(&format!("{FILES}; {keys}")),
        vec![random(9, 1), random(5, 2), random(12, 3)],
    );
    for (name, book) in ["a.npy", "b.npy", "c.npy"].into_iter().zip(&books) {
        sandbox.write(name, complex128(book));
    }
    (sandbox, books)
}

const FACTORS: [&str; 4] = ["solved", "factor_0", "factor_1", "factor_2"];

#[test]
fn complex_files_are_factorized_in_any_layout_and_noise_is_not() {
    let (sandbox, books) = with_codebooks("");
    let rows = [
        product(&books, [8, 0, 3]),
        product(&books, [1, 4, 11]),
        random(1, 4).remove(0),
    ];
    sandbox.write("plain.npy", complex128(&rows));
    let answers = sandbox.run("query . plain.npy").ok();
    assert_eq!(
        cells(&answers, &FACTORS)[..2],
        ["true 8 0 3", "true 1 4 11"]
    );
    assert_eq!(cells(&answers, &["solved"])[2], "false");

    let by_column =
        (0..DIM).flat_map(|at| rows.iter().flat_map(move |row| [row[at].re, row[at].im]));
    let bytes = Vec::from_iter(by_column.flat_map(|part| (part as f32).to_be_bytes()));
    sandbox.write("other.npy", npy(">c8", true, &[3, DIM], &bytes));
    assert_eq!(sandbox.run("query . other.npy").ok(), answers);
}

#[test]
fn a_sum_is_explained_away_with_its_weights() {
    let (sandbox, books) = with_codebooks("products = 4; phase_bits = 6");
    let parts = product(&books, [2, 2, 2])
        .into_iter()
        .zip(product(&books, [7, 0, 9]));
    let sum = parts.map(|(a, b)| 50.0 * a + 30.0 * b).collect();
    sandbox.write(
        "sums.npy",
        complex128(&[sum, vec![Complex::ZERO; DIM], random(1, 5).remove(0)]),
    );
    let answers = sandbox.run("query . sums.npy").ok();
    let mut lines = cells(&answers, &["row", "solved", "factor_0", "factor_2"]);
    lines.sort();
    assert_eq!(lines, ["0 true 2 2", "0 true 7 9", "1 true  ", "2 false  "]);
    let weights = cells(&answers, &["weight"])
        .into_iter()
        .filter_map(|cell| cell.parse().ok());
    let mut weights = Vec::from_iter(weights.map(|weight: f64| weight.round() as i32));
    weights.sort();
    assert_eq!(weights, [30, 50]);
}

#[test]
fn exported_codebooks_make_queries_for_seeded_designs() {
    for keys in [
        "dim = 300; sizes = [7, 8, 9]; phase_bits = 3",
        "moduli = [7, 8, 9]",
        "dim = 300; sizes = [7, 8, 9]",
    ] {
        let sandbox = with_design(keys);
        sandbox.run("export . --out books").ok();
        let books = [0, 1, 2].map(|factor| {
            let rows = ComplexRows::read(&sandbox.path(format!("books/factor_{factor}.npy")), None)
                .unwrap();
            Vec::from_iter((0..rows.count()).map(|row| rows.row(row)))
        });
        let query = product(&books, [2, 4, 1]);
        match query.iter().all(|value| value.im == 0.0) {
            true => sandbox.write(
                "query.npy",
                to_bytes(&[300], query.iter().map(|value| value.re)),
            ),
            false => sandbox.write("query.npy", complex128(&[query])),
        }
        assert_eq!(
            cells(&sandbox.run("query . query.npy").ok(), &FACTORS),
            ["true 2 4 1"]
        );
    }
}

#[test]
fn the_residue_example_decodes_numbers_and_sums() {
    let numbers = ["0", "41", "107113", "500000", "654321", "1009090"];
    assert_eq!(
        cells(&example("residue", "numbers.csv"), &["number"]),
        numbers
    );
    assert_eq!(
        cells(&example("residue", "sums.csv"), &["number"]),
        ["67", "999999", "999999", "1"]
    );
}

#[test]
fn fractions_are_decoded_to_the_nearest_division() {
    let sandbox = with_design("moduli = [11, 13, 17]; divisions = 8");
    sandbox.write("numbers.csv", "1234.5\n7\n99.13\n2430.99\n");
    assert_eq!(
        cells(&sandbox.run("query . numbers.csv").ok(), &["number"]),
        ["1234.5", "7", "99.125", "0"]
    );
}

#[test]
fn a_warm_start_knows_the_last_answer_in_software_and_in_hardware() {
    let sandbox =
        with_design("moduli = [13, 17, 19]; dim = 128; warm = true; [hardware]; word_bits = 4");
    sandbox.write("numbers.csv", "number\n4000\n4000\n77\n77\n");
    let answers = sandbox.run("query . numbers.csv").ok();
    let lines = cells(&answers, &["number", "sweeps"]);
    assert_eq!([&lines[1], &lines[3]], ["4000 1", "77 1"]);
    assert_ne!(lines[0], lines[1]);
    assert_eq!(sandbox.run("query . numbers.csv --on rtl").ok(), answers);
}

/// The greatest distance between the positions in `answers` and the sums of the rows of `steps`.
fn worst_error(answers: &str, steps: &str) -> f64 {
    let points = |csv, names| {
        let point = |line: String| {
            line.split_once(' ')
                .map(|(x, y)| Complex64::new(x.parse().unwrap(), y.parse().unwrap()))
        };
        Vec::from_iter(cells(csv, names).into_iter().filter_map(point))
    };
    let (found, steps) = (points(answers, &["x", "y"]), points(steps, &["dx", "dy"]));
    assert_eq!(found.len(), steps.len());
    let error = |row: usize| (found[row] - steps[..=row].iter().sum::<Complex64>()).norm();
    (0..steps.len()).map(error).fold(0.0, f64::max)
}

#[test]
fn the_path_example_follows_its_figure_of_eight() {
    let steps = fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/path/steps.csv"
    ));
    assert!(worst_error(&example("path", "steps.csv"), &steps.unwrap()) < 0.06);
}

#[test]
fn long_steps_are_followed_alike_in_software_and_in_hardware() {
    let sandbox = with_design("path = true; moduli = [3, 4]; dim = 128; [hardware]; word_bits = 4");
    let steps = "time,dy,dx\n0,0.25,0\n1,-1.2,0.9\n2,0,0\n3,0.95,-0.9\n4,0.1,0.1\n";
    sandbox.write("steps.csv", steps);
    let answers = sandbox.run("query . steps.csv").ok();
    assert!(worst_error(&answers, steps) < 0.1, "{answers}");
    assert_eq!(sandbox.run("query . steps.csv --on rtl").ok(), answers);
}

#[test]
fn bad_designs_and_numbers_are_refused_by_name() {
    let (residues, path) = ("moduli = [7, 9]", "path = true; moduli = [3, 5]");
    let cases = [
        (
            "moduli = [7, 10, 15]",
            "1",
            "the moduli 10 and 15 share the factor 5",
        ),
        (
            "moduli = [7, 9]; accept = 3",
            "1",
            "a residue design has no key `accept`",
        ),
        ("moduli = [7, 9]; phase_bits = 1", "1", "from 2 to 8"),
        (
            "moduli = [7, 9]; similarity = 30",
            "1",
            "a number from 0 to 1",
        ),
        (
            "dim = 8; sizes = [2, 2]; warm = true",
            "1",
            "`warm` is for phasors",
        ),
        ("path = true", "1", "has no `moduli`"),
        ("path = true; moduli = [2, 3, 5, 7]", "1", "moduli is 4"),
        (
            residues,
            "number\n5\n63\n",
            "line 3, column 1 (`number`): 63 is out of range",
        ),
        (residues, "-1\n", "-1 is out of range"),
        (residues, "2.5\n", "no `divisions`"),
        (
            residues,
            "2,+,3\n2,*,3\n",
            "line 2, column 2: multiplication needs prime moduli, and 9",
        ),
        (residues, "a,operator,b\n2,/,3\n", "`/` is not +, - or *"),
        (residues, "1,2\n", "a table has one column"),
        (path, "x,y\n1,2\n", "`dx` and `dy`"),
        (path, "dx,dy\n1,2\n1,\n", "the number is missing"),
        (
            path,
            "dx,dy\n4,0\n4,0\n",
            "line 3, column 1 (`dx`): the path goes to 8.0, out of range",
        ),
    ];
    for (keys, table, cause) in cases {
        let sandbox = with_design(keys);
        sandbox.write("table.csv", table);
        assert_mentions(&sandbox.run("query . table.csv").refused(), &[cause]);
    }
}

#[test]
fn bad_vectors_are_refused_by_name() {
    let (sandbox, books) = with_codebooks("");
    let with = |value| {
        let mut rows = books[1].clone();
        rows[3][17] = value;
        complex128(&rows)
    };
    let cases = [
        (with(Complex::new(0.0, f64::NAN)), "NaN at row 3, column 17"),
        (with(Complex::new(f64::INFINITY, 0.0)), "infinite"),
        (complex128(&[vec![Complex::ZERO; DIM]]), "row 0 of"),
        (complex128(&[vec![Complex::ONE; 255]]), "dimension is 256"),
        (to_bytes(&[DIM], vec![0.5; DIM]), "numpy.exp(1j * angles)"),
    ];
    for (file, cause) in &cases {
        sandbox.write("bad.npy", file);
        assert_mentions(
            &sandbox.run("query . bad.npy").refused(),
            &["bad.npy", cause],
        );
    }
    for (file, cause) in &cases {
        sandbox.write("b.npy", file);
        assert_mentions(&sandbox.run("query . a.npy").refused(), &["b.npy", cause]);
    }
}
