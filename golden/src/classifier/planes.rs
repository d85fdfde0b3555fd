//! Class vectors as bit planes, and a query's scores against them.

use crate::Kernel;
use crate::kernel::hamming;
use crate::{Dim, Hypervector};

/// The class vectors in the form that is searched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Planes {
    dim: Dim,
    bits: usize,
    /// By class, then by plane from the lowest, then by block.
    words: Vec<u64>,
}

impl Planes {
    pub fn zeros(dim: Dim, classes: usize, bits: u8) -> Self {
        let bits = usize::from(bits);
        let words = vec![0; classes * bits * dim.words()];
        Self { dim, bits, words }
    }

    /// Takes a class's planes from the top bits of `counters`, which are `width` bits wide.
    pub fn set(&mut self, class: usize, counters: &[u8], width: u8) {
        let (blocks, lowest) = (self.dim.words(), usize::from(width) - self.bits);
        let planes = self.words.chunks_mut(blocks).skip(class * self.bits);
        for (plane, words) in planes.take(self.bits).enumerate() {
            pack(counters, lowest + plane, words);
        }
    }

    /// For each class, the sum over planes `p` of `2^p * distance(query, plane p)`.
    pub fn score(&self, query: &[u64], scores: &mut [u32]) {
        Kernel::best().run(
            #[inline(always)]
            || {
                let classes = self.words.chunks_exact(self.bits * query.len());
                for (planes, score) in classes.zip(scores) {
                    *score = 0;
                    for (place, plane) in planes.chunks_exact(query.len()).enumerate() {
                        *score += hamming(plane, query) << place;
                    }
                }
            },
        );
    }
}

/// Packs bit `place` of each of `counters` into `words`.
pub(super) fn pack(counters: &[u8], place: usize, words: &mut [u64]) {
    let gather = |eight: [u8; 8]| {
        // The product moves the low bit of byte `i` to bit `56 + i`.
        let lows = u64::from_le_bytes(eight) >> place & 0x0101_0101_0101_0101;
        (lows.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    let word = |block: &[u8; 64]| {
        let eights = block.as_chunks().0;
        u64::from_le_bytes(std::array::from_fn(|index| gather(eights[index])))
    };
    let (blocks, rest) = counters.as_chunks();
    for (packed, block) in words.iter_mut().zip(blocks) {
        *packed = word(block);
    }
    if !rest.is_empty() {
        let mut block = [0; 64];
        block[..rest.len()].copy_from_slice(rest);
        words[blocks.len()] = word(&block);
    }
}

/// Bit `place` of each of `counters`, as a vector.
pub(super) fn plane(dim: Dim, counters: &[u8], place: u8) -> Hypervector {
    let mut words = vec![0; dim.words()];
    pack(counters, place.into(), &mut words);
    Hypervector::from_word_fn(dim, |block| words[block])
}
