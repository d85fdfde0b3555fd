//! Vectors as lists of +1 and -1, and the rules as the docs state them, one component at a time.

use kenyon_golden::resonator::{Factorization, Settings};
use kenyon_golden::{Dim, Distance, Hypervector, ItemMemory, Match, Selection};

pub type Vector = Vec<i64>;

pub fn dim(bits: usize) -> Dim {
    Dim::new(bits).unwrap()
}

pub fn bipolar(vector: &Hypervector) -> Vector {
    vector.bits().map(|bit| if bit { -1 } else { 1 }).collect()
}

pub fn times(a: &[i64], b: &[i64]) -> Vector {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

pub fn dot(a: &[i64], b: &[i64]) -> i64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn distance(a: &[i64], b: &[i64]) -> Distance {
    Distance::new(a.iter().zip(b).filter(|(a, b)| a != b).count() as u32)
}

/// The codeword, of `size`, that a restart picks with the next output of xorshift32.
pub fn restart_pick(state: &mut u32, size: usize) -> usize {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    (*state as usize / 65536) * size / 65536
}

pub fn search(memory: &ItemMemory, query: &Hypervector, selection: Selection) -> Vec<Match> {
    let query = bipolar(query);
    let mut matches: Vec<_> = (memory.iter().enumerate())
        .map(|(item, vector)| Match {
            item,
            distance: distance(&bipolar(vector), &query),
        })
        .filter(|found| {
            selection
                .threshold
                .is_none_or(|most| found.distance <= most)
        })
        .collect();
    matches.sort_by_key(|found| (found.distance.get(), found.item));
    matches.truncate(selection.top.unwrap_or(usize::MAX));
    matches
}

/// A factorization in progress.
pub struct Problem {
    input: Vector,
    codebooks: Vec<Vec<Vector>>,
    estimates: Vec<Vector>,
}

impl Problem {
    pub fn new(codebooks: &[ItemMemory], input: &Hypervector) -> Self {
        Self {
            input: bipolar(input),
            codebooks: codebooks
                .iter()
                .map(|book| book.iter().map(bipolar).collect())
                .collect(),
            estimates: vec![Vec::new(); codebooks.len()],
        }
    }

    pub fn by_default_rule(mut self, settings: &Settings) -> Factorization {
        let mut state = settings.restart_state();
        self.run(
            settings.max_sweeps,
            settings.accept,
            |problem, sweep, factor| {
                if factor == 0 && sweep % settings.restart == 0 {
                    for (estimate, book) in
                        problem.estimates.iter_mut().zip(&problem.codebooks).skip(1)
                    {
                        *estimate = book[restart_pick(&mut state, book.len())].clone();
                    }
                }
                let (unbound, scores) = problem.scores(factor);
                let mut order: Vec<usize> = (0..scores.len()).collect();
                order.sort_by_key(|&index| (-scores[index], index));
                let mut weights = vec![0; scores.len()];
                for &winner in order.iter().take(settings.winners) {
                    weights[winner] = scores[winner].max(0);
                }
                let total: i64 = weights.iter().sum();
                let echo = total * i64::from(settings.echo) / 64;
                let dead = total * i64::from(settings.dead) / 64;
                let levels = problem.sum(factor, &weights).into_iter().zip(unbound);
                problem.estimates[factor] = (levels.map(|(sum, unbound)| sum - echo * unbound))
                    .map(|level| {
                        if level.abs() > dead {
                            level.signum()
                        } else {
                            0
                        }
                    })
                    .collect();
                order[0]
            },
        )
    }

    /// The classic rule, or with a threshold the stochastic one without its noise.
    pub fn by_published_rule(
        mut self,
        threshold: Option<i64>,
        max_sweeps: u32,
        accept: Distance,
    ) -> Factorization {
        let sign = |sum: Vector| {
            sum.iter()
                .map(|&sum| if sum < 0 { -1 } else { 1 })
                .collect()
        };
        for factor in 0..self.codebooks.len() {
            self.estimates[factor] = sign(self.sum(factor, &vec![1; self.codebooks[factor].len()]));
        }
        self.run(max_sweeps, accept, |problem, _, factor| {
            let mut weights = problem.scores(factor).1;
            for weight in &mut weights {
                *weight *= i64::from(threshold.is_none_or(|least| *weight >= least));
            }
            problem.estimates[factor] = sign(problem.sum(factor, &weights));
            (0..weights.len())
                .min_by_key(|&index| -weights[index].abs())
                .unwrap()
        })
    }

    fn run(
        &mut self,
        max_sweeps: u32,
        accept: Distance,
        mut update: impl FnMut(&mut Self, u32, usize) -> usize,
    ) -> Factorization {
        let mut seen = Vec::new();
        for sweep in 0..max_sweeps {
            let factors: Vec<_> = (0..self.codebooks.len())
                .map(|factor| update(self, sweep, factor))
                .collect();
            let words = self
                .codebooks
                .iter()
                .zip(&factors)
                .map(|(book, &index)| book[index].clone());
            let distance = distance(&words.reduce(|a, b| times(&a, &b)).unwrap(), &self.input);
            if distance <= accept {
                return Factorization {
                    solved: true,
                    sweeps: sweep + 1,
                    distance,
                    factors,
                };
            }
            seen.push(Factorization {
                solved: false,
                sweeps: max_sweeps,
                distance,
                factors,
            });
        }
        seen.into_iter()
            .min_by_key(|answer| answer.distance)
            .unwrap()
    }

    fn scores(&self, factor: usize) -> (Vector, Vec<i64>) {
        let others = self
            .estimates
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != factor);
        let unbound = others.fold(self.input.clone(), |unbound, (_, other)| {
            times(&unbound, other)
        });
        let scores = self.codebooks[factor]
            .iter()
            .map(|word| dot(word, &unbound))
            .collect();
        (unbound, scores)
    }

    fn sum(&self, factor: usize, weights: &[i64]) -> Vector {
        let terms = || self.codebooks[factor].iter().zip(weights);
        (0..self.input.len())
            .map(|index| terms().map(|(word, weight)| word[index] * weight).sum())
            .collect()
    }
}
