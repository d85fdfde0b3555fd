//! From a few measurements to many inputs.

use crate::Error;

/// Spreads each byte over several inputs, each tuned to one part of its range.
///
/// A tag ignores what all inputs have in common and how strong they are. That suits odours and
/// images, but leaves nothing of one or two sensors. Receptor `i` of `n` has its centre at
/// `255 i / (n - 1)`, rounded, and responds to `x` with `max(255 - 2 |x - centre|, 0)`. One receptor
/// passes the byte as it is. This is preparation of data: hardware is sent the responses.
///
/// ```
/// use kenyon_golden::fly::Receptors;
///
/// assert_eq!(Receptors::new(3)?.respond(&[0, 200]), [255, 0, 0, 0, 111, 145]);
/// assert_eq!(Receptors::new(1)?.respond(&[0, 200]), [0, 200]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receptors {
    /// For each byte in turn, the response of every receptor.
    responses: Vec<u8>,
}

impl Receptors {
    /// The most receptors for one byte.
    pub const MAX_COUNT: usize = 256;

    /// `count` receptors for each byte.
    ///
    /// # Errors
    /// If that is 0 or more than [`Self::MAX_COUNT`].
    pub fn new(count: usize) -> Result<Self, Error> {
        Error::check_range("`receptors`", count, 1..=Self::MAX_COUNT)?;
        let response = |byte: usize, receptor: usize| match count - 1 {
            0 => byte,
            gaps => 255usize.saturating_sub(2 * byte.abs_diff((255 * receptor + gaps / 2) / gaps)),
        };
        let responses = (0..256 * count).map(|at| response(at / count, at % count) as u8);
        Ok(Self {
            responses: responses.collect(),
        })
    }

    /// The receptors for each byte.
    pub fn count(&self) -> usize {
        self.responses.len() / 256
    }

    /// The responses to each byte in turn.
    pub fn respond(&self, sample: &[u8]) -> Vec<u8> {
        let count = self.count();
        if count == 1 {
            return sample.to_vec();
        }
        let mut responses = Vec::with_capacity(sample.len() * count);
        for &byte in sample {
            responses.extend_from_slice(&self.responses[usize::from(byte) * count..][..count]);
        }
        responses
    }
}
