//! `kenyon reproduce`: reruns published experiments.

use std::fmt;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use serde::Serialize;

use crate::console::{Console, counted};
use crate::progress::Progress;
use crate::reproduce::{Context, EXPERIMENTS, Figure};
use crate::{Error, Result};

const ALL: &str = "all";

/// Rerun a published experiment, beside the published figures
#[derive(clap::Args)]
pub struct Args {
    /// The experiment
    #[arg(value_parser = names())]
    name: String,
    /// The folder of data sets, for experiments that need them
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

fn names() -> PossibleValuesParser {
    let experiments = EXPERIMENTS.iter().map(|experiment| PossibleValue::new(experiment.name).help(experiment.about));
    PossibleValuesParser::new(experiments.chain([PossibleValue::new(ALL).help("Every experiment")]))
}

impl Args {
    pub fn run(self, console: Console) -> Result<()> {
        if let Some(folder) = &self.data {
            folder.read_dir().map_err(|error| Error::reading(folder, error))?;
        }
        let mut lines = Vec::new();
        for experiment in EXPERIMENTS.iter().filter(|experiment| self.name == ALL || self.name == experiment.name) {
            let progress = Progress::waiting(format!("Running {}", experiment.name));
            let context = Context { data: self.data.as_deref(), progress: &progress };
            let figures = (experiment.run)(&context)?;
            lines.extend(figures.into_iter().map(|figure| Line::new(experiment.name, figure)));
        }
        let missed = lines.iter().filter(|line| !line.holds).count();
        console.report(&Summary(lines))?;
        match missed {
            0 => Ok(()),
            _ => Err(Error::check(counted(missed, "figure misses its target", "figures miss their targets"))),
        }
    }
}

#[derive(Serialize)]
struct Summary(Vec<Line>);

#[derive(Serialize)]
struct Line {
    name: &'static str,
    figure: String,
    published: Option<f64>,
    ours: f64,
    target: f64,
    condition: String,
    holds: bool,
}

impl Line {
    fn new(name: &'static str, figure: Figure) -> Self {
        Self {
            name,
            published: figure.published,
            ours: figure.ours,
            target: figure.target.value(),
            condition: figure.target.to_string(),
            holds: figure.holds(),
            figure: figure.label,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|line| line.figure.len() + 2).max().unwrap_or(0);
        for lines in self.0.chunk_by(|a, b| a.name == b.name) {
            writeln!(f, "{:<width$}  {:>9}  {:>8}  target", lines[0].name, "published", "ours")?;
            for Line { figure, published, ours, condition, holds, .. } in lines {
                let published = published.map_or("-".into(), |value| format!("{value:.2}"));
                let verdict = if *holds { "holds" } else { "MISSED" };
                let figure = format!("  {figure}");
                writeln!(f, "{figure:<width$}  {published:>9}  {ours:>8.2}  {condition:<14} {verdict}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
