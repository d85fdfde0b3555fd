//! What each kind of request carries, and what its reply holds.
//!
//! The port's checks, the names in a mismatch report, the C header and the data sheet all follow
//! from these descriptions.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::Serialize;

use crate::protocol::{WORD_BITS, Word};

/// The word that ends a list of matches, and all that an acknowledgement holds.
pub const END: u32 = u32::MAX;

/// The request that every engine answers with its design's hash.
pub static IDENTIFY: Message = Message {
    reply: Reply::Fields(Cow::Borrowed(HASH)),
    name: "identify",
    code: 0,
    about: "Gives the hash of all that decides the design's answers",
    argument: None,
    payload: Payload::Nothing,
};

const HASH: &[Field] = &[
    Field::word("hash_low", "bits 31:0"),
    Field::word("hash_high", "bits 63:32"),
];

/// A kind of request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Message {
    /// What reports call it.
    pub name: &'static str,
    /// The low byte of its header.
    pub code: u8,
    /// What it does, as a sentence without a full stop.
    pub about: &'static str,
    /// The rest of its header, if that has a meaning.
    pub argument: Option<Argument>,
    /// What follows its header.
    pub payload: Payload,
    /// What follows the status of its reply.
    pub reply: Reply,
}

/// The number in a request's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Argument {
    /// An identifier that says what it is.
    pub name: &'static str,
    /// Its greatest value.
    pub most: usize,
}

/// What the vectors of a request stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Payload {
    /// There are none.
    Nothing,
    /// Binary hypervectors: one at least.
    Vectors {
        /// The most in a request.
        most: usize,
    },
    /// One vector, cut into equal slots: a phase, a magnitude above it, and then padding.
    Phasors {
        /// The number of slots.
        components: usize,
        /// The width of a phase.
        phase_bits: usize,
        /// The width of a magnitude, which may be 0.
        magnitude_bits: usize,
    },
    /// Bytes, over as many vectors as they fill.
    Sample {
        /// Their number.
        bytes: usize,
    },
    /// One byte or more, over as many vectors as they fill.
    Text {
        /// The most bytes.
        longest: usize,
        /// From this bit up, the argument counts the bytes that the last vector leaves unused.
        unused_at: usize,
    },
    /// One 32-bit number.
    Word,
}

/// What the words of a reply stand for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "of", rename_all = "lowercase")]
pub enum Reply {
    /// [`END`] alone.
    End,
    /// These, in turn.
    Fields(Cow<'static, [Field]>),
    /// For each vector of the request, a word for each match and then [`END`].
    Matches {
        /// The low bits of a match that hold its item. The distance lies above them.
        item_bits: usize,
        /// The most matches of one vector.
        most: usize,
    },
}

/// A word of a reply, or a run of like words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Field {
    /// An identifier that says what it is.
    pub name: &'static str,
    /// What the name leaves unsaid.
    pub about: &'static str,
    /// The length of a run.
    pub length: Option<usize>,
}

impl Message {
    /// A request that is a header alone, and is merely acknowledged.
    pub fn new(name: &'static str, code: u8, about: &'static str) -> Self {
        Self {
            name,
            code,
            about,
            argument: None,
            payload: Payload::Nothing,
            reply: Reply::End,
        }
    }

    /// Gives it an argument that runs from 0 to `most`.
    #[must_use]
    pub fn with_argument(self, name: &'static str, most: usize) -> Self {
        let argument = Some(Argument { name, most });
        Self { argument, ..self }
    }

    /// Gives it vectors.
    #[must_use]
    pub fn carrying(self, payload: Payload) -> Self {
        Self { payload, ..self }
    }

    /// Gives it a reply of fixed length.
    #[must_use]
    pub fn answered_by(self, fields: impl Into<Vec<Field>>) -> Self {
        let reply = Reply::Fields(Cow::Owned(fields.into()));
        Self { reply, ..self }
    }

    /// The most words that follow the status of its reply.
    pub fn longest_body(&self) -> usize {
        match (&self.reply, self.payload) {
            (Reply::End, _) => 1,
            (Reply::Fields(fields), _) => {
                fields.iter().map(|field| field.length.unwrap_or(1)).sum()
            }
            (Reply::Matches { most, .. }, Payload::Vectors { most: lists }) => lists * (most + 1),
            (Reply::Matches { most, .. }, _) => most + 1,
        }
    }

    /// Names the words that follow the status of its reply.
    ///
    /// # Panics
    /// If `body` does not fit the description, which is a bug in the engine.
    pub(crate) fn name_words(&self, body: &[u32]) -> Vec<Word> {
        let names = match &self.reply {
            Reply::End => vec!["end".to_owned()],
            Reply::Fields(fields) => fields.iter().flat_map(Field::names).collect(),
            Reply::Matches { item_bits, .. } => {
                assert!(body.len() <= self.longest_body(), "too many matches");
                return name_matches(body, *item_bits);
            }
        };
        assert_eq!(names.len(), body.len(), "words in reply to {}", self.name);
        let words = names.into_iter().zip(body);
        words.map(|(name, &value)| Word::new(name, value)).collect()
    }
}

impl Payload {
    /// How many vectors of `vector_bits` it may take.
    pub(crate) fn vectors(self, vector_bits: usize) -> RangeInclusive<usize> {
        let filled = |bytes: usize| (8 * bytes).div_ceil(vector_bits);
        match self {
            Self::Nothing => 0..=0,
            Self::Vectors { most } => 1..=most,
            Self::Phasors { .. } => 1..=1,
            Self::Sample { bytes } => filled(bytes)..=filled(bytes),
            Self::Text { longest, .. } => 1..=filled(longest),
            Self::Word => filled(WORD_BITS / 8)..=filled(WORD_BITS / 8),
        }
    }
}

impl Field {
    /// One word.
    pub const fn word(name: &'static str, about: &'static str) -> Self {
        Self {
            name,
            about,
            length: None,
        }
    }

    /// `length` words.
    pub const fn run(name: &'static str, length: usize, about: &'static str) -> Self {
        Self {
            name,
            about,
            length: Some(length),
        }
    }

    fn names(&self) -> Vec<String> {
        let element = |index| format!("{}[{index}]", self.name);
        match self.length {
            Some(length) => (0..length).map(element).collect(),
            None => vec![self.name.to_owned()],
        }
    }
}

fn name_matches(body: &[u32], item_bits: usize) -> Vec<Word> {
    let lists = body.split_inclusive(|&word| word == END).enumerate();
    let words = lists.flat_map(|(query, list)| {
        let word = move |(rank, &value): (usize, &u32)| match value {
            END => Word::new(format!("query {query}, end of matches"), value),
            _ => Word {
                value,
                name: format!("query {query}, match {rank}"),
                parts: vec![("item", item_bits), ("distance", WORD_BITS - item_bits)],
            },
        };
        list.iter().enumerate().map(word)
    });
    words.collect()
}
