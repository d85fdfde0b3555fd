//! From samples to hypervectors.

use rayon::prelude::*;

use super::majority::Voter;
use super::projector::Projector;
use super::{Encoding, Mixer};
use crate::{Dim, Error, Hypervector};

/// The samples that one thread takes at a time.
const SAMPLES_PER_TASK: usize = 256;

/// An [`Encoding`] with its dimension and seed, ready to run.
///
/// ```
/// use kenyon_golden::Dim;
/// use kenyon_golden::classifier::{Encoder, Encoding, Projection};
///
/// let hash = Encoding::Projection(Projection::sign(4, 128));
/// let encoder = Encoder::new(Dim::new(1000)?, 1, hash)?;
/// let vectors = encoder.encode_batch(&[[9, 200, 90, 30], [15, 190, 99, 30], [250, 20, 90, 99]])?;
/// assert!(vectors[0].distance(&vectors[1]) < vectors[0].distance(&vectors[2]));
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Encoder {
    dim: Dim,
    seed: u64,
    encoding: Encoding,
    tables: Tables,
}

#[derive(Clone, Debug)]
enum Tables {
    Sums(Projector),
    Votes(Voter),
}

impl Encoder {
    /// The largest dimension of an encoder.
    pub const MAX_DIM: usize = 1 << 16;

    /// The encoder whose random words are those of `Mixer::new(seed)`.
    ///
    /// # Errors
    /// If the dimension or a setting is outside its limits.
    pub fn new(dim: Dim, seed: u64, encoding: Encoding) -> Result<Self, Error> {
        Self::check_dim(dim)?;
        encoding.check()?;
        let mixer = Mixer::new(seed);
        let tables = match encoding {
            Encoding::Projection(settings) => Tables::Sums(Projector::new(dim, &mixer, settings)),
            Encoding::Record(settings) => Tables::Votes(Voter::record(dim, &mixer, settings)),
            Encoding::Ngram(settings) => Tables::Votes(Voter::ngram(dim, &mixer, settings)),
        };
        Ok(Self {
            dim,
            seed,
            encoding,
            tables,
        })
    }

    /// The dimension of the vectors.
    pub fn dim(&self) -> Dim {
        self.dim
    }

    /// The seed of the [`Mixer`].
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The settings.
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The vector of `sample`.
    ///
    /// # Errors
    /// If its length is not among [`Encoding::lengths`].
    pub fn encode(&self, sample: &[u8]) -> Result<Hypervector, Error> {
        Ok(self.encode_together(&[sample])?.remove(0))
    }

    /// [`encode`](Self::encode) for each sample: on all cores, and up to 32 times as fast on each.
    ///
    /// # Errors
    /// If a sample's length is not among [`Encoding::lengths`].
    pub fn encode_batch<S>(&self, samples: &[S]) -> Result<Vec<Hypervector>, Error>
    where
        S: AsRef<[u8]> + Sync,
    {
        self.map_batch(samples, |vectors| vectors)
    }

    /// What `finish` makes of the vectors, which it gets a few at a time, so that they need never
    /// be all in memory.
    pub(super) fn map_batch<S: AsRef<[u8]> + Sync, T: Send>(
        &self,
        samples: &[S],
        finish: impl Fn(Vec<Hypervector>) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        let task = |samples: &[S]| {
            let samples: Vec<&[u8]> = samples.iter().map(S::as_ref).collect();
            self.encode_together(&samples).map(&finish)
        };
        // In order, so that the error is that of the first bad sample on any number of threads.
        let parts: Vec<_> = samples.par_chunks(SAMPLES_PER_TASK).map(task).collect();
        let mut all = Vec::with_capacity(samples.len());
        for part in parts {
            all.extend(part?);
        }
        Ok(all)
    }

    fn encode_together(&self, samples: &[&[u8]]) -> Result<Vec<Hypervector>, Error> {
        for sample in samples {
            Error::check_range(
                "the length of a sample",
                sample.len(),
                self.encoding.lengths(),
            )?;
        }
        Ok(match &self.tables {
            Tables::Sums(projector) => projector.encode(samples),
            Tables::Votes(voter) => voter.encode(samples),
        })
    }

    pub(super) fn check_dim(dim: Dim) -> Result<(), Error> {
        Error::check_range("an encoder's dimension", dim.get(), 1..=Self::MAX_DIM)
    }
}

impl PartialEq for Encoder {
    fn eq(&self, other: &Self) -> bool {
        (self.dim, self.seed, self.encoding) == (other.dim, other.seed, other.encoding)
    }
}

impl Eq for Encoder {}
