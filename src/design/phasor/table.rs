//! Tables of numbers, which a design encodes as vectors by itself.

use std::path::Path;

use crate::data::{Cell, Expected, ReadOptions, Row, Rows, fold, quoted};
use crate::{Error, Result};

pub struct Table {
    rows: Rows,
    row: Row,
}

impl Table {
    /// Opens a table whose header, if it has one, is likely to hold some of `names`.
    pub fn open(path: &Path, names: &[&str], options: &ReadOptions) -> Result<Self> {
        let expected = Expected {
            names: names.iter().map(|&name| name.to_owned()).collect(),
            ..Expected::default()
        };
        Ok(Self {
            rows: Rows::open(path, &expected, options)?,
            row: Row::default(),
        })
    }

    /// The columns called `names`, if each is there.
    pub fn named<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let headings = self.rows.origin.headings();
        let find = |name| {
            headings
                .iter()
                .position(|heading| fold(&heading.name) == name)
        };
        let columns: Option<Vec<_>> = names.into_iter().map(find).collect();
        columns?.try_into().ok()
    }

    /// The columns called `names`, or else all the columns if there are as many.
    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let by_place =
            (self.rows.origin.headings().len() == N).then(|| std::array::from_fn(|at| at));
        self.named(names).or(by_place)
    }

    /// The error for a table whose columns are not what `advice` asks for.
    pub fn wrong_columns(&self, advice: &str) -> Error {
        let origin = &self.rows.origin;
        let all = Vec::from_iter(0..origin.headings().len());
        (origin.error(format!("cannot use {}", origin.columns(&all)))).help(advice)
    }

    /// What `parse` makes of each row, with the row's index. `advice` says what a bad one needs.
    pub fn read<T>(
        mut self,
        advice: &str,
        mut parse: impl FnMut(&Self) -> Result<T>,
    ) -> Result<Vec<(usize, T)>> {
        let mut parsed = Vec::new();
        while self.rows.read(&mut self.row)? {
            match parse(&self) {
                Ok(value) => parsed.push((self.rows.index(), value)),
                Err(fault) => self.rows.origin.reject(fault, advice)?,
            }
        }
        self.rows.origin.note_skipped();
        Ok(parsed)
    }

    /// The text in `column` of the present row.
    pub fn text(&self, column: usize) -> String {
        self.row.field(column).text().into_owned()
    }

    /// The finite number in `column` of the present row.
    pub fn number(&self, column: usize) -> Result<f64> {
        let spelling = &self.rows.spelling;
        let cause = match spelling.cell(self.row.field(column)) {
            Cell::Number(number) if number.is_finite() => return Ok(number),
            Cell::Number(_) => "the number is infinite".into(),
            Cell::Missing => "the number is missing".into(),
            Cell::Word(word) => match spelling.doubt(word) {
                Some(doubt) => format!("{} {doubt}; `--decimal` settles that", quoted(word)),
                None => format!("{} is no number", quoted(word)),
            },
        };
        Err(self.fault(column, cause))
    }

    /// An error about `column` of the present row.
    pub fn fault(&self, column: usize, cause: impl std::fmt::Display) -> Error {
        (self.rows.origin).error_at(self.row.place, Some(column), cause)
    }
}
