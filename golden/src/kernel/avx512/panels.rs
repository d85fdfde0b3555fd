//! Items in panels of 16, so that a register holds the same 32 bits of each and a distance needs
//! no sum across lanes.

use std::arch::x86_64::*;

use super::{Avx512, LANES, Shortlist, lane_numbers, load};
use crate::search::ITEM_BITS;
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

    /// Calls `found(query, key)` for each query's `top` smallest keys up to `last_key`, in rising
    /// order. A key is a distance above the item's number, which fits in `ITEM_BITS`. `top` is at
    /// most the number of items.
    pub fn nearest(
        &self,
        _: Avx512,
        queries: &[Hypervector],
        top: usize,
        last_key: u32,
        found: impl FnMut(usize, u32),
    ) {
        const MOST: usize = (1 << ITEM_BITS) / LANES;
        // SAFETY: the token proves the features.
        unsafe {
            // The smallest memories keep their keys in registers.
            match self.len.div_ceil(LANES) {
                1 => self.rank(&mut [load(&[0; LANES]); 1], queries, top, last_key, found),
                2 => self.rank(&mut [load(&[0; LANES]); 2], queries, top, last_key, found),
                panels => {
                    let keys = &mut [load(&[0; LANES]); MOST][..panels];
                    self.rank(keys, queries, top, last_key, found);
                }
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    fn rank(
        &self,
        keys: &mut (impl AsMut<[__m512i]> + ?Sized),
        queries: &[Hypervector],
        top: usize,
        last_key: u32,
        mut found: impl FnMut(usize, u32),
    ) {
        let keys = keys.as_mut();
        for (index, query) in queries.iter().enumerate() {
            let bits: &[u32] = &bytemuck::cast_slice(query.words())[..self.width];
            self.distances(&|half_word| [bits[half_word], u32::MAX], keys);
            let (mut items, mut least) = (lane_numbers(), _mm512_set1_epi32(-1));
            for key in keys.iter_mut() {
                *key = _mm512_or_si512(_mm512_slli_epi32::<ITEM_BITS>(*key), items);
                least = _mm512_min_epu32(least, *key);
                items = _mm512_add_epi32(items, _mm512_set1_epi32(LANES as i32));
            }
            let mut nearest = _mm512_reduce_min_epu32(least);
            for place in 0..top {
                if place > 0 {
                    nearest = next_key(keys, nearest);
                }
                if nearest > last_key {
                    break;
                }
                found(index, nearest);
            }
        }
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

/// The smallest of `keys` above `previous`. The others wrap round to be the greatest.
#[inline]
#[target_feature(enable = "avx512f")]
fn next_key(keys: &[__m512i], previous: u32) -> u32 {
    let (first, mut least) = (
        _mm512_set1_epi32(previous as i32 + 1),
        _mm512_set1_epi32(-1),
    );
    for &key in keys {
        least = _mm512_min_epu32(least, _mm512_sub_epi32(key, first));
    }
    previous + 1 + _mm512_reduce_min_epu32(least)
}
