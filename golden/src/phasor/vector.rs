//! The phasor vector.

use std::num::Wrapping;

use num_complex::{Complex, Complex64};

use super::{PhaseBits, Turn, VonMises};
use crate::{Dim, Error, Generator};

/// A vector of unit complex numbers, each held as a phase of 2 to 8 bits.
///
/// Operations on two vectors panic unless they have the same dimension and phase width.
///
/// ```
/// use kenyon_golden::phasor::{PhaseBits, Phasors};
/// use kenyon_golden::{Dim, Generator};
///
/// let mut generator = Generator::new(1);
/// let dim = Dim::new(1000)?;
/// let [a, b] = [(); 2].map(|()| Phasors::random(dim, PhaseBits::USUAL, &mut generator));
/// assert_eq!(a.bind(&b).unbind(&b), a);
/// assert!(a.bind(&b).similarity(&a).abs() < 0.1);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Phasors {
    bits: PhaseBits,
    phases: Vec<u8>,
}

impl Phasors {
    /// The vector whose component `d` has the low bits of `phase(d)`.
    pub fn from_fn(dim: Dim, bits: PhaseBits, phase: impl FnMut(usize) -> u8) -> Self {
        let phases = (0..dim.get()).map(phase).map(|phase| phase & bits.mask());
        Self {
            bits,
            phases: phases.collect(),
        }
    }

    /// The vector whose component `d` is the phase nearest to `turn(d)`.
    pub fn from_turns(dim: Dim, bits: PhaseBits, mut turn: impl FnMut(usize) -> Turn) -> Self {
        Self::from_fn(dim, bits, |at| bits.cut(turn(at)))
    }

    /// The phases nearest to the angles of `values`, whose lengths do not count.
    ///
    /// # Errors
    /// If there are none or too many, if one is NaN or infinite, or if all are zero.
    pub fn from_complex(values: &[Complex64], bits: PhaseBits) -> Result<Self, Error> {
        let (dim, what) = (Dim::new(values.len())?, "a complex vector");
        Error::check_finite(what, values.iter().map(|value| value.is_finite()))?;
        if values.iter().all(|&value| value == Complex::ZERO) {
            return Err(Error::Blank { what });
        }
        Ok(Self::from_fn(dim, bits, |at| bits.nearest(values[at])))
    }

    /// The vector that binding with changes nothing: every phase is 0.
    pub fn identity(dim: Dim, bits: PhaseBits) -> Self {
        Self::from_fn(dim, bits, |_| 0)
    }

    /// Uniformly random phases, one draw each.
    pub fn random(dim: Dim, bits: PhaseBits, generator: &mut Generator) -> Self {
        Self::from_turns(dim, bits, |_| Wrapping((generator.next_u64() >> 32) as u32))
    }

    /// The number of components.
    pub fn dim(&self) -> Dim {
        Dim::new(self.phases.len()).expect("it was made from a dimension")
    }

    /// The width of a phase.
    pub fn bits(&self) -> PhaseBits {
        self.bits
    }

    /// Each component's phase.
    pub fn phases(&self) -> &[u8] {
        &self.phases
    }

    /// The components as complex numbers.
    pub fn to_complex(&self) -> Vec<Complex64> {
        self.phases
            .iter()
            .map(|&phase| self.bits.exact(phase))
            .collect()
    }

    /// The same angles, as nearly as `bits` can hold them.
    pub fn with_bits(&self, bits: PhaseBits) -> Self {
        Self::from_turns(self.dim(), bits, |at| self.bits.turn(self.phases[at]))
    }

    /// The product: phases add.
    pub fn bind(&self, other: &Self) -> Self {
        let phases = self
            .pairs(other)
            .map(|(a, b)| a.wrapping_add(b) & self.bits.mask());
        Self {
            bits: self.bits,
            phases: phases.collect(),
        }
    }

    /// The product with the conjugate of `other`, which undoes [`bind`](Self::bind) exactly.
    pub fn unbind(&self, other: &Self) -> Self {
        let phases = self
            .pairs(other)
            .map(|(a, b)| a.wrapping_sub(b) & self.bits.mask());
        Self {
            bits: self.bits,
            phases: phases.collect(),
        }
    }

    /// Moves component `d` to `d + shift`, round the ends.
    pub fn permute(&self, shift: isize) -> Self {
        let mut moved = self.clone();
        moved
            .phases
            .rotate_right(shift.rem_euclid(self.phases.len() as isize) as usize);
        moved
    }

    /// Each phase moved by its own draw of `noise`.
    pub fn with_noise(&self, noise: &VonMises, generator: &mut Generator) -> Self {
        Self::from_turns(self.dim(), self.bits, |at| {
            self.bits.turn(self.phases[at]) + noise.sample(generator)
        })
    }

    /// `sum(self * conj(other))`, with each term scaled by [`PhaseBits::UNIT`] and rounded.
    pub fn dot(&self, other: &Self) -> Complex<i32> {
        self.pairs(other)
            .map(|(a, b)| self.bits.precise(a.wrapping_sub(b)))
            .sum()
    }

    /// The mean cosine of the phase differences, to within 0.004: 1 for equal vectors.
    pub fn similarity(&self, other: &Self) -> f64 {
        f64::from(self.dot(other).re) / (f64::from(PhaseBits::UNIT) * self.phases.len() as f64)
    }

    /// Refuses a vector that does not have this dimension and phase width.
    pub(super) fn check(&self, dim: Dim, bits: PhaseBits) -> Result<(), Error> {
        Error::check_length("components", dim.get(), self.phases.len())?;
        bits.check(self.bits)
    }

    #[track_caller]
    fn pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u8, u8)> + 'a {
        if let Err(error) = other.check(self.dim(), self.bits) {
            panic!("{error}");
        }
        self.phases
            .iter()
            .copied()
            .zip(other.phases.iter().copied())
    }
}
