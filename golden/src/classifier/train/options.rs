//! What a caller may ask of training.

use crate::Dim;
use crate::classifier::{Classes, Encoding, LevelCode};

/// What to train. Whatever is left open is chosen on a validation split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The dimension.
    pub dim: Dim,
    /// The seed of the encoder, and of every random choice in training.
    pub seed: u64,
    /// What the samples are.
    pub input: Input,
    /// How much of the encoder is given.
    pub encoder: Choice,
    /// How the class vectors are fitted.
    pub method: Method,
    /// The bits of a class vector's component, from 1 to 4.
    pub class_bits: Option<u8>,
    /// The most bits that may be chosen, if `class_bits` is open.
    pub max_class_bits: u8,
}

impl Options {
    /// The defaults: rows of features, seed 0, softmax training, and all else chosen.
    pub const fn new(dim: Dim) -> Self {
        Self {
            dim,
            seed: 0,
            input: Input::Features,
            encoder: Choice::Any,
            method: Method::Softmax,
            class_bits: None,
            max_class_bits: Classes::MAX_BITS,
        }
    }
}

/// What the samples are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Rows of a table or windows of a signal: all of one length, and near bytes mean near values.
    Features,
    /// Texts, whose bytes are symbols. Those for training may have any length, and long ones are
    /// cut into pieces.
    Text {
        /// The most bytes that the trained encoder takes.
        max_length: usize,
    },
}

/// How much of the encoder is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Nothing: every family that suits the input is tried.
    Any,
    /// The family, whose settings are chosen.
    Family(Family),
    /// Every setting.
    Exactly(Encoding),
}

/// A kind of encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// A [`Projection`](crate::classifier::Projection) with no period.
    Sign,
    /// A [`Projection`](crate::classifier::Projection) with a period.
    Periodic,
    /// A [`Record`](crate::classifier::Record) with this code.
    Record(LevelCode),
    /// An [`Ngram`](crate::classifier::Ngram), the only family for text.
    Ngram,
}

/// How class vectors are fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// One pass: a class is the sum of its samples.
    Bundle,
    /// Bundling, then passes in which each wrong answer moves the two classes concerned.
    Perceptron,
    /// Gradient descent on the cross-entropy of the quantised classes. The most accurate.
    Softmax,
}
