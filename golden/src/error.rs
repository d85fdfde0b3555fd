//! What the golden model refuses, and why.

use std::ops::RangeInclusive;

use crate::Dim;

/// An argument that the golden model cannot work with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number lies outside its stated limits.
    #[error("{what} is {value}, but must be from {min} to {max}")]
    OutOfRange {
        /// What the number means, such as "the dimension".
        what: &'static str,
        /// The number given.
        value: u64,
        /// The least that is allowed.
        min: u64,
        /// The most that is allowed.
        max: u64,
    },
    /// Vectors of different dimensions met.
    #[error("expected a vector of {expected} bits, found one of {found}")]
    DimensionMismatch {
        /// The dimension of the vectors already there.
        expected: Dim,
        /// The dimension of the newcomer.
        found: Dim,
    },
    /// A sample, a tag or a stage does not have the size of what it meets.
    #[error("expected {expected} {what}, found {found}")]
    WrongLength {
        /// What is counted, such as "inputs".
        what: &'static str,
        /// How many there should be.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// The cells cannot be cut into one equal block for each winner.
    #[error(
        "with a winner for each block, `cells` ({cells}) must be a multiple of `winners` ({winners})"
    )]
    UnevenBlocks {
        /// The number of cells.
        cells: usize,
        /// The number of winners.
        winners: usize,
    },
    /// A weight of a matching is negative, NaN or infinite.
    #[error("the weight in row {row}, column {column} must be a finite number from 0 up")]
    BadWeight {
        /// Its row, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
    },
    /// A fraction cannot be held in 16 bits.
    #[error("a rate must be 0, or from 1/65536 to 1")]
    NotARate,
    /// A number that stands for a dot product is negative, too large or NaN.
    #[error("{what} must be a number from 0 to the dimension, {dim}")]
    NotAScore {
        /// What the number means.
        what: &'static str,
        /// The greatest dot product.
        dim: Dim,
    },
    /// A projection's period is not one that hardware can take.
    #[error("the period is {0}, but must be a power of two from 128 to 16777216")]
    Period(u32),
    /// Training was given nothing, or only empty samples.
    #[error("there are no samples to train on")]
    NoSamples,
    /// Text was to be encoded as features.
    #[error("text can be encoded only as n-grams")]
    TextNeedsNgrams,
    /// A fixed model was given a lesson.
    #[error("this classifier does not learn")]
    NotLearning,
    /// No structure that a decoder found adds up to the sum that it was given.
    #[error("the sum does not decode exactly: it is noisy, or holds too much for its dimension")]
    Undecodable,
    /// A number is NaN, infinite or outside its limits.
    #[error("{what} must be {allowed}")]
    BadNumber {
        /// What the number means.
        what: &'static str,
        /// What it may be.
        allowed: &'static str,
    },
    /// A list holds NaN or an infinity.
    #[error("{what} holds NaN or an infinity, at position {index}")]
    NotFinite {
        /// The list, such as "a codeword".
        what: &'static str,
        /// The first such place, from 0.
        index: usize,
    },
    /// Something that must have a direction is zero throughout.
    #[error("{what} is blank")]
    Blank {
        /// What it is, such as "a template".
        what: &'static str,
    },
    /// Two moduli are not coprime, so different numbers would have the same residues.
    #[error("the moduli {first} and {second} share the factor {factor}")]
    SharedFactor {
        /// The earlier modulus.
        first: u32,
        /// The later modulus.
        second: u32,
        /// Their greatest common divisor.
        factor: u32,
    },
    /// Residue vectors can be multiplied only where every modulus is prime.
    #[error("multiplication needs prime moduli, and {modulus} is not prime")]
    NotPrime {
        /// The first modulus that is not.
        modulus: u32,
    },
    /// A residue vector was made with other moduli, another dimension or another seed.
    #[error("the vector belongs to another residue system")]
    ForeignResidues,
    /// An image has the wrong width or height.
    #[error("{what} is {} x {} pixels, but scenes are {} x {}", found[0], found[1], scene[0], scene[1])]
    ImageSize {
        /// "the image" or "a template".
        what: &'static str,
        /// Its width and height.
        found: [usize; 2],
        /// A scene's width and height.
        scene: [usize; 2],
    },
    /// An index is past the last item.
    #[error("there is no item {index} among {len} items")]
    NoSuchItem {
        /// The index given.
        index: usize,
        /// The number of items.
        len: usize,
    },
}

impl Error {
    /// Refuses `value` unless it lies in `allowed`.
    pub(crate) fn check_range(
        what: &'static str,
        value: usize,
        allowed: RangeInclusive<usize>,
    ) -> Result<(), Self> {
        if allowed.contains(&value) {
            return Ok(());
        }
        Err(Self::OutOfRange {
            what,
            value: value as u64,
            min: *allowed.start() as u64,
            max: *allowed.end() as u64,
        })
    }

    /// Refuses another number of `what` than `expected`.
    pub(crate) fn check_length(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        (expected == found).then_some(()).ok_or(Self::WrongLength {
            what,
            expected,
            found,
        })
    }

    /// Refuses a list of which an entry is not `finite`.
    pub(crate) fn check_finite(
        what: &'static str,
        finite: impl IntoIterator<Item = bool>,
    ) -> Result<(), Self> {
        let first = finite.into_iter().position(|finite| !finite);
        first.map_or(Ok(()), |index| Err(Self::NotFinite { what, index }))
    }

    /// Refuses a vector of another dimension than `expected`.
    pub(crate) fn check_dim(expected: Dim, found: Dim) -> Result<(), Self> {
        if expected == found {
            Ok(())
        } else {
            Err(Self::DimensionMismatch { expected, found })
        }
    }
}
