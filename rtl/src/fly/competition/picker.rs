//! The winners, once the threshold is known.

use super::threshold::tie_bits;
use crate::builder::{Builder, Module, Signal, bits_for, index_bits};
use crate::fly::shape::Shape;

const ABOUT: &str = "\
Picks every cell whose margin is positive, the first whose margin is zero, and the next
`more_ties` of those, which `start` takes in.

Each `valid` cycle brings the next row of signed `margins`. A row with winners leaves as a `push`
of its `mask`, and `listed` pulses when the `last` row has had its turn.";

/// Cycles from a row's margins to its mask.
pub(super) fn latency(shape: &Shape) -> usize {
    counting_latency(shape.row_cells) + 2
}

pub(super) fn picker(shape: &Shape) -> Module {
    let m = Builder::new("picker", ABOUT);
    let (lanes, width) = (shape.row_cells, shape.sum_bits() + 1);
    let margins = m.input("margins", lanes * width);
    let each = |test: fn(Signal) -> Signal| {
        m.join((0..lanes).map(|lane| test(margins.field(lane, width))))
    };
    let tied = each(|margin| !margin.any()).registered("tied");
    let ties_through = running_counts(tied);
    let wait = counting_latency(lanes);
    let tied = tied.delayed("tied", wait);
    let reaches = each(|margin| !margin.top_bit()).delayed("reaches", 1 + wait);
    let counted = m.input("valid", 1).echoed("counted", 1 + wait);

    let left = m.register("ties_left", tie_bits(shape) + 1);
    let spent = left.top_bit();
    let ties = ties_through[lanes - 1].resized(left.width());
    left.set_if(counted & !spent, left - ties);
    let more_ties = m.input("more_ties", tie_bits(shape));
    left.set_if(m.input("start", 1), more_ties.resized(left.width()));

    // Only the low bits of what is left can run out within a row.
    let few = left.resized(index_bits(lanes));
    let plenty = left.above(few.width()).any().named("plenty");
    let too_late = (0..lanes).map(|lane| match lane {
        0 => spent,
        _ => spent | (!plenty & few.less_than(ties_through[lane - 1].resized(few.width()))),
    });
    let mask = (reaches & !(tied & m.join(too_late))).registered("mask");

    let picked = counted.echoed("picked", 1);
    let row = m.counter("winning_row", shape.rows(), picked);
    m.output("push", picked & mask.any());
    m.output("winning_row", row.value);
    m.output("mask", mask);
    m.output("listed", m.input("last", 1).echoed("last", latency(shape)));
    m.finish()
}

fn counting_latency(bits: usize) -> usize {
    index_bits(bits).div_ceil(2)
}

/// For each of `bits`, the ones up to and including it: Sklansky's tree, two levels a cycle.
fn running_counts(bits: Signal<'_>) -> Vec<Signal<'_>> {
    let levels = index_bits(bits.width());
    let mut counts: Vec<_> = (0..bits.width()).map(|index| bits.bit(index)).collect();
    for level in 0..levels {
        let half = 1 << level;
        let count = |index: usize| {
            let width = bits_for(index % (2 * half) + 1);
            let mut count = counts[index].resized(width);
            if index & half != 0 {
                count = count + counts[index / half * half - 1].resized(width);
            }
            let name = format!("ties{level}_through{index}");
            match (levels - level) % 2 {
                1 => count.registered(&name),
                _ => count.named(&name),
            }
        };
        counts = (0..counts.len()).map(count).collect();
    }
    counts
}
