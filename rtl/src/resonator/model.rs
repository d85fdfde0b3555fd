//! What the resonator engine must reply.

use super::{ResonatorEngine, timing};
use crate::protocol::{Refusal, Word};
use crate::{Model, Outcome, Request};

impl Model for &ResonatorEngine {
    fn answer(&mut self, request: &Request) -> Result<Outcome, Refusal> {
        let input = request
            .hypervectors(self.path.dim)
            .next()
            .ok_or(Refusal::CutOff)?;
        let answer = self
            .resonator
            .factorize(&input)
            .expect("the input has the engine's dimension");
        let summary = [
            ("solved", answer.solved.into()),
            ("sweeps", answer.sweeps),
            ("distance", answer.distance.get()),
        ];
        let factors = answer.factors.iter().enumerate();
        let factors =
            factors.map(|(factor, &index)| Word::new(format!("factor_{factor}"), index as u32));
        Ok(Outcome {
            body: summary
                .into_iter()
                .map(|(name, value)| Word::new(name, value))
                .chain(factors)
                .collect(),
            timing: timing::problem(self, answer.sweeps),
        })
    }
}
