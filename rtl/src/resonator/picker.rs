//! The seeded choice of codewords at a restart.

use crate::builder::{Builder, Module};

const FRACTION_BITS: usize = 16;

/// Cycles from `start` to `done`.
pub(super) const LATENCY: usize = FRACTION_BITS + 1;

const ABOUT: &str = "\
Picks a codeword to restart from: steps a 32-bit xorshift generator, and scales its top 16 bits
by `size` with a serial multiplier.

`reseed` rewinds the generator. `done` follows `start` by 17 cycles, and `index` then holds.";

pub(super) fn picker(seed: u32, size_bits: usize) -> Module {
    let m = Builder::new("picker", ABOUT);
    let (reseed, start) = (m.input("reseed", 1), m.input("start", 1));
    let size = m.input("size", size_bits);

    let state = m.register("state", 32);
    let a = (state ^ state.resized(32 - 13).shifted_up(13)).named("after_13");
    let b = (a ^ a.above(17).resized(32)).named("after_17");
    state.set_if(start, b ^ b.resized(32 - 5).shifted_up(5));
    state.set_if(reseed, seed as usize);

    let running = m.flag("running");
    let place = m.counter("place", FRACTION_BITS, running);
    running.set(start | (running & !place.last));
    let digit = place
        .value
        .pick((32 - FRACTION_BITS..32).map(|bit| state.bit(bit)));

    let index = m.register("index", size_bits);
    let addend = size & digit.named("digit").spread(size_bits);
    let sum = (index.resized(size_bits + 1) + addend.resized(size_bits + 1)).named("sum");
    index.set_if(running, sum.above(1));
    index.set_if(start, 0);

    m.output("index", index);
    m.output("done", (running & place.last).echoed("done", 1));
    m.finish()
}
