//! `kenyon train`: from a user's data to a classifier design, or a fly.

use std::fmt;
use std::path::PathBuf;

use indicatif::HumanCount;
use kenyon_fpga::Board;
use serde::Serialize;

use super::learn;
use crate::console::{self, Console, counted};
use crate::data::{ReadOptions, quoted};
use crate::design::classifier::{ClassifierDesign, FILE_NAMES};
use crate::design::{Design, fly};
use crate::output::OutputFolder;
use crate::prepare::{ColumnOptions, Split, TrainingSet};
use crate::progress::Progress;
use crate::score::{Accuracy, Confusion, TestSet};
use crate::train::{self, ModelOptions};
use crate::{Error, Result};

/// Train a classifier or a fly on a table or on texts, and write its design
#[derive(clap::Args)]
pub struct Args {
    /// CSV, TSV, ARFF, IDX or .npy, plain or gzipped; a folder with a text file for each class; or -
    pub(super) data: PathBuf,
    /// The folder for the design
    #[arg(long, value_name = "DIR")]
    pub(super) out: PathBuf,
    /// Go on from this stored design with new rows and classes, as `kenyon learn` does
    #[arg(long, value_name = "DESIGN", conflicts_with_all = SET_BY_THE_DESIGN)]
    from: Option<PathBuf>,
    /// What to train [default: a classifier, unless one of the fly's flags is given]
    #[arg(long, value_parser = ["classifier", "fly"])]
    engine: Option<String>,
    /// Labelled rows to measure accuracy on [default: a share of DATA, kept from training]
    #[arg(long, value_name = "DATA")]
    pub(super) test: Option<PathBuf>,
    /// Their labels, if they have a file of their own
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Option<PathBuf>,
    /// The share of each class that is kept for testing; 0 trains on every row
    #[arg(long, value_name = "SHARE", default_value_t = 0.2, conflicts_with = "test", value_parser = share)]
    holdout: f64,
    #[command(flatten)]
    pub(super) columns: ColumnOptions,
    #[command(flatten)]
    pub(super) model: ModelOptions,
    #[command(flatten)]
    pub(super) fly: fly::Settings,
    #[command(flatten)]
    pub(super) reading: ReadOptions,
}

/// The flags, and groups of them, that a stored design has already settled.
const SET_BY_THE_DESIGN: [&str; 6] = [
    "engine",
    "test",
    "holdout",
    "ColumnOptions",
    "ModelOptions",
    "Settings",
];

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    share.ok_or("give a share from 0 to below 1, such as 0.2")
}

/// Who writes a trained design's files. `learn` goes by this name too, so that it can update them.
pub(super) const WRITER: &str = "train";

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        if let Some(design) = self.from {
            return learn::Args::in_software(design, self.data, self.out, self.reading)
                .run(console);
        }
        match (self.engine.as_deref(), self.fly != fly::Settings::default()) {
            (Some("fly"), _) | (None, true) => super::fly::train::run(&self, console),
            (_, true) => Err(Error::input("the fly's flags need `--engine fly`")),
            (_, false) if self.model.capacity.is_some() && !self.model.learn => {
                Err(Error::input("a classifier's `--capacity` needs `--learn`"))
            }
            (_, false) => self.train_classifier(console),
        }
    }

    pub(super) fn split(&self) -> Split {
        match self.test {
            Some(_) => Split::None,
            None => Split::Stratified {
                share: self.holdout,
                seed: self.model.seed,
            },
        }
    }

    pub(super) fn test_reading(&self) -> ReadOptions {
        ReadOptions {
            labels: self.test_labels.clone(),
            ..self.reading.clone()
        }
    }

    pub(super) fn tested_on(&self) -> String {
        match &self.test {
            Some(path) => format!("on {}", path.display()),
            None => "on rows kept from training".into(),
        }
    }

    fn train_classifier(self, console: Console) -> Result<()> {
        let folder = OutputFolder::claim(&self.out, WRITER, &FILE_NAMES)?;
        // A misspelt board is refused before any reading.
        self.model.board.as_deref().map(Board::find).transpose()?;
        let reading = Progress::waiting(format!("Reading {}", self.data.display()));
        let set = TrainingSet::read(&self.data, &self.reading, &self.columns, self.split())?;
        let test = match &self.test {
            Some(path) => TestSet::read(path, &set, &self.test_reading())?,
            None => TestSet::held_out(&set),
        };
        drop(reading);

        let design = train::train(&set, &self.model)?;
        let confusion = test.score(&design)?;
        folder.write(&design.files())?;
        console.report(&Report::new(&self, &set, &design, confusion))
    }
}

#[derive(Serialize)]
struct Report {
    design: String,
    out: String,
    /// The rows of data in DATA, without any that were left out as bad.
    rows: usize,
    train_rows: usize,
    features: usize,
    classes: usize,
    dim: usize,
    encoder: String,
    /// Whether the features have weights.
    weighted: bool,
    class_bits: u8,
    model_bytes: usize,
    #[serde(rename = "test_accuracy")]
    accuracy: Option<Accuracy>,
    #[serde(rename = "baseline_accuracy")]
    baseline: Option<Accuracy>,
    majority_label: String,
    #[serde(flatten)]
    confusion: Confusion,
    #[serde(skip)]
    tested_on: String,
    #[serde(skip)]
    next: String,
}

impl Report {
    fn new(
        args: &Args,
        set: &TrainingSet,
        design: &ClassifierDesign,
        confusion: Confusion,
    ) -> Self {
        let (classifier, sizes) = (design.classifier(), set.class_sizes());
        let majority = (0..sizes.len())
            .rev()
            .max_by_key(|&class| sizes[class])
            .unwrap_or(0);
        let out = args.out.display().to_string();
        let board = (args.model.board.as_deref()).or_else(|| train::smallest_board(classifier));
        let folder = console::quoted(&out);
        Self {
            next: match board {
                Some(board) => format!("kenyon run {folder} --board {}", console::quoted(board)),
                None => format!("kenyon query {folder} DATA"),
            },
            weighted: design.weights().is_some(),
            design: design.describe(),
            out,
            rows: set.train.len() + set.held_out.len(),
            train_rows: set.train.len(),
            features: set.columns.features().count(),
            classes: set.labels.count(),
            dim: classifier.dim().get(),
            encoder: classifier.encoder().encoding().to_string(),
            class_bits: classifier.classes().bits,
            model_bytes: classifier.classes().memory_bits().div_ceil(8),
            accuracy: confusion.accuracy(),
            baseline: confusion.baseline(majority),
            majority_label: set.labels.name(majority).into(),
            confusion,
            tested_on: args.tested_on(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Design        {}", self.design)?;
        let (rows, trained) = (
            counted(self.rows, "row", "rows"),
            HumanCount(self.train_rows as u64),
        );
        writeln!(f, "Data          {rows}, {trained} of them for training")?;
        writeln!(
            f,
            "Size          {} of class vectors",
            counted(self.model_bytes, "byte", "bytes")
        )?;
        if self.weighted {
            writeln!(
                f,
                "Weights       columns that say little about the label count for less; `--no-weights` stops that"
            )?;
        }
        if let (Some(accuracy), Some(baseline)) = (self.accuracy, self.baseline) {
            writeln!(
                f,
                "Accuracy      {accuracy} {}, as the chip computes it",
                self.tested_on
            )?;
            writeln!(
                f,
                "Baseline      {baseline} by always answering {}",
                quoted(&self.majority_label)
            )?;
        } else {
            writeln!(
                f,
                "Accuracy      not measured, as no row was kept for testing"
            )?;
        }
        write!(f, "{}", self.confusion)?;
        writeln!(f, "Wrote         {}; next: {}", self.out, self.next)
    }
}
