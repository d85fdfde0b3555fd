//! What a fly has learned, as the 32-bit words that are read back and loaded.

use kenyon_golden::fly::{Fly, ReadOut};

use super::{LOAD_LEVEL, LOAD_WEIGHTS, READ_LEVEL, READ_WEIGHTS};
use crate::protocol::{Field, Message, Payload, WORD_BITS};

/// One of the two memories that learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Store {
    Weights,
    Levels,
}

/// Weights lie in words from the low end, each in a field whose width is a power of two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Packing {
    pub field_bits: usize,
    pub per_word: usize,
    pub words: usize,
}

impl Packing {
    pub fn of(read_out: &ReadOut) -> Self {
        let field_bits = read_out.settings().weight_bits.next_power_of_two();
        let per_word = WORD_BITS / field_bits;
        Self {
            field_bits,
            per_word,
            words: read_out.weights().len().div_ceil(per_word),
        }
    }
}

impl Store {
    /// Those that `fly` has.
    pub fn all_of(fly: &Fly) -> impl Iterator<Item = Self> {
        let stores = [Self::Weights, Self::Levels].into_iter();
        stores.filter(|store| store.words(fly) > 0)
    }

    /// The store and index of each word of `fly`'s state.
    pub fn places(fly: &Fly) -> impl Iterator<Item = (Self, usize)> {
        Self::all_of(fly).flat_map(|store| (0..store.words(fly)).map(move |index| (store, index)))
    }

    /// The codes of the requests that read it and that load it.
    pub fn codes(self) -> [u8; 2] {
        match self {
            Self::Weights => [READ_WEIGHTS, LOAD_WEIGHTS],
            Self::Levels => [READ_LEVEL, LOAD_LEVEL],
        }
    }

    /// Those two requests.
    pub fn messages(self, fly: &Fly) -> [Message; 2] {
        let ([read, load], [reading, loading]) = (
            self.codes(),
            match self {
                Self::Weights => ["read weights", "load weights"],
                Self::Levels => ["read level", "load level"],
            },
        );
        let messages = [
            Message::new(reading, read, "Reads a word of what has been learned"),
            Message::new(loading, load, "Replaces such a word").carrying(Payload::Word),
        ];
        let word = Field::word("word", "as it was before the request");
        messages.map(|message| {
            message
                .with_argument("index", self.words(fly) - 1)
                .answered_by([word])
        })
    }

    pub fn words(self, fly: &Fly) -> usize {
        match self {
            Self::Weights => fly.read_out().map_or(0, |stage| Packing::of(stage).words),
            Self::Levels => fly.habituation().map_or(0, |stage| stage.levels().len()),
        }
    }

    /// The word at `index`, if there is one. Its padding is zero.
    pub fn read(self, fly: &Fly, index: usize) -> Option<u32> {
        match self {
            Self::Weights => {
                let read_out = fly.read_out()?;
                let packing = Packing::of(read_out);
                let weights = read_out.weights().chunks(packing.per_word).nth(index)?;
                let append = |high, &weight| high << packing.field_bits | u32::from(weight);
                Some(weights.iter().rfold(0, append))
            }
            Self::Levels => fly.habituation()?.levels().get(index).copied(),
        }
    }

    /// Replaces the word at `index`, if there is one. Its padding is ignored.
    pub fn load(self, fly: &mut Fly, index: usize, word: u32) -> Option<()> {
        match self {
            Self::Weights => {
                let read_out = fly.read_out_mut()?;
                let (packing, full) = (Packing::of(read_out), read_out.settings().full());
                let (first, outputs) = (index * packing.per_word, read_out.outputs());
                let count = read_out.weights().len().checked_sub(first)?;
                let fields = (0..count.min(packing.per_word))
                    .map(|field| (word >> (field * packing.field_bits)) as u16 & full);
                // A read-out loads from the start of a cell.
                let before = &read_out.weights()[first - first % outputs..first];
                let weights = Vec::from_iter(before.iter().copied().chain(fields));
                read_out.load(first / outputs, &weights).ok()
            }
            Self::Levels => {
                let habituation = fly.habituation_mut()?;
                let mask = u32::MAX >> (WORD_BITS - habituation.settings().level_bits());
                habituation.load(index, &[word & mask]).ok()
            }
        }
    }
}
