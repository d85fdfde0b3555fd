//! The factors' estimates, and unbinding them from the input.

use crate::Datapath;
use crate::builder::{Builder, Module};

const ABOUT: &str = "\
Holds the ternary estimates, a sign and a mask each, and unbinds them from the input.

A factor's update needs every estimate but its own, and the order of the others does not
matter. So there is one slot fewer than factors, each new estimate replaces the oldest, and all
slots are always unbound: no multiplexer picks among them.

`input_word` must follow `fold` by one cycle; `sign` and `mask` follow it by two. `write`
stores word `write_fold` of the new estimate, and its last word moves on to the next slot.";

pub(super) fn estimates(path: &Datapath, factors: usize) -> Module {
    let m = Builder::new("estimates", ABOUT);
    let [fold, write_fold] = ["fold", "write_fold"].map(|name| m.input(name, path.fold_bits()));
    let [input, new_sign, new_mask] =
        ["input_word", "new_sign", "new_mask"].map(|name| m.input(name, path.word_bits));
    let write = m.input("write", 1);

    let last = path.folds() - 1;
    let oldest = m
        .counter("oldest", factors - 1, write & write_fold.equals(last))
        .value;
    let (mut sign, mut mask) = (input, m.ones(path.word_bits));
    for slot in 0..factors - 1 {
        let memory = m.memory(&format!("slot{slot}"), 2 * path.word_bits, path.folds());
        memory.write(
            write & oldest.equals(slot),
            write_fold,
            m.join([new_sign, new_mask]),
        );
        let word = memory.read(&format!("slot{slot}_word"), fold);
        sign = sign ^ word.field(0, path.word_bits);
        mask = mask & word.field(1, path.word_bits);
    }
    m.output("sign", sign.registered("sign"));
    m.output(
        "mask",
        path.trim(mask, fold.equals(last).registered("last_fold"))
            .registered("mask"),
    );
    m.finish()
}
