//! Sums of cosines and sines, 64 phases at a time.

use super::shuffle::PAIRS;
use super::{Bytes, Shuffle, Table};

/// Rows that share each load of the query.
pub(crate) const ROWS_AT_ONCE: usize = 4;

/// Registers whose products fit 16 bits when added up, for magnitudes and cosines up to 15.
const RUN: usize = i16::MAX as usize / (2 * 15 * 15);

#[inline(always)]
fn accumulate(sums: &mut [i16; PAIRS], terms: [i16; PAIRS]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = sum.wrapping_add(term);
    }
}

/// `sum(magnitude * cos(phase - row))` for each of `rows`.
#[inline(always)]
pub(crate) fn score_rows(
    shuffle: impl Shuffle,
    cosines: &Table,
    phases: &[Bytes],
    magnitudes: &[Bytes],
    rows: [&[Bytes]; ROWS_AT_ONCE],
) -> [i32; ROWS_AT_ONCE] {
    let (mut scores, length) = ([0i32; ROWS_AT_ONCE], phases.len());
    let (magnitudes, [a, b, c, d]) = (&magnitudes[..length], rows);
    let rows = [&a[..length], &b[..length], &c[..length], &d[..length]];
    let mut start = 0;
    while start < length {
        let (mut sums, end) = ([[0; PAIRS]; ROWS_AT_ONCE], length.min(start + RUN));
        for at in start..end {
            for (sums, row) in sums.iter_mut().zip(rows) {
                let cosines = shuffle.look_up(cosines, shuffle.subtract(phases[at], row[at]));
                accumulate(sums, shuffle.multiply_pairs(magnitudes[at], cosines));
            }
        }
        for (score, total) in scores.iter_mut().zip(shuffle.totals(sums)) {
            *score = score.wrapping_add(total);
        }
        start = end;
    }
    scores
}

/// A weight for each of 64 components, as a [`Tally`] takes them: the even ones, then the odd.
#[derive(Clone, Copy)]
pub(crate) struct Weights([Bytes; 2]);

impl Weights {
    #[inline(always)]
    pub fn each(weights: Bytes) -> Self {
        let Self([even, odd]) = Self::all(u8::MAX);
        Self([
            weights.zip_with(even, |a, b| a & b),
            weights.zip_with(odd, |a, b| a & b),
        ])
    }

    #[inline(always)]
    pub fn all(weight: u8) -> Self {
        let [even, odd] = [u16::from(weight).to_le(), u16::from(weight).to_be()];
        Self(bytemuck::cast([[even; PAIRS], [odd; PAIRS]]))
    }
}

/// 64 weighted sums of table entries: those of the even components, then of the odd ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally([[i16; PAIRS]; 2]);

impl Tally {
    /// Adds the entries at `phases`, each times its own one of `weights`.
    #[inline(always)]
    pub fn add(&mut self, shuffle: impl Shuffle, table: &Table, phases: Bytes, weights: Weights) {
        let entries = shuffle.look_up(table, phases);
        for (sums, weights) in self.0.iter_mut().zip(weights.0) {
            accumulate(sums, shuffle.multiply_pairs(weights, entries));
        }
    }

    #[inline(always)]
    pub fn sums(self) -> [i16; Bytes::COUNT] {
        bytemuck::cast(self.0)
    }

    /// A byte for each of [`sums`](Self::sums), back in the order of the components.
    #[inline(always)]
    pub fn in_order(bytes: [u16; Bytes::COUNT]) -> Bytes {
        let mut pairs = [0u16; PAIRS];
        for at in 0..PAIRS {
            pairs[at] = (bytes[at] | bytes[PAIRS + at] << 8).to_le();
        }
        bytemuck::cast(pairs)
    }
}
