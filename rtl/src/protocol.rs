//! The wire format that every engine speaks, as the host sees it.
//!
//! A request is a 32-bit header, with a code in its low byte and an argument above, and then
//! vectors. A reply is 32-bit words, of which the first is a status. The header, each vector
//! and each word start on a beat, least significant bit first. The hardware that reads and
//! writes this is [`blocks::port`](crate::blocks::port), made from the same [`Protocol`].

use std::ops::RangeInclusive;

use kenyon_golden::{Dim, Hypervector};

use crate::Error;
pub use crate::message::{Argument, END, Field, IDENTIFY, Message, Payload, Reply};

/// The width of a request's header and of each word of a reply.
pub const WORD_BITS: usize = 32;
/// The width of a request's code.
pub const CODE_BITS: usize = 8;
/// The width of a request's argument.
pub const ARGUMENT_BITS: usize = WORD_BITS - CODE_BITS;

/// The bytes of a stream's beats, up to and including the one with `tlast`.
pub type Packet = Vec<u8>;

/// One engine's wire format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Protocol {
    /// The width of both streams.
    pub stream_bits: usize,
    /// The length of a request's vectors.
    pub vector_bits: usize,
    /// The engine's own requests. [`IDENTIFY`] is not among them.
    pub messages: Vec<Message>,
    /// The answer to [`IDENTIFY`].
    pub hash: u64,
}

/// A request, before it is packed into beats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// Its [`Message::code`].
    pub code: u8,
    /// Up to [`ARGUMENT_BITS`] whose meaning the code gives.
    pub argument: u32,
    /// The bytes of each vector.
    pub vectors: Vec<Vec<u8>>,
}

/// Why an engine refuses a request. The value is the reply's status, where 0 means done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// No message has this code.
    #[error("unknown request code")]
    UnknownCode = 1,
    /// The packet ends before its header or its vectors do.
    #[error("the request was cut off")]
    CutOff = 2,
    /// The packet goes on after the last vector that its code allows.
    #[error("the request is too long")]
    TooLong = 3,
    /// The engine cannot act on the argument.
    #[error("the request's argument is out of range")]
    BadArgument = 4,
}

impl Refusal {
    /// Every refusal, by rising status.
    pub const ALL: [Self; 4] = [
        Self::UnknownCode,
        Self::CutOff,
        Self::TooLong,
        Self::BadArgument,
    ];
}

/// A word of a reply, with the names that a mismatch report needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Its bits.
    pub value: u32,
    /// What it stands for.
    pub name: String,
    /// The name and width of each part from the low end, if it has parts.
    pub parts: Vec<(&'static str, usize)>,
}

impl Word {
    /// A word that is one number.
    pub fn new(name: impl Into<String>, value: u32) -> Self {
        Self {
            value,
            name: name.into(),
            parts: Vec::new(),
        }
    }
}

impl Request {
    /// A request that carries hypervectors, which must have dimension `dim`.
    pub(crate) fn carrying(code: u8, vectors: &[Hypervector], dim: Dim) -> Result<Self, Error> {
        let bytes = |vector: &Hypervector| {
            if vector.dim() != dim {
                let (expected, found) = (dim.get(), vector.dim().get());
                return Err(Error::InputSize {
                    unit: "bits",
                    expected,
                    found,
                });
            }
            Ok(vector
                .words()
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect())
        };
        Ok(Self {
            code,
            argument: 0,
            vectors: vectors.iter().map(bytes).collect::<Result<_, _>>()?,
        })
    }

    /// The request's vectors as hypervectors. Bits past `dim` are padding.
    pub(crate) fn hypervectors(&self, dim: Dim) -> impl Iterator<Item = Hypervector> {
        self.vectors.iter().map(move |bytes| {
            let byte = |index| bytes.get(index).copied().unwrap_or(0);
            Hypervector::from_word_fn(dim, |word| {
                u64::from_le_bytes(std::array::from_fn(|at| byte(8 * word + at)))
            })
        })
    }
}

impl Protocol {
    /// Bytes in a beat.
    pub fn beat_bytes(&self) -> usize {
        self.stream_bits / 8
    }

    /// Beats in a header, and in each word of a reply.
    pub fn word_beats(&self) -> usize {
        WORD_BITS.div_ceil(self.stream_bits)
    }

    /// Beats in a vector.
    pub fn vector_beats(&self) -> usize {
        self.vector_bits.div_ceil(self.stream_bits)
    }

    /// Bytes that a header, or a word of a reply, takes on the stream.
    pub fn word_bytes(&self) -> usize {
        self.word_beats() * self.beat_bytes()
    }

    /// Bytes that a vector takes on the stream.
    pub fn vector_bytes(&self) -> usize {
        self.vector_beats() * self.beat_bytes()
    }

    /// Every request that the engine knows, [`IDENTIFY`] first.
    pub fn all_messages(&self) -> impl Iterator<Item = &Message> + Clone {
        std::iter::once(&IDENTIFY).chain(&self.messages)
    }

    /// The message with this code.
    pub fn message(&self, code: u8) -> Option<&Message> {
        self.all_messages().find(|message| message.code == code)
    }

    /// How many vectors `message` may carry.
    pub fn vectors(&self, message: &Message) -> RangeInclusive<usize> {
        message.payload.vectors(self.vector_bits)
    }

    /// The most vectors that any request carries.
    pub fn max_vectors(&self) -> usize {
        self.all_messages()
            .fold(0, |most, message| most.max(*self.vectors(message).end()))
    }

    /// Packs a request into beats.
    pub fn pack(&self, request: &Request) -> Packet {
        let header = u32::from(request.code) | request.argument << CODE_BITS;
        let mut packet = self.pack_words([header]);
        for vector in &request.vectors {
            let end = packet.len() + self.vector_bytes();
            packet.extend(vector);
            packet.resize(end, 0);
        }
        packet
    }

    /// Reads a request as the hardware does.
    pub fn unpack(&self, packet: &[u8]) -> Result<Request, Refusal> {
        let (header, payload) = packet
            .split_at_checked(self.word_bytes())
            .ok_or(Refusal::CutOff)?;
        let message = self.message(header[0]).ok_or(Refusal::UnknownCode)?;
        let vectors = payload.chunks(self.vector_bytes());
        if vectors.len() > *self.vectors(message).end() {
            return Err(Refusal::TooLong);
        }
        if vectors.len() < *self.vectors(message).start()
            || !payload.len().is_multiple_of(self.vector_bytes())
        {
            return Err(Refusal::CutOff);
        }
        Ok(Request {
            code: message.code,
            argument: self.words(header)[0] >> CODE_BITS,
            vectors: vectors.map(<[u8]>::to_vec).collect(),
        })
    }

    /// Packs words into beats.
    pub fn pack_words(&self, words: impl IntoIterator<Item = u32>) -> Packet {
        let padded = |word: u32| {
            word.to_le_bytes()
                .into_iter()
                .chain(std::iter::repeat(0))
                .take(self.word_bytes())
        };
        words.into_iter().flat_map(padded).collect()
    }

    /// The whole words of a reply, its status first.
    pub fn words(&self, reply: &[u8]) -> Vec<u32> {
        let words = reply.chunks_exact(self.word_bytes());
        words
            .filter_map(|bytes| bytes.first_chunk())
            .map(|&bytes| u32::from_le_bytes(bytes))
            .collect()
    }

    /// The words that follow a reply's status, unless that is a refusal.
    pub fn body(&self, reply: &[u8]) -> Result<Vec<u32>, Error> {
        match self.words(reply).split_first() {
            Some((0, body)) => Ok(body.to_vec()),
            Some((&status, [])) => {
                let mut refusals = Refusal::ALL.into_iter();
                let refusal = refusals.find(|&refusal| refusal as u32 == status);
                Err(refusal.map_or(Error::MalformedReply, Error::Refused))
            }
            _ => Err(Error::MalformedReply),
        }
    }
}
