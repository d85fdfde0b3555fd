//! Every rule's new weight.

use kenyon_golden::fly::{Change, Rate};

use super::Plan;
use crate::blocks::{product, product_latency};
use crate::builder::{Builder, Module, Signal};

const ABOUT: &str = "\
Keeps a share of each `weight`, adds a gain, and saturates: a weight in every cycle. Share and gain
may depend on whether the cell `wins`. While `loads` is high, the result is `offered` instead.

In regression the gain is the error, which is gathered from `start` on as the sum of `target`
less each weight that `counts`.";

/// What rounds a share to the nearest, with halves up.
const HALF: usize = 1 << (Rate::BITS - 1);

/// Cycles from a weight to its update.
pub(super) fn latency(plan: &Plan) -> usize {
    to_kept(plan) + 2
}

fn to_kept(plan: &Plan) -> usize {
    let changes = plan.settings.rule.changes().into_iter().flatten();
    changes
        .map(|change| scaling(change.keep))
        .max()
        .unwrap_or(0)
}

fn scaling(keep: Rate) -> usize {
    match keep {
        Rate::ONE => 0,
        _ => product_latency(keep.steps() as usize, HALF),
    }
}

pub(super) fn update(plan: &Plan) -> Module {
    let about = format!(
        "{ABOUT}\n\n`updated` follows `weight` by {} cycles.",
        latency(plan)
    );
    let m = Builder::new("update", &about);
    let [start, counts, wins, loads] =
        ["start", "counts", "wins", "loads"].map(|name| m.input(name, 1));
    let (rule, width) = (plan.settings.rule, plan.settings.weight_bits);
    let [weight, offered] = ["weight", "offered"].map(|name| m.input(name, width));
    let target = m.input("target", plan.target_bits());

    // The sum has a bit for overflow and a sign.
    let (mut kept, mut gain) = (weight, m.constant(width + 2, 0));
    if let Some(changes) = rule.changes() {
        let wins = wins.delayed("wins", to_kept(plan));
        let [to_winners, to_others] = changes.map(|change| change.gain.into());
        kept = share(&m, plan, changes, weight, wins);
        gain = wins.select(
            m.constant(width + 2, to_winners),
            m.constant(width + 2, to_others),
        );
    }
    if let Some(shift) = rule.error_shift(plan.winners) {
        let miss = (target.resized(width + 1) - weight.resized(width + 1)).registered("miss");
        let error = m.register("error", shift + width + 1);
        error.set_if(
            counts.echoed("missed", 1),
            error + miss.signed_resized(error.width()),
        );
        error.set_if(start, 1 << shift >> 1);
        gain = error.above(shift).signed_resized(width + 2);
    }
    let sum = (kept.resized(width + 2) + gain).registered("sum");
    let saturated = (!sum.top_bit()).select(sum.resized(width) | sum.bit(width).spread(width), 0);
    let updated = loads.select(offered.delayed("offered", latency(plan) - 1), saturated);
    m.output("updated", updated.registered("updated"));
    m.finish()
}

/// What stays of `weight` under the change for the winners or for the others.
fn share<'m>(
    m: &'m Builder,
    plan: &Plan,
    [winners, others]: [Change; 2],
    weight: Signal<'m>,
    wins: Signal<'m>,
) -> Signal<'m> {
    let kept = |name: &str, keep: Rate| {
        let kept = match keep {
            Rate::ONE => weight,
            _ => product(m, name, weight, keep.steps() as usize, HALF).above(Rate::BITS),
        };
        kept.resized(weight.width())
            .delayed(name, to_kept(plan) - scaling(keep))
    };
    let by_winners = kept("kept", winners.keep);
    if !plan.sweeps() || others.keep == winners.keep {
        return by_winners;
    }
    wins.select(by_winners, kept("kept_by_others", others.keep))
}
