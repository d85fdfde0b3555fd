//! Samples, lessons and loads that reach the fly's corners.

use kenyon_golden::Generator;

use super::state::{Packing, Store};
use super::{FlyEngine, HASH, LEARN, MAX_ARGUMENT, QUERY};
use crate::{Engine, Request, Stimulus};

/// Queries stop after about this many cycles, and so do mixed requests.
const CYCLE_BUDGET: u64 = 500_000;
/// The most words of state that are read back at the end.
const MAX_READS: usize = 4096;
/// The winners whose weights are loaded to their limits.
const LOADED_WINNERS: usize = 8;

pub(super) fn stimulus(engine: &FlyEngine, generator: &mut Generator) -> Stimulus {
    let (fly, affordable) = (
        &engine.fly,
        (CYCLE_BUDGET / engine.longest_request()) as usize,
    );
    let samples = (0..affordable.clamp(8, 100)).map(|_| sample(fly.sample_bytes(), generator));
    let samples = Vec::from_iter(samples);
    let query = |sample: &Vec<u8>| engine.request(QUERY, 0, sample);

    // One great tie at each end of the range, and an input that stands alone.
    let mut extremes = [0, u8::MAX, 0].map(|byte| vec![byte; fly.sample_bytes()]);
    extremes[2][fly.sample_bytes() - 1] = u8::MAX;
    let mut corners = Vec::new();
    for sample in &extremes {
        corners.extend([HASH, LEARN].map(|code| engine.request(code, 0, sample)));
    }
    for target in [fly.max_target() + 1, MAX_ARGUMENT] {
        corners.push(engine.request(LEARN, target, &samples[0]));
    }
    for store in Store::all_of(fly) {
        let end = store.words(fly);
        corners.extend([end - 1, end].map(|index| engine.load_request(store, index, u32::MAX)));
        corners.extend([end - 1, end].map(|index| engine.read_request(store, index)));
    }
    corners.extend(saturation(engine, &extremes[0]));
    corners.extend((0..affordable.clamp(8, 1000)).map(|_| mixed(engine, &samples, generator)));
    let mut reads = engine.read_requests();
    generator.shuffle(&mut reads);
    corners.extend(reads.into_iter().take(MAX_READS));
    Stimulus {
        load: Vec::new(),
        queries: samples.iter().map(query).collect(),
        corners,
    }
}

/// Noise around a level. A narrow spread makes many ties.
fn sample(length: usize, generator: &mut Generator) -> Vec<u8> {
    let spread = 2 << generator.below(8);
    let low = generator.below(257 - spread);
    (0..length)
        .map(|_| (low + generator.below(spread)) as u8)
        .collect()
}

/// Two lessons in a row on weights that are full, and on weights that are empty. The sample of
/// `zeros` keeps its tag whatever habituation does.
fn saturation(engine: &FlyEngine, zeros: &[u8]) -> Vec<Request> {
    let (Some(read_out), Ok(tag)) = (engine.fly.read_out(), engine.fly.tag(zeros)) else {
        return Vec::new();
    };
    let (per_word, outputs) = (Packing::of(read_out).per_word, read_out.outputs());
    let mut requests = Vec::new();
    for (word, target) in [(u32::MAX, engine.fly.max_target()), (0, 0)] {
        let cells = tag.cells().iter().take(LOADED_WINNERS);
        let indices = cells.map(|&cell| (cell as usize * outputs + target % outputs) / per_word);
        let loads = indices
            .clone()
            .map(|index| engine.load_request(Store::Weights, index, word));
        requests.extend(loads);
        requests.extend([LEARN; 2].map(|code| engine.request(code, target, zeros)));
        requests.extend(indices.map(|index| engine.read_request(Store::Weights, index)));
    }
    requests
}

/// Any request. Lessons keep to a few samples, so that they meet the same cells again.
fn mixed(engine: &FlyEngine, samples: &[Vec<u8>], generator: &mut Generator) -> Request {
    let fly = &engine.fly;
    let stores = Vec::from_iter(Store::all_of(fly));
    let place = stores.get(generator.below(stores.len()));
    let place = place.map(|&store| (store, generator.below(store.words(fly))));
    let (any, familiar) = (generator.below(samples.len()), generator.below(4));
    let (target, noise) = (
        generator.below(fly.max_target() + 1),
        generator.next_u64() as u32,
    );
    match (generator.below(8), place) {
        (0, Some((store, index))) => engine.read_request(store, index),
        (1, Some((store, index))) => engine.load_request(store, index, noise),
        (2, _) => engine.request(HASH, noise as usize & MAX_ARGUMENT, &samples[any]),
        (3, _) => engine.request(QUERY, noise as usize & MAX_ARGUMENT, &samples[any]),
        _ => engine.request(LEARN, target, &samples[familiar]),
    }
}
