//! Scene analysis, after Renner and others: coloured letters anywhere on a torus.

use font8x8::legacy::BASIC_LEGACY;
use kenyon_golden::phasor::{Image, Object, PhaseBits, SceneCode};
use kenyon_golden::{Dim, Generator};

use super::float::{self, Vector};
use super::{drawing, trials};
use crate::Result;
use crate::reproduce::{Context, Experiment, Figure, Findings, Picture, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "scene",
    about: "Shape, colour and place of one to three letters (Renner et al. 2024)",
    data: &[],
    run,
};

pub(super) const SIDE: usize = 50;
pub(super) const DIM: usize = 4096;
const PHASE_BITS: usize = 3;
const SCENES: usize = 400;
const RERUNS: usize = 50;
/// The analysis is not told how many objects there are, only that there are no more than this.
const MOST_OBJECTS: usize = 8;
/// The authors' sweeps for each object.
const RERUN_SWEEPS: u32 = 100;

fn run(_: &Context<'_>) -> Result<Findings> {
    let letters = (b'A'..=b'Z').map(letter).collect::<Result<_>>()?;
    let code = SceneCode::new(
        [SIDE; 2],
        letters,
        SceneCode::COLOURS.to_vec(),
        Dim::new(DIM)?,
        1,
    )?;
    let (resonator, rerun) = (
        code.resonator(PhaseBits::new(PHASE_BITS)?)?,
        Rerun::new(&code),
    );
    let analyse = |image: &Image| -> Result<Vec<Object>> {
        let factorize = |input: &_| resonator.factorize(input);
        Ok(code
            .analyse(image, MOST_OBJECTS, resonator.precision(), factorize)?
            .objects)
    };

    let (mut figures, mut all_found, mut all_right) = (Vec::new(), 0, 0);
    for count in 1..=3 {
        let tally =
            |scenes, find: &(dyn Fn(&Image) -> Result<Vec<Object>> + Sync)| -> Result<[usize; 2]> {
                let outcomes = trials::run(scenes, count as u64, |generator| {
                    let objects = random_objects(&code, count, generator);
                    let found = find(&code.render(&objects)?)?;
                    Ok([
                        trials::hits(&objects, |object| found.contains(object)),
                        found.len(),
                    ])
                })?;
                Ok([0, 1].map(|at| outcomes.iter().map(|outcome| outcome[at]).sum()))
            };
        let ([right, found], [float, _]) = (
            tally(SCENES, &analyse)?,
            tally(RERUNS, &|image| rerun.analyse(image, count))?,
        );
        let label = format!("objects fully right (%), {count} in a scene");
        let figure = Figure::share(label, right, count * SCENES, Target::AtLeast(95.0));
        figures.push(figure.rerun(100.0 * float as f64 / (count * RERUNS) as f64));
        (all_found, all_right) = (all_found + found, all_right + right);
    }
    let label = "reported objects that are right (%)";
    figures.push(Figure::share(
        label,
        all_right,
        all_found,
        Target::AtLeast(95.0),
    ));

    let (mut panels, mut generator) = (Vec::new(), Generator::new(4));
    for _ in 0..3 {
        let scene = code.render(&random_objects(&code, 3, &mut generator))?;
        panels.push(drawing::scene("scene", &scene));
        for object in analyse(&scene)? {
            let Object { shape, x, y, .. } = object;
            let caption = format!("found: {} at {x}, {y}", char::from(b'A' + shape as u8));
            panels.push(drawing::scene(caption, &code.render(&[object])?));
        }
    }
    Ok(Findings {
        figures,
        pictures: vec![Picture::panels("parts", &panels)?],
    })
}

/// A glyph of 8 x 8 bits, at twice the size.
fn letter(ascii: u8) -> Result<Image<f32>> {
    let rows = BASIC_LEGACY[usize::from(ascii)];
    let pixels = (0..256).map(|at| f32::from(rows[at / 32] >> (at % 16 / 2) & 1));
    Ok(Image::new([16; 2], pixels.collect())?)
}

fn random_objects(code: &SceneCode, count: usize, generator: &mut Generator) -> Vec<Object> {
    let sizes = [code.templates().len(), code.colours().len(), SIDE, SIDE];
    (0..count)
        .map(|_| object(&sizes.map(|size| generator.below(size))))
        .collect()
}

pub(super) fn object(factors: &[usize]) -> Object {
    Object {
        shape: factors[0],
        colour: factors[1],
        x: factors[2],
        y: factors[3],
    }
}

/// The published rule on the same scene vectors, with the whitened codewords as they are.
pub(super) struct Rerun<'a> {
    code: &'a SceneCode,
    codebooks: Vec<Vec<Vector>>,
}

impl<'a> Rerun<'a> {
    pub fn new(code: &'a SceneCode) -> Self {
        let looks = code
            .looks()
            .map(|vectors| vectors.into_iter().map(Vector::from_iter).collect());
        let places = code.shifts().map(|powers| float::codebook(&powers));
        Self {
            code,
            codebooks: looks.into_iter().chain(places).collect(),
        }
    }

    /// Finds `count` objects, and takes each out of the scene before it looks for the next.
    pub fn analyse(&self, image: &Image, count: usize) -> Result<Vec<Object>> {
        let mut left = Vector::from_iter(self.code.encode(image)?);
        let find = |seed| {
            let found =
                object(&float::factorize(&self.codebooks, &left, RERUN_SWEEPS, seed, |_| true).0);
            let vector = Vector::from_iter(self.code.vector_of(&found)?);
            left.add_weighted(&vector, -left.dot(&vector) / vector.dot(&vector));
            Ok(found)
        };
        (0..count as u64).map(find).collect()
    }
}
