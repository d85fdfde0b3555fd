//! What the classifier engine must reply, and when.

use bitvec::prelude::*;
use kenyon_golden::classifier::{Answer, Classes, Classifier, Learning};

use super::{
    CLASSIFY, ClassifierEngine, LABEL_BITS, LEARN, NO_LABEL, READ_AGE, encoder, learner, scorer,
};
use crate::blocks::ITEM_STORE_LATENCY;
use crate::protocol::{Refusal, WORD_BITS};
use crate::{Model, Outcome, Request, Timing};

pub(super) struct ClassifierModel<'e> {
    engine: &'e ClassifierEngine,
    classifier: Classifier,
}

impl<'e> ClassifierModel<'e> {
    pub fn new(engine: &'e ClassifierEngine) -> Self {
        Self {
            engine,
            classifier: engine.classifier.clone(),
        }
    }

    fn sample(&self, request: &Request) -> Result<Vec<u8>, Refusal> {
        let mut sample = request.vectors.concat();
        let (unused, longest) = (
            request.argument as usize >> LABEL_BITS,
            *self.engine.encoding().lengths().end(),
        );
        if !self.engine.has_free_length() {
            sample.truncate(longest);
        } else if unused < self.engine.protocol.beat_bytes() {
            sample.truncate(sample.len() - unused);
        } else {
            return Err(Refusal::BadArgument);
        }
        Ok(sample)
    }

    fn read(&self, request: &Request) -> Option<Vec<u32>> {
        let (classes, address) = (self.classifier.classes(), request.argument as usize);
        if request.code == READ_AGE {
            return Some(vec![(*classes.ages.get(address)?).into()]);
        }
        let word =
            (address < self.engine.depth()).then(|| self.engine.memory_word(classes, address))?;
        Some(
            word.chunks(WORD_BITS)
                .map(|piece| piece.load_le())
                .collect(),
        )
    }
}

impl Model for ClassifierModel<'_> {
    fn answer(&mut self, request: &Request) -> Result<Outcome, Refusal> {
        let engine = self.engine;
        if ![CLASSIFY, LEARN].contains(&request.code) {
            let timing = Timing {
                work: 1,
                latency: ITEM_STORE_LATENCY as u64,
                recovery: Some(1),
            };
            return Ok(Outcome {
                body: self.read(request).ok_or(Refusal::BadArgument)?,
                timing,
            });
        }
        let sample = self.sample(request)?;
        let (body, cycles) = if request.code == CLASSIFY {
            let answer = self
                .classifier
                .classify(&sample)
                .map_err(|_| Refusal::BadArgument)?;
            (words(answer), scorer::search_cycles(engine))
        } else {
            let label = request.argument as usize % (1 << LABEL_BITS);
            let lesson = self
                .classifier
                .learn(&sample, label)
                .map_err(|_| Refusal::BadArgument)?;
            let young = self.classifier.classes().ages[label] < Classes::MATURE;
            let mut body = words(lesson.answer);
            body.push(lesson.rounds as u32);
            (body, learner::cycles(engine, lesson.rounds, young))
        };
        Ok(Outcome {
            body,
            timing: timing(engine, sample.len(), cycles),
        })
    }
}

fn words(answer: Option<Answer>) -> Vec<u32> {
    answer.map_or(vec![NO_LABEL, 0], |answer| {
        vec![answer.label as u32, answer.margin]
    })
}

/// Encoding is the work. What follows it takes `cycles`, while the next sample is encoded.
pub(super) fn timing(engine: &ClassifierEngine, length: usize, cycles: usize) -> Timing {
    Timing {
        work: encoder::cycles(&engine.encoding(), &engine.path, length) as u64 + 1,
        latency: cycles as u64 + 1,
        recovery: Some(1),
    }
}

pub(super) fn longest_request(engine: &ClassifierEngine) -> u64 {
    let cycles = match engine.classifier.classes().learning {
        Some(_) => learner::cycles(engine, Learning::MAX_ROUNDS, true),
        None => scorer::search_cycles(engine),
    };
    let timing = timing(engine, *engine.encoding().lengths().end(), cycles);
    timing.work + timing.latency
}
