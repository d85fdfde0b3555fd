//! Making vectors that resemble each other nearly orthogonal.

use std::ops::Mul;

use num_complex::Complex64;
use num_traits::Zero;

use crate::phasor::explain::dot;

/// Rounds of the iteration below. Each one raises a small singular value by half.
const ROUNDS: usize = 12;

/// The orthogonal vectors nearest to `vectors`: `U V^T` of their singular value decomposition,
/// with each vector first scaled to length 1.
///
/// Newton and Schulz's iteration `X <- (3 X - X X^T X) / 2` takes every singular value to 1 but
/// leaves those near 0 alone, so vectors that depend on each other need no special case. It runs on
/// the small matrix that mixes the vectors into `X`.
pub(super) fn whiten(vectors: &[Vec<Complex64>]) -> Vec<Vec<Complex64>> {
    let count = vectors.len();
    let lengths = Vec::from_iter(vectors.iter().map(|vector| libm::sqrt(dot(vector, vector))));
    let cosines = matrix(count, |a, b| {
        dot(&vectors[a], &vectors[b]) / (lengths[a] * lengths[b])
    });
    // No singular value's square is above the largest sum of a row.
    let row_sums = cosines
        .iter()
        .map(|row| row.iter().map(|entry| entry.abs()).sum());
    let scale = 1.0 / libm::sqrt(row_sums.fold(0.0, f64::max));
    let mut mix = matrix(count, |a, b| if a == b { scale } else { 0.0 });
    for _ in 0..ROUNDS {
        // The mix is symmetric, so it is its own transpose.
        let cubed = product(&product(&product(&mix, &cosines), &mix), &mix);
        mix = matrix(count, |a, b| (3.0 * mix[a][b] - cubed[a][b]) / 2.0);
    }
    product(&matrix(count, |a, b| mix[a][b] / lengths[b]), vectors)
}

fn matrix(size: usize, entry: impl Fn(usize, usize) -> f64) -> Vec<Vec<f64>> {
    (0..size)
        .map(|a| (0..size).map(|b| entry(a, b)).collect())
        .collect()
}

/// For each row of `weights`, the weighted sum of `rows`.
fn product<T: Copy + Zero + Mul<f64, Output = T>>(
    weights: &[Vec<f64>],
    rows: &[Vec<T>],
) -> Vec<Vec<T>> {
    let sum = |weights: &Vec<f64>| {
        let mut sums = vec![T::zero(); rows[0].len()];
        for (row, &weight) in rows.iter().zip(weights) {
            for (sum, &value) in sums.iter_mut().zip(row) {
                *sum = *sum + value * weight;
            }
        }
        sums
    };
    weights.iter().map(sum).collect()
}
