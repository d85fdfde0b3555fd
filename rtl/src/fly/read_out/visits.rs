//! The cells that one pass of the read-out goes over.

use super::Plan;
use crate::builder::{Builder, Module, index_bits};
use crate::fly::tag;

const ABOUT: &str = "\
Names a `visited` cell in each `valid` cycle, in rising order, until the pass has `ended`. `start`
comes as the tag is rewound, and `step` asks that for its next `winner`.

A pass goes over the winners alone, unless it `sweeps` and the rule changes other cells too. Then
it goes over all, marks each that `wins`, and rests a cycle after it while the tag moves on.";

/// Cycles from `start` to the first visit.
pub(super) const LATENCY: usize = tag::LATENCY + 1;

pub(super) fn visits(plan: &Plan) -> Module {
    let m = Builder::new("visits", ABOUT);
    let begin = m.input("start", 1).echoed("rewound", tag::LATENCY - 1);
    let sweeps = m.input("sweeps", 1) & usize::from(plan.sweeps());
    let winner = m.input("winner", index_bits(plan.cells));

    let (step, spent) = (m.wire("step", 1), m.wire("spent", 1));
    let winners_left = m.between("winners_left", begin, spent);
    spent.drive(step & m.counter("winners", plan.winners, step).last);
    let (mut valid, mut visited, mut wins, mut ended) = (winners_left, winner, m.ones(1), spent);
    if plan.sweeps() {
        let sweep = m.run("sweeping", plan.cells + plan.winners, begin & sweeps);
        wins = m.flag("met");
        let moves = (sweep.active & !wins).named("moves");
        let swept = m.counter("swept", plan.cells, moves).value;
        wins.set(moves & winners_left & swept.equals(winner));
        valid = sweeps.select(moves, valid);
        visited = sweeps.select(swept, visited);
        ended = sweeps.select(sweep.end, ended);
    }
    step.drive(sweeps.select(wins, winners_left));

    m.output("step", step);
    m.output("valid", valid.echoed("valid", 1));
    m.output("visited", visited.registered("visited"));
    m.output("wins", wins);
    m.output("ended", ended.echoed("ended", 1));
    m.finish()
}
