//! Fractional power encoding: numbers as powers of a phasor vector.

use std::f64::consts::{PI, TAU};
use std::num::Wrapping;

use super::phase::unit;
use super::{PhaseBits, Phasors, Turn};
use crate::{Dim, Error, Generator};

/// Frequencies have this many bits after the point, and so have positions.
const FRACTION_BITS: usize = 16;
/// The most axes.
const MAX_AXES: usize = 64;

/// How similarity falls with distance: the Fourier transform of the frequencies' distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KernelShape {
    /// `sin(pi x) / (pi x)`, from uniform phases. Whole numbers are unrelated to each other.
    Sinc,
    /// The square of the sinc, from a triangular distribution. It is never negative.
    SincSquared,
    /// `exp(-x^2 / 2)`, from a normal distribution.
    Gaussian,
    /// `exp(-|x|)`, from a Cauchy distribution.
    Laplace,
}

impl KernelShape {
    /// The expected similarity of two numbers that are `x` apart. Over several axes it multiplies.
    pub fn at(self, x: f64) -> f64 {
        let sinc = if x == 0.0 {
            1.0
        } else {
            libm::sin(PI * x) / (PI * x)
        };
        match self {
            Self::Sinc => sinc,
            Self::SincSquared => sinc * sinc,
            Self::Gaussian => libm::exp(-x * x / 2.0),
            Self::Laplace => libm::exp(-x.abs()),
        }
    }

    /// A frequency, in turns a unit.
    fn sample(self, generator: &mut Generator) -> f64 {
        match self {
            Self::Sinc => generator.uniform() - 0.5,
            Self::SincSquared => generator.uniform() - generator.uniform(),
            Self::Gaussian => generator.normal() / TAU,
            Self::Laplace => {
                let point = unit(generator.uniform());
                point.im / point.re / TAU
            }
        }
    }
}

/// Encodes a point `x` as `z(x) = z_0^x_0 * z_1^x_1 * ...`, with a random base vector for each axis.
///
/// Frequencies and coordinates are rounded to multiples of 2^-16. For such coordinates,
/// `z(x) * z(y) = z(x + y)` holds exactly until phases are cut.
///
/// ```
/// use kenyon_golden::Dim;
/// use kenyon_golden::phasor::{FractionalEncoder, KernelShape, PhaseBits};
///
/// let encoder = FractionalEncoder::new(Dim::new(2000)?, 1, KernelShape::Gaussian, 1)?;
/// let z = |x| encoder.encode(&[x], PhaseBits::FINEST);
/// assert!(z(1.5)?.bind(&z(2.25)?).similarity(&z(3.75)?) > 0.99);
/// assert!((z(0.0)?.similarity(&z(1.0)?) - KernelShape::Gaussian.at(1.0)).abs() < 0.05);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FractionalEncoder {
    dim: Dim,
    /// For each axis, each component's frequency.
    frequencies: Vec<Vec<Wrapping<u32>>>,
}

impl FractionalEncoder {
    /// An encoder for points of `axes` coordinates. Axis `a` comes from stream `a` of `seed`.
    ///
    /// # Errors
    /// Unless there are 1 to 64 axes.
    pub fn new(dim: Dim, axes: usize, shape: KernelShape, seed: u64) -> Result<Self, Error> {
        Error::check_range("the number of axes", axes, 1..=MAX_AXES)?;
        let axis = |axis| {
            let mut generator = Generator::stream(seed, axis);
            (0..dim.get())
                .map(|_| fixed(shape.sample(&mut generator)))
                .collect()
        };
        Ok(Self {
            dim,
            frequencies: (0..axes as u64).map(axis).collect(),
        })
    }

    /// The exact angles of `z(point)`.
    ///
    /// # Errors
    /// Unless there is a coordinate for each axis, from -32,768 to 32,768. The code repeats there.
    pub fn turns(&self, point: &[f64]) -> Result<Vec<Turn>, Error> {
        Error::check_length("coordinates", self.frequencies.len(), point.len())?;
        if !point
            .iter()
            .all(|x| x.abs() <= f64::from(1 << (31 - FRACTION_BITS)))
        {
            return Err(Error::BadNumber {
                what: "a coordinate",
                allowed: "a number from -32768 to 32768",
            });
        }
        let mut turns = vec![Wrapping(0); self.dim.get()];
        for (frequencies, x) in self
            .frequencies
            .iter()
            .zip(point.iter().copied().map(fixed))
        {
            for (turn, frequency) in turns.iter_mut().zip(frequencies) {
                *turn += frequency * x;
            }
        }
        Ok(turns)
    }

    /// `z(point)`, cut to `bits`.
    ///
    /// # Errors
    /// As [`turns`](Self::turns).
    pub fn encode(&self, point: &[f64], bits: PhaseBits) -> Result<Phasors, Error> {
        let turns = self.turns(point)?;
        Ok(Phasors::from_turns(self.dim, bits, |at| turns[at]))
    }
}

fn fixed(value: f64) -> Wrapping<u32> {
    Wrapping(libm::round(value * f64::from(1 << FRACTION_BITS)) as i64 as u32)
}
