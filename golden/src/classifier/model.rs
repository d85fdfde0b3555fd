//! The classifier as deployed: an encoder and the classes.

use super::planes::{Planes, plane};
use super::{Classes, Encoder};
use crate::{Dim, Error, Generator, Hypervector};

/// The stream of the encoder's seed that rounds an untrained classifier's components.
const BLANK_STREAM: u64 = 0;

/// The class that a sample is nearest to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The taught class of least score. Ties go to the lowest index.
    pub label: usize,
    /// The second least score less the least, or 0 if only one class is taught.
    pub margin: u32,
}

/// An encoder and class vectors: everything that decides an answer.
///
/// A class's score is the sum over its bit planes `p` of `2^p * distance(query, plane p)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classifier {
    encoder: Encoder,
    classes: Classes,
    planes: Planes,
}

impl Classifier {
    /// The classifier that searches `classes` for the vectors of `encoder`.
    ///
    /// # Errors
    /// If `classes` breaks a limit, or is not of the encoder's dimension.
    pub fn new(encoder: Encoder, classes: Classes) -> Result<Self, Error> {
        let dim = encoder.dim();
        classes.check(dim)?;
        let mut planes = Planes::zeros(dim, classes.count(), classes.bits);
        for (class, counters) in classes.counters.chunks(dim.get()).enumerate() {
            planes.set(class, counters, classes.counter_bits());
        }
        Ok(Self {
            encoder,
            classes,
            planes,
        })
    }

    /// A classifier of `count` classes that were never taught, so it gives no answer until it
    /// [learns](Self::with_learning). Their components lie at the middle, rounded by seeded noise.
    ///
    /// # Errors
    /// If `count` or `bits` is outside its limits.
    pub fn untrained(encoder: Encoder, count: usize, bits: u8) -> Result<Self, Error> {
        Classes::check_shape(encoder.dim(), count, bits)?;
        let mut generator = Generator::stream(encoder.seed(), BLANK_STREAM);
        let noise = Hypervector::random(encoder.dim(), &mut generator);
        let blank: Vec<u8> = noise
            .bits()
            .map(|bit| (1 << (bits - 1)) - u8::from(bit))
            .collect();
        let classes = Classes {
            bits,
            learning: None,
            ages: vec![0; count],
            counters: blank.repeat(count),
            blank,
        };
        Self::new(encoder, classes)
    }

    /// The dimension of queries and class vectors.
    pub fn dim(&self) -> Dim {
        self.encoder.dim()
    }

    /// The encoder.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// The classes as they are now. With the encoder they make this classifier again.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// Bit `place` of each of a class's counters, as hardware stores it.
    ///
    /// # Panics
    /// If there is no such class, or `place` is not below [`Classes::counter_bits`].
    pub fn counter_plane(&self, class: usize, place: u8) -> Hypervector {
        assert!(place < self.classes.counter_bits(), "no plane {place}");
        let dim = self.dim();
        plane(
            dim,
            &self.classes.counters[class * dim.get()..][..dim.get()],
            place,
        )
    }

    /// The class of `sample`, or none if no class has been taught.
    ///
    /// # Errors
    /// If the encoder refuses the sample's length.
    pub fn classify(&self, sample: &[u8]) -> Result<Option<Answer>, Error> {
        Ok(self.answer(&self.scores(sample)?))
    }

    /// [`classify`](Self::classify) for each sample: on all cores, and faster on each.
    ///
    /// # Errors
    /// If the encoder refuses a sample's length.
    pub fn classify_batch<S>(&self, samples: &[S]) -> Result<Vec<Option<Answer>>, Error>
    where
        S: AsRef<[u8]> + Sync,
    {
        self.encoder.map_batch(samples, |queries| {
            let mut scores = vec![0; self.classes.count()];
            let answer = |query: &Hypervector| {
                self.planes.score(query.words(), &mut scores);
                self.answer(&scores)
            };
            queries.iter().map(answer).collect()
        })
    }

    /// The score of `sample` against every class, taught or not. Less is nearer.
    ///
    /// # Errors
    /// If the encoder refuses the sample's length.
    pub fn scores(&self, sample: &[u8]) -> Result<Vec<u32>, Error> {
        Ok(self.scores_of(&self.encoder.encode(sample)?))
    }

    pub(super) fn into_encoder(self) -> Encoder {
        self.encoder
    }

    pub(super) fn grow_older(&mut self, class: usize) {
        let age = &mut self.classes.ages[class];
        *age = Classes::MATURE.min(*age + 1);
    }

    /// Lets `edit` change a class's counters, and keeps its planes in step.
    pub(super) fn edit_counters(&mut self, class: usize, edit: impl FnOnce(&mut [u8])) {
        let (dim, width) = (self.dim().get(), self.classes.counter_bits());
        let counters = &mut self.classes.counters[class * dim..][..dim];
        edit(counters);
        self.planes.set(class, counters, width);
    }

    pub(super) fn scores_of(&self, query: &Hypervector) -> Vec<u32> {
        let mut scores = vec![0; self.classes.count()];
        self.planes.score(query.words(), &mut scores);
        scores
    }

    pub(super) fn answer(&self, scores: &[u32]) -> Option<Answer> {
        let label = self.nearest(scores, None)?;
        let second = self.nearest(scores, Some(label)).unwrap_or(label);
        let margin = scores[second] - scores[label];
        Some(Answer { label, margin })
    }

    /// The first taught class of least score, leaving out `but`.
    pub(super) fn nearest(&self, scores: &[u32], but: Option<usize>) -> Option<usize> {
        (0..scores.len())
            .filter(|&class| self.classes.ages[class] > 0 && Some(class) != but)
            .min_by_key(|&class| scores[class])
    }
}
