//! Clean-up by attractor dynamics: how much of a noisy codeword comes back.

use kenyon_golden::phasor::{Attractor, Codebook, PhaseBits, VonMises};
use kenyon_golden::{Dim, Generator};

use super::float::{self, Vector};
use super::trials;
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "attractor",
    about: "Recovery of a phasor codeword from noise, by Noest's attractor network",
    data: &[],
    run,
};

const DIM: usize = 1024;
const CODEWORDS: usize = 20;
const BITS: PhaseBits = PhaseBits::FINE;
const STEPS: usize = 5;
const TRIALS: usize = 100;
/// Concentrations of the noise. The last three have figures.
const KAPPAS: [f64; 7] = [0.03, 0.06, 0.12, 0.18, 0.25, 0.5, 2.0];
const SERIES: [&str; 4] = [
    "noisy input",
    "published rule, 6 bits",
    "published rule, float",
    "one winner, 6 bits",
];

fn run(_: &Context<'_>) -> Result<Findings> {
    let codebook = Codebook::random(Dim::new(DIM)?, BITS, CODEWORDS, &mut Generator::new(1))?;
    let outcomes = KAPPAS.map(|kappa| similarities(&codebook, kappa));
    let outcomes = outcomes.into_iter().collect::<Result<Vec<_>>>()?;

    let mut figures = Vec::new();
    for (kappa, outcomes) in KAPPAS.iter().zip(&outcomes).skip(KAPPAS.len() - 3) {
        let [ours, float, winner] = [1, 2, 3].map(|series| trials::column(outcomes, series));
        let float = trials::mean(&float);
        let label = |rule| format!("similarity after clean-up, kappa {kappa}, {rule}");
        let as_float = Target::Near {
            value: float,
            tolerance: 0.02,
        };
        figures.push(Figure::mean(label("published rule"), &ours, as_float).rerun(float));
        figures
            .push(Figure::mean(label("one winner"), &winner, Target::AtLeast(float)).rerun(float));
    }
    let title = format!("{CODEWORDS} codewords at D = {DIM}, after {STEPS} steps");
    let mut chart = Chart::new(
        title,
        "kappa (less is noisier)",
        "similarity to the codeword",
    )
    .logarithmic(true, false);
    for (series, label) in SERIES.into_iter().enumerate() {
        let means = outcomes
            .iter()
            .map(|outcomes| trials::mean(&trials::column(outcomes, series)));
        let points = KAPPAS.into_iter().zip(means).map(<[f64; 2]>::from);
        chart = if series == 2 {
            chart.dots(label, points)
        } else {
            chart.line(label, points)
        };
    }
    Ok(Findings {
        figures,
        pictures: vec![chart.finish("recovery")?],
    })
}

/// For each trial, the similarity of each of [`SERIES`] to the codeword that was sent.
fn similarities(codebook: &Codebook, kappa: f64) -> Result<Vec<[f64; 4]>> {
    let (noise, all) = (VonMises::new(kappa)?, Attractor::new(codebook));
    let one = all.clone().with_winners(1)?;
    let floats = Vec::from_iter(
        codebook
            .codewords()
            .map(|word| Vector::from_iter(word.to_complex())),
    );
    trials::run(TRIALS, 2, |generator| {
        let index = generator.below(CODEWORDS);
        let clean = codebook.codeword(index);
        let noisy = clean.with_noise(&noise, generator);
        let step = |state, _| float::clean_up(&floats, &state).0;
        let float = (0..STEPS).fold(Vector::from_iter(noisy.to_complex()), step);
        Ok([
            noisy.similarity(&clean),
            all.settle(&noisy, STEPS)?.similarity(&clean),
            float.similarity(&floats[index]),
            one.settle(&noisy, STEPS)?.similarity(&clean),
        ])
    })
}
