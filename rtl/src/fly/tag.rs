//! The tag: written a row of winners at a time, and read a winner at a time.

use super::shape::Shape;
use crate::builder::{Builder, Module, index_bits};

const ABOUT: &str = "\
Holds one sample's winners while the next one's arrive.

Each `push` adds the cells that `mask` marks in `winning_row`, and `listed`, no sooner than the
last, puts that list in use. Four cycles after `rewind`, which may come with it, `winner` is the
first of them. From then on each `step` brings the next.";

/// Cycles from `rewind` to the first winner.
pub(super) const LATENCY: usize = 4;

/// A tag whose winners come in masks of `mask_bits`.
pub(super) fn tag(shape: &Shape, mask_bits: usize) -> Module {
    let m = Builder::new("tag", ABOUT);
    let [push, listed, rewind, step] =
        ["push", "listed", "rewind", "step"].map(|name| m.input(name, 1));
    let row_bits = index_bits(shape.hash.cells.div_ceil(mask_bits));
    let entry = m.join([m.input("mask", mask_bits), m.input("winning_row", row_bits)]);
    if shape.hash.cells == 1 {
        m.output("winner", m.constant(0, 0));
        return m.finish();
    }

    let slot_bits = index_bits(shape.hash.winners);
    let (bank, tail) = (m.flag("bank"), m.reset_register("tail", slot_bits, 0));
    bank.set_if(listed, !bank);
    tail.set_if(push, tail + 1);
    tail.set_if(listed, 0);
    let entries = m.memory("entries", entry.width(), 2 << slot_bits);
    entries.write(push, m.join([tail, !bank]), entry);

    // Two steps of its own bring the first entry from the memory, and then its first cell.
    let rewound = rewind.echoed("rewound", 1);
    let priming = (rewound | rewound.echoed("fetched", 1)).echoed("priming", 1);
    let step = (step | priming).named("advance");
    let unread = m.register("unread", mask_bits);
    let later = (0..mask_bits).map(|lane| unread.bit(lane) & unread.resized(lane).any());
    let later = m.join(later).named("later");
    let fetch = (step & !later.any()).named("fetch");

    let slot = m.register("slot", slot_bits);
    let next_slot = fetch.select(slot + 1, slot).named("next_slot");
    slot.set(next_slot);
    slot.set_if(rewind, 0);
    let head = entries.read("head", m.join([next_slot, bank]));
    unread.set_if(step, later.any().select(later, head.resized(mask_bits)));
    unread.set_if(rewind, 0);
    let row = head.above(mask_bits).held("row", fetch);

    let first = (unread & !later).named("first");
    let lane = (0..index_bits(mask_bits)).map(|bit| {
        let lanes = (0..mask_bits).filter(|lane| lane >> bit & 1 == 1);
        m.join(lanes.map(|lane| first.bit(lane))).any()
    });
    m.output("winner", m.join(lane.chain([row])).held("winner", step));
    m.finish()
}
