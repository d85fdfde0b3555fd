//! Codebooks of phasor vectors: any vectors, or the powers of one.

use std::sync::Arc;

use super::phase::fraction_of_turn;
use super::{PhaseBits, Phasors};
use crate::kernel::{Bytes, ROWS_AT_ONCE};
use crate::resonator::MAX_CODEWORDS;
use crate::{Dim, Error, Generator};

/// The most phases in a codebook. Each takes a byte.
const MAX_PHASES: usize = 1 << 28;

/// The powers of a base vector whose components are `period`-th roots of unity.
///
/// Component `d` of power `j` is at `frequencies[d] * j / period` turns. Hardware needs only the
/// frequencies to regenerate every power.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Powers {
    dim: Dim,
    period: u32,
    frequencies: Vec<i32>,
}

impl Powers {
    /// The base vector with these `frequencies`, which count modulo `period`.
    ///
    /// # Errors
    /// If `period` is 0 or above 65,536, or the number of frequencies is no dimension.
    pub fn new(period: u32, mut frequencies: Vec<i32>) -> Result<Self, Error> {
        Error::check_range("a period", period as usize, 1..=MAX_CODEWORDS)?;
        let (whole, half) = (i64::from(period), i64::from(period / 2));
        for frequency in &mut frequencies {
            *frequency = ((i64::from(*frequency) + half).rem_euclid(whole) - half) as i32;
        }
        Ok(Self {
            dim: Dim::new(frequencies.len())?,
            period,
            frequencies,
        })
    }

    /// The number of different powers.
    pub fn period(&self) -> u32 {
        self.period
    }

    /// Each component's frequency, from `-period / 2` and below `period / 2`.
    pub fn frequencies(&self) -> &[i32] {
        &self.frequencies
    }

    /// The phases nearest to power `exponent`. Halves round up.
    pub fn power(&self, exponent: i64, bits: PhaseBits) -> Phasors {
        let exponent = exponent.rem_euclid(self.period.into());
        Phasors::from_turns(self.dim, bits, |at| {
            fraction_of_turn(i64::from(self.frequencies[at]) * exponent, self.period)
        })
    }
}

/// The values that one factor can take: 1 to 65,536 phasor vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Codebook {
    dim: Dim,
    bits: PhaseBits,
    size: usize,
    /// Each codeword in whole registers, and then spare rows for the kernel to run into.
    rows: Arc<Vec<Bytes>>,
    powers: Option<Powers>,
}

impl Codebook {
    /// A codebook of these vectors.
    ///
    /// # Errors
    /// If there are none or too many, or they differ in dimension or phase width.
    pub fn new(codewords: &[Phasors]) -> Result<Self, Error> {
        Self::check_size(codewords.len(), 0)?;
        let (dim, bits) = (codewords[0].dim(), codewords[0].bits());
        codewords
            .iter()
            .try_for_each(|codeword| codeword.check(dim, bits))?;
        Self::from_fn(dim, bits, codewords.len(), |index| codewords[index].clone())
    }

    /// `size` random codewords.
    ///
    /// # Errors
    /// If that is none or too many.
    pub fn random(
        dim: Dim,
        bits: PhaseBits,
        size: usize,
        generator: &mut Generator,
    ) -> Result<Self, Error> {
        Self::from_fn(dim, bits, size, |_| Phasors::random(dim, bits, generator))
    }

    /// Every power of a base vector, from power 0 up.
    ///
    /// # Errors
    /// If they have more than 2^28 phases between them.
    pub fn of_powers(powers: Powers, bits: PhaseBits) -> Result<Self, Error> {
        let power = |exponent| powers.power(exponent as i64, bits);
        let codebook = Self::from_fn(powers.dim, bits, powers.period as usize, power)?;
        Ok(Self {
            powers: Some(powers),
            ..codebook
        })
    }

    fn from_fn(
        dim: Dim,
        bits: PhaseBits,
        size: usize,
        mut codeword: impl FnMut(usize) -> Phasors,
    ) -> Result<Self, Error> {
        Self::check_size(size, dim.get())?;
        let registers = size.next_multiple_of(ROWS_AT_ONCE) * dim.get().div_ceil(Bytes::COUNT);
        let mut rows = Vec::with_capacity(registers);
        rows.extend((0..size).flat_map(|index| Bytes::pack(codeword(index).phases())));
        rows.resize(registers, Bytes::all(0));
        Ok(Self {
            dim,
            bits,
            size,
            rows: Arc::new(rows),
            powers: None,
        })
    }

    pub(super) fn check_size(size: usize, components: usize) -> Result<(), Error> {
        Error::check_range("a codebook's size", size, 1..=MAX_CODEWORDS)?;
        Error::check_range(
            "the number of phases in a codebook",
            size * components,
            0..=MAX_PHASES,
        )
    }

    /// The dimension of the codewords.
    pub fn dim(&self) -> Dim {
        self.dim
    }

    /// The width of their phases.
    pub fn bits(&self) -> PhaseBits {
        self.bits
    }

    /// How many there are.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The base vector, if the codewords were made as its powers.
    pub fn powers(&self) -> Option<&Powers> {
        self.powers.as_ref()
    }

    /// Codeword `index`.
    ///
    /// # Panics
    /// If there is none.
    pub fn codeword(&self, index: usize) -> Phasors {
        assert!(index < self.size, "no codeword {index} among {}", self.size);
        let phases: &[u8] = bytemuck::cast_slice(self.row(index));
        Phasors::from_fn(self.dim, self.bits, |at| phases[at])
    }

    /// Every codeword in order.
    pub fn codewords(&self) -> impl ExactSizeIterator<Item = Phasors> {
        (0..self.size).map(|index| self.codeword(index))
    }

    #[inline(always)]
    pub(super) fn row(&self, index: usize) -> &[Bytes] {
        let registers = self.dim.get().div_ceil(Bytes::COUNT);
        &self.rows[index * registers..][..registers]
    }

    /// Register `at` of codeword `index`.
    #[inline(always)]
    pub(super) fn register(&self, index: usize, at: usize) -> Bytes {
        self.rows[index
            .wrapping_mul(self.dim.get().div_ceil(Bytes::COUNT))
            .wrapping_add(at)]
    }

    pub(super) fn rows(&self) -> &[Bytes] {
        &self.rows
    }
}

/// The dimension and phase width that `codebooks` share, if they are within the limits.
pub(super) fn check(codebooks: &[Codebook]) -> Result<(Dim, PhaseBits), Error> {
    crate::resonator::check_sizes(codebooks.iter().map(Codebook::size))?;
    let Codebook { dim, bits, .. } = codebooks[0];
    for codebook in codebooks {
        Error::check_length("components", dim.get(), codebook.dim.get())?;
        bits.check(codebook.bits)?;
    }
    Ok((dim, bits))
}
