//! Items in panels of 16, so that a register holds the same 32 bits of each and a distance needs
//! no sum across lanes.

use std::arch::x86_64::*;

use super::{Avx512, LANES, Shortlist, load};
use crate::{Dim, Hypervector};

/// The truth table of `(a ^ b) & c`.
const DIFFERS_UNDER_MASK: i32 = 0x28;

#[derive(Clone, Debug)]
pub(crate) struct Panels {
    /// Lane `i` of register `p * width + j` is half-word `j` of item `16 p + i`.
    registers: Vec<__m512i>,
    /// The number of half-words in an item.
    width: usize,
    len: usize,
}

impl Panels {
    pub fn new(dim: Dim, items: &[Hypervector]) -> Self {
        let width = 2 * dim.words();
        let mut registers = Vec::with_capacity(items.len().div_ceil(LANES) * width);
        for panel in items.chunks(LANES) {
            registers.extend((0..width).map(|half_word| {
                let mut lanes = [0; LANES];
                for (lane, item) in lanes.iter_mut().zip(panel) {
                    *lane = bytemuck::cast_slice(item.words())[half_word];
                }
                load(&lanes)
            }));
        }
        Self {
            registers,
            width,
            len: items.len(),
        }
    }

    /// Enters every item in `shortlist` with its distance from a query. `query(j)` gives
    /// half-word `j` of the query, and of the mask of the bits that count.
    #[inline(always)]
    pub fn measure(&self, _: Avx512, query: impl Fn(usize) -> [u32; 2], shortlist: &mut Shortlist) {
        // SAFETY: the token proves the features.
        unsafe { self.distances(&query, shortlist.entrants(self.len)) }
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    fn distances(&self, query: &impl Fn(usize) -> [u32; 2], distances: &mut [__m512i]) {
        // Four panels share each broadcast of the query, which keeps loads from being the limit.
        let (fours, rest) = distances.as_chunks_mut::<4>();
        for (index, four) in fours.iter_mut().enumerate() {
            *four = self.side_by_side(4 * index, query);
        }
        let first = 4 * fours.len();
        match rest.len() {
            1 => rest.copy_from_slice(&self.side_by_side::<1>(first, query)),
            2 => rest.copy_from_slice(&self.side_by_side::<2>(first, query)),
            3 => rest.copy_from_slice(&self.side_by_side::<3>(first, query)),
            _ => {}
        }
        if let Some(last) = distances.last_mut() {
            let vacant = (u32::MAX << ((self.len - 1) % LANES + 1)) as u16;
            *last = _mm512_mask_set1_epi32(*last, vacant, -1);
        }
    }

    /// The distances of `N` panels, from panel `first` on.
    #[inline]
    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    fn side_by_side<const N: usize>(
        &self,
        first: usize,
        query: &impl Fn(usize) -> [u32; 2],
    ) -> [__m512i; N] {
        let mut panels: [&[__m512i]; N] = [&[]; N];
        for (index, panel) in panels.iter_mut().enumerate() {
            *panel = &self.registers[(first + index) * self.width..][..self.width];
        }
        let mut sums = [_mm512_setzero_si512(); N];
        for half_word in 0..self.width {
            let [bits, mask] = query(half_word);
            let (bits, mask) = (
                _mm512_set1_epi32(bits as i32),
                _mm512_set1_epi32(mask as i32),
            );
            for (sum, panel) in sums.iter_mut().zip(panels) {
                let differing =
                    _mm512_ternarylogic_epi32::<DIFFERS_UNDER_MASK>(panel[half_word], bits, mask);
                *sum = _mm512_add_epi32(*sum, _mm512_popcnt_epi32(differing));
            }
        }
        sums
    }
}
