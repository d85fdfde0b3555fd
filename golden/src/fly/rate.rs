//! Fractions in fixed point.

use serde::{Deserialize, Serialize};

use crate::Error;

/// A fraction from 0 to 1 in steps of 1/65,536. Files hold it as a decimal number.
///
/// ```
/// use kenyon_golden::fly::Rate;
///
/// assert_eq!(Rate::new(0.44)?.of(1000), 440);
/// assert!(Rate::new(1.5).is_err());
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Rate(u32);

impl Rate {
    /// The bits after the binary point.
    pub const BITS: usize = 16;
    /// Nothing.
    pub const ZERO: Self = Self(0);
    /// The whole.
    pub const ONE: Self = Self(1 << Self::BITS);

    /// The step nearest to `fraction`.
    ///
    /// # Errors
    /// If it lies outside 0 to 1, or is so small that it would become 0.
    pub fn new(fraction: f64) -> Result<Self, Error> {
        let rate = Self::nearest(fraction);
        let valid = (0.0..=1.0).contains(&fraction) && (rate == Self::ZERO) == (fraction == 0.0);
        valid.then_some(rate).ok_or(Error::NotARate)
    }

    pub(super) const fn nearest(fraction: f64) -> Self {
        Self((fraction * Self::ONE.0 as f64 + 0.5) as u32)
    }

    /// The fraction times 65,536.
    pub const fn steps(self) -> u32 {
        self.0
    }

    /// The fraction.
    pub fn get(self) -> f64 {
        f64::from(self.0) / f64::from(Self::ONE.0)
    }

    /// One less the fraction.
    pub const fn rest(self) -> Self {
        Self(Self::ONE.0 - self.0)
    }

    /// This fraction of `value`, rounded to the nearest and halves up.
    #[inline(always)]
    pub const fn of(self, value: u16) -> u16 {
        ((value as u32 * self.0 + Self::ONE.0 / 2) >> Self::BITS) as u16
    }
}

impl TryFrom<f64> for Rate {
    type Error = Error;

    fn try_from(fraction: f64) -> Result<Self, Error> {
        Self::new(fraction)
    }
}

impl From<Rate> for f64 {
    fn from(rate: Rate) -> Self {
        rate.get()
    }
}
