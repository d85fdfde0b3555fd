//! Which inputs each cell sums.

use super::HashSettings;
use crate::classifier::Mixer;

/// The sparse binary matrix, in the form from which hardware regenerates it.
///
/// The d inputs lie on a ring, on which place `p` holds input `p * stride mod d`. Cells come in
/// groups. A group has c different places, its taps, and its cell number `r` sums the places `r`
/// past each tap, so one read of neighbouring places serves the whole group.
///
/// The taps are the steps of one random walk round the ring, which starts at place 0. The step to
/// tap `j` of group `g` skips `u * gaps >> 16` places, where `u` is the low 16 bits of
/// [`Mixer::word`]`(g, j)`. Between its first and last tap a group skips at most d - c places in
/// all, so it never comes round to its first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wiring {
    inputs: usize,
    fan_in: usize,
    cells: usize,
    stride: usize,
    mixer: Mixer,
}

impl Wiring {
    /// The most cells in a group.
    pub const MAX_GROUP: usize = 32;

    pub(super) fn new(settings: &HashSettings) -> Self {
        let inputs = settings.inputs;
        // Steps of the golden ratio keep neighbouring pixels or readings apart on the ring.
        let golden = (inputs * 40_503) >> 16;
        let stride = (golden..).find(|&stride| coprime(stride, inputs));
        Self {
            inputs,
            fan_in: settings.fan_in,
            cells: settings.cells,
            stride: stride.expect("one less than the inputs is coprime to them"),
            mixer: Mixer::new(settings.seed),
        }
    }

    /// The cells in a group: the largest power of two within both d and [`Self::MAX_GROUP`].
    pub fn group(&self) -> usize {
        1 << self.inputs.min(Self::MAX_GROUP).ilog2()
    }

    /// The first number from `d * 40503 >> 16` up that is coprime to d.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The places that a group may skip: d - c.
    pub fn slack(&self) -> usize {
        self.inputs - self.fan_in
    }

    /// How many lengths a gap can have. They average `slack / c`, so a group spans the ring.
    pub fn gaps(&self) -> usize {
        (2 * self.slack()).div_ceil(self.fan_in).min(self.slack()) + 1
    }

    /// The source of the gaps.
    pub fn mixer(&self) -> &Mixer {
        &self.mixer
    }

    /// The input at `place` on the ring.
    pub(super) fn input_at(&self, place: usize) -> usize {
        place % self.inputs * self.stride % self.inputs
    }

    /// Every group's taps, one group after another.
    pub(super) fn taps(&self) -> Vec<u16> {
        let (mut taps, mut place) = (Vec::new(), 0);
        for group in 0..self.cells.div_ceil(self.group()) {
            let mut slack = self.slack();
            for tap in 0..self.fan_in {
                let random = self.mixer.word(group as u16, tap as u16) as u16;
                let mut gap = (usize::from(random) * self.gaps()) >> 16;
                if tap > 0 {
                    gap = gap.min(slack);
                    slack -= gap;
                }
                place = (place + 1 + gap) % self.inputs;
                taps.push(place as u16);
            }
        }
        taps
    }
}

fn coprime(mut a: usize, mut b: usize) -> bool {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a == 1
}
