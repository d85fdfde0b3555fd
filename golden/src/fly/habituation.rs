//! Taking away what is always there.

use serde::{Deserialize, Serialize};

use super::{MAX_INPUTS, Rate};
use crate::Error;

/// How a [`Habituation`] adapts. The default is the paper's 0.05 and 0.01, on single bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HabituationSettings {
    /// The share of what gets through that joins the background at each exposure.
    pub rate: Rate,
    /// The share of the background that each exposure forgets.
    pub recovery: Rate,
    /// The bytes of each input's reading, low byte first: 1 or 2. A faint signal on a strong
    /// background needs more than 8 bits until the background is gone.
    pub reading_bytes: usize,
    /// The low bits dropped from what gets through: up to 8 of a two-byte reading.
    pub shift: usize,
}

impl HabituationSettings {
    /// The width of a level: a reading's, and 16 bits after the binary point.
    pub fn level_bits(&self) -> usize {
        8 * self.reading_bytes + Rate::BITS
    }
}

impl Default for HabituationSettings {
    fn default() -> Self {
        Self {
            rate: Rate::nearest(0.05),
            recovery: Rate::nearest(0.01),
            reading_bytes: 1,
            shift: 0,
        }
    }
}

/// A learned background for each input, which is subtracted from every sample (Shen, Dasgupta and
/// Navlakha, 2020).
///
/// A level `w` has 16 bits after the binary point. With `b` its whole part and `s` the reading:
///
/// ```text
/// x = max(s - b, 0)        w <- w + rate * x - recovery * b        output min(x >> shift, 255)
/// ```
///
/// A level is never rounded, and its whole part stays within a reading's range.
///
/// ```
/// use kenyon_golden::fly::{Habituation, HabituationSettings};
///
/// let mut nose = Habituation::new(HabituationSettings::default(), 2)?;
/// for _ in 0..200 {
///     nose.adapt(&[120, 0])?;
/// }
/// assert_eq!(nose.filter(&[120, 60])?, [20, 60]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Habituation {
    settings: HabituationSettings,
    levels: Vec<u32>,
}

impl Habituation {
    /// A stage that has met nothing yet.
    ///
    /// # Errors
    /// If `inputs` or a setting is outside its limits.
    pub fn new(settings: HabituationSettings, inputs: usize) -> Result<Self, Error> {
        Error::check_range("`inputs`", inputs, 1..=MAX_INPUTS)?;
        Error::check_range("`reading_bytes`", settings.reading_bytes, 1..=2)?;
        Error::check_range(
            "`shift`",
            settings.shift,
            0..=8 * (settings.reading_bytes - 1),
        )?;
        let levels = vec![0; inputs];
        Ok(Self { settings, levels })
    }

    /// What it was made from.
    pub fn settings(&self) -> &HabituationSettings {
        &self.settings
    }

    /// Its whole state: each input's background, times 65,536.
    pub fn levels(&self) -> &[u32] {
        &self.levels
    }

    /// Restores the levels of the inputs from `first` on.
    ///
    /// # Errors
    /// If they run past the last input, or one is too wide. Nothing then changes.
    pub fn load(&mut self, first: usize, levels: &[u32]) -> Result<(), Error> {
        let end = first.saturating_add(levels.len());
        Error::check_range("the number of levels", end, 0..=self.levels.len())?;
        let highest = levels.iter().copied().max().unwrap_or(0) as usize;
        Error::check_range(
            "a level",
            highest,
            0..=(1 << self.settings.level_bits()) - 1,
        )?;
        self.levels[first..end].copy_from_slice(levels);
        Ok(())
    }

    /// The length of a sample.
    pub fn sample_bytes(&self) -> usize {
        self.levels.len() * self.settings.reading_bytes
    }

    /// What stands out of the background: a byte for each input.
    ///
    /// # Errors
    /// If the sample does not have a reading for each input.
    pub fn filter(&self, sample: &[u8]) -> Result<Vec<u8>, Error> {
        Ok(self.bytes(&self.excesses(sample)?))
    }

    /// One exposure: [`filter`](Self::filter)s the sample, then moves the background.
    ///
    /// # Errors
    /// If the sample does not have a reading for each input.
    pub fn adapt(&mut self, sample: &[u8]) -> Result<Vec<u8>, Error> {
        let HabituationSettings { rate, recovery, .. } = self.settings;
        let excesses = self.excesses(sample)?;
        for (level, excess) in self.levels.iter_mut().zip(&excesses) {
            *level -= recovery.steps() * (*level >> Rate::BITS);
            *level += rate.steps() * excess;
        }
        Ok(self.bytes(&excesses))
    }

    fn excesses(&self, sample: &[u8]) -> Result<Vec<u32>, Error> {
        Error::check_length("bytes in a sample", self.sample_bytes(), sample.len())?;
        let readings = sample.chunks_exact(self.settings.reading_bytes);
        let excess = |(bytes, level): (&[u8], &u32)| {
            let reading = bytes
                .iter()
                .rfold(0, |high, &byte| high << 8 | u32::from(byte));
            reading.saturating_sub(level >> Rate::BITS)
        };
        Ok(readings.zip(&self.levels).map(excess).collect())
    }

    fn bytes(&self, excesses: &[u32]) -> Vec<u8> {
        let byte = |excess| u8::try_from(excess >> self.settings.shift).unwrap_or(u8::MAX);
        excesses.iter().copied().map(byte).collect()
    }
}
