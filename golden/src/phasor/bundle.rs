//! Superposition of phasor vectors.

use num_complex::{Complex, Complex64};

use super::{Cordic, PhaseBits, Phasors};
use crate::{Dim, Error};

/// A sum of phasor vectors, as complex integers in which 1 is [`PhaseBits::UNIT`].
///
/// ```
/// use kenyon_golden::phasor::{Bundle, PhaseBits, Phasors};
/// use kenyon_golden::{Dim, Generator};
///
/// let (dim, bits, mut generator) = (Dim::new(1000)?, PhaseBits::USUAL, Generator::new(1));
/// let parts = [(); 3].map(|()| Phasors::random(dim, bits, &mut generator));
/// let mut bundle = Bundle::new(dim);
/// for part in &parts {
///     bundle.add(part)?;
/// }
/// assert!(bundle.to_phasors(bits).similarity(&parts[0]) > 0.45);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    dim: Dim,
    sums: Vec<Complex<i64>>,
}

impl Bundle {
    /// The empty sum.
    pub fn new(dim: Dim) -> Self {
        Self {
            dim,
            sums: vec![Complex::ZERO; dim.get()],
        }
    }

    /// Adds `vector`, whatever its phase width.
    ///
    /// # Errors
    /// If it has another dimension.
    pub fn add(&mut self, vector: &Phasors) -> Result<(), Error> {
        self.add_weighted(vector, Complex::ONE)
    }

    /// Adds `vector` times `weight`. Sums saturate, which takes 2^24 of the largest weights.
    ///
    /// # Errors
    /// If it has another dimension.
    pub fn add_weighted(&mut self, vector: &Phasors, weight: Complex<i32>) -> Result<(), Error> {
        Error::check_length("components", self.sums.len(), vector.phases().len())?;
        let widen = |point: Complex<i32>| Complex::<i64>::new(point.re.into(), point.im.into());
        let bits = vector.bits();
        let terms = Vec::from_iter(
            (0..=bits.mask()).map(|phase| widen(weight) * widen(bits.precise(phase))),
        );
        for (sum, &phase) in self.sums.iter_mut().zip(vector.phases()) {
            let term = terms[usize::from(phase)];
            *sum = Complex::new(
                sum.re.saturating_add(term.re),
                sum.im.saturating_add(term.im),
            );
        }
        Ok(())
    }

    /// Each component's sum.
    pub fn sums(&self) -> &[Complex<i64>] {
        &self.sums
    }

    /// The [`angle`](super::angle) of each sum.
    pub fn to_phasors(&self, bits: PhaseBits) -> Phasors {
        let cordic = Cordic::precise(bits);
        Phasors::from_fn(self.dim, bits, |at| cordic.phase(self.sums[at]))
    }

    /// The sums as complex numbers, where a vector of weight 1 has length 1.
    pub fn to_complex(&self) -> Vec<Complex64> {
        let scale = |sum: &Complex<i64>| {
            Complex::new(sum.re as f64, sum.im as f64) / f64::from(PhaseBits::UNIT)
        };
        self.sums.iter().map(scale).collect()
    }
}
