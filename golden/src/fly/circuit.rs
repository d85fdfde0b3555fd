//! The three stages together.

use rayon::prelude::*;

use super::{FlyHash, Habituation, ReadOut, Tag};
use crate::Error;

/// Habituation, the hash and a read-out in a row. The first and the last are optional, and hold
/// all that is learned. Only learning changes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fly {
    habituation: Option<Habituation>,
    hash: FlyHash,
    read_out: Option<ReadOut>,
}

/// What a [`Fly`] makes of a sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The winning cells.
    pub tag: Tag,
    /// The read-out's score for each output, or none without a read-out.
    pub scores: Vec<u32>,
}

impl Answer {
    /// The class with the highest score, and of several the lowest.
    pub fn label(&self) -> usize {
        first_highest(&self.scores)
    }
}

/// The place of the highest score, and of several the lowest.
pub(super) fn first_highest<T: Ord>(scores: &[T]) -> usize {
    let places = (0..scores.len()).rev();
    places.max_by_key(|&place| &scores[place]).unwrap_or(0)
}

impl Fly {
    /// Joins the stages, with whatever they have learned.
    ///
    /// # Errors
    /// If they were made for different sizes.
    pub fn new(
        habituation: Option<Habituation>,
        hash: FlyHash,
        read_out: Option<ReadOut>,
    ) -> Result<Self, Error> {
        if let Some(habituation) = &habituation {
            Error::check_length("inputs", hash.settings().inputs, habituation.levels().len())?;
        }
        if let Some(read_out) = &read_out {
            read_out.check_fits(hash.settings())?;
        }
        Ok(Self {
            habituation,
            hash,
            read_out,
        })
    }

    /// The length of a sample: a byte for each input, or two if habituation reads two.
    pub fn sample_bytes(&self) -> usize {
        self.habituation()
            .map_or(self.hash.settings().inputs, Habituation::sample_bytes)
    }

    /// The largest target of [`learn`](Self::learn).
    pub fn max_target(&self) -> usize {
        self.read_out()
            .map_or(0, |read_out| read_out.settings().max_target())
    }

    /// The input stage.
    pub fn habituation(&self) -> Option<&Habituation> {
        self.habituation.as_ref()
    }

    /// The input stage, to restore its levels.
    pub fn habituation_mut(&mut self) -> Option<&mut Habituation> {
        self.habituation.as_mut()
    }

    /// The middle stage.
    pub fn hash(&self) -> &FlyHash {
        &self.hash
    }

    /// The output stage.
    pub fn read_out(&self) -> Option<&ReadOut> {
        self.read_out.as_ref()
    }

    /// The output stage, to restore its weights, add classes or learn tags made beforehand.
    pub fn read_out_mut(&mut self) -> Option<&mut ReadOut> {
        self.read_out.as_mut()
    }

    /// The tag of what stands out of the background.
    ///
    /// # Errors
    /// If the sample has the wrong length.
    pub fn tag(&self, sample: &[u8]) -> Result<Tag, Error> {
        match &self.habituation {
            Some(habituation) => self.hash.tag(&habituation.filter(sample)?),
            None => self.hash.tag(sample),
        }
    }

    /// The sample's tag and scores.
    ///
    /// # Errors
    /// If the sample has the wrong length.
    pub fn query(&self, sample: &[u8]) -> Result<Answer, Error> {
        let tag = self.tag(sample)?;
        let scores = self
            .read_out()
            .map_or(Ok(Vec::new()), |read_out| read_out.scores(&tag))?;
        Ok(Answer { tag, scores })
    }

    /// Answers as [`query`](Self::query) does, then habituates to the sample and learns its tag.
    /// `target` is the class, or regression's wanted mean weight, or else 0.
    ///
    /// # Errors
    /// If the sample has the wrong length or the target is out of range. Nothing then changes.
    pub fn learn(&mut self, sample: &[u8], target: usize) -> Result<Answer, Error> {
        Error::check_range("the target", target, 0..=self.max_target())?;
        let tag = match &mut self.habituation {
            Some(habituation) => self.hash.tag(&habituation.adapt(sample)?)?,
            None => self.hash.tag(sample)?,
        };
        self.learn_tag(tag, target)
    }

    /// [`query`](Self::query) for each sample, on all threads.
    ///
    /// # Errors
    /// If a sample has the wrong length.
    pub fn query_batch<S: AsRef<[u8]> + Sync>(&self, samples: &[S]) -> Result<Vec<Answer>, Error> {
        let query = |sample: &S| self.query(sample.as_ref());
        samples.par_iter().map(query).collect()
    }

    /// [`learn`](Self::learn) for each sample and its target in turn, hashing on all threads.
    ///
    /// # Errors
    /// If a length is wrong or a target is out of range. Nothing then changes.
    pub fn learn_batch<S: AsRef<[u8]> + Sync>(
        &mut self,
        samples: &[S],
        targets: &[usize],
    ) -> Result<Vec<Answer>, Error> {
        Error::check_length("targets", samples.len(), targets.len())?;
        for (sample, &target) in samples.iter().zip(targets) {
            Error::check_length(
                "bytes in a sample",
                self.sample_bytes(),
                sample.as_ref().len(),
            )?;
            Error::check_range("the target", target, 0..=self.max_target())?;
        }
        let tags = match &mut self.habituation {
            Some(habituation) => {
                let filtered = samples
                    .iter()
                    .map(|sample| habituation.adapt(sample.as_ref()));
                self.hash
                    .tag_batch(&filtered.collect::<Result<Vec<_>, _>>()?)?
            }
            None => self.hash.tag_batch(samples)?,
        };
        let lessons = tags.into_iter().zip(targets);
        lessons
            .map(|(tag, &target)| self.learn_tag(tag, target))
            .collect()
    }

    fn learn_tag(&mut self, tag: Tag, target: usize) -> Result<Answer, Error> {
        let read_out = self.read_out_mut();
        let scores = read_out.map_or(Ok(Vec::new()), |read_out| read_out.learn(&tag, target))?;
        Ok(Answer { tag, scores })
    }
}
