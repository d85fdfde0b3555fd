//! The codewords that best match an unbound input.

use super::codebooks::Codebooks;
use crate::ItemMemory;
#[cfg(target_arch = "x86_64")]
use crate::kernel::{Avx512, Shortlist};
use crate::kernel::{Counters, Lanes, Plane, Positions, Ranking, Ternary, planes_for};

/// A codeword's dot product with the unbound input, which a rule then turns into its weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score {
    pub codeword: usize,
    pub value: i32,
}

/// The kernel's way of scoring, with its room to work in.
pub(super) enum Scorer {
    #[cfg(target_arch = "x86_64")]
    Panels(Avx512, Shortlist),
    Columns {
        zeros: Positions,
        ones: Positions,
        planes: Vec<Lanes>,
        ranking: Ranking<Lanes>,
    },
}

impl Scorer {
    pub fn new(codebooks: &Codebooks) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = codebooks.kernel().avx512() {
            return Self::Panels(avx512, Shortlist::default());
        }
        let (dim, memories) = (codebooks.dim(), codebooks.memories());
        let blocks = memories
            .iter()
            .map(|book| book.layouts().blocks.len())
            .max();
        Self::Columns {
            zeros: Positions::new(dim),
            ones: Positions::new(dim),
            planes: vec![Lanes::ZERO; blocks.unwrap_or(0) * planes_for(dim)],
            ranking: Ranking::default(),
        }
    }

    /// Appends the `top` best scores that reach `least`, in codeword order. Ties go to the lowest
    /// codeword.
    #[inline(always)]
    pub fn best(
        &mut self,
        codebook: &ItemMemory,
        unbound: &[Ternary],
        top: usize,
        least: i32,
        scores: &mut Vec<Score>,
    ) {
        let active: u32 = unbound.iter().map(|part| part.mask.count_ones()).sum();
        let Ok(bound) = u32::try_from((i64::from(active) - i64::from(least)) >> 1) else {
            return;
        };
        let score = |codeword, distance: u32| Score {
            codeword,
            value: active as i32 - 2 * distance as i32,
        };
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Panels(avx512, shortlist) => {
                let query = |index: usize| {
                    let Ternary { sign, mask } = &unbound[index / 8];
                    [sign.half_words()[index % 8], mask.half_words()[index % 8]]
                };
                codebook.panels().measure(*avx512, query, shortlist);
                let nearest = shortlist.nearest(*avx512, top, bound.min(active));
                scores.extend(nearest.map(|(codeword, distance)| score(codeword, distance)));
            }
            Self::Columns {
                zeros,
                ones,
                planes,
                ranking,
            } => {
                let sign = |word: usize| unbound[word / 4].sign.0[word % 4];
                let mask = |word: usize| unbound[word / 4].mask.0[word % 4];
                zeros.assign(|word| mask(word) & !sign(word));
                ones.assign(|word| mask(word) & sign(word));
                let (blocks, stride) = (&codebook.layouts().blocks, planes_for(codebook.dim()));
                let blocks = (0..blocks.len()).map(|index| blocks.get(codebook, index));
                for (block, planes) in blocks.clone().zip(planes.chunks_exact_mut(stride)) {
                    block.masked_distances(codebook.kernel(), zeros, ones, planes);
                }
                let counters = Counters {
                    planes,
                    stride,
                    most: active,
                };
                let occupied = blocks.map(|block| block.occupied());
                ranking.smallest(counters, occupied, top, bound, |codeword, distance| {
                    scores.push(score(codeword, distance));
                });
            }
        }
    }
}
