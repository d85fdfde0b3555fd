//! The hash by which a host knows that a bitstream holds its design.

use kenyon_golden::Hypervector;
use sha2::{Digest, Sha256};

/// Gathers what decides an engine's answers into 64 bits of SHA-256.
#[derive(Clone, Debug)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    /// Starts the fingerprint of an engine of this kind.
    pub fn new(engine: &str) -> Self {
        Self(Sha256::new_with_prefix(engine))
    }

    /// Adds settings.
    pub fn numbers(mut self, numbers: impl IntoIterator<Item = u64>) -> Self {
        for number in numbers {
            self.0.update(number.to_le_bytes());
        }
        self
    }

    /// Adds bytes, and how many there are.
    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.update(bytes);
        self.numbers([bytes.len() as u64])
    }

    /// Adds stored vectors, and how many there are.
    pub fn vectors<'a>(self, vectors: impl ExactSizeIterator<Item = &'a Hypervector>) -> Self {
        self.numbers([vectors.len() as u64])
            .numbers(vectors.flat_map(Hypervector::words).copied())
    }

    /// The hash.
    pub fn finish(self) -> u64 {
        u64::from_le_bytes(std::array::from_fn({
            let digest = self.0.finalize();
            move |byte| digest[byte]
        }))
    }
}
