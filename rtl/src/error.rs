//! What can go wrong in making an engine or reading its replies.

use crate::protocol::Refusal;

/// An engine that cannot be made, or a reply that is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A setting is outside what hardware allows.
    #[error("in hardware, `{key}` must be {allowed}")]
    Setting {
        /// The setting, as a design file spells it.
        key: &'static str,
        /// What it may be.
        allowed: String,
    },
    /// The design is far larger than any chip.
    #[error("the design needs {needed} {what}, and the generator's limit is {limit}")]
    TooLarge {
        /// The resource.
        what: &'static str,
        /// How much the design needs.
        needed: usize,
        /// How much the generator allows.
        limit: usize,
    },
    /// An input does not have the engine's size.
    #[error("an input has {found} {unit}, and the engine takes {expected}")]
    InputSize {
        /// What is counted.
        unit: &'static str,
        /// The engine's size.
        expected: usize,
        /// The input's size.
        found: usize,
    },
    /// What is to be loaded was learned under other settings than the engine's.
    #[error("the state to load comes from a design with other settings")]
    ForeignState,
    /// The engine answered with an error.
    #[error("the engine refused a request: {0}")]
    Refused(#[from] Refusal),
    /// A reply does not have the shape that its request calls for.
    #[error("the engine's reply is malformed")]
    MalformedReply,
}

impl Error {
    /// Fails unless the value of `key` is `valid`.
    pub(crate) fn require(
        valid: bool,
        key: &'static str,
        allowed: impl Into<String>,
    ) -> Result<(), Self> {
        let allowed = allowed.into();
        valid.then_some(()).ok_or(Self::Setting { key, allowed })
    }

    /// Fails if `needed` is past `limit`.
    pub(crate) fn limit(what: &'static str, needed: usize, limit: usize) -> Result<(), Self> {
        (needed <= limit).then_some(()).ok_or(Self::TooLarge {
            what,
            needed,
            limit,
        })
    }
}
