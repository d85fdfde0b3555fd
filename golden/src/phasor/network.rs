//! The phasor rule at work on one input.

use num_complex::Complex;

use super::{Codebook, Cordic, PhaseBits, PhasorResonator, PhasorSettings, Polar};
use crate::Distance;
use crate::kernel::{Bytes, ROWS_AT_ONCE, Shuffle, Table, Tally, score_rows};
use crate::resonator::{Network, Xorshift32};

/// The tables of one phase width.
#[derive(Clone, Debug)]
pub(super) struct Circle {
    cosines: Table,
    sines: Table,
    cordic: Cordic,
}

impl Circle {
    pub fn new(bits: PhaseBits) -> Self {
        Self {
            cosines: Table::new(bits.levels(), |phase| bits.coarse(phase).re),
            sines: Table::new(bits.levels(), |phase| bits.coarse(phase).im),
            cordic: Cordic::new(bits),
        }
    }
}

/// Phases, of which only the low bits count, and their magnitudes. Padding has magnitude 0.
#[derive(Clone)]
pub(super) struct Packed {
    phases: Vec<Bytes>,
    magnitudes: Vec<Bytes>,
}

impl Packed {
    pub fn new(polar: &Polar) -> Self {
        Self {
            phases: Bytes::pack(polar.phasors().phases()),
            magnitudes: Bytes::pack(polar.magnitudes()),
        }
    }

    /// Gives `each` the index and the score of every codeword.
    #[inline(always)]
    pub fn score(
        &self,
        shuffle: impl Shuffle,
        circle: &Circle,
        codebook: &Codebook,
        mut each: impl FnMut(usize, i32),
    ) {
        let groups = codebook
            .rows()
            .chunks_exact(ROWS_AT_ONCE * self.phases.len());
        for (first, rows) in (0..).step_by(ROWS_AT_ONCE).zip(groups) {
            let scores: [_; ROWS_AT_ONCE] = score_rows(
                shuffle,
                &circle.cosines,
                &self.phases,
                &self.magnitudes,
                rows,
            );
            for (index, score) in (first..codebook.size()).zip(scores) {
                each(index, score);
            }
        }
    }
}

#[inline(always)]
fn combine(into: &mut [Bytes], from: &[Bytes], operation: impl Fn(u8, u8) -> u8 + Copy) {
    for (into, &from) in into.iter_mut().zip(from) {
        *into = into.zip_with(from, operation);
    }
}

/// A codeword and its score, ordered best first and then by index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked(i64);

impl Ranked {
    fn new(index: usize, score: i32) -> Self {
        Self(-i64::from(score) << 32 | index as i64)
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }

    fn positive_score(self) -> u32 {
        (-(self.0 >> 32)).max(0) as u32
    }
}

pub(super) struct PhasorNetwork<'a, S> {
    shuffle: S,
    resonator: &'a PhasorResonator,
    input: Packed,
    /// Their magnitudes are masks: all ones, or 0 at the zero level.
    estimates: Vec<Packed>,
    unbound: Packed,
    ranking: Vec<Ranked>,
    restarts: Xorshift32,
    /// Codewords that take the place of the first restart's.
    warm: Option<&'a [usize]>,
}

impl<'a, S: Shuffle> PhasorNetwork<'a, S> {
    pub fn new(
        shuffle: S,
        resonator: &'a PhasorResonator,
        input: &Polar,
        warm: Option<&'a [usize]>,
    ) -> Self {
        let input = Packed::new(input);
        Self {
            shuffle,
            resonator,
            estimates: vec![input.clone(); resonator.codebooks().len()],
            unbound: input.clone(),
            input,
            ranking: Vec::new(),
            restarts: Xorshift32(resonator.settings().rule.restart_state()),
            warm,
        }
    }

    #[inline(always)]
    fn unbind_all_but(&mut self, factor: usize) {
        let Packed { phases, magnitudes } = &mut self.unbound;
        phases.copy_from_slice(&self.input.phases);
        magnitudes.copy_from_slice(&self.input.magnitudes);
        for (other, estimate) in self.estimates.iter().enumerate() {
            if other != factor {
                combine(phases, &estimate.phases, u8::wrapping_sub);
                combine(magnitudes, &estimate.magnitudes, |a, b| a & b);
            }
        }
    }

    /// Leaves the winners in `ranking`, and returns the best.
    #[inline(always)]
    fn elect(&mut self, factor: usize) -> Ranked {
        let (resonator, ranking) = (self.resonator, &mut self.ranking);
        ranking.clear();
        self.unbound.score(
            self.shuffle,
            &resonator.circle,
            &resonator.codebooks()[factor],
            #[inline(always)]
            |index, score| {
                ranking.push(Ranked::new(index, score));
            },
        );
        let winners = resonator.settings().rule.winners;
        if winners < ranking.len() {
            ranking.select_nth_unstable(winners - 1);
            ranking.truncate(winners);
        }
        ranking.iter().copied().fold(ranking[0], Ranked::min)
    }

    #[inline(always)]
    fn project(&mut self, factor: usize, best: Ranked) {
        let (shuffle, resonator) = (self.shuffle, self.resonator);
        let (
            Circle {
                cosines,
                sines,
                cordic,
            },
            rule,
        ) = (&resonator.circle, &resonator.settings().rule);
        let shift = (u32::BITS - best.positive_score().leading_zeros())
            .saturating_sub(PhasorSettings::WEIGHT_BITS as u32);
        let mut winners = [(&[][..], 0); PhasorSettings::MAX_WINNERS];
        for (winner, ranked) in winners.iter_mut().zip(&self.ranking) {
            *winner = (
                resonator.codebooks()[factor].row(ranked.index()),
                (ranked.positive_score() >> shift) as u8,
            );
        }
        let winners = &winners[..self.ranking.len()];
        let total: u32 = winners.iter().map(|&(_, weight)| u32::from(weight)).sum();
        let echo = ((total * rule.echo) >> 6) as i16;
        let dead = ((total * resonator.dead_scale()) >> 6) as i32;

        let Packed { phases, magnitudes } = &mut self.estimates[factor];
        for (at, (phases, masks)) in phases.iter_mut().zip(magnitudes).enumerate() {
            let (mut sum, mut own) = (Complex::<Tally>::default(), Complex::<Tally>::default());
            for &(row, weight) in winners {
                sum.re
                    .add(shuffle, cosines, row[at], Bytes([weight; Bytes::COUNT]));
                sum.im
                    .add(shuffle, sines, row[at], Bytes([weight; Bytes::COUNT]));
            }
            let present = self.unbound.magnitudes[at].zip_with(Bytes([1; Bytes::COUNT]), u8::min);
            own.re
                .add(shuffle, cosines, self.unbound.phases[at], present);
            own.im.add(shuffle, sines, self.unbound.phases[at], present);

            let (mut pairs_of_phases, mut pairs_of_masks) = ([0u16; 16], [0u16; 16]);
            for half in 0..2 {
                let (x, y) = (
                    cancel(sum.re.0[half], own.re.0[half], echo),
                    cancel(sum.im.0[half], own.im.0[half], echo),
                );
                let (angles, lengths) = cordic.measure(x, y);
                for pair in 0..16 {
                    pairs_of_phases[pair] |= (angles[pair] as u16) << (8 * half);
                    pairs_of_masks[pair] |= if lengths[pair] < dead {
                        0
                    } else {
                        255 << (8 * half)
                    };
                }
            }
            *phases = bytemuck::cast(pairs_of_phases.map(u16::to_le));
            *masks = bytemuck::cast(pairs_of_masks.map(u16::to_le));
        }
    }
}

/// `sums - echo * own`, with the guard bits that the angle needs.
#[inline(always)]
fn cancel(sums: [i16; 16], own: [i16; 16], echo: i16) -> [i32; 16] {
    let mut left = [0; 16];
    for at in 0..16 {
        left[at] =
            i32::from(sums[at].wrapping_sub(own[at].wrapping_mul(echo))) << Cordic::GUARD_BITS;
    }
    left
}

impl<S: Shuffle> Network for PhasorNetwork<'_, S> {
    fn restart(&mut self) {
        let warm = self.warm.take();
        for (factor, codebook) in self.resonator.codebooks().iter().enumerate() {
            let picked = self.restarts.below(codebook.size());
            let estimate = &mut self.estimates[factor];
            estimate
                .phases
                .copy_from_slice(codebook.row(warm.map_or(picked, |warm| warm[factor])));
            estimate.magnitudes.fill(Bytes([u8::MAX; Bytes::COUNT]));
        }
    }

    #[inline(always)]
    fn update(&mut self, factor: usize) -> usize {
        self.unbind_all_but(factor);
        let best = self.elect(factor);
        self.project(factor, best);
        best.index()
    }

    #[inline(always)]
    fn verify(&mut self, candidates: &[usize]) -> Distance {
        let (resonator, left) = (self.resonator, &mut self.unbound.phases);
        left.copy_from_slice(&self.input.phases);
        for (codebook, &index) in resonator.codebooks().iter().zip(candidates).skip(1) {
            combine(left, codebook.row(index), u8::wrapping_sub);
        }
        let first = resonator.codebooks()[0].row(candidates[0]);
        let [score] = score_rows(
            self.shuffle,
            &resonator.circle.cosines,
            left,
            &self.input.magnitudes,
            first,
        );
        resonator.precision().distance(resonator.dim(), score)
    }
}
