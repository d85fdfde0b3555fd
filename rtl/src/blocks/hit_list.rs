//! Every candidate that counts, for a threshold search with no limit on its matches.

use super::RankingShape;
use crate::builder::{Builder, Module, index_bits};

const ABOUT: &str = "\
Keeps every `valid` candidate, in the order of its `row`, in a ring that holds two lists.

`capture`, a cycle after the last row, ends a list and drops what is left of the one before.
Two cycles later its first entry is on `distance` and `item`, or `empty` is high; `pop` brings
up the next.";

/// Stands in for a [`ranking`](super::ranking) of one lane when all candidates are wanted.
pub fn hit_list(shape: &RankingShape) -> Module {
    assert_eq!(shape.lanes, 1, "a hit list takes one candidate a cycle");
    let m = Builder::new("hit_list", ABOUT);
    let valid = m.input("valid", 1).echoed("valid", 1);
    let distance = m.input("distances", shape.distance_bits);
    let row = m.input("row", index_bits(shape.rows));
    m.input("first", 1);
    let capture = m.input("capture", 1).echoed("capture", 1);
    let pop = m.input("pop", 1);

    let pointer_bits = row.width() + 1;
    let ring = m.memory("ring", row.width() + distance.width(), 1 << pointer_bits);
    let tail = m.reset_register("tail", pointer_bits, 0);
    tail.set_if(valid, tail + 1);
    ring.write(valid, tail, m.join([row, distance]).registered("entry"));

    let end = m.reset_register("list_end", pointer_bits, 0);
    end.set_if(capture, tail);
    let cursor = m.register("cursor", pointer_bits);
    let next = capture
        .select(end, pop.select(cursor + 1, cursor))
        .named("next_cursor");
    cursor.set(next);

    let head = ring.read("head", next);
    m.output(
        "empty",
        next.equals(capture.select(tail, end)).registered("empty"),
    );
    m.output("distance", head.above(row.width()));
    m.output("item", head.resized(row.width()));
    m.finish()
}
