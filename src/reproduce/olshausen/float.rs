//! The published phasor rule in floating point, `z <- phase(Z Z^H u)`, for reruns.

use std::f64::consts::TAU;

use kenyon_golden::Generator;
use kenyon_golden::phasor::{Complex, Complex64, Powers, Turn, VonMises};
use num_complex::Complex32;

/// Sums run side by side in this many lanes, so that they are vectorized.
const LANES: usize = 8;
/// A resonator has settled when this many sweeps in a row name the same codewords.
const SETTLED: u32 = 10;

/// A complex vector as its real parts and its imaginary parts, padded with zeros to whole lanes.
#[derive(Clone)]
pub struct Vector {
    re: Vec<f32>,
    im: Vec<f32>,
}

impl FromIterator<Complex64> for Vector {
    fn from_iter<I: IntoIterator<Item = Complex64>>(values: I) -> Self {
        let parts = values
            .into_iter()
            .map(|value| (value.re as f32, value.im as f32));
        let (mut re, mut im): (Vec<_>, Vec<_>) = parts.unzip();
        re.resize(re.len().next_multiple_of(LANES), 0.0);
        im.resize(re.len(), 0.0);
        Self { re, im }
    }
}

impl Vector {
    /// Unit phasors at these angles, in turns.
    pub fn at_turns(turns: impl IntoIterator<Item = f64>) -> Self {
        turns
            .into_iter()
            .map(|turns| Complex::cis(TAU * turns))
            .collect()
    }

    /// Unit phasors at the angles of fixed point, before those are cut to phases.
    pub fn uncut(turns: impl IntoIterator<Item = Turn>) -> Self {
        Self::at_turns(
            turns
                .into_iter()
                .map(|turn| f64::from(turn.0) / 2f64.powi(32)),
        )
    }

    /// `powers` to any power.
    pub fn power(powers: &Powers, exponent: f64) -> Self {
        let turns = |&frequency| f64::from(frequency) * exponent / f64::from(powers.period());
        Self::at_turns(powers.frequencies().iter().map(turns))
    }

    /// The noise that `with_noise` would draw from `generator` for a vector of `dim` phases.
    pub fn noise(dim: usize, noise: &VonMises, generator: &mut Generator) -> Self {
        Self::uncut((0..dim).map(|_| noise.sample(generator)))
    }

    pub fn bind(mut self, other: &Self) -> Self {
        self.combine(other, |a, b| a * b);
        self
    }

    pub fn unbind(mut self, other: &Self) -> Self {
        self.combine(other, |a, b| a * b.conj());
        self
    }

    pub fn add_weighted(&mut self, other: &Self, weight: Complex32) {
        self.combine(other, |a, b| a + weight * b);
    }

    /// `sum(self * conj(other))`.
    pub fn dot(&self, other: &Self) -> Complex32 {
        fn lanes(parts: &[f32]) -> &[[f32; LANES]] {
            parts.as_chunks().0
        }
        let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
        let [own, others] =
            [self, other].map(|vector| lanes(&vector.re).iter().zip(lanes(&vector.im)));
        for ((a, b), (c, d)) in own.zip(others) {
            for lane in 0..LANES {
                re[lane] += a[lane] * c[lane] + b[lane] * d[lane];
                im[lane] += b[lane] * c[lane] - a[lane] * d[lane];
            }
        }
        Complex::new(re.iter().sum(), im.iter().sum())
    }

    /// The cosine of the angle between the two.
    pub fn similarity(&self, other: &Self) -> f64 {
        f64::from(self.dot(other).re)
            / (f64::from(self.dot(self).re) * f64::from(other.dot(other).re)).sqrt()
    }

    #[inline]
    fn combine(&mut self, other: &Self, operation: impl Fn(Complex32, Complex32) -> Complex32) {
        let own = self.re.iter_mut().zip(&mut self.im);
        for ((re, im), (&a, &b)) in own.zip(other.re.iter().zip(&other.im)) {
            Complex { re: *re, im: *im } = operation(Complex::new(*re, *im), Complex::new(a, b));
        }
    }

    fn phases(mut self) -> Self {
        for (re, im) in self.re.iter_mut().zip(&mut self.im) {
            let length = (*re * *re + *im * *im).sqrt().max(f32::MIN_POSITIVE);
            (*re, *im) = (*re / length, *im / length);
        }
        self
    }
}

/// Every whole power of a base vector.
pub fn codebook(powers: &Powers) -> Vec<Vector> {
    (0..powers.period())
        .map(|exponent| Vector::power(powers, exponent.into()))
        .collect()
}

/// `phase(Z Z^H vector)`, and the codeword whose dot product with `vector` is longest.
pub fn clean_up(codebook: &[Vector], vector: &Vector) -> (Vector, usize) {
    let zeros = vec![0.0; vector.re.len()];
    let (mut sum, mut best) = (
        Vector {
            re: zeros.clone(),
            im: zeros,
        },
        (0.0, 0),
    );
    for (index, codeword) in codebook.iter().enumerate() {
        let weight = vector.dot(codeword);
        sum.add_weighted(codeword, weight);
        if weight.norm_sqr() > best.0 {
            best = (weight.norm_sqr(), index);
        }
    }
    (sum.phases(), best.1)
}

/// Updates each of `estimates` in turn, and names each one's best codeword.
pub fn sweep(codebooks: &[Vec<Vector>], input: &Vector, estimates: &mut [Vector]) -> Vec<usize> {
    let update = |factor: usize| {
        let others = estimates
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != factor);
        let unbound = others.fold(input.clone(), |left, (_, estimate)| left.unbind(estimate));
        let best;
        (estimates[factor], best) = clean_up(&codebooks[factor], &unbound);
        best
    };
    (0..codebooks.len()).map(update).collect()
}

/// The codewords that the resonator settles on from random phases, or names at `max_sweeps`, and
/// the sweep since which it has named them. It goes on past codewords that `will_do` turns down.
pub fn factorize(
    codebooks: &[Vec<Vector>],
    input: &Vector,
    max_sweeps: u32,
    seed: u64,
    will_do: impl Fn(&[usize]) -> bool,
) -> (Vec<usize>, u32) {
    let mut generator = Generator::new(seed);
    let random = |_| Vector::at_turns(input.re.iter().map(|_| generator.uniform()));
    let (mut estimates, mut named) = (
        Vec::from_iter(codebooks.iter().map(random)),
        (Vec::new(), 0),
    );
    for count in 1..=max_sweeps {
        match sweep(codebooks, input, &mut estimates) {
            factors if factors != named.0 => named = (factors, count),
            _ if count + 1 - named.1 == SETTLED && will_do(&named.0) => break,
            _ => {}
        }
    }
    named
}
