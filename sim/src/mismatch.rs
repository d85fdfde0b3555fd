//! Finding and naming the difference between a reply and the model's.

use std::fmt;

use kenyon_rtl::Protocol;
use kenyon_rtl::protocol::Word;

/// A place where hardware and golden model differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The transaction's number in the run, from 0.
    pub transaction: usize,
    /// The kind of request.
    pub request: &'static str,
    /// The first part of the reply that differs.
    pub field: String,
    /// The golden model's value.
    pub expected: String,
    /// The hardware's.
    pub found: String,
    /// The seed that repeats the run.
    pub seed: u64,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            transaction,
            request,
            field,
            expected,
            found,
            seed,
        } = self;
        write!(
            f,
            "transaction {transaction} ({request}), {field}: the golden model has {expected}, \
             the hardware {found} (seed {seed})"
        )
    }
}

/// The first field of `reply` that is not as `expected`, with the expected and the found value.
pub(crate) fn difference(
    protocol: &Protocol,
    expected: &[Word],
    reply: &[u8],
) -> Option<[String; 3]> {
    let wanted = protocol.pack_words(expected.iter().map(|word| word.value));
    if reply == wanted {
        return None;
    }
    let mut pairs = expected.iter().zip(protocol.words(reply));
    if let Some((word, found)) = pairs.find(|(word, found)| word.value != *found) {
        let mut low = 0;
        for (part, width) in &word.parts {
            let [expected, found] =
                [word.value, found].map(|value| u64::from(value) >> low & ((1 << width) - 1));
            if expected != found {
                return Some([
                    format!("{}, {part}", word.name),
                    expected.to_string(),
                    found.to_string(),
                ]);
            }
            low += width;
        }
        return Some([word.name.clone(), word.value.to_string(), found.to_string()]);
    }
    Some(if reply.len() == wanted.len() {
        [
            "padding".to_owned(),
            hex::encode(wanted),
            hex::encode(reply),
        ]
    } else {
        [
            "bytes in the reply".to_owned(),
            wanted.len().to_string(),
            reply.len().to_string(),
        ]
    })
}
