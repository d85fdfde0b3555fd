//! The fly hash: expand, then sparsify.

use std::ops::AddAssign;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::competition::Sum;
use super::{Competition, MAX_CELLS, MAX_INPUTS, Tag, Wiring};
use crate::{Dim, Error, Hypervector, Kernel};

const MAX_WINNERS: usize = 1 << 16;
const MAX_CONNECTIONS: usize = 1 << 30;
/// The most bytes whose sum fits 16 bits.
const NARROW_FAN_IN: usize = (u16::MAX / u8::MAX as u16) as usize;

/// Everything that decides a [`FlyHash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HashSettings {
    /// d, the bytes in a sample: up to 65,536.
    pub inputs: usize,
    /// m, the cells: up to 1,048,576.
    pub cells: usize,
    /// c, the different inputs that each cell sums. `cells * fan_in` is at most 2^30.
    pub fan_in: usize,
    /// k, the cells in a tag: up to 65,536.
    pub winners: usize,
    /// Which cells compete.
    pub competition: Competition,
    /// Decides the connections.
    pub seed: u64,
}

impl HashSettings {
    /// These sizes, with all cells in one competition and seed 0.
    pub const fn new(inputs: usize, cells: usize, fan_in: usize, winners: usize) -> Self {
        Self {
            inputs,
            cells,
            fan_in,
            winners,
            competition: Competition::Overall,
            seed: 0,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let Self {
            inputs,
            cells,
            fan_in,
            winners,
            ..
        } = *self;
        Error::check_range("`inputs`", inputs, 1..=MAX_INPUTS)?;
        Error::check_range("`cells`", cells, 1..=MAX_CELLS)?;
        Error::check_range("`fan_in`", fan_in, 1..=inputs.min(MAX_CONNECTIONS / cells))?;
        Error::check_range("`winners`", winners, 1..=cells.min(MAX_WINNERS))?;
        if self.competition == Competition::PerBlock && !cells.is_multiple_of(winners) {
            return Err(Error::UnevenBlocks { cells, winners });
        }
        Ok(())
    }
}

/// Each of m cells sums c inputs, and the k largest sums are the tag (Dasgupta, Stevens and
/// Navlakha, 2017).
///
/// The tag is that of the centred sample: every cell has c inputs, so taking the mean from each
/// input takes the same from every sum. A constant sample is one great tie, which the lowest
/// cells win.
///
/// ```
/// use kenyon_golden::fly::{FlyHash, HashSettings};
///
/// let hash = FlyHash::new(HashSettings::new(50, 2000, 6, 100))?;
/// let odour: Vec<u8> = (0..50).map(|input| input * 5 % 83).collect();
/// let mut similar = odour.clone();
/// similar[7] += 9;
/// assert!(hash.tag(&odour)?.overlap(&hash.tag(&similar)?) > 90);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlyHash {
    settings: HashSettings,
    wiring: Wiring,
    taps: Vec<u16>,
    /// The input at each place of the ring, and far enough round again for the last tap's group.
    ring: Vec<u16>,
}

impl FlyHash {
    /// Draws the connections.
    ///
    /// # Errors
    /// If a setting is outside its limits. The error names it.
    pub fn new(settings: HashSettings) -> Result<Self, Error> {
        settings.check()?;
        let wiring = Wiring::new(&settings);
        let places = 0..settings.inputs + Wiring::MAX_GROUP;
        Ok(Self {
            settings,
            taps: wiring.taps(),
            ring: places.map(|place| wiring.input_at(place) as u16).collect(),
            wiring,
        })
    }

    /// What it was made from.
    pub fn settings(&self) -> &HashSettings {
        &self.settings
    }

    /// How the connections are drawn.
    pub fn wiring(&self) -> &Wiring {
        &self.wiring
    }

    /// For each cell, the inputs that it sums.
    pub fn connections(&self) -> impl Iterator<Item = Vec<usize>> {
        let groups = self.taps.chunks_exact(self.settings.fan_in);
        let cells = groups.flat_map(|taps| {
            (0..self.wiring.group()).map(|shift| {
                let input = |&tap| usize::from(self.ring[usize::from(tap) + shift]);
                taps.iter().map(input).collect()
            })
        });
        cells.take(self.settings.cells)
    }

    /// The winning cells.
    ///
    /// # Errors
    /// If the sample does not have `inputs` bytes.
    pub fn tag(&self, sample: &[u8]) -> Result<Tag, Error> {
        let HashSettings {
            competition,
            winners,
            fan_in,
            ..
        } = self.settings;
        Ok(if fan_in <= NARROW_FAN_IN {
            competition.winners(&self.sums::<u16>(sample)?, winners)
        } else {
            competition.winners(&self.sums::<u32>(sample)?, winners)
        })
    }

    /// The tag of each sample, on all threads.
    ///
    /// # Errors
    /// If a sample does not have `inputs` bytes.
    pub fn tag_batch<S: AsRef<[u8]> + Sync>(&self, samples: &[S]) -> Result<Vec<Tag>, Error> {
        let tag = |sample: &S| self.tag(sample.as_ref());
        samples.par_iter().map(tag).collect()
    }

    /// DenseFly: a bit for every cell, set if its sum over the centred sample is above 0, which
    /// is `d * sum > c * total`. An [`ItemMemory`](crate::ItemMemory) searches these.
    ///
    /// # Errors
    /// If the sample does not have `inputs` bytes.
    pub fn dense(&self, sample: &[u8]) -> Result<Hypervector, Error> {
        let HashSettings {
            inputs,
            cells,
            fan_in,
            ..
        } = self.settings;
        let sums = self.sums::<u32>(sample)?;
        let total: u64 = sample.iter().map(|&byte| u64::from(byte)).sum();
        let mean_sum = (total * fan_in as u64 / inputs as u64) as u32;
        Ok(Hypervector::from_fn(Dim::new(cells)?, |cell| {
            sums[cell] > mean_sum
        }))
    }

    fn sums<T: Sum + AddAssign>(&self, sample: &[u8]) -> Result<Vec<T>, Error> {
        let HashSettings {
            inputs,
            cells,
            fan_in,
            ..
        } = self.settings;
        Error::check_length("inputs", inputs, sample.len())?;
        let ring = Vec::from_iter(self.ring.iter().map(|&input| sample[usize::from(input)]));

        let group = self.wiring.group();
        let mut sums = vec![T::default(); cells + Wiring::MAX_GROUP];
        Kernel::best().run(
            #[inline(always)]
            || {
                // A smaller group writes past its end, and the next overwrites that.
                for (index, taps) in self.taps.chunks_exact(fan_in).enumerate() {
                    let mut totals = [T::default(); Wiring::MAX_GROUP];
                    for taps in taps.chunks(NARROW_FAN_IN) {
                        let part = group_sums(&ring, taps);
                        for (total, &sum) in totals.iter_mut().zip(&part) {
                            *total += T::from(sum);
                        }
                    }
                    sums[index * group..][..Wiring::MAX_GROUP].copy_from_slice(&totals);
                }
            },
        );
        sums.truncate(cells);
        Ok(sums)
    }
}

/// The sums of a whole group, over at most [`NARROW_FAN_IN`] taps.
#[inline(always)]
fn group_sums(ring: &[u8], taps: &[u16]) -> [u16; Wiring::MAX_GROUP] {
    let window = |tap: u16| &ring[usize::from(tap)..usize::from(tap) + Wiring::MAX_GROUP];
    let mut sums = [0u16; Wiring::MAX_GROUP];
    // Three at a time, so that few additions wait for the one before.
    let (triples, rest) = taps.as_chunks();
    for &[a, b, c] in triples {
        let (a, b, c) = (window(a), window(b), window(c));
        for cell in 0..Wiring::MAX_GROUP {
            let three = u16::from(a[cell]) + u16::from(b[cell]) + u16::from(c[cell]);
            sums[cell] = sums[cell].wrapping_add(three);
        }
    }
    for &tap in rest {
        let window = window(tap);
        for cell in 0..Wiring::MAX_GROUP {
            sums[cell] = sums[cell].wrapping_add(window[cell].into());
        }
    }
    sums
}
