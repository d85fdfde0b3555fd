//! The order of restarts, sweeps and factors, and the choice of the answer.

use super::plan::{Plan, TO_ADVANCE};
use crate::blocks;
use crate::builder::{Builder, Instance, Signal, bits_for, index_bits};

/// Where the engine is in a problem.
pub(super) struct Control<'m> {
    /// Pulses as a problem is taken.
    pub take: Signal<'m>,
    /// The factor being updated. It changes only when the projector is done.
    pub factor: Signal<'m>,
    pub last_factor: Signal<'m>,
    /// High while picked codewords become the estimates.
    pub seeding: Signal<'m>,
    /// Pulses when they all have.
    pub seeded: Signal<'m>,
    pub start_pick: Signal<'m>,
    pub start_scan: Signal<'m>,
    /// The registers of the nearest candidate, which outlast the reply and are 0 after reset.
    pub answers: Vec<Signal<'m>>,
}

/// Sweeps until a candidate's `distance` is accepted, and replies with the nearest one.
pub(super) fn sequence<'m>(
    m: &'m Builder,
    plan: &Plan,
    port: Instance<'m>,
    projector: Instance<'m>,
    best_codeword: Signal<'m>,
    distance: Signal<'m>,
) -> Control<'m> {
    let (settings, factors) = (&plan.settings, plan.factors());
    let (busy, seeding) = (m.flag("busy"), m.flag("seeding"));
    let take = (port.output("pending") & !busy).named("take");
    let taken = take.echoed("taken", 1);

    let (factor, updated) = (
        m.register("factor", index_bits(factors)),
        projector.output("done"),
    );
    let last_factor = factor.equals(factors - 1).registered("last_factor");
    factor.set_if(
        updated,
        last_factor.select(m.constant(factor.width(), 0), factor + 1),
    );
    let next_factor = (updated & !last_factor).echoed("next_factor", TO_ADVANCE);
    let seeded = (updated & last_factor & seeding).echoed("seeded", TO_ADVANCE);
    let swept = (updated & last_factor & !seeding).echoed("swept", TO_ADVANCE + plan.to_verdict);

    let least = m.register("least_distance", distance.width() + 1);
    let closer = distance
        .resized(least.width())
        .less_than(least)
        .registered("closer");
    let keep = (swept & closer).named("keep");
    least.set_if(keep, distance.resized(least.width()));
    least.set_if(taken, m.ones(least.width()));
    let answers = Vec::from_iter(plan.sizes.iter().enumerate().map(|(index, &size)| {
        let elected = projector.output("first_winner") & factor.equals(index);
        let candidate = best_codeword.resized(index_bits(size));
        let answer = m.reset_register(&format!("answer{index}"), candidate.width(), 0);
        answer.set_if(keep, candidate.held(&format!("candidate{index}"), elected));
        answer
    }));

    let accepted = distance
        .at_most(settings.accept.get() as usize)
        .registered("accepted");
    let solved = accepted.held("solved", keep);
    let settled = match plan.patience {
        0 => accepted,
        sweeps => solved & !closer & m.counter("waited", sweeps, swept).restart_if(keep).last,
    };
    let sweeps = m.register("sweeps", bits_for(settings.max_sweeps as usize));
    let at_limit = sweeps
        .equals(settings.max_sweeps as usize)
        .registered("at_limit");
    let over = (settled | at_limit).named("over");
    let again = (swept & !over).named("again");
    sweeps.set_if(again.echoed("again", 1), sweeps + 1);
    sweeps.set_if(taken, 1);
    let stale = m
        .counter("age", settings.restart as usize, again)
        .restart_if(taken)
        .last;
    let restart = (taken | (again & stale)).named("restart");
    factor.set_if(restart, plan.first_seeded);
    seeding.set(restart | (seeding & !seeded));

    let words = [&[solved, sweeps, least], &answers[..]].concat();
    let replied = blocks::reply_with(m, port, swept & over, &[(m.ones(1), words)]);
    busy.set(take | (busy & !replied));
    port.connect("argument_ok", m.ones(1))
        .connect("take", take)
        .connect("idle", !busy);

    Control {
        take,
        factor,
        last_factor,
        seeding,
        seeded,
        start_pick: restart | (next_factor & seeding),
        start_scan: seeded | (next_factor & !seeding) | (again & !stale),
        answers,
    }
}
