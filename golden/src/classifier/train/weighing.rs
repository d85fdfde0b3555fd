//! Weights that quieten the features which say little about the label.
//!
//! An encoder treats all features alike, so those that are only noise drown the others.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::candidates::Shape;
use super::corpus::{Corpus, Rows};
use super::fit::Recipe;
use super::importance::{Example, importances};
use super::validation::{Grade, Lead, Validation};
use super::{Choice, Family, Input, Options};
use crate::Error;
use crate::classifier::Curve;

/// The most rows that weights are learned and judged on.
const ROWS: usize = 4000;

/// The periods that each choice is tried with, in standard deviations.
const PERIODS: [f64; 2] = [5.5, 10.0];

/// Added to each feature's standard deviation, so that one which is seldom lit is not blown up.
const LEAST_DEVIATION: f64 = 8.0;

/// A weight for each byte of a sample, in 255ths.
///
/// They belong to preparing data, like a column's scale: an encoder sees only the weighted bytes.
///
/// ```
/// let mut sample = [200, 200, 200];
/// kenyon_golden::classifier::FeatureWeights(vec![255, 128, 0]).apply(&mut sample);
/// assert_eq!(sample, [200, 100, 0]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FeatureWeights(pub Vec<u8>);

impl FeatureWeights {
    /// The weights that help [`train`](super::train) with the same arguments, if on a validation
    /// split any clearly do. Only a periodic projection of features is given weights.
    ///
    /// # Errors
    /// As for [`train`](super::train).
    pub fn learn<S: AsRef<[u8]>>(
        samples: &[S],
        labels: &[usize],
        classes: usize,
        options: &Options,
    ) -> Result<Option<Self>, Error> {
        let periodic = [Choice::Any, Choice::Family(Family::Periodic)].contains(&options.encoder);
        if options.input != Input::Features || !periodic {
            return Ok(None);
        }
        let corpus = Corpus::new(samples, labels, classes, options)?;
        let Some(validation) = Validation::new(corpus.rows(), ROWS, options) else {
            return Ok(None);
        };
        let merits = |held_out| Merits::of(validation.rows, held_out, options.seed);
        // Each fold is judged by weights that never saw it.
        let by_fold: Vec<Merits> = validation.folds().map(merits).collect();
        let trials: Vec<(Emphasis, f64)> = (Emphasis::ALL.into_iter())
            .flat_map(|emphasis| PERIODS.map(|period| (emphasis, period)))
            .collect();
        let grade = |&(emphasis, period): &(Emphasis, f64)| {
            let weights = |fold: usize| by_fold[fold].weights(emphasis);
            grade(&validation, weights, period, Recipe::first(options))
        };
        let grades: Vec<Grade> = trials.par_iter().map(grade).collect::<Result<_, _>>()?;
        let winner = |lead: Lead| trials[lead.winner(&grades)].0;
        // Weights also fit the quirks of these rows' writers, speakers or sensors, which folds of
        // the same rows cannot show. So a slight gain is not enough.
        let helps = winner(Lead::Decisive) != Emphasis::None;
        Ok(helps.then(|| merits(0..0).weights(winner(Lead::Significant))))
    }

    /// Makes each byte `(byte * weight + 127) / 255`, rounded down.
    pub fn apply(&self, sample: &mut [u8]) {
        for (byte, &weight) in sample.iter_mut().zip(&self.0) {
            *byte = ((u16::from(*byte) * u16::from(weight) + 127) / 255) as u8;
        }
    }
}

/// Grades a periodic projection of the rows under each fold's `weights`.
fn grade(
    validation: &Validation<'_>,
    weights: impl Fn(usize) -> FeatureWeights + Sync,
    period: f64,
    recipe: Recipe,
) -> Result<Grade, Error> {
    let shape = Shape {
        curve: Curve::Linear,
        windows: 1,
        period: Some(period),
    };
    validation.grade_folds(recipe, |fold| {
        let (weights, mut bytes) = (weights(fold), validation.rows.samples.concat());
        let features = weights.0.len();
        bytes
            .chunks_mut(features)
            .for_each(|sample| weights.apply(sample));
        let samples: Vec<&[u8]> = bytes.chunks(features).collect();
        let rows = Rows {
            samples: &samples,
            ..validation.rows
        };
        let encoded = validation.encode(rows, shape.scaled_to(&samples, validation.dim.words()))?;
        validation.scores(&encoded, fold, recipe)
    })
}

/// How a feature's spread is made to follow its importance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Emphasis {
    None,
    Root,
    Linear,
}

impl Emphasis {
    const ALL: [Self; 3] = [Self::None, Self::Root, Self::Linear];
}

/// What some rows show about each feature.
struct Merits {
    importances: Vec<f64>,
    deviations: Vec<f64>,
}

impl Merits {
    fn of(rows: Rows<'_>, held_out: Range<usize>, seed: u64) -> Self {
        let examples: Vec<Example<'_>> = (0..held_out.start)
            .chain(held_out.end..rows.samples.len())
            .map(|row| (rows.samples[row], rows.labels[row]))
            .collect();
        let deviation = |feature: usize| {
            let values = examples.iter().map(|(bytes, _)| u64::from(bytes[feature]));
            let (sum, squares) = values.fold((0, 0), |(sum, squares), value| {
                (sum + value, squares + value * value)
            });
            let count = examples.len() as u64;
            ((count * squares - sum * sum) as f64).sqrt() / count as f64
        };
        Self {
            importances: importances(&examples, rows.classes, seed),
            deviations: (0..rows.samples[0].len()).map(deviation).collect(),
        }
    }

    fn weights(&self, emphasis: Emphasis) -> FeatureWeights {
        let weight = |(importance, deviation): (&f64, &f64)| match emphasis {
            Emphasis::None => 1.0,
            Emphasis::Root => importance.sqrt() / (deviation + LEAST_DEVIATION),
            Emphasis::Linear => importance / (deviation + LEAST_DEVIATION),
        };
        let weights: Vec<f64> = (self.importances.iter().zip(&self.deviations))
            .map(weight)
            .collect();
        let largest = weights.iter().copied().fold(0.0, f64::max);
        // A forest with no split gives no reason to prefer a feature.
        let share = |weight: &f64| if largest > 0.0 { weight / largest } else { 1.0 };
        let byte = |weight| (255.0 * share(weight)).round() as u8;
        FeatureWeights(weights.iter().map(byte).collect())
    }
}
