//! One measured number, beside the published one and its target.

use std::fmt;

/// The standard normal quantile that leaves 2.5% on each side.
const Z_95: f64 = 1.96;

/// A result of an experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What was measured, with its unit.
    pub label: String,
    /// The published value or the theory's, if there is one.
    pub published: Option<f64>,
    /// The published rule or a baseline, run on the same data.
    pub rerun: Option<f64>,
    /// The measured value.
    pub ours: f64,
    /// How many trials `ours` rests on, if it is a share or a mean of them.
    pub trials: Option<usize>,
    /// The 95% confidence interval of `ours`.
    pub interval: Option<[f64; 2]>,
    /// What `ours` has to reach.
    pub target: Target,
}

/// What a figure has to reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// This value or more.
    AtLeast(f64),
    /// This value or less.
    AtMost(f64),
    /// A value, give or take a tolerance.
    Near {
        /// The value.
        value: f64,
        /// The greatest difference that holds.
        tolerance: f64,
    },
}

impl Figure {
    /// A value with no interval, such as a count.
    pub fn new(label: impl Into<String>, ours: f64, target: Target) -> Self {
        Self {
            label: label.into(),
            published: None,
            rerun: None,
            ours,
            trials: None,
            interval: None,
            target,
        }
    }

    /// `hits` as a percentage of `trials`, with Wilson's interval.
    pub fn share(label: impl Into<String>, hits: usize, trials: usize, target: Target) -> Self {
        let (share, prior) = (hits as f64 / trials as f64, Z_95 * Z_95 / trials as f64);
        let radius = (prior * (share * (1.0 - share) + prior / 4.0)).sqrt();
        let ends =
            [-radius, radius].map(|offset| 100.0 * (share + prior / 2.0 + offset) / (1.0 + prior));
        Self::new(label, 100.0 * share, target).within(trials, ends)
    }

    /// The mean of `samples`, with the normal approximation's interval.
    pub fn mean(label: impl Into<String>, samples: &[f64], target: Target) -> Self {
        let count = samples.len() as f64;
        let mean = samples.iter().sum::<f64>() / count;
        let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
        let radius = Z_95 * (squares / (count - 1.0) / count).sqrt();
        Self::new(label, mean, target).within(samples.len(), [mean - radius, mean + radius])
    }

    /// Adds the number of trials and the interval.
    pub fn within(self, trials: usize, interval: [f64; 2]) -> Self {
        Self {
            trials: Some(trials),
            interval: Some(interval),
            ..self
        }
    }

    /// Adds the published value.
    pub fn published(self, value: f64) -> Self {
        Self {
            published: Some(value),
            ..self
        }
    }

    /// Adds the value of the published rule or a baseline on the same data.
    pub fn rerun(self, value: f64) -> Self {
        Self {
            rerun: Some(value),
            ..self
        }
    }

    /// Whether the measured value meets its target.
    pub fn holds(&self) -> bool {
        match self.target {
            Target::AtLeast(least) => self.ours >= least,
            Target::AtMost(most) => self.ours <= most,
            Target::Near { value, tolerance } => (self.ours - value).abs() <= tolerance,
        }
    }
}

impl Target {
    /// The value aimed at.
    pub fn value(self) -> f64 {
        match self {
            Self::AtLeast(value) | Self::AtMost(value) | Self::Near { value, .. } => value,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::AtLeast(least) => write!(f, ">= {}", shown(least)),
            Self::AtMost(most) => write!(f, "<= {}", shown(most)),
            Self::Near { value, tolerance } => {
                write!(f, "{} +- {}", shown(value), shown(tolerance))
            }
        }
    }
}

/// `value` to about four digits.
pub(crate) fn shown(value: f64) -> String {
    let decimals = match value.abs() {
        size if size >= 1000.0 || size.fract() == 0.0 => 0,
        1.0.. => 2,
        _ => 3,
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANY: Target = Target::AtLeast(0.0);

    #[test]
    fn a_figure_holds_only_on_its_target() {
        let holds = |target| {
            [3.5, 4.0, 5.0, 6.5, f64::NAN].map(|ours| Figure::new("", ours, target).holds())
        };
        assert_eq!(
            holds(Target::Near {
                value: 5.0,
                tolerance: 1.0
            }),
            [false, true, true, false, false]
        );
        assert_eq!(
            holds(Target::AtLeast(5.0)),
            [false, false, true, true, false]
        );
        assert_eq!(
            holds(Target::AtMost(4.0)),
            [true, true, false, false, false]
        );
    }

    #[test]
    fn intervals_are_the_textbook_ones() {
        let ends = |figure: Figure| figure.interval.unwrap().map(shown);
        assert_eq!(ends(Figure::share("", 50, 100, ANY)), ["40.38", "59.62"]);
        assert_eq!(ends(Figure::mean("", &[4.0, 6.0], ANY)), ["3.04", "6.96"]);
    }
}
