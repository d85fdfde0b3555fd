//! The expansion: a sample's bytes in, every cell's sum out.
//!
//! ```text
//! inputs in ring order -> ring -> window -> cells -> rows of sums
//!                          ^
//!              mixer -> walk
//! ```

mod cells;
mod ring;
mod walk;

use kenyon_golden::fly::Wiring;

use super::shape::Shape;
use crate::builder::{Builder, Module, Signal};

const ABOUT: &str = "\
Lays a sample out on the ring, and sums the taps of every cell.

From the cycle after `start` it names one `input_index` in each cycle, and takes that input's
`value` a fixed time later. Some are named twice; `due` marks the last time for each. The `sums`
then leave in rising order, one `row` in each cycle that is `valid`, up to the `last`.";

/// Cycles from `start` to the last row.
pub(super) fn cycles(shape: &Shape, wiring: &Wiring) -> usize {
    let last_tap = (shape.batches() - 1) * shape.batch_cycles() + shape.hash.fan_in - 1;
    let last_row = (shape.rows() - 1) % shape.batch_rows();
    let pipeline = walk::latency(wiring) + ring::latency(shape) + cells::LATENCY;
    ring::places(shape) + last_tap + pipeline + last_row
}

/// The expansion, whose `value` follows its `input_index` by `value_latency` cycles.
pub(super) fn expansion(shape: &Shape, wiring: &Wiring, value_latency: usize) -> Module {
    let m = Builder::new("expansion", ABOUT);
    let start = m.input("start", 1);

    let filling = m.run("filling", ring::places(shape), start);
    let index = m.register("input_index", shape.input_bits());
    let stride = m.constant(index.width(), wiring.stride());
    index.set(round_the_ring(shape, "next_input", index, stride));
    index.set_if(start, 0);
    let due = (filling.active & !filling.index.less_than(shape.lanes - 1)).named("due");
    m.output("input_index", index);
    m.output("due", due);

    assert!(
        value_latency + ring::WRITE_LATENCY <= walk::latency(wiring),
        "the first tap would come before the last value"
    );
    let walk = m.instance("walk", &walk::walk(shape, wiring));
    walk.connect("start", filling.end);
    let ring = m
        .instance("ring", &ring::ring(shape))
        .connect("push", filling.active.echoed("pushed", value_latency))
        .connect("completes", due.echoed("completes", value_latency))
        .connect("value", m.input("value", 8))
        .connect("place", walk.output("place"));

    let cells = m.instance("cells", &cells::cells(shape));
    cells.connect("window", ring.output("window"));
    for name in ["first_tap", "last_tap"] {
        cells.connect(name, walk.output(name).echoed(name, ring::latency(shape)));
    }
    for name in ["valid", "last", "row", "sums"] {
        m.output(name, cells.output(name));
    }
    m.finish()
}

/// `a + b` modulo the number of inputs, which both are below.
fn round_the_ring<'m>(shape: &Shape, name: &str, a: Signal<'m>, b: Signal<'m>) -> Signal<'m> {
    let (inputs, width) = (shape.hash.inputs, shape.input_bits());
    if inputs.is_power_of_two() {
        return a + b;
    }
    let sum = (a.resized(width + 1) + b.resized(width + 1)).named(&format!("{name}_sum"));
    let wrapped = (sum - inputs).named(&format!("{name}_wrapped"));
    wrapped
        .top_bit()
        .select(sum.resized(width), wrapped.resized(width))
}
