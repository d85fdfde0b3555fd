//! The address generator for a pass over an item store.

use super::RankingShape;
use crate::Datapath;
use crate::builder::{Builder, Instance, Module, Signal, bits_for, index_bits};

const ABOUT: &str = "\
Steps through rows of the item store, a word every cycle.

`start` is taken when `ready`, which includes the cycle of a pass's last word, so passes follow
each other without a gap. The pass covers `more_rows` + 1 rows from `first_row`; `row` counts
them from 0. `step` marks each word, and `finish` the last, which waits for `may_finish`.";

/// Walks rows of an [`item_store`](super::item_store) that has `rows` in all.
pub fn scan(path: &Datapath, rows: usize) -> Module {
    let m = Builder::new("scan", ABOUT);
    let row_bits = index_bits(rows);
    let start = m.input("start", 1);
    let (first_row, more_rows) = (
        m.input("first_row", row_bits),
        m.input("more_rows", row_bits),
    );
    let may_finish = m.input("may_finish", 1);

    let active = m.flag("active");
    let step = m.wire("step", 1);
    let fold = m.counter("fold", path.folds(), step);
    let last_row = m.register("last_row", 1);
    let at_end = (fold.last & last_row).named("at_end");
    step.drive(active & (!at_end | may_finish));
    let ready = (!active | (at_end & may_finish)).named("ready");
    active.set_if(ready, start);

    // The counters load whenever `ready` is high, so that `start` has one register to reach.
    let next_row = (fold.last & !last_row).named("next_row");
    let [row, stored_row, rows_left] =
        ["row", "stored_row", "rows_left"].map(|name| m.register(name, row_bits));
    row.set_if(next_row, row + 1);
    row.set_if(ready, 0);
    stored_row.set_if(next_row, stored_row + 1);
    stored_row.set_if(ready, first_row);
    rows_left.set_if(next_row, rows_left - 1);
    rows_left.set_if(ready, more_rows);
    last_row.set_if(next_row, rows_left.equals(1));
    last_row.set_if(ready, !more_rows.any());

    let mut address = stored_row;
    if path.folds() > 1 {
        let width = index_bits(rows * path.folds());
        address = m.register("address", width);
        address.set_if(!fold.last, address + rows);
        address.set_if(next_row, stored_row.resized(width) + 1);
        address.set_if(ready, first_row.resized(width));
    }

    m.output("ready", ready);
    m.output("active", active);
    m.output("step", step);
    m.output("address", address);
    m.output("row", row);
    m.output("fold", fold.value);
    m.output("first_fold", !fold.value.any());
    m.output("row_done", step & fold.last);
    m.output("finish", active & at_end & may_finish);
    m.finish()
}

/// What a [`ranking`](super::ranking) needs to know of a [`scan`], as late as the distances.
#[derive(Clone, Copy)]
pub struct RowTags<'m> {
    /// The lanes that hold an item, in the cycle of a row's distances.
    pub stored: Signal<'m>,
    /// The row, counted from the pass's first.
    pub row: Signal<'m>,
    /// High with the pass's first row.
    pub first: Signal<'m>,
    /// High in the cycle after the last row.
    pub capture: Signal<'m>,
}

impl<'m> RowTags<'m> {
    /// Tags for a pass over `count` items, none of which is stored unless the pass is `ranked`.
    /// The distances follow a row's last address by `latency`.
    pub fn new(
        m: &'m Builder,
        scan: Instance<'m>,
        shape: &RankingShape,
        ranked: Signal<'m>,
        count: Signal<'m>,
        latency: usize,
    ) -> Self {
        let (row, row_done) = (
            scan.output("row").resized(index_bits(shape.rows)),
            scan.output("row_done"),
        );
        let width = shape.item_bits() + 1;
        let stored = (0..shape.lanes).map(|lane| {
            let item = m.join([m.constant(index_bits(shape.lanes), lane), row]);
            // A lane that no count can reach needs no comparison, which a linter would object to.
            let reachable = m.constant(1, usize::from(bits_for(lane + 1) <= count.width()));
            reachable & row_done & ranked & item.resized(width).less_than(count.resized(width))
        });
        Self {
            stored: m.join(stored).echoed("stored", latency),
            row: row.delayed("row", latency),
            first: (row_done & !row.any()).delayed("opens_list", latency),
            capture: scan.output("finish").echoed("finish", latency + 1),
        }
    }
}
