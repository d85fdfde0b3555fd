//! The phasor rule at work on one input.

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex;

use super::angle::Part;
use super::winners::Winners;
use super::{Codebook, Cordic, PhaseBits, PhasorResonator, Polar};
use crate::Distance;
use crate::kernel::{Bytes, ROWS_AT_ONCE, Shuffle, Table, Tally, Weights, score_rows};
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

    #[inline(always)]
    fn add(
        &self,
        shuffle: impl Shuffle,
        sum: &mut Complex<Tally>,
        phases: Bytes,
        weights: Weights,
    ) {
        sum.re.add(shuffle, &self.cosines, phases, weights);
        sum.im.add(shuffle, &self.sines, phases, weights);
    }

    /// The phases and masks of `sum - echo * own`.
    #[inline(always)]
    fn quantize<P: Part>(
        &self,
        sum: Complex<Tally>,
        own: Complex<Tally>,
        echo: i16,
        dead: P,
    ) -> (Bytes, Bytes) {
        let (x, y) = (
            cancel::<P>(sum.re, own.re, echo),
            cancel(sum.im, own.im, echo),
        );
        let (angles, lengths) = self.cordic.measure(x, y);
        let (mut phases, mut masks) = ([0; Bytes::COUNT], [0; Bytes::COUNT]);
        for at in 0..Bytes::COUNT {
            phases[at] = angles[at].as_();
            masks[at] = if lengths[at] < dead { 0 } else { 255 };
        }
        (Tally::in_order(phases), Tally::in_order(masks))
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

    /// Replaces `scores` with that of each codeword.
    #[inline(always)]
    pub fn score(
        &self,
        shuffle: impl Shuffle,
        circle: &Circle,
        codebook: &Codebook,
        scores: &mut Vec<i32>,
    ) {
        let Self { phases, magnitudes } = self;
        scores.resize(codebook.size().next_multiple_of(ROWS_AT_ONCE), 0);
        let groups = codebook.rows().chunks_exact(ROWS_AT_ONCE * phases.len());
        for (scores, rows) in scores
            .as_chunks_mut::<ROWS_AT_ONCE>()
            .0
            .iter_mut()
            .zip(groups)
        {
            let (first, last) = rows.split_at(2 * phases.len());
            let rows = [first, &first[phases.len()..], last, &last[phases.len()..]];
            *scores = score_rows(shuffle, &circle.cosines, phases, magnitudes, rows);
        }
        scores.truncate(codebook.size());
    }
}

#[inline(always)]
fn combine(into: &mut [Bytes], from: &[Bytes], operation: impl Fn(u8, u8) -> u8 + Copy) {
    let (into, from): (&mut [u8], &[u8]) = (cast_slice_mut(into), cast_slice(from));
    for (into, &from) in into.iter_mut().zip(from) {
        *into = operation(*into, from);
    }
}

pub(super) struct PhasorNetwork<'a, S> {
    shuffle: S,
    resonator: &'a PhasorResonator,
    input: Packed,
    /// Their magnitudes are masks: all ones, or 0 at the zero level.
    estimates: Vec<Packed>,
    unbound: Packed,
    scores: Vec<i32>,
    winners: Winners,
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
            scores: Vec::new(),
            winners: Winners::default(),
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

    /// Makes the estimate of `factor` from the winners, in the narrowest parts that hold it.
    #[inline(always)]
    fn project(&mut self, factor: usize) {
        let (resonator, total) = (self.resonator, self.winners.total());
        let echo = (total * resonator.settings().rule.echo) >> 6;
        let dead = (total * resonator.dead_scale()) >> 6;
        // Rounding lengthens a coarse point by less than 1, and CORDIC by less than 7/4.
        let radius = resonator.precision().phase().amplitude() as u32 + 1;
        let longest = (((total + echo) * radius) << Cordic::GUARD_BITS) * 7 / 4;
        match i16::try_from(longest) {
            Ok(_) => self.project_in(factor, echo as i16, dead as i16),
            Err(_) => self.project_in(factor, echo as i16, dead as i32),
        }
    }

    #[inline(always)]
    fn project_in<P: Part>(&mut self, factor: usize, echo: i16, dead: P) {
        let (shuffle, circle) = (self.shuffle, &self.resonator.circle);
        let codebook = &self.resonator.codebooks()[factor];
        let Packed { phases, magnitudes } = &mut self.estimates[factor];
        for (at, (phases, masks)) in phases.iter_mut().zip(magnitudes).enumerate() {
            let (mut sum, mut own) = (Complex::<Tally>::default(), Complex::<Tally>::default());
            for &(index, weight) in self.winners.weighted() {
                circle.add(
                    shuffle,
                    &mut sum,
                    codebook.register(index, at),
                    Weights::all(weight),
                );
            }
            let present = self.unbound.magnitudes[at].zip_with(Bytes::all(1), u8::min);
            circle.add(
                shuffle,
                &mut own,
                self.unbound.phases[at],
                Weights::each(present),
            );
            (*phases, *masks) = circle.quantize(sum, own, echo, dead);
        }
    }
}

/// `sum - echo * own`, with the guard bits that the angle needs.
#[inline(always)]
fn cancel<P: Part>(sum: Tally, own: Tally, echo: i16) -> [P; Bytes::COUNT] {
    let (sums, own, mut left) = (sum.sums(), own.sums(), [P::zero(); Bytes::COUNT]);
    for at in 0..Bytes::COUNT {
        let part: P = sums[at].wrapping_sub(own[at].wrapping_mul(echo)).into();
        left[at] = part << Cordic::GUARD_BITS;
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
            estimate.magnitudes.fill(Bytes::all(u8::MAX));
        }
    }

    #[inline(always)]
    fn update(&mut self, factor: usize) -> usize {
        self.unbind_all_but(factor);
        let (resonator, codebook) = (self.resonator, &self.resonator.codebooks()[factor]);
        (self.unbound).score(self.shuffle, &resonator.circle, codebook, &mut self.scores);
        let best = (self.winners).elect(&self.scores, resonator.settings().rule.winners);
        self.project(factor);
        best
    }

    #[inline(always)]
    fn verify(&mut self, candidates: &[usize]) -> Distance {
        let (resonator, left) = (self.resonator, &mut self.unbound.phases);
        left.copy_from_slice(&self.input.phases);
        for (codebook, &index) in resonator.codebooks().iter().zip(candidates).skip(1) {
            combine(left, codebook.row(index), u8::wrapping_sub);
        }
        let first = resonator.codebooks()[0].row(candidates[0]);
        let [score, ..] = score_rows(
            self.shuffle,
            &resonator.circle.cosines,
            left,
            &self.input.magnitudes,
            [first; ROWS_AT_ONCE],
        );
        resonator.precision().distance(resonator.dim(), score)
    }
}
