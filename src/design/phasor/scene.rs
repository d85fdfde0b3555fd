//! Designs that analyse scenes: a query is an image, and the factors are an object's.

use std::ops::Range;
use std::path::Path;

use image::RgbImage;
use kenyon_golden::Dim;
use kenyon_golden::phasor::{Analysis, Image, Object, PhaseBits, SceneCode};
use kenyon_rtl::{Engine, Hardware};
use rayon::prelude::*;

use super::images::{Png, sheet};
use super::palette::Palette;
use super::solver::Solver;
use super::{Core, Verdict, settings};
use crate::answers::{Answers, Cell};
use crate::design::{Ask, Design, InputOptions, Keys, Queries, Value};
use crate::output::Files;
use crate::{Result, console};

const USUAL_DIM: usize = 4096;
const USUAL_OBJECTS: usize = 8;
/// The most scenes in a picture.
const MOST_DRAWN: usize = 32;
/// A shape seldom covers this share of its template, but a wrong background does.
const MOST_INK: f32 = 0.6;

struct Analyser {
    core: Core,
    code: SceneCode,
    shapes: Vec<String>,
    palette: Palette,
    /// The most objects in a scene.
    most: usize,
}

pub fn read(keys: Keys<'_>, hardware: &Hardware) -> Result<Box<dyn Design>> {
    let own = [
        "templates",
        "size",
        "colours",
        "background",
        "whiten",
        "products",
    ];
    settings::allow_only(keys, "a scene design", &own)?;
    let advice = "give a scene's width and height in pixels: `size = [50, 50]`";
    let sides = keys.require("size", advice)?.list(2..=2)?;
    let size = [
        sides[0].integer(SceneCode::SIDES)?,
        sides[1].integer(SceneCode::SIDES)?,
    ];
    let palette = Palette::read(keys)?;

    let folder = keys.require("templates", "name a folder of .png files")?;
    let path = folder.file()?;
    let templates = read_templates(&path, size, &palette);
    let (shapes, templates) = templates.map_err(|error| folder.blame(error, "named here"))?;
    let dim = keys
        .integer("dim", 1..=SceneCode::MAX_DIM)?
        .unwrap_or(USUAL_DIM);
    let colours = palette.colours.clone();
    let whiten = keys.get("whiten").map_or(Ok(true), Value::boolean)?;
    let make = if whiten {
        SceneCode::new
    } else {
        SceneCode::unwhitened
    };
    let code = make(
        size,
        templates,
        colours,
        Dim::new(dim)?,
        settings::seed(keys)?,
    );
    let code = settings::blaming(keys, "templates", code)?;
    let derived = code.resonator(settings::phase_bits(keys, 2, PhaseBits::USUAL)?)?;
    Ok(Box::new(Analyser {
        core: Core::new(keys, &derived, hardware)?,
        code,
        shapes,
        palette,
        most: settings::products(keys, if whiten { USUAL_OBJECTS } else { 1 })?,
    }))
}

/// Each template's name, and each template.
fn read_templates(
    folder: &Path,
    size: [usize; 2],
    palette: &Palette,
) -> Result<(Vec<String>, Vec<Image<f32>>)> {
    let files = Png::read_all(folder)?;
    let templates = files
        .iter()
        .map(|file| file.template(size, palette.background));
    let templates = templates.collect::<Result<Vec<_>>>()?;
    let ink = || templates.iter().flat_map(Image::pixels);
    if ink().sum::<f32>() > MOST_INK * ink().count() as f32 {
        console::note(format_args!(
            "the shapes in {} cover most of their images; \
             they must be drawn on the design's `background`, or on a transparent one",
            folder.display()
        ));
    }
    let name = |file: &Png| {
        file.path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    Ok((files.iter().map(name).collect(), templates))
}

impl Analyser {
    fn write(&self, row: usize, file: &Png, found: &Analysis, answers: &mut Answers) -> Result<()> {
        let verdict = Verdict {
            solved: found.solved,
            sweeps: found.sweeps,
        };
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let image = [Cell::Text(&name)];
        if found.objects.is_empty() {
            let nothing = [Cell::Empty; 4].into_iter().chain(image);
            self.core.write(answers, row, verdict, &[], nothing)?;
        }
        for &Object {
            shape,
            colour,
            x,
            y,
        } in &found.objects
        {
            let names = [&self.shapes[shape], &self.palette.names[colour]];
            let cells =
                (names.map(|name| Cell::Text(name)).into_iter()).chain([x.into(), y.into()]);
            (self.core).write(
                answers,
                row,
                verdict,
                &[shape, colour, x, y],
                cells.chain(image),
            )?;
        }
        Ok(())
    }
}

impl Design for Analyser {
    fn describe(&self) -> String {
        let [width, height] = self.code.size();
        self.core
            .describe(&format!(", for scenes of {width} x {height} pixels"))
    }

    fn columns(&self) -> Vec<String> {
        self.core.columns(&["shape", "colour", "x", "y", "image"])
    }

    fn read_queries(&self, path: &Path, _: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        let (files, size, background) = (
            Png::read_all(path)?,
            self.code.size(),
            self.palette.background,
        );
        let is_astray = |file: &Png| {
            let image = file.scene(size, background)?;
            let lit = image
                .pixels()
                .iter()
                .filter(|light| light.iter().any(|part| part.abs() > 0.5));
            Ok(lit.count() as f32 > MOST_INK * image.pixels().len() as f32)
        };
        // Errors are collected in order, so that the same file is named on every run.
        let astray: Vec<Result<bool>> = files.par_iter().map(is_astray).collect();
        let astray = astray.into_iter().collect::<Result<Vec<_>>>()?;
        if let Some(first) = astray.iter().position(|&astray| astray) {
            let file = files[first].path.display();
            console::note(format_args!(
                "most of {file} is not in the design's `background` colour"
            ));
        }
        Ok(Box::new(Scenes {
            design: self,
            rows: 0..files.len(),
            files,
            drawn: Vec::new(),
        }))
    }

    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error> {
        Ok(self.core.engine()?)
    }

    fn unit(&self) -> &'static str {
        "factorizations"
    }

    fn codebooks(&self) -> Option<Files> {
        Some(self.core.export())
    }

    fn draws(&self) -> bool {
        true
    }
}

struct Scenes<'a> {
    design: &'a Analyser,
    files: Vec<Png>,
    rows: Range<usize>,
    /// The objects of the first scenes.
    drawn: Vec<Vec<Object>>,
}

impl Queries for Scenes<'_> {
    fn remaining(&self) -> Option<usize> {
        Some(self.rows.len())
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let Analyser {
            core,
            code,
            palette,
            most: objects,
            ..
        } = self.design;
        let rows = Vec::from_iter(self.rows.by_ref().take(most));
        let (files, precision) = (&self.files, core.resonator.precision());
        let found = Solver::new(core, hardware)?.each(&rows, |&row, solver| {
            let image = files[row].scene(code.size(), palette.background)?;
            code.analyse(&image, *objects, precision, |input| solver.factorize(input))
        })?;
        for (&row, found) in rows.iter().zip(found) {
            self.design.write(row, &files[row], &found, answers)?;
            self.drawn
                .extend((row < MOST_DRAWN).then_some(found.objects));
        }
        Ok(rows.len())
    }

    /// A row for each scene: the scene, all that was found in it, and each object alone.
    fn picture(&self) -> Result<RgbImage> {
        let (code, background) = (&self.design.code, self.design.palette.background);
        if self.files.len() > MOST_DRAWN {
            console::note(format_args!(
                "the picture shows the first {MOST_DRAWN} scenes"
            ));
        }
        let tiles = |(file, objects): (&Png, &Vec<Object>)| {
            let groups = std::iter::once(&objects[..]).chain(objects.chunks(1));
            let found = groups.map(|group| Ok(code.render(group)?));
            std::iter::once(file.scene(code.size(), background))
                .chain(found)
                .collect()
        };
        let tiles = self.files.iter().zip(&self.drawn).map(tiles);
        Ok(sheet(
            &tiles.collect::<Result<Vec<_>>>()?,
            code.size(),
            background,
        ))
    }
}
