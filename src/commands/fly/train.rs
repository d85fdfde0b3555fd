//! `kenyon train --engine fly`.

use std::fmt;

use indicatif::HumanCount;
use kenyon_fpga::Board;
use serde::Serialize;

use crate::commands::train::{Args, WRITER};
use crate::console::{self, Console, counted};
use crate::design::Design;
use crate::design::fly::{FILE_NAMES, FlyDesign, Marks, Session, Settings, Task};
use crate::output::OutputFolder;
use crate::prepare::{ColumnOptions, Goal, Samples, Split, TrainingSet};
use crate::progress::Progress;
use crate::score::Accuracy;
use crate::train::{self, Trainer};
use crate::{Error, Result};

/// A threshold above this leaves little room to call anything novel.
const HIGH_THRESHOLD: f64 = 0.6;

pub fn run(args: &Args, console: Console) -> Result<()> {
    let settings = settings(args)?;
    let folder = OutputFolder::claim(&args.out, WRITER, &FILE_NAMES)?;
    let board = args.model.board.as_deref().map(Board::find).transpose()?;
    let goal = settings.kind().goal();
    let columns = ColumnOptions {
        goal,
        ..args.columns.clone()
    };
    let split = if goal == Goal::Nothing {
        Split::None
    } else {
        args.split()
    };

    let reading = Progress::waiting(format!("Reading {}", args.data.display()));
    let set = TrainingSet::read(&args.data, &args.reading, &columns, split)?;
    let (test, names) = match &args.test {
        Some(path) => Samples::read(
            path,
            &set.columns,
            usize::MAX,
            goal != Goal::Nothing,
            &args.test_reading(),
        )?,
        None => (
            set.held_out.clone(),
            set.labels.names().map(String::from).collect(),
        ),
    };
    drop(reading);

    let design = train::fly::train(&set, &settings, board.as_ref())?;
    let mut session = Session::new(&design, args.test.as_ref().unwrap_or(&args.data), false);
    session.answer_all(&test.named(&names), None, drop)?;
    session.note_labels();
    let marks = if test.is_empty() {
        Marks::default()
    } else {
        session.marks()
    };
    folder.write(&design.files())?;

    let report = Report::new(args, &set, &design, test.len(), marks);
    if settings.threshold.is_none() && report.threshold > Some(HIGH_THRESHOLD) {
        console::note(
            "the last rows were still novel, so the threshold is high: give more rows, or fewer `--cells`",
        );
    }
    console.report(&report)
}

/// The fly's settings, unless a flag is given that has no meaning for them.
fn settings(args: &Args) -> Result<Settings> {
    let model = &args.model;
    let classifiers = [
        model.dim.map(|_| "dim"),
        model.encoder.map(|_| "encoder"),
        (model.trainer != Trainer::default()).then_some("trainer"),
        model.class_bits.map(|_| "class-bits"),
        model.no_weights.then_some("no-weights"),
        model.max_length.map(|_| "max-length"),
        model.counter_bits.map(|_| "counter-bits"),
    ];
    if let Some(flag) = classifiers.into_iter().flatten().next() {
        return Err(Error::input(format!("`--{flag}` is for classifiers"))
            .help("a fly's size is set by `--cells`, `--winners` and `--weight-bits`"));
    }
    let settings = Settings {
        capacity: model.capacity,
        seed: model.seed,
        ..args.fly.clone()
    };
    match settings.stray().map(|key| key.replace('_', "-")) {
        Some(flag) => Err(Error::input(format!(
            "`--{flag}` means nothing with `--task {}`",
            settings.kind().name()
        ))),
        None => Ok(settings),
    }
}

#[derive(Serialize)]
struct Report {
    design: String,
    out: String,
    task: &'static str,
    rows: usize,
    train_rows: usize,
    features: usize,
    classes: usize,
    cells: usize,
    model_bytes: usize,
    threshold: Option<f64>,
    test_rows: usize,
    test_accuracy: Option<Accuracy>,
    test_error: Option<f64>,
    baseline_error: Option<f64>,
    test_novel_rows: Option<usize>,
    #[serde(skip)]
    marks: Marks,
    #[serde(skip)]
    tested_on: String,
}

impl Report {
    fn new(
        args: &Args,
        set: &TrainingSet,
        design: &FlyDesign,
        test_rows: usize,
        marks: Marks,
    ) -> Self {
        let read_out = design.fly().read_out();
        let bits = read_out.map_or(0, |stage| {
            stage.weights().len() * stage.settings().weight_bits
        });
        Self {
            design: design.describe(),
            out: args.out.display().to_string(),
            task: design.task().kind().name(),
            rows: set.train.len() + set.held_out.len(),
            train_rows: set.train.len(),
            features: set.columns.features().count(),
            classes: design.task().classes(),
            cells: design.fly().hash().settings().cells,
            model_bytes: bits.div_ceil(8),
            threshold: match design.task() {
                Task::Novelty { threshold } => Some(*threshold),
                _ => None,
            },
            test_rows,
            test_accuracy: marks.accuracy,
            test_error: marks.error,
            baseline_error: marks.deviation,
            test_novel_rows: marks.novel_rows,
            marks,
            tested_on: args.tested_on(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, trained) = (
            counted(self.rows, "row", "rows"),
            HumanCount(self.train_rows as u64),
        );
        writeln!(f, "Design        {}", self.design)?;
        writeln!(f, "Data          {rows}, {trained} of them for training")?;
        if self.model_bytes > 0 {
            writeln!(
                f,
                "Size          {} of weights",
                counted(self.model_bytes, "byte", "bytes")
            )?;
        }
        if let Some(threshold) = self.threshold {
            writeln!(
                f,
                "Threshold     a novelty above {threshold} is called novel"
            )?;
        }
        if let Some((heading, measure)) = self.marks.line() {
            writeln!(
                f,
                "{heading:<14}{measure} {}, as the chip computes it",
                self.tested_on
            )?;
        }
        let folder = console::quoted(&self.out);
        writeln!(
            f,
            "Wrote         {}; next: kenyon query {folder} DATA",
            self.out
        )
    }
}
