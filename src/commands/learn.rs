//! `kenyon learn`: teaches a design labelled rows, one at a time, as its chip would learn them.

use std::any::Any;
use std::fmt;
use std::path::{Path, PathBuf};

use kenyon_golden::classifier::{Answer, Classifier};
use serde::Serialize;

use super::train::WRITER;
use crate::back_end::{On, OnFlags, Running};
use crate::console::{Console, counted};
use crate::data::{ReadOptions, listed, quoted};
use crate::design::classifier::{ClassifierDesign, FILE_NAMES};
use crate::design::{Design, StoredDesign};
use crate::output::OutputFolder;
use crate::prepare::Labels;
use crate::progress::Progress;
use crate::score::Accuracy;
use crate::{Error, Result};

/// The rows that are taught together.
const BATCH: usize = 64;

/// Teach more rows to a fly, or to a classifier with `learn = true`; new labels add classes
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The rows, which are taught in their order
    pub(super) data: PathBuf,
    /// The folder for the design after learning, which may be the design's own
    #[arg(long, value_name = "DIR")]
    pub(super) out: PathBuf,
    #[command(flatten)]
    pub(super) on: OnFlags,
    /// Labels such as `Fire` and `fire`, or `2` and `2.0`, are different classes
    #[arg(long)]
    pub(super) exact_labels: bool,
    #[command(flatten)]
    pub(super) reading: ReadOptions,
}

/// A model after its lessons, and its answer to each sample before that sample's lesson.
type Taught = (Classifier, Vec<Option<Answer>>);

impl Args {
    pub(super) fn in_software(
        design: PathBuf,
        data: PathBuf,
        out: PathBuf,
        reading: ReadOptions,
    ) -> Self {
        Self {
            design,
            data,
            out,
            on: OnFlags::default(),
            exact_labels: false,
            reading,
        }
    }

    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        if let Some(fly) = (stored.design() as &dyn Any).downcast_ref() {
            return super::fly::learn::run(&self, fly, console);
        }
        let design = (stored.design() as &dyn Any).downcast_ref::<ClassifierDesign>();
        let design = design.filter(|design| design.classifier().classes().learning.is_some());
        let design = design.ok_or_else(|| {
            Error::input(format!("{} does not learn", stored.path().display()))
                .help("train a fly, or a classifier with `--learn`, or set `learn = true` in one")
        })?;
        let folder = OutputFolder::claim(&self.out, WRITER, &FILE_NAMES)?;
        let (samples, names) = design.read_samples(&self.data, true, &self.reading)?;
        let (labels, classes) = extend(design, &names, self.exact_labels, &self.data)?;
        let truth: Vec<usize> = samples.labels().map(|label| classes[label]).collect();

        let (classifier, answers) = match self.on.or(On::Golden)? {
            On::Golden => in_software(design, &samples.all(), &truth)?,
            on => in_hardware(&stored, &on, design, &samples.all(), &truth)?,
        };
        let mut accuracy_before = Accuracy::default();
        for (answer, &class) in answers.iter().zip(&truth) {
            accuracy_before.add(answer.is_some_and(|answer| answer.label == class));
        }
        let new_labels = labels
            .names()
            .skip(design.labels().count())
            .map(String::from)
            .collect();
        let taught = design.taught(classifier, labels);
        folder.write(&taught.files())?;
        console.report(&Report {
            design: taught.describe(),
            out: self.out.display().to_string(),
            rows: samples.len(),
            classes: taught.labels().count(),
            new_labels,
            accuracy_before,
        })
    }
}

/// The design's labels and the new ones among `names`, and the class of each of `names`.
fn extend(
    design: &ClassifierDesign,
    names: &[String],
    exact: bool,
    data: &Path,
) -> Result<(Labels, Vec<usize>)> {
    let (mut labels, mut classes) = (design.labels().clone(), Vec::new());
    for name in names {
        classes.push(labels.find(name, exact).unwrap_or_else(|| {
            labels.push(name);
            labels.count() - 1
        }));
    }
    let (known, capacity) = (
        design.labels().count(),
        design.classifier().classes().count(),
    );
    if labels.count() > capacity {
        let (new, room) = (
            listed(labels.names().skip(known).map(quoted)),
            capacity - known,
        );
        return Err(Error::input(format!(
            "{}: the design has room for {room} more classes, and these are new: {new}",
            data.display()
        ))
        .help(format!("set `capacity = {}` in the design", labels.count())));
    }
    Ok((labels, classes))
}

fn in_software(design: &ClassifierDesign, samples: &[&[u8]], classes: &[usize]) -> Result<Taught> {
    let progress = Progress::counting("Learning", samples.len());
    let (mut classifier, mut answers) = (design.classifier().clone(), Vec::new());
    for (samples, classes) in samples.chunks(BATCH).zip(classes.chunks(BATCH)) {
        let lessons = classifier.learn_batch(samples, classes)?;
        answers.extend(lessons.iter().map(|lesson| lesson.answer));
        progress.advance(samples.len());
    }
    Ok((classifier, answers))
}

/// The hardware learns, and its state is then read back.
fn in_hardware(
    stored: &StoredDesign,
    on: &On,
    design: &ClassifierDesign,
    samples: &[&[u8]],
    classes: &[usize],
) -> Result<Taught> {
    let mut hardware = Running::start(stored.engine()?, on, &[])?;
    let (engine, mut answers) = (design.classifier_engine()?, Vec::new());
    let progress = Progress::counting("Learning", samples.len());
    for (samples, classes) in samples.chunks(BATCH).zip(classes.chunks(BATCH)) {
        for reply in hardware.ask(&engine.learn_requests(samples, classes)?)? {
            answers.push(engine.answer(&reply)?);
        }
        progress.advance(samples.len());
    }
    let state = engine.classes(&hardware.ask(&engine.read_requests())?)?;
    Ok((
        Classifier::new(design.classifier().encoder().clone(), state)?,
        answers,
    ))
}

#[derive(Serialize)]
struct Report {
    design: String,
    out: String,
    rows: usize,
    classes: usize,
    new_labels: Vec<String>,
    /// Of the answer to each row just before it was taught.
    accuracy_before: Accuracy,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Design        {}", self.design)?;
        writeln!(f, "Taught        {}", counted(self.rows, "row", "rows"))?;
        if !self.new_labels.is_empty() {
            writeln!(
                f,
                "New classes   {}",
                listed(self.new_labels.iter().map(|label| quoted(label)))
            )?;
        }
        writeln!(
            f,
            "Accuracy      {} just before each row's lesson",
            self.accuracy_before
        )?;
        writeln!(f, "Wrote         {}", self.out)
    }
}
