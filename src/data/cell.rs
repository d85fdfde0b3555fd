//! What a cell means: a number, a word or nothing.

use unicode_normalization::UnicodeNormalization;

use super::moment::DateOrder;
use super::number::{self, DecimalMark};
use super::options::ReadOptions;
use super::row::Field;

/// A cell's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// Empty, NaN, a spreadsheet's error, or another mark of a missing value.
    Missing,
    /// A number, never NaN.
    Number(f64),
    /// Any other text.
    Word(&'a str),
}

/// Marks that can be nothing but a missing value.
const BLANKS: [&str; 11] = [
    "", "?", "nan", "n/a", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
];
/// Marks of a missing value that may also name a class.
const PLACEHOLDERS: [&str; 5] = ["na", "<na>", "null", "-", "–"];

/// A file's conventions for numbers, dates and missing cells.
#[derive(Clone, Debug)]
pub struct Spelling {
    /// The order of dates, if a flag or the file's first rows gave it.
    pub dates: Option<DateOrder>,
    decimal: Option<DecimalMark>,
    /// Whether 1.234 is in doubt while the decimal mark is unknown.
    points_may_group: bool,
    missing_words: Vec<String>,
    missing_numbers: Vec<f64>,
}

impl Spelling {
    /// What the flags say, and else what `cells` from the start of the file show.
    pub(super) fn of<'a>(
        cells: impl Iterator<Item = &'a str>,
        points_may_group: bool,
        options: &ReadOptions,
    ) -> Self {
        let (mut points, mut commas, mut dates) = (0, 0, options.dates);
        for text in cells.filter(|text| !text.bytes().all(|byte| byte.is_ascii_digit())) {
            match readings(text) {
                [Some(_), None] => points += 1,
                [None, Some(_)] => commas += 1,
                [None, None] => dates = dates.or_else(|| DateOrder::shown_by(text)),
                _ => {}
            }
        }
        let shown = match commas > points {
            true => Some(DecimalMark::Comma),
            false => (points > 0).then_some(DecimalMark::Point),
        };
        let mut spelling = Self {
            dates,
            decimal: options.decimal.or(shown),
            points_may_group,
            missing_words: Vec::new(),
            missing_numbers: Vec::new(),
        };
        for mark in &options.missing {
            match mark.parse().ok().or_else(|| spelling.number(mark)) {
                Some(number) => spelling.missing_numbers.push(number),
                None => spelling.missing_words.push(mark.trim().to_owned()),
            }
        }
        spelling
    }

    /// The conventions of a format that fixes its own: a decimal point.
    pub(super) fn plain(options: &ReadOptions) -> Self {
        Self::of(["0.5"].into_iter(), false, options)
    }

    /// The value of a field.
    #[inline]
    pub fn cell<'a>(&self, field: Field<'a>) -> Cell<'a> {
        let number = match field {
            Field::Number(number) => number,
            Field::Text(text) => match self.number(text) {
                Some(number) => number,
                None if self.is_blank(text) || is_among(text, &PLACEHOLDERS) => f64::NAN,
                None => return Cell::Word(text),
            },
        };
        match number.is_nan() || self.missing_numbers.contains(&number) {
            true => Cell::Missing,
            false => Cell::Number(number),
        }
    }

    /// Whether `text` cannot be a label.
    pub fn is_blank(&self, text: &str) -> bool {
        is_among(text, &BLANKS) || is_among(text, &self.missing_words)
    }

    /// Why `word` was not read as a number, if only the decimal mark stands in the way.
    pub fn doubt(&self, word: &str) -> Option<String> {
        match readings(word) {
            [Some(point), Some(comma)] => Some(format!("may be {point} or {comma}")),
            [Some(_), None] => Some("has a decimal point, unlike the first rows".into()),
            [None, Some(_)] => Some("has a decimal comma, unlike the first rows".into()),
            [None, None] => None,
        }
    }

    /// Whether `text` is a number under either decimal mark.
    pub(super) fn may_be_number(text: &str) -> bool {
        text.parse::<f64>().is_ok() || readings(text) != [None, None]
    }

    pub(super) fn has_decimal_commas(&self) -> bool {
        self.decimal == Some(DecimalMark::Comma)
    }

    #[inline]
    fn number(&self, text: &str) -> Option<f64> {
        small_integer(text).or_else(|| match self.decimal {
            Some(DecimalMark::Comma) => number::read(text, DecimalMark::Comma),
            Some(mark) => text.parse().ok().or_else(|| number::read(text, mark)),
            None => {
                let plain = text.parse().ok().filter(|_| !self.points_may_group);
                plain.or_else(|| match readings(text) {
                    [Some(point), Some(comma)] if point != comma => None,
                    [point, comma] => point.or(comma),
                })
            }
        })
    }
}

/// The commonest cell of large tables, which is worth a short cut.
#[inline]
fn small_integer(text: &str) -> Option<f64> {
    text.parse::<u32>().ok().map(f64::from)
}

fn readings(text: &str) -> [Option<f64>; 2] {
    [DecimalMark::Point, DecimalMark::Comma].map(|mark| number::read(text, mark))
}

fn is_among(text: &str, marks: &[impl AsRef<str>]) -> bool {
    (marks.iter()).any(|mark| mark.as_ref().eq_ignore_ascii_case(text))
}

/// The form in which names are compared: without regard to case, width or how accents are stored.
pub fn fold(name: &str) -> String {
    match name.is_ascii() {
        true => name.trim().to_ascii_lowercase(),
        false => name.trim().nfkc().collect::<String>().to_lowercase(),
    }
}
