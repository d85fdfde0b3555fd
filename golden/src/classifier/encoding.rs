//! An encoder's settings, as the plain data that a design stores.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The most bytes in a sample, and the most taps of a projection.
pub const MAX_LENGTH: usize = 1 << 15;

/// How a sample, which is a string of bytes, becomes a hypervector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Encoding {
    /// One bit of each of many random sums of the features.
    Projection(Projection),
    /// The majority of the features' keys, each bound to its value's code.
    Record(Record),
    /// The majority of the sample's n-grams.
    Ngram(Ngram),
}

impl Encoding {
    /// The lengths that a sample may have, in bytes.
    pub fn lengths(&self) -> RangeInclusive<usize> {
        match *self {
            Self::Projection(Projection { features, .. })
            | Self::Record(Record { features, .. }) => features..=features,
            Self::Ngram(ngram) => 1..=ngram.max_length,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let longest = *self.lengths().end();
        Error::check_range("the length of a sample", longest, 1..=MAX_LENGTH)?;
        match self {
            Self::Projection(projection) => projection.check(),
            Self::Record(_) => Ok(()),
            Self::Ngram(ngram) => ngram.check(),
        }
    }
}

/// A few words for a report, such as "periodic projection".
impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Projection(Projection { period: None, .. }) => {
                formatter.write_str("sign projection")
            }
            Self::Projection(_) => formatter.write_str("periodic projection"),
            Self::Record(Record { code, .. }) => formatter.write_str(match code {
                LevelCode::Level => "record of level codes",
                LevelCode::Thermometer => "record of thermometer codes",
                LevelCode::Circular => "record of circular codes",
            }),
            Self::Ngram(Ngram { n, blur: 0, .. }) => write!(formatter, "{n}-grams"),
            Self::Ngram(Ngram { n, .. }) => write!(formatter, "{n}-grams of levels"),
        }
    }
}

/// A random projection with weights of +1 and -1, cut to one bit.
///
/// Tap `t` of block `b` reads feature `(b * stride + t) mod features`. Each of the block's 64 lanes
/// sums the taps' [amounts](Self::amount), negated where its bit of `word(b, t)` is 1.
///
/// Without a period a lane's bit is `sum < 0`, and distance measures the angle between samples.
/// With one it is `(sum + offset(lane)) mod period >= period / 2`, and samples are similar only if
/// they lie close together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Projection {
    /// The bytes in a sample.
    pub features: usize,
    /// The features that each block reads. Fewer than all make a block local and quick; more read
    /// each feature several times, which gives a narrow table more directions than +1 and -1 do.
    pub taps: usize,
    /// How far each block's first tap lies past the last block's. Less than `features`.
    pub stride: usize,
    /// What is done to a byte first.
    pub curve: Curve,
    /// The point of the curve that counts as zero.
    pub centre: u8,
    /// A factor in 256ths, from 1 to 256, which tunes the period between powers of two.
    pub gain: u16,
    /// A power of two among [`Self::PERIODS`], or none for the sign.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<u32>,
}

impl Projection {
    /// The shortest and the longest period.
    pub const PERIODS: RangeInclusive<u32> = 1 << 7..=1 << 24;

    /// The plain sign projection of all `features`, about the byte `centre`.
    pub const fn sign(features: usize, centre: u8) -> Self {
        Self {
            features,
            taps: features,
            stride: 0,
            curve: Curve::Linear,
            centre,
            gain: 256,
            period: None,
        }
    }

    /// What `byte` adds or subtracts: `((curve(byte) - centre) * gain + 128) >> 8`, which lies
    /// from -255 to 255.
    pub fn amount(&self, byte: u8) -> i16 {
        let centred = i32::from(self.curve.apply(byte)) - i32::from(self.centre);
        ((centred * i32::from(self.gain) + 128) >> 8) as i16
    }

    /// The phase of `lane`: `lane * period / 64`, which is even, or 0 without a period.
    pub fn offset(&self, lane: usize) -> u32 {
        self.period.map_or(0, |period| period / 64 * lane as u32)
    }

    fn check(&self) -> Result<(), Error> {
        Error::check_range("the number of taps", self.taps, 1..=MAX_LENGTH)?;
        Error::check_range("the stride", self.stride, 0..=self.features - 1)?;
        Error::check_range("the gain", self.gain.into(), 1..=256)?;
        match self.period {
            Some(period) if !period.is_power_of_two() || !Self::PERIODS.contains(&period) => {
                Err(Error::Period(period))
            }
            _ => Ok(()),
        }
    }
}

/// A map from bytes to bytes that a projection applies first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Curve {
    /// The byte itself.
    Linear,
    /// `floor(sqrt(255 * byte))`, which spreads the small values of counts, powers and pixels.
    Root,
}

impl Curve {
    /// The curve's value at `byte`.
    pub fn apply(self, byte: u8) -> u8 {
        match self {
            Self::Linear => byte,
            Self::Root => (255 * u16::from(byte)).isqrt() as u8,
        }
    }
}

/// Keys bound to values: block `b` is the majority of `word(b, i) ^ code.word(b, sample[i])`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    /// The bytes in a sample.
    pub features: usize,
    /// The code of a value.
    pub code: LevelCode,
}

/// A code in which near values get near vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LevelCode {
    /// `value / 2 > threshold`: the two ends of the range are orthogonal.
    Level,
    /// `value > threshold`: the two ends are opposite.
    Thermometer,
    /// `(value - threshold) mod 256 >= 128`: 255 lies next to 0, as angles and hours do.
    Circular,
}

impl LevelCode {
    /// The threshold of a dimension: `4 * reverse(lane) + block mod 4`, with the lane's six bits
    /// reversed so that even a block cut short spans the range.
    pub fn threshold(block: usize, lane: usize) -> u8 {
        (lane as u8).reverse_bits() | (block % 4) as u8
    }

    /// Block `block` of the code of `value`.
    pub fn word(self, block: usize, value: u8) -> u64 {
        (0..64).fold(0, |word, lane| {
            let threshold = Self::threshold(block, lane);
            let bit = match self {
                Self::Level => value / 2 > threshold,
                Self::Thermometer => value > threshold,
                Self::Circular => value.wrapping_sub(threshold) >= 128,
            };
            word | u64::from(bit) << lane
        })
    }
}

/// N-grams of text or of a window of sensor samples.
///
/// Block `b` is the majority, over every position `t`, of the XOR over `k < n` of
/// `word(b, symbol(b, sample[t - k])) <<< k`. Bytes before the first are left out, so a sample
/// shorter than `n` is the bundle of its prefixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ngram {
    /// The bytes in an n-gram, from 1 to [`Self::MAX_N`].
    pub n: usize,
    /// The most bytes in a sample.
    pub max_length: usize,
    /// 0 for text. For sensor samples up to 7: similarity then falls in a straight line, to none
    /// between values `2^blur` apart.
    pub blur: u8,
}

impl Ngram {
    /// The longest n-gram.
    pub const MAX_N: usize = 8;

    /// The symbol that `block` sees for `byte`: `(byte + dither) >> blur`. The dither is the low
    /// `blur` bits of the block's number, reversed, so each block cuts the range at other places.
    pub fn symbol(&self, block: usize, byte: u8) -> u16 {
        let dither = u16::from((block as u8).reverse_bits()) >> (8 - self.blur);
        (u16::from(byte) + dither) >> self.blur
    }

    fn check(&self) -> Result<(), Error> {
        Error::check_range("the length of an n-gram", self.n, 1..=Self::MAX_N)?;
        Error::check_range("the blur", self.blur.into(), 0..=7)
    }
}
