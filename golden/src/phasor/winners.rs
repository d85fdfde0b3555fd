//! The best-scoring codewords, and their weights.

use std::cmp::Reverse;

use super::PhasorSettings;

/// Those winners whose weight is not 0. The others add nothing to an estimate.
#[derive(Default)]
pub(super) struct Winners(Vec<(usize, u8)>);

impl Winners {
    /// Keeps the `most` highest of `scores`, and returns the best. Ties go to the lowest index.
    #[inline(always)]
    pub fn elect(&mut self, scores: &[i32], most: usize) -> usize {
        let best = scores.iter().copied().fold(i32::MIN, i32::max);
        let width = i32::BITS - best.max(0).leading_zeros();
        let shift = width.saturating_sub(PhasorSettings::WEIGHT_BITS as u32);
        let least = threshold(scores, most, 1 << shift, best);

        // Whether a codeword wins is a coin toss, so each is written and only winners are kept.
        let (winners, mut kept) = (&mut self.0, 0);
        winners.resize(count_from(scores, least) + 1, (0, 0));
        for (index, &score) in scores.iter().enumerate() {
            winners[kept] = (index, (score >> shift) as u8);
            kept += usize::from(score >= least);
        }
        winners.truncate(kept);
        if kept > most {
            winners.sort_by_key(|&(index, _)| Reverse(scores[index]));
            winners.truncate(most);
        }
        let index_if_best = |(index, &score)| if score == best { index } else { u32::MAX };
        (0..scores.len() as u32)
            .zip(scores)
            .map(index_if_best)
            .fold(u32::MAX, u32::min) as usize
    }

    /// Each winner's index and weight.
    #[inline(always)]
    pub fn weighted(&self) -> &[(usize, u8)] {
        &self.0
    }

    /// The sum of the weights.
    #[inline(always)]
    pub fn total(&self) -> u32 {
        self.0.iter().map(|&(_, weight)| u32::from(weight)).sum()
    }
}

/// A score from `low` up that only the `most` highest reach, and those that tie with them.
/// Bisection finds it in a few passes, each of which compares a register of scores at a time.
#[inline(always)]
fn threshold(scores: &[i32], most: usize, mut low: i32, mut high: i32) -> i32 {
    let mut reach_low = count_from(scores, low);
    while reach_low > most && low < high {
        let middle = high - (high - low) / 2;
        let reach = count_from(scores, middle);
        (low, reach_low, high) = std::hint::select_unpredictable(
            reach >= most,
            (middle, reach, high),
            (low, reach_low, middle - 1),
        );
    }
    low
}

#[inline(always)]
fn count_from(scores: &[i32], least: i32) -> usize {
    let reach = scores.iter().map(|&score| u32::from(score >= least));
    reach.fold(0, u32::wrapping_add) as usize
}
