//! One winner for each block of cells.

use super::Plan;
use crate::blocks::{self, RankingShape};
use crate::builder::{Builder, Module, index_bits};
use crate::fly::shape::Shape;

const ABOUT: &str = "\
Finds the largest of each block's `sums` as they pass, and of several the first.

Each `push` names one winner as `winning_row`, and the last comes with `decided`. Nothing is then
left to do, so `listed` is `proceed`.";

fn ranking_shape(shape: &Shape) -> RankingShape {
    RankingShape {
        lanes: shape.row_cells,
        rows: shape.rows(),
        distance_bits: shape.sum_bits(),
    }
}

pub(super) fn plan(shape: &Shape) -> Plan {
    Plan {
        to_decided: 1 + ranking_shape(shape).latency(),
        to_listed: 0,
        mask_bits: 1,
    }
}

pub(super) fn per_block(shape: &Shape) -> Module {
    let m = Builder::new("per_block", ABOUT);
    let (valid, ranked) = (m.input("valid", 1), ranking_shape(shape));
    let in_block = m.counter("in_block", shape.rows() / shape.hash.winners, valid);
    let capture = (valid & in_block.last).echoed("capture", 1);

    // The largest sum is the least once it is inverted.
    let ranking = m
        .instance("ranking", &blocks::ranking(&ranked, 1))
        .connect("valid", valid.spread(shape.row_cells))
        .connect("distances", !m.input("sums", shape.row_width()))
        .connect("row", m.input("row", index_bits(shape.rows())))
        .connect("first", valid & in_block.value.equals(0))
        .connect("capture", capture)
        .connect("pop", m.constant(1, 0));

    let decided = m.input("last", 1).echoed("decided", plan(shape).to_decided);
    m.output("decided", decided);
    m.output("push", capture.echoed("captured", ranked.latency()));
    m.output("winning_row", ranking.output("item"));
    m.output("mask", m.ones(1));
    m.output("listed", m.input("proceed", 1));
    m.finish()
}
