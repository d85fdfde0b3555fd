//! The resonator's latencies, which both its sequencing and its cycle model are made of.

use super::{ResonatorEngine, picker, projector};
use crate::Timing;
use crate::blocks::{ITEM_STORE_LATENCY, weight_latency};

/// Cycles from naming a codeword to its words. The address has a register of its own.
pub(super) const TO_WORDS: usize = 1 + ITEM_STORE_LATENCY;
/// Cycles from the projector's `done` until a scan can start without missing the new estimate.
pub(super) const TO_ADVANCE: usize = 2;

/// Cycles from naming a row's last word to the row's distances.
pub(super) fn to_distances(engine: &ResonatorEngine) -> usize {
    TO_WORDS + weight_latency(&engine.path)
}

/// Cycles that a sweep waits, after its last factor, to learn how far off its candidate is.
pub(super) fn to_verdict(engine: &ResonatorEngine) -> usize {
    // The count is held, then compared: two more registers.
    let known = projector::TO_BEST_WORD + weight_latency(&engine.path) + 2;
    known.saturating_sub(projector::fold_cycles(engine.winners()) - 1 + TO_ADVANCE)
}

/// Cycles from the projector's start to the start of whatever follows.
fn projection(engine: &ResonatorEngine) -> usize {
    engine.path.folds() * projector::fold_cycles(engine.winners()) + TO_ADVANCE
}

pub(super) fn sweep(engine: &ResonatorEngine) -> u64 {
    let after_scan = to_distances(engine) + engine.shape().latency() + projection(engine);
    let updates: usize = engine
        .rows()
        .map(|rows| rows * engine.path.folds() + after_scan)
        .sum();
    (updates + to_verdict(engine)) as u64
}

pub(super) fn problem(engine: &ResonatorEngine, sweeps: u32) -> Timing {
    let restart = (engine.sizes().len() - 1) * (picker::LATENCY + projection(engine));
    let restarts = sweeps.div_ceil(engine.resonator.settings().restart);
    Timing {
        work: 1 + u64::from(restarts) * restart as u64 + u64::from(sweeps) * sweep(engine),
        latency: 1,
        recovery: None,
    }
}
