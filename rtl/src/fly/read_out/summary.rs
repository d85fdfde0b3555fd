//! From a tag's weights to its scores and label.

use kenyon_golden::fly::Summary;

use super::Plan;
use crate::builder::{Builder, Module, Signal, bits_for, index_bits};

const ABOUT: &str = "\
Makes each pass's `valid` weights a score, and keeps the scores and the `label` of the first
highest. `start` begins a sample, and `next_pass` each of its passes.

`commit`, three cycles or more after a pass has `ended`, files its score under `class_index`.
Afterwards `score` is the first class's, and `pop` brings up the next.";

/// Cycles from a pass's last weight to its score.
pub(super) const LATENCY: usize = 3;
/// Up to this many bits of scores are not worth a block RAM.
const BITS_IN_REGISTERS: usize = 256;

pub(super) fn summary(plan: &Plan) -> Module {
    let m = Builder::new("summary", ABOUT);
    let [start, next_pass, valid, ended, commit, pop] =
        ["start", "next_pass", "valid", "ended", "commit", "pop"].map(|name| m.input(name, 1));
    let weight = m.input("weight", plan.settings.weight_bits);
    let class = m.input("class_index", index_bits(plan.outputs()));

    let score = match plan.settings.rule.summary() {
        Summary::Mean => {
            let most = plan.winners * usize::from(plan.settings.full());
            let total = m.register("total", bits_for(most));
            total.set_if(valid, total + weight.resized(total.width()));
            total.set_if(next_pass, 0);
            total
        }
        // The largest guess that at most `rank` weights lie below, a bit in each pass.
        Summary::Rank(rank) => {
            let [guess, trial] = ["guess", "trial"].map(|name| m.register(name, weight.width()));
            let below = m.register("below", bits_for(plan.winners));
            let is_below = (valid & weight.less_than(guess)).registered("is_below");
            below.set_if(is_below, below + 1);
            below.set_if(next_pass, 0);
            let counted = ended.echoed("counted", LATENCY - 1);
            let next_trial = trial.above(1).resized(trial.width());
            let kept = below.at_most(rank).select(guess, guess & !trial);
            for (register, next) in [(guess, kept | next_trial), (trial, next_trial)] {
                register.set_if(counted, next);
                register.set_if(start, 1 << (weight.width() - 1));
            }
            guess
        }
    };

    let (best, label) = (
        m.register("best", score.width()),
        m.register("label", class.width()),
    );
    let leads = commit & best.less_than(score).registered("leads");
    for (register, value) in [(best, score), (label, class)] {
        register.set_if(leads, value);
        register.set_if(start, 0);
    }
    m.output("label", label);
    m.output(
        "score",
        queue(&m, plan.outputs(), commit, class, score, pop),
    );
    m.finish()
}

/// The oldest of the last `count` scores pushed, each at its own `index`, that is not yet popped.
fn queue<'m>(
    m: &'m Builder,
    count: usize,
    push: Signal<'m>,
    index: Signal<'m>,
    score: Signal<'m>,
    pop: Signal<'m>,
) -> Signal<'m> {
    let width = score.width();
    if count * width <= BITS_IN_REGISTERS {
        let scores = m.register("scores", count * width);
        scores.set_if(push | pop, m.join([scores.above(width), score]));
        return scores.resized(width);
    }
    let scores = m.memory("scores", width, count);
    scores.write(push, index, score);
    let popped = m.counter("popped", count, pop).value;
    scores.read("oldest", pop.select(popped + 1, popped))
}
