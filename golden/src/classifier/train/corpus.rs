//! The training samples: checked, cut to size and dealt into an order that is fair to every class.

use super::fit::Recipe;
use super::{Input, ORDER_STREAM, Options};
use crate::classifier::{Classes, Encoder, MAX_LENGTH};
use crate::{Error, Generator};

/// The longest and the shortest that a piece of text is meant to be, in bytes.
const PIECE_LENGTHS: [usize; 2] = [64, 24];

/// Pieces get shorter until the average class has this many.
const PIECES_PER_CLASS: usize = 64;

/// Labelled samples in a random order. Every prefix has the classes in proportion.
pub(super) struct Corpus<'a> {
    samples: Vec<&'a [u8]>,
    /// Indices into `taught`.
    labels: Vec<usize>,
    /// The caller's labels that have samples.
    pub taught: Vec<usize>,
}

impl<'a> Corpus<'a> {
    pub fn new<S: AsRef<[u8]>>(
        samples: &'a [S],
        labels: &[usize],
        classes: usize,
        options: &Options,
    ) -> Result<Self, Error> {
        Encoder::check_dim(options.dim)?;
        Classes::check_shape(options.dim, classes, Recipe::first(options).bits)?;
        let rows = samples.len();
        Error::check_range("the number of labels", labels.len(), rows..=rows)?;
        let samples = samples.iter().map(S::as_ref);
        let bytes: usize = samples.clone().map(<[u8]>::len).sum();
        if bytes == 0 {
            return Err(Error::NoSamples);
        }
        let features = samples.clone().next().map_or(0, <[u8]>::len);
        let mut by_class = vec![Vec::new(); classes];
        for (sample, &label) in samples.zip(labels) {
            Error::check_range("a label", label, 0..=classes - 1)?;
            match options.input {
                Input::Features => {
                    Error::check_range("the length of a sample", sample.len(), 1..=MAX_LENGTH)?;
                    Error::check_range(
                        "the length of a sample",
                        sample.len(),
                        features..=features,
                    )?;
                    by_class[label].push(sample);
                }
                Input::Text { max_length } => {
                    Error::check_range("the length of a sample", max_length, 1..=MAX_LENGTH)?;
                    let [longest, shortest] = PIECE_LENGTHS;
                    let length = (bytes / classes / PIECES_PER_CLASS).clamp(shortest, longest);
                    by_class[label].extend(pieces(sample, length.min(max_length)));
                }
            }
        }
        let generator = &mut Generator::stream(options.seed, ORDER_STREAM);
        Ok(Self::deal(by_class, generator))
    }

    /// Spreads each class evenly over the order, with one sample of each class at the very front.
    fn deal(mut by_class: Vec<Vec<&'a [u8]>>, generator: &mut Generator) -> Self {
        let taught: Vec<usize> = (0..by_class.len())
            .filter(|&class| !by_class[class].is_empty())
            .collect();
        let mut dealt = Vec::with_capacity(by_class.iter().map(Vec::len).sum());
        for (label, &class) in taught.iter().enumerate() {
            let samples = &mut by_class[class];
            generator.shuffle(samples);
            let place = |rank: usize| ((rank as u64) << 32) / samples.len() as u64;
            dealt.extend(
                (samples.iter().enumerate()).map(|(rank, &sample)| (place(rank), label, sample)),
            );
        }
        dealt.sort_by_key(|&(place, label, _)| (place, label));
        let (samples, labels) = dealt
            .into_iter()
            .map(|(_, label, sample)| (sample, label))
            .unzip();
        Self {
            samples,
            labels,
            taught,
        }
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows {
            samples: &self.samples,
            labels: &self.labels,
            classes: self.taught.len(),
        }
    }
}

/// A prefix of a [`Corpus`].
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub samples: &'a [&'a [u8]],
    pub labels: &'a [usize],
    pub classes: usize,
}

impl Rows<'_> {
    /// The first `count` rows, or all if there are fewer.
    pub fn first(self, count: usize) -> Self {
        let count = count.min(self.samples.len());
        Self {
            samples: &self.samples[..count],
            labels: &self.labels[..count],
            ..self
        }
    }
}

/// `text` in the fewest pieces of at most `length` bytes, all about equally long.
fn pieces(text: &[u8], length: usize) -> impl Iterator<Item = &[u8]> {
    let count = text.len().div_ceil(length);
    let cut = move |piece: usize| (piece as u128 * text.len() as u128 / count as u128) as usize;
    (0..count).map(move |piece| &text[cut(piece)..cut(piece + 1)])
}
