//! The accumulators.

use crate::builder::{Builder, Module};
use crate::fly::shape::Shape;

const ABOUT: &str = "\
Adds up each byte of `window` from `first_tap` to `last_tap`. Two cycles later the `sums` start
to leave, a `row` in each `valid` cycle, while the next batch is summed.

Past the last cell, the `last` row is filled with zeros, which lose every tie.";

/// Cycles from the window of a batch's last tap to its first row.
pub(super) const LATENCY: usize = 2;

pub(super) fn cells(shape: &Shape) -> Module {
    let m = Builder::new("cells", ABOUT);
    let (window, first) = (m.input("window", 8 * shape.lanes), m.input("first_tap", 1));
    let summed = m.input("last_tap", 1).echoed("summed", 1);
    let width = shape.sum_bits();

    let totals = m.join((0..shape.lanes).map(|lane| {
        let total = m.register(&format!("total{lane}"), width);
        let byte = window.field(lane, 8).resized(width);
        total.set(first.select(byte, total + byte));
        total
    }));
    let queue = m.register("queue", totals.width());
    queue.set(queue.above(shape.row_width()).resized(queue.width()));
    queue.set_if(summed, totals);

    let queued = m.reset_register("queued", shape.batch_rows(), 0);
    let valid = queued.bit(0);
    let row = m.counter("row", shape.rows(), valid);
    queued.set(queued.above(1).resized(queued.width()));
    queued.set_if(summed, m.ones(queued.width()));
    queued.set_if(valid & row.last, 0);

    let padding = (shape.rows() * shape.row_cells - shape.hash.cells) * width;
    let padded = row.last.spread(padding);
    let padded = padded.shifted_up(shape.row_width() - padding);
    m.output("valid", valid);
    m.output("last", valid & row.last);
    m.output("row", row.value);
    m.output("sums", queue.resized(shape.row_width()) & !padded);
    m.finish()
}
