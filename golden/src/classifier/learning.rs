//! Learning in service, one labelled sample at a time.

use serde::{Deserialize, Serialize};

use super::{Answer, Classes, Classifier};
use crate::{Dim, Error, Generator, Hypervector};

/// The stream of the encoder's seed that fills counters below their class bits.
const DITHER_STREAM: u64 = 1;

/// The settings of [`Classifier::learn`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Learning {
    /// The width of a counter, from [`Self::MIN_COUNTER_BITS`] to [`Self::MAX_COUNTER_BITS`].
    /// Narrow counters save memory and learn more roughly.
    pub counter_bits: u8,
    /// A sample teaches nothing if its class already wins by more than this.
    pub margin: u32,
}

impl Learning {
    /// The narrowest counter.
    pub const MIN_COUNTER_BITS: u8 = 5;

    /// The widest counter.
    pub const MAX_COUNTER_BITS: u8 = 8;

    /// The most rounds in a lesson.
    pub const MAX_ROUNDS: usize = 128;

    /// The defaults for class vectors of `bits` bits: the widest counters, and a margin of
    /// `(2^bits - 1) * floor(sqrt(D)) / 2`, which is about the noise in a score.
    pub fn new(dim: Dim, bits: u8) -> Self {
        let top = (1 << bits.min(Classes::MAX_BITS)) - 1;
        Self {
            counter_bits: Self::MAX_COUNTER_BITS,
            margin: top * dim.get().isqrt() as u32 / 2,
        }
    }

    /// A mature class moves in one of this many blocks, so that its pace is the same at any width.
    pub fn block_spacing(&self) -> usize {
        1 << Self::MAX_COUNTER_BITS.saturating_sub(self.counter_bits)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let widths = Self::MIN_COUNTER_BITS.into()..=Self::MAX_COUNTER_BITS.into();
        Error::check_range(
            "the number of counter bits",
            self.counter_bits.into(),
            widths,
        )
    }
}

/// What [`Classifier::learn`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lesson {
    /// The answer to the sample before the lesson.
    pub answer: Option<Answer>,
    /// The times that the labelled class moved: 0 if it had nothing to learn.
    pub rounds: usize,
}

impl Classifier {
    /// This classifier, able to [`learn`](Self::learn) labels below `capacity`.
    ///
    /// Its answers stay the same. New classes start as [`Classes::blank`] and are not yet taught.
    /// Counter bits that are added below are seeded noise, so that small steps add up without bias.
    ///
    /// # Errors
    /// If `capacity` is below the number of classes, or a limit is broken.
    pub fn with_learning(self, capacity: usize, learning: Learning) -> Result<Self, Error> {
        let (dim, old) = (self.dim(), self.classes());
        learning.check()?;
        Error::check_range("the capacity", capacity, old.count()..=Classes::MAX_COUNT)?;
        Classes::check_shape(dim, capacity, old.bits)?;

        let mut generator = Generator::stream(self.encoder().seed(), DITHER_STREAM);
        let mut resized = |counter: u8, width: u8| {
            let noise = generator.next_u64() as u8;
            (u16::from_be_bytes([counter, noise]) >> (8 + width - learning.counter_bits)) as u8
        };
        let mut counters = Vec::with_capacity(capacity * dim.get());
        counters.extend(
            old.counters
                .iter()
                .map(|&counter| resized(counter, old.counter_bits())),
        );
        for _ in old.count()..capacity {
            counters.extend(old.blank.iter().map(|&level| resized(level, old.bits)));
        }
        let mut ages = old.ages.clone();
        ages.resize(capacity, 0);
        let classes = Classes {
            bits: old.bits,
            learning: Some(learning),
            ages,
            counters,
            blank: old.blank.clone(),
        };
        Self::new(self.into_encoder(), classes)
    }

    /// Teaches that `sample` is of class `label`.
    ///
    /// Unless that class already wins by more than the margin, its counters take one step towards
    /// the sample's vector and those of its nearest rival one step away. A class that is still
    /// young then steps on alone until it does win, so that a few samples make a new class.
    ///
    /// ```
    /// use kenyon_golden::Dim;
    /// use kenyon_golden::classifier::*;
    ///
    /// let dim = Dim::new(512)?;
    /// let encoder = Encoder::new(dim, 1, Encoding::Projection(Projection::sign(3, 128)))?;
    /// let mut classifier = Classifier::untrained(encoder, 1, 4)?.with_learning(8, Learning::new(dim, 4))?;
    /// assert_eq!(classifier.classify(&[250, 10, 10])?, None);
    ///
    /// classifier.learn(&[250, 10, 10], 5)?;
    /// classifier.learn(&[10, 10, 250], 2)?;
    /// assert_eq!(classifier.classify(&[30, 0, 220])?.map(|answer| answer.label), Some(2));
    /// # Ok::<(), kenyon_golden::Error>(())
    /// ```
    ///
    /// # Errors
    /// If this classifier does not learn, has no class `label`, or refuses the sample's length.
    /// Nothing has then changed.
    pub fn learn(&mut self, sample: &[u8], label: usize) -> Result<Lesson, Error> {
        Ok(self.learn_batch(&[sample], &[label])?[0])
    }

    /// [`learn`](Self::learn) for each sample in turn, many times as fast.
    ///
    /// # Errors
    /// As for `learn`, or if samples and labels differ in number. Nothing has then changed.
    pub fn learn_batch<S>(&mut self, samples: &[S], labels: &[usize]) -> Result<Vec<Lesson>, Error>
    where
        S: AsRef<[u8]> + Sync,
    {
        let learning = self.classes().learning.ok_or(Error::NotLearning)?;
        Error::check_range(
            "the number of labels",
            labels.len(),
            samples.len()..=samples.len(),
        )?;
        for &label in labels {
            Error::check_range("the label", label, 0..=self.classes().count() - 1)?;
        }
        let queries = self.encoder().encode_batch(samples)?;
        let lesson = |(query, &label)| self.lesson(query, label, learning);
        Ok(queries.into_iter().zip(labels).map(lesson).collect())
    }

    fn lesson(&mut self, query: Hypervector, label: usize, learning: Learning) -> Lesson {
        let scores = self.scores_of(&query);
        let answer = self.answer(&scores);
        let rival = self.nearest(&scores, Some(label));
        let wins = |classifier: &Self, scores: &[u32]| {
            let rival = classifier.nearest(scores, Some(label));
            rival.is_none_or(|rival| scores[rival].saturating_sub(scores[label]) > learning.margin)
        };
        if self.classes().ages[label] > 0 && wins(self, &scores) {
            return Lesson { answer, rounds: 0 };
        }

        self.grow_older(label);
        let phase = scores[label] as usize;
        self.step(label, &query, learning, phase);
        if let Some(rival) = rival {
            self.step(rival, &!&query, learning, phase);
        }
        let mut rounds = 1;
        while self.classes().ages[label] < Classes::MATURE
            && rounds < Learning::MAX_ROUNDS
            && !wins(self, &self.scores_of(&query))
        {
            self.step(label, &query, learning, phase);
            rounds += 1;
        }
        Lesson { answer, rounds }
    }

    /// Moves a class's counters by one, up where `target` has a 1 and down elsewhere.
    fn step(&mut self, class: usize, target: &Hypervector, learning: Learning, phase: usize) {
        let mature = self.classes().ages[class] == Classes::MATURE;
        let spacing = if mature { learning.block_spacing() } else { 1 };
        let top = u8::MAX >> (8 - learning.counter_bits);
        self.edit_counters(class, |counters| {
            let blocks = counters.chunks_mut(64).zip(target.words());
            for (counters, word) in blocks.skip(phase % spacing).step_by(spacing) {
                for (lane, counter) in counters.iter_mut().enumerate() {
                    *counter = match word >> lane & 1 {
                        0 => counter.saturating_sub(1),
                        _ => counter.saturating_add(1).min(top),
                    };
                }
            }
        });
    }
}
