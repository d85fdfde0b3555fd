//! Any continuous function is nearly linear in the tag.

use std::f64::consts::{PI, TAU};

use kenyon_golden::Generator;
use kenyon_golden::fly::{FlyHash, HashSettings, ReadOut, ReadOutSettings, Receptors};

use super::data::{self, Table};
use super::float;
use super::statistics::{centred, dot, mean, square_distance};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub const EXPERIMENT: Experiment = Experiment {
    name: "approximation",
    about: "Regression on tags: the error falls as cells are added, with k fixed",
    data: &[],
    run,
};

const TRAINING_ROWS: usize = 6000;
const TEST_ROWS: usize = 1000;
const PASSES: usize = 3;
const WINNERS: usize = 32;
const FAN_IN: usize = 8;
const CELLS: [usize; 4] = [64, 256, 1024, 4096];
/// Targets lie in the middle half of the 16-bit weights.
const MIDDLE: f64 = 32_768.0;

fn waves(x: &[f64]) -> f64 {
    (TAU * x[0]).sin() * (TAU * x[1]).cos()
}

/// Friedman's first problem (1991), without its noise. Five of its ten columns have no effect.
fn friedman(x: &[f64]) -> f64 {
    10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4]
}

fn run(_: &Context<'_>) -> Result<Findings> {
    let problem = Problem::new(waves, 2, 24)?;
    let (mut figures, mut ours, mut rerun) = (Vec::new(), Vec::new(), Vec::new());
    let mut with_fewer = problem.linear();
    for cells in CELLS {
        let [error, float_error] = problem.errors(cells, WINNERS)?;
        let label = format!("error / deviation, sin(x) cos(y), k = {WINNERS}, m = {cells}");
        figures.push(Figure::new(label, error, Target::AtMost(with_fewer)).rerun(float_error));
        ours.push([cells as f64, error]);
        rerun.push([cells as f64, float_error]);
        with_fewer = error;
    }
    let table = Problem::new(friedman, 10, 4)?;
    let ([error, float_error], linear) = (table.errors(2048, 64)?, table.linear());
    let label = "error / deviation, Friedman's table, k = 64, m = 2048";
    figures.extend([
        Figure::new(label, error, Target::AtMost(1.1 * float_error)).rerun(float_error),
        Figure::new(
            "the same, beside a linear fit",
            error,
            Target::AtMost(linear),
        )
        .rerun(linear),
    ]);
    let chart = Chart::new(
        "More cells, the same 32 winners",
        "cells",
        "test error / deviation of the function",
    )
    .logarithmic(true, true)
    .line("16-bit weights", ours)
    .line("floating point", rerun);
    let pictures = vec![chart.finish("error")?];
    Ok(Findings { figures, pictures })
}

/// Random points of the unit cube, the test rows last, and a function's centred value at each.
struct Problem {
    points: Table,
    samples: Vec<Vec<u8>>,
    values: Vec<f64>,
}

impl Problem {
    fn new(function: fn(&[f64]) -> f64, columns: usize, receptors: usize) -> Result<Self> {
        let (mut generator, receptors) = (Generator::new(1), Receptors::new(receptors)?);
        let point = |_| (0..columns).map(|_| generator.uniform()).collect();
        let points: Table = (0..TRAINING_ROWS + TEST_ROWS).map(point).collect();
        Ok(Self {
            samples: data::bytes(&points)
                .iter()
                .map(|point| receptors.respond(point))
                .collect(),
            values: centred(&Vec::from_iter(points.iter().map(|point| function(point)))),
            points,
        })
    }

    fn lessons() -> impl Iterator<Item = usize> {
        (0..PASSES).flat_map(|_| 0..TRAINING_ROWS)
    }

    /// The root mean square error on the test rows, over the deviation of their values.
    fn error(&self, predictions: &[f64]) -> f64 {
        let truth = &self.values[TRAINING_ROWS..];
        (square_distance(predictions, truth)
            / square_distance(&vec![mean(truth); TEST_ROWS], truth))
        .sqrt()
    }

    /// Of least mean squares on the tags, in integers and in floating point.
    fn errors(&self, cells: usize, winners: usize) -> Result<[f64; 2]> {
        let settings = HashSettings::new(self.samples[0].len(), cells, FAN_IN, winners);
        let tags = FlyHash::new(settings)?.tag_batch(&self.samples)?;
        let mut read_out = ReadOut::new(ReadOutSettings::regression(1), &settings)?;
        let scale = MIDDLE
            / 2.0
            / self
                .values
                .iter()
                .fold(0.0, |most, value| value.abs().max(most));
        for row in Self::lessons() {
            read_out.learn(
                &tags[row],
                (MIDDLE + scale * self.values[row]).round() as usize,
            )?;
        }
        let predict = |tag| Ok((read_out.value(read_out.scores(tag)?[0]) - MIDDLE) / scale);
        let ours = tags[TRAINING_ROWS..]
            .iter()
            .map(predict)
            .collect::<Result<Vec<_>>>()?;

        let (tags, mut weights) = (
            float::tags(&settings, &data::reals(&self.samples)),
            vec![0.0; cells],
        );
        for row in Self::lessons() {
            let miss = self.values[row] - float::score(&weights, &tags[row]);
            float::update(&mut weights, &tags[row], |weight| weight + miss / 2.0);
        }
        let rerun = Vec::from_iter(
            tags[TRAINING_ROWS..]
                .iter()
                .map(|tag| float::score(&weights, tag)),
        );
        Ok([self.error(&ours), self.error(&rerun)])
    }

    /// The error of the best plane. The columns are independent, so each slope can be found alone.
    fn linear(&self) -> f64 {
        let mut predictions = vec![0.0; TEST_ROWS];
        for index in 0..self.points[0].len() {
            let column = centred(&data::column(&self.points, index));
            let (known, asked) = column.split_at(TRAINING_ROWS);
            let slope = dot(known, &self.values) / dot(known, known);
            (predictions.iter_mut().zip(asked)).for_each(|(sum, value)| *sum += slope * value);
        }
        self.error(&predictions)
    }
}
