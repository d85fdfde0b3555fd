//! All that a classifier knows, as the plain data that a design stores.

use super::Learning;
use crate::{Dim, Error};

/// The class vectors, and the state of learning if there is any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes {
    /// The bits of a class vector's component, from 1 to [`Self::MAX_BITS`].
    pub bits: u8,
    /// The rule of learning, or none for a fixed model.
    pub learning: Option<Learning>,
    /// For each class: 0 if it was never taught and so does not compete, [`Self::MATURE`] if it was
    /// trained, and otherwise the number of lessons that have moved it towards a sample.
    pub ages: Vec<u8>,
    /// For each class, one counter of [`Self::counter_bits`] bits for each dimension. Its top `bits`
    /// bits are the class vector's component: all ones for a query's bit 1, all zeros for a bit 0.
    pub counters: Vec<u8>,
    /// The class vector that an added class starts from: one component of `bits` bits for each
    /// dimension. Training makes it the opposite of the mean query, which cancels what the new
    /// class's samples share with all the others.
    pub blank: Vec<u8>,
}

impl Classes {
    /// The widest component of a class vector.
    pub const MAX_BITS: u8 = 4;

    /// The most classes.
    pub const MAX_COUNT: usize = 4096;

    /// The greatest age.
    pub const MATURE: u8 = 15;

    /// The most counters in all classes together.
    pub const MAX_COUNTERS: usize = 1 << 26;

    /// The number of classes, taught or not.
    pub fn count(&self) -> usize {
        self.ages.len()
    }

    /// The width of a counter, which is `bits` in a fixed model.
    pub fn counter_bits(&self) -> u8 {
        self.learning
            .map_or(self.bits, |learning| learning.counter_bits)
    }

    /// The size of the counters, in bits.
    pub fn memory_bits(&self) -> usize {
        self.counters.len() * usize::from(self.counter_bits())
    }

    pub(super) fn check_shape(dim: Dim, count: usize, bits: u8) -> Result<(), Error> {
        Error::check_range("the number of classes", count, 1..=Self::MAX_COUNT)?;
        Error::check_range(
            "classes times dimensions",
            count * dim.get(),
            1..=Self::MAX_COUNTERS,
        )?;
        Error::check_range(
            "the number of class bits",
            bits.into(),
            1..=Self::MAX_BITS.into(),
        )
    }

    pub(super) fn check(&self, dim: Dim) -> Result<(), Error> {
        Self::check_shape(dim, self.count(), self.bits)?;
        if let Some(learning) = self.learning {
            learning.check()?;
        }
        let (dim, counters) = (dim.get(), self.count() * dim.get());
        Error::check_range(
            "the number of counters",
            self.counters.len(),
            counters..=counters,
        )?;
        Error::check_range("the length of the blank class", self.blank.len(), dim..=dim)?;
        let largest = |values: &[u8]| values.iter().copied().max().map_or(0, usize::from);
        Error::check_range("an age", largest(&self.ages), 0..=Self::MATURE.into())?;
        Error::check_range(
            "a counter",
            largest(&self.counters),
            0..=(1 << self.counter_bits()) - 1,
        )?;
        Error::check_range(
            "a blank component",
            largest(&self.blank),
            0..=(1 << self.bits) - 1,
        )
    }
}
