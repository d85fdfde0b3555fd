//! One row of any format, and what is known of its columns.

use std::borrow::Cow;

/// A cell as its file holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field<'a> {
    /// Text, without the spaces around it.
    Text(&'a str),
    /// A value from an array.
    Number(f64),
}

impl<'a> Field<'a> {
    /// The field as it was typed, or as a number prints.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
        }
    }
}

/// A row: any numbers, then any texts. Readers fill one again and again, to spare allocations.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its line in a text file, or its index in an array.
    pub place: u64,
    pub(super) numbers: Vec<f64>,
    pub(super) text: String,
    pub(super) ends: Vec<usize>,
}

impl Row {
    /// The field in `column`. Past the row's end, fields are empty.
    #[inline]
    pub fn field(&self, column: usize) -> Field<'_> {
        match self.numbers.get(column) {
            Some(&number) => Field::Number(number),
            None => Field::Text(self.text_at(column - self.numbers.len())),
        }
    }

    #[inline]
    pub(super) fn text_at(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else {
            return "";
        };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        let text = self.text.get(start..end).unwrap_or("\u{fffd}");
        match text.as_bytes() {
            [b'-'..=b'~', .., b'-'..=b'~'] | [b'-'..=b'~'] => text,
            _ => tidy(text),
        }
    }

    pub(super) fn texts(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.ends.len()).map(|index| self.text_at(index))
    }

    /// The number of texts, less the empty ones at the end.
    pub(super) fn extent(&self) -> usize {
        let last = self.texts().rposition(|text| !text.is_empty());
        last.map_or(0, |last| last + 1)
    }

    pub(super) fn restart(&mut self, place: u64) {
        self.place = place;
        self.numbers.clear();
        self.text.clear();
        self.ends.clear();
    }

    pub(super) fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }
}

fn tidy(cell: &str) -> &str {
    // Files that were joined with `cat` keep their byte-order marks.
    let text = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'));
    // A spreadsheet that took a semicolon file for a comma file pads it with commas.
    if text.bytes().all(|byte| byte == b',') {
        return "";
    }
    // After a space, quotes are no longer part of the CSV syntax.
    let unquoted = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).unwrap_or(text)
}

/// What a column holds, going by its declaration or its first rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Numbers, dates or times.
    Values,
    /// Words that recur.
    Words,
    /// Categories by declaration, even if they are spelled as numbers.
    Categories,
    /// Text that seldom recurs.
    Prose,
    /// The labels, by the nature of the format.
    Labels,
    /// Nothing.
    Empty,
}

/// A column's name and content.
#[derive(Clone, Debug)]
pub struct Heading {
    /// The name as typed, or empty.
    pub name: String,
    /// What it seems to hold.
    pub content: Content,
}

impl Heading {
    pub(super) fn new(name: &str, content: Content) -> Self {
        let name = name.to_owned();
        Self { name, content }
    }
}
