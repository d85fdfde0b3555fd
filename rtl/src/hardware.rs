//! The settings that trade area for speed and never change an answer.

use bitvec::prelude::*;
use kenyon_golden::{Dim, Hypervector};

use crate::Error;
use crate::builder::{Bits, Signal, bits_for, index_bits};

const MAX_WORD_BITS: usize = 8192;
const MAX_STORED_BITS: usize = 1 << 27;
const MAX_COMPARED_BITS: usize = 1 << 16;
const MAX_PREFIX_LENGTH: usize = 64;

/// A design's `[hardware]` table. An engine chooses what is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hardware {
    /// Bits of one vector handled in a cycle. Longer vectors are folded into several words.
    pub word_bits: Option<usize>,
    /// Stored vectors read side by side.
    pub lanes: Option<usize>,
    /// Queries compared with each word that is read.
    pub queries: Option<usize>,
    /// Width of the two streams.
    pub stream_bits: Option<usize>,
    /// The start of every module's name.
    pub prefix: Option<String>,
}

impl Hardware {
    pub(crate) fn stream_bits(&self) -> Result<usize, Error> {
        let bits = self.stream_bits.unwrap_or(32);
        let valid = bits.is_power_of_two() && (8..=1024).contains(&bits);
        Error::require(valid, "stream_bits", "a power of two from 8 to 1024")?;
        Ok(bits)
    }

    pub(crate) fn prefix(&self) -> Result<String, Error> {
        let prefix = self.prefix.as_deref().unwrap_or("kenyon");
        let valid = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
            && prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !prefix.contains("__") // Verilator renames such modules
            && !prefix.ends_with('_')
            && prefix.len() <= MAX_PREFIX_LENGTH;
        let allowed = format!(
            "up to {MAX_PREFIX_LENGTH} ASCII letters and digits, a letter first, with single underscores between them"
        );
        Error::require(valid, "prefix", allowed)?;
        Ok(prefix.to_owned())
    }
}

/// How vectors are cut up to be stored and compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Datapath {
    /// The length of a vector.
    pub dim: Dim,
    /// Bits of a vector handled in a cycle.
    pub word_bits: usize,
    /// Stored vectors read side by side.
    pub lanes: usize,
    /// Bits that arrive in a cycle. A word is a whole number of these, or the whole vector.
    pub stream_bits: usize,
}

impl Datapath {
    /// Checks `hardware` for an engine that stores `vectors` and compares each with `queries`
    /// at once. Unless it says otherwise, words are up to `usual_word_bits` wide.
    pub(crate) fn new(
        dim: Dim,
        vectors: usize,
        queries: usize,
        usual_word_bits: usize,
        hardware: &Hardware,
    ) -> Result<Self, Error> {
        let stream_bits = hardware.stream_bits()?;
        let folds = dim.get().div_ceil(usual_word_bits);
        let even_share = dim.get().div_ceil(folds).next_multiple_of(stream_bits);
        let word_bits = hardware.word_bits.unwrap_or(even_share).min(dim.get());
        Error::require(
            (1..=MAX_WORD_BITS).contains(&word_bits)
                && (word_bits == dim.get() || word_bits.is_multiple_of(stream_bits)),
            "word_bits",
            format!(
                "a multiple of `stream_bits` ({stream_bits}) or the whole vector, and at most {MAX_WORD_BITS}"
            ),
        )?;
        let lanes = hardware.lanes.unwrap_or(1);
        Error::require(
            lanes.is_power_of_two() && lanes <= 64,
            "lanes",
            "a power of two from 1 to 64",
        )?;
        Error::limit(
            "bits compared in a cycle",
            word_bits * lanes * queries,
            MAX_COMPARED_BITS,
        )?;
        Self::check_memory(vectors.saturating_mul(dim.get()))?;
        Ok(Self {
            dim,
            word_bits,
            lanes,
            stream_bits,
        })
    }

    pub(crate) fn check_memory(bits: usize) -> Result<(), Error> {
        Error::limit("bits of memory", bits, MAX_STORED_BITS)
    }

    /// The widest word that costs no extra block RAM: one that leaves the memory 512 deep.
    pub(crate) fn free_word_bits(dim: Dim, vectors: usize) -> usize {
        1 << (vectors.saturating_mul(dim.get()) / 512).max(32).ilog2()
    }

    /// Words in a vector.
    pub fn folds(&self) -> usize {
        self.dim.get().div_ceil(self.word_bits)
    }

    /// The width of a fold's index.
    pub fn fold_bits(&self) -> usize {
        index_bits(self.folds())
    }

    /// The width of a lane's index.
    pub fn lane_bits(&self) -> usize {
        index_bits(self.lanes)
    }

    /// The width of a distance, which runs from 0 to the dimension.
    pub fn distance_bits(&self) -> usize {
        bits_for(self.dim.get())
    }

    /// Beats of the stream in a word.
    pub fn word_beats(&self) -> usize {
        self.word_bits.div_ceil(self.stream_bits)
    }

    /// Rows of memory that hold `vectors`.
    pub fn rows(&self, vectors: usize) -> usize {
        vectors.div_ceil(self.lanes)
    }

    /// Word `fold` of `vector`, with zeros past its end.
    pub fn word(&self, vector: &Hypervector, fold: usize) -> Bits {
        let bytes = vector.words().iter().flat_map(|word| word.to_le_bytes());
        let bytes = bytes
            .skip(fold * self.word_bits / 8)
            .take(self.word_bits.div_ceil(8));
        let mut word = BitVec::from_vec(bytes.collect());
        word.resize(self.word_bits, false);
        word
    }

    /// `word` with the bits past the vector's end cleared when it is the last of its vector.
    pub fn trim<'m>(&self, word: Signal<'m>, last_fold: Signal<'m>) -> Signal<'m> {
        let spare = self.folds() * self.word_bits - self.dim.get();
        if spare == 0 {
            return word;
        }
        let used = self.word_bits - spare;
        word & !last_fold.spread(spare).shifted_up(used)
    }
}
