//! Projection by tables of subset sums (the method of the Four Russians).
//!
//! The 64 sums that six features can form are made once, for many samples side by side. Each
//! dimension then takes those six features with one look-up and one vector addition.

use std::array;

use super::{Mixer, Projection};
use crate::Kernel;
use crate::{Dim, Hypervector};

/// The features in a table of subset sums.
const GROUP: usize = 6;

/// The tables that are in use together. They fill 32 KiB, so they stay in the first cache.
const TABLES: usize = 8;

/// The samples side by side: 32 sums of 16 bits fill a cache line.
const TILE: usize = 32;

/// The 64 lanes of a block, and one that takes every tap and so holds their total.
const LANES: usize = 65;

/// A value for each sample of a tile.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile<T>([T; TILE]);

/// The tables end to end, padded so that any byte can index any of them unchecked.
type Tables = [Tile<i16>; (TABLES << GROUP) + 256];

/// Look-ups that one block makes together. Their sum fits 16 bits: 8 * 6 * 255 < 2^15.
#[derive(Clone, Debug)]
struct Run {
    block: usize,
    /// The look-ups in use. The others take the empty subset.
    len: usize,
    tables: [u8; TABLES],
    /// For each lane and look-up, the table's features that the lane negates.
    subsets: [[u8; TABLES]; LANES],
}

/// A projection's weights, arranged for software.
#[derive(Clone, Debug)]
pub(super) struct Projector {
    dim: Dim,
    projection: Projection,
    amounts: Box<[i16; 256]>,
    /// The runs for each stretch of features that the tables cover.
    stretches: Vec<Vec<Run>>,
}

impl Projector {
    pub fn new(dim: Dim, mixer: &Mixer, projection: Projection) -> Self {
        let features = projection.features;
        let mut stretches = vec![Vec::new(); features.div_ceil(GROUP * TABLES)];
        for block in 0..dim.words() {
            let mut tap = 0;
            while tap < projection.taps {
                let first = (block * projection.stride + tap) % features;
                let (group, place) = (first / GROUP, first % GROUP);
                let members = (GROUP - place)
                    .min(features - first)
                    .min(projection.taps - tap);
                let run = Run::with_room(&mut stretches[group / TABLES], block);
                let words = (tap..tap + members).map(|tap| mixer.word(block as u16, tap as u16));
                run.push(group % TABLES, (place..).zip(words));
                tap += members;
            }
        }
        Self {
            dim,
            projection,
            amounts: Box::new(array::from_fn(|byte| projection.amount(byte as u8))),
            stretches,
        }
    }

    /// The vectors of `samples`, whose lengths have been checked.
    pub fn encode(&self, samples: &[&[u8]]) -> Vec<Hypervector> {
        let mut tables: Box<Tables> = Box::new([Tile([0; TILE]); _]);
        let mut sums = vec![[Tile([0; TILE]); LANES]; self.dim.words()];
        let mut words = vec![[0; TILE]; self.dim.words()];
        let mut vectors = Vec::with_capacity(samples.len());
        for tile in samples.chunks(TILE) {
            for (stretch, runs) in self.stretches.iter().enumerate() {
                Kernel::best().run(
                    #[inline(always)]
                    || self.fill(&mut tables, tile, stretch * GROUP * TABLES),
                );
                for run in runs {
                    Kernel::best().run(
                        #[inline(always)]
                        || run.add(&tables, &mut sums[run.block]),
                    );
                }
            }
            for (sums, words) in sums.iter_mut().zip(&mut words) {
                *words = Kernel::best().run(
                    #[inline(always)]
                    || self.quantise(sums),
                );
            }
            vectors.extend(
                (0..tile.len()).map(|row| Hypervector::from_word_fn(self.dim, |b| words[b][row])),
            );
        }
        vectors
    }

    /// Makes entry `s` of table `t` the sum of the amounts of the features `first + 6 * t + i`, for
    /// each bit `i` of `s`.
    #[inline(always)]
    fn fill(&self, tables: &mut Tables, tile: &[&[u8]], first: usize) {
        let mut amounts = [Tile([0; TILE]); GROUP * TABLES];
        let amounts = &mut amounts[..(GROUP * TABLES).min(self.projection.features - first)];
        for (row, sample) in (0..TILE).zip(tile) {
            for (amounts, &byte) in amounts.iter_mut().zip(&sample[first..]) {
                amounts.0[row] = self.amounts[usize::from(byte)];
            }
        }
        for (table, group) in tables.chunks_mut(1 << GROUP).zip(amounts.chunks(GROUP)) {
            for (member, amounts) in group.iter().enumerate() {
                let (without, with) = table.split_at_mut(1 << member);
                for (with, without) in with.iter_mut().zip(without) {
                    *with = without.plus(amounts);
                }
            }
        }
    }

    /// Each sample's word, from the sums of the amounts that each lane negates. Clears the sums.
    #[inline(always)]
    fn quantise(&self, negated: &mut [Tile<i32>; LANES]) -> [u64; TILE] {
        let period = self.projection.period;
        let mask = period.map_or(i32::MIN, |period| period as i32 / 2);
        let totals = negated[64].0;
        // In halves, as the sums are 32 bits wide and vector lanes should stay so.
        let mut halves = [[0u32; TILE]; 2];
        for (half, bits) in halves.iter_mut().enumerate() {
            for (lane, negated) in negated[32 * half..][..32].iter().enumerate() {
                let offset = self.projection.offset(32 * half + lane) as i32;
                for row in 0..TILE {
                    let sum = (totals[row].wrapping_add(offset)).wrapping_sub(negated.0[row] << 1);
                    bits[row] |= if sum & mask == 0 { 0 } else { 1 << lane };
                }
            }
        }
        negated.fill(Tile([0; TILE]));
        array::from_fn(|row| u64::from(halves[1][row]) << 32 | u64::from(halves[0][row]))
    }
}

impl Run {
    /// The last of `runs` if it is `block`'s and not full, or else a new one.
    fn with_room(runs: &mut Vec<Self>, block: usize) -> &mut Self {
        if (runs.last()).is_none_or(|run| run.block != block || run.len == TABLES) {
            runs.push(Self {
                block,
                len: 0,
                tables: [0; TABLES],
                subsets: [[0; TABLES]; LANES],
            });
        }
        let last = runs.len() - 1;
        &mut runs[last]
    }

    /// Adds a look-up in `table`, from each member's place in the group and its random word.
    fn push(&mut self, table: usize, members: impl Iterator<Item = (usize, u64)>) {
        for (place, word) in members {
            let lanes = 1 << 64 | u128::from(word);
            for (lane, subsets) in self.subsets.iter_mut().enumerate() {
                subsets[self.len] |= ((lanes >> lane & 1) as u8) << place;
            }
        }
        self.tables[self.len] = table as u8;
        self.len += 1;
    }

    #[inline(always)]
    fn add(&self, tables: &Tables, sums: &mut [Tile<i32>; LANES]) {
        let tables = self
            .tables
            .map(|table| &tables[usize::from(table) << GROUP..][..256]);
        for (sums, subsets) in sums.iter_mut().zip(&self.subsets) {
            let mut part = Tile([0; TILE]);
            for (table, &subset) in tables.iter().zip(subsets) {
                part = part.plus(&table[usize::from(subset)]);
            }
            let mut wide = sums.0;
            for (sum, part) in wide.iter_mut().zip(part.0) {
                *sum = sum.wrapping_add(part.into());
            }
            sums.0 = wide;
        }
    }
}

impl Tile<i16> {
    #[inline(always)]
    fn plus(mut self, other: &Self) -> Self {
        for (sum, other) in self.0.iter_mut().zip(other.0) {
            *sum = sum.wrapping_add(other);
        }
        self
    }
}
