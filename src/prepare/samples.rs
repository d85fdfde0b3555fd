//! Samples, and reading a file of them by a design's rules.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;

use super::Columns;
use super::coder::{Coder, Step};
use super::matching::Matching;
use crate::Result;
use crate::data::{Cell, Expected, Field, ReadOptions, Row, Rows};

/// Byte strings, each with its row and perhaps a label.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    row: usize,
    bytes: Range<usize>,
    label: Option<u32>,
}

impl Samples {
    /// Reads a file by a design's rules. Texts are cut at `max_bytes`.
    ///
    /// The labels that it holds are given by their places in the list that is returned with them.
    /// If `labelled`, every row must have one.
    pub fn read(
        path: &Path,
        columns: &Columns,
        max_bytes: usize,
        labelled: bool,
        options: &ReadOptions,
    ) -> Result<(Self, Vec<String>)> {
        let mut options = options.clone();
        options.missing.extend(columns.missing.iter().cloned());
        let names = columns.list.iter().map(|column| column.name.clone());
        let expected = Expected {
            names: names.filter(|name| !name.is_empty()).collect(),
            text: columns.is_text(),
        };
        let mut rows = Rows::open(path, &expected, &options)?;
        let Matching { features, label } = Matching::of(columns, &rows.origin)?;
        if labelled && label.is_none() {
            let advice = "give them in the same column as in training, or in a file of their own";
            return Err(rows.origin.error("the rows have no labels").help(advice));
        }
        let steps = features.into_iter().zip(columns.features());
        let mut coder = Coder::new(
            steps
                .map(|(place, column)| Step::new(place, &column.rule))
                .collect(),
            max_bytes,
        );

        let (mut samples, mut names) = (Self::default(), IndexSet::<String>::new());
        let (mut row, mut sample) = (Row::default(), Vec::new());
        while rows.read(&mut row)? {
            let name = label.and_then(|column| rows.label(&row, column));
            if let (true, Some(column), None) = (labelled, label, &name) {
                rows.reject_unlabelled(&row, column)?;
                continue;
            }
            let cell = |step: &Step<'_>| match row.field(step.column) {
                Field::Text(text) if step.is_verbatim() => Cell::Word(text),
                field => rows.spelling.cell(field),
            };
            if let Err(fault) = coder.code(row.place, cell, &rows.spelling, &mut sample) {
                fault.reject(row.place, &mut rows.origin)?;
                continue;
            }
            let label = name.map(|name| {
                names
                    .get_index_of(&*name)
                    .unwrap_or_else(|| names.insert_full(name.into()).0)
            });
            samples.push(rows.index(), &sample, label);
        }
        rows.origin.note_skipped();
        coder.note(&rows.origin);
        match samples.is_empty() {
            true => Err(rows.origin.error("there are no rows of data")),
            false => Ok((samples, names.into_iter().collect())),
        }
    }

    /// Adds a sample.
    pub fn push(&mut self, row: usize, sample: &[u8], label: Option<usize>) {
        let bytes = self.bytes.len()..self.bytes.len() + sample.len();
        self.bytes.extend(sample);
        self.entries.push(Entry {
            row,
            bytes,
            label: label.map(|label| label as u32),
        });
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The bytes of some samples.
    pub fn slices(&self, range: Range<usize>) -> Vec<&[u8]> {
        self.entries[range]
            .iter()
            .map(|entry| &self.bytes[entry.bytes.clone()])
            .collect()
    }

    /// The bytes of every sample.
    pub fn all(&self) -> Vec<&[u8]> {
        self.slices(0..self.len())
    }

    /// A sample's row in its file, counted from 0.
    pub fn row(&self, index: usize) -> usize {
        self.entries[index].row
    }

    /// A sample's label.
    pub fn label(&self, index: usize) -> Option<usize> {
        self.entries[index].label.map(|label| label as usize)
    }

    /// The labels of the samples that have one.
    pub fn labels(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter_map(|index| self.label(index))
    }
}
