//! The connections, regenerated from the seed.

use kenyon_golden::fly::Wiring;

use super::round_the_ring;
use crate::blocks::{self, MIXER_LATENCY};
use crate::builder::{Builder, Module, index_bits};
use crate::fly::shape::Shape;

const ABOUT: &str = "\
The random walk round the ring: after `start`, the `place` of each tap of each batch of cells,
one a cycle from `first_tap` to `last_tap`.

A group of cells may take several batches, each of which draws the same gaps again. The walk
gets back to the group's first tap by skipping all the slack that is left, so it remembers
nothing.";

/// The width of the mixer's two inputs, and of the random fraction that scales a gap.
const FRACTION_BITS: usize = 16;

/// Cycles from `start` to the first place.
pub(super) fn latency(wiring: &Wiring) -> usize {
    1 + to_gap(wiring) + 3
}

fn to_gap(wiring: &Wiring) -> usize {
    MIXER_LATENCY + blocks::product_latency(wiring.gaps(), 0)
}

pub(super) fn walk(shape: &Shape, wiring: &Wiring) -> Module {
    let m = Builder::new("walk", ABOUT);
    let (inputs, fan_in, width) = (shape.hash.inputs, shape.hash.fan_in, shape.input_bits());
    let (start, end) = (m.input("start", 1), m.wire("ended", 1));
    let walking = m.between("walking", start, end);
    let tap = m.counter("tap", shape.batch_cycles(), walking);
    let batch = m.counter("batch", shape.batches(), walking & tap.last);
    end.drive(tap.last & batch.last);
    let part_bits = index_bits(wiring.group() / shape.lanes);

    let random = m
        .instance("mixer", &blocks::mixer(wiring.mixer()))
        .connect("block", batch.value.above(part_bits).resized(FRACTION_BITS))
        .connect("index", tap.value.resized(FRACTION_BITS))
        .output("word")
        .resized(FRACTION_BITS);
    let gap = blocks::product(&m, "scaled", random, wiring.gaps(), 0)
        .above(FRACTION_BITS)
        .resized(width)
        .named("gap");
    let [tapping, first, last] = [
        ("tapping", tap.value.at_most(fan_in - 1)),
        ("first", tap.value.equals(0)),
        ("last", tap.value.equals(fan_in - 1)),
    ]
    .map(|(name, applies)| (walking & applies).echoed(name, to_gap(wiring)));
    let repeats = batch.value.bits(0..part_bits.min(batch.value.width()));
    let repeats = repeats.any().delayed("repeats", to_gap(wiring));

    let slack = m.register("slack", width);
    let rest = (slack.resized(width + 1) - gap.resized(width + 1)).named("rest");
    let runs_out = rest.top_bit();
    slack.set_if(tapping, (!runs_out).select(rest.resized(width), 0));
    slack.set_if(first, wiring.slack());
    let skip = first.select(repeats, runs_out).select(slack, gap);

    // A batch lies `lanes` places past the one before, and a new group takes that back.
    let last_offset = wiring.group() - shape.lanes;
    let [within, to_batch, to_group] = [1, 1 + shape.lanes, 1 + inputs - last_offset]
        .map(|places| m.constant(width, places % inputs));
    let base = first.select(repeats.select(to_batch, to_group), within);
    let (skip, base) = (skip.registered("skip"), base.registered("base"));
    let step = round_the_ring(shape, "step", skip, base).registered("step");
    let place = m.register("place", width);
    place.set_if(
        tapping.echoed("stepping", 2),
        round_the_ring(shape, "place", place, step),
    );
    place.set_if(start, last_offset);

    m.output("place", place);
    m.output("first_tap", first.echoed("at_first", 3));
    m.output("last_tap", last.echoed("at_last", 3));
    m.finish()
}
