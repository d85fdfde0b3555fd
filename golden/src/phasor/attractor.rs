//! Clean-up by attractor dynamics.

use std::cmp::Reverse;

use super::{Bundle, Codebook, Phasors};
use crate::Error;

/// Noest's phasor network: `z <- phase(Z Z^H z)`, where the columns of `Z` are the codewords.
///
/// With every codeword taking part, anything that they span is nearly at rest, so the powers of
/// a base vector make a continuous attractor. With few winners, the state falls onto a codeword.
///
/// ```
/// use kenyon_golden::phasor::{Attractor, Codebook, PhaseBits, VonMises};
/// use kenyon_golden::{Dim, Generator};
///
/// let mut generator = Generator::new(1);
/// let codebook = Codebook::random(Dim::new(1000)?, PhaseBits::USUAL, 10, &mut generator)?;
/// let noisy = codebook.codeword(3).with_noise(&VonMises::new(1.0)?, &mut generator);
/// let clean = Attractor::new(&codebook).settle(&noisy, 10)?;
/// assert!(noisy.similarity(&codebook.codeword(3)) < 0.5);
/// assert!(clean.similarity(&codebook.codeword(3)) > 0.95);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Attractor {
    codewords: Vec<Phasors>,
    winners: usize,
}

impl Attractor {
    /// The published network, in which every codeword takes part.
    pub fn new(codebook: &Codebook) -> Self {
        Self {
            codewords: codebook.codewords().collect(),
            winners: codebook.size(),
        }
    }

    /// A network in which only the `winners` codewords most similar to the state take part.
    ///
    /// # Errors
    /// If that is none, or more than there are.
    pub fn with_winners(self, winners: usize) -> Result<Self, Error> {
        Error::check_range("`winners`", winners, 1..=self.codewords.len())?;
        Ok(Self { winners, ..self })
    }

    /// One step. A winner's weight is its complex [`dot`](Phasors::dot) product with `state`.
    ///
    /// # Errors
    /// If `state` has another dimension or phase width than the codewords.
    pub fn step(&self, state: &Phasors) -> Result<Phasors, Error> {
        state.check(self.codewords[0].dim(), self.codewords[0].bits())?;
        let mut weighted = Vec::from_iter(
            self.codewords
                .iter()
                .map(|codeword| (codeword, state.dot(codeword))),
        );
        weighted.sort_by_key(|(_, weight)| Reverse(weight.re));
        let mut bundle = Bundle::new(state.dim());
        for &(codeword, weight) in &weighted[..self.winners] {
            bundle.add_weighted(codeword, weight)?;
        }
        Ok(bundle.to_phasors(state.bits()))
    }

    /// Steps until the state stops changing, `max_steps` times at most.
    ///
    /// # Errors
    /// As [`step`](Self::step).
    pub fn settle(&self, state: &Phasors, max_steps: usize) -> Result<Phasors, Error> {
        let mut state = state.clone();
        for _ in 0..max_steps {
            let next = self.step(&state)?;
            if next == state {
                break;
            }
            state = next;
        }
        Ok(state)
    }
}
