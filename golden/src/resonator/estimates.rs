//! The datapath that every binary rule shares: unbind, score, project, verify.

use std::cmp::Reverse;

use super::codebooks::Codebooks;
use super::scorer::{Score, Scorer};
use crate::kernel::{Lanes, Plane, Projection, Ternary};
use crate::{Distance, Error, Hypervector, ItemMemory};

/// The codeword with the greatest `merit(value)`, the lowest on ties; 0 if there is no score.
#[inline(always)]
pub(super) fn best(scores: &[Score], merit: impl Fn(i32) -> i32) -> usize {
    let ranks = scores
        .iter()
        .map(|score| (merit(score.value), Reverse(score.codeword)));
    ranks.max().map_or(0, |(_, Reverse(codeword))| codeword)
}

/// What a projection is quantized to.
#[derive(Clone, Copy)]
pub(super) enum Levels {
    /// Its sign, with +1 for 0.
    Bipolar,
    /// -1, 0 or +1, after cancelling the echo. Both numbers are 64ths of the total weight.
    Ternary { echo: u32, dead: u32 },
}

/// Every factor's estimate for one input, and the room to update them without allocating.
pub(super) struct Estimates<'a> {
    codebooks: &'a Codebooks,
    /// Its mask covers the dimension, and so keeps the padding out of every score.
    input: Vec<Ternary>,
    estimates: Vec<Vec<Ternary>>,
    unbound: Vec<Ternary>,
    scorer: Scorer,
    sums: [Lanes; 64],
    scores: Vec<Score>,
}

impl<'a> Estimates<'a> {
    pub fn new(codebooks: &'a Codebooks, input: &Hypervector) -> Result<Self, Error> {
        let (dim, memories) = (codebooks.dim(), codebooks.memories());
        Error::check_dim(dim, input.dim())?;
        let masks = (0..).map(|index| Lanes::first(dim.get() - index * Lanes::COUNT));
        let input = Lanes::pack(input.words()).zip(masks);
        let input: Vec<_> = input.map(|(sign, mask)| Ternary { sign, mask }).collect();
        Ok(Self {
            codebooks,
            estimates: vec![input.clone(); memories.len()],
            unbound: input.clone(),
            input,
            scorer: Scorer::new(codebooks),
            sums: [Lanes::ZERO; 64],
            scores: Vec::new(),
        })
    }

    pub fn codebooks(&self) -> &'a [ItemMemory] {
        self.codebooks.memories()
    }

    /// Makes `vector` the estimate of `factor`.
    pub fn set(&mut self, factor: usize, vector: &Hypervector) {
        let mask = Lanes::splat(true);
        for (estimate, sign) in self.estimates[factor]
            .iter_mut()
            .zip(Lanes::pack(vector.words()))
        {
            *estimate = Ternary { sign, mask };
        }
    }

    /// Unbinds the other estimates from the input, and gives the `top` best scores of `factor`'s
    /// codewords that reach `least`, in codeword order. Ties go to the lowest codeword.
    #[inline(always)]
    pub fn score(&mut self, factor: usize, top: usize, least: i32) -> &mut [Score] {
        self.unbind(factor);
        self.scores.clear();
        let codebook = &self.codebooks()[factor];
        self.scorer
            .best(codebook, &self.unbound, top, least, &mut self.scores);
        &mut self.scores
    }

    #[inline(always)]
    fn unbind(&mut self, factor: usize) {
        for (index, (unbound, input)) in self.unbound.iter_mut().zip(&self.input).enumerate() {
            let Ternary { mut sign, mut mask } = *input;
            for (other, estimate) in self.estimates.iter().enumerate() {
                if other != factor {
                    sign = sign ^ estimate[index].sign;
                    mask = mask & estimate[index].mask;
                }
            }
            *unbound = Ternary { sign, mask };
        }
    }

    /// Makes the estimate of `factor` from the codewords last scored, weighted by their values.
    #[inline(always)]
    pub fn project(&mut self, factor: usize, levels: Levels) {
        let (mut heaviest, mut total) = (0, 0);
        for score in &self.scores {
            heaviest = heaviest.max(score.value.unsigned_abs());
            total += i64::from(score.value.unsigned_abs());
        }
        let share = |sixty_fourths: u32| (total * i64::from(sixty_fourths)) >> 6;
        let projection = match levels {
            Levels::Bipolar => Projection::new(heaviest, total, 0, 0),
            Levels::Ternary { echo, dead } => {
                Projection::new(heaviest, total, share(echo), share(dead))
            }
        };
        self.apply(&projection, factor);
        if let Levels::Bipolar = levels {
            for estimate in &mut self.estimates[factor] {
                estimate.mask = Lanes::splat(true);
            }
        }
    }

    #[inline(always)]
    fn apply(&mut self, projection: &Projection, factor: usize) {
        let (rows, estimate) = (self.codebooks.rows(factor), &mut self.estimates[factor]);
        let weighted = self.scores.iter().filter(|score| score.value != 0);
        let terms = weighted.map(|score| (score.codeword, score.value));
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = self.codebooks.kernel().avx512()
            && projection.is_short()
        {
            return projection.apply_short(avx512, rows, terms, &self.unbound, estimate);
        }
        let width = self.unbound.len();
        for (index, estimate) in estimate.iter_mut().enumerate() {
            let terms = (terms.clone()).map(|(row, weight)| (rows[row * width + index], weight));
            *estimate = projection.apply(terms, self.unbound[index], &mut self.sums);
        }
    }

    /// The distance between the input and the product of one codeword of each factor.
    #[inline(always)]
    pub fn verify(&self, candidates: &[usize]) -> Distance {
        let mut distance = 0;
        for (index, input) in self.input.iter().enumerate() {
            let mut residue = input.sign;
            for (factor, candidate) in candidates.iter().enumerate() {
                residue =
                    residue ^ self.codebooks.rows(factor)[candidate * self.input.len() + index];
            }
            distance += residue.count_ones();
        }
        Distance::new(distance)
    }
}
