//! What a read-out stores, and how it learns.

use serde::{Deserialize, Serialize};

use super::{MAX_CLASSES, Rate};
use crate::Error;

const MAX_SLOWDOWN: usize = 12;

/// Everything that decides a [`ReadOut`](super::ReadOut).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadOutSettings {
    /// The width of a weight, from 1 to 16. Weights saturate at 0 and at [`full`](Self::full).
    pub weight_bits: usize,
    /// How it learns.
    pub rule: Rule,
}

/// How the weights change when a tag is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case", deny_unknown_fields)]
pub enum Rule {
    /// The novelty filter (Dasgupta, Sheehan, Stevens and Navlakha, 2018). Weights start full.
    /// The tag's are multiplied by `keep`, and all others gain `recovery`.
    Novelty {
        /// The paper's delta.
        keep: Rate,
        /// The paper's epsilon, times a full weight.
        recovery: u16,
        /// How the tag's weights become a score.
        summary: Summary,
    },
    /// The count sketch (Dasgupta, Hattori and Navlakha, 2022). Weights start at 0, and the
    /// tag's gain 1.
    Count {
        /// How the tag's weights become a score.
        summary: Summary,
    },
    /// The associative perceptron (Shen, Dasgupta and Navlakha, 2023). Weights start at 0, and
    /// only the true class learns: `w <- (1 - decay) w + step * tag`. Without decay the order of
    /// the samples makes no difference.
    Associative {
        /// How many classes there is room for.
        classes: usize,
        /// The paper's beta, times a full weight.
        step: u16,
        /// The paper's alpha.
        decay: Rate,
    },
    /// Least mean squares. Weights start half full, and the tag's each gain
    /// `(k * target - sum) / 2^shift`, rounded with halves up, where
    /// `shift = ceil(log2 k) + slowdown`.
    Regression {
        /// Each one halves the share of an error that is corrected. Up to 12.
        slowdown: usize,
    },
}

/// How the k weights of a tag become one score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Summary {
    /// The score is their sum: k times the mean, as in the papers.
    #[default]
    Mean,
    /// The weight at this place in rising order, from 0. The least is never too low a count of
    /// exact repeats; one about a third of the way up also withstands noise.
    Rank(usize),
}

/// `w <- min(keep * w + gain, full)`, the product rounded as in [`Rate::of`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The share of the weight that stays.
    pub keep: Rate,
    /// What is added to that.
    pub gain: u16,
}

impl Change {
    /// Leaves a weight as it is.
    pub const NONE: Self = Self::new(Rate::ONE, 0);

    const fn new(keep: Rate, gain: u16) -> Self {
        Self { keep, gain }
    }

    #[inline(always)]
    pub(super) fn apply(self, weight: u16, full: u16) -> u16 {
        self.keep.of(weight).saturating_add(self.gain).min(full)
    }
}

impl Rule {
    /// The weights that each cell has.
    pub fn outputs(&self) -> usize {
        match *self {
            Self::Associative { classes, .. } => classes,
            _ => 1,
        }
    }

    /// How the tag's weights become a score.
    pub fn summary(&self) -> Summary {
        match *self {
            Self::Novelty { summary, .. } | Self::Count { summary } => summary,
            _ => Summary::Mean,
        }
    }

    /// What learning does to the tag's cells and to the others, unless an error decides that.
    pub fn changes(&self) -> Option<[Change; 2]> {
        match *self {
            Self::Novelty { keep, recovery, .. } => {
                Some([Change::new(keep, 0), Change::new(Rate::ONE, recovery)])
            }
            Self::Count { .. } => Some([Change::new(Rate::ONE, 1), Change::NONE]),
            Self::Associative { step, decay, .. } => {
                Some([step, 0].map(|gain| Change::new(decay.rest(), gain)))
            }
            Self::Regression { .. } => None,
        }
    }

    /// The places by which regression shifts its error, for tags of `winners` cells.
    pub fn error_shift(&self, winners: usize) -> Option<usize> {
        match *self {
            Self::Regression { slowdown } => {
                Some(winners.next_power_of_two().ilog2() as usize + slowdown)
            }
            _ => None,
        }
    }
}

impl ReadOutSettings {
    /// A novelty filter with 16-bit weights, of which 65,535 is full.
    pub const fn novelty(keep: Rate, recovery: u16) -> Self {
        let summary = Summary::Mean;
        Self::wide(Rule::Novelty {
            keep,
            recovery,
            summary,
        })
    }

    /// A count sketch that counts to 65,535.
    pub const fn count(summary: Summary) -> Self {
        Self::wide(Rule::Count { summary })
    }

    /// The "1-2-3-many" sketch: a novelty filter that keeps 0.44 and never recovers, so that an
    /// item met n times reads `0.44^n` of full.
    pub const fn one_two_three_many() -> Self {
        Self::novelty(Rate::nearest(0.44), 0)
    }

    /// The associative perceptron with 4-bit weights, steps of 1 and no decay.
    pub const fn associative(classes: usize) -> Self {
        Self {
            weight_bits: 4,
            rule: Rule::Associative {
                classes,
                step: 1,
                decay: Rate::ZERO,
            },
        }
    }

    /// Regression with 16-bit weights. Weights must be able to overshoot, so targets do best
    /// in the middle half, from 16,384 to 49,152.
    pub const fn regression(slowdown: usize) -> Self {
        Self::wide(Rule::Regression { slowdown })
    }

    const fn wide(rule: Rule) -> Self {
        Self {
            weight_bits: 16,
            rule,
        }
    }

    /// The largest weight.
    pub fn full(&self) -> u16 {
        ((1u32 << self.weight_bits.min(16)) - 1) as u16
    }

    /// The weight before any learning.
    pub fn blank(&self) -> u16 {
        match self.rule {
            Rule::Novelty { .. } => self.full(),
            Rule::Regression { .. } => self.full().div_ceil(2),
            Rule::Count { .. } | Rule::Associative { .. } => 0,
        }
    }

    /// The largest target of learning: the last class, a full weight for regression, or else 0.
    pub fn max_target(&self) -> usize {
        match self.rule {
            Rule::Regression { .. } => self.full().into(),
            rule => rule.outputs().saturating_sub(1),
        }
    }

    pub(super) fn check(&self, winners: usize) -> Result<(), Error> {
        if let Summary::Rank(rank) = self.rule.summary() {
            Error::check_range("`rank`", rank, 0..=winners - 1)?;
        }
        Error::check_range("`weight_bits`", self.weight_bits, 1..=16)?;
        let full = usize::from(self.full());
        match self.rule {
            Rule::Novelty { recovery, .. } => {
                Error::check_range("`recovery`", recovery.into(), 0..=full)
            }
            Rule::Count { .. } => Ok(()),
            Rule::Associative { classes, step, .. } => {
                Error::check_range("`classes`", classes, 1..=MAX_CLASSES)?;
                Error::check_range("`step`", step.into(), 1..=full)
            }
            Rule::Regression { slowdown } => {
                Error::check_range("`slowdown`", slowdown, 0..=MAX_SLOWDOWN)
            }
        }
    }
}
