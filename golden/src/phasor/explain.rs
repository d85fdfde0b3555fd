//! Explaining away: a sum of several products, taken apart one product at a time.

use num_complex::Complex64;

use super::{Polar, Precision};
use crate::{Error, Factorization};

/// With less than this share of the energy left, there is nothing more to look for.
const NEGLIGIBLE: f64 = 1e-3;
/// A product weaker than this share of the strongest is taken for what rounding or overlap left.
const FAINTEST: f64 = 0.25;
/// How many times every product is looked for again with the others out of the way.
const SECOND_LOOKS: usize = 3;
/// Rounds of fitting each weight in turn, which converge on the least-squares weights.
const FITTING_ROUNDS: usize = 8;

/// One product in a sum.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// A codeword of each codebook.
    pub factors: Vec<usize>,
    /// How much of it there is.
    pub weight: f64,
}

/// What a sum was made of.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The products, in the order they were found.
    pub parts: Vec<Part>,
    /// The share of the sum's energy that they leave: 0 for a sum that is zero.
    pub unexplained: f64,
    /// How many factorizations it took.
    pub factorizations: usize,
    /// Their sweeps, in all.
    pub sweeps: u64,
}

/// Finds up to `most` products with positive weights whose sum is near `values`.
///
/// It factorizes what is left, subtracts the least-squares multiple of the answer's `product`, and
/// repeats until an answer is unsolved or under a quarter as strong as the strongest. If something
/// is still left, each product is put back in turn and looked for again, now without the others'
/// interference, and a better answer replaces it.
///
/// # Errors
/// If `values` holds NaN or an infinity, or a closure fails.
pub fn explain_away<E: From<Error>>(
    values: &[Complex64],
    most: usize,
    precision: Precision,
    product: impl Fn(&[usize]) -> Result<Vec<Complex64>, Error>,
    mut factorize: impl FnMut(&Polar) -> Result<Factorization, E>,
) -> Result<Explanation, E> {
    Error::check_finite(
        "a complex vector",
        values.iter().map(|value| value.is_finite()),
    )?;
    let (mut factorizations, mut sweeps) = (0, 0);
    let mut find = |left: &[Complex64]| -> Result<Option<Found>, E> {
        let answer = factorize(&Polar::from_complex(left, precision)?)?;
        factorizations += 1;
        sweeps += u64::from(answer.sweeps);
        let vector = product(&answer.factors)?;
        Ok(answer.solved.then_some(Found {
            factors: answer.factors,
            vector,
            weight: 0.0,
        }))
    };

    let energy = dot(values, values);
    let mut fit = Fit {
        left: values.to_vec(),
        found: Vec::new(),
    };
    let done = |fit: &Fit| fit.energy() <= NEGLIGIBLE * energy;
    let mut looks = 0;
    loop {
        while fit.found.len() < most && !done(&fit) {
            match find(&fit.left)?.map(|found| fit.with(found)) {
                Some(wider) if wider.found.len() > fit.found.len() => fit = wider,
                _ => break,
            }
        }
        let before = fit.energy();
        for index in 0..fit.found.len() {
            if done(&fit)
                || looks == SECOND_LOOKS
                || index >= fit.found.len()
                || fit.found.len() == 1
            {
                break;
            }
            let others = fit.without(index);
            if let Some(found) =
                find(&others.left)?.filter(|found| found.factors != fit.found[index].factors)
            {
                let other = others.inserting(index, found);
                if other.energy() < fit.energy() {
                    fit = other;
                }
            }
        }
        if fit.energy() == before {
            break;
        }
        looks += 1;
    }

    let unexplained = if energy > 0.0 {
        fit.energy() / energy
    } else {
        0.0
    };
    let parts = fit.found.into_iter().map(
        |Found {
             factors, weight, ..
         }| Part { factors, weight },
    );
    Ok(Explanation {
        parts: parts.collect(),
        unexplained,
        factorizations,
        sweeps,
    })
}

/// The real part of the dot product.
pub(super) fn dot(a: &[Complex64], b: &[Complex64]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| a.re * b.re + a.im * b.im)
        .sum()
}

#[derive(Clone)]
struct Found {
    factors: Vec<usize>,
    vector: Vec<Complex64>,
    weight: f64,
}

impl Found {
    /// Changes the weight, and what is `left` with it.
    fn reweigh(&mut self, weight: f64, left: &mut [Complex64]) {
        for (left, value) in left.iter_mut().zip(&self.vector) {
            *left -= value * (weight - self.weight);
        }
        self.weight = weight;
    }
}

/// Weighted products, and what they leave of the sum.
#[derive(Clone)]
struct Fit {
    left: Vec<Complex64>,
    found: Vec<Found>,
}

impl Fit {
    fn energy(&self) -> f64 {
        dot(&self.left, &self.left)
    }

    fn with(&self, found: Found) -> Self {
        self.clone().inserting(self.found.len(), found)
    }

    fn without(&self, index: usize) -> Self {
        let mut fewer = self.clone();
        fewer.found.remove(index).reweigh(0.0, &mut fewer.left);
        fewer
    }

    /// Fits every weight anew with one more product, and drops those that turn out faint.
    fn inserting(mut self, index: usize, found: Found) -> Self {
        if self
            .found
            .iter()
            .all(|known| known.factors != found.factors)
        {
            self.found.insert(index, found);
        }
        loop {
            for _ in 0..FITTING_ROUNDS {
                for found in &mut self.found {
                    let change = dot(&self.left, &found.vector) / dot(&found.vector, &found.vector);
                    found.reweigh((found.weight + change).max(0.0), &mut self.left);
                }
            }
            let strongest = self
                .found
                .iter()
                .fold(0.0, |most, found| found.weight.max(most));
            match self
                .found
                .iter()
                .position(|found| found.weight <= FAINTEST * strongest)
            {
                Some(faint) => self = self.without(faint),
                None => return self,
            }
        }
    }
}
