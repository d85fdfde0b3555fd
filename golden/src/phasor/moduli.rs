//! Coprime moduli and the Chinese remainder theorem.

use crate::Error;
use crate::resonator::{FACTORS, MAX_CODEWORDS};

/// The greatest range. It leaves a double room for the fraction of any number.
const MAX_RANGE: u64 = 1 << 44;

/// Two to six moduli, no two with a common factor. A number below their product is known by its
/// residues.
///
/// ```
/// use kenyon_golden::phasor::Moduli;
///
/// let moduli = Moduli::new(&[3, 5, 7])?;
/// assert_eq!(moduli.residues(41)?, [2, 1, 6]);
/// assert_eq!(moduli.number(&[2, 1, 6])?, 41);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Moduli(Vec<u32>);

impl Moduli {
    /// Checks `moduli`.
    ///
    /// # Errors
    /// If there are not 2 to 6, one is outside 2 to 65,536, two share a factor, or their product
    /// is above 2^44.
    pub fn new(moduli: &[u32]) -> Result<Self, Error> {
        Error::check_range("the number of moduli", moduli.len(), FACTORS)?;
        for (index, &second) in moduli.iter().enumerate() {
            Error::check_range("a modulus", second as usize, 2..=MAX_CODEWORDS)?;
            for &first in &moduli[..index] {
                let (factor, _) = euclid(first, second);
                if factor > 1 {
                    return Err(Error::SharedFactor {
                        first,
                        second,
                        factor,
                    });
                }
            }
        }
        if moduli
            .iter()
            .map(|&modulus| u128::from(modulus))
            .product::<u128>()
            > MAX_RANGE.into()
        {
            return Err(Error::BadNumber {
                what: "the product of the moduli",
                allowed: "at most 2^44",
            });
        }
        Ok(Self(moduli.to_vec()))
    }

    /// The moduli, in the order given.
    pub fn get(&self) -> &[u32] {
        &self.0
    }

    /// Their product: numbers run from 0 to one less.
    pub fn range(&self) -> u64 {
        self.0.iter().map(|&modulus| u64::from(modulus)).product()
    }

    /// The remainder of `number` for each modulus.
    ///
    /// # Errors
    /// If `number` is not below the range.
    pub fn residues(&self, number: u64) -> Result<Vec<usize>, Error> {
        if number >= self.range() {
            return Err(Error::OutOfRange {
                what: "the number",
                value: number,
                min: 0,
                max: self.range() - 1,
            });
        }
        Ok(self
            .0
            .iter()
            .map(|&modulus| (number % u64::from(modulus)) as usize)
            .collect())
    }

    /// The number that has these `residues`.
    ///
    /// # Errors
    /// Unless there is one for each modulus, and below it.
    pub fn number(&self, residues: &[usize]) -> Result<u64, Error> {
        Error::check_length("residues", self.0.len(), residues.len())?;
        let mut number = 0;
        for (&modulus, &residue) in self.0.iter().zip(residues) {
            Error::check_range("a residue", residue, 0..=modulus as usize - 1)?;
            let others = self.range() / u64::from(modulus);
            let (_, inverse) = euclid((others % u64::from(modulus)) as u32, modulus);
            number += others * (residue as u64 * u64::from(inverse) % u64::from(modulus));
        }
        Ok(number % self.range())
    }

    /// Checks that vectors can be multiplied.
    ///
    /// # Errors
    /// With the first modulus that is not prime.
    pub fn check_prime(&self) -> Result<(), Error> {
        let composite =
            |&&modulus: &&u32| (2..=modulus.isqrt()).any(|divisor| modulus % divisor == 0);
        self.0
            .iter()
            .find(composite)
            .map_or(Ok(()), |&modulus| Err(Error::NotPrime { modulus }))
    }
}

/// The greatest common divisor, and the `x` for which `x * value` is that, modulo `modulus`.
pub(super) fn euclid(value: u32, modulus: u32) -> (u32, u32) {
    let (mut now, mut next) = ((i64::from(modulus), 0), (i64::from(value), 1));
    while next.0 != 0 {
        let quotient = now.0 / next.0;
        (now, next) = (next, (now.0 - quotient * next.0, now.1 - quotient * next.1));
    }
    (now.0 as u32, i64::rem_euclid(now.1, modulus.into()) as u32)
}
