//! A table of weights, as users save it.

use std::path::Path;

use kenyon_golden::fly::Affinities;

use crate::data::{Cell, Content, Expected, Origin, ReadOptions, Row, Rows, Tally, quoted};
use crate::{Error, Result};

/// How much each row wants each column.
pub struct WeightTable {
    /// Each row's index in its file, and its name or nothing.
    pub rows: Vec<(usize, String)>,
    /// Each column's name, or nothing.
    pub column_names: Vec<String>,
    /// The weights, row after row. A missing one is 0.
    pub weights: Vec<f64>,
}

impl WeightTable {
    /// Reads a file. `names` is the column that names the rows, by its name or its position from 1.
    pub fn read(path: &Path, names: Option<&str>, options: &ReadOptions) -> Result<Self> {
        let expected = Expected {
            names: Vec::from_iter(names.map(String::from)),
            ..Expected::default()
        };
        let mut rows = Rows::open(path, &expected, options)?;
        let headings = rows.origin.headings();
        let has_header = headings.iter().any(|heading| !heading.name.is_empty());
        let names = match (names, headings.first()) {
            (Some(names), _) => Some(rows.origin.find("`--names`", names)?),
            (None, Some(first)) if matches!(first.content, Content::Words | Content::Prose) => {
                Some(0)
            }
            (None, first) => {
                (has_header && first.is_some_and(|first| first.name.is_empty())).then_some(0)
            }
        };
        let used = headings
            .iter()
            .rposition(|heading| heading.content != Content::Empty || !heading.name.is_empty());
        let columns = Vec::from_iter(
            (0..used.map_or(0, |last| last + 1)).filter(|&column| Some(column) != names),
        );
        let mut table = Self {
            rows: Vec::new(),
            column_names: columns
                .iter()
                .map(|&column| headings[column].name.clone())
                .collect(),
            weights: Vec::new(),
        };

        // NaN is more often a failed calculation than a forbidden pair, unless the user says so.
        let is_gap = |text: &str| {
            text.is_empty()
                || options
                    .missing
                    .iter()
                    .any(|mark| mark.eq_ignore_ascii_case(text))
        };
        let (mut row, mut missing) = (Row::default(), Tally::default());
        while rows.read(&mut row)? {
            if rows.index() == 0
                && !has_header
                && !options.no_header
                && row.field(0).text().is_empty()
            {
                let error =
                    rows.origin
                        .error_at(row.place, None, "this may be a header or weights");
                return Err(error.help(format!("pass `--header {}` or `--no-header`", row.place)));
            }
            let weight = |&column: &usize| match rows.spelling.cell(row.field(column)) {
                Cell::Number(weight @ 0.0..f64::INFINITY) => Ok(weight),
                Cell::Missing if is_gap(&row.field(column).text()) => {
                    missing.add(row.place, Some(column));
                    Ok(0.0)
                }
                _ => Err(bad_weight(&rows.origin, &row, column)),
            };
            match columns.iter().map(weight).collect::<Result<Vec<_>>>() {
                Ok(weights) => {
                    let name = names.map(|column| row.field(column).text().into_owned());
                    table.rows.push((rows.index(), name.unwrap_or_default()));
                    table.weights.extend(weights);
                }
                Err(fault) => rows
                    .origin
                    .reject(fault, "mend the cell, or leave it empty to forbid the pair")?,
            }
            if table.weights.len() > Affinities::MAX_WEIGHTS {
                return Err(rows.origin.error(format!(
                    "up to {} weights are matched",
                    Affinities::MAX_WEIGHTS
                )));
            }
        }
        rows.origin.note_skipped();
        missing.note(
            &rows.origin,
            ["empty cell", "empty cells"],
            "such a pair is never made",
        );
        match table.weights.is_empty() {
            true => Err(rows.origin.error("there are no weights")),
            false => Ok(table),
        }
    }
}

fn bad_weight(origin: &Origin, row: &Row, column: usize) -> Error {
    let text = quoted(&row.field(column).text());
    let cause = format!("a weight is a finite number from 0 up, and this is {text}");
    origin.error_at(row.place, Some(column), cause)
}
