//! Summaries of measurements.

use kenyon_golden::Generator;

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The value that `share` of them lie below.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut values = values.to_vec();
    let place = (share * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

pub fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values);
    values.iter().map(|value| value - mean).collect()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Pearson's, and 0 if either list is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let (a, b) = (centred(a), centred(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(f64::MIN_POSITIVE)
}

/// The square of the Euclidean distance.
pub fn square_distance(a: &[f64], b: &[f64]) -> f64 {
    // Separate sums let the compiler use vector instructions.
    let mut sums = [0.0; 8];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += (a[lane] - b[lane]).powi(2);
        }
    }
    let rest = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b).powi(2));
    sums.into_iter().chain(rest).sum()
}

pub fn exponential(generator: &mut Generator) -> f64 {
    -(1.0 - generator.uniform()).ln()
}

/// The numbers below `count`, in a random order.
pub fn permutation(count: usize, generator: &mut Generator) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    generator.shuffle(&mut order);
    order
}
