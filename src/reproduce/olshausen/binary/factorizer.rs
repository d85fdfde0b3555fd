//! Sweeps to factorize, beside the best published rules (Langenegger et al., 2023, and the
//! asymmetric codebook factorizer), and the derived settings on shapes of other kinds.

use kenyon_golden::resonator::PublishedRule;

use super::trials::{Shape, Solver, Trial};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub(crate) const EXPERIMENT: Experiment = Experiment {
    name: "factorizer",
    about: "Sweeps to factorize a binary product, beside Langenegger et al. (2023)",
    data: &[],
    run,
};

/// The stochastic rule's published noise, in deviations of a chance score.
const NOISE: f64 = 3.5 / 16.0;

/// The percentage of bits flipped in the noisy rows.
const FLIPPED: usize = 10;

/// The default rule gets this many times fewer trials in the noisy rows, as each takes longer.
const NOISY_THINNING: usize = 4;

const NON_PRODUCTS: usize = 100;

/// A shape with a published figure.
struct Benchmark {
    dim: usize,
    sizes: &'static [usize],
    published_sweeps: f64,
    published_solved: Option<f64>,
    most_sweeps: f64,
    /// The rerun's threshold in deviations of a chance score. The first is published, and passes
    /// half as many chance scores as the default rule has winners. The others are set to do so too.
    threshold: f64,
    trials: usize,
    reruns: usize,
}

const BENCHMARKS: [Benchmark; 4] = [
    Benchmark {
        dim: 256,
        sizes: &[256; 3],
        published_sweeps: 3312.0,
        published_solved: Some(99.71),
        most_sweeps: 1500.0,
        threshold: 34.8 / 16.0,
        trials: 2000,
        reruns: 100,
    },
    Benchmark {
        dim: 1000,
        sizes: &[1000; 2],
        published_sweeps: 22.5,
        published_solved: None,
        most_sweeps: 11.25,
        threshold: 1.67,
        trials: 2000,
        reruns: 200,
    },
    Benchmark {
        dim: 1500,
        sizes: &[464; 3],
        published_sweeps: 1355.0,
        published_solved: None,
        most_sweeps: 677.5,
        threshold: 2.02,
        trials: 2000,
        reruns: 20,
    },
    Benchmark {
        dim: 2000,
        sizes: &[100; 4],
        published_sweeps: 8658.0,
        published_solved: None,
        most_sweeps: 4329.0,
        threshold: 1.6,
        trials: 1000,
        reruns: 12,
    },
];

/// The dimension, sizes and noise of shapes that the derivation was not fitted to.
const OTHERS: [(usize, &[usize], usize); 7] = [
    (48, &[3, 7], 0),
    (160, &[2, 3, 2, 3, 2, 3], 10),
    (320, &[1, 150, 70], 15),
    (600, &[1200, 45, 6], 10),
    (900, &[12, 40, 9, 25], 20),
    (1200, &[11; 5], 15),
    (8000, &[70; 3], 30),
];

const OTHER_TRIALS: usize = 400;

fn run(context: &Context<'_>) -> Result<Findings> {
    let title = "Three codebooks of 256 codewords at D = 256";
    let mut chart = Chart::new(title, "sweeps", "solved (%)").logarithmic(true, false);
    let mut figures = Vec::new();
    for (index, benchmark) in BENCHMARKS.iter().enumerate() {
        for flipped in [0, FLIPPED] {
            let shape = Shape::new(benchmark.dim, benchmark.sizes, flipped);
            context.progress.describe(format!("Factorizing {shape}"));
            let [ours, rerun] = benchmark.run(&shape)?;
            figures.extend(benchmark.figures(&shape, &ours, &rerun));
            if index == 0 {
                chart = chart
                    .line(format!("default, {flipped}% flipped"), curve(&ours))
                    .line(format!("stochastic, {flipped}% flipped"), curve(&rerun));
            }
        }
    }

    context.progress.describe("Factorizing other shapes");
    let noise = Shape::new(BENCHMARKS[0].dim, BENCHMARKS[0].sizes, 50);
    let trials = noise.trials(Solver::Default, NON_PRODUCTS, None)?;
    let accepted = trials.iter().filter(|trial| trial.answer.solved).count();
    let label = format!("called solved (%), {noise}");
    figures.push(Figure::share(
        label,
        accepted,
        NON_PRODUCTS,
        Target::AtMost(0.0),
    ));
    for (dim, sizes, flipped) in OTHERS {
        let shape = Shape::new(dim, sizes, flipped);
        let trials = shape.trials(Solver::Default, OTHER_TRIALS, None)?;
        figures.push(solved(&shape, &trials, 99.0));
    }
    let pictures = vec![chart.finish("sweeps")?];
    Ok(Findings { figures, pictures })
}

impl Benchmark {
    /// The trials of the default rule, and of the stochastic one.
    fn run(&self, shape: &Shape) -> Result<[Vec<Trial>; 2]> {
        let thinning = if shape.flipped == 0 {
            1
        } else {
            NOISY_THINNING
        };
        let deviation = (self.dim as f64).sqrt();
        let stochastic = Solver::Float(PublishedRule::Stochastic {
            noise: NOISE * deviation,
            threshold: self.threshold * deviation,
            seed: 0,
        });
        // The published limit, at which a search of every product would cost the same.
        let limit = self.sizes[1..].iter().product::<usize>() / self.sizes.len();
        Ok([
            shape.trials(Solver::Default, self.trials / thinning, None)?,
            shape.trials(stochastic, self.reruns, Some(limit as u32))?,
        ])
    }

    fn figures(&self, shape: &Shape, ours: &[Trial], rerun: &[Trial]) -> [Figure; 2] {
        let clean = shape.flipped == 0;
        let rerun_sweeps = sweeps(rerun).iter().sum::<f64>() / rerun.len() as f64;
        let (least, most) = if clean {
            (99.7, self.most_sweeps)
        } else {
            (99.0, rerun_sweeps)
        };
        let label = format!("mean sweeps, {shape}");
        [
            Figure {
                published: self.published_solved.filter(|_| clean),
                ..solved(shape, ours, least).rerun(solved(shape, rerun, least).ours)
            },
            Figure {
                published: clean.then_some(self.published_sweeps),
                ..Figure::mean(label, &sweeps(ours), Target::AtMost(most)).rerun(rerun_sweeps)
            },
        ]
    }
}

fn solved(shape: &Shape, trials: &[Trial], least: f64) -> Figure {
    let hits = trials.iter().filter(|trial| trial.solved()).count();
    Figure::share(
        format!("solved (%), {shape}"),
        hits,
        trials.len(),
        Target::AtLeast(least),
    )
}

fn sweeps(trials: &[Trial]) -> Vec<f64> {
    trials
        .iter()
        .map(|trial| trial.answer.sweeps.into())
        .collect()
}

/// The percentage solved within each number of sweeps.
fn curve(trials: &[Trial]) -> Vec<[f64; 2]> {
    let solved = trials.iter().filter(|trial| trial.solved());
    let mut sweeps: Vec<_> = solved.map(|trial| trial.answer.sweeps).collect();
    sweeps.sort_unstable();
    let point = |(count, sweeps)| {
        [
            f64::from(sweeps),
            100.0 * f64::from(count) / trials.len() as f64,
        ]
    };
    (1..).zip(sweeps).map(point).collect()
}
