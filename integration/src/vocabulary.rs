//! A design's own words and units: its labels, and how readings become a sample.

use std::collections::HashMap;

use kenyon_golden::fly::Receptors;
use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use crate::template::c_double;

/// What a design knows beyond its hardware. The C header offers whatever is not empty.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// The columns that make up a sample, in order.
    pub features: Vec<Feature>,
    /// A weight in 255ths for each byte of a sample.
    pub weights: Vec<u8>,
    /// A fly's receptors, which spread each of those bytes over several.
    pub receptors: Option<Receptors>,
    /// What a fly's first score stands for, if that is not a plain count.
    pub score: Option<Score>,
    /// The names of the first classes.
    pub labels: Vec<String>,
}

/// How a score becomes a number in the user's terms.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Score {
    /// `score * unit`.
    Novelty {
        /// The novelty of a score of 1.
        unit: f64,
        /// Above this, a sample is novel.
        threshold: f64,
    },
    /// `floor + step * score * unit`.
    Value {
        /// The target that a score of 1 stands for.
        unit: f64,
        /// The value of a target of 0.
        floor: f64,
        /// The value that each step of a target adds.
        step: f64,
    },
}

/// A column of readings.
#[derive(Clone, Debug)]
pub struct Feature {
    /// Its name, which may be empty.
    pub name: String,
    /// How a reading becomes bytes.
    pub coding: Coding,
}

/// How a reading becomes bytes.
#[derive(Clone, Debug)]
pub enum Coding {
    /// One byte, along straight lines.
    Number {
        /// Rising values with their codes: one at least.
        points: Vec<(f64, u8)>,
        /// The code of a missing reading.
        missing: u8,
    },
    /// A byte for each known value.
    Category {
        /// Those values.
        values: Vec<String>,
        /// The byte of the one that was read. The others are 0.
        code: u8,
    },
    /// A byte for each part of a moment that counts.
    Moment {
        /// Whether the day of the year and the weekday count.
        date: bool,
        /// Whether the time of day counts.
        time: bool,
        /// Each byte of a missing reading.
        missing: u8,
    },
    /// The whole sample: words in UTF-8 with single spaces between them.
    Text {
        /// Whether capitals become small letters.
        lowercase: bool,
    },
}

/// A row of the header's table of columns.
#[derive(Serialize)]
struct Column<'v> {
    name: &'v str,
    kind: &'static str,
    code: u8,
    /// Where its points or its categories start.
    first: usize,
    count: usize,
}

impl Vocabulary {
    /// The tables of the C header. Columns that have one scale, as pixels do, share its points.
    pub(crate) fn tables(&self) -> Value {
        let (mut columns, mut scales, mut categories) = (Vec::new(), Vec::new(), Vec::new());
        let (mut starts, mut total, mut text) = (HashMap::new(), 0, None);
        for Feature { name, coding } in &self.features {
            let (kind, code, first, count) = match *coding {
                Coding::Number {
                    ref points,
                    missing,
                } => {
                    let literal =
                        |&(value, code): &(f64, u8)| format!("{{{}, {code}}}", c_double(value));
                    let scale = Vec::from_iter(points.iter().map(literal)).join(", ");
                    let first = *starts.entry(scale).or_insert_with_key(|scale| {
                        scales.push(scale.clone());
                        total += points.len();
                        total - points.len()
                    });
                    ("NUMBER", missing, first, points.len())
                }
                Coding::Category { ref values, code } => {
                    categories.extend(values);
                    (
                        "CATEGORY",
                        code,
                        categories.len() - values.len(),
                        values.len(),
                    )
                }
                Coding::Moment {
                    date,
                    time,
                    missing,
                } => match (date, time) {
                    (true, true) => ("DATE_TIME", missing, 0, 3),
                    (true, false) => ("DATE", missing, 0, 2),
                    (false, _) => ("TIME", missing, 0, 1),
                },
                Coding::Text { lowercase } => {
                    text = Some(context! { lowercase, spaces => Serde(spaces()) });
                    continue;
                }
            };
            columns.push(Column {
                name,
                kind,
                code,
                first,
                count,
            });
        }
        let receptors = self.receptors.as_ref().map(Receptors::count);
        context! {
            columns => Serde(columns),
            scales => Serde(scales),
            categories => Serde(categories),
            weights => Serde(&self.weights),
            receptors => Serde(receptors.filter(|&count| count > 1)),
            score => Serde(self.score),
            labels => Serde(&self.labels),
            text,
        }
    }
}

/// Every character that parts words.
fn spaces() -> Vec<String> {
    let characters = char::MIN..='\u{3000}';
    characters
        .filter(|c| c.is_whitespace())
        .map(String::from)
        .collect()
}
