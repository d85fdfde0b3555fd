//! Fractional power encoding: binding adds numbers, and the phases' distribution sets the kernel.

use kenyon_golden::Dim;
use kenyon_golden::phasor::{FractionalEncoder, KernelShape, PhaseBits};

use super::float::Vector;
use super::{drawing, trials};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Picture, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fractional",
    about: "Numbers as powers of a phasor vector, with four kernels beside the theory",
    data: &[],
    run,
};

const SHAPES: [(KernelShape, &str); 4] = [
    (KernelShape::Sinc, "sinc"),
    (KernelShape::SincSquared, "squared sinc"),
    (KernelShape::Gaussian, "Gaussian"),
    (KernelShape::Laplace, "Laplace"),
];
const DIM: usize = 2048;
const BITS: PhaseBits = PhaseBits::FINE;
const ENCODERS: usize = 40;
const SUMS: usize = 1000;

fn distances() -> impl Iterator<Item = f64> {
    (-16..=16).map(|step| f64::from(step) / 4.0)
}

fn run(_: &Context<'_>) -> Result<Findings> {
    let dim = Dim::new(DIM)?;
    let mut figures = vec![exact_sums(dim)?];
    let mut chart = Chart::new(format!("Kernels at D = {DIM}"), "distance", "similarity");
    let mut planes = Vec::new();
    for (shape, name) in SHAPES {
        figures.push(kernel_error(dim, shape, name)?);
        let curve = (-200..=200).map(|step| f64::from(step) / 50.0);
        chart = chart.line(
            format!("{name}, in theory"),
            curve.map(|x| [x, shape.at(x)]),
        );

        let encoder = FractionalEncoder::new(dim, 2, shape, 1)?;
        let origin = encoder.encode(&[0.0; 2], BITS)?;
        let similarity = |point: [f64; 2]| -> Result<f64> {
            Ok(origin.similarity(&encoder.encode(&point, BITS)?))
        };
        let measured = distances().map(|x| Ok([x, similarity([x, 0.0])?]));
        chart = chart.dots(
            format!("{name}, measured"),
            measured.collect::<Result<Vec<_>>>()?,
        );
        let colour = |point| similarity(point).map(drawing::shade);
        planes.push(drawing::map(format!("{name}, -3 to 3"), 3.0, colour)?);
    }
    let kernels = chart.finish("kernels")?;
    Ok(Findings {
        figures,
        pictures: vec![kernels, Picture::panels("planes", &planes)?],
    })
}

fn exact_sums(dim: Dim) -> Result<Figure> {
    let encoder = FractionalEncoder::new(dim, 1, KernelShape::Sinc, 1)?;
    let exact = trials::run(SUMS, 1, |generator| {
        let [x, y] = [(); 2].map(|()| generator.below(1 << 30) as f64 / 65536.0 - 8192.0);
        let bound = encoder.turns(&[x])?.into_iter().zip(encoder.turns(&[y])?);
        Ok(bound.map(|(a, b)| a + b).eq(encoder.turns(&[x + y])?))
    })?;
    let (label, hits) = (
        "z(x) z(y) = z(x + y) to the bit (%)",
        trials::hits(&exact, |&exact| exact),
    );
    Ok(Figure::share(label, hits, SUMS, Target::AtLeast(100.0)).published(100.0))
}

/// The root-mean-square difference from the theory, beside that of angles that are not cut.
fn kernel_error(dim: Dim, shape: KernelShape, name: &str) -> Result<Figure> {
    let errors = trials::run(ENCODERS, 2, |generator| {
        let encoder = FractionalEncoder::new(dim, 1, shape, generator.next_u64())?;
        let centre = 100.0 * generator.uniform();
        let (cut, uncut) = (
            encoder.encode(&[centre], BITS)?,
            Vector::uncut(encoder.turns(&[centre])?),
        );
        let mut squares = [0.0; 2];
        for x in distances() {
            let ours = cut.similarity(&encoder.encode(&[centre + x], BITS)?);
            let float = uncut.similarity(&Vector::uncut(encoder.turns(&[centre + x])?));
            squares[0] += (ours - shape.at(x)).powi(2);
            squares[1] += (float - shape.at(x)).powi(2);
        }
        Ok(squares.map(|sum| (sum / distances().count() as f64).sqrt()))
    })?;
    // A cosine of frequency w has the variance (1 + K(2x)) / 2 - K(x)^2.
    let variance = |x: f64| ((1.0 + shape.at(2.0 * x)) / 2.0 - shape.at(x).powi(2)) / DIM as f64;
    let theory = trials::mean(&Vec::from_iter(distances().map(variance))).sqrt();
    let (label, target) = (
        format!("RMS error of the {name} kernel"),
        Target::AtMost(1.15 * theory),
    );
    let figure = Figure::mean(label, &trials::column(&errors, 0), target);
    Ok(figure
        .published(theory)
        .rerun(trials::mean(&trials::column(&errors, 1))))
}
