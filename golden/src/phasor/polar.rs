//! A resonator's input: phases with magnitudes.

use num_complex::Complex64;

use super::{PhaseBits, Phasors};
use crate::{Dim, Distance, Error};

/// The widths of a component's phase and magnitude.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Precision {
    phase: PhaseBits,
    magnitude_bits: u8,
}

impl Precision {
    /// The widest magnitude.
    pub const MAX_MAGNITUDE_BITS: usize = 4;
    /// The magnitude bits that suit sums of products, such as scenes.
    pub const SUPERPOSED_BITS: usize = 3;

    /// With no magnitude bits, every magnitude is 1.
    ///
    /// # Errors
    /// If there are more than [`Precision::MAX_MAGNITUDE_BITS`].
    pub fn new(phase: PhaseBits, magnitude_bits: usize) -> Result<Self, Error> {
        Error::check_range(
            "`magnitude_bits`",
            magnitude_bits,
            0..=Self::MAX_MAGNITUDE_BITS,
        )?;
        Ok(Self {
            phase,
            magnitude_bits: magnitude_bits as u8,
        })
    }

    /// The width of a phase.
    pub fn phase(self) -> PhaseBits {
        self.phase
    }

    /// The width of a magnitude.
    pub fn magnitude_bits(self) -> usize {
        self.magnitude_bits.into()
    }

    /// The greatest magnitude.
    pub fn largest(self) -> u8 {
        ((1 << self.magnitude_bits) - 1).max(1)
    }

    /// The root-mean-square magnitude that inputs are scaled to: 1, 1, 1, 3 or 6.
    pub fn typical(self) -> u8 {
        (self.largest() * 3 / 7).max(1)
    }

    /// The highest score `sum(magnitude * cosine)` in `dim` components.
    pub fn peak(self, dim: Dim) -> u32 {
        dim.get() as u32 * u32::from(self.largest()) * self.phase.amplitude() as u32
    }

    /// The distance of a `score`: how far it is below the [`peak`](Self::peak).
    pub fn distance(self, dim: Dim, score: i32) -> Distance {
        Distance::new(self.peak(dim).saturating_add_signed(-score))
    }

    /// A `distance` as a similarity, which is 1 for a match with an input of typical magnitudes.
    pub fn similarity(self, dim: Dim, distance: Distance) -> f64 {
        (f64::from(self.peak(dim)) - f64::from(distance.get())) / self.full_score(dim)
    }

    /// The greatest distance whose [`similarity`](Self::similarity) reaches `similarity`.
    pub fn distance_at(self, dim: Dim, similarity: f64) -> Distance {
        self.distance(
            dim,
            libm::ceil(similarity.clamp(-1.0, 1.0) * self.full_score(dim)) as i32,
        )
    }

    fn full_score(self, dim: Dim) -> f64 {
        dim.get() as f64 * f64::from(self.typical()) * f64::from(self.phase.amplitude())
    }
}

/// A complex vector as a phase and a small magnitude for each component.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Polar {
    precision: Precision,
    phasors: Phasors,
    magnitudes: Vec<u8>,
}

impl Polar {
    /// `phasors` with the low `magnitude_bits` of `magnitude(d)` for component `d`.
    ///
    /// # Errors
    /// If [`Precision::new`] refuses the width.
    pub fn new(
        phasors: Phasors,
        magnitude_bits: usize,
        mut magnitude: impl FnMut(usize) -> u8,
    ) -> Result<Self, Error> {
        let precision = Precision::new(phasors.bits(), magnitude_bits)?;
        let magnitudes = (0..phasors.phases().len()).map(|at| match magnitude_bits {
            0 => 1,
            _ => magnitude(at) & precision.largest(),
        });
        Ok(Self {
            precision,
            magnitudes: magnitudes.collect(),
            phasors,
        })
    }

    /// `phasors`, cut to this precision, all with its typical magnitude.
    pub fn from_phasors(phasors: &Phasors, precision: Precision) -> Self {
        Self {
            precision,
            phasors: phasors.with_bits(precision.phase),
            magnitudes: vec![precision.typical(); phasors.phases().len()],
        }
    }

    /// `values`, scaled to the typical magnitude, rounded, and clipped at the largest.
    ///
    /// # Errors
    /// If there are none or too many, if one is NaN or infinite, or if all are zero.
    pub fn from_complex(values: &[Complex64], precision: Precision) -> Result<Self, Error> {
        let phasors = Phasors::from_complex(values, precision.phase)?;
        if precision.magnitude_bits == 0 {
            return Self::new(phasors, 0, |_| 1);
        }
        // Dividing by the largest part first keeps the squares from overflowing or vanishing.
        let largest = values.iter().fold(0.0, |most: f64, value| {
            most.max(value.re.abs()).max(value.im.abs())
        });
        let power = |value: &Complex64| (value / largest).norm_sqr();
        let mean_power = values.iter().map(power).sum::<f64>() / values.len() as f64;
        Self::new(phasors, precision.magnitude_bits(), |at| {
            let magnitude =
                f64::from(precision.typical()) * libm::sqrt(power(&values[at]) / mean_power);
            (libm::round(magnitude) as u8).min(precision.largest())
        })
    }

    /// The widths of its phases and magnitudes.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// Its phases.
    pub fn phasors(&self) -> &Phasors {
        &self.phasors
    }

    /// Its magnitudes.
    pub fn magnitudes(&self) -> &[u8] {
        &self.magnitudes
    }

    /// The product with `other`, which leaves the magnitudes alone.
    ///
    /// # Panics
    /// If `other` has another dimension or phase width.
    pub fn bind(&self, other: &Phasors) -> Self {
        Self {
            precision: self.precision,
            phasors: self.phasors.bind(other),
            magnitudes: self.magnitudes.clone(),
        }
    }

    /// Refuses an input that does not have this dimension and precision.
    ///
    /// # Errors
    /// With what differs.
    pub fn check(&self, dim: Dim, precision: Precision) -> Result<(), Error> {
        self.phasors.check(dim, precision.phase)?;
        Error::check_length(
            "magnitude bits",
            precision.magnitude_bits(),
            self.precision.magnitude_bits(),
        )
    }
}
