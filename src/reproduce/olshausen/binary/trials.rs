//! Seeded factorization problems, and how a rule does on them.

use std::fmt;

use kenyon_golden::resonator::{PublishedResonator, PublishedRule, product};
use kenyon_golden::{Dim, Factorization, Generator, Hypervector, ItemMemory};
use kenyon_golden::{Resonator, Settings, random_codebooks};
use rayon::prelude::*;

use super::float::FloatResonator;
use crate::Result;

/// How many problems are set on one draw of the codebooks.
const PROBLEMS_PER_DRAW: usize = 50;

/// The seed of the first draw. No setting was tuned on these seeds.
const FIRST_SEED: u64 = 1_000_000;

/// A kind of problem. Every rule gets the same sequence of them.
#[derive(Clone)]
pub(super) struct Shape {
    pub dim: usize,
    pub sizes: Vec<usize>,
    /// The percentage of the input's bits that are flipped. At 50 it is no product.
    pub flipped: usize,
}

/// Who solves them.
#[derive(Clone, Copy)]
pub(super) enum Solver {
    /// Kenyon's rule with its derived settings.
    Default,
    /// A published rule in the golden model.
    Golden(PublishedRule),
    /// A published rule in floating point.
    Float(PublishedRule),
}

/// A problem's true factors and its answer.
pub(super) struct Trial {
    pub truth: Vec<usize>,
    pub answer: Factorization,
}

impl Trial {
    /// Whether it was called solved, and rightly.
    pub fn solved(&self) -> bool {
        self.answer.solved && self.answer.factors == self.truth
    }
}

impl Shape {
    pub fn new(dim: usize, sizes: &[usize], flipped: usize) -> Self {
        let sizes = sizes.to_vec();
        Self {
            dim,
            sizes,
            flipped,
        }
    }

    /// Runs `count` problems, each for `max_sweeps` at most or else to the derived limit.
    pub fn trials(
        &self,
        solver: Solver,
        count: usize,
        max_sweeps: Option<u32>,
    ) -> Result<Vec<Trial>> {
        let mut trials = Vec::with_capacity(count);
        for (seed, first) in (FIRST_SEED..).zip((0..count).step_by(PROBLEMS_PER_DRAW)) {
            let codebooks = random_codebooks(Dim::new(self.dim)?, &self.sizes, seed)?;
            let mut generator = Generator::new(seed);
            let (truths, inputs): (Vec<_>, Vec<_>) = (first..count.min(first + PROBLEMS_PER_DRAW))
                .map(|_| self.problem(&codebooks, &mut generator))
                .unzip();
            let answers = solver.solve(codebooks, &inputs, max_sweeps)?;
            let pairs = truths.into_iter().zip(answers);
            trials.extend(pairs.map(|(truth, answer)| Trial { truth, answer }));
        }
        Ok(trials)
    }

    fn problem(
        &self,
        codebooks: &[ItemMemory],
        generator: &mut Generator,
    ) -> (Vec<usize>, Hypervector) {
        let truth: Vec<_> = self
            .sizes
            .iter()
            .map(|&size| generator.below(size))
            .collect();
        let flips = (self.dim * self.flipped).div_ceil(100);
        let input = product(codebooks, &truth).with_flips(flips, generator);
        (truth, input)
    }
}

impl Solver {
    fn solve(
        self,
        codebooks: Vec<ItemMemory>,
        inputs: &[Hypervector],
        max_sweeps: Option<u32>,
    ) -> Result<Vec<Factorization>> {
        let mut settings = Settings::derive(&codebooks)?;
        settings.max_sweeps = max_sweeps.unwrap_or(settings.max_sweeps);
        let Settings {
            max_sweeps, accept, ..
        } = settings;
        Ok(match self {
            Self::Default => Resonator::new(codebooks, settings)?.factorize_batch(inputs)?,
            Self::Golden(rule) => PublishedResonator::new(codebooks, rule, max_sweeps, accept)?
                .factorize_batch(inputs)?,
            Self::Float(rule) => {
                let resonator = FloatResonator::new(&codebooks, rule);
                let solve = |input| resonator.factorize(input, max_sweeps, accept);
                inputs.par_iter().map(solve).collect()
            }
        })
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "D = {}, ", self.dim)?;
        if self.sizes.iter().all(|&size| size == self.sizes[0]) {
            write!(f, "{} x {}", self.sizes.len(), self.sizes[0])?;
        } else {
            write!(f, "sizes {:?}", self.sizes)?;
        }
        match self.flipped {
            0 => Ok(()),
            flipped => write!(f, ", {flipped}% flipped"),
        }
    }
}
