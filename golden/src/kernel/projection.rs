//! A weighted sum of bipolar vectors, quantized to -1, 0 and +1, 256 components at a time.
//!
//! The sums are counters in planes, as wide as the total weight needs, so none can overflow.

use super::{Lanes, Plane};

/// 256 components that are -1, 0 or +1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ternary {
    /// 1 for -1. It means nothing where `mask` is 0.
    pub sign: Lanes,
    /// 0 for 0.
    pub mask: Lanes,
}

/// Quantizes `y = sum(weight * vector) - echo * input`: to -1 where `y < -dead`, to +1 where
/// `y > dead`, else to 0.
///
/// With `s` the weight of the terms that are -1 in a component, `y = total - 2s - echo * input`. So
/// only `s` is summed, and compared with bounds that depend on the input's three values.
pub(crate) struct Projection {
    weight_bits: usize,
    pub(super) sum_bits: usize,
    /// `s` is at least this where the result is -1, for an input of 0, +1 and -1.
    pub(super) negative_from: [u64; 3],
    /// `s` is below this where the result is +1.
    pub(super) positive_below: [u64; 3],
}

impl Projection {
    /// For weights of magnitude `heaviest` at most, whose magnitudes add up to `total`. Neither
    /// `echo` nor `dead` is above `total`.
    #[inline(always)]
    pub fn new(heaviest: u32, total: i64, echo: i64, dead: i64) -> Self {
        let bounds = |numerator: i64| {
            [numerator, numerator - echo, numerator + echo]
                .map(|twice| (twice >> 1).clamp(0, total + 1) as u64)
        };
        Self {
            weight_bits: (u32::BITS - heaviest.leading_zeros()) as usize,
            sum_bits: (total + 1).ilog2() as usize + 1,
            negative_from: bounds(total + dead + 2),
            positive_below: bounds(total - dead + 1),
        }
    }

    /// The result for 256 components. `planes` is room to work in.
    #[inline(always)]
    pub fn apply(
        &self,
        terms: impl Iterator<Item = (Lanes, i32)>,
        input: Ternary,
        planes: &mut [Lanes; 64],
    ) -> Ternary {
        let planes = &mut planes[..self.sum_bits];
        planes.fill(Lanes::ZERO);
        let (low, high) = planes.split_at_mut(self.weight_bits);
        for (vector, weight) in terms {
            let negative = vector ^ Lanes::splat(weight < 0);
            let (mut weight, mut carry) = (weight.unsigned_abs(), Lanes::ZERO);
            for plane in low.iter_mut() {
                let addend = negative & Lanes::splat(weight & 1 == 1);
                let odd = *plane ^ addend;
                (*plane, carry) = (odd ^ carry, (*plane & addend) | (odd & carry));
                weight >>= 1;
            }
            for plane in high.iter_mut() {
                (*plane, carry) = (*plane ^ carry, *plane & carry);
            }
        }

        let cases = [
            !input.mask,
            input.mask & !input.sign,
            input.mask & input.sign,
        ];
        let sign = !below(planes, cases, self.negative_from);
        let mask = sign | below(planes, cases, self.positive_below);
        Ternary { sign, mask }
    }
}

/// The lanes whose counter is below the bound of their case.
#[inline(always)]
fn below(planes: &[Lanes], cases: [Lanes; 3], bounds: [u64; 3]) -> Lanes {
    let mut borrow = Lanes::ZERO;
    for (bit, &plane) in planes.iter().enumerate() {
        let of_case = |case: usize| cases[case] & Lanes::splat(bounds[case] >> bit & 1 == 1);
        let bound = of_case(0) | of_case(1) | of_case(2);
        borrow = (bound & borrow) | (!plane & (bound | borrow));
    }
    borrow
}
