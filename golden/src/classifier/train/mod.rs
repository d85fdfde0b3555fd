//! From labelled samples to a classifier.

mod adam;
mod candidates;
mod corpus;
mod fit;
mod gradient;
mod importance;
mod options;
mod search;
mod validation;
mod variants;
mod weighing;

pub use options::{Choice, Family, Input, Method, Options};
pub use weighing::FeatureWeights;

use super::{Classes, Classifier, Encoder};
use crate::{Bundler, Error, Generator, Hypervector};
use corpus::Corpus;
use fit::{Effort, Encoded};
use search::{COMPARISONS, search};

// Streams of the seed. Those below 2 belong to the classifier itself.
const ORDER_STREAM: u64 = 2;
const VALIDATION_STREAM: u64 = 3;
const FIT_STREAM: u64 = 4;

/// The final fit sees about this many samples, within [`EPOCHS`].
const PRESENTATIONS: usize = 1_500_000;

/// The fewest and the most passes of the final fit.
const EPOCHS: [usize; 2] = [6, 20];

/// The fewest steps of the final fit.
const MIN_STEPS: usize = 400;

/// The steps in which the final fit's progress is told.
const PERCENT: usize = 100;

/// The queries whose mean makes the blank class.
const QUERIES_FOR_BLANK: usize = 1000;

/// What training is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Comparing encoders and settings on the validation split.
    Choosing,
    /// Fitting the class vectors to all the samples.
    Fitting,
}

/// How far training has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The stage. Each starts with `done` at 0 and ends with it at `total`.
    pub stage: Stage,
    /// The stage's steps so far.
    pub done: usize,
    /// The stage's steps in all.
    pub total: usize,
}

/// The result of [`train`].
#[derive(Clone, Debug, PartialEq)]
pub struct Trained {
    /// The classifier, fitted to all the samples.
    pub classifier: Classifier,
    /// The accuracy, from 0 to 1, of a short fit with the chosen settings on samples held out from
    /// it (for text, on pieces). The same samples chose the settings, so only a test set gives a
    /// fair figure. None if no class had two samples.
    pub validation_accuracy: Option<f64>,
}

/// Trains a classifier of `classes` classes on `samples`, whose `labels` are below `classes`.
///
/// A class without samples is left untaught. The same arguments give the same classifier on every
/// machine and with any number of threads.
///
/// # Errors
/// If there are no samples, a label or a sample's length is wrong, or `options` breaks a limit.
pub fn train<S: AsRef<[u8]>>(
    samples: &[S],
    labels: &[usize],
    classes: usize,
    options: &Options,
    mut progress: impl FnMut(Progress),
) -> Result<Trained, Error> {
    let Options { dim, seed, .. } = *options;
    let corpus = Corpus::new(samples, labels, classes, options)?;
    let mut report = |stage, done, total| progress(Progress { stage, done, total });

    let mut done = 0;
    report(Stage::Choosing, done, COMPARISONS);
    let found = search(corpus.rows(), options, &mut || {
        done += 1;
        report(Stage::Choosing, done, COMPARISONS);
    })?;
    report(Stage::Choosing, COMPARISONS, COMPARISONS);

    report(Stage::Fitting, 0, PERCENT);
    let encoded = Encoded::new(corpus.rows(), Encoder::new(dim, seed, found.encoding)?)?;
    let effort = Effort {
        epochs: (PRESENTATIONS / encoded.queries.len()).clamp(EPOCHS[0], EPOCHS[1]),
        min_steps: MIN_STEPS,
    };
    let generator = &mut Generator::stream(seed, FIT_STREAM);
    let stepped = |done, total| report(Stage::Fitting, done * PERCENT / total, PERCENT);
    let weights = encoded.fit(0..0, found.recipe, effort, generator, stepped)?;
    report(Stage::Fitting, PERCENT, PERCENT);

    let Encoded {
        encoder,
        mut queries,
        ..
    } = encoded;
    queries.truncate(QUERIES_FOR_BLANK);
    let bits = found.recipe.bits;
    let blank = blank(&queries, bits, generator);
    let mut ages = vec![0; classes];
    let mut counters = blank.repeat(classes);
    for (&class, levels) in corpus.taught.iter().zip(weights.levels.chunks(dim.get())) {
        ages[class] = Classes::MATURE;
        counters[class * dim.get()..][..dim.get()].copy_from_slice(levels);
    }
    let classes = Classes {
        bits,
        learning: None,
        ages,
        counters,
        blank,
    };
    Ok(Trained {
        classifier: Classifier::new(encoder, classes)?,
        validation_accuracy: found.accuracy,
    })
}

/// The opposite of the mean of `queries`, rounded at random to `bits` bits.
fn blank(queries: &[Hypervector], bits: u8, generator: &mut Generator) -> Vec<u8> {
    let mut bundler = Bundler::new(queries[0].dim());
    for query in queries {
        bundler.add(query);
    }
    let (count, top) = (queries.len(), (1 << bits) - 1);
    let level = |&sum: &i32| {
        let zeros = count.saturating_add_signed(sum as isize) / 2;
        ((zeros * top + generator.below(count)) / count) as u8
    };
    bundler.counters().iter().map(level).collect()
}
