//! What the fly engine must reply, and when.

use kenyon_golden::fly::{Answer, Fly};

use super::state::Store;
use super::{FlyEngine, HASH, LEARN, QUERY, competition, expansion, habituation, tag};
use crate::protocol::Refusal;
use crate::{Model, Outcome, Request, Timing};

pub(super) struct FlyModel<'e> {
    engine: &'e FlyEngine,
    fly: Fly,
}

impl<'e> FlyModel<'e> {
    pub fn new(engine: &'e FlyEngine) -> Self {
        Self {
            engine,
            fly: engine.fly.clone(),
        }
    }

    fn body(&mut self, request: &Request) -> Option<Vec<u32>> {
        let (payload, argument) = (request.vectors.concat(), request.argument as usize);
        if let Some(store) = store_of(self.engine, request.code) {
            let word = store.read(&self.fly, argument)?;
            if let Some(&bytes) = payload.first_chunk() {
                store.load(&mut self.fly, argument, u32::from_le_bytes(bytes))?;
            }
            return Some(vec![word]);
        }
        let sample = payload.get(..self.fly.sample_bytes())?;
        let words = match request.code {
            HASH => self.fly.tag(sample).map(|tag| tag.cells().to_vec()),
            QUERY => self.fly.query(sample).map(scores),
            _ => self.fly.learn(sample, argument).map(scores),
        };
        words.ok()
    }
}

impl Model for FlyModel<'_> {
    fn answer(&mut self, request: &Request) -> Result<Outcome, Refusal> {
        Ok(Outcome {
            body: self.body(request).ok_or(Refusal::BadArgument)?,
            timing: timing(self.engine, request.code),
        })
    }
}

fn store_of(engine: &FlyEngine, code: u8) -> Option<Store> {
    Store::all_of(&engine.fly).find(|store| store.codes().contains(&code))
}

fn scores(answer: Answer) -> Vec<u32> {
    if answer.scores.is_empty() {
        return answer.tag.cells().to_vec();
    }
    [&[answer.label() as u32], &answer.scores[..]].concat()
}

/// The work is to find who wins. Listing the winners and the read-out follow, while the next
/// sample is expanded. The code alone decides the time.
pub(super) fn timing(engine: &FlyEngine, code: u8) -> Timing {
    let (fly, shape, read_out) = (&engine.fly, &engine.shape, engine.read_out_plan());
    let store = store_of(engine, code);
    let competition = competition::plan(shape);
    let work = match store {
        Some(_) => 0,
        None => expansion::cycles(shape, fly.hash().wiring()) + competition.to_decided,
    };
    let answering = match (store, read_out, fly.habituation()) {
        (Some(Store::Weights), Some(plan), _) => plan.exchange_cycles(),
        (Some(Store::Levels), _, Some(stage)) => habituation::to_next_level(stage.settings()),
        (_, Some(plan), _) if code != HASH => competition.to_listed + plan.cycles(code == LEARN),
        _ => competition.to_listed + tag::LATENCY - 1,
    };
    // Each half starts a cycle after it gets the request, and reports through a register.
    Timing {
        work: work as u64 + 2,
        latency: answering as u64 + 2,
        recovery: store.is_none().then_some(1),
    }
}
