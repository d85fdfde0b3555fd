//! Class vectors from encoded samples: bundling, perceptron and softmax.
//!
//! Weights are floats from -1 to 1, but every prediction is made with their quantised planes, so
//! training sees the errors of the deployed model. Sums over samples are integers, and floats meet
//! only in a fixed order, so every machine gets the same bits.

use std::ops::Range;

use super::adam::Adam;
use super::corpus::Rows;
use super::gradient::{Critic, MAX_BATCH, Noise, Sums};
use super::{Method, Options, variants};
use crate::classifier::Encoder;
use crate::classifier::planes::Planes;
use crate::{Dim, Error, Generator, Hypervector, Kernel};

/// Batches are sized for this many steps an epoch, within [`MIN_BATCH`] and [`MAX_BATCH`].
const STEPS_PER_EPOCH: usize = 16;

const MIN_BATCH: usize = 32;

/// Softmax weights start at random within this distance of zero.
const FIRST_SPREAD: f32 = 0.01;

/// The root mean square of a bundled class's weights, so that few are clipped.
const BUNDLE_SPREAD: f32 = 0.4;

/// The values of [`Recipe::noise`] that are tried, the usual one first.
pub(super) const NOISES: [f32; 5] = [0.05, 0.1, 0.2, 0.02, 0.0];

/// Likewise for [`Recipe::sharpness`].
pub(super) const SHARPNESSES: [f32; 4] = [2.5, 1.5, 4.0, 7.0];

/// A labelled query.
type Example<'a> = (&'a Hypervector, usize);

/// How class vectors are to be fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recipe {
    pub method: Method,
    pub bits: u8,
    /// The softmax's logits are this times the dot product over `sqrt(D)`. Less asks for a wider
    /// margin.
    pub sharpness: f32,
    /// The share of each query's bits that are flipped, against overfitting.
    pub noise: f32,
    /// Whether the samples are joined by their [`variants`].
    pub variants: bool,
}

impl Recipe {
    /// The recipe that a search starts from, and that encoders are compared with.
    pub fn first(options: &Options) -> Self {
        let softmax = options.method == Method::Softmax;
        Self {
            method: options.method,
            bits: options.class_bits.unwrap_or(options.max_class_bits),
            sharpness: SHARPNESSES[0],
            noise: if softmax { NOISES[0] } else { 0.0 },
            variants: false,
        }
    }
}

/// How long to fit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    pub epochs: usize,
    /// Few samples get more epochs, up to this many steps.
    pub min_steps: usize,
}

/// Rows and their vectors, ready for any number of fits.
pub(super) struct Encoded<'a> {
    pub rows: Rows<'a>,
    pub encoder: Encoder,
    pub queries: Vec<Hypervector>,
}

impl<'a> Encoded<'a> {
    pub fn new(rows: Rows<'a>, encoder: Encoder) -> Result<Self, Error> {
        let queries = encoder.encode_batch(rows.samples)?;
        Ok(Self {
            rows,
            encoder,
            queries,
        })
    }

    /// Fits class vectors to all rows but `held_out`, telling `progress` the steps done and in all.
    pub fn fit(
        &self,
        held_out: Range<usize>,
        recipe: Recipe,
        effort: Effort,
        generator: &mut Generator,
        progress: impl FnMut(usize, usize),
    ) -> Result<Weights, Error> {
        let kept = (0..held_out.start).chain(held_out.end..self.queries.len());
        let labels: Vec<usize> = kept.clone().map(|row| self.rows.labels[row]).collect();
        let variants = if recipe.variants {
            let samples: Vec<&[u8]> = kept.clone().map(|row| self.rows.samples[row]).collect();
            variants::encode(&self.encoder, &samples, &labels, generator)?
        } else {
            Vec::new()
        };
        let queries = kept.map(|row| &self.queries[row]).chain(&variants);
        let examples: Vec<Example<'_>> = queries.zip(labels.iter().copied().cycle()).collect();

        let mut weights = Weights::zeros(self.encoder.dim(), self.rows.classes, recipe.bits);
        match recipe.method {
            Method::Bundle | Method::Perceptron => weights.bundle(&examples, generator),
            Method::Softmax => weights.scatter(generator),
        }
        weights.quantise();
        if recipe.method != Method::Bundle {
            weights.descend(examples, recipe, effort, generator, progress);
        }
        Ok(weights)
    }
}

/// Class vectors, while they are fitted and afterwards.
pub(super) struct Weights {
    dim: Dim,
    classes: usize,
    bits: u8,
    values: Vec<f32>,
    /// The values, quantised.
    pub levels: Vec<u8>,
    pub planes: Planes,
}

impl Weights {
    fn zeros(dim: Dim, classes: usize, bits: u8) -> Self {
        Self {
            dim,
            classes,
            bits,
            values: vec![0.0; classes * dim.get()],
            levels: vec![0; classes * dim.get()],
            planes: Planes::zeros(dim, classes, bits),
        }
    }

    fn scatter(&mut self, generator: &mut Generator) {
        let draw = || (2.0 * generator.uniform() as f32 - 1.0) * FIRST_SPREAD;
        self.values.fill_with(draw);
    }

    /// Corrects the weights batch by batch, at a rate that falls in a straight line to zero.
    fn descend(
        &mut self,
        mut examples: Vec<Example<'_>>,
        recipe: Recipe,
        effort: Effort,
        generator: &mut Generator,
        mut progress: impl FnMut(usize, usize),
    ) {
        let count = examples.len();
        let batch = (count / STEPS_PER_EPOCH)
            .clamp(MIN_BATCH, MAX_BATCH)
            .min(count);
        let steps = (effort.epochs * count / batch).max(effort.min_steps);
        let first_rate = 2.0 / (steps as f32).sqrt();

        let noise = Noise::new(self.dim, recipe.noise, generator);
        let mut critic = Critic::new(self.dim, self.classes, recipe);
        let mut sums = Sums::new(self.dim, self.classes);
        let mut optimiser = Adam::new(self.values.len());
        let mut query = vec![0; self.dim.words()];
        let mut gradient = vec![0.0; self.values.len()];
        let mut next = count;
        for step in 0..steps {
            for _ in 0..batch {
                if next == count {
                    generator.shuffle(&mut examples);
                    next = 0;
                }
                let (clean, label) = examples[next];
                next += 1;
                noise.corrupt(clean, &mut query, generator);
                sums.add(
                    &query,
                    critic.errors(&self.planes, &query, label, generator),
                );
            }
            gradient.fill(0.0);
            sums.drain_into(&mut gradient);
            let rate = first_rate * (steps - step) as f32 / steps as f32;
            optimiser.step(&mut self.values, &gradient, rate);
            self.quantise();
            progress(step + 1, steps);
        }
    }

    /// Makes each class the sum of its examples, scaled so that all classes have the same length.
    fn bundle(&mut self, examples: &[Example<'_>], generator: &mut Generator) {
        let mut sums = Sums::new(self.dim, self.classes);
        for batch in examples.chunks(MAX_BATCH) {
            for &(query, label) in batch {
                sums.add(query.words(), &[(label, 1)]);
            }
            sums.drain_into(&mut self.values);
        }
        // Sums are whole numbers, so a quarter only settles those that are zero.
        let ties = Hypervector::random(self.dim, generator);
        for values in self.values.chunks_mut(self.dim.get()) {
            for (value, tie) in values.iter_mut().zip(ties.bits()) {
                *value += if tie { 0.25 } else { -0.25 };
            }
            let power = values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32;
            let scale = BUNDLE_SPREAD / power.sqrt();
            for value in values {
                *value = (*value * scale).clamp(-1.0, 1.0);
            }
        }
    }

    /// Rounds to the nearest of `2^bits` levels, of which the ends are -1 and 1.
    fn quantise(&mut self) {
        // Adding 2^23 rounds to a whole number and leaves it in the low bits, which vectorises
        // where a cast does not.
        const ROUNDER: f32 = (1 << 23) as f32;
        let top = f32::from((1u8 << self.bits) - 1);
        Kernel::best().run(
            #[inline(always)]
            || {
                for (level, value) in self.levels.iter_mut().zip(&self.values) {
                    *level = ((value + 1.0) * (top / 2.0) + ROUNDER).to_bits() as u8;
                }
            },
        );
        for (class, levels) in self.levels.chunks(self.dim.get()).enumerate() {
            self.planes.set(class, levels, self.bits);
        }
    }
}
