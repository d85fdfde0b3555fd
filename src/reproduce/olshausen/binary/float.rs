//! The published rules in floating point, apart from the golden model's resonators.

use kenyon_golden::resonator::{PublishedRule, product};
use kenyon_golden::{Distance, Factorization, Generator, Hypervector, ItemMemory};

/// Noise is drawn only for scores within this many of its deviations of the threshold, or above.
const NOISE_REACH: f64 = 6.0;

/// A network that starts from each codebook's sum, and stops when a product verifies.
pub(super) struct FloatResonator<'a> {
    codebooks: &'a [ItemMemory],
    /// Each codebook's rows of +1 and -1.
    rows: Vec<Vec<Vec<f32>>>,
    rule: PublishedRule,
}

impl<'a> FloatResonator<'a> {
    pub fn new(codebooks: &'a [ItemMemory], rule: PublishedRule) -> Self {
        let row = |word: &Hypervector| {
            word.bits()
                .map(|bit| if bit { -1.0 } else { 1.0 })
                .collect()
        };
        let rows = codebooks.iter().map(|book| book.iter().map(row).collect());
        Self {
            codebooks,
            rows: rows.collect(),
            rule,
        }
    }

    pub fn factorize(
        &self,
        input: &Hypervector,
        max_sweeps: u32,
        accept: Distance,
    ) -> Factorization {
        let mut generator = Generator::new(input.words()[0]);
        let mut estimates: Vec<_> = (0..self.codebooks.len())
            .map(|factor| self.project(factor, &vec![1.0; self.codebooks[factor].len()]))
            .collect();
        let mut unbound = estimates.iter().fold(input.clone(), |a, b| a.bind(b));
        let mut factors = vec![0; estimates.len()];
        let mut best = (Distance::new(u32::MAX), factors.clone());
        let mut sweeps = 0;
        while best.0 > accept && sweeps < max_sweeps {
            for (factor, estimate) in estimates.iter_mut().enumerate() {
                unbound ^= estimate;
                let weights = self.weights(factor, &unbound, &mut generator);
                let strongest =
                    |a: &usize, b: &usize| weights[*b].abs().total_cmp(&weights[*a].abs());
                factors[factor] = (0..weights.len()).min_by(strongest).unwrap_or(0);
                *estimate = self.project(factor, &weights);
                unbound ^= estimate;
            }
            sweeps += 1;
            let distance = product(self.codebooks, &factors).distance(input);
            if distance < best.0 {
                best = (distance, factors.clone());
            }
        }
        Factorization {
            solved: best.0 <= accept,
            sweeps,
            distance: best.0,
            factors: best.1,
        }
    }

    fn weights(&self, factor: usize, unbound: &Hypervector, generator: &mut Generator) -> Vec<f32> {
        let weight = |codeword: &Hypervector| {
            // Both vectors are bipolar, so this is exactly their floating-point dot product.
            let score =
                unbound.dim().get() as f64 - 2.0 * f64::from(codeword.distance(unbound).get());
            let PublishedRule::Stochastic {
                noise, threshold, ..
            } = self.rule
            else {
                return score as f32;
            };
            if score < threshold - NOISE_REACH * noise {
                return 0.0;
            }
            let noisy = score + noise * generator.normal();
            if noisy < threshold { 0.0 } else { noisy as f32 }
        };
        self.codebooks[factor].iter().map(weight).collect()
    }

    /// The sign of the codewords' weighted sum.
    fn project(&self, factor: usize, weights: &[f32]) -> Hypervector {
        let dim = self.codebooks[factor].dim();
        let mut sums = vec![0.0; dim.get()];
        for (row, &weight) in self.rows[factor].iter().zip(weights) {
            if weight != 0.0 {
                for (sum, component) in sums.iter_mut().zip(row) {
                    *sum += weight * component;
                }
            }
        }
        Hypervector::from_fn(dim, |index| sums[index] < 0.0)
    }
}

#[cfg(test)]
mod tests {
    use kenyon_golden::Dim;
    use kenyon_golden::resonator::{PublishedResonator, random_codebooks};

    use super::*;

    #[test]
    fn the_classic_rule_is_the_same_in_integers_and_floats() {
        let codebooks = random_codebooks(Dim::new(300).unwrap(), &[14; 3], 1).unwrap();
        let (rule, accept) = (PublishedRule::Classic, Distance::new(0));
        let golden = PublishedResonator::new(codebooks.clone(), rule, 20, accept).unwrap();
        let float = FloatResonator::new(&codebooks, rule);
        for first in 0..14 {
            let input = product(&codebooks, &[first, 2, 3]);
            assert_eq!(
                Ok(float.factorize(&input, 20, accept)),
                golden.factorize(&input)
            );
        }
    }
}
