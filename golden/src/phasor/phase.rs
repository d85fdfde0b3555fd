//! Angles in fixed point, and their cosines.

use std::f64::consts::TAU;
use std::num::Wrapping;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use num_complex::{Complex, Complex64};

use crate::Error;

/// An angle before it is cut to a phase, in units of 2^-32 turns. Sums wrap, as angles do.
pub type Turn = Wrapping<u32>;

/// The angle nearest to a finite number of `turns`.
pub(super) fn nearest_turn(turns: f64) -> Turn {
    Wrapping(libm::round((turns - libm::floor(turns)) * (1u64 << 32) as f64) as u64 as u32)
}

/// The angle `numerator / denominator` of a turn, rounded up.
pub(super) fn fraction_of_turn(numerator: i64, denominator: u32) -> Turn {
    let numerator = numerator.rem_euclid(denominator.into()) as u64;
    Wrapping((numerator << 32).div_ceil(denominator.into()) as u32)
}

/// The point at `turns` on the unit circle. `libm` rounds alike on every machine.
pub(super) fn unit(turns: f64) -> Complex64 {
    let (sine, cosine) = libm::sincos(TAU * turns);
    Complex::new(cosine, sine)
}

/// The unit circle in 256 steps.
static CIRCLE: LazyLock<[Complex64; 256]> =
    LazyLock::new(|| std::array::from_fn(|step| unit(step as f64 / 256.0)));

/// The unit circle in 512 steps, among which are the borders between the phases of every width.
static BORDERS: LazyLock<[Complex64; 512]> =
    LazyLock::new(|| std::array::from_fn(|step| unit(step as f64 / 512.0)));

static PRECISE: LazyLock<[Complex<i32>; 256]> =
    LazyLock::new(|| CIRCLE.map(|point| scaled(point, PhaseBits::UNIT)));

fn scaled(point: Complex64, radius: i32) -> Complex<i32> {
    let round = |part: f64| libm::round(part * f64::from(radius)) as i32;
    Complex::new(round(point.re), round(point.im))
}

/// The width `b` of a phase. Phase `p` is the angle of `p / 2^b` turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhaseBits(u8);

impl PhaseBits {
    /// The widths there are.
    pub const RANGE: RangeInclusive<usize> = 2..=8;
    /// 4 bits: enough to factorize as well as with more.
    pub const USUAL: Self = Self(4);
    /// 6 bits, for codes whose neighbours differ by small angles.
    pub const FINE: Self = Self(6);
    /// 8 bits, the most.
    pub const FINEST: Self = Self(8);
    /// The radius of the unit circle in dot products and bundles.
    pub const UNIT: i32 = 127;

    /// Phases of `bits` bits.
    ///
    /// # Errors
    /// If that is outside [`PhaseBits::RANGE`].
    pub fn new(bits: usize) -> Result<Self, Error> {
        Error::check_range("`phase_bits`", bits, Self::RANGE)?;
        Ok(Self(bits as u8))
    }

    /// The number of bits.
    #[inline]
    pub const fn get(self) -> usize {
        self.0 as usize
    }

    /// The number of different phases.
    #[inline]
    pub const fn levels(self) -> usize {
        1 << self.0
    }

    /// The phase nearest to `turn`. Halves round up.
    #[inline]
    pub fn cut(self, turn: Turn) -> u8 {
        ((turn + Wrapping(1 << (31 - self.0))).0 >> (32 - self.0)) as u8
    }

    /// The phase nearest to the angle of `value`, and 0 for zero. Bisection, by the side of each
    /// border that it lies on, is several times quicker than an arc tangent.
    #[inline]
    pub(super) fn nearest(self, value: Complex64) -> u8 {
        let (borders, mut phase) = (&*BORDERS, 0usize);
        for bit in (0..self.0).rev() {
            let higher = phase | 1 << bit;
            let border = borders[((2 * higher - 1) << (8 - self.0)) % 512];
            phase |= usize::from(border.re * value.im > border.im * value.re) << bit;
        }
        phase as u8
    }

    /// The angle of `phase`.
    #[inline]
    pub fn turn(self, phase: u8) -> Turn {
        Wrapping(u32::from(phase) << (32 - self.0))
    }

    /// The radius of the unit circle in a resonator: 1 for 2 bits, 3 for 3, 7 for 4, then 15.
    pub fn amplitude(self) -> i32 {
        (1 << (self.0.min(5) - 1)) - 1
    }

    /// The cosine and sine of `phase` as a resonator has them: times the amplitude, and rounded.
    pub fn coarse(self, phase: u8) -> Complex<i8> {
        let point = scaled(self.exact(phase), self.amplitude());
        Complex::new(point.re as i8, point.im as i8)
    }

    /// The cosine and sine of `phase` times [`PhaseBits::UNIT`], rounded.
    #[inline]
    pub(super) fn precise(self, phase: u8) -> Complex<i32> {
        PRECISE[usize::from(phase << (8 - self.0))]
    }

    #[inline]
    pub(super) fn exact(self, phase: u8) -> Complex64 {
        CIRCLE[usize::from(phase << (8 - self.0))]
    }

    #[inline]
    pub(super) const fn mask(self) -> u8 {
        u8::MAX >> (8 - self.0)
    }

    pub(super) fn check(self, found: Self) -> Result<(), Error> {
        Error::check_length("phase bits", self.get(), found.get())
    }
}
