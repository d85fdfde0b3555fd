//! From prepared samples to a fly design.

use std::path::Path;

use kenyon_fpga::Board;
use kenyon_golden::Generator;

use super::board::has_room;
use crate::console::counted;
use crate::design::fly::{FlyDesign, Session, Settings, Span, Task, TaskKind};
use crate::prepare::{Sample, TrainingSet};
use crate::{Error, Result};

/// Settings are chosen on every fifth of at most this many rows, after learning the others.
const CHOOSING_ROWS: usize = 20_000;
const VALIDATION_STEP: usize = 5;
/// Regression goes over its rows until it has had about this many lessons,
const LESSONS: usize = 30_000;
/// but at most this many times.
const MOST_PASSES: usize = 10;
/// The share of the later training rows that a novelty threshold lets through as novel.
const FALSE_ALARMS: f64 = 0.005;
/// More cells always help classes, so for a board they are lowered from here.
const MOST_CELLS: usize = 1 << 15;
const FEWEST_CELLS: usize = 64;

/// Learns the training rows of `set`. What `settings` leaves open is chosen to suit them and `board`.
pub fn train(set: &TrainingSet, settings: &Settings, board: Option<&Board>) -> Result<FlyDesign> {
    if set.columns.is_text() {
        return Err(Error::input("a fly takes tables, not text")
            .help("train a classifier, or make the column a category with `--category COLUMN`"));
    }
    let names = Vec::from_iter(set.labels.names());
    let job = Job {
        set,
        task: task(set, settings)?,
        samples: set.train.named(&names),
    };
    let settings = match board {
        Some(board) => job.fitted(settings, board)?,
        None => settings.clone(),
    };
    let settings = job.best(job.candidates(&settings, board)?)?;
    job.teach(&settings, &job.samples)
}

fn task(set: &TrainingSet, settings: &Settings) -> Result<Task> {
    Ok(match settings.kind() {
        TaskKind::Tags => Task::Tags,
        TaskKind::Novelty => Task::Novelty {
            threshold: settings.threshold.unwrap_or(Task::USUAL_THRESHOLD),
        },
        TaskKind::Count => Task::Count,
        TaskKind::Classify => Task::Classify {
            labels: set.labels.clone(),
        },
        TaskKind::Regress => {
            let values = || {
                set.train
                    .labels()
                    .filter_map(|label| set.labels.name(label).parse().ok())
            };
            let [low, high] = [f64::min, f64::max].map(|pick| values().reduce(pick).unwrap_or(0.0));
            let range = Span::try_from((low, high)).map_err(|_| {
                Error::input(format!("the values to learn run from {low} to {high}"))
                    .help("regression needs values that differ, by less than 1e100")
            })?;
            Task::Regress { range }
        }
    })
}

struct Job<'a> {
    set: &'a TrainingSet,
    task: Task,
    samples: Vec<Sample<'a>>,
}

impl Job<'_> {
    fn blank(&self, settings: &Settings) -> Result<FlyDesign> {
        Ok(FlyDesign::blank(
            settings,
            self.task.clone(),
            self.set.columns.clone(),
        )?)
    }

    fn fits(&self, settings: &Settings, board: &Board) -> Result<bool> {
        Ok((self.blank(settings)?.fly_engine()).is_ok_and(|engine| has_room(board, engine)))
    }

    /// The settings with the most cells that `board` holds, unless the cells are given.
    fn fitted(&self, settings: &Settings, board: &Board) -> Result<Settings> {
        let mut cells = match (settings.cells, settings.kind()) {
            (None, TaskKind::Classify) => MOST_CELLS,
            _ => self.blank(settings)?.fly().hash().settings().cells,
        };
        let fewest = (settings.cells.or(settings.winners))
            .map_or(FEWEST_CELLS, |least| least.max(FEWEST_CELLS));
        loop {
            let sized = Settings {
                cells: Some(cells),
                ..settings.clone()
            };
            if self.fits(&sized, board)? {
                return Ok(sized);
            }
            if cells / 2 < fewest {
                let (cells, name) = (counted(cells, "cell does", "cells do"), board.name());
                return Err(
                    Error::check(format!("{cells} not fit the block RAM of {name}")).help(
                        "take a larger board, or lower `--cells`, `--weight-bits` or `--capacity`",
                    ),
                );
            }
            cells /= 2;
        }
    }

    /// The ways to settle what only the data can decide, the likeliest first.
    fn candidates(&self, settings: &Settings, board: Option<&Board>) -> Result<Vec<Settings>> {
        let (mut candidates, usual) = (vec![settings.clone()], || settings.clone());
        match settings.kind() {
            // Saturation keeps common cells from drowning the telling ones.
            TaskKind::Classify
                if settings
                    .weight_bits
                    .or(settings.step.map(usize::from))
                    .is_none() =>
            {
                for bits in [3, 2, 5, 6, 8] {
                    let other = Settings {
                        weight_bits: Some(bits),
                        ..usual()
                    };
                    if board.map_or(Ok(true), |board| self.fits(&other, board))? {
                        candidates.push(other);
                    }
                }
            }
            TaskKind::Regress if settings.slowdown.is_none() => {
                candidates.extend([0, 1, 3, 4, 5, 6].map(|slowdown| Settings {
                    slowdown: Some(slowdown),
                    ..usual()
                }));
            }
            _ => {}
        }
        Ok(candidates)
    }

    /// The first of the candidates that do best on rows that they have not learned.
    fn best(&self, mut candidates: Vec<Settings>) -> Result<Settings> {
        let (mut lessons, mut checks) = (Vec::new(), Vec::new());
        for (index, &sample) in shuffled(&self.samples, 1)
            .iter()
            .take(CHOOSING_ROWS)
            .enumerate()
        {
            match index % VALIDATION_STEP == VALIDATION_STEP - 1 {
                true => checks.push(sample),
                false => lessons.push(sample),
            }
        }
        let mut best = (0, f64::INFINITY);
        for (index, settings) in candidates
            .iter()
            .enumerate()
            .filter(|_| candidates.len() > 1)
        {
            let design = self.teach(settings, &lessons)?;
            let mut session = Session::new(&design, Path::new(""), false);
            session.answer_all(&checks, None, drop)?;
            let marks = session.marks();
            let loss = marks
                .error
                .or(marks.accuracy.map(|accuracy| -accuracy.share()));
            if let Some(loss) = loss.filter(|&loss| loss < best.1) {
                best = (index, loss);
            }
        }
        Ok(candidates.swap_remove(best.0))
    }

    fn teach(&self, settings: &Settings, samples: &[Sample<'_>]) -> Result<FlyDesign> {
        let blank = self.blank(settings)?;
        let mut session = Session::new(&blank, Path::new(""), true).with_exact_labels(true);
        let mut novelties = Vec::new();
        match (settings.kind(), blank.fly().read_out()) {
            (TaskKind::Regress, _) if settings.habituate.is_none() => {
                let passes = (LESSONS / samples.len()).clamp(1, MOST_PASSES);
                session.answer_all(&shuffled(samples, passes), None, drop)?;
            }
            (TaskKind::Novelty, Some(read_out)) if settings.threshold.is_none() => {
                let note = |answer| novelties.push(Task::novelty(&answer, read_out));
                session.answer_all(samples, None, note)?;
            }
            _ => session.answer_all(samples, None, drop)?,
        }
        let design = session.finish(None)?;
        Ok(match threshold(&mut novelties) {
            Some(threshold) => design.taught(design.fly().clone(), Task::Novelty { threshold }),
            None => design,
        })
    }
}

/// `samples` so many times, each time in another order.
fn shuffled<'s>(samples: &[Sample<'s>], passes: usize) -> Vec<Sample<'s>> {
    let (mut all, mut generator) = (samples.repeat(passes), Generator::new(0));
    all.chunks_mut(samples.len())
        .for_each(|pass| generator.shuffle(pass));
    all
}

/// From the novelty that each row had as it came. In the first half everything was still new.
fn threshold(novelties: &mut [f64]) -> Option<f64> {
    let (_, later) = novelties.split_at_mut(novelties.len() / 2);
    let place = ((1.0 - FALSE_ALARMS) * later.len().checked_sub(1)? as f64) as usize;
    let (_, found, _) = later.select_nth_unstable_by(place, f64::total_cmp);
    Some(found.max(Task::USUAL_THRESHOLD))
}
