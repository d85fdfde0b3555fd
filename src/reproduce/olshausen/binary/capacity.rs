//! Operational capacity (Kent, Frady, Sommer and Olshausen, 2020): the largest M^3 at which 99% of
//! the factors are right after at most 0.001 M^3 sweeps.

use kenyon_golden::resonator::PublishedRule;

use super::trials::{Shape, Solver};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub(crate) const EXPERIMENT: Experiment = Experiment {
    name: "capacity",
    about: "How many products a binary resonator can search, beside Kent et al. (2020)",
    data: &[],
    run,
};

/// Dimensions, and the published codebook size at capacity.
const PUBLISHED: [(usize, usize); 2] = [(1500, 79), (2000, 128)];

/// The percentage of factors that must be right.
const ACCURACY: f64 = 99.0;

/// The classic rule's sizes, as percentages of the published one.
const LADDER: [usize; 9] = [70, 78, 86, 93, 100, 107, 114, 125, 140];

/// The default rule's sizes, as multiples of the classic capacity. The last is 1,000 times the M^3.
const MULTIPLES: [usize; 4] = [1, 2, 4, 10];

const CLASSIC_TRIALS: usize = 300;
const TRIALS: usize = 100;

/// The percentage of bits flipped in the noisy rows.
const FLIPPED: usize = 10;

const CLASSIC: Solver = Solver::Golden(PublishedRule::Classic);
const FLOAT: Solver = Solver::Float(PublishedRule::Classic);

fn run(context: &Context<'_>) -> Result<Findings> {
    let title = "Capacity with three codebooks";
    let mut chart = Chart::new(title, "products", "factors right (%)").logarithmic(true, false);
    let mut figures = Vec::new();
    for (dim, published) in PUBLISHED {
        let measure = |solver, size, flipped, trials| {
            let shape = Shape::new(dim, &[size; 3], flipped);
            context.progress.describe(format!("Factorizing {shape}"));
            accuracy(&shape, solver, trials)
        };
        let curve = |solver, sizes: &[usize], trials| -> Result<Vec<_>> {
            let rung = |&size| Ok((size, measure(solver, size, 0, trials)?));
            sizes.iter().map(rung).collect()
        };

        let sizes = LADDER.map(|percent| published * percent / 100);
        let classic = curve(CLASSIC, &sizes, CLASSIC_TRIALS)?;
        let within = classic.iter().rfind(|(_, accuracy)| accuracy.holds());
        let capacity = within.map_or(0, |&(size, _)| size);
        let (value, tolerance) = (published as f64, 0.15 * published as f64);
        let label = format!("classic rule, M at capacity, D = {dim}");
        figures.push(
            Figure::new(label, capacity as f64, Target::Near { value, tolerance }).published(value),
        );

        let size = capacity.max(published);
        let default = curve(
            Solver::Default,
            &MULTIPLES.map(|times| times * size),
            TRIALS,
        )?;
        for flipped in [0, FLIPPED] {
            let rerun = measure(FLOAT, published, flipped, TRIALS / 2)?.ours;
            figures.push(Figure {
                published: (flipped == 0).then_some(ACCURACY),
                ..measure(Solver::Default, published, flipped, TRIALS)?.rerun(rerun)
            });
        }
        figures.push(measure(Solver::Default, 4 * size, FLIPPED, TRIALS)?);
        figures.extend(default.last().map(|(_, accuracy)| accuracy.clone()));

        for (rule, curve) in [("classic", classic), ("default", default)] {
            let point = |(size, accuracy): (usize, Figure)| [(size as f64).powi(3), accuracy.ours];
            chart = chart.line(
                format!("{rule} rule, D = {dim}"),
                curve.into_iter().map(point),
            );
        }
    }
    let pictures = vec![chart.finish("capacity")?];
    Ok(Findings { figures, pictures })
}

/// The share of factors that are right. A problem's factors mostly fail together, so the interval
/// is that of a share of the problems.
fn accuracy(shape: &Shape, solver: Solver, count: usize) -> Result<Figure> {
    let limit = shape.sizes.iter().product::<usize>() / 1000;
    let trials = shape.trials(solver, count, Some(limit as u32))?;
    let pairs = trials
        .iter()
        .flat_map(|trial| trial.truth.iter().zip(&trial.answer.factors));
    let right = pairs.filter(|(truth, found)| truth == found).count();
    let label = format!("factors right (%), {shape}");
    Ok(Figure {
        ours: 100.0 * right as f64 / (3 * count) as f64,
        ..Figure::share(label, right / 3, count, Target::AtLeast(ACCURACY))
    })
}
