//! The default rule: sparse, ternary and echo-cancelled.

use rayon::prelude::*;

use super::codebooks::Codebooks;
use super::estimates::{Estimates, Levels, best};
use super::sweeps::{Network, Schedule};
use super::{Factorization, Settings};
use crate::{Dim, Distance, Error, Hypervector, ItemMemory};

/// A resonator network with Kenyon's rule, the one that the hardware runs.
///
/// Estimates are -1, 0 or +1. A sweep updates each factor in turn:
///
/// 1. `u` is the input times the other estimates.
/// 2. The `winners` codewords `c` nearest to `u` get weights `w = max(<u, c>, 0)`, of sum `W`.
/// 3. `y = sum(w * c) - ((W * echo) >> 6) * u`.
/// 4. The estimate is the sign of `y`, or 0 where `|y| <= (W * dead) >> 6`.
///
/// It then binds each factor's nearest codeword, and stops if that is within `accept` of the input.
///
/// ```
/// use kenyon_golden::resonator::{Resonator, Settings, product, random_codebooks};
/// use kenyon_golden::{Dim, Generator};
///
/// let codebooks = random_codebooks(Dim::new(512)?, &[40, 50, 60], 1)?;
/// let input = product(&codebooks, &[3, 14, 15]).with_flips(50, &mut Generator::new(2));
/// let settings = Settings::derive(&codebooks)?;
/// let answer = Resonator::new(codebooks, settings)?.factorize(&input)?;
/// assert!(answer.solved);
/// assert_eq!(answer.factors, [3, 14, 15]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Resonator {
    codebooks: Codebooks,
    settings: Settings,
    schedule: Schedule,
}

impl Resonator {
    /// A resonator over `codebooks`.
    ///
    /// # Errors
    /// Unless there are 2 to 6 codebooks of one dimension, each of 1 to 65,536 codewords, and every
    /// setting is in its range.
    pub fn new(codebooks: Vec<ItemMemory>, settings: Settings) -> Result<Self, Error> {
        let codebooks = Codebooks::new(codebooks)?;
        Error::check_range("`winners`", settings.winners, 1..=Settings::MAX_WINNERS)?;
        Error::check_range("`echo`", settings.echo as usize, 0..=63)?;
        Error::check_range("`dead`", settings.dead as usize, 0..=63)?;
        let schedule = Schedule::new(
            &codebooks,
            settings.restart,
            settings.max_sweeps,
            settings.accept,
        )?;
        Ok(Self {
            codebooks,
            settings,
            schedule,
        })
    }

    /// One codebook for each factor.
    pub fn codebooks(&self) -> &[ItemMemory] {
        self.codebooks.memories()
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The dimension of the codewords.
    pub fn dim(&self) -> Dim {
        self.codebooks.dim()
    }

    /// Finds a codeword of each codebook whose product is near `input`.
    ///
    /// # Errors
    /// If `input` has another dimension.
    pub fn factorize(&self, input: &Hypervector) -> Result<Factorization, Error> {
        let mut network = Sparse {
            estimates: Estimates::new(&self.codebooks, input)?,
            settings: &self.settings,
            restarts: Xorshift32(self.settings.restart_state()),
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

/// The default rule at work on one input.
struct Sparse<'a> {
    estimates: Estimates<'a>,
    settings: &'a Settings,
    restarts: Xorshift32,
}

impl Network for Sparse<'_> {
    fn restart(&mut self) {
        // Factor 0 is updated first, so its estimate is never read.
        for (factor, codebook) in self.estimates.codebooks().iter().enumerate().skip(1) {
            self.estimates
                .set(factor, &codebook[self.restarts.below(codebook.len())]);
        }
    }

    #[inline(always)]
    fn update(&mut self, factor: usize) -> usize {
        let Settings {
            winners,
            echo,
            dead,
            ..
        } = *self.settings;
        let scores = self.estimates.score(factor, winners, i32::MIN);
        let candidate = best(scores, |score| score);
        for winner in scores {
            winner.value = winner.value.max(0);
        }
        self.estimates
            .project(factor, Levels::Ternary { echo, dead });
        candidate
    }

    #[inline(always)]
    fn verify(&mut self, candidates: &[usize]) -> Distance {
        self.estimates.verify(candidates)
    }
}

/// Marsaglia's xorshift generator (13, 17, 5): three layers of XOR in hardware.
pub(crate) struct Xorshift32(pub u32);

impl Xorshift32 {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        ((self.0 >> 16) as usize * bound) >> 16
    }
}
