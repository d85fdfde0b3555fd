//! Which way a batch of queries moves the class vectors.
//!
//! Errors are rounded to integers, so that a batch is summed in 16-bit vector lanes.

use super::Method;
use super::fit::Recipe;
use crate::classifier::planes::Planes;
use crate::{Dim, Generator, Hypervector, Kernel};

/// The most samples in a batch. Their errors, of at most [`WHOLE_ERROR`] each, must fit 16 bits.
pub(super) const MAX_BATCH: usize = 256;

/// An error of probability 1, as an integer. Rounding can at most double a sum of errors.
const WHOLE_ERROR: i16 = 63;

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
pub(super) struct Critic {
    method: Method,
    scale: f32,
    scores: Vec<u32>,
    shares: Vec<f32>,
    errors: Vec<(usize, i16)>,
}

impl Critic {
    pub fn new(dim: Dim, classes: usize, recipe: Recipe) -> Self {
        Self {
            method: recipe.method,
            scale: recipe.sharpness * score_unit(dim, recipe.bits),
            scores: vec![0; classes],
            shares: vec![0.0; classes],
            errors: Vec::new(),
        }
    }

    pub fn errors(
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
                let push = (share * f32::from(WHOLE_ERROR) + dither) as i16;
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
pub(super) struct Sums {
    dim: Dim,
    /// By class and dimension, the sum of the weights of the queries with a 1 there.
    ones: Vec<[i16; 16]>,
    /// By class, the sum of all the weights.
    totals: Vec<i16>,
}

impl Sums {
    pub fn new(dim: Dim, classes: usize) -> Self {
        Self {
            dim,
            ones: vec![[0; 16]; classes * dim.words() * 4],
            totals: vec![0; classes],
        }
    }

    pub fn add(&mut self, query: &[u64], weights: &[(usize, i16)]) {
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
    pub fn drain_into(&mut self, values: &mut [f32]) {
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
pub(super) struct Noise {
    mask: Vec<u64>,
    last_word_mask: u64,
}

impl Noise {
    const PLACES: usize = 2048;

    pub fn new(dim: Dim, share: f32, generator: &mut Generator) -> Self {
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

    pub fn corrupt(&self, clean: &Hypervector, noisy: &mut [u64], generator: &mut Generator) {
        let flips = &self.mask[generator.below(Self::PLACES)..];
        for ((noisy, clean), flips) in noisy.iter_mut().zip(clean.words()).zip(flips) {
            *noisy = clean ^ flips;
        }
        noisy[noisy.len() - 1] &= self.last_word_mask;
    }
}
