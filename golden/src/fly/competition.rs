//! Winner-take-all.

use serde::{Deserialize, Serialize};

use super::Tag;
use crate::Kernel;

/// Sums compared at once, one to a bit of a mask.
const MASK_BITS: usize = 64;
/// The cells taken from a mask without a branch, which is nearly always all of them.
const AT_ONCE: usize = 8;
/// One sum in so many is enough to guess what it takes to win.
const POLLED: usize = 16;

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

/// A guess at the threshold leaves few contenders, among which the true one is cheap to find.
#[inline(always)]
fn overall<T: Sum>(sums: &[T], count: usize) -> Vec<u32> {
    let (poll, expected) = (&sums[..sums.len() / POLLED], count / POLLED + 1);
    let (guess, _) = threshold(poll, expected + 3 * expected.isqrt());
    let mut cells = reaching(sums, guess);
    if cells.len() < count {
        cells = reaching(sums, threshold(sums, count).0);
    }
    let contenders = Vec::from_iter(cells.iter().map(|&cell| sums[cell as usize]));
    let (threshold, above) = threshold(&contenders, count);
    let (mut winners, mut tied) = (0, 0);
    for (index, &sum) in contenders.iter().enumerate() {
        cells[winners] = cells[index];
        tied += usize::from(sum == threshold);
        winners += usize::from((sum > threshold) | ((sum == threshold) & (above + tied <= count)));
    }
    cells[..count].to_vec()
}

/// The cells whose sums are `bound` or more.
#[inline(always)]
fn reaching<T: Sum>(sums: &[T], bound: T) -> Vec<u32> {
    let mut cells = Vec::with_capacity(sums.len() / 8 + MASK_BITS);
    let (whole, rest) = sums.as_chunks::<MASK_BITS>();
    for (first, chunk) in (0..).step_by(MASK_BITS).zip(whole) {
        let mut reached = 0u64;
        for (bit, &sum) in chunk.iter().enumerate() {
            reached |= u64::from(sum >= bound) << bit;
        }
        let end = cells.len() + reached.count_ones() as usize;
        loop {
            let mut next = [first; AT_ONCE];
            for cell in &mut next {
                *cell += reached.trailing_zeros();
                reached &= reached.wrapping_sub(1);
            }
            cells.extend_from_slice(&next);
            if reached == 0 {
                break;
            }
        }
        cells.truncate(end);
    }
    let rest = ((sums.len() - rest.len()) as u32..).zip(rest);
    cells.extend(rest.filter_map(|(cell, &sum)| (sum >= bound).then_some(cell)));
    cells
}

/// A value that at most `count` sums exceed and at least `count` reach, or else 0, and how many
/// exceed it.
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
