//! Opens a file of any format as a stream of rows.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::BufRead;
use std::path::Path;

use super::cell::{Spelling, fold};
use super::options::ReadOptions;
use super::origin::Origin;
use super::row::{Content, Heading, Row};
use super::{arff, arrays, delimited, live, source, texts};
use crate::console::counted;
use crate::{Error, Result};

/// The widest table that is read.
pub const MAX_COLUMNS: usize = 1 << 20;

/// Folded names that mark a column as the labels, the likeliest first.
pub const LABEL_NAMES: [&str; 5] = ["label", "labels", "class", "classes", "target"];

/// A format's reader.
pub(super) trait Source {
    /// Reads the next row of data. At the end it prints its notes and returns false.
    fn next(&mut self, row: &mut Row, origin: &mut Origin) -> Result<bool>;
}

/// What the caller knows of a file before it is opened.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// Names that the header is likely to hold.
    pub names: Vec<String>,
    /// Whether a file that is not named as a table holds a text on each line.
    pub text: bool,
    /// Whether the rows of a pipe are wanted as they arrive, with no waiting for later ones.
    pub prompt: bool,
}

/// The rows of a table, an array or a folder of texts, read one at a time.
pub struct Rows {
    /// The file and its columns.
    pub origin: Origin,
    /// How the file spells its values.
    pub spelling: Spelling,
    source: Box<dyn Source>,
    /// A file whose rows are this one's labels.
    labels: Option<Box<Rows>>,
    read: usize,
}

impl Rows {
    pub(super) fn new(origin: Origin, spelling: Spelling, source: impl Source + 'static) -> Self {
        Self {
            origin,
            spelling,
            source: Box::new(source),
            labels: None,
            read: 0,
        }
    }

    /// Opens a file, a folder, or standard input for `-`. The content shows the format.
    ///
    /// Labels from a file of their own become a last column.
    pub fn open(path: &Path, expected: &Expected, options: &ReadOptions) -> Result<Self> {
        let mut rows = Self::open_alone(path, Some(expected), options)?;
        let width = rows.origin.headings.len();
        if width > MAX_COLUMNS {
            return Err(rows
                .origin
                .error(format!("{width} columns; up to {MAX_COLUMNS} are read")));
        }
        let beside = || {
            let labels = arrays::labels_beside(path)?;
            rows.origin.note(format_args!(
                "the labels are read from {}",
                labels.display()
            ));
            Some(labels)
        };
        if let Some(path) = options.labels.clone().or_else(beside) {
            let options = ReadOptions {
                separator: Some(b','),
                encoding: options.encoding,
                ..Default::default()
            };
            let labels = Self::open_alone(&path, None, &options)?;
            if let columns @ 2.. = labels.origin.headings.len() {
                let cause = format!("{columns} columns, but a file of labels has one");
                return Err(labels.origin.error(cause));
            }
            rows.origin.headings.push(Heading::new("", Content::Labels));
            rows.labels = Some(Box::new(labels));
        }
        Ok(rows)
    }

    /// Without `expected`, this is a file of labels.
    fn open_alone(path: &Path, expected: Option<&Expected>, options: &ReadOptions) -> Result<Self> {
        if path.is_dir() {
            return texts::open_folder(path, options);
        }
        let prompt = expected.is_some_and(|expected| expected.prompt);
        let (mut bytes, lines_at_hand) = match prompt && live::is_live(path) {
            true => live::open(path)?,
            false => (source::open(path)?, u64::MAX),
        };
        let start = bytes
            .fill_buf()
            .map_err(|error| Error::reading(path, error))?;
        let name = path.to_string_lossy().to_lowercase();
        let named = |extension| name.trim_end_matches(".gz").ends_with(extension);
        if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0") {
            let error = Error::reading(path, "this is a workbook or a zip archive");
            Err(error.help("save the sheet as CSV, or unpack the archive"))
        } else if start.starts_with(b"\x93NUMPY") || named(".npy") {
            arrays::open_npy(path, bytes, expected.is_some(), options)
        } else if arrays::begins_idx(start) {
            arrays::open_idx(path, bytes, options)
        } else if arff::begins(start) || named(".arff") {
            arff::open(path, bytes, options)
        } else if expected.is_some_and(|expected| expected.text)
            && options.separator.is_none()
            && !(named(".csv") || named(".tsv"))
        {
            Ok(texts::open_lines(path, bytes, options))
        } else {
            let names = expected
                .iter()
                .flat_map(|expected| &expected.names)
                .map(String::as_str);
            let known: HashSet<String> = names.chain(LABEL_NAMES).map(fold).collect();
            delimited::open(path, bytes, lines_at_hand, &known, options)
        }
    }

    /// Reads the next row of data into `row`. False at the end, after which it is not called again.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        let skipped = self.origin.skipped();
        let more = self.source.next(row, &mut self.origin)?;
        let passed = self.origin.skipped() - skipped + usize::from(more);
        self.read += passed;
        let Some(labels) = &mut self.labels else {
            return Ok(more);
        };
        let mut label = Row::default();
        let mut matched = true;
        for _ in 0..passed {
            matched = matched && labels.read(&mut label)?;
        }
        if !matched || (!more && labels.read(&mut label)?) {
            let (data, amount) = (
                self.origin.path().display(),
                counted(labels.read - usize::from(matched), "label", "labels"),
            );
            return Err(labels.origin.error(match matched {
                true => format!("there are more than the {amount} that {data} needs"),
                false => format!("{amount}, but {data} has more rows"),
            }));
        }
        let texts = self.origin.headings.len() - 1 - row.numbers.len();
        row.ends.resize(texts, row.text.len());
        row.text.truncate(row.ends.last().copied().unwrap_or(0));
        row.push(&label.field(0).text());
        Ok(more)
    }

    /// The label in `column` of `row`, as it was typed, unless it is missing.
    pub fn label<'r>(&self, row: &'r Row, column: usize) -> Option<Cow<'r, str>> {
        Some(row.field(column).text()).filter(|text| !self.spelling.is_blank(text))
    }

    /// Stops at a row without a label, or names it if bad rows are skipped.
    pub fn reject_unlabelled(&mut self, row: &Row, column: usize) -> Result<()> {
        let fault = self
            .origin
            .error_at(row.place, Some(column), "the label is missing");
        self.origin.reject(fault, "fill it in")
    }

    /// The index of the last row read among the file's rows of data, bad ones included.
    pub fn index(&self) -> usize {
        self.read - 1
    }
}
