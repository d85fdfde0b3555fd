//! The published rules that the default one is measured against. Hardware does not run them.

use rayon::prelude::*;

use super::Factorization;
use super::codebooks::Codebooks;
use super::estimates::{Estimates, Levels, best};
use super::sweeps::{Network, Schedule};
use crate::{Bundler, Dim, Distance, Error, Generator, Hypervector, ItemMemory};

/// A score this many standard deviations of noise under the threshold passes it three times in ten
/// million, so no noise is drawn for it.
const NOISE_REACH: f64 = 5.0;

/// Noisy scores keep this many steps for each unit when they become integer weights.
const WEIGHT_STEPS: f64 = 16.0;

/// How a published resonator updates an estimate from the unbound input `u` and the codebook `X`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PublishedRule {
    /// `sign(X X^T u)`, decoded by the greatest absolute score (Kent, Frady, Sommer and Olshausen,
    /// 2020). Its estimates may settle on the negatives of an even number of factors.
    Classic,
    /// The same with Gaussian noise added to the scores, and those under a threshold set to zero
    /// (Langenegger et al., 2023).
    Stochastic {
        /// The standard deviation of the noise, on the scale of a dot product.
        noise: f64,
        /// The least noisy score that counts, on the same scale.
        threshold: f64,
        /// The seed of the noise, which starts anew for each input.
        seed: u64,
    },
}

impl PublishedRule {
    /// The stochastic rule with the values published for three codebooks of 256 codewords at
    /// `D = 256` (noise 3.5, threshold 34.8), scaled as chance scores are: by `sqrt(D / 256)`.
    pub fn stochastic(dim: Dim, seed: u64) -> Self {
        let scale = libm::sqrt(dim.get() as f64 / 256.0);
        Self::Stochastic {
            noise: 3.5 * scale,
            threshold: 34.8 * scale,
            seed,
        }
    }
}

/// A resonator network with a published rule. Each estimate starts as the sign of its codebook's
/// sum and never restarts. As with the default rule, an answer is solved only once the product of
/// its codewords is near the input.
///
/// ```
/// use kenyon_golden::Dim;
/// use kenyon_golden::resonator::{PublishedResonator, PublishedRule, Settings};
/// use kenyon_golden::resonator::{product, random_codebooks};
///
/// let codebooks = random_codebooks(Dim::new(1500)?, &[20, 20, 20], 1)?;
/// let input = product(&codebooks, &[3, 14, 15]);
/// let accept = Settings::derive(&codebooks)?.accept;
/// let classic = PublishedResonator::new(codebooks, PublishedRule::Classic, 100, accept)?;
/// assert_eq!(classic.factorize(&input)?.factors, [3, 14, 15]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PublishedResonator {
    codebooks: Codebooks,
    starts: Vec<Hypervector>,
    rule: PublishedRule,
    schedule: Schedule,
}

impl PublishedResonator {
    /// A resonator that gives up after `max_sweeps`, and is solved within `accept` of the input.
    ///
    /// # Errors
    /// If the codebooks, `max_sweeps` or `accept` are outside the limits of
    /// [`Resonator::new`](super::Resonator::new), or the noise or threshold is not from 0 to `D`.
    pub fn new(
        codebooks: Vec<ItemMemory>,
        rule: PublishedRule,
        max_sweeps: u32,
        accept: Distance,
    ) -> Result<Self, Error> {
        let codebooks = Codebooks::new(codebooks)?;
        let schedule = Schedule::new(&codebooks, u32::MAX, max_sweeps, accept)?;
        if let PublishedRule::Stochastic {
            noise, threshold, ..
        } = rule
        {
            let dim = codebooks.dim();
            for (what, value) in [("the noise", noise), ("the threshold", threshold)] {
                if !(0.0..=dim.get() as f64).contains(&value) {
                    return Err(Error::NotAScore { what, dim });
                }
            }
        }
        let starts = codebooks.memories().iter().map(superposition).collect();
        Ok(Self {
            codebooks,
            starts,
            rule,
            schedule,
        })
    }

    /// Finds a codeword of each codebook whose product is near `input`.
    ///
    /// # Errors
    /// If `input` has another dimension.
    pub fn factorize(&self, input: &Hypervector) -> Result<Factorization, Error> {
        let seed = match self.rule {
            PublishedRule::Classic => 0,
            PublishedRule::Stochastic { seed, .. } => seed,
        };
        let mut network = Published {
            resonator: self,
            estimates: Estimates::new(&self.codebooks, input)?,
            generator: Generator::new(seed),
        };
        Ok(self.schedule.run(self.codebooks.kernel(), &mut network))
    }

    /// [`factorize`](Self::factorize) for each input, on all cores.
    ///
    /// # Errors
    /// If an input has another dimension.
    pub fn factorize_batch(&self, inputs: &[Hypervector]) -> Result<Vec<Factorization>, Error> {
        inputs
            .par_iter()
            .map(|input| self.factorize(input))
            .collect()
    }
}

fn superposition(codebook: &ItemMemory) -> Hypervector {
    let mut sum = Bundler::new(codebook.dim());
    for codeword in codebook {
        sum.add(codeword);
    }
    sum.majority(&Hypervector::zeros(codebook.dim()))
}

/// A published rule at work on one input.
struct Published<'a> {
    resonator: &'a PublishedResonator,
    estimates: Estimates<'a>,
    generator: Generator,
}

impl Network for Published<'_> {
    fn restart(&mut self) {
        for (factor, start) in self.resonator.starts.iter().enumerate() {
            self.estimates.set(factor, start);
        }
    }

    #[inline(always)]
    fn update(&mut self, factor: usize) -> usize {
        let candidate = match self.resonator.rule {
            PublishedRule::Classic => {
                best(self.estimates.score(factor, usize::MAX, i32::MIN), i32::abs)
            }
            PublishedRule::Stochastic {
                noise, threshold, ..
            } => {
                let least = (threshold - NOISE_REACH * noise) as i32;
                let scores = self.estimates.score(factor, usize::MAX, least);
                let candidate = best(scores, |score| score);
                for score in scores {
                    let noisy = f64::from(score.value) + noise * self.generator.normal();
                    score.value = if noisy < threshold {
                        0
                    } else {
                        (noisy * WEIGHT_STEPS) as i32
                    };
                }
                candidate
            }
        };
        self.estimates.project(factor, Levels::Bipolar);
        candidate
    }

    #[inline(always)]
    fn verify(&mut self, candidates: &[usize]) -> Distance {
        self.estimates.verify(candidates)
    }
}
