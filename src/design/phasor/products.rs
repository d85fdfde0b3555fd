//! Designs of plain phasor codebooks: one product in each query, or a sum of several.

use std::ops::Range;
use std::path::Path;

use kenyon_golden::Generator;
use kenyon_golden::phasor::{
    Codebook, PhaseBits, PhasorResonator, PhasorSettings, Precision, explain_away,
};
use kenyon_golden::resonator::{FACTORS, MAX_CODEWORDS};
use kenyon_rtl::{Engine, Hardware};

use super::solver::{Solver, Start};
use super::vectors::{self, Inputs};
use super::{Core, Verdict, settings};
use crate::answers::{Answers, Cell};
use crate::design::resonator::{Source, source};
use crate::design::{Ask, Design, InputOptions, Keys, Queries};
use crate::npy::ComplexRows;
use crate::output::Files;
use crate::{Error, Result};

struct Products {
    core: Core,
    /// The most products in a query.
    most: usize,
    warm: bool,
}

pub fn read(keys: Keys<'_>, hardware: &Hardware) -> Result<Box<dyn Design>> {
    let own = ["codebooks", "sizes", "products", "warm"];
    settings::allow_only(keys, "a design of phasor codebooks", &own)?;
    let (most, warm) = (settings::products(keys, 1)?, keys.flag("warm")?);
    if warm && most > 1 {
        let error = Error::input("a warm start follows one product, not several");
        return Err(keys.blame("warm", error.help("remove `warm` or `products`")));
    }
    let codebooks = codebooks(keys)?;
    let magnitude_bits = if most > 1 {
        Precision::SUPERPOSED_BITS
    } else {
        0
    };
    let derived = PhasorSettings::derive(&codebooks, magnitude_bits)?;
    let core = Core::new(keys, &PhasorResonator::new(codebooks, derived)?, hardware)?;
    Ok(Box::new(Products { core, most, warm }))
}

fn codebooks(keys: Keys<'_>) -> Result<Vec<Codebook>> {
    let (bits, seed) = (
        settings::phase_bits(keys, 2, PhaseBits::USUAL)?,
        settings::seed(keys)?,
    );
    let mut codebooks: Vec<Codebook> = Vec::new();
    match source(keys)? {
        Source::Files(files) => {
            for file in files.list(FACTORS)? {
                let dim = codebooks.first().map(Codebook::dim).or(keys.dim()?);
                let codebook = vectors::codebook(&file.file()?, dim, bits);
                codebooks.push(codebook.map_err(|error| file.blame(error, "named here"))?);
            }
        }
        Source::Sizes(dim, sizes) => {
            for (stream, size) in (0..).zip(sizes.list(FACTORS)?) {
                let (size, mut generator) = (
                    size.integer(1..=MAX_CODEWORDS)?,
                    Generator::stream(seed, stream),
                );
                let codebook = Codebook::random(dim, bits, size, &mut generator);
                codebooks.push(settings::blaming(keys, "sizes", codebook)?);
            }
        }
    }
    Ok(codebooks)
}

impl Design for Products {
    fn describe(&self) -> String {
        match self.most {
            1 => self.core.describe(""),
            most => self
                .core
                .describe(&format!(", for sums of up to {most} products")),
        }
    }

    fn columns(&self) -> Vec<String> {
        match self.most {
            1 => self.core.columns(&[]),
            _ => self.core.columns(&["weight", "unexplained"]),
        }
    }

    fn read_queries(&self, path: &Path, _: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        if self.most > 1 {
            let sums = ComplexRows::read(path, Some(self.core.resonator.dim()))?;
            let rows = 0..sums.count();
            return Ok(Box::new(Sums {
                design: self,
                sums,
                rows,
            }));
        }
        let inputs = Inputs::read(path, &self.core.resonator)?;
        Ok(Box::new(Singles {
            core: &self.core,
            rows: 0..inputs.count(),
            inputs,
            start: Start::new(self.warm),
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
}

struct Singles<'a> {
    core: &'a Core,
    inputs: Inputs,
    rows: Range<usize>,
    start: Start,
}

impl Queries for Singles<'_> {
    fn remaining(&self) -> Option<usize> {
        Some(self.rows.len())
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let rows = Vec::from_iter(self.rows.by_ref().take(most));
        let (mut solver, inputs) = (Solver::new(self.core, hardware)?, &self.inputs);
        let found = solver.factorize_each(&rows, &mut self.start, |&row| inputs.input(row))?;
        for (&row, found) in rows.iter().zip(&found) {
            self.core
                .write(answers, row, found.into(), &found.factors, [])?;
        }
        Ok(rows.len())
    }
}

struct Sums<'a> {
    design: &'a Products,
    sums: ComplexRows,
    rows: Range<usize>,
}

impl Queries for Sums<'_> {
    fn remaining(&self) -> Option<usize> {
        Some(self.rows.len())
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let (core, rows) = (
            &self.design.core,
            Vec::from_iter(self.rows.by_ref().take(most)),
        );
        let (resonator, sums, parts) = (&core.resonator, &self.sums, self.design.most);
        let product = |factors: &[usize]| Ok(resonator.product(factors)?.to_complex());
        let found = Solver::new(core, hardware)?.each(&rows, |&row, solver| {
            let (sum, precision) = (sums.row(row), resonator.precision());
            explain_away(&sum, parts, precision, product, |input| {
                solver.factorize(input)
            })
        })?;
        for (&row, found) in rows.iter().zip(found) {
            let verdict = Verdict {
                solved: !found.parts.is_empty() || found.unexplained == 0.0,
                sweeps: found.sweeps,
            };
            let unexplained = Cell::Decimal((found.unexplained * 1e3).round() / 1e3);
            if found.parts.is_empty() {
                core.write(answers, row, verdict, &[], [Cell::Empty, unexplained])?;
            }
            for part in &found.parts {
                core.write(
                    answers,
                    row,
                    verdict,
                    &part.factors,
                    [weight(part.weight), unexplained],
                )?;
            }
        }
        Ok(rows.len())
    }
}

/// `value` to three digits, whatever its unit. Rounded phases leave no more to be known.
fn weight(value: f64) -> Cell<'static> {
    Cell::Decimal(format!("{value:.2e}").parse().unwrap_or(value))
}
