//! The two units of hyperdimensional arithmetic: dimensions and distances.

use std::fmt;

use crate::Error;

/// The number of components of a hypervector, from 1 to [`Dim::MAX`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dim(u32);

impl Dim {
    /// The largest dimension, a hundred times the customary 10,000.
    pub const MAX: usize = 1 << 20;

    /// A dimension of `bits` components.
    ///
    /// # Errors
    /// If `bits` is 0 or above [`Dim::MAX`].
    pub fn new(bits: usize) -> Result<Self, Error> {
        Error::check_range("the dimension", bits, 1..=Self::MAX)?;
        Ok(Self(bits as u32))
    }

    /// The number of components.
    pub const fn get(self) -> usize {
        self.0 as usize
    }

    /// The number of 64-bit words that hold one vector.
    pub const fn words(self) -> usize {
        self.get().div_ceil(64)
    }

    /// The bits of the last word that belong to the vector.
    pub(crate) const fn last_word_mask(self) -> u64 {
        u64::MAX >> (self.words() * 64 - self.get())
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A Hamming distance: the number of components in which two vectors differ.
///
/// The dot product of two bipolar vectors of dimension `D` at distance `d` is `D - 2d`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Distance(u32);

impl Distance {
    /// A distance of `bits` differing components.
    pub const fn new(bits: u32) -> Self {
        Self(bits)
    }

    /// The number of differing components.
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
