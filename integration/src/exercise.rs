//! Chooses requests that show the most in the time that a slow simulator has.

use std::collections::{HashMap, HashSet};

use kenyon_golden::Generator;
use kenyon_rtl::protocol::Word;
use kenyon_rtl::{Engine, Packet, Protocol, Reference, Request, Schedule};

/// A resonator's problem may take this share of the budget.
const SHARE_OF_ONE: u64 = 8;
/// Every kind of request gets a turn, until the budget has been spent this many times over.
const MOST_OVERRUN: u64 = 4;
const MOST_OF_A_KIND: usize = 128;

/// Requests in order, each with the reply that the golden model gives.
pub(crate) struct Exercise<'e> {
    pub protocol: &'e Protocol,
    pub exchanges: Vec<(Packet, Vec<Word>)>,
    /// The most cycles that one exchange takes on an idle core.
    pub longest: u64,
    reference: Reference<'e>,
    schedule: Schedule,
}

impl<'e> Exercise<'e> {
    pub fn empty(engine: &'e dyn Engine) -> Self {
        Self {
            protocol: engine.protocol(),
            exchanges: Vec::new(),
            longest: 0,
            reference: Reference::new(engine),
            schedule: Schedule::new(engine.protocol()),
        }
    }

    /// The start of each part of the engine's stimulus, with malformed requests between the parts.
    /// Each code in each part gets an equal share of `budget` cycles.
    pub fn within(engine: &'e dyn Engine, budget: u64) -> Self {
        let mut exercise = Self::empty(engine);
        let protocol = engine.protocol();
        let stimulus = engine.quick_stimulus(&mut Generator::new(1), budget / SHARE_OF_ONE);
        let parts = [&stimulus.load, &stimulus.queries, &stimulus.corners];
        let codes =
            |part: &[Request]| HashSet::<u8>::from_iter(part.iter().map(|it| it.code)).len();
        let share = budget / parts.iter().map(|part| codes(part)).sum::<usize>() as u64;

        let header = |code| {
            protocol.pack(&Request {
                code,
                ..Request::default()
            })
        };
        let identify = protocol.pack(&Request::default());
        let (unknown, cut_off) = (header(u8::MAX), header(stimulus.queries[0].code));
        let too_long = identify.repeat(2);
        exercise.add(identify);
        for (part, malformed) in parts.into_iter().zip([unknown, cut_off, too_long]) {
            let mut spent = HashMap::<u8, (usize, u64)>::new();
            for request in part {
                let (count, cycles) = spent.entry(request.code).or_default();
                if *count < MOST_OF_A_KIND
                    && *cycles <= share
                    && exercise.cycles() < MOST_OVERRUN * budget
                {
                    *count += 1;
                    *cycles += exercise.add(protocol.pack(request));
                }
            }
            exercise.add(malformed);
        }
        exercise
    }

    /// Appends a request, and tells the cycles that it adds.
    pub fn add(&mut self, packet: Packet) -> u64 {
        let (prediction, before) = (self.reference.predict(&packet), self.cycles());
        let mut alone = Schedule::new(self.protocol);
        alone.add(&packet, &prediction);
        self.longest = self.longest.max(alone.cycles());
        self.schedule.add(&packet, &prediction);
        self.exchanges.push((packet, prediction.reply));
        self.cycles() - before
    }

    /// The cycles of all of it, without stalls.
    pub fn cycles(&self) -> u64 {
        self.schedule.cycles()
    }
}
