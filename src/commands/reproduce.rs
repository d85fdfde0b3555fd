//! `kenyon reproduce`: reruns published experiments.

use std::fmt;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser};
use serde::Serialize;

use crate::console::{self, Console, counted};
use crate::output::{Files, OutputFolder};
use crate::progress::Progress;
use crate::reproduce::{Context, Experiment, Figure, experiments, shown};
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
    /// The folder for pictures, which gets a folder for each experiment
    #[arg(long, value_name = "DIR", default_value = "build/reproduce")]
    out: PathBuf,
}

fn names() -> PossibleValuesParser {
    let experiments =
        experiments().map(|experiment| PossibleValue::new(experiment.name).help(experiment.about));
    PossibleValuesParser::new(
        experiments.chain([PossibleValue::new(ALL).help("Every experiment that has its data")]),
    )
}

impl Args {
    pub fn run(self, console: Console) -> Result<()> {
        if let Some(folder) = &self.data {
            folder
                .read_dir()
                .map_err(|error| Error::reading(folder, error))?;
        }
        let mut lines = Vec::new();
        for experiment in
            experiments().filter(|experiment| self.name == ALL || self.name == experiment.name)
        {
            match self.missing_data(experiment) {
                None => lines.extend(self.reproduce(experiment)?),
                Some(need) if self.name == ALL => console::note(format!("skipped: {need}")),
                Some(need) => {
                    return Err(Error::input(need)
                        .help("docs/reproductions.md says where each data set is from"));
                }
            }
        }
        let missed = lines.iter().filter(|line| !line.holds).count();
        console.report(&Summary(lines))?;
        match missed {
            0 => Ok(()),
            _ => Err(Error::check(counted(
                missed,
                "figure misses its target",
                "figures miss their targets",
            ))),
        }
    }

    fn missing_data(&self, experiment: &Experiment) -> Option<String> {
        let present = |file: &&str| {
            self.data
                .as_ref()
                .is_some_and(|folder| folder.join(file).exists())
        };
        let missing: Vec<_> = experiment
            .data
            .iter()
            .copied()
            .filter(|file| !present(file))
            .collect();
        let need = || {
            format!(
                "`{}` needs `--data DIR` with {}",
                experiment.name,
                missing.join(", ")
            )
        };
        (!missing.is_empty()).then(need)
    }

    fn reproduce(&self, experiment: &Experiment) -> Result<Vec<Line>> {
        let folder = OutputFolder::claim(&self.out.join(experiment.name), "reproduce", &[])?;
        let progress = Progress::waiting(format!("Running {}", experiment.name));
        let data = self.data.clone().unwrap_or_default();
        let findings = (experiment.run)(&Context {
            data: &data,
            progress: &progress,
        })?;
        if !findings.pictures.is_empty() {
            let mut files = Files::new();
            for picture in findings.pictures {
                files.add(format!("{}.svg", picture.name), picture.svg);
            }
            folder.write(&files)?;
            files.names().for_each(|name| {
                console::status(format!("Drew {}", folder.path().join(name).display()))
            });
        }
        Ok(findings
            .figures
            .into_iter()
            .map(|figure| Line::new(experiment.name, figure))
            .collect())
    }
}

#[derive(Serialize)]
struct Summary(Vec<Line>);

#[derive(Serialize)]
struct Line {
    name: &'static str,
    figure: String,
    published: Option<f64>,
    rerun: Option<f64>,
    ours: f64,
    trials: Option<usize>,
    interval: Option<[f64; 2]>,
    target: f64,
    condition: String,
    holds: bool,
}

impl Line {
    fn new(name: &'static str, figure: Figure) -> Self {
        Self {
            name,
            published: figure.published,
            rerun: figure.rerun,
            ours: figure.ours,
            trials: figure.trials,
            interval: figure.interval,
            target: figure.target.value(),
            condition: figure.target.to_string(),
            holds: figure.holds(),
            figure: figure.label,
        }
    }

    fn cells(&self) -> [String; 8] {
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".into());
        [
            format!("  {}", self.figure),
            or_dash(self.published.map(shown)),
            or_dash(self.rerun.map(shown)),
            shown(self.ours),
            or_dash(self.interval.map(|ends| ends.map(shown).join(" to "))),
            or_dash(self.trials.map(|trials| trials.to_string())),
            self.condition.clone(),
            if self.holds { "holds" } else { "MISSED" }.into(),
        ]
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for lines in self.0.chunk_by(|a, b| a.name == b.name) {
            let heads = [
                lines[0].name,
                "published",
                "rerun",
                "ours",
                "95% interval",
                "trials",
                "target",
                "",
            ];
            let rows: Vec<_> = [heads.map(String::from)]
                .into_iter()
                .chain(lines.iter().map(Line::cells))
                .collect();
            let width = |column: usize| {
                rows.iter()
                    .map(|row| row[column].chars().count())
                    .max()
                    .unwrap_or(0)
            };
            for row in &rows {
                let mut text = format!("{:<1$}", row[0], width(0));
                for (column, cell) in row.iter().enumerate().skip(1) {
                    text += &format!("  {cell:>0$}", width(column));
                }
                writeln!(f, "{}", text.trim_end())?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
