//! From prepared samples to a classifier design. [`fly`] makes the other kind.

mod board;
pub mod fly;
mod options;

use std::borrow::Cow;

use kenyon_fpga::Board;
use kenyon_golden::Dim;
use kenyon_golden::classifier::{
    self, Choice, Classes, Classifier, Encoder, Encoding, FeatureWeights, Input, Learning, Ngram,
    Options, Projection, Stage,
};
use kenyon_rtl::Hardware;

use crate::data::{listed, quoted};
use crate::design::classifier::{ClassifierDesign, SPARE_CLASSES};
use crate::prepare::{Columns, Samples, TrainingSet};
use crate::progress::Progress;
use crate::{Error, Result, console};
pub use options::{EncoderKind, ModelOptions, Trainer};

const TABLE_DIM: usize = 1024;
const TEXT_DIM: usize = 2048;
/// The least and the most room for a text, unless the user says otherwise.
const TEXT_BYTES: [usize; 2] = [1024, 4096];
/// A class with fewer rows than this is pointed out.
const FEW_ROWS: usize = 3;

/// The boards that a design is meant for when none is named, smallest first.
const USUAL_BOARDS: [&str; 3] = ["icebreaker", "ulx3s-25f", "ulx3s-85f"];

/// Trains on the training rows of `set`. The same arguments give the same design.
pub fn train(set: &TrainingSet, options: &ModelOptions) -> Result<ClassifierDesign> {
    let usual = match set.columns.is_text() {
        true => TEXT_DIM,
        false => TABLE_DIM,
    };
    let unbounded = Size {
        dim: Dim::new(options.dim.unwrap_or(usual))?,
        class_bits: Classes::MAX_BITS,
    };
    let mut job = Job::new(set, options)?;
    let weights = job.weigh(unbounded)?;
    let classifier = match options.board.as_deref().map(Board::find).transpose()? {
        Some(board) => board::train_to_fit(&job, &board, options.dim)?
            .ok_or_else(|| board::too_large(&job, &board))?,
        // Wider classes gain too little to be worth a larger board.
        None => board::train_to_fit(
            &job,
            &Board::find(USUAL_BOARDS[0])?,
            Some(unbounded.dim.get()),
        )?
        .map_or_else(|| job.train(unbounded), Ok)?,
    };
    let columns = Columns {
        weights,
        ..set.columns.clone()
    };
    Ok(ClassifierDesign::new(
        classifier,
        set.labels.clone(),
        columns,
        Hardware::default(),
    ))
}

/// The name of the smallest usual board that has room for `classifier`, if any has.
pub fn smallest_board(classifier: &Classifier) -> Option<&'static str> {
    let holds = |name: &&str| Board::find(name).is_ok_and(|board| board::holds(&board, classifier));
    USUAL_BOARDS.into_iter().find(holds)
}

/// How large a model may be.
#[derive(Clone, Copy)]
struct Size {
    dim: Dim,
    /// The most, unless the options give the bits.
    class_bits: u8,
}

/// Training, all but the model's size decided.
struct Job<'a> {
    set: &'a TrainingSet,
    options: &'a ModelOptions,
    input: Input,
    /// The training rows, after any weights.
    samples: Cow<'a, Samples>,
    labels: Vec<usize>,
    /// The classes that the model has room for.
    capacity: usize,
}

impl<'a> Job<'a> {
    fn new(set: &'a TrainingSet, options: &'a ModelOptions) -> Result<Self> {
        check_classes(set, options)?;
        let classes = set.labels.count();
        let spare = if options.learn { SPARE_CLASSES } else { 0 };
        let capacity = options
            .capacity
            .unwrap_or((classes + spare).min(Classes::MAX_COUNT));
        if capacity < classes {
            return Err(Error::input(format!(
                "`--capacity` is {capacity}, and the data has {classes} classes"
            )));
        }
        let input = match (set.columns.is_text(), options.encoder, options.max_length) {
            (true, None | Some(EncoderKind::Ngram), given) => {
                let longest = set
                    .train
                    .all()
                    .iter()
                    .map(|text| text.len())
                    .max()
                    .unwrap_or(1);
                let usual = longest
                    .next_power_of_two()
                    .clamp(TEXT_BYTES[0], TEXT_BYTES[1]);
                Input::Text {
                    max_length: given.unwrap_or(usual),
                }
            }
            (true, ..) => {
                return Err(Error::input(
                    "the data is text, which only `--encoder ngram` reads",
                ));
            }
            (false, _, Some(_)) => {
                return Err(Error::input(
                    "`--max-length` is for text, and the data is a table",
                ));
            }
            (false, ..) => Input::Features,
        };
        Ok(Self {
            set,
            options,
            input,
            samples: Cow::Borrowed(&set.train),
            labels: set.train.labels().collect(),
            capacity,
        })
    }

    fn settings(&self, size: Size) -> Options {
        let family = |kind: EncoderKind| Choice::Family(kind.into());
        Options {
            dim: size.dim,
            seed: self.options.seed,
            input: self.input,
            encoder: self.options.encoder.map_or(Choice::Any, family),
            method: self.options.trainer.into(),
            class_bits: self.options.class_bits,
            max_class_bits: size.class_bits,
        }
    }

    /// Learns weights for the features and applies them to the samples, if any help.
    fn weigh(&mut self, size: Size) -> Result<Option<FeatureWeights>> {
        if self.options.no_weights {
            return Ok(None);
        }
        let _progress = Progress::waiting("Weighing the features");
        let (samples, classes) = (self.samples.all(), self.set.labels.count());
        let weights = FeatureWeights::learn(&samples, &self.labels, classes, &self.settings(size))?;
        if let Some(weights) = &weights {
            self.samples.to_mut().weigh(weights);
        }
        Ok(weights)
    }

    fn train(&self, size: Size) -> Result<Classifier> {
        let bar = Progress::counting("Training", 1);
        let show = |progress: classifier::Progress| {
            bar.describe(match progress.stage {
                Stage::Choosing => "Choosing the encoder",
                Stage::Fitting => "Fitting the classes",
            });
            bar.set(progress.done, progress.total);
        };
        let (samples, classes) = (self.samples.all(), self.set.labels.count());
        let trained =
            classifier::train(&samples, &self.labels, classes, &self.settings(size), show)?;
        self.with_room(trained.classifier)
    }

    /// An untrained model that takes the memory that a trained one would.
    fn outline(&self, size: Size, encoding: Encoding) -> Result<Classifier> {
        let encoder = Encoder::new(size.dim, self.options.seed, encoding)?;
        self.with_room(Classifier::untrained(
            encoder,
            self.set.labels.count(),
            size.class_bits,
        )?)
    }

    /// An encoder like the one that training is likely to choose.
    fn likely_encoding(&self) -> Encoding {
        match self.input {
            Input::Text { max_length } => Encoding::Ngram(Ngram {
                n: 4,
                max_length,
                blur: 0,
            }),
            Input::Features => Encoding::Projection(Projection {
                gain: 255,
                ..Projection::sign(self.set.columns.bytes(), 128)
            }),
        }
    }

    fn with_room(&self, classifier: Classifier) -> Result<Classifier> {
        if !self.options.learn {
            return Ok(classifier);
        }
        let mut learning = Learning::new(classifier.dim(), classifier.classes().bits);
        learning.counter_bits = self.options.counter_bits.unwrap_or(learning.counter_bits);
        Ok(classifier.with_learning(self.capacity, learning)?)
    }
}

fn check_classes(set: &TrainingSet, options: &ModelOptions) -> Result<()> {
    if set.labels.count() == 1 && !options.learn {
        let label = quoted(set.labels.name(0));
        return Err(Error::input(format!(
            "every row has the label {label}, so there is nothing to tell apart"
        ))
        .help("name the labels with `--label`, or pass `--learn` to add classes later"));
    }
    let sizes = set.class_sizes();
    let few = set
        .labels
        .names()
        .zip(sizes)
        .filter(|&(_, rows)| rows < FEW_ROWS);
    let few = listed(few.map(|(name, rows)| format!("{} ({rows})", quoted(name))));
    if !few.is_empty() {
        console::note(format_args!(
            "classes with hardly any rows to train on: {few}"
        ));
    }
    Ok(())
}
