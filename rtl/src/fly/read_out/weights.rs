//! The weights in block RAM.

use kenyon_golden::fly::ReadOut;

use crate::builder::{Builder, Module, Signal, bits_of, index_bits};

const ABOUT: &str = "\
Every weight, a cell's side by side at neighbouring addresses.

The memory is cut into banks, each read into a register of its own, and a tree with a register
after every choice of four picks among them. So the clock does not fall as the memory grows.";

/// A bank is at least this deep: enough to fill block RAMs whatever the width of a weight.
const BANK_WEIGHTS: usize = 8192;
const MAX_BANKS: usize = 64;

fn bank_bits(weights: usize) -> usize {
    index_bits(BANK_WEIGHTS.max(weights.div_ceil(MAX_BANKS)))
}

/// Cycles from an address to its weight, among so many `weights`.
pub(super) fn latency(weights: usize) -> usize {
    let choice_bits = index_bits(weights).saturating_sub(bank_bits(weights));
    2 + choice_bits.div_ceil(2)
}

pub(super) fn weights(read_out: &ReadOut) -> Module {
    let (start, width) = (read_out.weights(), read_out.settings().weight_bits);
    let about = format!(
        "{ABOUT}\n\n`weight` follows `address` by {} cycles.",
        latency(start.len())
    );
    let m = Builder::new("weights", &about);
    let [address, write_address] =
        ["address", "write_address"].map(|name| m.input(name, index_bits(start.len())));
    let (write, write_weight) = (m.input("write", 1), m.input("write_weight", width));

    let bank_bits = bank_bits(start.len());
    let banks = start.chunks(1 << bank_bits).enumerate();
    let mut found = Vec::from_iter(banks.map(|(bank, start)| {
        let words = start.iter().map(|&weight| bits_of(width, weight.into()));
        let memory = m.preloaded_memory(&format!("bank{bank}"), words.collect());
        let within = |address| Signal::resized(address, index_bits(start.len()));
        let chosen = write_address.above(bank_bits).equals(bank);
        memory.write(write & chosen, within(write_address), write_weight);
        memory
            .read(&format!("bank{bank}_stored"), within(address))
            .registered(&format!("bank{bank}_weight"))
    }));

    let mut choice = address.above(bank_bits).delayed("choice", 2);
    for level in 2..latency(start.len()) {
        let choose = |(index, four): (usize, &[_])| {
            let chosen = choice.pick(four.iter().copied());
            chosen.registered(&format!("chosen{level}_{index}"))
        };
        found = found.chunks(4).enumerate().map(choose).collect();
        choice = choice.above(2).registered(&format!("choice_{}", level + 1));
    }
    m.output("weight", found[0]);
    m.finish()
}
