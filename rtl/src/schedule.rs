//! The cycle model of a whole core: how receiving, working and replying overlap.

use crate::blocks::READER_LATENCY;
use crate::{Engine, Prediction, Protocol, Reference, Request};

/// Counts the cycles of requests sent back to back to an idle core, with no stalls. It is exact.
#[derive(Clone, Debug)]
pub struct Schedule {
    beat_bytes: usize,
    word_beats: u64,
    /// The first cycle in which the reader takes a beat.
    reader_free: u64,
    /// The first cycle in which the engine takes a request.
    engine_free: u64,
    /// The first cycle in which the writer has taken every word so far.
    replied: u64,
    /// The cycles after the two words that the writer can hold have left, the older first.
    sent: [u64; 2],
}

impl Schedule {
    /// A schedule with nothing in it.
    pub fn new(protocol: &Protocol) -> Self {
        Self {
            beat_bytes: protocol.beat_bytes(),
            word_beats: protocol.word_beats() as u64,
            reader_free: 0,
            engine_free: 0,
            replied: 0,
            sent: [0; 2],
        }
    }

    /// The cycles of `queries` on an engine that has finished `load`.
    pub fn cycles_of(engine: &dyn Engine, load: &[Request], queries: &[Request]) -> u64 {
        let protocol = engine.protocol();
        let mut reference = Reference::new(engine);
        for request in load {
            reference.predict(&protocol.pack(request));
        }
        let mut schedule = Self::new(protocol);
        for request in queries {
            let packet = protocol.pack(request);
            schedule.add(&packet, &reference.predict(&packet));
        }
        schedule.cycles()
    }

    /// Adds the next request.
    pub fn add(&mut self, packet: &[u8], prediction: &Prediction) {
        let arrived =
            self.reader_free + (packet.len() / self.beat_bytes) as u64 - 1 + READER_LATENCY;
        let Some(timing) = prediction.timing else {
            self.reply(arrived, prediction.reply.len());
            self.reader_free = self.replied;
            return;
        };
        let taken = arrived.max(self.engine_free);
        let finished = (taken + timing.work).max(self.replied);
        self.reader_free = taken + 1;
        self.reply(finished + timing.latency, prediction.reply.len());
        self.engine_free = timing
            .recovery
            .map_or(self.replied, |cycles| finished + cycles);
    }

    /// Cycles from the first beat of the first request through the last beat of the last reply.
    pub fn cycles(&self) -> u64 {
        self.sent[1]
    }

    fn reply(&mut self, offered: u64, words: usize) {
        for _ in 0..words {
            let [older, newer] = self.sent;
            self.replied = offered.max(self.replied).max(older) + 1;
            self.sent = [newer, self.replied.max(newer) + self.word_beats];
        }
    }
}
