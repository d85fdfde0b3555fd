//! Winner-take-all.

use serde::{Deserialize, Serialize};

use super::Tag;
use crate::Kernel;

/// Sums compared at once, one to a bit of a mask.
const MASK_BITS: usize = 32;

/// Which cells compete. Either way there are exactly k winners, and ties go to the lowest cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Competition {
    /// The k largest sums win, as in the papers.
    #[default]
    Overall,
    /// The cells form k blocks of neighbours, and the largest sum of each wins. Hardware then
    /// needs one pass, and no memory for the sums.
    PerBlock,
}

/// A cell's sum. The narrower type fits twice as many in a vector register.
pub(super) trait Sum: Copy + Ord + Default + Into<u32> + From<u16> {
    /// The low bits of `value`.
    fn cut(value: u32) -> Self;
}

impl Sum for u16 {
    #[inline(always)]
    fn cut(value: u32) -> Self {
        value as u16
    }
}

impl Sum for u32 {
    #[inline(always)]
    fn cut(value: u32) -> Self {
        value
    }
}

impl Competition {
    /// The `count` winners among `sums`, of which there are at least that many.
    pub(super) fn winners<T: Sum>(self, sums: &[T], count: usize) -> Tag {
        Tag(Kernel::best().run(
            #[inline(always)]
            || match self {
                Self::Overall => overall(sums, count),
                Self::PerBlock => per_block(sums, count),
            },
        ))
    }
}

#[inline(always)]
fn overall<T: Sum>(sums: &[T], count: usize) -> Vec<u32> {
    let (threshold, above) = threshold(sums, count);
    let mut ties = count - above;
    let mut winners = Vec::with_capacity(count);
    let (whole, rest) = sums.as_chunks::<MASK_BITS>();
    // Padding comes last and is never above the threshold, so it cannot win.
    let mut padded = [T::default(); MASK_BITS];
    padded[..rest.len()].copy_from_slice(rest);
    for (index, chunk) in whole.iter().chain([&padded]).enumerate() {
        let mut reached = 0u32;
        for (bit, &sum) in chunk.iter().enumerate() {
            reached |= u32::from(sum >= threshold) << bit;
        }
        while reached != 0 {
            let bit = reached.trailing_zeros() as usize;
            reached &= reached - 1;
            let tied = usize::from(chunk[bit] == threshold);
            if tied <= ties {
                ties -= tied;
                winners.push((index * MASK_BITS + bit) as u32);
            }
        }
    }
    winners
}

/// A value that at most `count` sums exceed and at least `count` reach, and how many exceed it.
#[inline(always)]
fn threshold<T: Sum>(sums: &[T], count: usize) -> (T, usize) {
    let (mut low, mut high, mut above) = (0, largest(sums).into(), 0);
    while low < high && above < count {
        let middle = low + (high - low) / 2;
        match exceeding(sums, T::cut(middle)) {
            few if few <= count => (high, above) = (middle, few),
            _ => low = middle + 1,
        }
    }
    (T::cut(high), above)
}

#[inline(always)]
fn exceeding<T: Sum>(sums: &[T], bound: T) -> usize {
    let mut total = 0;
    // A 16-bit count keeps the comparisons as narrow as the sums.
    for chunk in sums.chunks(1 << 15) {
        let mut count = 0u16;
        for &sum in chunk {
            count = count.wrapping_add(u16::from(sum > bound));
        }
        total += usize::from(count);
    }
    total
}

#[inline(always)]
fn largest<T: Sum>(sums: &[T]) -> T {
    let mut largest = T::default();
    for &sum in sums {
        largest = largest.max(sum);
    }
    largest
}

#[inline(always)]
fn per_block<T: Sum>(sums: &[T], count: usize) -> Vec<u32> {
    let size = sums.len() / count;
    let mut winners = Vec::with_capacity(count);
    for (index, block) in sums.chunks_exact(size).enumerate() {
        // With the place inverted below the sum, one maximum finds the first of the largest.
        let mut best = 0;
        for (place, &sum) in block.iter().enumerate() {
            best = u64::max(
                best,
                u64::from(sum.into()) << 32 | u64::from(!(place as u32)),
            );
        }
        winners.push((index * size) as u32 + !(best as u32));
    }
    winners
}
