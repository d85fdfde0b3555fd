//! How well a choice does on samples that it was not fitted to.

use std::ops::Range;

use rayon::prelude::*;

use super::corpus::Corpus;
use super::fit::{Effort, Example, Recipe, Weights, score_unit, softmax};
use crate::{Dim, Generator, Hypervector};

/// The samples are cut into this many folds.
const FOLDS: usize = 4;

/// Folds are held out in turn until this many samples have been.
const ENOUGH_HELD_OUT: usize = 2000;

/// With more weights than this, a fit is slow enough that one fold must do.
const WEIGHTS_FOR_ONE_FOLD: usize = 1 << 17;

/// A trial's fit is short: it has only to rank the choices.
const TRIAL_EFFORT: Effort = Effort {
    epochs: 5,
    min_steps: 100,
};

/// The result of a trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grade {
    /// The Brier score at the best temperature. It tells choices apart that make equally many errors.
    pub loss: f64,
    pub accuracy: f64,
}

/// The first samples of a corpus, and the folds of them that are held out.
pub(super) struct Validation<'a> {
    pub samples: &'a [&'a [u8]],
    labels: &'a [usize],
    classes: usize,
    dim: Dim,
    folds: Vec<Range<usize>>,
    generator: Generator,
}

impl<'a> Validation<'a> {
    /// A validation on about `rows` samples at most, or none if no class has a sample to spare.
    pub fn new(
        corpus: &'a Corpus<'_>,
        rows: usize,
        dim: Dim,
        generator: Generator,
    ) -> Option<Self> {
        // Each class's first sample is never held out, so every fit knows every class.
        let classes = corpus.classes();
        let spare = (corpus.len() - classes).min(rows.max(16 * classes));
        let wanted = match classes * dim.get() {
            ..=WEIGHTS_FOR_ONE_FOLD => ENOUGH_HELD_OUT,
            _ => 1,
        };
        let edge = |fold: usize| classes + spare * fold / FOLDS;
        let folds: Vec<_> = (0..FOLDS)
            .map(|fold| edge(fold)..edge(fold + 1))
            .filter(|fold| !fold.is_empty() && fold.start < classes + wanted)
            .collect();
        (!folds.is_empty()).then(|| Self {
            samples: &corpus.samples[..classes + spare],
            labels: &corpus.labels,
            classes,
            dim,
            folds,
            generator,
        })
    }

    /// Grades `recipe` on `queries`, which are the encoded samples.
    pub fn grade(&self, queries: &[Hypervector], recipe: Recipe) -> Grade {
        let examples: Vec<Example<'_>> = queries.iter().zip(self.labels.iter().copied()).collect();
        let scores_of_fold = |fold: &Range<usize>| {
            let kept = [&examples[..fold.start], &examples[fold.end..]].concat();
            // Every trial draws the same numbers, so that luck cancels when two are compared.
            let generator = &mut self.generator.clone();
            let weights = Weights::fit(
                self.dim,
                self.classes,
                &kept,
                recipe,
                TRIAL_EFFORT,
                generator,
                |_, _| (),
            );
            let mut scores = vec![0; fold.len() * self.classes];
            for (scores, query) in scores.chunks_mut(self.classes).zip(&queries[fold.clone()]) {
                weights.planes.score(query.words(), scores);
            }
            scores
        };
        let scores: Vec<u32> = self
            .folds
            .par_iter()
            .flat_map_iter(scores_of_fold)
            .collect();
        let labels = self
            .folds
            .iter()
            .flat_map(|fold| &self.labels[fold.clone()]);
        let held_out: Vec<(&[u32], usize)> =
            scores.chunks(self.classes).zip(labels.copied()).collect();

        let right = |(scores, label): &&(&[u32], usize)| {
            (0..scores.len()).min_by_key(|&class| scores[class]) == Some(*label)
        };
        let unit = score_unit(self.dim, recipe.bits);
        Grade {
            loss: least_brier_score(&held_out, unit),
            accuracy: held_out.iter().filter(right).count() as f64 / held_out.len() as f64,
        }
    }
}

/// The least Brier score as the softmax's scale climbs or falls from twice `unit`.
fn least_brier_score(held_out: &[(&[u32], usize)], unit: f32) -> f64 {
    const RATIO: f32 = 1.3;
    const MAX_STEPS: usize = 8;
    let first = brier_score(held_out, 2.0 * unit);
    let mut least = first;
    for ratio in [RATIO, 1.0 / RATIO] {
        let (mut scale, mut last) = (2.0 * unit, first);
        for _ in 0..MAX_STEPS {
            scale *= ratio;
            let loss = brier_score(held_out, scale);
            if loss >= last {
                break;
            }
            (last, least) = (loss, least.min(loss));
        }
    }
    least
}

/// The mean squared distance between the softmax of the scores and the true class's indicator.
fn brier_score(held_out: &[(&[u32], usize)], scale: f32) -> f64 {
    let mut shares = vec![0.0; held_out[0].0.len()];
    let mut total = 0.0;
    for &(scores, label) in held_out {
        softmax(scores, scale, &mut shares);
        shares[label] -= 1.0;
        total += f64::from(shares.iter().map(|error| error * error).sum::<f32>());
    }
    total / held_out.len() as f64
}
