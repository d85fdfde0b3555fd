//! The phasor resonator as the docs state it, one component at a time.

use std::f64::consts::TAU;

use kenyon_golden::phasor::{Codebook, PhasorSettings, Polar};
use kenyon_golden::{Distance, Factorization};

use crate::plain::restart_pick;

/// Each component's phase, or `None` at the zero level.
type Estimate = Vec<Option<i64>>;

pub struct Problem {
    bits: usize,
    amplitude: i64,
    /// The cosine and sine of each phase.
    circle: Vec<[i64; 2]>,
    /// The angle of each step of CORDIC, in 16ths of a phase.
    steps: Vec<i64>,
    codebooks: Vec<Vec<Vec<i64>>>,
    phases: Vec<i64>,
    magnitudes: Vec<i64>,
    settings: PhasorSettings,
}

fn widened(bytes: &[u8]) -> Vec<i64> {
    bytes.iter().map(|&byte| byte.into()).collect()
}

impl Problem {
    pub fn new(codebooks: &[Codebook], input: &Polar, settings: PhasorSettings) -> Self {
        let bits = codebooks[0].bits().get();
        let (levels, amplitude) = (f64::from(1 << bits), [1, 3, 7, 15, 15, 15, 15][bits - 2]);
        let point = |phase| {
            let angle = TAU * f64::from(phase) / levels;
            [angle.cos(), angle.sin()].map(|part| (part * amplitude as f64).round() as i64)
        };
        let step = |i| (0.5_f64.powi(i).atan() / TAU * levels * 16.0).round() as i64;
        let words = |book: &Codebook| {
            book.codewords()
                .map(|word| widened(word.phases()))
                .collect()
        };
        Self {
            bits,
            amplitude,
            circle: (0..1 << bits).map(point).collect(),
            steps: (0..=bits as i32).map(step).collect(),
            codebooks: codebooks.iter().map(words).collect(),
            phases: widened(input.phasors().phases()),
            magnitudes: widened(input.magnitudes()),
            settings,
        }
    }

    pub fn solve(&self, warm: Option<&[usize]>) -> Factorization {
        let (rule, factors) = (self.settings.rule, self.codebooks.len());
        let (mut state, mut estimates) = (rule.restart_state(), vec![Vec::new(); factors]);
        let mut seen: Vec<(u32, Vec<usize>)> = Vec::new();
        loop {
            if seen.len().is_multiple_of(rule.restart as usize) {
                for (factor, book) in self.codebooks.iter().enumerate() {
                    let picked = restart_pick(&mut state, book.len());
                    let start = warm
                        .filter(|_| seen.is_empty())
                        .map_or(picked, |warm| warm[factor]);
                    estimates[factor] = book[start].iter().copied().map(Some).collect();
                }
            }
            let candidate = Vec::from_iter((0..factors).map(|f| self.update(f, &mut estimates)));
            seen.push((self.distance(&candidate), candidate));

            let nearest = (0..seen.len()).min_by_key(|&sweep| seen[sweep].0).unwrap();
            let solved = seen[nearest].0 <= rule.accept.get();
            let waited = seen.len() - 1 - nearest >= self.settings.patience as usize;
            if solved && waited || seen.len() == rule.max_sweeps as usize {
                return Factorization {
                    solved,
                    sweeps: seen.len() as u32,
                    distance: Distance::new(seen[nearest].0),
                    factors: seen[nearest].1.clone(),
                };
            }
        }
    }

    fn point(&self, phase: i64) -> [i64; 2] {
        self.circle[phase.rem_euclid(1 << self.bits) as usize]
    }

    fn update(&self, factor: usize, estimates: &mut [Estimate]) -> usize {
        let (rule, book, dim) = (
            self.settings.rule,
            &self.codebooks[factor],
            self.phases.len(),
        );
        let unbind = |d: usize| {
            let others = (0..estimates.len()).filter(|&other| other != factor);
            let bound: Option<i64> = others.map(|other| estimates[other][d]).sum();
            (self.magnitudes[d] > 0).then_some(self.phases[d] - bound?)
        };
        let unbound: Estimate = (0..dim).map(unbind).collect();
        let score = |word: &Vec<i64>| -> i64 {
            let term = |d: usize| Some(self.magnitudes[d] * self.point(unbound[d]? - word[d])[0]);
            (0..dim).filter_map(term).sum()
        };
        let scores = Vec::from_iter(book.iter().map(score));
        let mut winners = Vec::from_iter(0..book.len());
        winners.sort_by_key(|&index| (-scores[index], index));
        winners.truncate(rule.winners);

        let shift = (0..)
            .find(|shift| scores[winners[0]] >> shift < 16)
            .unwrap();
        let weight = |winner: usize| scores[winner].max(0) >> shift;
        let total: i64 = winners.iter().copied().map(weight).sum();
        let echo = total * i64::from(rule.echo) / 64;
        let dead = total * (i64::from(rule.dead) * self.amplitude * 4 * 5 / 3) / 64;
        let estimate = |d: usize| {
            let sum = [0, 1].map(|part| {
                let terms = winners
                    .iter()
                    .map(|&w| weight(w) * self.point(book[w][d])[part]);
                terms.sum::<i64>() - unbound[d].map_or(0, |own| echo * self.point(own)[part])
            });
            let (phase, length) = self.cordic(sum);
            (length >= dead).then_some(phase)
        };
        estimates[factor] = (0..dim).map(estimate).collect();
        winners[0]
    }

    fn cordic(&self, point: [i64; 2]) -> (i64, i64) {
        let ([mut x, mut y], mut angle) = (point.map(|part| 4 * part), 8);
        if x < 0 {
            (x, y, angle) = (-x - 1, -y - 1, angle + (8 << self.bits));
        }
        for (i, step) in self.steps.iter().enumerate() {
            let turn = if y < 0 { -1 } else { 1 };
            (x, y, angle) = (
                x + turn * (y >> i),
                y - turn * (x >> i),
                angle + turn * step,
            );
        }
        (angle.div_euclid(16), x)
    }

    fn distance(&self, candidate: &[usize]) -> u32 {
        let largest = ((1 << self.settings.magnitude_bits) - 1).max(1);
        let shortfall = |d: usize| {
            let product: i64 = self
                .codebooks
                .iter()
                .zip(candidate)
                .map(|(book, &index)| book[index][d])
                .sum();
            largest * self.amplitude - self.magnitudes[d] * self.point(self.phases[d] - product)[0]
        };
        (0..self.phases.len()).map(shortfall).sum::<i64>() as u32
    }
}
