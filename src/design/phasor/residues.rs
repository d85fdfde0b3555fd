//! Designs of residue numbers: the factors are a number's residues.

use std::path::Path;

use kenyon_golden::phasor::{PhaseBits, PhasorResonator, Polar, ResidueSystem, ResidueVector};
use kenyon_rtl::{Engine, Hardware};

use super::solver::{Solver, Start};
use super::table::Table;
use super::vectors::Inputs;
use super::{Core, Verdict, settings};
use crate::answers::{Answers, Cell};
use crate::data::{ReadOptions, quoted};
use crate::design::{Ask, Backlog, Design, InputOptions, Keys, Queries};
use crate::output::Files;
use crate::{Error, Result, npy};

const USUAL_DIM: usize = 1024;
const COLUMNS: &str = "a table has one column, `number`, or three: `a`, `operator` (+, - or *) and `b`; \
                       vectors come as a complex .npy file";

struct Residues {
    core: Core,
    system: ResidueSystem,
    /// The steps in a unit.
    divisions: usize,
    warm: bool,
}

pub fn read(keys: Keys<'_>, hardware: &Hardware) -> Result<Box<dyn Design>> {
    settings::allow_only(
        keys,
        "a residue design",
        &["moduli", "divisions", "warm", "path"],
    )?;
    let divisions = keys.integer("divisions", 1..=ResidueSystem::MAX_DIVISIONS)?;
    let (divisions, warm) = (divisions.unwrap_or(1), keys.flag("warm")?);
    if warm && divisions > 1 {
        let error = Error::input("a warm start follows whole numbers, not fractions");
        return Err(keys.blame("warm", error.help("remove `warm` or `divisions`")));
    }
    let (moduli, dim) = (settings::moduli(keys)?, settings::dim(keys, USUAL_DIM)?);
    let system = ResidueSystem::new(moduli, dim, settings::seed(keys)?);
    let system = settings::blaming(keys, "moduli", system)?;
    let derived = system.resonator(settings::phase_bits(keys, 2, PhaseBits::USUAL)?)?;
    Ok(Box::new(Residues {
        core: Core::new(keys, &derived, hardware)?,
        system,
        divisions,
        warm,
    }))
}

type Operation = fn(
    &ResidueSystem,
    &ResidueVector,
    &ResidueVector,
) -> Result<ResidueVector, kenyon_golden::Error>;

/// A row of a table. An operation is done on the two numbers' vectors.
enum Term {
    Number(f64),
    Outcome(u64, Operation, u64),
}

impl Residues {
    fn read_terms(&self, path: &Path, options: &ReadOptions) -> Result<Vec<(usize, Term)>> {
        let table = Table::open(path, &["number", "a", "operator", "b"], options)?;
        let last = self.system.moduli().range() - 1;
        let advice = format!("give numbers from 0 to {last}");
        match (
            table.columns(["number"]),
            table.columns(["a", "operator", "b"]),
        ) {
            (Some([column]), _) => table.read(&advice, |row| {
                Ok(Term::Number(self.number(
                    row,
                    column,
                    self.divisions > 1,
                )?))
            }),
            (None, Some([a, operator, b])) => table.read("correct it", |row| {
                let whole = |column| self.number(row, column, false).map(|number| number as u64);
                Ok(Term::Outcome(
                    whole(a)?,
                    self.operation(row, operator)?,
                    whole(b)?,
                ))
            }),
            (None, None) => Err(table.wrong_columns(COLUMNS)),
        }
    }

    fn number(&self, row: &Table, column: usize, may_be_fraction: bool) -> Result<f64> {
        let (number, range) = (row.number(column)?, self.system.moduli().range());
        let cause = match number {
            _ if !(0.0..range as f64).contains(&number) => {
                format!("is out of range: the moduli's product is {range}")
            }
            _ if number.fract() == 0.0 || may_be_fraction => return Ok(number),
            _ if self.divisions > 1 => "is not whole, as arithmetic needs".into(),
            _ => "is not whole, and the design has no `divisions` of a unit".into(),
        };
        Err(row.fault(column, format!("{} {cause}", row.text(column))))
    }

    fn operation(&self, row: &Table, column: usize) -> Result<Operation> {
        match row.text(column).as_str() {
            "+" => Ok(ResidueSystem::add),
            "-" | "\u{2212}" => Ok(ResidueSystem::subtract),
            "*" | "x" | "\u{d7}" => match self.system.moduli().check_prime() {
                Ok(()) => Ok(ResidueSystem::multiply),
                Err(error) => Err(row.fault(column, error)),
            },
            other => Err(row.fault(column, format!("{} is not +, - or *", quoted(other)))),
        }
    }
}

impl Design for Residues {
    fn describe(&self) -> String {
        let range = indicatif::HumanCount(self.system.moduli().range());
        self.core.describe(&format!(", for numbers below {range}"))
    }

    fn columns(&self) -> Vec<String> {
        self.core.columns(&["number"])
    }

    fn read_queries(&self, path: &Path, options: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        let (rows, source) = match npy::is_complex(path) {
            true => {
                let inputs = Inputs::read(path, &self.core.resonator)?;
                (Vec::from_iter(0..inputs.count()), Source::Vectors(inputs))
            }
            false => {
                let (rows, terms) = self.read_terms(path, &options.reading)?.into_iter().unzip();
                (rows, Source::Terms(terms))
            }
        };
        Ok(Box::new(Numbers {
            design: self,
            source,
            rows: rows.into_iter().enumerate(),
            start: Start::new(self.warm),
        }))
    }

    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error> {
        Ok(self.core.engine()?)
    }

    fn unit(&self) -> &'static str {
        "numbers"
    }

    fn codebooks(&self) -> Option<Files> {
        Some(self.core.export())
    }
}

enum Source {
    Vectors(Inputs),
    Terms(Vec<Term>),
}

impl Source {
    fn input(
        &self,
        index: usize,
        system: &ResidueSystem,
        resonator: &PhasorResonator,
    ) -> Result<Polar> {
        let bits = resonator.precision().phase();
        let vector = match self {
            Self::Vectors(inputs) => return inputs.input(index),
            Self::Terms(terms) => match terms[index] {
                Term::Number(number) => system.encode_fraction(number, bits)?,
                Term::Outcome(a, operation, b) => {
                    operation(system, &system.encode(a)?, &system.encode(b)?)?.to_phasors(bits)
                }
            },
        };
        Ok(resonator.input(&vector))
    }
}

struct Numbers<'a> {
    design: &'a Residues,
    source: Source,
    /// Each query's index in `source`, and its row in the file, where bad rows count too.
    rows: Backlog<usize>,
    start: Start,
}

impl Queries for Numbers<'_> {
    fn remaining(&self) -> Option<usize> {
        Some(self.rows.len())
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let Residues {
            core,
            system,
            divisions,
            ..
        } = self.design;
        let (indices, rows): (Vec<_>, Vec<_>) = self.rows.by_ref().take(most).unzip();
        let (source, resonator) = (&self.source, &core.resonator);
        let input = |&index: &usize| source.input(index, system, resonator);
        let mut solver = Solver::new(core, hardware)?;
        if *divisions == 1 {
            let found = solver.factorize_each(&indices, &mut self.start, input)?;
            for (&row, found) in rows.iter().zip(&found) {
                let number = system
                    .decode(found)?
                    .map_or(Cell::Empty, |n| Cell::Number(n as i64));
                core.write(answers, row, found.into(), &found.factors, [number])?;
            }
            return Ok(rows.len());
        }
        let found = solver.each(&indices, |index, solver| {
            fraction(system, &input(index)?, *divisions, solver)
        })?;
        for (&row, (verdict, value)) in rows.iter().zip(found) {
            let residues = value.map(|value| system.moduli().residues(value as u64));
            let (residues, number) = (
                residues.transpose()?,
                value.map_or(Cell::Empty, Cell::Decimal),
            );
            core.write(
                answers,
                row,
                verdict,
                &residues.unwrap_or_default(),
                [number],
            )?;
        }
        Ok(rows.len())
    }
}

fn fraction(
    system: &ResidueSystem,
    input: &Polar,
    divisions: usize,
    solver: &mut Solver<'_, '_>,
) -> Result<(Verdict, Option<f64>)> {
    let mut sweeps = 0;
    let found = system.decode_fraction(input, divisions, |input| {
        (solver.factorize(input)).inspect(|answer| sweeps += u64::from(answer.sweeps))
    })?;
    let solved = found.is_some();
    Ok((Verdict { solved, sweeps }, found.map(|found| found.value)))
}
