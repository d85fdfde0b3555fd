//! What a design stores about the columns of its data.

use kenyon_golden::classifier::FeatureWeights;
use serde::{Deserialize, Serialize};

use super::{Goal, Scale};
use crate::data::moment::DateOrder;

/// A column of the training data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its name in the header, or empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// How its cells become bytes.
    #[serde(flatten)]
    pub rule: Rule,
}

/// How a column's cells become bytes. `docs/data.md` states each rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Rule {
    /// One byte.
    Number {
        /// From value to byte.
        scale: Scale,
        /// The value of a missing cell.
        fill: f64,
    },
    /// A byte for each value. All are 0 for a missing or unknown one.
    Category {
        /// The known values.
        values: Vec<String>,
        /// The byte of the value that a cell has. The others are 0.
        code: u8,
    },
    /// A byte for the day of the year, one for the weekday, and one for the time of day if `time`.
    Date {
        /// How to read 01/02/2024 where a file does not show it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        order: Option<DateOrder>,
        /// Whether the time of day counts.
        time: bool,
    },
    /// A byte for the time of day.
    Time {},
    /// The bytes of the text in UTF-8, with single spaces between words. A design has no other
    /// features beside it.
    Text {
        /// Whether capitals become small letters.
        lowercase: bool,
    },
    /// No bytes: these are the labels.
    Label {},
    /// No bytes.
    Ignored {},
}

impl Rule {
    /// Whether the engine sees this column.
    pub fn is_feature(&self) -> bool {
        !matches!(self, Self::Label {} | Self::Ignored {})
    }

    /// The bytes that a cell gives, or at least gives if it is text.
    fn bytes(&self) -> usize {
        match self {
            Self::Number { .. } | Self::Time {} | Self::Text { .. } => 1,
            Self::Category { values, .. } => values.len(),
            Self::Date { time, .. } => 2 + usize::from(*time),
            Self::Label {} | Self::Ignored {} => 0,
        }
    }
}

/// The columns of the training data, in their order. A sample is the bytes of each in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    /// The columns.
    pub list: Vec<Column>,
    /// The user's own marks of a missing cell.
    pub missing: Vec<String>,
    /// A weight for each byte of a sample, which is applied last.
    pub weights: Option<FeatureWeights>,
    /// What the labels are for.
    pub goal: Goal,
}

impl Columns {
    /// The columns that the engine sees.
    pub fn features(&self) -> impl Iterator<Item = &Column> {
        self.list.iter().filter(|column| column.rule.is_feature())
    }

    /// Whether samples are texts.
    pub fn is_text(&self) -> bool {
        self.list
            .iter()
            .any(|column| matches!(column.rule, Rule::Text { .. }))
    }

    /// The bytes in a sample of a table, and the fewest in one of text.
    pub fn bytes(&self) -> usize {
        self.list.iter().map(|column| column.rule.bytes()).sum()
    }
}
