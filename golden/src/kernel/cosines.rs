//! Sums of cosines and sines, 32 phases at a time.

use super::{Bytes, Shuffle, Table};

/// Rows that share each load of the query.
pub(crate) const ROWS_AT_ONCE: usize = 4;

/// Registers whose products fit 16 bits when added up, for magnitudes and cosines up to 15.
const RUN: usize = i16::MAX as usize / (2 * 15 * 15);

#[inline(always)]
fn accumulate(sums: &mut [i16; 16], terms: [i16; 16]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = sum.wrapping_add(term);
    }
}

/// `sum(magnitude * cos(phase - row))` for each of `N` rows that lie one after another.
#[inline(always)]
pub(crate) fn score_rows<const N: usize>(
    shuffle: impl Shuffle,
    cosines: &Table,
    phases: &[Bytes],
    magnitudes: &[Bytes],
    rows: &[Bytes],
) -> [i32; N] {
    let mut scores = [0i32; N];
    for start in (0..phases.len()).step_by(RUN) {
        let length = RUN.min(phases.len() - start);
        let rows: [_; N] = std::array::from_fn(|row| &rows[row * phases.len() + start..][..length]);
        let (phases, magnitudes) = (&phases[start..][..length], &magnitudes[start..][..length]);
        let mut sums = [[0; 16]; N];
        for at in 0..length {
            for (sums, row) in sums.iter_mut().zip(rows) {
                let differences = phases[at].zip_with(row[at], u8::wrapping_sub);
                let cosines = shuffle.look_up(cosines, differences);
                accumulate(sums, shuffle.multiply_pairs(magnitudes[at], cosines));
            }
        }
        for (score, sums) in scores.iter_mut().zip(sums) {
            *score = sums
                .into_iter()
                .map(i32::from)
                .fold(*score, i32::wrapping_add);
        }
    }
    scores
}

/// 32 weighted sums of table entries: those of the even components, then of the odd ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally(pub [[i16; 16]; 2]);

impl Tally {
    /// Adds the entries at `phases`, each times its own one of `weights`.
    #[inline(always)]
    pub fn add(&mut self, shuffle: impl Shuffle, table: &Table, phases: Bytes, weights: Bytes) {
        let entries = shuffle.look_up(table, phases);
        for (sums, keep) in self.0.iter_mut().zip([[255u8, 0], [0, 255]]) {
            let weights = weights.zip_with(bytemuck::cast([keep; 16]), |a, b| a & b);
            accumulate(sums, shuffle.multiply_pairs(weights, entries));
        }
    }
}
