//! Sequences: each symbol rotated by its position.

use super::residue::{MAX_PASSES, Residue, Slot, lookup, read};
use crate::{Bundler, Error, Hypervector, ItemMemory};

/// Encodes a sequence of up to `D` symbols as `sum(permute(symbol[i], i))`, and decodes it.
///
/// ```
/// use kenyon_golden::structures::SequenceCode;
/// use kenyon_golden::{Dim, Generator, ItemMemory};
///
/// let letters = ItemMemory::random(Dim::new(1024)?, 26, &mut Generator::new(1));
/// let code = SequenceCode::new(letters)?;
/// let sum = code.encode(&[7, 4, 11, 11, 14])?;
/// assert_eq!(code.get(&sum, 4)?, 14);
/// assert_eq!(code.decode(&sum, 5)?, [7, 4, 11, 11, 14]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SequenceCode {
    symbols: ItemMemory,
}

impl SequenceCode {
    /// A code over `symbols`.
    ///
    /// # Errors
    /// If there is no symbol.
    pub fn new(symbols: ItemMemory) -> Result<Self, Error> {
        Error::check_range(
            "the number of symbols",
            symbols.len(),
            1..=u32::MAX as usize,
        )?;
        Ok(Self { symbols })
    }

    /// The sum that stands for `sequence`.
    ///
    /// # Errors
    /// If a symbol does not exist, or the sequence is longer than the dimension.
    pub fn encode(&self, sequence: &[usize]) -> Result<Bundler, Error> {
        self.check_len(sequence.len())?;
        let mut sum = Bundler::new(self.symbols.dim());
        for (position, &symbol) in sequence.iter().enumerate() {
            sum.add(&Position(position).place(lookup(self.symbols.iter().as_slice(), symbol)?));
        }
        Ok(sum)
    }

    /// The likeliest symbol at `position`, by one look. `sum` may be noisy, or cut to its sign.
    ///
    /// # Errors
    /// If `sum` has another dimension, or `position` is not below it.
    pub fn get(&self, sum: &Bundler, position: usize) -> Result<usize, Error> {
        Error::check_range("the position", position, 0..=self.symbols.dim().get() - 1)?;
        Ok(read(sum, &Position(position), &self.symbols)?.0)
    }

    /// The `len` symbols whose encoding is exactly `sum`. Explaining away lets it decode sequences
    /// too long for [`get`](Self::get).
    ///
    /// # Errors
    /// [`Error::Undecodable`] if it finds none. Also if `sum` has another dimension or `len` is
    /// above it.
    pub fn decode(&self, sum: &Bundler, len: usize) -> Result<Vec<usize>, Error> {
        self.check_len(len)?;
        let mut residue = Residue::new(sum, &self.symbols)?;
        let mut found = vec![None; len];
        for _ in 0..MAX_PASSES {
            let before = found.clone();
            for (position, symbol) in found.iter_mut().enumerate() {
                if let Some(symbol) = *symbol {
                    residue.retract(&Position(position), symbol);
                }
                *symbol = residue.explain(&Position(position))?;
            }
            if residue.is_zero() {
                return found
                    .into_iter()
                    .collect::<Option<_>>()
                    .ok_or(Error::Undecodable);
            }
            if found == before {
                break;
            }
        }
        Err(Error::Undecodable)
    }

    /// A rotation by `D` is none, so later positions could not be told from earlier ones.
    fn check_len(&self, len: usize) -> Result<(), Error> {
        Error::check_range("the sequence's length", len, 0..=self.symbols.dim().get())
    }
}

struct Position(usize);

impl Slot for Position {
    fn place(&self, symbol: &Hypervector) -> Hypervector {
        symbol.permute(self.0 as isize)
    }

    fn extract(&self, term: &Hypervector) -> Hypervector {
        term.permute(-(self.0 as isize))
    }
}
