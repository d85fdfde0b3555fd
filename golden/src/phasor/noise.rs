//! Phase noise.

use std::num::Wrapping;

use super::Turn;
use super::phase::unit;
use crate::{Error, Generator};

/// The circle is sampled at 2 to this many angles.
const ANGLE_BITS: usize = 12;

/// The von Mises distribution, the circle's bell curve: its density goes as `exp(kappa * cos)`.
#[derive(Clone, Debug)]
pub struct VonMises {
    /// The weight of each angle and all before it.
    cumulative: Vec<f64>,
}

impl VonMises {
    /// Noise of concentration `kappa`: 0 is uniform, and 2 leaves a similarity of 0.70.
    ///
    /// # Errors
    /// If `kappa` is negative or not finite.
    pub fn new(kappa: f64) -> Result<Self, Error> {
        if !(kappa.is_finite() && kappa >= 0.0) {
            return Err(Error::BadNumber {
                what: "kappa",
                allowed: "a finite number from 0 up",
            });
        }
        let cumulative = (0..1 << ANGLE_BITS).scan(0.0, |total, step| {
            let cosine = unit(f64::from(step) / f64::from(1 << ANGLE_BITS)).re;
            *total += libm::exp(kappa * (cosine - 1.0));
            Some(*total)
        });
        Ok(Self {
            cumulative: cumulative.collect(),
        })
    }

    /// An angle, from two draws.
    pub fn sample(&self, generator: &mut Generator) -> Turn {
        let chosen = generator.uniform() * self.cumulative[self.cumulative.len() - 1];
        let step = self.cumulative.partition_point(|&weight| weight <= chosen);
        // Spread over the step, so that no angle ties when it is rounded to a phase.
        let wobble =
            Wrapping(generator.next_u64() as u32 >> ANGLE_BITS) - Wrapping(1 << (31 - ANGLE_BITS));
        Wrapping((step << (32 - ANGLE_BITS)) as u32) + wobble
    }
}
