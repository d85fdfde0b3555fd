//! Codebooks: their limits, seeded ones, and the product of their codewords.

use std::ops::RangeInclusive;

use crate::kernel::Lanes;
use crate::{Dim, Error, Generator, Hypervector, ItemMemory, Kernel};

/// How many factors a product may have.
pub const FACTORS: RangeInclusive<usize> = 2..=6;

/// The most codewords in one codebook: a restart draws an index from 16 bits.
pub const MAX_CODEWORDS: usize = 1 << 16;

/// Random codebooks of the given sizes. Codebook `f` comes from stream `f` of `seed`.
///
/// # Errors
/// If the number of sizes is outside [`FACTORS`], or a size is 0 or above [`MAX_CODEWORDS`].
pub fn random_codebooks(dim: Dim, sizes: &[usize], seed: u64) -> Result<Vec<ItemMemory>, Error> {
    check_sizes(sizes.iter().copied())?;
    let codebook =
        |(factor, &size)| ItemMemory::random(dim, size, &mut Generator::stream(seed, factor));
    Ok((0..).zip(sizes).map(codebook).collect())
}

/// Codeword `factors[f]` of each codebook `f`, all bound together.
///
/// # Panics
/// Unless there is one index for each codebook and within it, and all have one dimension.
pub fn product(codebooks: &[ItemMemory], factors: &[usize]) -> Hypervector {
    assert_eq!(
        codebooks.len(),
        factors.len(),
        "one index for each codebook"
    );
    let mut product = Hypervector::zeros(codebooks[0].dim());
    for (codebook, &index) in codebooks.iter().zip(factors) {
        product ^= &codebook[index];
    }
    product
}

/// Codebooks within the limits, with their codewords laid out for the sweep.
#[derive(Clone, Debug)]
pub(super) struct Codebooks {
    memories: Vec<ItemMemory>,
    /// For each factor, its codewords one after another, each padded to whole registers.
    rows: Vec<Vec<Lanes>>,
}

impl Codebooks {
    pub fn new(memories: Vec<ItemMemory>) -> Result<Self, Error> {
        check(&memories)?;
        let pack = |memory: &ItemMemory| {
            memory
                .iter()
                .flat_map(|word| Lanes::pack(word.words()))
                .collect()
        };
        let rows = memories.iter().map(pack).collect();
        Ok(Self { memories, rows })
    }

    pub fn memories(&self) -> &[ItemMemory] {
        &self.memories
    }

    pub fn rows(&self, factor: usize) -> &[Lanes] {
        &self.rows[factor]
    }

    pub fn dim(&self) -> Dim {
        self.memories[0].dim()
    }

    pub fn kernel(&self) -> Kernel {
        self.memories[0].kernel()
    }
}

/// The dimension that `codebooks` share, if they are within the limits.
pub(super) fn check(codebooks: &[ItemMemory]) -> Result<Dim, Error> {
    check_sizes(codebooks.iter().map(ItemMemory::len))?;
    let dim = codebooks[0].dim();
    for codebook in codebooks {
        Error::check_dim(dim, codebook.dim())?;
    }
    Ok(dim)
}

pub(crate) fn check_sizes(mut sizes: impl ExactSizeIterator<Item = usize>) -> Result<(), Error> {
    Error::check_range("the number of codebooks", sizes.len(), FACTORS)?;
    sizes.try_for_each(|size| Error::check_range("a codebook's size", size, 1..=MAX_CODEWORDS))
}
