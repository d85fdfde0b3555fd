//! Where the estimates are kept.

use super::plan::Plan;
use crate::builder::{Builder, Signal};

/// What a module's header says of its [`slots`].
pub(super) const ABOUT: &str = "\
A factor's update needs every estimate but its own, and the order of the others does not
matter. So there is one slot fewer than factors, each new estimate replaces the oldest, and all
slots are always unbound: no multiplexer picks among them. `write` stores word `write_fold` of
the new estimate, and its last word moves on to the next slot.";

/// Each slot's word at the `fold` of a cycle ago. The inputs `write` and `write_fold` store `word`.
pub(super) fn slots<'m>(
    m: &'m Builder,
    plan: &Plan,
    fold: Signal<'m>,
    word: Signal<'m>,
) -> Vec<Signal<'m>> {
    let (write, write_fold) = (m.input("write", 1), m.input("write_fold", fold.width()));
    let (count, folds) = (plan.factors() - 1, plan.path.folds());
    let oldest = m
        .counter("oldest", count, write & write_fold.equals(folds - 1))
        .value;
    Vec::from_iter((0..count).map(|slot| {
        let memory = m.memory(&format!("slot{slot}"), word.width(), folds);
        memory.write(write & oldest.equals(slot), write_fold, word);
        memory.read(&format!("slot{slot}_word"), fold)
    }))
}
