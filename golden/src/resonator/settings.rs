//! The settings of the default rule.

use super::sparse::Xorshift32;
use crate::{Distance, Generator};

/// The stream of a seed that restarts come from, clear of those of random codebooks.
const RESTART_STREAM: u64 = u64::MAX;

/// Everything but the codebooks that decides a [`Resonator`](super::Resonator)'s answers.
///
/// [`Settings::derive`] chooses good values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    /// How many of the best codewords make up an estimate: 1 to [`Settings::MAX_WINNERS`].
    pub winners: usize,
    /// How much of the input is taken out of an estimate, in 64ths of the total weight: 0 to 63.
    pub echo: u32,
    /// The half-width of the band that quantizes to 0, in 64ths of the total weight: 0 to 63.
    pub dead: u32,
    /// The number of sweeps between restarts: at least 1.
    pub restart: u32,
    /// The number of sweeps after which a problem is unsolved: at least 1.
    pub max_sweeps: u32,
    /// The greatest distance between the input and an answer's product that counts as solved.
    pub accept: Distance,
    /// The seed of the restarts.
    pub seed: u64,
}

impl Settings {
    /// The most winners. It keeps every sum within 32 bits at the largest dimension.
    pub const MAX_WINNERS: usize = 1024;

    /// The state of the xorshift32 restart generator at the start of every problem; never 0.
    pub fn restart_state(&self) -> u32 {
        ((Generator::stream(self.seed, RESTART_STREAM).next_u64() >> 32) as u32).max(1)
    }

    /// The codewords that every problem's first restart picks from codebooks of these `sizes`.
    pub fn first_picks(&self, sizes: &[usize]) -> Vec<usize> {
        let mut restarts = Xorshift32(self.restart_state());
        sizes.iter().map(|&size| restarts.below(size)).collect()
    }
}
