//! From prepared samples to a classifier design.

mod board;
mod options;

use kenyon_fpga::Board;
use kenyon_golden::Dim;
use kenyon_golden::classifier::{
    self, Choice, Classes, Classifier, Encoder, Encoding, Input, Learning, Ngram, Options,
    Projection, Stage,
};
use kenyon_rtl::Hardware;

use crate::data::{listed, quoted};
use crate::design::classifier::{ClassifierDesign, SPARE_CLASSES};
use crate::prepare::TrainingSet;
use crate::progress::Progress;
use crate::{Error, Result, console};
pub use options::{EncoderKind, ModelOptions, Trainer};

const TABLE_DIM: usize = 1024;
const TEXT_DIM: usize = 2048;
/// The least and the most room for a text, unless the user says otherwise.
const TEXT_BYTES: [usize; 2] = [1024, 4096];
/// A class with fewer rows than this is pointed out.
const FEW_ROWS: usize = 3;

/// Trains on the training rows of `set`. The same arguments give the same design.
pub fn train(set: &TrainingSet, options: &ModelOptions) -> Result<ClassifierDesign> {
    let job = Job::new(set, options)?;
    let usual = if set.columns.is_text() {
        TEXT_DIM
    } else {
        TABLE_DIM
    };
    let classifier = match options.board.as_deref().map(Board::find).transpose()? {
        Some(board) => board::train_to_fit(&job, &board)?,
        None => job.train(Dim::new(options.dim.unwrap_or(usual))?, options.class_bits)?,
    };
    Ok(ClassifierDesign::new(
        classifier,
        set.labels.clone(),
        set.columns.clone(),
        Hardware::default(),
    ))
}

/// Training, all but the model's size decided.
struct Job<'a> {
    set: &'a TrainingSet,
    options: &'a ModelOptions,
    input: Input,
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
            capacity,
        })
    }

    fn train(&self, dim: Dim, class_bits: Option<u8>) -> Result<Classifier> {
        let options = Options {
            seed: self.options.seed,
            input: self.input,
            encoder: self
                .options
                .encoder
                .map_or(Choice::Any, |kind| Choice::Family(kind.into())),
            method: self.options.trainer.into(),
            class_bits,
            ..Options::new(dim)
        };
        let (samples, labels) = (
            self.set.train.all(),
            self.set.train.labels().collect::<Vec<_>>(),
        );
        let bar = Progress::counting("Training", 1);
        let show = |progress: classifier::Progress| {
            bar.describe(match progress.stage {
                Stage::Choosing => "Choosing the encoder",
                Stage::Fitting => "Fitting the classes",
            });
            bar.set(progress.done, progress.total);
        };
        let trained =
            classifier::train(&samples, &labels, self.set.labels.count(), &options, show)?;
        self.with_room(trained.classifier)
    }

    /// An untrained model that takes the memory that a trained one would.
    fn outline(&self, dim: Dim, encoding: Encoding, class_bits: u8) -> Result<Classifier> {
        let encoder = Encoder::new(dim, self.options.seed, encoding)?;
        self.with_room(Classifier::untrained(
            encoder,
            self.set.labels.count(),
            class_bits,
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
