//! What a fly's scores mean to the user.

use kenyon_golden::fly::{Answer, ReadOut};
use kenyon_integration::Score;
use serde::{Deserialize, Serialize};

use super::TaskKind;
use crate::Result;
use crate::answers::{Answers, Cell};
use crate::prepare::Labels;

/// A task, with what it takes to put its scores in the user's terms.
#[derive(Clone, Debug)]
pub enum Task {
    /// The winning cells.
    Tags,
    /// From 0 for a well-known row to 1.
    Novelty {
        /// A row above this is called novel.
        threshold: f64,
    },
    /// How often such a row has been met.
    Count,
    /// A label.
    Classify {
        /// The names of the first classes. Any others are room for more.
        labels: Labels,
    },
    /// A number.
    Regress {
        /// The usual values.
        range: Span,
    },
}

impl Task {
    /// The threshold of a design that gives none, and the least that training chooses.
    pub const USUAL_THRESHOLD: f64 = 0.15;

    /// Which task it is.
    pub fn kind(&self) -> TaskKind {
        match self {
            Self::Tags => TaskKind::Tags,
            Self::Novelty { .. } => TaskKind::Novelty,
            Self::Count => TaskKind::Count,
            Self::Classify { .. } => TaskKind::Classify,
            Self::Regress { .. } => TaskKind::Regress,
        }
    }

    /// The classes that have a name.
    pub fn classes(&self) -> usize {
        match self {
            Self::Classify { labels } => labels.count(),
            _ => 0,
        }
    }

    pub(super) fn columns(&self, winners: usize) -> Vec<String> {
        let names: &[&str] = match self {
            Self::Tags => return (0..winners).map(|place| format!("cell_{place}")).collect(),
            Self::Novelty { .. } => &["novelty", "novel"],
            Self::Count => &["count"],
            Self::Classify { .. } => &["label", "margin"],
            Self::Regress { .. } => &["value"],
        };
        names.iter().map(|&name| name.into()).collect()
    }

    /// Writes `answer` as a line under [`Self::columns`].
    pub(super) fn write(
        &self,
        row: usize,
        answer: &Answer,
        read_out: Option<&ReadOut>,
        answers: &mut Answers,
    ) -> Result<()> {
        match (self, read_out) {
            (Self::Tags, _) | (_, None) => {
                let cells = answer.tag.cells().iter();
                answers.push(row, cells.map(|&cell| Cell::Number(cell.into())))
            }
            (Self::Novelty { threshold }, Some(read_out)) => {
                let novelty = Self::novelty(answer, read_out);
                answers.push(
                    row,
                    [Cell::Decimal(novelty), Cell::Truth(novelty > *threshold)],
                )
            }
            (Self::Count, _) => answers.push(row, [Cell::Number(answer.scores[0].into())]),
            (Self::Classify { labels }, _) => match Self::class(answer, labels) {
                Some((class, margin)) => answers.push(
                    row,
                    [Cell::Text(labels.name(class)), Cell::Number(margin.into())],
                ),
                None => answers.push(row, [Cell::Empty; 2]),
            },
            (Self::Regress { range }, Some(read_out)) => {
                answers.push(row, [Cell::Decimal(range.value(answer, read_out))])
            }
        }
    }

    /// How firmware puts a score in the user's terms.
    pub(super) fn score(&self, read_out: &ReadOut) -> Option<Score> {
        let unit = read_out.value(1);
        match *self {
            Self::Novelty { threshold } => Some(Score::Novelty { unit, threshold }),
            Self::Regress { range } => Some(Score::Value {
                unit,
                floor: range.floor(),
                step: range.step(read_out),
            }),
            _ => None,
        }
    }

    /// The novelty in `answer`, to four decimals.
    pub fn novelty(answer: &Answer, read_out: &ReadOut) -> f64 {
        rounded(read_out.value(answer.scores[0]), 4)
    }

    /// The best class and its lead over the next, unless no class knows any of the row's cells.
    pub(super) fn class(answer: &Answer, labels: &Labels) -> Option<(usize, u32)> {
        let class = answer.label();
        let others = answer
            .scores
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != class);
        let (best, next) = (answer.scores[class], others.map(|(_, &score)| score).max());
        (best > 0 && class < labels.count()).then(|| (class, best - next.unwrap_or(0)))
    }
}

/// The least and greatest usual value of a regression. They stand for a quarter and three quarters
/// of a full weight, which leaves room for weights to overshoot and for later values beyond them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(f64, f64)")]
pub struct Span(f64, f64);

impl TryFrom<(f64, f64)> for Span {
    type Error = &'static str;

    fn try_from((low, high): (f64, f64)) -> Result<Self, Self::Error> {
        let valid = (1e-100..1e100).contains(&(high - low));
        valid
            .then_some(Self(low, high))
            .ok_or("a range is [low, high], with high above low by 1e-100 to 1e100")
    }
}

impl Span {
    /// The worth of one step of a weight.
    fn step(self, read_out: &ReadOut) -> f64 {
        2.0 * (self.1 - self.0) / f64::from(read_out.settings().full())
    }

    /// The value of a weight of 0.
    fn floor(self) -> f64 {
        self.0 - (self.1 - self.0) / 2.0
    }

    /// The mean weight that stands for `value`, and whether that had to saturate.
    pub(super) fn target(self, value: f64, read_out: &ReadOut) -> (usize, bool) {
        let weight = ((value - self.floor()) / self.step(read_out)).round();
        let target = weight.clamp(0.0, read_out.settings().full().into());
        (target as usize, target != weight)
    }

    /// The value in `answer`, to the decimal place of a weight's step.
    pub(super) fn value(self, answer: &Answer, read_out: &ReadOut) -> f64 {
        let step = self.step(read_out);
        let decimals = (-step.log10()).ceil().max(0.0) as i32;
        rounded(
            self.floor() + step * read_out.value(answer.scores[0]),
            decimals,
        )
    }
}

fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // Adding 0 makes -0 plain.
    (value * scale).round() / scale + 0.0
}
