//! How well a choice does on samples that it was not fitted to.

use std::ops::Range;

use rayon::prelude::*;

use super::corpus::Rows;
use super::fit::{Effort, Encoded, Recipe};
use super::gradient::{score_unit, softmax};
use super::{Options, VALIDATION_STREAM};
use crate::classifier::{Encoder, Encoding};
use crate::{Dim, Error, Generator};

/// The samples are cut into this many folds.
const FOLDS: usize = 4;

/// Folds are held out in turn until this many samples have been.
const ENOUGH_HELD_OUT: usize = 2000;

/// With more weights than this, a fit is slow enough that one fold must do.
const WEIGHTS_FOR_ONE_FOLD: usize = 1 << 17;

/// A cap on the rows never leaves the average class fewer than this.
const ROWS_PER_CLASS: usize = 16;

/// A trial's fit is short: it has only to rank the choices.
const TRIAL_EFFORT: Effort = Effort {
    epochs: 5,
    min_steps: 100,
};

/// Losses this close count as equal: it is what one error in 10,000 makes.
const NEGLIGIBLE_LOSS: f64 = 2e-4;

/// Larger models are tried at this dimension, which ranks the choices in a fraction of the time.
const LARGEST_TRIAL_DIM: usize = 4096;

/// The dimension of trials.
pub(super) fn trial_dim(options: &Options) -> Dim {
    Dim::new(options.dim.get().min(LARGEST_TRIAL_DIM)).unwrap_or(options.dim)
}

/// The first rows of a corpus, and the folds of them that are held out.
pub(super) struct Validation<'a> {
    pub rows: Rows<'a>,
    pub dim: Dim,
    folds: Vec<Range<usize>>,
    seed: u64,
}

impl<'a> Validation<'a> {
    /// A validation on about `most` of `rows`, or none if no class has a sample to spare.
    pub fn new(rows: Rows<'a>, most: usize, options: &Options) -> Option<Self> {
        let dim = trial_dim(options);
        let rows = rows.first(most.max(ROWS_PER_CLASS * rows.classes));
        // Each class's first sample is never held out, so every fit knows every class.
        let spare = rows.samples.len() - rows.classes;
        let edge = |fold: usize| rows.classes + spare * fold / FOLDS;
        let wanted = match rows.classes * dim.get() {
            ..=WEIGHTS_FOR_ONE_FOLD => ENOUGH_HELD_OUT,
            _ => 1,
        };
        let folds: Vec<_> = (0..FOLDS)
            .map(|fold| edge(fold)..edge(fold + 1))
            .filter(|fold| !fold.is_empty() && fold.start < edge(0) + wanted)
            .collect();
        (!folds.is_empty()).then_some(Self {
            rows,
            dim,
            folds,
            seed: options.seed,
        })
    }

    /// The rows that are held out in turn.
    pub fn folds(&self) -> impl Iterator<Item = Range<usize>> {
        self.folds.iter().cloned()
    }

    /// The vectors of `rows`, which are this validation's or made from them.
    pub fn encode<'r>(&self, rows: Rows<'r>, encoding: Encoding) -> Result<Encoded<'r>, Error> {
        Encoded::new(rows, Encoder::new(self.dim, self.seed, encoding)?)
    }

    /// Grades `recipe` on `encoded`.
    pub fn grade(&self, encoded: &Encoded<'_>, recipe: Recipe) -> Result<Grade, Error> {
        self.grade_folds(recipe, |fold| self.scores(encoded, fold, recipe))
    }

    /// Grades the [`scores`](Self::scores) that `scores_of` gives for each fold.
    pub fn grade_folds(
        &self,
        recipe: Recipe,
        scores_of: impl Fn(usize) -> Result<Vec<u32>, Error> + Sync + Send,
    ) -> Result<Grade, Error> {
        let folds = (0..self.folds.len()).into_par_iter();
        let scores = folds
            .map(scores_of)
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let labels = self.folds().flat_map(|fold| &self.rows.labels[fold]);
        let held_out: Vec<_> = scores
            .chunks(self.rows.classes)
            .zip(labels.copied())
            .collect();
        Ok(Grade::new(&held_out, score_unit(self.dim, recipe.bits)))
    }

    /// Each class's score for each row of a fold, after a fit to the other rows.
    pub fn scores(
        &self,
        encoded: &Encoded<'_>,
        fold: usize,
        recipe: Recipe,
    ) -> Result<Vec<u32>, Error> {
        let (fold, classes) = (self.folds[fold].clone(), self.rows.classes);
        // Every trial draws the same numbers, so that luck cancels when two are compared.
        let generator = &mut Generator::stream(self.seed, VALIDATION_STREAM);
        let weights = encoded.fit(fold.clone(), recipe, TRIAL_EFFORT, generator, |_, _| ())?;
        let mut scores = vec![0; fold.len() * classes];
        for (scores, query) in scores.chunks_mut(classes).zip(&encoded.queries[fold]) {
            weights.planes.score(query.words(), scores);
        }
        Ok(scores)
    }
}

/// The result of a trial.
#[derive(Clone, Debug)]
pub(super) struct Grade {
    /// Each held-out sample's Brier score, at the temperature that makes their mean least. It tells
    /// choices apart that make equally many errors.
    losses: Vec<f64>,
    pub accuracy: f64,
}

impl Grade {
    /// The grade of scores with their true labels, where `unit` makes a score a logit.
    fn new(held_out: &[(&[u32], usize)], unit: f32) -> Self {
        const RATIO: f32 = 1.3;
        const MAX_STEPS: usize = 8;
        let mut scale = 2.0 * unit;
        let mut losses = brier_scores(held_out, scale);
        for ratio in [RATIO, 1.0 / RATIO] {
            for _ in 0..MAX_STEPS {
                let next = brier_scores(held_out, scale * ratio);
                if mean(&next) >= mean(&losses) {
                    break;
                }
                (scale, losses) = (scale * ratio, next);
            }
        }
        let right = held_out.iter().filter(|(scores, label)| {
            (0..scores.len()).min_by_key(|&class| scores[class]) == Some(*label)
        });
        let accuracy = right.count() as f64 / held_out.len() as f64;
        Self { losses, accuracy }
    }

    fn loss(&self) -> f64 {
        mean(&self.losses)
    }

    /// The standard error of the difference between two losses on the same samples.
    fn standard_error(&self, other: &Self) -> f64 {
        let difference = self.loss() - other.loss();
        let square = |(a, b): (&f64, &f64)| (a - b - difference) * (a - b - difference);
        let squares: f64 = self.losses.iter().zip(&other.losses).map(square).sum();
        squares.sqrt() / self.losses.len() as f64
    }
}

/// By how much a later candidate must beat an earlier one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Lead {
    /// More than luck explains: one standard error.
    Significant,
    /// Three standard errors.
    Decisive,
    /// This share of its loss.
    Share(f64),
}

impl Lead {
    /// The index of the first of `grades` that the best does not beat by this lead.
    pub fn winner(self, grades: &[Grade]) -> usize {
        let Some(best) = grades.iter().min_by(|a, b| a.loss().total_cmp(&b.loss())) else {
            return 0;
        };
        let holds = |grade: &Grade| {
            let lead = match self {
                Self::Significant => grade.standard_error(best),
                Self::Decisive => 3.0 * grade.standard_error(best),
                Self::Share(share) => share * best.loss(),
            };
            grade.loss() <= best.loss() + lead + NEGLIGIBLE_LOSS
        };
        grades.iter().position(holds).unwrap_or(0)
    }
}

/// For each sample, the squared distance from the softmax of its scores to its label's indicator.
fn brier_scores(held_out: &[(&[u32], usize)], scale: f32) -> Vec<f64> {
    let mut shares = vec![0.0; held_out[0].0.len()];
    let brier_score = |&(scores, label): &(&[u32], usize)| {
        softmax(scores, scale, &mut shares);
        shares[label] -= 1.0;
        f64::from(shares.iter().map(|error| error * error).sum::<f32>())
    };
    held_out.iter().map(brier_score).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
