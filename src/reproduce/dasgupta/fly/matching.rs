//! Neurons that compete for fibres find nearly the best matching (Dasgupta and others, 2024).

use kenyon_golden::Generator;
use kenyon_golden::fly::Affinities;
use rayon::prelude::*;

use super::statistics::{exponential, mean};
use crate::Result;
use crate::matching::optimum;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub const EXPERIMENT: Experiment = Experiment {
    name: "matching",
    about: "Neural bipartite matching, as a share of the exact optimum (PNAS 2024)",
    data: &[],
    run,
};

/// The side of the published tables, which the picture leads up to.
const SIDE: usize = 250;
const SMALLER_SIDES: [usize; 3] = [20, 50, 100];
const TRIALS: u64 = 10;
const BUDGET: f64 = 100.0;

type Draw = fn(&mut Generator) -> f64;

const DISTRIBUTIONS: [(&str, Draw, f64); 3] = [
    ("uniform", Generator::uniform, 96.99),
    ("Poisson", poisson, 97.53),
    ("lognormal", |generator| generator.normal().exp(), 98.70),
];

/// With a mean of 1: the arrivals in one unit of time.
fn poisson(generator: &mut Generator) -> f64 {
    let (mut arrivals, mut time) = (0.0, exponential(generator));
    while time < 1.0 {
        (arrivals, time) = (arrivals + 1.0, time + exponential(generator));
    }
    arrivals
}

fn run(_: &Context<'_>) -> Result<Findings> {
    let mut figures = Vec::new();
    let mut chart = Chart::new(
        "Neural matching beside the optimum",
        "neurons, and fibres",
        "share of the optimum (%)",
    );
    for (name, draw, published) in DISTRIBUTIONS {
        let neural = |side, weights: &[f64]| Ok(Affinities::new(side, weights)?.compete(1)?.pairs);
        let ours = shares(SIDE, draw, neural)?;
        let rerun = shares(SIDE, draw, |side, weights| {
            Ok(published_rule(side, weights))
        })?;
        let label = format!("share of the optimum (%), {SIDE} x {SIDE}, {name}");
        let figure = Figure::mean(label, &ours, Target::AtLeast(published));
        figures.push(figure.published(published).rerun(mean(&rerun)));

        let mut points = Vec::new();
        for side in SMALLER_SIDES {
            points.push([side as f64, mean(&shares(side, draw, neural)?)]);
        }
        points.push([SIDE as f64, mean(&ours)]);
        chart = chart
            .line(name, points)
            .dots(format!("{name}, published"), [[SIDE as f64, published]]);
    }
    let pictures = vec![chart.finish("optimum")?];
    Ok(Findings { figures, pictures })
}

/// What `solve` reaches on each of some random tables, whose rows have equal sums.
fn shares(
    side: usize,
    draw: Draw,
    solve: impl Fn(usize, &[f64]) -> Result<Vec<(usize, usize)>> + Sync,
) -> Result<Vec<f64>> {
    let trial = |seed| {
        let mut generator = Generator::new(seed);
        let mut weights = Vec::from_iter((0..side * side).map(|_| draw(&mut generator)));
        for row in weights.chunks_mut(side) {
            let scale = BUDGET / row.iter().sum::<f64>();
            row.iter_mut().for_each(|weight| *weight *= scale);
        }
        let total = |pairs: Vec<(usize, usize)>| -> f64 {
            pairs
                .iter()
                .map(|(row, column)| weights[row * side + column])
                .sum()
        };
        Ok(100.0 * total(solve(side, &weights)?)
            / total(optimum(&Affinities::new(side, &weights)?, 1)))
    };
    (0..TRIALS).into_par_iter().map(trial).collect()
}

/// In floating point. In the end each neuron keeps its strongest edge, then each fibre does.
fn published_rule(side: usize, weights: &[f64]) -> Vec<(usize, usize)> {
    let living = |row: &[f64]| {
        Vec::from_iter(
            row.iter()
                .copied()
                .enumerate()
                .filter(|&(_, weight)| weight > 0.0),
        )
    };
    let mut neurons = Vec::from_iter(weights.chunks(side).map(living));
    for step in 0..10_000 {
        let (rate, mut loads) = (if step < 5000 { 0.001 } else { 0.01 }, vec![0.0; side]);
        (neurons.iter().flatten()).for_each(|&(fibre, weight)| loads[fibre] += weight);
        for edges in &mut neurons {
            let mut lost = BUDGET;
            edges.retain_mut(|(fibre, weight)| {
                *weight = f64::max(*weight - rate * (loads[*fibre] - *weight), 0.0);
                lost -= *weight;
                *weight > 0.0
            });
            let share = lost / edges.len() as f64;
            edges.iter_mut().for_each(|(_, weight)| *weight += share);
        }
    }
    let mut owners = vec![None; side];
    for (neuron, edges) in neurons.iter().enumerate() {
        if let Some(&(fibre, weight)) = edges.iter().max_by(|a, b| a.1.total_cmp(&b.1))
            && owners[fibre].is_none_or(|(_, rival)| weight > rival)
        {
            owners[fibre] = Some((neuron, weight));
        }
    }
    (owners.into_iter().zip(0..))
        .filter_map(|(owner, fibre)| Some((owner?.0, fibre)))
        .collect()
}
