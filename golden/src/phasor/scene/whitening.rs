//! Making vectors that resemble each other nearly orthogonal.

use num_complex::Complex64;

use crate::phasor::explain::dot;

/// Rounds of the iteration below. Each one raises a small singular value by half.
const ROUNDS: usize = 12;

/// The orthogonal vectors nearest to `vectors`: `U V^T` of their singular value decomposition,
/// with each vector first scaled to length 1.
///
/// Newton and Schulz's iteration `X <- (3 X - X X^T X) / 2` takes every singular value to 1 but
/// leaves those near 0 alone, so vectors that depend on each other need no special case.
pub(super) fn whiten(vectors: &[Vec<Complex64>]) -> Vec<Vec<Complex64>> {
    let gram = |vectors: &[Vec<Complex64>]| {
        Vec::from_iter(
            vectors
                .iter()
                .map(|a| Vec::from_iter(vectors.iter().map(|b| dot(a, b)))),
        )
    };
    let scaled = |vector: &Vec<Complex64>, energy: f64| {
        let length = libm::sqrt(energy);
        Vec::from_iter(vector.iter().map(|value| value / length))
    };
    let units = Vec::from_iter(
        vectors
            .iter()
            .map(|vector| scaled(vector, dot(vector, vector))),
    );
    // No singular value's square is above the largest sum of a row.
    let bound = gram(&units)
        .iter()
        .map(|row| row.iter().map(|entry| entry.abs()).sum())
        .fold(0.0, f64::max);
    let mut white = Vec::from_iter(units.iter().map(|vector| scaled(vector, bound)));
    for _ in 0..ROUNDS {
        let step = |(vector, overlaps): (&Vec<Complex64>, Vec<f64>)| {
            let mut next = Vec::from_iter(vector.iter().map(|value| value * 1.5));
            for (other, overlap) in white.iter().zip(overlaps) {
                for (next, value) in next.iter_mut().zip(other) {
                    *next -= value * (overlap / 2.0);
                }
            }
            next
        };
        white = white.iter().zip(gram(&white)).map(step).collect();
    }
    white
}
