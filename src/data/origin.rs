//! Where rows come from, in the words of messages.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::cell::fold;
use super::row::Heading;
use crate::console::{self, counted};
use crate::{Error, Result};

/// Bad rows past this many are counted but not named.
const NAMED_BAD_ROWS: usize = 20;

/// A file and its columns. It words the errors and notes about them.
#[derive(Clone, Debug)]
pub struct Origin {
    path: PathBuf,
    /// What a [`Row::place`](super::Row::place) counts.
    unit: &'static str,
    pub(super) headings: Vec<Heading>,
    skip_bad_rows: bool,
    skipped: usize,
}

impl Origin {
    pub(super) fn new(path: &Path, unit: &'static str, skip_bad_rows: bool) -> Self {
        Self {
            path: path.to_owned(),
            unit,
            headings: Vec::new(),
            skip_bad_rows,
            skipped: 0,
        }
    }

    /// The file or folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The columns.
    pub fn headings(&self) -> &[Heading] {
        &self.headings
    }

    /// The column that a flag names: by its name, or else by its position from 1.
    pub fn find(&self, flag: &str, wanted: &str) -> Result<usize> {
        let names = || self.headings.iter().map(|heading| heading.name.as_str());
        let (folded, width) = (fold(wanted), self.headings.len());
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let found = names().enumerate().filter(|(_, name)| same(name));
            found.map(|(column, _)| column).collect()
        };
        let mut found = matching(&|name| name == wanted);
        if found.is_empty() {
            found = matching(&|name| fold(name) == folded);
        }
        let by_position = format!("give a position from 1 to {width}");
        let (wanted_name, named) = (quoted(wanted), names().filter(|name| !name.is_empty()));
        match (found.as_slice(), wanted.parse::<usize>()) {
            (&[column], _) => Ok(column),
            (_, Ok(position)) if (1..=width).contains(&position) => Ok(position - 1),
            ([], _) => {
                let error = self.error(format!("{flag} names no column: {wanted_name}"));
                Err(error.help(match listed(named.map(quoted)) {
                    names if names.is_empty() => {
                        format!("the columns have no names: {by_position}")
                    }
                    names => format!("{by_position}, or one of {names}"),
                }))
            }
            _ => Err(
                (self.error(format!("several columns are named {wanted_name}"))).help(by_position),
            ),
        }
    }

    /// A column as messages name it: ``column 3 (`pH`)``.
    pub fn column(&self, column: usize) -> String {
        match self.headings[column].name.as_str() {
            "" => format!("column {}", column + 1),
            name => format!("column {} ({})", column + 1, quoted(name)),
        }
    }

    /// Several columns, briefly.
    pub fn columns(&self, columns: &[usize]) -> String {
        if let &[column] = columns {
            return self.column(column);
        }
        let name = |&column: &usize| match self.headings[column].name.as_str() {
            "" => (column + 1).to_string(),
            name => quoted(name),
        };
        format!("columns {}", listed(columns.iter().map(name)))
    }

    /// A row, or one of its cells: ``line 7, column 3 (`pH`)``.
    pub fn spot(&self, place: u64, column: Option<usize>) -> String {
        match column {
            Some(column) => format!("{} {place}, {}", self.unit, self.column(column)),
            None => format!("{} {place}", self.unit),
        }
    }

    /// An error about the whole file.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::input(format!("{}: {cause}", self.path.display()))
    }

    /// An error about a row or one of its cells.
    pub fn error_at(&self, place: u64, column: Option<usize>, cause: impl Display) -> Error {
        let (path, spot) = (self.path.display(), self.spot(place, column));
        Error::input(format!("{path}, {spot}: {cause}"))
    }

    /// Tells the user something about the file.
    pub fn note(&self, text: impl Display) {
        console::note(format_args!("{}: {text}", self.path.display()));
    }

    /// Stops at a bad row, or names it if the user asked to skip such rows.
    ///
    /// `advice` is the first way out, before skipping.
    pub fn reject(&mut self, fault: Error, advice: impl Display) -> Result<()> {
        if !self.skip_bad_rows {
            return Err(fault.help(format!(
                "{advice}, or leave such rows out with `--skip-bad-rows`"
            )));
        }
        self.skipped += 1;
        if self.skipped <= NAMED_BAD_ROWS {
            console::note(format_args!("{fault}; the row is left out"));
        }
        Ok(())
    }

    /// The number of bad rows left out so far.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// Tells how many bad rows there were, if not all were named.
    pub fn note_skipped(&self) {
        if self.skipped > NAMED_BAD_ROWS {
            let rows = counted(self.skipped, "bad row", "bad rows");
            self.note(format_args!("{rows} left out in all"));
        }
    }
}

/// How often something happened, and where first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    count: usize,
    first: Option<(u64, Option<usize>)>,
}

impl Tally {
    /// Counts one more.
    pub fn add(&mut self, place: u64, column: Option<usize>) {
        self.count += 1;
        self.first.get_or_insert((place, column));
    }

    /// Tells the user, unless it never happened. `one` and `many` follow the count.
    pub fn note(self, origin: &Origin, [one, many]: [&str; 2], consequence: &str) {
        if let Some((place, column)) = self.first {
            let (count, spot) = (counted(self.count, one, many), origin.spot(place, column));
            let first = if self.count > 1 { "first at" } else { "at" };
            origin.note(format_args!("{count}, {first} {spot}: {consequence}"));
        }
    }
}

/// A user's text in backticks, cut short, with control characters made visible.
pub fn quoted(text: &str) -> String {
    let mut shown = String::from("`");
    let mut characters = text.chars();
    for character in characters.by_ref().take(60) {
        match character.is_control() {
            true => shown.extend(character.escape_debug()),
            false => shown.push(character),
        }
    }
    shown
        + if characters.next().is_some() {
            "…`"
        } else {
            "`"
        }
}

/// The first few items, and how many more there are.
pub fn listed(mut items: impl Iterator<Item = String>) -> String {
    let shown = items.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
