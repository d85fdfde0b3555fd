//! The starter: the anomaly detector of `examples/anomaly`.

use tempfile::NamedTempFile;

use super::{KIND, Settings, TaskKind};
use crate::data::ReadOptions;
use crate::design::FILE_NAME;
use crate::output::Files;
use crate::prepare::{ColumnOptions, Goal, Split, TrainingSet};
use crate::{Error, Result, train};

const NORMAL: &str = include_str!("../../../examples/anomaly/normal.csv");
const STREAM: &str = include_str!("../../../examples/anomaly/stream.csv");

pub fn files() -> Result<Files> {
    let file = NamedTempFile::new().map_err(Error::input)?;
    std::fs::write(&file, NORMAL).map_err(|error| Error::writing(file.path(), error))?;
    let columns = ColumnOptions {
        ignore: vec!["second".into()],
        goal: Goal::Nothing,
        ..Default::default()
    };
    let set = TrainingSet::read(file.path(), &ReadOptions::default(), &columns, Split::None)?;
    let settings = Settings {
        task: Some(TaskKind::Novelty),
        ..Default::default()
    };
    let design = train::fly::train(&set, &settings, None)?;

    let mut files = design.files();
    let commented = include_str!("../starters/fly.toml").replace("{design}\n", &design.text());
    files.add(FILE_NAME, commented);
    files.add("normal.csv", NORMAL);
    files.add(KIND.starter_queries, STREAM);
    Ok(files)
}
