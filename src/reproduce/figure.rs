//! One measured number, beside the published one and its target.

use std::fmt;

/// A result of an experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What was measured, with its unit.
    pub label: String,
    /// The published value or the theory's, if there is one.
    pub published: Option<f64>,
    /// The measured value.
    pub ours: f64,
    /// What `ours` has to reach.
    pub target: Target,
}

/// What a figure has to reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// This value or more.
    AtLeast(f64),
    /// A value, give or take a tolerance.
    Near {
        /// The value.
        value: f64,
        /// The greatest difference that holds.
        tolerance: f64,
    },
}

impl Figure {
    /// Whether the measured value meets its target.
    pub fn holds(&self) -> bool {
        match self.target {
            Target::AtLeast(least) => self.ours >= least,
            Target::Near { value, tolerance } => (self.ours - value).abs() <= tolerance,
        }
    }
}

impl Target {
    /// The value aimed at.
    pub fn value(self) -> f64 {
        match self {
            Self::AtLeast(value) | Self::Near { value, .. } => value,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(least) => write!(f, ">= {least:.2}"),
            Self::Near { value, tolerance } => write!(f, "{value:.2} +- {tolerance:.2}"),
        }
    }
}

/// `count` as a percentage of `total`.
pub(super) fn percent(count: usize, total: usize) -> f64 {
    100.0 * count as f64 / total as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_holds_only_on_its_target() {
        let holds = |ours, target| Figure { label: String::new(), published: None, ours, target }.holds();
        let near = Target::Near { value: 5.0, tolerance: 1.0 };
        let values = [3.5, 4.0, 5.0, 6.5, f64::NAN];
        assert_eq!(values.map(|ours| holds(ours, near)), [false, true, true, false, false]);
        assert_eq!(values.map(|ours| holds(ours, Target::AtLeast(5.0))), [false, false, true, true, false]);
    }
}
