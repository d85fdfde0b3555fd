//! The control flow that every rule shares: restart, update each factor in turn, verify.

use super::codebooks::Codebooks;
use crate::{Distance, Error, Kernel};

/// A resonator's answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Factorization {
    /// Whether the product of `factors` is within the accepted distance of the input.
    pub solved: bool,
    /// The number of sweeps run.
    pub sweeps: u32,
    /// The distance between the input and the product of `factors`.
    pub distance: Distance,
    /// A codeword of each codebook. If unsolved, the nearest candidate seen (the earliest, on ties).
    pub factors: Vec<usize>,
}

/// One rule's estimates for one input.
pub(crate) trait Network {
    /// Sets the estimates to a starting point.
    fn restart(&mut self);

    /// Updates one factor's estimate from the others', and names its best codeword.
    fn update(&mut self, factor: usize) -> usize;

    /// The distance between the input and the product of `candidates`.
    fn verify(&mut self, candidates: &[usize]) -> Distance;
}

/// When a network restarts and stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    factors: usize,
    restart: u32,
    max_sweeps: u32,
    accept: Distance,
    patience: u32,
}

impl Schedule {
    pub(super) fn new(
        codebooks: &Codebooks,
        restart: u32,
        max_sweeps: u32,
        accept: Distance,
    ) -> Result<Self, Error> {
        let (factors, farthest) = (codebooks.memories().len(), codebooks.dim().get());
        Self::over(factors, farthest, restart, max_sweeps, accept)
    }

    /// A schedule for `factors` whose product is at most `farthest` from any input.
    pub fn over(
        factors: usize,
        farthest: usize,
        restart: u32,
        max_sweeps: u32,
        accept: Distance,
    ) -> Result<Self, Error> {
        let positive = 1..=u32::MAX as usize;
        Error::check_range("`restart`", restart as usize, positive.clone())?;
        Error::check_range("`max_sweeps`", max_sweeps as usize, positive)?;
        Error::check_range("`accept`", accept.get() as usize, 0..=farthest)?;
        Ok(Self {
            factors,
            restart,
            max_sweeps,
            accept,
            patience: 0,
        })
    }

    /// Goes on after a candidate is accepted, until `patience` sweeps in a row find none nearer.
    pub fn with_patience(self, patience: u32) -> Self {
        Self { patience, ..self }
    }

    /// Sweeps until a candidate is accepted or the limit is reached.
    pub fn run(&self, kernel: Kernel, network: &mut impl Network) -> Factorization {
        kernel.run_on_lanes(
            #[inline(always)]
            || self.sweep(network),
        )
    }

    /// [`run`](Self::run), for a caller that has entered a kernel already.
    #[inline(always)]
    pub fn sweep(&self, network: &mut impl Network) -> Factorization {
        let mut candidates = vec![0; self.factors];
        let mut best = Factorization {
            solved: false,
            sweeps: 0,
            distance: Distance::new(u32::MAX),
            factors: candidates.clone(),
        };
        let mut waited = 0;
        while !(best.solved && waited >= self.patience) && best.sweeps < self.max_sweeps {
            if best.sweeps.is_multiple_of(self.restart) {
                network.restart();
            }
            for (factor, candidate) in candidates.iter_mut().enumerate() {
                *candidate = network.update(factor);
            }
            best.sweeps += 1;
            let distance = network.verify(&candidates);
            waited += 1;
            if distance < best.distance {
                waited = 0;
                best.solved = distance <= self.accept;
                best.distance = distance;
                best.factors.copy_from_slice(&candidates);
            }
        }
        best
    }
}
