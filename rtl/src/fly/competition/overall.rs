//! The k largest of all the sums.
//!
//! ```text
//! sums --+-> memory -> margins --+-> picker -> winners
//!        |                ^      |
//!        +----------> threshold <+
//! ```

use super::{Plan, picker, threshold};
use crate::builder::{Builder, Module, index_bits};
use crate::fly::shape::Shape;

const ABOUT: &str = "\
Finds the k largest `sums` without sorting, in a time that does not depend on them.

The sums are stored, and scanned once for each further digit of the k-th largest, until that is
`decided`. On `proceed` a last scan picks the winners: each `push` gives those of `winning_row`
as a `mask`, up to `listed`. That scan keeps ahead of the next sample's sums.";

/// Cycles from a row's address to its margins over the threshold.
const TO_MARGINS: usize = 2;

pub(super) fn plan(shape: &Shape) -> Plan {
    let scan = shape.rows() + TO_MARGINS;
    Plan {
        to_decided: threshold::cycles(shape, scan),
        to_listed: scan + picker::latency(shape),
        mask_bits: shape.row_cells,
    }
}

pub(super) fn overall(shape: &Shape) -> Module {
    let m = Builder::new("overall", ABOUT);
    let (valid, sums) = (m.input("valid", 1), m.input("sums", shape.row_width()));
    let proceed = m.input("proceed", 1);
    let threshold = m.instance("threshold", &threshold::threshold(shape));

    let start = (threshold.output("rescan") | proceed).named("start");
    let scan = m.run("scanning", shape.rows(), start);
    let picks = proceed.held("picks", start);
    let memory = m.memory("rows", sums.width(), shape.rows());
    memory.write(valid, m.input("row", index_bits(shape.rows())), sums);
    let stored = memory.read("stored", scan.index);

    let width = shape.sum_bits() + 1;
    let bar = threshold.output("threshold").resized(width);
    let margins = m.join((0..shape.row_cells).map(|lane| {
        let sum = stored.field(lane, shape.sum_bits()).resized(width);
        (sum - bar).registered(&format!("margin{lane}"))
    }));
    let scanned = scan.active.echoed("scanned", TO_MARGINS);
    let ended = scan.end.echoed("ended", TO_MARGINS);

    threshold
        .connect("fresh", valid)
        .connect("last_fresh", m.input("last", 1))
        .connect("sums", sums)
        .connect("scanned", scanned & !picks)
        .connect("last_scanned", ended & !picks)
        .connect("margins", margins)
        .connect("restart", proceed);
    m.output("decided", threshold.output("decided"));
    let picker = m
        .instance("picker", &picker::picker(shape))
        .connect("start", proceed)
        .connect("more_ties", threshold.output("more_ties"))
        .connect("valid", scanned & picks)
        .connect("last", ended & picks)
        .connect("margins", margins);
    for name in ["push", "winning_row", "mask", "listed"] {
        m.output(name, picker.output(name));
    }
    m.finish()
}
