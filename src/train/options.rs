//! The flags that pin parts of a model. Whatever they leave open is chosen on a validation split.

use clap::builder::RangedU64ValueParser;
use kenyon_golden::classifier::{
    Classes, Encoder, Family, Learning, LevelCode, MAX_LENGTH, Method,
};

/// What to train.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "The model")]
pub struct ModelOptions {
    /// The dimension [default: 1024 for tables, 2048 for text, or the largest that fits --board]
    #[arg(long, value_name = "D", value_parser = within(1, Encoder::MAX_DIM))]
    pub dim: Option<usize>,
    /// The board that the model must fit: a name or a board file
    #[arg(long, value_name = "BOARD")]
    pub board: Option<String>,
    /// The seed of the split, the encoder and training
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    pub seed: u64,
    /// The kind of encoder [default: the best on a validation split]
    #[arg(long, value_name = "KIND")]
    pub encoder: Option<EncoderKind>,
    /// How the class vectors are fitted
    #[arg(long, value_name = "KIND", default_value = "softmax")]
    pub trainer: Trainer,
    /// The bits of a class vector's component, 1 to 4 [default: as many as pay and fit the board, or icebreaker]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(Classes::MAX_BITS)))]
    pub class_bits: Option<u8>,
    /// Give no column less weight than another, even if it says little about the label
    #[arg(long)]
    pub no_weights: bool,
    /// The most bytes of a text that the chip takes [default: 1024 to 4096, to suit the data]
    #[arg(long, value_name = "BYTES", value_parser = within(1, MAX_LENGTH))]
    pub max_length: Option<usize>,
    /// Make a design that goes on learning, on the chip too
    #[arg(long)]
    pub learn: bool,
    /// The classes that it has room for [default: those of the data, and for a classifier 4 more]
    #[arg(long, value_name = "N", value_parser = within(1, Classes::MAX_COUNT))]
    pub capacity: Option<usize>,
    /// The bits of its counters, 5 to 8 [default: 8]
    #[arg(long, value_name = "N", requires = "learn", value_parser = counter_bits())]
    pub counter_bits: Option<u8>,
}

fn within(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    (least as u64..=most as u64).into()
}

fn counter_bits() -> RangedU64ValueParser<u8> {
    (u64::from(Learning::MIN_COUNTER_BITS)..=u64::from(Learning::MAX_COUNTER_BITS)).into()
}

/// A family of encoders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum EncoderKind {
    /// Periodic projection: near samples get near vectors
    Periodic,
    /// Sign projection: distance measures angles
    Sign,
    /// A record of keys bound to level codes
    #[value(alias = "record")]
    Level,
    /// A record of keys bound to thermometer codes
    Thermometer,
    /// A record of keys bound to circular codes, for angles and hours
    Circular,
    /// N-grams, for text and for windows of a signal
    Ngram,
}

impl From<EncoderKind> for Family {
    fn from(kind: EncoderKind) -> Self {
        match kind {
            EncoderKind::Periodic => Self::Periodic,
            EncoderKind::Sign => Self::Sign,
            EncoderKind::Level => Self::Record(LevelCode::Level),
            EncoderKind::Thermometer => Self::Record(LevelCode::Thermometer),
            EncoderKind::Circular => Self::Record(LevelCode::Circular),
            EncoderKind::Ngram => Self::Ngram,
        }
    }
}

/// A way to fit class vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Trainer {
    /// Gradient descent that knows the classes' width: the most accurate
    #[default]
    Softmax,
    /// Bundling, then corrections of wrong answers
    Perceptron,
    /// One pass: a class is the sum of its samples
    Bundle,
}

impl From<Trainer> for Method {
    fn from(trainer: Trainer) -> Self {
        match trainer {
            Trainer::Softmax => Self::Softmax,
            Trainer::Perceptron => Self::Perceptron,
            Trainer::Bundle => Self::Bundle,
        }
    }
}
