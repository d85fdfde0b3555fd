//! The settings of the phasor resonator.

use crate::Settings;

/// Everything but the codebooks that decides a [`PhasorResonator`](super::PhasorResonator)'s
/// answers. [`PhasorSettings::derive`] chooses good values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhasorSettings {
    /// The settings that the binary resonator has too, with at most
    /// [`PhasorSettings::MAX_WINNERS`], and `accept` as [`Precision`](super::Precision) measures it.
    pub rule: Settings,
    /// The width of an input's magnitudes: 0 for inputs that are phases alone.
    pub magnitude_bits: usize,
    /// How many sweeps in a row must find nothing nearer before an accepted candidate is the
    /// answer. Where codewords resemble each other, the first acceptable one is seldom the best.
    pub patience: u32,
}

impl PhasorSettings {
    /// The most winners. It keeps every sum of a projection within 16 bits.
    pub const MAX_WINNERS: usize = 64;
    /// Scores are shifted down until the best has this many bits, and are then weights.
    pub const WEIGHT_BITS: usize = 4;
}
