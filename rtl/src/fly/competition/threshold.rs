//! The k-th largest sum, a digit at a time.

use crate::blocks::{popcount, popcount_latency};
use crate::builder::{Builder, Module, Signal, bits_for, index_bits};
use crate::fly::shape::Shape;

const ABOUT: &str = "\
Finds the largest `threshold` that k sums reach, from its highest digit down.

A pass counts, for each value of the next digit, the sums that would reach it. The first pass sees
the `fresh` rows of `sums`. For each later one it asks for a `rescan`, and sees `scanned` rows of
signed `margins` over the threshold so far. When it has `decided`, every sum above the threshold
wins, and so do the first that equals it and `more_ties` after that one. `restart` forgets those.";

/// Each further bit would double the counters.
const DIGIT_BITS: usize = 3;

fn passes(shape: &Shape) -> usize {
    shape.sum_bits().div_ceil(DIGIT_BITS)
}

/// Cycles from the last fresh row to `decided`, if the last margins follow `rescan` by `scan`.
pub(super) fn cycles(shape: &Shape, scan: usize) -> usize {
    passes(shape) * to_digit(shape) + (passes(shape) - 1) * (scan + 1)
}

/// Cycles from a pass's last digits to the threshold's digit.
fn to_digit(shape: &Shape) -> usize {
    popcount_latency(shape.row_cells) + 3
}

/// The width of `more_ties`, which also holds a count of the cells of a row.
pub(super) fn tie_bits(shape: &Shape) -> usize {
    index_bits(shape.hash.winners).max(bits_for(shape.row_cells))
}

pub(super) fn threshold(shape: &Shape) -> Module {
    let m = Builder::new("threshold", ABOUT);
    let (fresh, scanned) = (m.input("fresh", 1), m.input("scanned", 1));
    let last = m.input("last_fresh", 1) | m.input("last_scanned", 1).echoed("last_scanned", 1);
    let decide = last.echoed("decide", to_digit(shape));
    let pass = m.counter("pass", passes(shape), decide);
    let digits = digits(&m, shape, pass.value, fresh, scanned);

    // A tally starts k short of its top bit, and stops there.
    let (winners, width) = (shape.hash.winners, tie_bits(shape));
    let counting = m.between("counting", fresh | scanned, decide);
    let counter = popcount(shape.row_cells);
    let (mut digit, mut shortfalls) = (m.constant(DIGIT_BITS, 0), Vec::new());
    for value in 1..1 << DIGIT_BITS {
        let reach = m.join(digits.iter().map(|digit| !digit.less_than(value)));
        let count = m.instance(&format!("reach{value}"), &counter);
        let count = count.connect("bits", reach).output("count");
        let tally = m.register(&format!("tally{value}"), width + 1);
        tally.set_if(!tally.top_bit(), tally + count.resized(width + 1));
        tally.set_if(!counting, (1 << width) - winners);
        digit = tally.top_bit().select(m.constant(DIGIT_BITS, value), digit);
        shortfalls.push(!tally.resized(width));
    }
    let digit = digit.registered("digit");

    // The first value that too few reach counts the sums above the threshold. If there is none,
    // an earlier pass has counted them.
    let more_ties = m.reset_register("more_ties", width, winners - 1);
    more_ties.set_if(
        decide,
        digit.pick(shortfalls.into_iter().chain([more_ties])),
    );
    more_ties.set_if(m.input("restart", 1), winners - 1);

    let found = (0..passes(shape)).rev().map(|index| {
        let found = m.register(&format!("found{index}"), DIGIT_BITS);
        found.set_if(decide & pass.value.equals(0), 0);
        found.set_if(decide & pass.value.equals(index), digit);
        found
    });
    let found = m.join(found).named("found");
    m.output("threshold", found.resized(shape.sum_bits()));
    m.output("more_ties", more_ties);
    m.output("rescan", decide & !pass.last);
    m.output("decided", decide & pass.last);
    m.finish()
}

/// The largest value of this pass's digit that each sum of a row reaches, or 0 between rows.
fn digits<'m>(
    m: &'m Builder,
    shape: &Shape,
    pass: Signal<'m>,
    fresh: Signal<'m>,
    scanned: Signal<'m>,
) -> Vec<Signal<'m>> {
    let width = shape.sum_bits();
    let sums = m.input("sums", shape.row_width());
    let margins = m.input("margins", shape.row_cells * (width + 1));
    let place = |pass: usize| (passes(shape) - 1 - pass) * DIGIT_BITS;
    let lane = |lane: usize| {
        let margin = margins.field(lane, width + 1);
        let choices = (0..passes(shape)).map(|pass| {
            let rest = margin.bits(place(pass.max(1))..width);
            m.join([rest.resized(DIGIT_BITS), rest.above(DIGIT_BITS).any()])
        });
        let chosen = pass.pick(choices).registered(&format!("chosen{lane}"));
        let counts = (scanned & !margin.top_bit()).registered(&format!("counts{lane}"));
        let clamped = chosen.resized(DIGIT_BITS) | chosen.top_bit().spread(DIGIT_BITS);
        let highest = sums.field(lane, width).above(place(0)).resized(DIGIT_BITS);
        fresh
            .select(highest, counts.select(clamped, 0))
            .registered(&format!("digit{lane}"))
    };
    (0..shape.row_cells).map(lane).collect()
}
