//! Samples and lessons that reach the classifier's corners.

use kenyon_golden::Generator;

use super::{ClassifierEngine, LABEL_BITS, READ_AGE, READ_COUNTERS, model, scorer};
use crate::{Engine, Error, Request, Stimulus};

/// Queries, and lessons, stop after about this many cycles.
const CYCLE_BUDGET: u64 = 2_000_000;
/// The most words of counters that are read back.
const MAX_READS: usize = 4096;

pub(super) fn stimulus(
    engine: &ClassifierEngine,
    generator: &mut Generator,
) -> Result<Stimulus, Error> {
    let (shortest, longest) = engine.encoding().lengths().into_inner();
    let timing = model::timing(engine, longest, scorer::search_cycles(engine));
    let count = (CYCLE_BUDGET / (timing.work + timing.latency)).clamp(8, 100) as usize;
    let samples: Vec<_> = (0..count).map(|_| sample(longest, generator)).collect();
    let queries = engine.classify_requests(&samples)?;

    let mut extremes = [0, 1, 127, 128, 255]
        .map(|byte| vec![byte; longest])
        .to_vec();
    let lengths = (shortest..longest)
        .take(10)
        .chain(longest.checked_sub(1))
        .filter(|&length| length >= shortest);
    extremes.extend(lengths.map(|length| sample(length, generator)));
    let mut corners = engine.classify_requests(&extremes)?;
    // Bytes past a sample's end, and counts of them that may be out of range.
    for request in &mut corners {
        if let Some(last) = request.vectors.last_mut() {
            last.resize_with(engine.protocol.vector_bytes(), || {
                generator.next_u64() as u8
            });
        }
    }
    for unused in [0, engine.protocol.beat_bytes()] {
        corners.push(Request {
            argument: (unused << LABEL_BITS) as u32,
            ..queries[0].clone()
        });
    }
    if engine.classifier.classes().learning.is_some() {
        corners.extend(lessons(engine, &samples, generator)?);
    }
    Ok(Stimulus {
        load: Vec::new(),
        queries,
        corners,
    })
}

/// Noise around a level, with a spread that differs from sample to sample.
fn sample(length: usize, generator: &mut Generator) -> Vec<u8> {
    let spread = 1 << (2 + generator.below(7));
    let low = generator.below(257 - spread);
    (0..length)
        .map(|_| (low + generator.below(spread)) as u8)
        .collect()
}

/// A few samples taught again and again, to few classes, so that they grow old, contradict each
/// other and saturate; then the state is read back.
fn lessons(
    engine: &ClassifierEngine,
    samples: &[Vec<u8>],
    generator: &mut Generator,
) -> Result<Vec<Request>, Error> {
    let classes = engine.count();
    let pupils = [0, classes - 1, generator.below(classes)];
    let mut requests = engine.learn_requests(&samples[..1], &[classes])?;
    // Few lessons take all their rounds.
    for _ in 0..(4 * CYCLE_BUDGET / engine.longest_request()).clamp(8, 200) {
        let sample = &samples[generator.below(6)..][..1];
        requests.extend(engine.learn_requests(sample, &[pupils[generator.below(pupils.len())]])?);
        if generator.below(4) == 0 {
            requests.extend(engine.classify_requests(sample)?);
        }
    }
    for (code, limit) in [(READ_AGE, classes), (READ_COUNTERS, engine.depth())] {
        requests.push(Request {
            code,
            argument: limit as u32,
            vectors: Vec::new(),
        });
    }
    let mut reads = engine.read_requests();
    generator.shuffle(&mut reads);
    requests.extend(reads.into_iter().take(MAX_READS));
    Ok(requests)
}
