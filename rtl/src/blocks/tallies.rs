//! One accumulator for each dimension, as cheap as an accumulator can be.

use crate::builder::{Builder, Module};

const ABOUT: &str = "\
Signed accumulators that share one `addend`. Each adds it if its bit of `adds` is high, and
otherwise keeps its value: an adder with a clock enable, so one cell a bit. Thresholds need no
comparators either: add their negative everywhere, and read the sign.

`negative` shows the signs a cycle after an addition. `clear` returns to the starting values.";

/// Accumulators of `width` bits, one for each of the values in `starts`.
pub fn tallies(width: usize, starts: &[usize]) -> Module {
    let m = Builder::new("tallies", ABOUT);
    let (clear, adds) = (m.input("clear", 1), m.input("adds", starts.len()));
    let addend = m.input("addend", width);
    let signs = starts.iter().enumerate().map(|(index, &start)| {
        let tally = m.register(&format!("tally{index}"), width);
        tally.set_if(adds.bit(index), tally + addend);
        tally.set_if(clear, start);
        tally.top_bit()
    });
    m.output("negative", m.join(signs));
    m.finish()
}
