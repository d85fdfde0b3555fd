//! A weighted sum of bipolar vectors, quantized to -1, 0 and +1, 256 components at a time.

use super::Lanes;

/// 256 components that are -1, 0 or +1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ternary {
    /// 1 for -1. It means nothing where `mask` is 0.
    pub sign: Lanes,
    /// 0 for 0.
    pub mask: Lanes,
}

/// Quantizes `y = sum(weight * vector) - echo * input` over `terms`: the sign is that of `y`, with
/// +1 for 0, and the mask is `|y| > dead`.
///
/// `total` is the sum of the weights' magnitudes; `echo` and `dead` are no greater.
#[inline(always)]
pub(crate) fn project(
    terms: impl Iterator<Item = (Lanes, i32)>,
    total: i64,
    input: Ternary,
    echo: i64,
    dead: i64,
) -> Ternary {
    // `|y|` is at most twice the total, and narrow sums put more components in a register.
    if total <= i64::from(i16::MAX / 2) {
        in_i16(terms, input, echo, dead)
    } else if total <= i64::from(i32::MAX / 2) {
        in_i32(terms, input, echo, dead)
    } else {
        in_i64(terms, input, echo, dead)
    }
}

/// The 256 bits are read as integers of the sum's width. Shifting brings each bit to its integer's
/// top in turn and the results are shifted back in, so no bit ever crosses to another integer.
macro_rules! project_in {
    ($name:ident, $sum:ty) => {
        #[inline(always)]
        fn $name(
            terms: impl Iterator<Item = (Lanes, i32)>,
            input: Ternary,
            echo: i64,
            dead: i64,
        ) -> Ternary {
            const BITS: usize = <$sum>::BITS as usize;
            type Integers = [$sum; Lanes::COUNT / BITS];

            #[inline(always)]
            fn add_at_ones(sums: &mut [Integers; BITS], bits: Lanes, amount: $sum) {
                let mut bits: Integers = bytemuck::cast(bits);
                for sums in sums {
                    for (sum, bits) in sums.iter_mut().zip(&mut bits) {
                        *sum = sum.wrapping_add(*bits >> (BITS - 1) & amount);
                        *bits <<= 1;
                    }
                }
            }

            let (echo, dead) = (echo as $sum, dead as $sum);
            let (mut sums, mut all_positive) = ([Integers::default(); BITS], 0);
            add_at_ones(&mut sums, input.mask & input.sign, echo);
            add_at_ones(&mut sums, input.mask & !input.sign, -echo);
            for (vector, weight) in terms {
                all_positive += weight as $sum;
                add_at_ones(&mut sums, vector, -2 * weight as $sum);
            }

            let (mut sign, mut mask) = (Integers::default(), Integers::default());
            for sums in &sums {
                for (index, sum) in sums.iter().enumerate() {
                    let y = sum.wrapping_add(all_positive);
                    sign[index] = sign[index] << 1 | <$sum>::from(y < 0);
                    mask[index] = mask[index] << 1 | <$sum>::from(y.wrapping_abs() > dead);
                }
            }
            Ternary {
                sign: bytemuck::cast(sign),
                mask: bytemuck::cast(mask),
            }
        }
    };
}

project_in!(in_i16, i16);
project_in!(in_i32, i32);
project_in!(in_i64, i64);
