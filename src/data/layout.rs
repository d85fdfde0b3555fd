//! Tells titles, the header and units from data, going by a table's first rows.
//!
//! A row is a heading if its cells are foreign to their columns: words above numbers, or words
//! that stand alone in a column of words that recur.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::cell::{Cell, Spelling, fold};
use super::moment;
use super::options::ReadOptions;
use super::row::{Content, Field, Heading, Row};

/// Rows that are searched for a header.
const PREAMBLE_ROWS: usize = 100;
/// Rows of group names, units or comments that may go with a header.
const FURTHER_HEADINGS: usize = 8;
/// How often a header may occur among the first rows.
const MOST_HEADERS: usize = 10;

/// How a table begins.
pub struct Layout {
    /// The index of the header among the first rows.
    pub header: Option<usize>,
    /// The index of the first row of data.
    pub start: usize,
    pub headings: Vec<Heading>,
    /// The cells that a row must have. Further columns are usually empty, and may be cut off.
    pub required: usize,
}

impl Layout {
    /// `known` holds folded names that a header is likely to use. `None` if `--header` names a
    /// line that is not among `head`.
    pub fn of(
        head: &[Row],
        known: &HashSet<String>,
        spelling: &Spelling,
        options: &ReadOptions,
    ) -> Option<Self> {
        let extent = commonest(head.iter().map(Row::extent));
        let width = commonest(head.iter().map(|row| row.ends.len())).max(extent);
        let survey = Survey::of(head, width, extent, spelling);
        let (header, start) = match options.header {
            Some(line) => {
                let header = head.iter().position(|row| row.place == line)?;
                (Some(header), header + 1)
            }
            None if options.no_header => (None, 0),
            None => survey.preamble(head, known),
        };
        let (names, width, required) = match header.map(|header| &head[header]) {
            Some(names) => {
                let width = names.extent().max(extent.min(names.ends.len()));
                (names, width, width)
            }
            None => (&Row::default(), width, extent),
        };
        let data = Survey::of(&head[start..], width, extent, spelling);
        let heading = |(index, column): (usize, &Column)| {
            // numpy.savetxt writes its header as a comment.
            let name = names.text_at(index);
            Heading::new(
                name.strip_prefix("# ")
                    .filter(|_| index == 0)
                    .unwrap_or(name),
                column.content,
            )
        };
        Some(Self {
            header,
            start,
            headings: data.columns.iter().enumerate().map(heading).collect(),
            required,
        })
    }
}

/// The commonest value, and the largest of those on a tie.
fn commonest(values: impl Iterator<Item = usize>) -> usize {
    let mut counts = HashMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0usize) += 1);
    let best = counts
        .into_iter()
        .max_by_key(|&(value, count)| (count, value));
    best.map_or(0, |(value, _)| value)
}

fn is_value(text: &str) -> bool {
    Spelling::may_be_number(text) || moment::is_date(text) || moment::time(text).is_some()
}

struct Column<'a> {
    content: Content,
    /// How often each word occurs.
    words: HashMap<&'a str, usize>,
}

struct Survey<'a> {
    columns: Vec<Column<'a>>,
    extent: usize,
    spelling: &'a Spelling,
}

impl<'a> Survey<'a> {
    fn of(rows: &'a [Row], width: usize, extent: usize, spelling: &'a Spelling) -> Self {
        let wide: Vec<&Row> = rows
            .iter()
            .filter(|row| 2 * row.extent() > extent)
            .collect();
        let column = |index| {
            let (mut values, mut words) = (0, HashMap::new());
            for row in &wide {
                match spelling.cell(Field::Text(row.text_at(index))) {
                    Cell::Missing => {}
                    Cell::Word(word) if !is_value(word) => *words.entry(word).or_insert(0) += 1,
                    _ => values += 1,
                }
            }
            let all: usize = words.values().sum();
            let recurring: usize = words.values().filter(|&&count| count > 1).sum();
            let content = match values + all {
                0 => Content::Empty,
                _ if values >= all => Content::Values,
                _ if 2 * recurring > all => Content::Words,
                _ => Content::Prose,
            };
            Column { content, words }
        };
        Self {
            columns: (0..width).map(column).collect(),
            extent,
            spelling,
        }
    }

    /// The header, if any, and the first row of data.
    fn preamble(&self, head: &[Row], known: &HashSet<String>) -> (Option<usize>, usize) {
        let is_comment = |row: &Row| row.text_at(0).starts_with("# ");
        let is_heading = |row: &Row| !self.is_title(row) && self.is_heading(row, known);
        let ends_titles = |row: &Row| is_heading(row) || !(self.is_title(row) || is_comment(row));
        let Some(first) = head.iter().take(PREAMBLE_ROWS).position(ends_titles) else {
            return (None, 0);
        };
        if !is_heading(&head[first]) {
            // Rows that are mostly empty are data too, if they fit their columns.
            let fits = |row: &&Row| row.ends.len() >= self.extent && self.votes(row).0 == 0;
            return (
                None,
                first - head[..first].iter().rev().take_while(fits).count(),
            );
        }
        let further = head[first + 1..]
            .iter()
            .take_while(|row| is_comment(row) || self.is_units(row));
        let start = first + 1 + further.take(FURTHER_HEADINGS).count();
        // Group names above the header and units below it are fewer, or repeat.
        let merit = |&index: &usize| {
            let row = &head[index];
            let names: HashSet<_> = row.texts().filter(|text| !text.is_empty()).collect();
            (
                self.has_known_name(row, known),
                !is_comment(row),
                names.len(),
                Reverse(index),
            )
        };
        ((first..start).max_by_key(merit), start)
    }

    /// Whether a row is much narrower than the table, or a caption such as `Exported,2024-01-31`.
    fn is_title(&self, row: &Row) -> bool {
        let filled = row.texts().filter(|text| !text.is_empty()).count();
        let caption = || row.extent() <= 2 && row.extent() < self.extent && self.votes(row).0 > 0;
        2 * filled <= self.extent || caption()
    }

    /// How many cells are foreign to their columns, and how many are at home.
    fn votes(&self, row: &Row) -> (usize, usize) {
        // A header that comes again makes its names recur, in every column alike.
        let above_values = (row.texts().zip(&self.columns))
            .filter(|(_, column)| column.content == Content::Values)
            .map(|(text, column)| column.count(text));
        let repeats = above_values.min().unwrap_or(0).clamp(1, MOST_HEADERS);
        let (mut foreign, mut native) = (0, 0);
        for (text, column) in row.texts().zip(&self.columns) {
            match (column.content, self.spelling.cell(Field::Text(text))) {
                (_, Cell::Missing) => {}
                (Content::Values, _) if is_value(text) => native += 1,
                (Content::Words, _) if column.count(text) > repeats => native += 1,
                (Content::Values | Content::Words | Content::Empty, _) => foreign += 1,
                _ => {}
            }
        }
        (foreign, native)
    }

    fn is_heading(&self, row: &Row, known: &HashSet<String>) -> bool {
        let (foreign, native) = self.votes(row);
        foreign > native || self.has_known_name(row, known) || self.counts_columns(row)
    }

    fn has_known_name(&self, row: &Row, known: &HashSet<String>) -> bool {
        row.texts().zip(&self.columns).any(|(text, column)| {
            known.contains(&fold(text)) && !is_value(text) && column.is_rare(text)
        })
    }

    /// The names that pandas gives to unnamed columns: 0, 1, 2 and so on.
    fn counts_columns(&self, row: &Row) -> bool {
        let names = row
            .texts()
            .take(row.extent())
            .skip_while(|text| text.is_empty());
        row.extent() > 4
            && names
                .enumerate()
                .all(|(index, text)| text == index.to_string())
    }

    /// Words or dashes above all the numbers, as in a row of units or a second header.
    fn is_units(&self, row: &Row) -> bool {
        let mut cells = row.texts().zip(&self.columns);
        let marks = |text: &str| !self.spelling.is_blank(text) && text != "NA";
        self.votes(row).1 == 0
            && cells.any(|(text, column)| column.content == Content::Values && marks(text))
    }
}

impl Column<'_> {
    /// Whether a word occurs only as often as a header might, repeats included.
    fn is_rare(&self, word: &str) -> bool {
        let count = self.count(word);
        count <= 1 || (self.content == Content::Values && count <= MOST_HEADERS)
    }

    fn count(&self, word: &str) -> usize {
        self.words.get(word).copied().unwrap_or(0)
    }
}
