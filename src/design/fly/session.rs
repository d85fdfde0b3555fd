//! Rows through a fly, in software or in hardware: what `train`, `learn` and `query` share.

use std::path::Path;

use kenyon_golden::fly::{Answer, Fly, Tag};
use kenyon_rtl::FlyEngine;
use serde::Serialize;

use super::{FlyDesign, Task};
use crate::Result;
use crate::answers::Answers;
use crate::console::{counted, note};
use crate::design::Ask;
use crate::prepare::Sample;
use crate::progress::Progress;
use crate::reproduce::shown;
use crate::score::{Accuracy, Marker};

/// The rows of a file that are answered together.
const BATCH: usize = 1024;

/// A design at work on one file, with what it has learned from it so far.
pub struct Session<'a> {
    design: &'a FlyDesign,
    fly: Fly,
    task: Task,
    learns: bool,
    exact_labels: bool,
    marker: Marker,
    misses: Misses,
    novel_rows: usize,
    /// Lessons whose class had no room, or whose value had to saturate.
    beyond: usize,
}

/// How the answers went, each before its row was learned.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Marks {
    /// Of the classes.
    pub accuracy: Option<Accuracy>,
    /// The root mean square error of the values.
    pub error: Option<f64>,
    /// The error of always answering their mean.
    pub deviation: Option<f64>,
    /// The rows that were called novel.
    pub novel_rows: Option<usize>,
}

/// Running sums of a regression's errors, and of its true values by Welford's method.
#[derive(Default)]
struct Misses {
    rows: f64,
    square_errors: f64,
    mean: f64,
    square_deviations: f64,
}

impl Misses {
    fn add(&mut self, answer: f64, truth: f64) {
        let from_mean = truth - self.mean;
        self.rows += 1.0;
        self.square_errors += (answer - truth).powi(2);
        self.mean += from_mean / self.rows;
        self.square_deviations += from_mean * (truth - self.mean);
    }

    fn root_mean(&self, squares: f64) -> Option<f64> {
        (self.rows > 0.0).then(|| (squares / self.rows).sqrt())
    }
}

impl<'a> Session<'a> {
    /// If it `learns`, it learns each row after answering it, unless the row lacks a needed label.
    pub fn new(design: &'a FlyDesign, file: &Path, learns: bool) -> Self {
        Self {
            design,
            fly: design.fly.clone(),
            task: design.task.clone(),
            learns,
            exact_labels: false,
            marker: Marker::new(file),
            misses: Misses::default(),
            novel_rows: 0,
            beyond: 0,
        }
    }

    /// Says whether labels such as `Fire` and `fire` are different classes.
    pub fn with_exact_labels(self, exact_labels: bool) -> Self {
        Self {
            exact_labels,
            ..self
        }
    }

    /// Answers the next rows.
    pub fn answer(
        &mut self,
        samples: &[Sample<'_>],
        mut hardware: Option<&mut Ask>,
    ) -> Result<Vec<Answer>> {
        let targets = Vec::from_iter(samples.iter().map(|sample| self.target(sample.label)));
        let inputs = Vec::from_iter(
            samples
                .iter()
                .map(|sample| self.design.receptors.respond(sample.bytes)),
        );
        let mut found = Vec::with_capacity(samples.len());
        for run in targets.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let inputs = &inputs[found.len()..][..run.len()];
            let lessons: Option<Vec<usize>> = run.iter().copied().collect();
            found.extend(match (&mut hardware, lessons) {
                (None, None) => self.fly.query_batch(inputs)?,
                (None, Some(targets)) => self.fly.learn_batch(inputs, &targets)?,
                (Some(hardware), lessons) => {
                    let engine = self.design.fly_engine()?;
                    let replies = hardware(&match lessons {
                        None => engine.query_requests(inputs)?,
                        Some(targets) => engine.learn_requests(inputs, &targets)?,
                    })?;
                    let decode = |reply: &Vec<u32>| self.decode(engine, reply);
                    replies.iter().map(decode).collect::<Result<_>>()?
                }
            });
        }
        for (sample, answer) in samples.iter().zip(&found) {
            self.mark(answer, sample.label);
        }
        Ok(found)
    }

    /// Answers all of `samples`, a few at a time, and hands each answer to `take`.
    pub fn answer_all(
        &mut self,
        samples: &[Sample<'_>],
        mut hardware: Option<&mut Ask>,
        mut take: impl FnMut(Answer),
    ) -> Result<()> {
        let doing = if self.learns { "Learning" } else { "Testing" };
        let progress = Progress::counting(doing, samples.len());
        for batch in samples.chunks(BATCH) {
            self.answer(batch, hardware.as_deref_mut())?
                .into_iter()
                .for_each(&mut take);
            progress.advance(batch.len());
        }
        Ok(())
    }

    pub(super) fn write(&self, row: usize, answer: &Answer, answers: &mut Answers) -> Result<()> {
        self.task.write(row, answer, self.fly.read_out(), answers)
    }

    /// The design after these rows. If `hardware` learned them, its state is read back.
    pub fn finish(self, hardware: Option<&mut Ask>) -> Result<FlyDesign> {
        let fly = match hardware {
            None => self.fly,
            Some(hardware) => {
                let engine = self.design.fly_engine()?;
                engine.state(&hardware(&engine.read_requests())?)?
            }
        };
        Ok(self.design.taught(fly, self.task))
    }

    /// How the answers have gone so far.
    pub fn marks(&self) -> Marks {
        Marks {
            accuracy: self.marker.accuracy(),
            error: self.misses.root_mean(self.misses.square_errors),
            deviation: self.misses.root_mean(self.misses.square_deviations),
            novel_rows: matches!(self.task, Task::Novelty { .. }).then_some(self.novel_rows),
        }
    }

    /// Tells the user of labels that could not be taken as they are.
    pub fn note_labels(&self) {
        self.marker.note_unknown();
        let rows = counted(self.beyond, "row", "rows");
        match self.task {
            _ if self.beyond == 0 => {}
            Task::Classify { .. } => note(format_args!(
                "{rows} not learned, as there is no room for more classes; raise `capacity` in the design"
            )),
            _ => note(format_args!(
                "{rows} with a value far outside the design's `range`: saturated"
            )),
        }
    }

    /// What a row with this label teaches, if it is to be learned. A new label takes a free class.
    fn target(&mut self, label: Option<&str>) -> Option<usize> {
        if !self.learns {
            return None;
        }
        match (&mut self.task, self.fly.read_out()) {
            (Task::Classify { labels }, Some(read_out)) => {
                let label = label?;
                let class = labels.find(label, self.exact_labels).or_else(|| {
                    let free = Some(labels.count()).filter(|&free| free < read_out.outputs());
                    free.inspect(|_| labels.push(label))
                });
                self.beyond += usize::from(class.is_none());
                class
            }
            (Task::Regress { range }, Some(read_out)) => {
                let (target, saturated) = range.target(label?.parse().ok()?, read_out);
                self.beyond += usize::from(saturated);
                Some(target)
            }
            _ => Some(0),
        }
    }

    fn decode(&self, engine: &FlyEngine, reply: &[u32]) -> Result<Answer> {
        let (tag, scores) = match self.task {
            Task::Tags => (engine.tag(reply)?, Vec::new()),
            _ => (Tag::default(), engine.scores(reply)?),
        };
        Ok(Answer { tag, scores })
    }

    fn mark(&mut self, answer: &Answer, label: Option<&str>) {
        match (&self.task, self.fly.read_out(), label) {
            (Task::Novelty { threshold }, Some(read_out), _) => {
                self.novel_rows += usize::from(Task::novelty(answer, read_out) > *threshold);
            }
            (Task::Classify { labels }, _, Some(label)) => {
                let class = Task::class(answer, labels).map(|(class, _)| class);
                self.marker.mark(class, label, labels);
            }
            (Task::Regress { range }, Some(read_out), Some(label)) => {
                if let Ok(truth) = label.parse() {
                    self.misses.add(range.value(answer, read_out), truth);
                }
            }
            _ => {}
        }
    }
}

impl Marks {
    /// What there is to say, if anything: a heading and a measure.
    pub fn line(&self) -> Option<(&'static str, String)> {
        let accuracy = self
            .accuracy
            .map(|accuracy| ("Accuracy", accuracy.to_string()));
        let error = self.error.zip(self.deviation).map(|(error, deviation)| {
            let [error, deviation] = [error, deviation].map(shown);
            (
                "Error",
                format!("{error} (root mean square; the mean alone gives {deviation})"),
            )
        });
        let novel = self
            .novel_rows
            .map(|rows| ("Novel", counted(rows, "row", "rows")));
        accuracy.or(error).or(novel)
    }
}
