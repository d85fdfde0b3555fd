//! A register slice for a stream.

use crate::builder::{Builder, Module};

const ABOUT: &str = "\
Passes a stream on at full rate, one cycle late, with every output from a register: no path
runs from one side to the other. A second register catches the word that arrives as the output
stalls.";

/// A stream register with ports `in_` and `out_` `valid`, `ready` and `data`.
pub fn skid_buffer(width: usize) -> Module {
    let m = Builder::new("skid_buffer", ABOUT);
    let (in_valid, in_data) = (m.input("in_valid", 1), m.input("in_data", width));
    let out_ready = m.input("out_ready", 1);

    let (out_valid, in_ready) = (m.flag("out_valid"), m.reset_register("in_ready", 1, 1));
    let advance = (!out_valid | out_ready).named("advance");
    let caught = in_data.held("caught", in_ready);
    out_valid.set_if(advance, in_valid | !in_ready);
    in_ready.set(advance | (in_ready & !in_valid));

    m.output("in_ready", in_ready);
    m.output("out_valid", out_valid);
    m.output(
        "out_data",
        in_ready.select(in_data, caught).held("out_data", advance),
    );
    m.finish()
}
