//! Samples, and reading a file of them by a design's rules.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;
use kenyon_golden::classifier::FeatureWeights;

use super::coder::{Coder, Step};
use super::matching::Matching;
use super::{Columns, Goal};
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
        let mut all = Named::default();
        scan(path, columns, max_bytes, labelled, options, &mut |sample| {
            all.push(sample);
            true
        })?;
        Ok((all.samples, all.names.into_iter().collect()))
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

    /// Applies `weights` to every sample.
    pub fn weigh(&mut self, weights: &FeatureWeights) {
        for entry in &self.entries {
            weights.apply(&mut self.bytes[entry.bytes.clone()]);
        }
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

    /// Every sample, its label being a place in `names`.
    pub fn named<'a>(&'a self, names: &'a [impl AsRef<str>]) -> Vec<Sample<'a>> {
        let sample = |index| self.get(index, |label| names[label].as_ref());
        (0..self.len()).map(sample).collect()
    }

    fn get<'a>(&'a self, index: usize, name: impl Fn(usize) -> &'a str) -> Sample<'a> {
        let entry = &self.entries[index];
        Sample {
            row: entry.row,
            bytes: &self.bytes[entry.bytes.clone()],
            label: self.label(index).map(name),
        }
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

/// One row of a file, as an engine takes it.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// Its row in the file, counted from 0.
    pub row: usize,
    /// Its bytes.
    pub bytes: &'a [u8],
    /// Its label as it was typed, if it has one.
    pub label: Option<&'a str>,
}

/// Samples, with the names that their labels stand for.
#[derive(Default)]
pub(super) struct Named {
    pub samples: Samples,
    names: IndexSet<String>,
    name_bytes: usize,
}

impl Named {
    pub fn push(&mut self, sample: Sample<'_>) {
        let label = sample.label.map(|name| {
            self.names.get_index_of(name).unwrap_or_else(|| {
                self.name_bytes += size_of::<String>() + name.len();
                self.names.insert_full(name.into()).0
            })
        });
        self.samples.push(sample.row, sample.bytes, label);
    }

    pub fn get(&self, index: usize) -> Sample<'_> {
        self.samples.get(index, |label| &self.names[label])
    }

    /// About how many bytes of memory it takes.
    pub fn size(&self) -> usize {
        self.samples.bytes.len() + size_of_val(&*self.samples.entries) + self.name_bytes
    }
}

/// Hands each sample of a file to `take`, until that returns false.
pub(super) fn scan(
    path: &Path,
    columns: &Columns,
    max_bytes: usize,
    labelled: bool,
    options: &ReadOptions,
    take: &mut dyn FnMut(Sample<'_>) -> bool,
) -> Result<()> {
    let mut options = options.clone();
    options.missing.extend(columns.missing.iter().cloned());
    let names = columns.list.iter().map(|column| column.name.clone());
    let expected = Expected {
        names: names.filter(|name| !name.is_empty()).collect(),
        text: columns.is_text(),
        prompt: true,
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

    let (mut row, mut sample, mut any) = (Row::default(), Vec::new(), false);
    while rows.read(&mut row)? {
        let name = label.and_then(|column| columns.goal.label(&rows, &row, column));
        if let (true, Some(column), None) = (labelled, label, &name) {
            Goal::reject(&mut rows, &row, column)?;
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
        if let Some(weights) = &columns.weights {
            weights.apply(&mut sample);
        }
        any = true;
        if !take(Sample {
            row: rows.index(),
            bytes: &sample,
            label: name.as_deref(),
        }) {
            return Ok(());
        }
    }
    rows.origin.note_skipped();
    coder.note(&rows.origin);
    match any {
        true => Ok(()),
        false => Err(rows.origin.error("there are no rows of data")),
    }
}
