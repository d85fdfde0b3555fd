//! The smallest of many distances, chosen with no branch on any one of them.
//!
//! The `k`th smallest of some groups' minima bounds the `k`th smallest distance, and few others
//! are within that bound. Those are gathered, and only they are ranked exactly.

use std::arch::x86_64::*;

use super::{Avx512, LANES, lane_numbers, load, store};

/// The room for a selection, which can be used again without allocating.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shortlist {
    /// Every item's distance, and `u32::MAX` in the lanes after the last.
    entrants: Vec<__m512i>,
    items: Vec<u32>,
    distances: Vec<u32>,
}

impl Shortlist {
    /// Room for the distances of `len` items.
    #[inline(always)]
    pub(super) fn entrants(&mut self, len: usize) -> &mut [__m512i] {
        let registers = len.div_ceil(LANES);
        if self.entrants.len() != registers {
            self.resize(registers);
        }
        &mut self.entrants
    }

    fn resize(&mut self, registers: usize) {
        self.entrants.resize(registers, load(&[0; LANES]));
        self.items.resize(registers * LANES, 0);
        self.distances.resize(registers * LANES, 0);
    }

    /// The items and distances of the `top` nearest that are within `bound`, in item order. Ties
    /// go to the lowest item. `top` is at least 1, and `bound` is below `u32::MAX / 2`.
    #[inline(always)]
    pub fn nearest(
        &mut self,
        _: Avx512,
        top: usize,
        bound: u32,
    ) -> impl ExactSizeIterator<Item = (usize, u32)> {
        // SAFETY: the token proves the features.
        let len = unsafe { self.select(top, bound) };
        let found = self.items[..len].iter().zip(&self.distances[..len]);
        found.map(|(&item, &distance)| (item as usize, distance))
    }

    #[target_feature(enable = "avx512f,bmi2,popcnt")]
    fn select(&mut self, top: usize, bound: u32) -> usize {
        let [least, bound] = self.bracket(top, bound);
        let len = self.gather(bound);
        if len <= top {
            return len;
        }
        let last = kth_smallest(&self.distances[..len], top, [least, bound]);
        self.trim(len, top, last);
        top
    }

    /// A range that holds the distances of all that will be chosen.
    #[inline]
    #[target_feature(enable = "avx512f,bmi2,popcnt")]
    fn bracket(&mut self, top: usize, bound: u32) -> [u32; 2] {
        // With twice as many groups as places, about 1.4 entrants a place are within the bound.
        let registers = top.div_ceil(LANES / 2);
        if registers >= self.entrants.len() {
            return [0, bound];
        }
        let (mut least, mut most) = (_mm512_set1_epi32(-1), _mm512_setzero_si512());
        for register in 0..registers {
            let (mut minima, mut next) = (self.entrants[register], register + registers);
            while let Some(&entrants) = self.entrants.get(next) {
                minima = _mm512_min_epu32(minima, entrants);
                next += registers;
            }
            store(&mut self.distances[register * LANES..], minima);
            least = _mm512_min_epu32(least, minima);
            most = _mm512_max_epu32(most, minima);
        }
        let least = _mm512_reduce_min_epu32(least);
        let enough = match top {
            1 => least,
            _ => {
                let range = [least, _mm512_reduce_max_epu32(most)];
                kth_smallest(&self.distances[..registers * LANES], top, range)
            }
        };
        [least, enough.min(bound)]
    }

    /// Lists the entrants within `bound`, and counts them.
    #[inline]
    #[target_feature(enable = "avx512f,bmi2,popcnt")]
    fn gather(&mut self, bound: u32) -> usize {
        let (bound, mut items, mut len) = (_mm512_set1_epi32(bound as i32), lane_numbers(), 0);
        let (listed, distances) = (&mut self.items[..], &mut self.distances[..]);
        for &entrants in &self.entrants {
            let within = _mm512_cmple_epu32_mask(entrants, bound);
            store(&mut listed[len..], compress(within, items));
            store(&mut distances[len..], compress(within, entrants));
            len += within.count_ones() as usize;
            items = _mm512_add_epi32(items, _mm512_set1_epi32(LANES as i32));
        }
        len
    }

    /// Cuts a list of `len` down to `top`: all that are nearer than `last`, and the first at it.
    #[inline]
    #[target_feature(enable = "avx512f,bmi2,popcnt")]
    fn trim(&mut self, len: usize, top: usize, last: u32) {
        let last = _mm512_set1_epi32(last as i32);
        let lowest = |count: usize| _bzhi_u32(u32::MAX, count.min(LANES) as u32);
        let mut places = top;
        for start in (0..len).step_by(LANES) {
            let nearer = _mm512_cmplt_epu32_mask(load(&self.distances[start..]), last);
            places -= (u32::from(nearer) & lowest(len - start)).count_ones() as usize;
        }
        let mut kept = 0;
        for start in (0..len).step_by(LANES) {
            let (items, distances) = (load(&self.items[start..]), load(&self.distances[start..]));
            let tied = _pdep_u32(
                lowest(places),
                _mm512_cmpeq_epu32_mask(distances, last).into(),
            );
            // Lanes past the list's end may be kept too, but only after the `top` that count.
            let keep = _mm512_cmplt_epu32_mask(distances, last) | tied as u16;
            store(&mut self.items[kept..], compress(keep, items));
            store(&mut self.distances[kept..], compress(keep, distances));
            places -= tied.count_ones() as usize;
            kept += keep.count_ones() as usize;
        }
    }
}

/// The `k`th smallest of `values`, from 1, which is in `least..=most`. Each pass counts the values
/// within 16 bounds at once, and so cuts the range to a 16th.
#[inline]
#[target_feature(enable = "avx512f,bmi2,popcnt")]
fn kth_smallest(values: &[u32], k: usize, [mut least, most]: [u32; 2]) -> u32 {
    let mut shift = ((most - least) | 1).ilog2() / 4 * 4;
    loop {
        let steps = _mm512_sllv_epi32(lane_numbers(), _mm512_set1_epi32(shift as i32));
        let bounds = _mm512_add_epi32(steps, _mm512_set1_epi32((least + (1 << shift)) as i32));
        let mut missing = _mm512_set1_epi32(k as i32);
        for &value in values {
            let below = _mm512_sub_epi32(_mm512_set1_epi32(value as i32), bounds);
            missing = _mm512_add_epi32(missing, _mm512_srai_epi32::<31>(below));
        }
        least += _mm512_cmpgt_epi32_mask(missing, _mm512_setzero_si512()).count_ones() << shift;
        if shift == 0 {
            return least;
        }
        shift -= 4;
    }
}

/// The `chosen` lanes first. Merging, because on Zen the zeroing form waits for its destination.
#[inline]
#[target_feature(enable = "avx512f")]
fn compress(chosen: u16, values: __m512i) -> __m512i {
    _mm512_mask_compress_epi32(values, chosen, values)
}
