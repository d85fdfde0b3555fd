//! The textbook learner, which forgets.

use super::circuit::first_highest;
use super::{MAX_CELLS, MAX_CLASSES};
use crate::{Error, Kernel};

const MAX_WEIGHTS: usize = 1 << 26;

/// The multiclass perceptron, to compare the associative rule with. It has no hardware.
///
/// It predicts the class with the highest `w . x + b`. After a mistake the true class gains
/// `(x, 1)` and the predicted class loses it, which is how new classes wear down old ones.
///
/// ```
/// use kenyon_golden::fly::Perceptron;
///
/// let mut perceptron = Perceptron::new(2, 2)?;
/// assert_eq!(perceptron.learn(&[0, 9], 1)?, 0);
/// assert_eq!(perceptron.classify(&[0, 9])?, 1);
/// assert_eq!(perceptron.weights(), [0, -9, -1, 0, 9, 1]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Perceptron {
    inputs: usize,
    weights: Vec<i32>,
}

impl Perceptron {
    /// A perceptron whose weights are all 0.
    ///
    /// # Errors
    /// If either size is 0 or too large.
    pub fn new(inputs: usize, classes: usize) -> Result<Self, Error> {
        Error::check_range("`inputs`", inputs, 1..=MAX_CELLS)?;
        Error::check_range(
            "`classes`",
            classes,
            1..=MAX_CLASSES.min(MAX_WEIGHTS / inputs),
        )?;
        let weights = vec![0; (inputs + 1) * classes];
        Ok(Self { inputs, weights })
    }

    /// A row for each class: its weights, then its bias. They saturate at 32 bits.
    pub fn weights(&self) -> &[i32] {
        &self.weights
    }

    /// The class with the highest score, and of several the lowest.
    ///
    /// # Errors
    /// If the sample does not have a byte for each input.
    pub fn classify(&self, sample: &[u8]) -> Result<usize, Error> {
        Error::check_length("inputs", self.inputs, sample.len())?;
        let mut scores = Vec::new();
        Kernel::best().run(
            #[inline(always)]
            || {
                for row in self.weights.chunks_exact(self.inputs + 1) {
                    let mut score = i64::from(row[self.inputs]);
                    for (&weight, &byte) in row.iter().zip(sample) {
                        score += i64::from(weight) * i64::from(byte);
                    }
                    scores.push(score);
                }
            },
        );
        Ok(first_highest(&scores))
    }

    /// Learns that the sample belongs to `class`, and gives the prediction from before.
    ///
    /// # Errors
    /// If the sample has the wrong length, or there is no such class.
    pub fn learn(&mut self, sample: &[u8], class: usize) -> Result<usize, Error> {
        let width = self.inputs + 1;
        Error::check_range("the class", class, 0..=self.weights.len() / width - 1)?;
        let predicted = self.classify(sample)?;
        if predicted != class {
            for (row, sign) in [(class, 1), (predicted, -1)] {
                let row = &mut self.weights[row * width..][..width];
                for (weight, &byte) in row.iter_mut().zip(sample.iter().chain(&[1])) {
                    *weight = weight.saturating_add(sign * i32::from(byte));
                }
            }
        }
        Ok(predicted)
    }
}
