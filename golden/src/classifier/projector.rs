//! Projection by tables of subset sums (the method of the Four Russians).
//!
//! The 256 sums that eight features can form are made once, for many samples side by side. Each
//! dimension then takes those eight features with one look-up and one vector addition.

use std::array;

use super::{Mixer, Projection};
use crate::Kernel;
use crate::{Dim, Hypervector};

/// The features in a table of subset sums.
const GROUP: usize = 8;

/// The samples side by side: 32 sums of 16 bits fill a cache line.
const TILE: usize = 32;

/// Fewer samples than this are quicker one by one than in a tile that is mostly empty.
const FEWEST_IN_TILE: usize = 4;

/// The look-ups whose sum surely fits 16 bits: 16 * 8 * 255 < 2^15.
const LOOKUPS_PER_SPILL: usize = 16;

/// The 64 lanes of a block, and one that takes every tap and so holds their total.
const LANES: usize = 65;

/// One block's use of one group of features.
#[derive(Clone, Debug)]
struct Lookup {
    block: u16,
    /// Whether the block's 16-bit sums must move to the 32-bit ones afterwards.
    spill: bool,
    /// For each lane, the group's features that it negates.
    subsets: [u8; LANES],
}

/// A projection's weights, arranged for software.
#[derive(Clone, Debug)]
pub(super) struct Projector {
    dim: Dim,
    projection: Projection,
    amounts: Box<[i16; 256]>,
    /// The look-ups of each group of features.
    groups: Vec<Vec<Lookup>>,
}

impl Projector {
    pub fn new(dim: Dim, mixer: &Mixer, projection: Projection) -> Self {
        let features = projection.features;
        let mut groups = vec![Vec::new(); features.div_ceil(GROUP)];
        for block in 0..dim.words() {
            let mut tap = 0;
            while tap < projection.taps {
                let first = (block * projection.stride + tap) % features;
                let run = (GROUP - first % GROUP)
                    .min(features - first)
                    .min(projection.taps - tap);
                let mut subsets = [0; LANES];
                for step in 0..run {
                    let word = mixer.word(block as u16, (tap + step) as u16);
                    let member = 1 << (first % GROUP + step);
                    for (lane, subset) in subsets[..64].iter_mut().enumerate() {
                        *subset |= member * (word >> lane & 1) as u8;
                    }
                    subsets[64] |= member;
                }
                tap += run;
                groups[first / GROUP].push(Lookup {
                    block: block as u16,
                    spill: false,
                    subsets,
                });
            }
        }
        let mut pending = vec![0usize; dim.words()];
        for lookup in groups.iter_mut().flatten() {
            let pending = &mut pending[usize::from(lookup.block)];
            *pending += 1;
            lookup.spill = pending.is_multiple_of(LOOKUPS_PER_SPILL);
        }
        Self {
            dim,
            projection,
            amounts: Box::new(array::from_fn(|byte| projection.amount(byte as u8))),
            groups,
        }
    }

    /// The vectors of `samples`, whose lengths have been checked.
    pub fn encode(&self, samples: &[&[u8]]) -> Vec<Hypervector> {
        if samples.len() < FEWEST_IN_TILE {
            Kernel::best().run(
                #[inline(always)]
                || self.encode_in_tiles::<1>(samples),
            )
        } else {
            Kernel::best().run(
                #[inline(always)]
                || self.encode_in_tiles::<TILE>(samples),
            )
        }
    }

    #[inline(always)]
    fn encode_in_tiles<const N: usize>(&self, samples: &[&[u8]]) -> Vec<Hypervector> {
        let blocks = self.dim.words();
        let mut table = Box::new([[0; N]; 256]);
        let mut narrow = vec![[[0; N]; LANES]; blocks];
        let mut wide = vec![[[0; N]; LANES]; blocks];
        let mut words = vec![[0; N]; blocks];
        let mut vectors = Vec::with_capacity(samples.len());
        for tile in samples.chunks(N) {
            for (group, lookups) in self.groups.iter().enumerate() {
                if !lookups.is_empty() {
                    self.fill(&mut table, tile, group * GROUP);
                }
                for lookup in lookups {
                    let block = usize::from(lookup.block);
                    for (sums, &subset) in narrow[block].iter_mut().zip(&lookup.subsets) {
                        *sums = added(sums, &table[usize::from(subset)]);
                    }
                    if lookup.spill {
                        spill(&mut narrow[block], &mut wide[block]);
                    }
                }
            }
            for ((narrow, wide), words) in narrow.iter_mut().zip(&mut wide).zip(&mut words) {
                spill(narrow, wide);
                *words = self.quantise(wide);
                *wide = [[0; N]; LANES];
            }
            vectors.extend(
                (0..tile.len()).map(|row| Hypervector::from_word_fn(self.dim, |b| words[b][row])),
            );
        }
        vectors
    }

    /// Makes entry `s` of `table` the sum of the amounts of the features `first + i`, for each bit
    /// `i` of `s`.
    #[inline(always)]
    fn fill<const N: usize>(&self, table: &mut [[i16; N]; 256], tile: &[&[u8]], first: usize) {
        let members = GROUP.min(self.projection.features - first);
        let mut amounts = [[0; N]; GROUP];
        for (row, sample) in tile.iter().enumerate() {
            for (amounts, &byte) in amounts.iter_mut().zip(&sample[first..]) {
                amounts[row] = self.amounts[usize::from(byte)];
            }
        }
        for (member, amounts) in amounts[..members].iter().enumerate() {
            let (without, with) = table.split_at_mut(1 << member);
            for (with, without) in with.iter_mut().zip(without) {
                *with = added(without, amounts);
            }
        }
    }

    /// Each sample's word, from the sums of the amounts that each lane negates.
    #[inline(always)]
    fn quantise<const N: usize>(&self, negated: &[[i32; N]; LANES]) -> [u64; N] {
        let place = self
            .projection
            .period
            .map_or(31, |period| period.ilog2() - 1);
        let totals = negated[64];
        // In halves, as the sums are 32 bits wide and vector lanes should stay so.
        let mut halves = [[0u32; N]; 2];
        for (half, bits) in halves.iter_mut().enumerate() {
            for lane in (32 * half..32 * half + 32).rev() {
                let offset = self.projection.offset(lane) as i32;
                for ((bits, total), negated) in bits.iter_mut().zip(&totals).zip(&negated[lane]) {
                    let sum = total.wrapping_add(offset).wrapping_sub(negated << 1);
                    *bits = *bits << 1 | (sum as u32 >> (place & 31) & 1);
                }
            }
        }
        array::from_fn(|row| u64::from(halves[1][row]) << 32 | u64::from(halves[0][row]))
    }
}

#[inline(always)]
fn added<const N: usize>(a: &[i16; N], b: &[i16; N]) -> [i16; N] {
    let mut sums = *a;
    for (sum, b) in sums.iter_mut().zip(b) {
        *sum = sum.wrapping_add(*b);
    }
    sums
}

#[inline(always)]
fn spill<const N: usize>(narrow: &mut [[i16; N]; LANES], wide: &mut [[i32; N]; LANES]) {
    for (narrow, wide) in (narrow.as_flattened_mut().iter_mut()).zip(wide.as_flattened_mut()) {
        *wide = wide.wrapping_add(std::mem::take(narrow).into());
    }
}
