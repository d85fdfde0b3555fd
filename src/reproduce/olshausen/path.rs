//! Path integration, after Kymn and others: bind each step, add noise, clean up.

use kenyon_golden::phasor::{
    Moduli, PathCode, PathIntegrator, PhaseBits, Phasors, Powers, VonMises, to_axes,
};
use kenyon_golden::{Dim, Generator};

use super::float::{self, Vector};
use super::trials;
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Picture, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "path",
    about: "Path integration under phase noise, for 20 and 1,000 steps (Kymn et al. 2024)",
    data: &[],
    run,
};

const MODULI: [u32; 3] = [3, 5, 7];
const DIM: usize = 2000;
const BITS: PhaseBits = PhaseBits::FINE;
const KAPPA: f64 = 2.0;
const STEP: f64 = 0.24;
/// Steps in a path, and paths.
const SHORT: (usize, usize) = (20, 200);
const LONG: (usize, usize) = (1000, 20);
const PUBLISHED: f64 = 0.23;
/// A float state is read out by a search this far round the true position, which only flatters it.
const WINDOW: f64 = 1.5;

type Point = [f64; 2];

fn run(_: &Context<'_>) -> Result<Findings> {
    let dim = Dim::new(DIM)?;
    let code = PathCode::new(Moduli::new(&MODULI)?, dim, PathCode::usual_ticks(dim), 1)?;
    let bench = Bench {
        integrator: PathIntegrator::new(&code, BITS)?,
        code: &code,
        float: FloatCode::new()?,
        noise: VonMises::new(KAPPA)?,
    };
    let errors = |(steps, paths), way| {
        trials::run(paths, steps as u64, |generator| {
            let track = bench.follow(way, steps, steps, generator)?;
            Ok(error(track[track.len() - 1]))
        })
    };
    let mut figures = Vec::new();
    for run @ (steps, _) in [SHORT, LONG] {
        let (ours, [_, rerun, _]) = (
            errors(run, Way::Ours)?,
            median(errors(run, Way::Published)?),
        );
        let figure = median_figure(
            format!("median error after {steps} steps"),
            ours,
            rerun / 2.0,
        );
        figures.push(Figure {
            published: (run == SHORT).then_some(PUBLISHED),
            ..figure.rerun(rerun)
        });
    }
    let label = "median error after 20 steps, with no odometer".into();
    figures.push(
        median_figure(label, errors(SHORT, Way::NoOdometer)?, PUBLISHED).published(PUBLISHED),
    );
    let ([_, lost, _], ours) = (median(errors(SHORT, Way::NoCleanUp)?), figures[0].ours);
    let figure = Figure::new(
        "median error after 20 steps, beside no clean-up",
        ours,
        Target::AtMost(lost / 2.0),
    );
    figures.push(figure.published(1.2).rerun(lost));
    Ok(Findings {
        figures,
        pictures: bench.pictures()?,
    })
}

fn error([truth, found]: [Point; 2]) -> f64 {
    (truth[0] - found[0]).hypot(truth[1] - found[1])
}

/// The median, between the order statistics that bound it with 95% confidence.
fn median(mut samples: Vec<f64>) -> [f64; 3] {
    samples.sort_by(f64::total_cmp);
    let (count, reach) = (
        samples.len(),
        (0.98 * (samples.len() as f64).sqrt()).ceil() as usize,
    );
    let middle = (samples[(count - 1) / 2] + samples[count / 2]) / 2.0;
    [
        samples[count / 2 - reach],
        middle,
        samples[(count - 1) / 2 + reach],
    ]
}

fn median_figure(label: String, errors: Vec<f64>, most: f64) -> Figure {
    let (paths, [low, middle, high]) = (errors.len(), median(errors));
    Figure::new(label, middle, Target::AtMost(most)).within(paths, [low, high])
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Ours,
    /// Ours with each step's own code, so that what is left of a tick is lost at every step.
    NoOdometer,
    Published,
    NoCleanUp,
}

struct Bench<'a> {
    code: &'a PathCode,
    integrator: PathIntegrator<'a>,
    float: FloatCode,
    noise: VonMises,
}

impl Bench<'_> {
    /// The true and the believed position after `every` steps of a random path. Every way draws
    /// the same path and the same noise from `generator`.
    fn follow(
        &self,
        way: Way,
        steps: usize,
        every: usize,
        generator: &mut Generator,
    ) -> Result<Vec<[Point; 2]>> {
        let (mut odometer, mut integrator) = (self.code.odometer(), self.integrator.clone());
        let mut rings = Vec::from_iter(self.float.codebooks.iter().map(|ring| ring[0].clone()));
        let (mut heading, mut truth, mut track) = (
            std::f64::consts::TAU * generator.uniform(),
            [0.0; 2],
            Vec::new(),
        );
        for count in 1..=steps {
            heading += generator.normal();
            let step = [STEP * heading.cos(), STEP * heading.sin()];
            truth = [truth[0] + step[0], truth[1] + step[1]];
            match way {
                Way::Ours | Way::NoOdometer => {
                    let velocity = match way {
                        Way::Ours => odometer.velocity(step, BITS)?,
                        _ => self.exact_velocity(step)?,
                    };
                    integrator.step(&velocity.with_noise(&self.noise, generator))?;
                }
                Way::Published | Way::NoCleanUp => {
                    let noise = Vector::noise(DIM, &self.noise, generator);
                    rings = self
                        .float
                        .advance(rings, step, noise, way == Way::Published);
                }
            }
            if count % every == 0 {
                track.push([
                    truth,
                    match way {
                        Way::Ours | Way::NoOdometer => integrator.position(),
                        Way::Published | Way::NoCleanUp => self.float.position(&rings, truth),
                    },
                ]);
            }
        }
        Ok(track)
    }

    fn exact_velocity(&self, step: Point) -> Result<Phasors> {
        let mut velocity = Phasors::identity(Dim::new(DIM)?, PhaseBits::FINEST);
        for module in self.code.modules() {
            velocity = velocity.bind(&module.encode(step, PhaseBits::FINEST)?);
        }
        Ok(velocity)
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        const EVERY: usize = 10;
        let track = |way, every| self.follow(way, LONG.0, every, &mut Generator::new(1));
        let (ours, float) = (track(Way::Ours, 1)?, track(Way::Published, EVERY)?);
        let sampled = || ours.iter().skip(EVERY - 1).step_by(EVERY);
        let path = Chart::new("1,000 steps with noise of kappa 2", "x", "y")
            .line("true path", ours.iter().map(|pair| pair[0]))
            .dots("published rule, float", float.iter().map(|pair| pair[1]))
            .dots("ours", sampled().map(|pair| pair[1]));
        let at_step =
            |(index, &pair): (usize, &[Point; 2])| [((index + 1) * EVERY) as f64, error(pair)];
        let drift = Chart::new(
            "Error along that path",
            "step",
            "distance from the true position",
        )
        .line("ours", sampled().enumerate().map(at_step))
        .line(
            "published rule, float",
            float.iter().enumerate().map(at_step),
        );
        Ok(vec![path.finish("path")?, drift.finish("drift")?])
    }
}

/// The published code: for each modulus, three rings of roots of unity whose phases sum to 0.
struct FloatCode {
    bases: Vec<Powers>,
    codebooks: Vec<Vec<Vector>>,
    /// Each component's turns for a unit along x, and along y.
    waves: [Vec<f64>; 2],
}

impl FloatCode {
    fn new() -> Result<Self> {
        let (mut generator, mut bases) = (Generator::new(1), Vec::new());
        for modulus in MODULI {
            let [a, b] = [(); 2].map(|()| {
                Vec::from_iter((0..DIM).map(|_| generator.below(modulus as usize) as i32))
            });
            let c = a.iter().zip(&b).map(|(a, b)| -a - b).collect();
            for frequencies in [a, b, c] {
                bases.push(Powers::new(modulus, frequencies)?);
            }
        }
        let waves = [[1.0, 0.0], [0.0, 1.0]].map(|unit| {
            let steps = || bases.iter().zip(to_axes(unit).into_iter().cycle());
            let turns = |at: usize| {
                steps()
                    .map(|(base, steps)| {
                        steps * f64::from(base.frequencies()[at]) / f64::from(base.period())
                    })
                    .sum()
            };
            (0..DIM).map(turns).collect()
        });
        Ok(Self {
            codebooks: bases.iter().map(float::codebook).collect(),
            bases,
            waves,
        })
    }

    /// Moves each ring by `step`, adds `noise` to their product, and cleans that up in one sweep.
    fn advance(
        &self,
        rings: Vec<Vector>,
        step: Point,
        noise: Vector,
        clean_up: bool,
    ) -> Vec<Vector> {
        let velocities = self.bases.iter().zip(to_axes(step).into_iter().cycle());
        let moved = rings
            .into_iter()
            .zip(velocities)
            .map(|(ring, (base, steps))| ring.bind(&Vector::power(base, steps)));
        let mut rings = Vec::from_iter(moved);
        if clean_up {
            float::sweep(
                &self.codebooks,
                &rings.iter().fold(noise, Vector::bind),
                &mut rings,
            );
        } else {
            rings[0] = noise.bind(&rings[0]);
        }
        rings
    }

    /// The point whose code is most like the product of `rings`, on ever finer grids.
    fn position(&self, rings: &[Vector], mut centre: Point) -> Point {
        let product = rings[1..].iter().fold(rings[0].clone(), Vector::bind);
        for (reach, half) in [(WINDOW, 12), (WINDOW / 12.0, 5), (WINDOW / 60.0, 5)] {
            let [across, down] = [0, 1].map(|axis| {
                let places = (-half..=half)
                    .map(|step| centre[axis] + reach * f64::from(step) / f64::from(half));
                Vec::from_iter(places.map(|at| {
                    (
                        at,
                        Vector::at_turns(self.waves[axis].iter().map(|turns| turns * at)),
                    )
                }))
            });
            let mut best = 0.0;
            for (x, along_x) in &across {
                let left = product.clone().unbind(along_x);
                for (y, along_y) in &down {
                    let strength = left.dot(along_y).norm_sqr();
                    if strength > best {
                        (best, centre) = (strength, [*x, *y]);
                    }
                }
            }
        }
        centre
    }
}
