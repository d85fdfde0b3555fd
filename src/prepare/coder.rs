//! Applies the columns' rules to cells. Training rows, test rows and queries all pass through here.

use std::collections::HashMap;

use chrono::{Datelike, NaiveTime, Timelike};
use unicode_normalization::UnicodeNormalization;

use super::Rule;
use crate::Result;
use crate::data::moment::{self, ORDER_ADVICE};
use crate::data::{Cell, Origin, Spelling, Tally, fold, quoted};

/// The byte of each part of a missing date or time.
pub const MIDDLE: u8 = 128;

/// A cell that its column's rule cannot read.
pub struct Fault {
    pub column: usize,
    cause: String,
    advice: String,
}

impl Fault {
    /// Stops, or names the row if bad rows are skipped.
    pub fn reject(self, place: u64, origin: &mut Origin) -> Result<()> {
        origin.reject(
            origin.error_at(place, Some(self.column), self.cause),
            self.advice,
        )
    }
}

/// What the user is told about a cell that has a code all the same.
#[derive(Clone, Copy)]
pub enum Remark {
    Missing,
    Saturated,
    Unknown,
    Cut,
}

/// The rule of one column of a file.
pub struct Step<'a> {
    pub column: usize,
    rule: &'a Rule,
    categories: HashMap<String, usize>,
}

/// The name of a category: `2.0` is `2`, and `North.` is `north`.
pub fn category(cell: Cell<'_>) -> Option<String> {
    match cell {
        Cell::Missing => None,
        Cell::Number(number) => Some(number.to_string()),
        Cell::Word(word) => Some(category_named(word)),
    }
}

fn category_named(word: &str) -> String {
    let mut name = fold(word);
    name.truncate(name.trim_end_matches('.').len());
    name
}

impl<'a> Step<'a> {
    pub fn new(column: usize, rule: &'a Rule) -> Self {
        let categories = match rule {
            Rule::Category { values, .. } => values
                .iter()
                .map(|value| category_named(value))
                .zip(0..)
                .collect(),
            _ => HashMap::new(),
        };
        Self {
            column,
            rule,
            categories,
        }
    }

    /// Whether its cells are wanted as typed, even if they spell a number or a missing value.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.rule, Rule::Text { .. })
    }

    /// Appends the bytes of `cell`.
    #[inline]
    pub fn code(
        &self,
        cell: Cell<'_>,
        spelling: &Spelling,
        out: &mut Vec<u8>,
    ) -> Result<Option<Remark>, Box<Fault>> {
        if let (Rule::Number { scale, .. }, Cell::Number(value)) = (self.rule, cell) {
            out.push(scale.code(value));
            return Ok((!scale.covers(value)).then_some(Remark::Saturated));
        }
        self.code_unusual(cell, spelling, out)
    }

    fn code_unusual(
        &self,
        cell: Cell<'_>,
        spelling: &Spelling,
        out: &mut Vec<u8>,
    ) -> Result<Option<Remark>, Box<Fault>> {
        let fault = || Box::new(self.fault(cell, spelling));
        match (self.rule, cell) {
            (Rule::Number { scale, fill }, Cell::Missing) => out.push(scale.code(*fill)),
            (Rule::Category { values, code }, _) => {
                let found = category(cell).map(|name| self.categories.get(&name).copied());
                out.extend(
                    (0..values.len())
                        .map(|index| if found == Some(Some(index)) { *code } else { 0 }),
                );
                if found == Some(None) {
                    return Ok(Some(Remark::Unknown));
                }
            }
            (Rule::Date { time, .. }, Cell::Missing) => {
                out.extend(&[MIDDLE; 3][..2 + usize::from(*time)])
            }
            (Rule::Date { order, time }, Cell::Word(word)) => {
                let (day, clock) =
                    moment::date(word, spelling.dates.or(*order)).ok_or_else(fault)?;
                let weekday = day.weekday().num_days_from_monday();
                out.extend([day.ordinal0() * 255 / 365, weekday * 255 / 6].map(|code| code as u8));
                out.extend(time.then(|| time_code(clock.unwrap_or_default())));
            }
            (Rule::Time {}, Cell::Missing) => out.push(MIDDLE),
            (Rule::Time {}, Cell::Word(word)) => {
                out.push(time_code(moment::time(word).ok_or_else(fault)?))
            }
            (Rule::Text { lowercase }, Cell::Word(text)) if !text.trim().is_empty() => {
                push_text(text, *lowercase, out);
            }
            (Rule::Text { .. }, _) => {
                out.push(b' ');
                return Ok(Some(Remark::Missing));
            }
            _ => return Err(fault()),
        }
        Ok((cell == Cell::Missing).then_some(Remark::Missing))
    }

    fn fault(&self, cell: Cell<'_>, spelling: &Spelling) -> Fault {
        let text = match cell {
            Cell::Word(word) => word.to_owned(),
            _ => category(cell).unwrap_or_default(),
        };
        let mend = "mend the cell, call it missing with `--missing VALUE`";
        let (cause, advice) = match self.rule {
            Rule::Date { .. } if moment::is_date(&text) => {
                ("may have the day or the month first".into(), ORDER_ADVICE)
            }
            Rule::Date { .. } => ("is no date, such as 2024-01-31".into(), mend),
            Rule::Time {} => ("is no time, such as 18:30".into(), mend),
            _ => match spelling.doubt(&text) {
                Some(doubt) => (
                    doubt,
                    "say which mark is meant with `--decimal point` or `--decimal comma`",
                ),
                None => ("is no number".into(), mend),
            },
        };
        Fault {
            column: self.column,
            cause: format!("{} {cause}", quoted(&text)),
            advice: advice.into(),
        }
    }
}

fn time_code(time: NaiveTime) -> u8 {
    (time.num_seconds_from_midnight() * 256 / 86_400) as u8
}

fn push_text(text: &str, lowercase: bool, out: &mut Vec<u8>) {
    for word in text.split_whitespace() {
        if word.is_ascii() {
            out.extend(word.bytes().map(|byte| {
                if lowercase {
                    byte.to_ascii_lowercase()
                } else {
                    byte
                }
            }));
        } else {
            let word: String = word.nfc().collect();
            out.extend(if lowercase { word.to_lowercase() } else { word }.bytes());
        }
        out.push(b' ');
    }
    out.pop();
}

/// Turns rows into samples, and counts what it had to fill in, saturate or cut.
pub struct Coder<'a> {
    steps: Vec<Step<'a>>,
    max_bytes: usize,
    tallies: [Tally; 4],
}

impl<'a> Coder<'a> {
    /// Texts are cut at `max_bytes`.
    pub fn new(steps: Vec<Step<'a>>, max_bytes: usize) -> Self {
        Self {
            steps,
            max_bytes,
            tallies: Default::default(),
        }
    }

    /// Makes `sample` the bytes of the row whose cells `cell` gives.
    pub fn code<'c>(
        &mut self,
        place: u64,
        cell: impl Fn(&Step<'_>) -> Cell<'c>,
        spelling: &Spelling,
        sample: &mut Vec<u8>,
    ) -> Result<(), Box<Fault>> {
        sample.clear();
        let mut tallies = self.tallies;
        for step in &self.steps {
            if let Some(remark) = step.code(cell(step), spelling, sample)? {
                tallies[remark as usize].add(place, Some(step.column));
            }
        }
        if sample.len() > self.max_bytes {
            sample.truncate(self.max_bytes);
            tallies[Remark::Cut as usize].add(place, None);
        }
        self.tallies = tallies;
        Ok(())
    }

    /// Tells the user what was counted.
    pub fn note(&self, origin: &Origin) {
        let [missing, saturated, unknown, cut] = self.tallies;
        let filled = match self.steps.iter().any(Step::is_verbatim) {
            true => "an empty text is read as one space",
            false => "filled by the design's rule, which for numbers is the training rows' median",
        };
        missing.note(origin, ["missing cell", "missing cells"], filled);
        let outside = [
            "value outside its column's range",
            "values outside their columns' ranges",
        ];
        saturated.note(origin, outside, "saturated");
        let other = ["cell of an unknown category", "cells of unknown categories"];
        unknown.note(origin, other, "coded as none of the known ones");
        cut.note(
            origin,
            ["long text", "long texts"],
            &format!("cut at {} bytes", self.max_bytes),
        );
    }
}
