//! Residue numbers, after Kymn and others: range, noise, arithmetic and fractions.

use indicatif::HumanCount;
use kenyon_golden::phasor::{
    Moduli, PhaseBits, PhasorResonator, Phasors, Polar, ResidueSystem, VonMises,
};
use kenyon_golden::{Dim, Distance, Factorization, Generator};

use super::float::{self, Vector};
use super::trials;
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "residue",
    about: "Decoding residue numbers: range, noise and fractions (Kymn et al. 2023)",
    data: &[],
    run,
};

const DIM: usize = 1024;
const BITS: PhaseBits = PhaseBits::USUAL;
const TRIALS: usize = 2000;
const RERUNS: usize = 40;
/// The authors' sweep limit.
const FEW_SWEEPS: u32 = 100;
const DIMS: [usize; 4] = [128, 256, 512, DIM];
/// A range is within reach if at most one of this many numbers is missed.
const RANGE_TRIALS: u64 = 20;
/// The published rule may rest on wrong codewords for a while, so it stops only at this similarity.
const RESEMBLES: f64 = 0.4;
const DIVISIONS: usize = 8;

/// Moduli, the noise's concentration, the published percentage, and the target.
type Case = ([u32; 3], Option<f64>, Option<f64>, f64);

const CASES: [Case; 4] = [
    ([43, 47, 53], None, Some(100.0), 99.0),
    ([97, 101, 103], None, None, 99.0),
    ([19, 23, 29], Some(2.0), Some(80.0), 95.0),
    ([59, 61, 67], Some(2.0), None, 95.0),
];

fn run(context: &Context<'_>) -> Result<Findings> {
    let mut figures = Vec::new();
    for case in CASES {
        figures.extend(decoded(case)?);
    }
    figures.push(arithmetic()?);
    figures.extend([fractions(None)?, fractions(Some(2.0))?]);

    let title = format!("Range with 95% decoded in {FEW_SWEEPS} sweeps");
    let mut chart = Chart::new(title, "dimension", "range").logarithmic(true, true);
    for count in 2..=4 {
        context
            .progress
            .describe(format!("Finding the range of {count} moduli"));
        let curve = |rule| {
            DIMS.map(|dim| Ok([dim as f64, range(dim, count, rule)?]))
                .into_iter()
                .collect::<Result<Vec<_>>>()
        };
        let (ours, float) = (curve(Rule::Ours)?, curve(Rule::Published)?);
        let [reach, rerun] = [&ours, &float].map(|curve| curve[DIMS.len() - 1][1]);
        let mut figure = Figure::new(
            format!("range in {FEW_SWEEPS} sweeps, {count} moduli"),
            reach,
            Target::AtLeast(rerun),
        );
        (figure.published, figure.trials) = (
            (count == 3).then_some(107_113.0),
            Some(RANGE_TRIALS as usize),
        );
        figures.push(figure.rerun(rerun));
        chart = chart.line(format!("{count} moduli, ours"), ours);
        chart = chart.line(format!("{count} moduli, published rule"), float);
    }
    Ok(Findings {
        figures,
        pictures: vec![chart.finish("range")?],
    })
}

#[derive(Clone, Copy)]
enum Rule {
    Ours,
    Published,
}

/// One system, with a decoder for one rule.
struct Bench {
    system: ResidueSystem,
    noise: Option<VonMises>,
    resonator: PhasorResonator,
    /// The published rule's codebooks, if it is the one on trial.
    floats: Option<Vec<Vec<Vector>>>,
}

impl Bench {
    fn new(moduli: &[u32], dim: usize, kappa: Option<f64>, rule: Rule) -> Result<Self> {
        let system = ResidueSystem::new(Moduli::new(moduli)?, Dim::new(dim)?, 1)?;
        let floats = || system.bases().iter().map(float::codebook).collect();
        Ok(Self {
            noise: kappa.map(VonMises::new).transpose()?,
            resonator: system.resonator(BITS)?,
            floats: matches!(rule, Rule::Published).then(floats),
            system,
        })
    }

    fn limited(self, max_sweeps: u32) -> Result<Self> {
        let mut settings = *self.resonator.settings();
        settings.rule.max_sweeps = max_sweeps;
        let resonator = PhasorResonator::new(self.resonator.codebooks().to_vec(), settings)?;
        Ok(Self { resonator, ..self })
    }

    fn any_number(&self, generator: &mut Generator) -> u64 {
        generator.below(self.system.moduli().range() as usize) as u64
    }

    /// The code of `value` with noise, in phases so fine that the published rule loses nothing.
    fn sent(&self, value: f64, generator: &mut Generator) -> Result<Polar> {
        let clean = self.system.encode_fraction(value, PhaseBits::FINEST)?;
        let noisy = self
            .noise
            .as_ref()
            .map(|noise| clean.with_noise(noise, generator));
        Ok(Polar::new(noisy.unwrap_or(clean), 0, |_| 1)?)
    }

    fn factorize(&self, input: &Phasors) -> Result<Factorization> {
        let Some(floats) = &self.floats else {
            return Ok(self.resonator.factorize(&self.resonator.input(input))?);
        };
        let (input, limit) = (
            Vector::from_iter(input.to_complex()),
            self.resonator.settings().rule.max_sweeps,
        );
        let resembles_input = |factors: &[usize]| {
            let codewords = floats
                .iter()
                .zip(factors)
                .map(|(book, &index)| &book[index]);
            let product = codewords
                .skip(1)
                .fold(floats[0][factors[0]].clone(), Vector::bind);
            product.similarity(&input) > RESEMBLES
        };
        let (factors, sweeps) = float::factorize(floats, &input, limit, 1, resembles_input);
        Ok(Factorization {
            solved: true,
            sweeps,
            distance: Distance::default(),
            factors,
        })
    }

    /// The sweeps that a random number took, if it was decoded.
    fn trial(&self, generator: &mut Generator) -> Result<Option<u32>> {
        let number = self.any_number(generator);
        let answer = self.factorize(self.sent(number as f64, generator)?.phasors())?;
        Ok((self.system.decode(&answer)? == Some(number)).then_some(answer.sweeps))
    }
}

fn with_noise(kappa: Option<f64>) -> String {
    kappa.map_or(String::new(), |kappa| format!(", kappa {kappa}"))
}

/// Both rules with our default sweep limit, and with the authors'.
fn decoded((moduli, kappa, published, target): Case) -> Result<[Figure; 2]> {
    let outcomes = |rule, count| {
        let bench = Bench::new(&moduli, DIM, kappa, rule)?;
        trials::run(count, 2, |generator| bench.trial(generator))
    };
    let (ours, reruns) = (
        outcomes(Rule::Ours, TRIALS)?,
        outcomes(Rule::Published, RERUNS)?,
    );
    let name = format!(
        "decoded (%), range {}{}",
        HumanCount(Moduli::new(&moduli)?.range()),
        with_noise(kappa)
    );
    let early = |sweeps: &Option<u32>| sweeps.is_some_and(|sweeps| sweeps <= FEW_SWEEPS);
    let rerun_early = trials::percent(&reruns, early);
    let ever = Figure::share(
        &name,
        trials::hits(&ours, Option::is_some),
        TRIALS,
        Target::AtLeast(target),
    );
    let label = format!("{name}, in {FEW_SWEEPS} sweeps");
    let soon = Figure::share(
        label,
        trials::hits(&ours, early),
        TRIALS,
        Target::AtLeast(rerun_early.min(target)),
    );
    Ok([
        ever.rerun(trials::percent(&reruns, Option::is_some)),
        Figure {
            published,
            ..soon.rerun(rerun_early)
        },
    ])
}

/// `(a + b) * c - a`, done on vectors and then decoded.
fn arithmetic() -> Result<Figure> {
    let bench = Bench::new(&[43, 47, 53], DIM, None, Rule::Ours)?;
    let (system, range) = (&bench.system, bench.system.moduli().range());
    let right = trials::run(TRIALS, 3, |generator| {
        let [a, b, c] = [(); 3].map(|()| bench.any_number(generator));
        let sum = system.add(&system.encode(a)?, &system.encode(b)?)?;
        let outcome = system.subtract(
            &system.multiply(&sum, &system.encode(c)?)?,
            &system.encode(a)?,
        )?;
        let answer = bench.factorize(&outcome.to_phasors(BITS))?;
        Ok(system.decode(&answer)? == Some(((a + b) * c + range - a) % range))
    })?;
    let (label, hits) = (
        "(a + b) c - a right (%), range 107,113",
        trials::hits(&right, |&right| right),
    );
    Ok(Figure::share(label, hits, TRIALS, Target::AtLeast(99.0)))
}

fn fractions(kappa: Option<f64>) -> Result<Figure> {
    let outcomes = |rule, count| {
        let bench = Bench::new(&[19, 23, 29], DIM, kappa, rule)?;
        trials::run(count, 4, |generator| {
            let fraction = generator.below(DIVISIONS) as f64 / DIVISIONS as f64;
            let value = bench.any_number(generator) as f64 + fraction;
            let (sent, factorize) = (bench.sent(value, generator)?, |input: &Polar| {
                bench.factorize(input.phasors())
            });
            let found = bench.system.decode_fraction(&sent, DIVISIONS, factorize)?;
            Ok(found.is_some_and(|found| found.value == value))
        })
    };
    let (ours, reruns) = (
        outcomes(Rule::Ours, TRIALS / 4)?,
        outcomes(Rule::Published, RERUNS)?,
    );
    let label = format!("eighths decoded (%), range 12,673{}", with_noise(kappa));
    let figure = Figure::share(
        label,
        trials::hits(&ours, |&right| right),
        ours.len(),
        Target::AtLeast(95.0),
    );
    Ok(figure.rerun(trials::percent(&reruns, |&right| right)))
}

/// The greatest range of `count` neighbouring primes within reach. They grow by a tenth or more at
/// a time, until two ranges in a row are out of reach.
fn range(dim: usize, count: usize, rule: Rule) -> Result<f64> {
    let is_prime = |n: &u32| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    let (mut least, mut reached, mut failures) =
        (if count == 2 { dim as u32 / 8 } else { 3 }, 0, 0);
    while failures < 2 {
        let primes = Vec::from_iter((least..).filter(is_prime).take(count));
        let bench = Bench::new(&primes, dim, None, rule)?.limited(FEW_SWEEPS)?;
        let mut misses = 0;
        for stream in 0..RANGE_TRIALS {
            if misses < 2 && bench.trial(&mut Generator::stream(5, stream))?.is_none() {
                misses += 1;
            }
        }
        match misses {
            0 | 1 => (reached, failures) = (bench.system.moduli().range(), 0),
            _ => failures += 1,
        }
        least = primes[0] + primes[0] / 10 + 1;
    }
    Ok(reached as f64)
}
