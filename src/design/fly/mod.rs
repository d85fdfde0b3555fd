//! Fly designs: rows of a table to tags, novelty, counts, classes or values.

mod queries;
mod reading;
mod session;
mod settings;
mod starter;
mod task;
mod writing;

use std::cell::OnceCell;
use std::path::Path;

use kenyon_golden::fly::{Fly, Receptors};
use kenyon_integration::Vocabulary;
use kenyon_rtl::{Engine, FlyEngine, Hardware};

use super::{Design, EngineKind, InputOptions, Queries};
use crate::Result;
use crate::console::counted;
use crate::prepare::Columns;
pub use session::{Marks, Session};
pub use settings::{Settings, TaskKind};
pub use task::{Span, Task};
pub use writing::FILE_NAMES;

pub(super) const KIND: EngineKind = EngineKind {
    name: "fly",
    keys: &[
        "task",
        "inputs",
        "receptors",
        "cells",
        "fan_in",
        "winners",
        "competition",
        "seed",
        "habituation",
        "levels",
        "weights",
        "weight_bits",
        "keep",
        "recovery",
        "threshold",
        "rank",
        "labels",
        "capacity",
        "step",
        "decay",
        "range",
        "slowdown",
        "columns",
        "missing",
    ],
    hardware_keys: &["lanes", "stream_bits", "prefix"],
    memory_depends_on: "`cells`, `weight_bits` and `capacity`: \
                        `kenyon train --board` picks cells that fit",
    logic_depends_on: "`lanes` under [hardware]; `competition = \"per_block\"` also takes less",
    read: |keys, hardware| Ok(Box::new(reading::read(keys, hardware)?)),
    starter: starter::files,
    starter_queries: "queries.csv",
};

/// A fly, with all that it takes to put a user's rows through it.
#[derive(Clone)]
pub struct FlyDesign {
    fly: Fly,
    task: Task,
    receptors: Receptors,
    columns: Columns,
    hardware: Hardware,
    engine: OnceCell<Result<FlyEngine, kenyon_rtl::Error>>,
}

impl FlyDesign {
    /// A design that has learned nothing, for samples from `columns`.
    pub fn blank(
        settings: &Settings,
        task: Task,
        columns: Columns,
    ) -> Result<Self, kenyon_golden::Error> {
        let (receptors, fly) = settings.build(columns.bytes(), task.classes())?;
        Ok(Self {
            fly,
            task,
            receptors,
            columns,
            hardware: Hardware::default(),
            engine: OnceCell::new(),
        })
    }

    /// The same design with another state.
    pub fn taught(&self, fly: Fly, task: Task) -> Self {
        Self {
            fly,
            task,
            receptors: self.receptors.clone(),
            columns: self.columns.clone(),
            hardware: self.hardware.clone(),
            engine: OnceCell::new(),
        }
    }

    /// The model.
    pub fn fly(&self) -> &Fly {
        &self.fly
    }

    /// What its scores mean.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// How a table's cells become bytes.
    pub fn table_columns(&self) -> &Columns {
        &self.columns
    }

    /// The hardware.
    pub fn fly_engine(&self) -> Result<&FlyEngine, kenyon_rtl::Error> {
        let make = || FlyEngine::new(self.fly.clone(), &self.hardware);
        self.engine.get_or_init(make).as_ref().map_err(Clone::clone)
    }
}

impl Design for FlyDesign {
    fn describe(&self) -> String {
        let features = counted(self.columns.features().count(), "feature", "features");
        let answer = match &self.task {
            Task::Tags => "tags".into(),
            Task::Novelty { .. } => "novelty".into(),
            Task::Count => "counts".into(),
            Task::Classify { labels } => counted(labels.count(), "class", "classes"),
            Task::Regress { .. } => "a value".into(),
        };
        let hash = self.fly.hash().settings();
        let (winners, cells) = (hash.winners, counted(hash.cells, "cell", "cells"));
        let mut parts = vec![format!("fly: {features} to {answer}, {winners} of {cells}")];
        if let Some(read_out) = self.fly.read_out() {
            parts.push(format!("{}-bit weights", read_out.settings().weight_bits));
            if read_out.outputs() > self.task.classes().max(1) {
                parts.push(format!("room for {} classes", read_out.outputs()));
            }
        }
        parts.extend(self.fly.habituation().map(|_| "habituates".into()));
        parts.join(", ")
    }

    fn columns(&self) -> Vec<String> {
        self.task.columns(self.fly.hash().settings().winners)
    }

    fn read_queries(&self, path: &Path, options: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        Ok(Box::new(queries::Rows::open(self, path, options)?))
    }

    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error> {
        Ok(self.fly_engine()?)
    }

    fn vocabulary(&self) -> Vocabulary {
        let labels = match &self.task {
            Task::Classify { labels } => Some(labels),
            _ => None,
        };
        Vocabulary {
            receptors: Some(self.receptors.clone()),
            score: self
                .fly
                .read_out()
                .and_then(|read_out| self.task.score(read_out)),
            ..self.columns.vocabulary(labels)
        }
    }

    fn unit(&self) -> &'static str {
        "samples"
    }

    fn learns_from_queries(&self) -> bool {
        true
    }
}
