//! Seeded trials on all cores.

use kenyon_golden::Generator;
use rayon::prelude::*;

use crate::Result;

/// The outcomes of `count` trials. Trial `n` draws from stream `n` of `seed`, so a shorter run
/// with the same seed sees the first problems of a longer one.
pub fn run<T: Send>(
    count: usize,
    seed: u64,
    trial: impl Fn(&mut Generator) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let streams = (0..count as u64).into_par_iter();
    streams
        .map(|stream| trial(&mut Generator::stream(seed, stream)))
        .collect()
}

/// How many of `outcomes` are `right`.
pub fn hits<T>(outcomes: &[T], right: impl Fn(&T) -> bool) -> usize {
    outcomes.iter().filter(|outcome| right(outcome)).count()
}

/// The percentage of `outcomes` that are `right`.
pub fn percent<T>(outcomes: &[T], right: impl Fn(&T) -> bool) -> f64 {
    100.0 * hits(outcomes, right) as f64 / outcomes.len() as f64
}

pub fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

/// Place `at` of each of `outcomes`.
pub fn column<const N: usize>(outcomes: &[[f64; N]], at: usize) -> Vec<f64> {
    outcomes.iter().map(|outcome| outcome[at]).collect()
}
