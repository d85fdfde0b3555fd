//! Factorizations from the golden model or from running hardware, alike.

use kenyon_golden::Factorization;
use kenyon_golden::phasor::{PhasorResonator, Polar};
use kenyon_rtl::{PhasorEngine, Request};
use rayon::prelude::*;

use super::Core;
use crate::Result;
use crate::design::Ask;

/// Where a factorization starts.
pub enum Start {
    /// From random codewords.
    Cold,
    /// From the factors of the last answer, once there is one.
    Warm(Option<Vec<usize>>),
}

impl Start {
    pub fn new(warm: bool) -> Self {
        if warm { Self::Warm(None) } else { Self::Cold }
    }
}

/// Hardware remembers its last answer by itself. The golden model is told it.
pub enum Solver<'a, 'h> {
    Golden(&'a PhasorResonator),
    Hardware(&'a PhasorEngine, &'a mut Ask<'h>),
}

impl<'a, 'h> Solver<'a, 'h> {
    pub fn new(core: &'a Core, hardware: Option<&'a mut Ask<'h>>) -> Result<Self> {
        Ok(match hardware {
            None => Self::Golden(&core.resonator),
            Some(ask) => Self::Hardware(core.engine()?, ask),
        })
    }

    pub fn factorize(&mut self, input: &Polar) -> Result<Factorization> {
        match self {
            Self::Golden(resonator) => Ok(resonator.factorize(input)?),
            Self::Hardware(engine, ask) => exchange(engine, ask, engine.factorize_request(input)?),
        }
    }

    fn resume(&mut self, input: &Polar, last: &[usize]) -> Result<Factorization> {
        match self {
            Self::Golden(resonator) => Ok(resonator.resume(input, last)?),
            Self::Hardware(engine, ask) => exchange(engine, ask, engine.resume_request(input)?),
        }
    }

    /// Moves on from the `last` answer, where all factors 0 are the origin.
    pub fn advance(&mut self, velocity: &Polar, last: &[usize]) -> Result<Factorization> {
        match self {
            Self::Golden(resonator) => Ok(resonator.advance(velocity, last)?),
            Self::Hardware(engine, ask) => {
                let from_origin = last.iter().all(|&factor| factor == 0);
                exchange(engine, ask, engine.advance_request(velocity, from_origin)?)
            }
        }
    }

    /// Does `work` for each of `queries`, which do not depend on each other: on all cores in
    /// software, and in turn on hardware.
    pub fn each<Q: Sync, T: Send>(
        &mut self,
        queries: &[Q],
        work: impl Fn(&Q, &mut Solver<'_, '_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        match *self {
            Self::Golden(resonator) => {
                let alone = |query| work(query, &mut Solver::Golden(resonator));
                queries.par_iter().map(alone).collect()
            }
            Self::Hardware(..) => queries.iter().map(|query| work(query, self)).collect(),
        }
    }

    /// Factorizes the `input` of each of `queries`.
    pub fn factorize_each<Q: Sync>(
        &mut self,
        queries: &[Q],
        start: &mut Start,
        input: impl Fn(&Q) -> Result<Polar> + Sync,
    ) -> Result<Vec<Factorization>> {
        let Start::Warm(last) = start else {
            return self.each(queries, |query, solver| solver.factorize(&input(query)?));
        };
        let follow = |query| {
            let answer = match last {
                None => self.factorize(&input(query)?)?,
                Some(last) => self.resume(&input(query)?, last)?,
            };
            *last = Some(answer.factors.clone());
            Ok(answer)
        };
        queries.iter().map(follow).collect()
    }
}

fn exchange(engine: &PhasorEngine, ask: &mut Ask, request: Request) -> Result<Factorization> {
    Ok(engine.answer(&ask(&[request])?.concat())?)
}
