//! A few hundred items, transposed so that one register holds the same bit of each.
//!
//! In this form a distance needs no XOR and no popcount, and skips half the bits: the query only
//! chooses which columns to add up.

use super::adders::TREE_PLANES;
use super::{Column, Kernel, Plane, Positions};
use crate::{Dim, Hypervector};

/// The number of planes in a block's counters: enough for `2 * dim`.
pub(crate) fn planes_for(dim: Dim) -> usize {
    (dim.get().ilog2() as usize + 2).max(TREE_PLANES + 1)
}

#[derive(Clone, Debug)]
pub(crate) struct Block<P> {
    /// Lane `i` of column `j` is bit `j` of item `i`. A column of zeros follows the last.
    columns: Vec<P>,
    /// The planes of each item's number of 0 bits.
    zeros: Vec<P>,
    /// The lanes that hold an item.
    occupied: P,
}

impl<P: Column> Block<P> {
    pub fn new(kernel: Kernel, dim: Dim, items: &[Hypervector]) -> Self {
        let mut columns = vec![P::ZERO; dim.words() * 64 + 1];
        kernel.run_on_lanes(
            #[inline(always)]
            || {
                for (word, square) in columns.as_chunks_mut().0.iter_mut().enumerate() {
                    fill_transposed(square, items, word);
                }
            },
        );
        columns.truncate(dim.get() + 1);
        let zeros = vec![P::ZERO; planes_for(dim)];
        let mut block = Self {
            columns,
            zeros,
            occupied: P::first(items.len()),
        };

        let mut everywhere = Positions::new(dim);
        everywhere.assign(|_| u64::MAX);
        count_zeros(kernel, &mut block.zeros, &block.columns, &everywhere);
        block
    }

    pub fn occupied(&self) -> P {
        self.occupied
    }

    /// For each query, given as the positions of its 0 bits, sets its share of `planes` to the
    /// distances plus its number of 0 bits.
    ///
    /// That sum is the item's number of 0 bits, plus twice its 1 bits at those positions.
    #[inline(always)]
    pub fn offset_distances<'a>(
        &self,
        kernel: Kernel,
        queries: impl Iterator<Item = &'a Positions> + Clone,
        planes: &mut [P],
    ) {
        let stride = self.zeros.len();
        for planes in planes.chunks_exact_mut(stride) {
            planes.copy_from_slice(&self.zeros);
        }
        // The queries' nth runs span about the same 512 columns, which stay in the L1 cache.
        for run in 0..queries.clone().map(Positions::runs).max().unwrap_or(0) {
            for (zeros, planes) in queries.clone().zip(planes.chunks_exact_mut(stride)) {
                if run < zeros.runs() {
                    P::add_columns(kernel, &mut planes[1..], &self.columns, zeros.run(run));
                }
            }
        }
    }

    /// Sets `planes` to the distances from a query whose unmasked bits are at `zeros` and `ones`.
    #[inline(always)]
    pub fn masked_distances(
        &self,
        kernel: Kernel,
        zeros: &Positions,
        ones: &Positions,
        planes: &mut [P],
    ) {
        count_zeros(kernel, planes, &self.columns, ones);
        add_ones(kernel, planes, &self.columns, zeros);
    }
}

/// Adds each item's number of 1 bits at `positions` to `planes`.
#[inline(always)]
fn add_ones<P: Column>(kernel: Kernel, planes: &mut [P], columns: &[P], positions: &Positions) {
    for run in 0..positions.runs() {
        P::add_columns(kernel, planes, columns, positions.run(run));
    }
}

/// Sets `planes` to each item's number of 0 bits at `positions`, as `n - sum = !(!n + sum)`.
#[inline(always)]
fn count_zeros<P: Column>(kernel: Kernel, planes: &mut [P], columns: &[P], positions: &Positions) {
    for (bit, plane) in planes.iter_mut().enumerate() {
        *plane = P::splat(positions.len() >> bit & 1 == 0);
    }
    add_ones(kernel, planes, columns, positions);
    for plane in planes {
        *plane = !*plane;
    }
}

/// Makes the 64 columns of one word of `items`: 64 x 64 bit matrices, transposed side by side
/// by swapping ever smaller off-diagonal squares.
#[inline(always)]
fn fill_transposed<P: Plane>(square: &mut [P; 64], items: &[Hypervector], word: usize) {
    for (index, item) in items.iter().enumerate() {
        square[index % 64].words_mut()[index / 64] = item.words()[word];
    }
    for size in [32, 16, 8, 4, 2, 1] {
        let left_half = u64::MAX / ((1 << size) + 1);
        for rows in square.chunks_exact_mut(2 * size) {
            let (upper, lower) = rows.split_at_mut(size);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                for (upper, lower) in upper.words_mut().iter_mut().zip(lower.words_mut()) {
                    let swapped = (*upper >> size ^ *lower) & left_half;
                    *upper ^= swapped << size;
                    *lower ^= swapped;
                }
            }
        }
    }
}
