//! Cells that are fitted to the data.

use rayon::prelude::*;

use super::circuit::first_highest;
use super::{Competition, MAX_CELLS, Tag};
use crate::{Error, Generator, Kernel};

const MAX_INPUTS: usize = 1 << 14;
const MAX_WEIGHTS: usize = 1 << 26;
const MAX_ROUNDS: usize = 20;
/// The length of a cell's weights. A score is then below `2^13 * 255 * sqrt(MAX_INPUTS)`, 2^28.
const LENGTH: f64 = 8192.0;

/// A hash whose cells point at clusters of the data, after BioHash (Ryali, Hopfield, Grinberg and
/// Krotov, 2020). It has no hardware.
///
/// Training is spherical k-means on the samples less their mean. A cell's score is
/// `w . (x - mean)` in integers, and the k highest scores are the tag, ties to the lowest cell.
///
/// ```
/// use kenyon_golden::fly::LearnedCells;
///
/// let samples = [[200, 0, 0], [190, 9, 0], [0, 0, 200], [0, 9, 190]];
/// let cells = LearnedCells::train(&samples, 2, 1, 0)?;
/// assert_eq!(cells.tag(&samples[0])?, cells.tag(&samples[1])?);
/// assert_ne!(cells.tag(&samples[0])?, cells.tag(&samples[2])?);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LearnedCells {
    mean: Vec<u8>,
    weights: Vec<i16>,
    winners: usize,
}

impl LearnedCells {
    /// Fits `cells` cells, each started on a sample that `seed` picks, until no sample changes
    /// its cell or for 20 rounds.
    ///
    /// # Errors
    /// If there are no samples, their lengths differ, or a size is outside its limits.
    pub fn train<S: AsRef<[u8]> + Sync>(
        samples: &[S],
        cells: usize,
        winners: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let inputs = samples.first().ok_or(Error::NoSamples)?.as_ref().len();
        check_sizes(inputs, cells, winners)?;
        let mut totals = vec![0; inputs];
        for sample in samples {
            Error::check_length("inputs", inputs, sample.as_ref().len())?;
            for (total, &byte) in totals.iter_mut().zip(sample.as_ref()) {
                *total += usize::from(byte);
            }
        }
        let rounded = |total: usize| ((total + samples.len() / 2) / samples.len()) as u8;
        let mut learned = Self {
            mean: totals.into_iter().map(rounded).collect(),
            weights: vec![0; cells * inputs],
            winners,
        };

        let mut starts = Vec::from_iter(samples);
        Generator::new(seed).shuffle(&mut starts);
        learned.point_at(starts.into_iter().cycle().zip(0..cells));
        let mut owners = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let owner = |sample: &S| first_highest(&learned.scores(sample.as_ref()));
            let nearest: Vec<_> = samples.par_iter().map(owner).collect();
            if nearest == owners {
                break;
            }
            owners = nearest;
            learned.point_at(samples.iter().zip(owners.iter().copied()));
        }
        Ok(learned)
    }

    /// Restores trained cells from their [`mean`](Self::mean) and [`weights`](Self::weights).
    ///
    /// # Errors
    /// If the sizes do not agree or are outside their limits, or a cell's weights are far longer
    /// than training makes them.
    pub fn new(mean: Vec<u8>, weights: Vec<i16>, winners: usize) -> Result<Self, Error> {
        let cells = weights.len().div_ceil(mean.len().max(1));
        check_sizes(mean.len(), cells, winners)?;
        Error::check_length("weights", cells * mean.len(), weights.len())?;
        for cell in weights.chunks_exact(mean.len()) {
            let total = cell
                .iter()
                .map(|weight| usize::from(weight.unsigned_abs()))
                .sum();
            Error::check_range("the total size of a cell's weights", total, 0..=1 << 23)?;
        }
        Ok(Self {
            mean,
            weights,
            winners,
        })
    }

    /// What is taken from every sample.
    pub fn mean(&self) -> &[u8] {
        &self.mean
    }

    /// A row for each cell, with a weight for each input.
    pub fn weights(&self) -> &[i16] {
        &self.weights
    }

    /// The winning cells.
    ///
    /// # Errors
    /// If the sample does not have a byte for each input.
    pub fn tag(&self, sample: &[u8]) -> Result<Tag, Error> {
        Error::check_length("inputs", self.mean.len(), sample.len())?;
        Ok(Competition::Overall.winners(&self.scores(sample), self.winners))
    }

    fn centred(&self, sample: &[u8]) -> Vec<i16> {
        let less_mean = |(&byte, &mean)| i16::from(byte) - i16::from(mean);
        sample.iter().zip(&self.mean).map(less_mean).collect()
    }

    /// Each cell's score, plus 2^31.
    fn scores(&self, sample: &[u8]) -> Vec<u32> {
        let centred = self.centred(sample);
        let mut scores = Vec::with_capacity(self.weights.len() / centred.len());
        Kernel::best().run(
            #[inline(always)]
            || {
                for cell in self.weights.chunks_exact(centred.len()) {
                    let mut score = i32::MIN;
                    for (&weight, &input) in cell.iter().zip(&centred) {
                        score = score.wrapping_add(i32::from(weight) * i32::from(input));
                    }
                    scores.push(score.cast_unsigned());
                }
            },
        );
        scores
    }

    /// Turns each cell to the mean direction of its samples. One with none stays as it is.
    fn point_at<'s, S: AsRef<[u8]> + 's>(&mut self, members: impl Iterator<Item = (&'s S, usize)>) {
        let inputs = self.mean.len();
        let mut directions = vec![0.0; self.weights.len()];
        for (sample, cell) in members {
            let centred = self.centred(sample.as_ref());
            let square: i32 = centred.iter().map(|&input| i32::from(input).pow(2)).sum();
            let scale = f64::from(square.max(1)).sqrt().recip();
            for (total, input) in directions[cell * inputs..].iter_mut().zip(centred) {
                *total += f64::from(input) * scale;
            }
        }
        let cells = self.weights.chunks_exact_mut(inputs);
        for (cell, direction) in cells.zip(directions.chunks_exact(inputs)) {
            let length = direction.iter().map(|part| part * part).sum::<f64>().sqrt();
            if length > 0.0 {
                for (weight, part) in cell.iter_mut().zip(direction) {
                    *weight = (part / length * LENGTH).round() as i16;
                }
            }
        }
    }
}

fn check_sizes(inputs: usize, cells: usize, winners: usize) -> Result<(), Error> {
    Error::check_range("`inputs`", inputs, 1..=MAX_INPUTS)?;
    Error::check_range("`cells`", cells, 1..=MAX_CELLS.min(MAX_WEIGHTS / inputs))?;
    Error::check_range("`winners`", winners, 1..=cells)
}
