//! A projection in 16-bit sums, where a vector's bits are the mask under which its weight is added.

use std::arch::x86_64::*;

use super::Avx512;
use crate::kernel::{Lanes, Projection, Ternary};

impl Projection {
    /// Whether the sums and their bounds fit 16 bits.
    #[inline(always)]
    pub fn is_short(&self) -> bool {
        self.sum_bits <= 16
    }

    /// [`apply`](Self::apply) to each part of `input`, for a projection that
    /// [`is_short`](Self::is_short). A term is a row of `rows` and its weight.
    #[inline(always)]
    pub fn apply_short(
        &self,
        _: Avx512,
        rows: &[Lanes],
        terms: impl Iterator<Item = (usize, i32)> + Clone,
        input: &[Ternary],
        output: &mut [Ternary],
    ) {
        // SAFETY: the token proves the features.
        unsafe { self.add_under_masks(rows, terms, input, output) }
    }

    #[target_feature(enable = "avx512f,avx512bw")]
    fn add_under_masks(
        &self,
        rows: &[Lanes],
        terms: impl Iterator<Item = (usize, i32)> + Clone,
        input: &[Ternary],
        output: &mut [Ternary],
    ) {
        let width = input.len();
        // A negative weight counts where its vector is +1: everywhere, less where it is -1.
        let everywhere: i32 = terms.clone().map(|(_, weight)| -weight.min(0)).sum();
        for (index, (input, output)) in input.iter().zip(output).enumerate() {
            let mut sums = [_mm512_set1_epi16(everywhere as i16); 8];
            for (row, weight) in terms.clone() {
                let weight = _mm512_set1_epi16(weight as i16);
                for (sum, &bits) in sums.iter_mut().zip(rows[row * width + index].half_words()) {
                    *sum = _mm512_mask_add_epi16(*sum, bits, *sum, weight);
                }
            }
            for (part, sum) in sums.into_iter().enumerate() {
                let (sign, mask) = (input.sign.half_words()[part], input.mask.half_words()[part]);
                let by_input = |[zero, plus, minus]: [u64; 3]| {
                    let splat = |bound: u64| _mm512_set1_epi16(bound as i16);
                    let signed = _mm512_mask_blend_epi16(sign, splat(plus), splat(minus));
                    _mm512_mask_blend_epi16(mask, splat(zero), signed)
                };
                let negative = _mm512_cmpge_epu16_mask(sum, by_input(self.negative_from));
                let positive = _mm512_cmplt_epu16_mask(sum, by_input(self.positive_below));
                output.sign.half_words_mut()[part] = negative;
                output.mask.half_words_mut()[part] = negative | positive;
            }
        }
    }
}
