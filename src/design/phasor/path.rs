//! Designs that integrate a path: each query is a step, and the factors are the position.

use std::ops::Range;
use std::path::Path;
use std::vec;

use kenyon_golden::phasor::{Odometer, PathCode, PathIntegrator, PhaseBits, Polar};
use kenyon_rtl::{Engine, Hardware};

use super::solver::Solver;
use super::table::Table;
use super::vectors::Inputs;
use super::{Core, Verdict, settings};
use crate::answers::{Answers, Cell};
use crate::data::ReadOptions;
use crate::design::{Ask, Design, InputOptions, Keys, Queries};
use crate::output::Files;
use crate::{Result, npy};

const USUAL_DIM: usize = 512;
/// With fewer, neighbouring states round to the same phases too often, and the path is lost.
const FEWEST_PHASE_BITS: usize = 5;
const COLUMNS: &str = "a table has the displacement of each step in two columns, `dx` and `dy`; \
                       velocity codes come as a complex .npy file";

struct Integrator {
    core: Core,
    code: PathCode,
}

pub fn read(keys: Keys<'_>, hardware: &Hardware) -> Result<Box<dyn Design>> {
    settings::allow_only(keys, "a path design", &["path", "moduli", "ticks"])?;
    let (moduli, dim) = (settings::moduli(keys)?, settings::dim(keys, USUAL_DIM)?);
    let ticks = keys.integer("ticks", PathCode::TICKS)?;
    let ticks = ticks.map_or(PathCode::usual_ticks(dim), |ticks| ticks as u32);
    let code = PathCode::new(moduli, dim, ticks, settings::seed(keys)?);
    let code = settings::blaming(keys, "moduli", code)?;
    let bits = settings::phase_bits(keys, FEWEST_PHASE_BITS, PhaseBits::FINE)?;
    let derived = settings::blaming(keys, "dim", code.resonator(bits))?;
    let core = Core::new(keys, &derived, hardware)?;
    Ok(Box::new(Integrator { core, code }))
}

impl Integrator {
    fn read_displacements(
        &self,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<Vec<(usize, [f64; 2])>> {
        let table = Table::open(path, &["dx", "dy"], options)?;
        // Columns called x and y are more likely positions than steps.
        let columns = match table.named(["x", "y"]) {
            Some(_) => table.named(["dx", "dy"]),
            None => table.columns(["dx", "dy"]),
        };
        let columns = columns.ok_or_else(|| table.wrong_columns(COLUMNS))?;
        let (reach, mut position) = (self.code.reach(), [0.0; 2]);
        table.read("correct it", |row| {
            let step = [row.number(columns[0])?, row.number(columns[1])?];
            let next = [position[0] + step[0], position[1] + step[1]];
            if let Some(axis) = (0..2).find(|&axis| next[axis].abs() >= reach[axis]) {
                let (to, reach) = (next[axis], reach[axis]);
                let cause = format!("the path goes to {to:.1}, out of range: these moduli reach {reach:.1} either way");
                return Err(row.fault(columns[axis], cause));
            }
            position = next;
            Ok(step)
        })
    }
}

impl Design for Integrator {
    fn describe(&self) -> String {
        let [width, height] = self.code.reach().map(|reach| 2.0 * reach);
        (self.core).describe(&format!(
            ", for paths within {width:.0} x {height:.0} units"
        ))
    }

    fn columns(&self) -> Vec<String> {
        self.core.columns(&["x", "y"])
    }

    fn read_queries(&self, path: &Path, options: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        let steps = match npy::is_complex(path) {
            true => {
                let inputs = Inputs::read(path, &self.core.resonator)?;
                Steps::Velocities(0..inputs.count(), inputs)
            }
            false => {
                let displacements = self.read_displacements(path, &options.reading)?;
                Steps::Displacements(displacements.into_iter(), self.code.odometer())
            }
        };
        Ok(Box::new(Walk {
            design: self,
            steps,
            factors: self.code.origin(),
        }))
    }

    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error> {
        Ok(self.core.engine()?)
    }

    fn unit(&self) -> &'static str {
        "steps"
    }

    fn codebooks(&self) -> Option<Files> {
        Some(self.core.export())
    }
}

/// The steps still to be taken, each with its row.
enum Steps<'a> {
    Velocities(Range<usize>, Inputs),
    Displacements(vec::IntoIter<(usize, [f64; 2])>, Odometer<'a>),
}

impl Steps<'_> {
    /// Gives `advance` the velocities of the next row, and tells which row that was. A long
    /// displacement is cut into equal steps that clean-up can follow.
    fn take(
        &mut self,
        core: &Core,
        mut advance: impl FnMut(&Polar) -> Result<()>,
    ) -> Result<Option<usize>> {
        match self {
            Self::Velocities(rows, inputs) => {
                let step = |row| advance(&inputs.input(row)?).map(|()| row);
                rows.next().map(step).transpose()
            }
            Self::Displacements(rows, odometer) => {
                let Some((row, [dx, dy])) = rows.next() else {
                    return Ok(None);
                };
                // The margin keeps rounding from making a step too long.
                let count = (1.000_001 * dx.hypot(dy) / PathIntegrator::LONGEST_STEP).floor() + 1.0;
                let bits = core.resonator.precision().phase();
                for _ in 0..count as usize {
                    let velocity = odometer.velocity([dx / count, dy / count], bits)?;
                    advance(&core.resonator.input(&velocity))?;
                }
                Ok(Some(row))
            }
        }
    }
}

struct Walk<'a> {
    design: &'a Integrator,
    steps: Steps<'a>,
    factors: Vec<usize>,
}

impl Queries for Walk<'_> {
    fn remaining(&self) -> Option<usize> {
        Some(match &self.steps {
            Steps::Velocities(rows, _) => rows.len(),
            Steps::Displacements(rows, _) => rows.len(),
        })
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let Integrator { core, code } = self.design;
        let mut solver = Solver::new(core, hardware)?;
        for answered in 0..most {
            let mut verdict = Verdict {
                solved: true,
                sweeps: 0,
            };
            let row = self.steps.take(core, |velocity| {
                let found = solver.advance(velocity, &self.factors)?;
                verdict.solved &= found.solved;
                verdict.sweeps += u64::from(found.sweeps);
                self.factors = found.factors;
                Ok(())
            })?;
            let Some(row) = row else {
                return Ok(answered);
            };
            // Adding 0 turns -0 into 0.
            let cell = |along: f64| Cell::Decimal((along * 1e3).round() / 1e3 + 0.0);
            core.write(
                answers,
                row,
                verdict,
                &self.factors,
                code.position(&self.factors)?.map(cell),
            )?;
        }
        Ok(most)
    }
}
