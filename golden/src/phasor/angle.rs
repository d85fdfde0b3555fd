//! The angle of a complex integer, by shifts and adds.

use std::f64::consts::TAU;

use num_complex::Complex;
use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingShr, WrappingSub};

use super::PhaseBits;

/// A width in which [`Cordic`] can work. The narrower, the more points fit a register.
pub(super) trait Part:
    PrimInt + WrappingAdd + WrappingSub + WrappingShr + From<i16> + AsPrimitive<u16>
{
    /// The low bits of `value`.
    fn cut(value: i32) -> Self;
}

impl Part for i16 {
    #[inline(always)]
    fn cut(value: i32) -> Self {
        value as i16
    }
}

impl Part for i32 {
    #[inline(always)]
    fn cut(value: i32) -> Self {
        value
    }
}

/// Volder's CORDIC method, which turns a point towards the real axis by ever smaller angles.
///
/// A point left of the imaginary axis is first complemented, which is half a turn. Step `i` then
/// turns it by `atan(2^-i)`: clockwise, `(x + (y >> i), y - (x >> i))`, unless `y` is negative.
/// The angles add up to the point's own, and `x` ends as about 1.65 times its length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cordic {
    bits: PhaseBits,
    spare_bits: usize,
    steps: Vec<i32>,
}

impl Cordic {
    /// How far a resonator shifts its sums up before the first step.
    pub const GUARD_BITS: usize = 2;

    /// The resonator's: a step more than a phase has bits, and angles in 16ths of a phase.
    pub fn new(bits: PhaseBits) -> Self {
        Self::with_precision(bits, bits.get() + 1, 4)
    }

    fn with_precision(bits: PhaseBits, steps: usize, spare_bits: usize) -> Self {
        let turn = (bits.levels() << spare_bits) as f64;
        let angle = |step| libm::round(libm::atan2(1.0, f64::from(1 << step)) / TAU * turn) as i32;
        Self {
            bits,
            spare_bits,
            steps: (0..steps).map(angle).collect(),
        }
    }

    /// One that is right to a hundredth of a phase, for [`normalized`] points.
    pub(super) fn precise(bits: PhaseBits) -> Self {
        Self::with_precision(bits, bits.get() + 8, 12)
    }

    /// The bits that an angle has below those of a phase.
    pub fn spare_bits(&self) -> usize {
        self.spare_bits
    }

    /// The angle of each step.
    pub fn steps(&self) -> &[i32] {
        &self.steps
    }

    /// The phase of each point, and its length times 1.65, which must fit a `P`.
    #[inline(always)]
    pub(super) fn measure<P: Part, const N: usize>(
        &self,
        mut x: [P; N],
        mut y: [P; N],
    ) -> ([P; N], [P; N]) {
        let half_turn = P::cut((self.bits.levels() << self.spare_bits >> 1) as i32);
        let mut angle = [P::cut(1 << self.spare_bits >> 1); N];
        for at in 0..N {
            let left = sign_mask(x[at]);
            (x[at], y[at]) = (x[at] ^ left, y[at] ^ left);
            angle[at] = angle[at] | half_turn & left;
        }
        for (shift, &step) in (0u32..).zip(&self.steps) {
            for at in 0..N {
                let below = sign_mask(y[at]);
                let signed = |value: P| (value ^ below).wrapping_sub(&below);
                (x[at], y[at]) = (
                    x[at].wrapping_add(&signed(y[at].wrapping_shr(shift))),
                    y[at].wrapping_sub(&signed(x[at].wrapping_shr(shift))),
                );
                angle[at] = angle[at].wrapping_add(&signed(P::cut(step)));
            }
        }
        for angle in &mut angle {
            *angle = angle.wrapping_shr(self.spare_bits as u32) & P::cut(self.bits.mask().into());
        }
        (angle, x)
    }

    /// The phase of a point of any size, which is 0 for zero.
    pub(super) fn phase(&self, point: Complex<i64>) -> u8 {
        normalized(point).map_or(0, |[x, y]| self.measure([x], [y]).0[0] as u8)
    }
}

/// All ones for a negative `value`, and else 0.
#[inline(always)]
fn sign_mask<P: Part>(value: P) -> P {
    value >> (8 * size_of::<P>() - 1)
}

/// `point` scaled by a power of two so that its larger part has 28 bits, unless it is zero.
fn normalized(point: Complex<i64>) -> Option<[i32; 2]> {
    let top = (point.re.unsigned_abs() | point.im.unsigned_abs()).checked_ilog2()?;
    Some([point.re, point.im].map(|part| (i128::from(part) << 27 >> top) as i32))
}

/// The phase nearest to the angle of `point`, to within a hundredth of a phase. Zero has phase 0.
///
/// ```
/// use kenyon_golden::phasor::{Complex, PhaseBits, angle};
///
/// assert_eq!(angle(Complex::new(-5, 5), PhaseBits::new(3)?), 3); // three eighths of a turn
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
pub fn angle(point: Complex<i64>, bits: PhaseBits) -> u8 {
    Cordic::precise(bits).phase(point)
}
