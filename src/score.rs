//! How well a classifier does on labelled rows.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use indicatif::HumanCount;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::Result;
use crate::console::{counted, note};
use crate::data::{ReadOptions, listed, quoted};
use crate::design::classifier::ClassifierDesign;
use crate::prepare::{Labels, Samples, TrainingSet};

/// With more classes than this, the commonest mistakes are shown in place of the matrix.
const MATRIX_CLASSES: usize = 30;
const SHOWN_MISTAKES: usize = 10;
/// Longer labels head no column of the matrix, which then numbers its classes.
const HEADING_WIDTH: usize = 10;
/// A stream's labels are remembered up to this many, so that a column of IDs cannot fill memory.
const REMEMBERED_LABELS: usize = 1 << 12;

/// Right answers among some rows. In JSON it is their share.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accuracy {
    /// The right answers.
    pub right: usize,
    /// All answers.
    pub rows: usize,
}

impl Accuracy {
    /// Counts an answer.
    pub fn add(&mut self, right: bool) {
        self.right += usize::from(right);
        self.rows += 1;
    }

    /// From 0 to 1.
    pub fn share(self) -> f64 {
        self.right as f64 / self.rows as f64
    }
}

impl Serialize for Accuracy {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.share())
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [right, rows] = [self.right, self.rows].map(|count| HumanCount(count as u64));
        write!(f, "{:.2}% ({right} of {rows})", 100.0 * self.share())
    }
}

/// The class of each label that occurs in `file`. Tells the user of those that have none.
pub fn classes_of(names: &[String], labels: &Labels, file: &Path) -> Vec<Option<usize>> {
    let classes: Vec<_> = names.iter().map(|name| labels.find(name, false)).collect();
    let unknown = names
        .iter()
        .zip(&classes)
        .filter(|(_, class)| class.is_none());
    note_unknown(unknown.map(|(name, _)| name), file);
    classes
}

fn note_unknown<'a>(names: impl Iterator<Item = &'a String>, file: &Path) {
    let (unknown, file) = (listed(names.map(|name| quoted(name))), file.display());
    if !unknown.is_empty() {
        note(format_args!(
            "{file}: labels that the design lacks count as wrong: {unknown}"
        ));
    }
}

/// Marks the answers to a stream of rows against the rows' own labels.
pub struct Marker {
    file: PathBuf,
    accuracy: Accuracy,
    classes: HashMap<String, usize>,
    unknown: IndexSet<String>,
}

impl Marker {
    /// For the rows of `file`.
    pub fn new(file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            accuracy: Accuracy::default(),
            classes: HashMap::new(),
            unknown: IndexSet::new(),
        }
    }

    /// Counts the `answer` to a row whose label is `truth`.
    pub fn mark(&mut self, answer: Option<usize>, truth: &str, labels: &Labels) {
        let class = self.classes.get(truth).copied().or_else(|| {
            let class = labels.find(truth, false);
            match class {
                _ if self.classes.len() + self.unknown.len() >= REMEMBERED_LABELS => {}
                Some(class) => _ = self.classes.insert(truth.into(), class),
                None => _ = self.unknown.insert(truth.into()),
            }
            class
        });
        self.accuracy.add(class.is_some() && class == answer);
    }

    /// The accuracy, if any row had a label.
    pub fn accuracy(&self) -> Option<Accuracy> {
        Some(self.accuracy).filter(|accuracy| accuracy.rows > 0)
    }

    /// Tells the user of the labels that had no class.
    pub fn note_unknown(&self) {
        note_unknown(self.unknown.iter(), &self.file);
    }

    /// Tells the user that, and the accuracy.
    pub fn conclude(&self) {
        self.note_unknown();
        if let Some(accuracy) = self.accuracy() {
            note(format_args!(
                "accuracy on the file's own labels: {accuracy}"
            ));
        }
    }
}

/// Labelled samples that training never sees.
#[derive(Clone)]
pub struct TestSet {
    samples: Samples,
    /// The class of each of the samples' labels.
    classes: Vec<Option<usize>>,
}

impl TestSet {
    /// The rows that `set` kept from training.
    pub fn held_out(set: &TrainingSet) -> Self {
        Self {
            samples: set.held_out.clone(),
            classes: (0..set.labels.count()).map(Some).collect(),
        }
    }

    /// The rows of another file, read by the rules of `set`.
    pub fn read(path: &Path, set: &TrainingSet, options: &ReadOptions) -> Result<Self> {
        let (samples, names) = Samples::read(path, &set.columns, usize::MAX, true, options)?;
        Ok(Self {
            samples,
            classes: classes_of(&names, &set.labels, path),
        })
    }

    /// What `design` answers, which is what its hardware answers.
    pub fn score(mut self, design: &ClassifierDesign) -> Result<Confusion> {
        // The rows were read before training chose any weights.
        if let Some(weights) = design.weights() {
            self.samples.weigh(weights);
        }
        let (mut samples, longest) = (self.samples.all(), design.longest_sample());
        let mut cut = 0;
        for sample in samples.iter_mut().filter(|sample| sample.len() > longest) {
            (*sample, cut) = (&sample[..longest], cut + 1);
        }
        if cut > 0 {
            let texts = counted(cut, "test text is", "test texts are");
            note(format_args!(
                "{texts} cut at {longest} bytes; `--max-length` changes that"
            ));
        }
        let labels: Vec<String> = design.labels().names().map(String::from).collect();
        let mut counts = vec![vec![0; labels.len()]; labels.len()];
        for (answer, label) in design
            .classifier()
            .classify_batch(&samples)?
            .into_iter()
            .zip(self.samples.labels())
        {
            if let (Some(answer), Some(class)) = (answer, self.classes[label]) {
                counts[class][answer.label] += 1;
            }
        }
        Ok(Confusion {
            labels,
            counts,
            rows: samples.len(),
        })
    }
}

/// How often each class got each answer.
#[derive(Clone, Debug, Serialize)]
pub struct Confusion {
    /// The names of the rows and columns.
    labels: Vec<String>,
    /// A row for each true class, and in it a column for each answer.
    #[serde(rename = "confusion")]
    counts: Vec<Vec<u32>>,
    /// The rows that were scored, those with unknown labels included.
    #[serde(rename = "test_rows")]
    rows: usize,
}

impl Confusion {
    /// The accuracy, unless there were no rows.
    pub fn accuracy(&self) -> Option<Accuracy> {
        self.with_right(
            (0..self.labels.len())
                .map(|class| self.counts[class][class])
                .sum(),
        )
    }

    /// The accuracy of answering `class` to everything.
    pub fn baseline(&self, class: usize) -> Option<Accuracy> {
        self.with_right(self.counts[class].iter().sum())
    }

    fn with_right(&self, right: u32) -> Option<Accuracy> {
        (self.rows > 0).then_some(Accuracy {
            right: right as usize,
            rows: self.rows,
        })
    }

    fn write_matrix(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<String> = self
            .labels
            .iter()
            .map(|label| quoted(label).trim_matches('`').into())
            .collect();
        let mut headings = names.clone();
        if names.iter().any(|name| name.width() > HEADING_WIDTH) {
            headings = (1..=names.len())
                .map(|number| format!("({number})"))
                .collect();
            names = names
                .iter()
                .zip(&headings)
                .map(|(name, number)| format!("{name} {number}"))
                .collect();
        }
        let row = |(name, counts): (String, &Vec<u32>)| {
            let cell = |&count: &u32| {
                if count == 0 {
                    ".".into()
                } else {
                    count.to_string()
                }
            };
            std::iter::once(name)
                .chain(counts.iter().map(cell))
                .collect()
        };
        headings.insert(0, String::new());
        let table: Vec<Vec<String>> = std::iter::once(headings)
            .chain(names.into_iter().zip(&self.counts).map(row))
            .collect();
        writeln!(
            f,
            "Confusion     a row for each true class, a column for each answer"
        )?;
        for cells in &table {
            for (column, cell) in cells.iter().enumerate() {
                let width = table
                    .iter()
                    .map(|cells| cells[column].width())
                    .max()
                    .unwrap_or(0);
                write!(f, "{:1$}{cell}", "", 2 + width - cell.width())?;
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn write_mistakes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut mistakes = Vec::new();
        for (class, counts) in self.counts.iter().enumerate() {
            let wrong = counts
                .iter()
                .enumerate()
                .filter(|&(answer, &count)| answer != class && count > 0);
            mistakes.extend(wrong.map(|(answer, &count)| (count, class, answer)));
        }
        mistakes.sort_by_key(|&(count, ..)| std::cmp::Reverse(count));
        writeln!(
            f,
            "Confusion     the commonest mistakes; `--json` has the whole matrix"
        )?;
        mistakes
            .iter()
            .take(SHOWN_MISTAKES)
            .try_for_each(|&(count, class, answer)| {
                let [class, answer] = [class, answer].map(|class| quoted(&self.labels[class]));
                writeln!(f, "{count:>8}  {class} answered as {answer}")
            })
    }
}

impl fmt::Display for Confusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.labels.len() {
            _ if self.rows == 0 => Ok(()),
            ..=MATRIX_CLASSES => self.write_matrix(f),
            _ => self.write_mistakes(f),
        }
    }
}
