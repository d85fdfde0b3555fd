//! A set of bit positions, as the list that the adders walk.

use crate::Dim;

/// How many columns the adders take at a time.
pub(super) const GROUP: usize = 16;

/// Offsets are in eighths of a column.
const STEP: u32 = 8;

/// For each byte, the offsets of the columns at its 1 bits. Looking them up takes no branch.
static OFFSETS_OF_BYTE: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut entry: usize = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        if byte >> bit & 1 == 1 {
            let rank = (byte & ((1 << bit) - 1)).count_ones() as usize;
            table[byte][rank] = bit as u32 * STEP;
        }
        entry += 1;
    }
    table
};

/// Offsets into a block's columns. None is past column `dim`, the column of zeros that pads
/// the list to whole groups: the adders rely on that.
#[derive(Clone, Debug)]
pub(crate) struct Positions {
    dim: Dim,
    offsets: Vec<u32>,
    len: usize,
}

impl Positions {
    /// The empty set.
    pub fn new(dim: Dim) -> Self {
        let offsets = vec![0; dim.words() * 64 + GROUP];
        Self {
            dim,
            offsets,
            len: 0,
        }
    }

    /// Becomes the positions below the dimension where the words `word(0)`, `word(1)`, ... have a 1.
    #[inline(always)]
    pub fn assign(&mut self, word: impl Fn(usize) -> u64) {
        let (offsets, words) = (&mut self.offsets[..], self.dim.words());
        let (mut len, mut base) = (0, [0; 8]);
        for index in 0..words {
            let valid = if index + 1 == words {
                self.dim.last_word_mask()
            } else {
                u64::MAX
            };
            let bits = word(index) & valid;
            let window = &mut offsets[len..len + 64];
            for byte in 0..8 {
                let mut found = OFFSETS_OF_BYTE[usize::from((bits >> (8 * byte)) as u8)];
                for slot in 0..8 {
                    found[slot] += base[slot];
                    base[slot] += 8 * STEP;
                }
                let before = (bits & !(u64::MAX << (8 * byte))).count_ones() as usize;
                window[before..before + 8].copy_from_slice(&found);
            }
            len += bits.count_ones() as usize;
        }
        offsets[len..len + GROUP].fill(self.dim.get() as u32 * STEP);
        self.len = len;
    }

    pub fn len(&self) -> u32 {
        self.len as u32
    }

    /// The number of runs of 256 positions.
    #[inline(always)]
    pub(super) fn runs(&self) -> usize {
        self.len.div_ceil(GROUP * GROUP)
    }

    /// Run `index`, which is below [`runs`](Self::runs).
    #[inline(always)]
    pub(super) fn run(&self, index: usize) -> Run<'_> {
        let rest = &self.offsets.as_chunks().0[index * GROUP..self.len.div_ceil(GROUP)];
        Run {
            dim: self.dim,
            groups: &rest[..rest.len().min(GROUP)],
        }
    }
}

/// Up to 16 groups of 16 positions: what two adder trees take with one carry out.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    dim: Dim,
    groups: &'a [[u32; GROUP]],
}

impl Run<'_> {
    pub fn dim(&self) -> Dim {
        self.dim
    }

    pub fn groups(&self) -> &[[u32; GROUP]] {
        self.groups
    }
}
