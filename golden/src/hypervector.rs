//! Packed binary hypervectors and their algebra.

use std::fmt;
use std::ops::{BitXorAssign, Not};

use crate::kernel::hamming;
use crate::{Dim, Distance, Error, Generator, Kernel};

/// A vector of +1 and -1, packed: component `i` is bit `i % 64` of word `i / 64`, and bit 1 is -1.
///
/// Operations on two vectors panic if the dimensions differ, as indexing past a slice does.
///
/// ```
/// use kenyon_golden::{Dim, Generator, Hypervector};
///
/// let dim = Dim::new(1000)?;
/// let mut generator = Generator::new(1);
/// let [a, b] = [(); 2].map(|()| Hypervector::random(dim, &mut generator));
/// assert_eq!(a.bind(&b).bind(&b), a);
/// assert_eq!(a.permute(3).distance(&b.permute(3)), a.distance(&b));
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Hypervector {
    dim: Dim,
    /// The bits past `dim` are zero, so whole words can be counted and compared.
    words: Box<[u64]>,
}

impl Hypervector {
    /// All bits 0, so all components +1: the identity of binding.
    pub fn zeros(dim: Dim) -> Self {
        Self::from_word_fn(dim, |_| 0)
    }

    /// A random vector, which takes one output of `generator` for each word.
    pub fn random(dim: Dim, generator: &mut Generator) -> Self {
        Self::from_word_fn(dim, |_| generator.next_u64())
    }

    /// The vector whose bit `i` is `bit(i)`, asked in rising order.
    pub fn from_fn(dim: Dim, mut bit: impl FnMut(usize) -> bool) -> Self {
        Self::from_word_fn(dim, |word| {
            (word * 64..dim.get().min(word * 64 + 64)).fold(0, |bits, index| {
                bits | u64::from(bit(index)) << (index % 64)
            })
        })
    }

    /// The vector packed in `words`. Bits past the dimension are ignored.
    ///
    /// # Errors
    /// If there are not exactly [`Dim::words`] words.
    pub fn from_words(dim: Dim, words: impl AsRef<[u64]>) -> Result<Self, Error> {
        let words = words.as_ref();
        Error::check_range(
            "the number of words",
            words.len(),
            dim.words()..=dim.words(),
        )?;
        Ok(Self::from_word_fn(dim, |index| words[index]))
    }

    /// The vector whose word `i` is `word(i)`, asked in rising order. Bits past the dimension are
    /// ignored.
    pub fn from_word_fn(dim: Dim, word: impl FnMut(usize) -> u64) -> Self {
        let mut words: Box<[u64]> = (0..dim.words()).map(word).collect();
        words[dim.words() - 1] &= dim.last_word_mask();
        Self { dim, words }
    }

    /// The number of components.
    pub fn dim(&self) -> Dim {
        self.dim
    }

    /// The packed bits. Those past the dimension are zero.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whether component `index` is -1.
    ///
    /// # Panics
    /// If `index` is not below the dimension.
    pub fn bit(&self, index: usize) -> bool {
        assert!(index < self.dim.get(), "no bit {index} among {}", self.dim);
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    /// Every bit, from bit 0 up.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        (0..self.dim.get()).map(|index| self.bit(index))
    }

    /// The number of components that are -1.
    pub fn count_ones(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    /// The product by components, which is XOR. It is its own inverse. `^=` binds in place.
    #[must_use]
    pub fn bind(&self, other: &Self) -> Self {
        let mut product = self.clone();
        product ^= other;
        product
    }

    /// The rotation that moves component `i` to `(i + shift) mod D`. A negative shift undoes it.
    #[must_use]
    pub fn permute(&self, shift: isize) -> Self {
        let dim = self.dim.get() as isize;
        let shift = shift.rem_euclid(dim);
        Self::from_word_fn(self.dim, |word| {
            let source = word as isize * 64 - shift;
            self.window(source) | self.window(source + dim)
        })
    }

    /// The 64 bits from `start` up, with zeros outside the vector.
    fn window(&self, start: isize) -> u64 {
        let word = |index: isize| u128::from(*self.words.get(index as usize).unwrap_or(&0));
        let first = start.div_euclid(64);
        ((word(first + 1) << 64 | word(first)) >> start.rem_euclid(64)) as u64
    }

    /// A copy with exactly `flips` components negated (all, if there are fewer), chosen at random.
    #[must_use]
    pub fn with_flips(&self, flips: usize, generator: &mut Generator) -> Self {
        // Floyd's sampling: one draw for each flip, and no position twice.
        let mut noise = Self::zeros(self.dim);
        for last in self.dim.get().saturating_sub(flips)..self.dim.get() {
            let drawn = generator.below(last + 1);
            let index = if noise.bit(drawn) { last } else { drawn };
            noise.words[index / 64] |= 1 << (index % 64);
        }
        noise ^= self;
        noise
    }

    /// The Hamming distance: `popcount(self ^ other)`.
    pub fn distance(&self, other: &Self) -> Distance {
        self.assert_same_dim(other);
        Distance::new(Kernel::best().run(
            #[inline(always)]
            || hamming(&self.words, &other.words),
        ))
    }

    /// The Hamming distance over the bits that are 1 in `mask`: `popcount((self ^ other) & mask)`.
    pub fn masked_distance(&self, other: &Self, mask: &Self) -> Distance {
        self.assert_same_dim(other);
        self.assert_same_dim(mask);
        Distance::new(Kernel::best().run(
            #[inline(always)]
            || {
                let mut distance = 0;
                for ((a, b), mask) in self.words.iter().zip(&other.words).zip(&mask.words) {
                    distance += u64::from(((a ^ b) & mask).count_ones());
                }
                distance as u32
            },
        ))
    }

    #[track_caller]
    fn assert_same_dim(&self, other: &Self) {
        assert_eq!(self.dim, other.dim, "the vectors' dimensions differ");
    }
}

impl BitXorAssign<&Hypervector> for Hypervector {
    fn bitxor_assign(&mut self, other: &Hypervector) {
        self.assert_same_dim(other);
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word ^= other;
        }
    }
}

impl Not for &Hypervector {
    type Output = Hypervector;

    fn not(self) -> Hypervector {
        Hypervector::from_word_fn(self.dim, |index| !self.words[index])
    }
}

impl Not for Hypervector {
    type Output = Hypervector;

    fn not(self) -> Hypervector {
        !&self
    }
}

/// As a Verilog literal, with bit 0 at the right: `12'h0a5`.
impl fmt::Debug for Hypervector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}'h", self.dim)?;
        (0..self.dim.get().div_ceil(4)).rev().try_for_each(|digit| {
            write!(
                formatter,
                "{:x}",
                self.words[digit / 16] >> (digit % 16 * 4) & 0xf
            )
        })
    }
}
