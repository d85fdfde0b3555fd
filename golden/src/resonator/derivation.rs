//! Settings from the shape of a problem.

use super::{Settings, codebooks};
use crate::{Error, ItemMemory};

impl Settings {
    /// Settings that suit `codebooks`, with seed 0.
    ///
    /// # Errors
    /// If the codebooks are outside the limits of [`Resonator::new`](super::Resonator::new).
    pub fn derive(codebooks: &[ItemMemory]) -> Result<Self, Error> {
        let dim = codebooks::check(codebooks)?.get() as f64;
        let products: f64 = codebooks.iter().map(|book| book.len() as f64).product();
        let expected = 10.0 + 5.0 * products / (dim * dim);
        Ok(Self {
            winners: 8,
            echo: (128.0 / libm::sqrt(dim)).min(8.0) as u32,
            dead: 16,
            restart: expected.min(256.0) as u32,
            max_sweeps: (expected * 50.0).min(1e6) as u32,
            accept: super::acceptance::accepted_distance(codebooks)?,
            seed: 0,
        })
    }
}
