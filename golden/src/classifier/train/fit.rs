//! Class vectors from encoded samples: bundling, perceptron and softmax.
//!
//! Weights are floats from -1 to 1, but every prediction is made with their quantised planes, so
//! training sees the errors of the deployed model. Sums over samples are integers, and floats meet
//! only in a fixed order, so every machine gets the same bits.

use super::Method;
use crate::Kernel;
use crate::classifier::planes::Planes;
use crate::{Dim, Generator, Hypervector};

/// The most samples in a step. Their errors, of at most [`WHOLE_ERROR`] each, must fit 16 bits.
const MAX_BATCH: usize = 256;

/// An error of probability 1, as an integer.
const WHOLE_ERROR: i16 = 127;

/// A labelled query.
pub(super) type Example<'a> = (&'a Hypervector, usize);

/// How class vectors are to be fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Recipe {
    pub method: Method,
    pub bits: u8,
    /// The softmax's logits are this times the dot product over `sqrt(D)`. Less asks for a wider margin.
    pub sharpness: f32,
    /// The share of each query's bits that softmax training flips, against overfitting.
    pub noise: f32,
}

/// How long to fit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    pub epochs: usize,
    /// Few samples get more epochs, up to this many steps.
    pub min_steps: usize,
}

/// Class vectors, while they are fitted and afterwards.
pub(super) struct Weights {
    dim: Dim,
    bits: u8,
    values: Vec<f32>,
    /// The values, quantised.
    pub levels: Vec<u8>,
    pub planes: Planes,
}

impl Weights {
    /// Fits `classes` class vectors to `examples`, telling `progress` the steps done and in all.
    pub fn fit(
        dim: Dim,
        classes: usize,
        examples: &[Example<'_>],
        recipe: Recipe,
        effort: Effort,
        generator: &mut Generator,
        mut progress: impl FnMut(usize, usize),
    ) -> Self {
        let mut weights = Self {
            dim,
            bits: recipe.bits,
            values: vec![0.0; classes * dim.get()],
            levels: vec![0; classes * dim.get()],
            planes: Planes::zeros(dim, classes, recipe.bits),
        };
        let mut sums = Sums::new(dim, classes);
        if recipe.method != Method::Softmax {
            weights.bundle(examples, &mut sums, generator);
        } else {
            weights
                .values
                .fill_with(|| (generator.uniform() as f32 - 0.5) * 0.02);
        }
        weights.quantise();
        if recipe.method == Method::Bundle {
            return weights;
        }

        let batch = (examples.len() / 16)
            .clamp(32, MAX_BATCH)
            .min(examples.len());
        let steps = (effort.epochs * examples.len() / batch).max(effort.min_steps);
        let noise = Noise::new(dim, recipe.noise, generator);
        let mut critic = Critic::new(dim, classes, recipe);
        let mut optimiser = Adam::new(weights.values.len());
        let mut order = examples.to_vec();
        let mut next = order.len();
        let mut query = vec![0; dim.words()];
        let mut gradient = vec![0.0; weights.values.len()];
        let first_rate = 2.0 / (steps as f32).sqrt();
        for step in 0..steps {
            for _ in 0..batch {
                if next == order.len() {
                    generator.shuffle(&mut order);
                    next = 0;
                }
                let (clean, label) = order[next];
                next += 1;
                noise.corrupt(clean, &mut query, generator);
                sums.add(
                    &query,
                    critic.errors(&weights.planes, &query, label, generator),
                );
            }
            gradient.fill(0.0);
            sums.drain_into(&mut gradient);
            let rate = first_rate * (steps - step) as f32 / steps as f32;
            optimiser.step(&mut weights.values, &gradient, rate);
            weights.quantise();
            progress(step + 1, steps);
        }
        weights
    }

    /// Makes each class the sum of its examples, scaled so that all classes have the same length.
    fn bundle(&mut self, examples: &[Example<'_>], sums: &mut Sums, generator: &mut Generator) {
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
            let scale = 0.4 / power.sqrt();
            for value in values {
                *value = (*value * scale).clamp(-1.0, 1.0);
            }
        }
    }

    /// Cuts the range from -1 to 1 into `2^bits` equal levels.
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

/// What turns a score into the dot product of query and class vector over `sqrt(D)`, but for a
/// constant and the sign.
pub(super) fn score_unit(dim: Dim, bits: u8) -> f32 {
    2.0 / f32::from((1u8 << bits) - 1) / (dim.get() as f32).sqrt()
}

/// Replaces `shares` by the softmax of `-scale * scores`.
pub(super) fn softmax(scores: &[u32], scale: f32, shares: &mut [f32]) {
    let least = scores.iter().copied().min().unwrap_or(0);
    let mut total = 0.0;
    for (share, score) in shares.iter_mut().zip(scores) {
        let logit = scale * (score - least) as f32;
        *share = if logit < 10.0 {
            libm::expf(-logit)
        } else {
            0.0
        };
        total += *share;
    }
    for share in shares {
        *share /= total;
    }
}

/// Says which classes a query should pull or push, and how hard.
struct Critic {
    method: Method,
    scale: f32,
    scores: Vec<u32>,
    shares: Vec<f32>,
    errors: Vec<(usize, i16)>,
}

impl Critic {
    fn new(dim: Dim, classes: usize, recipe: Recipe) -> Self {
        Self {
            method: recipe.method,
            scale: recipe.sharpness * score_unit(dim, recipe.bits),
            scores: vec![0; classes],
            shares: vec![0.0; classes],
            errors: Vec::new(),
        }
    }

    fn errors(
        &mut self,
        planes: &Planes,
        query: &[u64],
        label: usize,
        generator: &mut Generator,
    ) -> &[(usize, i16)] {
        planes.score(query, &mut self.scores);
        self.errors.clear();
        if self.method == Method::Perceptron {
            let nearest = (0..self.scores.len()).min_by_key(|&class| self.scores[class]);
            self.errors.extend(
                nearest
                    .filter(|&class| class != label)
                    .map(|class| (class, -WHOLE_ERROR)),
            );
        } else {
            softmax(&self.scores, self.scale, &mut self.shares);
            // Rounding at random keeps the mean, and spares most classes any work.
            let dither = generator.uniform() as f32;
            for (class, share) in self.shares.iter().enumerate() {
                let push = (share * f32::from(WHOLE_ERROR / 2) + dither) as i16;
                if push > 0 && class != label {
                    self.errors.push((class, -push));
                }
            }
        }
        let pushed: i16 = self.errors.iter().map(|(_, error)| error).sum();
        if pushed != 0 {
            self.errors.push((label, -pushed));
        }
        &self.errors
    }
}

/// For each class, a weighted sum of a batch's queries, with bit 1 as +1.
struct Sums {
    dim: Dim,
    /// By class and dimension, the sum of the weights of the queries with a 1 there.
    ones: Vec<[i16; 16]>,
    /// By class, the sum of all the weights.
    totals: Vec<i16>,
}

impl Sums {
    fn new(dim: Dim, classes: usize) -> Self {
        Self {
            dim,
            ones: vec![[0; 16]; classes * dim.words() * 4],
            totals: vec![0; classes],
        }
    }

    fn add(&mut self, query: &[u64], weights: &[(usize, i16)]) {
        Kernel::best().run(
            #[inline(always)]
            || {
                for &(class, weight) in weights {
                    self.totals[class] += weight;
                    let blocks = &mut self.ones.as_chunks_mut::<4>().0[class * query.len()..];
                    for (block, word) in blocks.iter_mut().zip(query) {
                        for (quarter, sums) in block.iter_mut().enumerate() {
                            let bits = (word >> (16 * quarter)) as u16;
                            let mut added = *sums;
                            for (lane, sum) in added.iter_mut().enumerate() {
                                let mask = -i16::from(bits & 1 << lane == 1 << lane);
                                *sum = sum.wrapping_add(weight & mask);
                            }
                            *sums = added;
                        }
                    }
                }
            },
        );
    }

    /// Adds the sums to `values`, and starts again from zero.
    fn drain_into(&mut self, values: &mut [f32]) {
        let classes = self
            .ones
            .as_flattened()
            .chunks(self.dim.words() * 64)
            .zip(&self.totals);
        Kernel::best().run(
            #[inline(always)]
            || {
                for (values, (ones, &total)) in values.chunks_mut(self.dim.get()).zip(classes) {
                    for (value, &ones) in values.iter_mut().zip(ones) {
                        *value += 2.0 * f32::from(ones) - f32::from(total);
                    }
                }
            },
        );
        self.ones.fill([0; 16]);
        self.totals.fill(0);
    }
}

/// Random bit flips, read from a random place in one long mask.
struct Noise {
    mask: Vec<u64>,
    last_word_mask: u64,
}

impl Noise {
    const PLACES: usize = 2048;

    fn new(dim: Dim, share: f32, generator: &mut Generator) -> Self {
        let mut mask = vec![0; Self::PLACES + dim.words()];
        for _ in 0..(share * (64 * mask.len()) as f32) as usize {
            let bit = generator.below(64 * mask.len());
            mask[bit / 64] |= 1 << (bit % 64);
        }
        Self {
            mask,
            last_word_mask: dim.last_word_mask(),
        }
    }

    fn corrupt(&self, clean: &Hypervector, noisy: &mut [u64], generator: &mut Generator) {
        let flips = &self.mask[generator.below(Self::PLACES)..];
        for ((noisy, clean), flips) in noisy.iter_mut().zip(clean.words()).zip(flips) {
            *noisy = clean ^ flips;
        }
        noisy[noisy.len() - 1] &= self.last_word_mask;
    }
}

/// Kingma and Ba's optimiser, climbing, with weights kept from -1 to 1.
struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    /// What a gradient of 1 at every step so far would have made of `squares`.
    settled: f32,
}

impl Adam {
    fn new(weights: usize) -> Self {
        Self {
            means: vec![0.0; weights],
            squares: vec![0.0; weights],
            settled: 0.0,
        }
    }

    fn step(&mut self, values: &mut [f32], gradient: &[f32], rate: f32) {
        const MEAN_RATE: f32 = 0.1;
        const SQUARE_RATE: f32 = 0.01;
        self.settled += SQUARE_RATE * (1.0 - self.settled);
        let rate = rate * self.settled.sqrt();
        Kernel::best().run(
            #[inline(always)]
            || {
                let moments = self.means.iter_mut().zip(&mut self.squares);
                for ((value, gradient), (mean, square)) in
                    values.iter_mut().zip(gradient).zip(moments)
                {
                    // The small terms keep both moments out of the subnormal range, which is slow.
                    *mean += MEAN_RATE * (gradient + 1e-9 - *mean);
                    *square += SQUARE_RATE * (gradient * gradient + 1.0 - *square);
                    *value = (*value + rate * *mean / square.sqrt()).clamp(-1.0, 1.0);
                }
            },
        );
    }
}
