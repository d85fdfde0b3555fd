//! The starter: a model trained on made-up readings from a pump.

use kenyon_golden::Generator;
use tempfile::NamedTempFile;

use super::KIND;
use crate::data::ReadOptions;
use crate::design::FILE_NAME;
use crate::output::Files;
use crate::prepare::{ColumnOptions, Split, TrainingSet};
use crate::train::{self, ModelOptions};
use crate::{Error, Result};

/// Each state's usual temperature and vibration.
const STATES: [(&str, f64, f64); 3] =
    [("fine", 45.0, 2.0), ("hot", 70.0, 2.5), ("worn", 50.0, 5.0)];

pub fn files() -> Result<Files> {
    let mut generator = Generator::new(1);
    let (readings, queries) = (readings(150, &mut generator), readings(12, &mut generator));
    let file = NamedTempFile::new().map_err(Error::input)?;
    std::fs::write(&file, &readings).map_err(|error| Error::writing(file.path(), error))?;
    let columns = ColumnOptions {
        label: Some("state".into()),
        ..Default::default()
    };
    let set = TrainingSet::read(file.path(), &ReadOptions::default(), &columns, Split::None)?;
    let design = train::train(
        &set,
        &ModelOptions {
            dim: Some(512),
            ..Default::default()
        },
    )?;

    let mut files = design.files();
    let commented =
        include_str!("../starters/classifier.toml").replace("{design}\n", &design.text());
    files.add(FILE_NAME, commented);
    files.add("readings.csv", readings);
    files.add(KIND.starter_queries, queries);
    Ok(files)
}

fn readings(rows: usize, generator: &mut Generator) -> String {
    let mut table = String::from("temperature,vibration,current,state\n");
    for (state, temperature, vibration) in STATES.into_iter().cycle().take(rows) {
        let mut about =
            |usual: f64, spread: f64| usual + spread * (generator.uniform() - generator.uniform());
        let (temperature, vibration, current) = (
            about(temperature, 14.0),
            about(vibration, 1.6),
            about(3.0, 0.5),
        );
        table += &format!("{temperature:.1},{vibration:.2},{current:.2},{state}\n");
    }
    table
}
