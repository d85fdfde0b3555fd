//! The plane on three axes: more states for each codeword, hexagonal cells, and grid cells.

use kenyon_golden::phasor::{
    HexagonalCode, PhaseBits, Phasors, from_axes, lattice_points, to_axes,
};
use kenyon_golden::{Dim, Generator};

use super::float::Vector;
use super::{drawing, trials};
use crate::Result;
use crate::reproduce::{Context, Experiment, Figure, Findings, Panel, Picture, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "hexagonal",
    about: "The three-axis frame: its states, their Voronoi cells, and grid cells",
    data: &[],
    run,
};

const DIM: usize = 1024;
const BITS: PhaseBits = PhaseBits::FINE;
const MODULI: [u32; 3] = [3, 5, 7];
/// A period so long that the states in question do not wrap onto each other.
const UNWRAPPED: u32 = 64;
/// Two vectors with a greater similarity are one state.
const SAME: f64 = 0.9;
/// The steps along each axis whose Voronoi cells are drawn, and the reach of the drawing.
const CELL_STEPS: u32 = 5;
const CELL_REACH: f64 = 4.6;
const POINTS: usize = 1000;

fn run(_: &Context<'_>) -> Result<Findings> {
    let (dim, mut generator) = (Dim::new(DIM)?, Generator::new(1));
    let open = HexagonalCode::new(UNWRAPPED, dim, &mut generator)?;
    let mut figures = MODULI
        .map(|steps| states(&open, steps))
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    let (figure, cells) = voronoi(&open)?;
    figures.push(figure);

    let mut panels = vec![cells];
    for modulus in MODULI {
        let code = HexagonalCode::new(modulus, dim, &mut generator)?;
        let origin = code.encode([0.0; 2], BITS)?;
        let rate = |point| Ok(origin.similarity(&code.encode(point, BITS)?));
        figures.push(gridness(&code, &rate)?);
        let colour = |point| rate(point).map(drawing::shade);
        panels.push(drawing::map(
            format!("grid cell, modulus {modulus}"),
            8.0,
            colour,
        )?);
    }
    Ok(Findings {
        figures,
        pictures: vec![Picture::panels("cells", &panels)?],
    })
}

fn uncut(code: &HexagonalCode, point: [f64; 2]) -> Vector {
    let steps = to_axes(point).map(|steps| steps / f64::from(code.modulus()));
    let turns = |k: &[i32; 3]| (0..3).map(|axis| f64::from(k[axis]) * steps[axis]).sum();
    Vector::at_turns(code.frequencies().iter().map(turns))
}

/// The different vectors among the products of one of `m` codewords from each axis.
fn states(code: &HexagonalCode, m: u32) -> Result<Figure> {
    fn count<T>(all: impl Iterator<Item = T>, similarity: impl Fn(&T, &T) -> f64) -> f64 {
        let mut seen = Vec::new();
        for vector in all {
            if seen.iter().all(|known| similarity(known, &vector) < SAME) {
                seen.push(vector);
            }
        }
        seen.len() as f64
    }
    let axes = code.codebooks(BITS)?;
    let triples = || (0..m.pow(3)).map(|n| [n % m, n / m % m, n / m / m]);
    let bound = triples().map(|steps| {
        let [a, b, c] = [0, 1, 2].map(|axis| axes[axis].codeword(steps[axis] as usize));
        a.bind(&b).bind(&c)
    });
    let floats = triples().map(|steps| uncut(code, from_axes(steps.map(f64::from))));
    let (label, theory) = (
        format!("states from {} codewords", 3 * m),
        f64::from(3 * m * m - 3 * m + 1),
    );
    let figure = Figure::new(
        label,
        count(bound, Phasors::similarity),
        Target::Near {
            value: theory,
            tolerance: 0.0,
        },
    );
    Ok(figure
        .published(theory)
        .rerun(count(floats, Vector::similarity)))
}

fn best<T>(among: &[T], merit: impl Fn(&T) -> f64) -> usize {
    let merits = among.iter().map(merit).enumerate();
    merits
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(index, _)| index)
}

/// How often a point's most similar state is its nearest, and the map of most similar states.
fn voronoi(code: &HexagonalCode) -> Result<(Figure, Panel)> {
    let steps = Vec::from_iter(lattice_points(CELL_STEPS));
    let centres = Vec::from_iter(steps.iter().map(|steps| from_axes(steps.map(f64::from))));
    let states = centres.iter().map(|&centre| code.encode(centre, BITS));
    let states = states.collect::<Result<Vec<_>, _>>()?;
    let floats = Vec::from_iter(centres.iter().map(|&centre| uncut(code, centre)));
    let decode = |point| -> Result<(usize, f64)> {
        let vector = code.encode(point, BITS)?;
        let state = best(&states, |state| state.similarity(&vector));
        Ok((state, states[state].similarity(&vector)))
    };
    let outcomes = trials::run(POINTS, 2, |generator| {
        let [x, y] = [(); 2].map(|()| 5.0 * generator.uniform() - 2.5);
        let (nearest, float) = (
            best(&centres, |at| -(at[0] - x).hypot(at[1] - y)),
            uncut(code, [x, y]),
        );
        let found = [
            decode([x, y])?.0,
            best(&floats, |state| state.dot(&float).re.into()),
        ];
        Ok(found.map(|state| state == nearest))
    })?;
    let (label, hits) = (
        "points in their nearest state's cell (%)",
        trials::hits(&outcomes, |right| right[0]),
    );
    let figure = Figure::share(label, hits, POINTS, Target::AtLeast(95.0));

    // Neighbouring states differ by one step, so three colours keep all neighbours apart.
    let colour = |point| match decode(point)? {
        (_, ..0.4) => Ok([255; 3]),
        (state, _) => Ok([[0, 114, 178], [230, 159, 0], [0, 158, 115]]
            [steps[state].iter().sum::<u32>() as usize % 3]),
    };
    let cells = drawing::map(
        format!("cells of {} states", states.len()),
        CELL_REACH,
        colour,
    )?;
    Ok((
        figure.rerun(trials::percent(&outcomes, |right| right[1])),
        cells,
    ))
}

/// The grid score of neuroscience: how much better a ring of the map round its centre correlates
/// with itself turned by 60 and 120 degrees than by 30, 90 and 150.
fn gridness(code: &HexagonalCode, rate: &dyn Fn([f64; 2]) -> Result<f64>) -> Result<Figure> {
    const ANGLES: usize = 72;
    let radii = [0.8, 0.9, 1.0, 1.1, 1.2].map(|share| share * f64::from(code.modulus()));
    let points = (0..ANGLES).flat_map(|step| {
        let (sine, cosine) = (std::f64::consts::TAU * step as f64 / ANGLES as f64).sin_cos();
        radii.map(|radius| [radius * cosine, radius * sine])
    });
    let score = |rates: Vec<f64>| {
        let mean = trials::mean(&rates);
        let overlap = |degrees: usize| -> f64 {
            let turned = rates.iter().cycle().skip(degrees * rates.len() / 360);
            rates
                .iter()
                .zip(turned)
                .map(|(a, b)| (a - mean) * (b - mean))
                .sum()
        };
        (overlap(60).min(overlap(120)) - overlap(30).max(overlap(90)).max(overlap(150)))
            / overlap(0)
    };
    let origin = uncut(code, [0.0; 2]);
    let float = score(
        points
            .clone()
            .map(|point| origin.similarity(&uncut(code, point)))
            .collect(),
    );
    let (label, ours) = (
        format!("grid score, modulus {}", code.modulus()),
        score(points.map(rate).collect::<Result<_>>()?),
    );
    Ok(Figure::new(
        label,
        ours,
        Target::Near {
            value: float,
            tolerance: 0.02,
        },
    )
    .rerun(float))
}
