//! The papers' data sets, and their ways of preparing them.

use std::ops::Range;
use std::path::Path;

use kenyon_golden::Generator;

use super::statistics::{exponential, mean};
use crate::Result;
use crate::data::{Cell, Expected, ReadOptions, Row, Rows};

pub const MNIST: &str = "mnist/t10k-images-idx3-ubyte.gz";
pub const MNIST_LABELS: &str = "mnist/t10k-labels-idx1-ubyte.gz";
pub const ODOURS: &str = "odors/Hallem_Carlson_2006.csv";
pub const SIFT: &str = "sift10k/sift10k.csv.gz";
pub const PIXELS: usize = 784;

/// The papers scale each row to this mean.
const MEAN: f64 = 10.0;

pub type Table = Vec<Vec<f64>>;

/// The numbers in some columns of a file, which must have `fewest` rows or more.
pub fn read(
    path: &Path,
    header: Option<u64>,
    columns: Range<usize>,
    fewest: usize,
) -> Result<Table> {
    let options = ReadOptions {
        header,
        no_header: header.is_none(),
        ..ReadOptions::default()
    };
    let mut rows = Rows::open(path, &Expected::default(), &options)?;
    let (mut table, mut row) = (Table::new(), Row::default());
    while rows.read(&mut row)? {
        let number = |column| match rows.spelling.cell(row.field(column)) {
            Cell::Number(number) if number.is_finite() => Ok(number),
            _ => {
                let cause = format!("column {} holds no number", column + 1);
                Err(rows.origin.error_at(row.place, None, cause))
            }
        };
        table.push(columns.clone().map(number).collect::<Result<_>>()?);
    }
    match table.len() < fewest {
        true => Err(rows
            .origin
            .error(format!("the experiment needs {fewest} rows or more"))),
        false => Ok(table),
    }
}

/// Hallem and Carlson's 110 odours, each a change in the firing of 24 receptors.
pub fn odours(folder: &Path) -> Result<Table> {
    let mut odours = read(&folder.join(ODOURS), Some(2), 1..25, 111)?;
    // The last row is the resting rate.
    odours.pop();
    Ok(odours)
}

/// Made-up odours: 50 exponential rates each.
pub fn synthetic_odours(count: usize, generator: &mut Generator) -> Table {
    let odour = |_| (0..50).map(|_| exponential(generator)).collect();
    with_equal_means((0..count).map(odour).collect())
}

pub fn column(table: &Table, column: usize) -> Vec<f64> {
    table.iter().map(|row| row[column]).collect()
}

pub fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

/// Raises each column so that it has no negative value.
pub fn without_negatives(mut table: Table) -> Table {
    for index in 0..table[0].len() {
        let lowest = least(&column(&table, index)).min(0.0);
        table.iter_mut().for_each(|row| row[index] -= lowest);
    }
    table
}

/// Scales each row to the same mean, as the fly discounts an odour's concentration.
pub fn with_equal_means(mut table: Table) -> Table {
    for row in &mut table {
        let scale = MEAN / mean(row).max(f64::MIN_POSITIVE);
        row.iter_mut().for_each(|value| *value *= scale);
    }
    table
}

pub fn largest(table: &Table) -> f64 {
    table.iter().flatten().copied().fold(f64::MIN, f64::max)
}

/// The table in 8 bits, on one scale from its least value to its largest.
pub fn bytes(table: &Table) -> Vec<Vec<u8>> {
    let (low, high) = (least(&table.concat()), largest(table));
    let byte = |value: &f64| (255.0 * (value - low) / (high - low)).round() as u8;
    table
        .iter()
        .map(|row| row.iter().map(byte).collect())
        .collect()
}

pub fn reals(samples: &[Vec<u8>]) -> Table {
    let row = |sample: &Vec<u8>| sample.iter().copied().map(f64::from).collect();
    samples.iter().map(row).collect()
}
