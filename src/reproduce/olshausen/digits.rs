//! Handwritten digits at unknown shifts: the class and the shift are the factors.

use kenyon_golden::Dim;
use kenyon_golden::Generator;
use kenyon_golden::phasor::{Image, Object, PhaseBits, Polar, SceneCode};
use rayon::prelude::*;

use super::scene::{DIM, Rerun, SIDE, object};
use super::{drawing, trials};
use crate::Result;
use crate::data::{Cell, Expected, ReadOptions, Row, Rows};
use crate::reproduce::{Context, Experiment, Figure, Findings, Picture, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "digits",
    about: "Class and shift of MNIST digits, beside exhaustive matching",
    data: &[
        "mnist/t10k-images-idx3-ubyte.gz",
        "mnist/t10k-labels-idx1-ubyte.gz",
    ],
    run,
};

const DIGIT_SIDE: usize = 28;
const CLASSES: usize = 10;
/// Every fifth image is held out, and the others make the templates.
const HELD_OUT: usize = 5;
const TRIALS: usize = 1000;
const RERUNS: usize = 100;
/// Handwriting is not centred to the pixel, so a shift this far off along x and y is right.
const SLACK: usize = 2;
/// The percentage points by which the resonator may trail exhaustive matching.
const MARGIN: f64 = 3.0;

struct Digit {
    class: usize,
    pixels: Vec<f32>,
}

fn run(context: &Context<'_>) -> Result<Findings> {
    let (test, train): (Vec<_>, Vec<_>) = (0..)
        .zip(read(context)?)
        .partition(|(row, _)| row % HELD_OUT == 0);
    let mean_of = |class| {
        mean(
            train
                .iter()
                .map(|(_, digit)| digit)
                .filter(|digit| digit.class == class),
        )
    };
    let templates = (0..CLASSES).map(mean_of).collect::<Result<Vec<_>>>()?;
    let (white, dim) = (vec![[1.0; 3]], Dim::new(DIM)?);
    let whitened = SceneCode::new([SIDE; 2], templates.clone(), white.clone(), dim, 1)?;
    let code = SceneCode::unwhitened([SIDE; 2], templates, white, dim, 1)?;
    let (resonator, rerun) = (code.resonator(PhaseBits::USUAL)?, Rerun::new(&whitened));

    let mut generator = Generator::new(2);
    let scenes = test
        .iter()
        .take(TRIALS)
        .map(|(_, digit)| shifted(digit, &mut generator));
    let scenes = scenes.collect::<Result<Vec<_>>>()?;
    let find = |count: usize, find: &(dyn Fn(&Image) -> Result<Object> + Sync)| {
        let pairs = scenes
            .par_iter()
            .take(count)
            .map(|(truth, image)| Ok([*truth, find(image)?]));
        pairs.collect::<Result<Vec<_>>>()
    };
    let ours = find(TRIALS, &|image| {
        let input = Polar::from_complex(&code.encode(image)?, resonator.precision())?;
        Ok(object(&resonator.factorize(&input)?.factors))
    })?;
    let matched = find(TRIALS, &|image| Ok(best_match(code.templates(), image)))?;
    let float = find(RERUNS, &|image| Ok(rerun.analyse(image, 1)?[0]))?;

    let class = |[truth, found]: &[Object; 2]| truth.shape == found.shape;
    let near = |a: usize, b: usize| (a + SIDE + SLACK - b) % SIDE <= 2 * SLACK;
    let shift = |[truth, found]: &[Object; 2]| near(truth.x, found.x) && near(truth.y, found.y);
    let figure =
        |label, right: &dyn Fn(&[Object; 2]) -> bool, others: &[[Object; 2]], margin: f64| {
            let others = trials::percent(others, right);
            Figure::share(
                label,
                trials::hits(&ours, right),
                ours.len(),
                Target::AtLeast(others - margin),
            )
            .rerun(others)
        };
    let both = |pair: &[Object; 2]| class(pair) && shift(pair);
    let figures = vec![
        figure(
            "class right (%), beside exhaustive matching",
            &class,
            &matched,
            MARGIN,
        ),
        figure(
            "shift right (%), beside exhaustive matching",
            &shift,
            &matched,
            MARGIN,
        ),
        figure(
            "both right (%), beside the published rule",
            &both,
            &float,
            0.0,
        ),
    ];

    let mut panels = Vec::new();
    for ((_, image), [truth, found]) in scenes.iter().zip(&ours).take(6) {
        let caption =
            |Object { shape, x, y, .. }: &Object, what| format!("{what}{shape} at {x}, {y}");
        panels.push(drawing::scene(caption(truth, ""), image));
        panels.push(drawing::scene(
            caption(found, "found: "),
            &code.render(&[*found])?,
        ));
    }
    Ok(Findings {
        figures,
        pictures: vec![Picture::panels("digits", &panels)?],
    })
}

fn read(context: &Context<'_>) -> Result<Vec<Digit>> {
    let path = context.data.join(EXPERIMENT.data[0]);
    let mut rows = Rows::open(&path, &Expected::default(), &ReadOptions::default())?;
    let (mut digits, mut row, count) = (Vec::new(), Row::default(), DIGIT_SIDE * DIGIT_SIDE);
    while rows.read(&mut row)? {
        let number = |column| match rows.spelling.cell(row.field(column)) {
            Cell::Number(number) => Ok(number),
            _ => Err(rows.origin.error("these are not MNIST's images")),
        };
        let pixels = (0..count).map(|column| Ok(number(column)? as f32 / 255.0));
        digits.push(Digit {
            class: number(count)? as usize,
            pixels: pixels.collect::<Result<_>>()?,
        });
    }
    Ok(digits)
}

fn mean<'a>(digits: impl Iterator<Item = &'a Digit>) -> Result<Image<f32>> {
    let digits = Vec::from_iter(digits);
    let pixel =
        |at: usize| digits.iter().map(|digit| digit.pixels[at]).sum::<f32>() / digits.len() as f32;
    Ok(Image::new(
        [DIGIT_SIDE; 2],
        (0..DIGIT_SIDE * DIGIT_SIDE).map(pixel).collect(),
    )?)
}

/// What a scene holds, and the scene: `digit` at a random place.
fn shifted(digit: &Digit, generator: &mut Generator) -> Result<(Object, Image)> {
    let truth = object(&[digit.class, 0, generator.below(SIDE), generator.below(SIDE)]);
    let mut pixels = vec![[0.0; 3]; SIDE * SIDE];
    for (at, &light) in digit.pixels.iter().enumerate() {
        let (x, y) = (truth.x + at % DIGIT_SIDE, truth.y + at / DIGIT_SIDE);
        pixels[y % SIDE * SIDE + x % SIDE] = [light; 3];
    }
    Ok((truth, Image::new([SIDE; 2], pixels)?))
}

/// The template and the shift, of all 25,000, whose pixels have the greatest cosine with `image`.
fn best_match(templates: &[Image<f32>], image: &Image) -> Object {
    let lit = Vec::from_iter(
        image
            .pixels()
            .iter()
            .enumerate()
            .filter(|(_, light)| light[0] > 0.0),
    );
    let mut best = (0.0, [0; 4]);
    for (shape, template) in templates.iter().enumerate() {
        let length = template
            .pixels()
            .iter()
            .map(|ink| ink * ink)
            .sum::<f32>()
            .sqrt();
        let mut dots = vec![0.0; SIDE * SIDE];
        for (at, ink) in template
            .pixels()
            .iter()
            .enumerate()
            .filter(|(_, ink)| **ink > 0.0)
        {
            for &(pixel, light) in &lit {
                let x = (pixel % SIDE + SIDE - at % DIGIT_SIDE) % SIDE;
                let y = (pixel / SIDE + SIDE - at / DIGIT_SIDE) % SIDE;
                dots[y * SIDE + x] += light[0] * ink;
            }
        }
        for (at, dot) in dots.into_iter().enumerate() {
            if dot / length > best.0 {
                best = (dot / length, [shape, 0, at % SIDE, at / SIDE]);
            }
        }
    }
    object(&best.1)
}
