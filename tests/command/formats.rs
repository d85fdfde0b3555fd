//! Data that is no CSV: ARFF, IDX, `.npy` and text.

use std::io::Write;

use flate2::write::GzEncoder;
use kenyon::npy;

use crate::sandbox::{Outcome, Sandbox, assert_mentions};
use crate::tables::{QUICK, design_of};

const ROWS: usize = 12;

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn pixel(row: usize, column: usize) -> u8 {
    (row % 2 * 100 + row * (column + 3) * 7 % 90) as u8
}

fn pixels() -> impl Iterator<Item = u8> {
    (0..4 * ROWS).map(|at| pixel(at / 4, at % 4))
}

fn labels() -> impl Iterator<Item = u8> {
    [3, 8].into_iter().cycle().take(ROWS)
}

fn csv() -> String {
    let line = |(row, label)| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|column| pixel(row, column));
        format!("{a},{b},{c},{d},{label}\n")
    };
    labels().enumerate().map(line).collect()
}

fn idx(shape: &[u32], values: impl Iterator<Item = u8>) -> Vec<u8> {
    let axes = shape.iter().flat_map(|axis| axis.to_be_bytes());
    [0, 0, 8, shape.len() as u8]
        .into_iter()
        .chain(axes)
        .chain(values)
        .collect()
}

fn arff(classes: &str) -> String {
    let numbers = ["a", "b", "c", "'d 1'"].map(|name| format!("@attribute {name} numeric\n"));
    let numbers = numbers.concat();
    format!(
        "% made up\n@RELATION r\n{numbers}@attribute class {{{classes}}}\n@data\n{}",
        csv()
    )
}

fn train(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.run(&format!("train {arguments} --out model {QUICK}"))
}

#[test]
fn every_format_of_one_table_gives_the_same_classes() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", csv());
    sandbox.write("t.arff", arff("3, 8"));
    let first_row = format!(
        "{{1 {}, 2 {}, 3 {}}}",
        pixel(0, 1),
        pixel(0, 2),
        pixel(0, 3)
    );
    sandbox.write(
        "sparse.arff",
        arff("3, 8").replace(csv().lines().next().unwrap(), &first_row),
    );
    sandbox.write(
        "t-images-idx3-ubyte.gz",
        gzipped(&idx(&[12, 2, 2], pixels())),
    );
    sandbox.write("t-labels-idx1-ubyte.gz", gzipped(&idx(&[12], labels())));
    sandbox.write(
        "x.npy",
        npy::to_bytes(&[ROWS, 2, 2], pixels().map(f32::from)),
    );
    sandbox.write("y.npy", npy::to_bytes(&[ROWS], labels().map(i64::from)));
    sandbox.write("y.txt", "3\n8\n".repeat(ROWS / 2));
    let mut fortran = npy::to_bytes(
        &[ROWS, 4],
        (0..4 * ROWS).map(|at| pixel(at % ROWS, at / ROWS)),
    );
    let order = fortran
        .windows(5)
        .position(|word| word == b"False")
        .unwrap();
    fortran[order..][..5].copy_from_slice(b"True ");
    sandbox.write("fortran.npy", fortran);

    let ((_, expected), _) = design_of(&sandbox, train(&sandbox, "t.csv"));
    let answers = sandbox.run("query model t.csv").ok();
    for data in [
        "t.arff",
        "sparse.arff",
        "t-images-idx3-ubyte.gz",
        "x.npy --labels y.npy",
        "fortran.npy --labels y.txt",
    ] {
        let ((design, classes), _) = design_of(&sandbox, train(&sandbox, data));
        assert_eq!(classes, expected, "{data}");
        assert_mentions(&design, &["labels = [\"3\", \"8\"]"]);
        assert_eq!(sandbox.run(&format!("query model {data}")).ok(), answers);
    }
    sandbox.write("one.npy", npy::to_bytes(&[4], pixels().take(4)));
    assert!(answers.starts_with(&sandbox.run("query model one.npy").ok()));
}

#[test]
fn a_damaged_file_is_refused() {
    let sandbox = Sandbox::new();
    let (images, array) = (idx(&[12, 4], pixels()), npy::to_bytes(&[ROWS, 4], pixels()));
    let packed = gzipped(&images);
    sandbox.write("y", idx(&[12], labels()));
    let cases: [(Vec<u8>, &str); 8] = [
        (images[..40].into(), "cut off after 7 of its 12 rows"),
        (idx(&[u32::MAX, u32::MAX, u32::MAX], pixels()), "are read"),
        (idx(&[11, 4], pixels().take(44)), "more than the 11 labels"),
        (idx(&[13, 4], pixels().chain([0; 4])), "has more rows"),
        (packed[..packed.len() - 20].into(), "cut off after"),
        (array[..array.len() - 1].into(), "cut off"),
        (array.repeat(2), "goes on after"),
        (b"PK\x03\x04 a workbook".into(), "save the sheet as CSV"),
    ];
    for (bytes, cause) in cases {
        sandbox.write("x", bytes);
        assert_mentions(&train(&sandbox, "x --labels y").refused(), &[cause]);
    }
}

#[test]
fn a_class_without_rows_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("t.arff", arff("3, 5, 8"));
    assert_mentions(
        &train(&sandbox, "t.arff").exited(0).stderr,
        &["no row has: `5`"],
    );
    sandbox.write("texts/a.txt", "some words\n");
    sandbox.write("texts/b.txt", "\n");
    assert_mentions(
        &sandbox.run("train texts --out model").refused(),
        &["b.txt", "no text"],
    );
}

#[test]
fn texts_in_files_in_folders_or_in_a_column_give_the_same_classes() {
    let sandbox = Sandbox::new();
    let texts = [
        (
            "en",
            [
                "the weather is with them",
                "think of the other thing",
                "they went there",
            ],
        ),
        (
            "it",
            [
                "della bella città",
                "quella stella gialla",
                "nella cella, alla valle",
            ],
        ),
    ];
    let mut table = String::from("text,language\n");
    for (language, lines) in texts {
        sandbox.write(&format!("files/{language}.txt"), lines.join("\r\n\r\n"));
        for (index, line) in lines.iter().enumerate() {
            sandbox.write(
                &format!("folders/{language}/{index}"),
                line.replace(' ', "\n"),
            );
            table += &format!("\"{}\",{language}\n", line.to_uppercase());
        }
    }
    sandbox.write("files/.DS_Store", [0, 1, 2]);
    sandbox.write("t.csv", table);
    let classes = |data| {
        let outcome = sandbox.run(&format!("train {data} --out model --dim 512 --holdout 0"));
        design_of(&sandbox, outcome).0.1
    };
    assert!(classes("t.csv") == classes("folders") && classes("folders") == classes("files"));

    sandbox.write(
        "q.txt",
        format!("the other weather\nbella stella\nt\n{}", "the ".repeat(300)),
    );
    let outcome = sandbox.run("query model q.txt");
    assert_mentions(
        &outcome.stderr,
        &["1 long text, at line 4: cut at 1024 bytes"],
    );
    let answers = outcome.ok();
    assert_mentions(&answers, &["\n0,en,", "\n1,it,", "\n3,en,"]);
    assert!(answers.contains("\n2,en,") || answers.contains("\n2,it,"));
}
