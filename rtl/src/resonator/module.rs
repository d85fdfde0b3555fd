//! The resonator's hardware.
//!
//! ```text
//! port -> input -> estimates -> distances -> ranking -> projector --+-> verifier -> port
//!                      ^            ^                       ^       |
//!                      |            +------- codebooks -----+       |
//!                      +--------------------------------------------+
//! ```
//!
//! A factor's update is a scan of its codebook and then a projection. A restart reuses the
//! projection, with a picked codeword as its only winner.

use super::timing::{self, TO_ADVANCE, TO_WORDS};
use super::{ResonatorEngine, estimates, picker, projector};
use crate::blocks;
use crate::builder::{Builder, Instance, Module, Signal, bits_for, index_bits};

fn about(engine: &ResonatorEngine) -> String {
    let sizes: Vec<_> = engine.sizes().map(|size| size.to_string()).collect();
    format!(
        "Resonator: factorizes a product of {} codewords of {} bits.\n\n\
         Requests arrive on s_axis and replies leave on m_axis. A sweep takes {} cycles, and a\n\
         problem at most {} sweeps. The reply is: status, solved, sweeps, distance, each factor.\n\
         Design hash: {:016x}",
        sizes.join(" x "),
        engine.path.dim.get(),
        timing::sweep(engine),
        engine.resonator.settings().max_sweeps,
        engine.protocol.hash,
    )
}

/// Where the engine is in a problem.
struct Control<'m> {
    /// Pulses as a problem is taken.
    take: Signal<'m>,
    /// The factor being updated.
    factor: Signal<'m>,
    last_factor: Signal<'m>,
    /// High while picked codewords become the estimates.
    seeding: Signal<'m>,
    start_pick: Signal<'m>,
    start_scan: Signal<'m>,
}

pub(super) fn resonator(engine: &ResonatorEngine) -> Module {
    let (path, shape, settings) = (&engine.path, engine.shape(), engine.resonator.settings());
    let total_rows = engine.rows().sum();
    let mut slots = Vec::new();
    for codebook in engine.resonator.codebooks() {
        slots.extend(codebook.iter().map(Some));
        slots.resize(slots.len().next_multiple_of(path.lanes), None);
    }

    let m = Builder::new("resonator", &about(engine));
    let port = blocks::with_port(&m, &engine.protocol, path.word_beats());
    let input = m.instance("input", &blocks::vector_buffer(path));
    let estimates = m.instance(
        "estimates",
        &estimates::estimates(path, engine.sizes().len()),
    );
    let scan = m.instance("scan", &blocks::scan(path, total_rows));
    let codebooks = m.instance(
        "codebooks",
        &blocks::item_store(path, total_rows, &slots, false),
    );
    let compare = m.instance("compare", &blocks::distances(path));
    let active = m.instance("active", &blocks::weight(path));
    let ranking = m.instance("ranking", &blocks::ranking(&shape, engine.winners()));
    let size_bits = bits_for(engine.largest_size());
    let picker = m.instance(
        "picker",
        &picker::picker(settings.restart_state(), size_bits),
    );
    let projector = m.instance(
        "projector",
        &projector::projector(path, settings, engine.winners(), shape.latency()),
    );

    let distance = m.wire("candidate_distance", path.distance_bits());
    let control = sequence(
        &m,
        engine,
        port,
        projector,
        ranking.output("item"),
        distance,
    );
    let Control {
        factor, seeding, ..
    } = control;
    let row_bits = index_bits(total_rows);
    let starts = engine
        .rows()
        .scan(0, |next, rows| Some(std::mem::replace(next, *next + rows)));
    let first_row = factor.look_up(row_bits, starts).named("first_row");
    let size = factor.look_up(size_bits, engine.sizes()).named("size");

    // Unbind.
    let scanning = scan.output("active");
    let fold = scanning
        .select(scan.output("fold"), projector.output("fold"))
        .registered("fold");
    blocks::fill_from(input, port, port.output("write"));
    input.connect("swap", control.take).connect("fold", fold);
    estimates
        .connect("fold", fold)
        .connect("input_word", input.output("word"));
    let (sign, mask) = (estimates.output("sign"), estimates.output("mask"));

    // Score.
    scan.connect("start", control.start_scan)
        .connect("first_row", first_row)
        .connect(
            "more_rows",
            factor.look_up(row_bits, engine.rows().map(|rows| rows - 1)),
        )
        .connect("may_finish", m.ones(1));
    let step = scan.output("step").delayed("step", TO_WORDS);
    let first_fold = scan.output("first_fold").delayed("first_fold", TO_WORDS);
    let words = codebooks.output("words");
    compare
        .connect("items", words)
        .connect("query", sign)
        .connect("mask", mask);
    active.connect("word", mask);
    for counter in [compare, active] {
        counter.connect("valid", step).connect("first", first_fold);
    }

    // Sparsify.
    let tags = blocks::RowTags::new(
        &m,
        scan,
        &shape,
        m.ones(1),
        size,
        timing::to_distances(engine),
    );
    ranking
        .connect("valid", tags.stored)
        .connect("distances", compare.output("distances"))
        .connect("row", tags.row)
        .connect("first", tags.first)
        .connect("capture", tags.capture | projector.output("rewind"))
        .connect("pop", projector.output("pop"));
    picker
        .connect("reseed", control.take)
        .connect("start", control.start_pick)
        .connect("size", size);
    let winner = seeding.select(
        picker.output("index").resized(shape.item_bits()),
        ranking.output("item"),
    );
    let winner = winner.named("winner");
    let score = m.register("score", path.distance_bits() + 1);
    score.set(
        active.output("count").resized(score.width()) - ranking.output("distance").shifted_up(1),
    );
    score.set_if(ranking.output("empty"), 0);
    score.set_if(
        seeding,
        projector.output("first_winner").resized(score.width()),
    );

    // Project.
    let project = picker.output("done") | tags.capture.echoed("capture", shape.latency() - 1);
    let project = project.named("project");
    let address_bits = scan.output("address").width();
    let base = m.register("base", address_bits);
    if path.folds() > 1 {
        base.set_if(projector.output("next_fold"), base + total_rows);
    }
    base.set_if(project, first_row.resized(address_bits));
    let winner_address = base + winner.above(path.lane_bits()).resized(address_bits);
    codebooks.connect(
        "address",
        scanning
            .select(scan.output("address"), winner_address)
            .registered("address"),
    );
    let lane = winner
        .resized(path.lane_bits())
        .delayed("winner_lane", TO_WORDS);
    projector
        .connect("start", project)
        .connect("score", score)
        .connect(
            "codeword",
            lane.pick((0..path.lanes).map(|lane| words.field(lane, path.word_bits))),
        )
        .connect("sign", sign)
        .connect("mask", mask);
    for name in ["write", "write_fold", "new_sign", "new_mask"] {
        estimates.connect(name, projector.output(name));
    }

    distance.drive(verify(
        &m,
        engine,
        &control,
        projector,
        input.output("word"),
        fold,
    ));
    m.finish()
}

/// Binds each factor's best codeword into the input, and counts what is left after the last.
fn verify<'m>(
    m: &'m Builder,
    engine: &ResonatorEngine,
    control: &Control<'m>,
    projector: Instance<'m>,
    input: Signal<'m>,
    fold: Signal<'m>,
) -> Signal<'m> {
    let path = &engine.path;
    let bind = projector
        .output("first_winner")
        .delayed("bind", projector::TO_BEST_WORD);
    let memory = m.memory("residues", path.word_bits, path.folds());
    let later_factor = control.factor.any().registered("later_factor");
    let so_far = later_factor.select(memory.read("residue_so_far", fold), input);
    let residue = (so_far ^ projector.output("best_word")).named("residue");
    memory.write(bind, fold, residue);

    let counting = (bind & control.last_factor).named("counting");
    let errors = m.instance("errors", &blocks::weight(path));
    errors
        .connect("word", residue)
        .connect("valid", counting)
        .connect("first", !fold.any());
    errors.output("count").held(
        "error_count",
        counting.delayed("counted", blocks::weight_latency(path)),
    )
}

/// Orders restarts, sweeps and factors, keeps the best candidate, and replies with it.
fn sequence<'m>(
    m: &'m Builder,
    engine: &ResonatorEngine,
    port: Instance<'m>,
    projector: Instance<'m>,
    best_codeword: Signal<'m>,
    distance: Signal<'m>,
) -> Control<'m> {
    let (settings, factors) = (engine.resonator.settings(), engine.sizes().len());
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
    let swept =
        (updated & last_factor & !seeding).echoed("swept", TO_ADVANCE + timing::to_verdict(engine));

    let sweeps = m.register("sweeps", bits_for(settings.max_sweeps as usize));
    let solved = distance
        .at_most(settings.accept.get() as usize)
        .registered("solved");
    let over = (solved
        | sweeps
            .equals(settings.max_sweeps as usize)
            .registered("at_limit"))
    .named("over");
    let again = (swept & !over).named("again");
    sweeps.set_if(again.echoed("again", 1), sweeps + 1);
    sweeps.set_if(taken, 1);
    let stale = m
        .counter("age", settings.restart as usize, again)
        .restart_if(taken)
        .last;
    let restart = (taken | (again & stale)).named("restart");
    factor.set_if(restart, 1);
    seeding.set(restart | (seeding & !seeded));

    let least = m.register("least_distance", distance.width() + 1);
    let closer = distance
        .resized(least.width())
        .less_than(least)
        .registered("closer");
    let keep = (swept & closer).named("keep");
    least.set_if(keep, distance.resized(least.width()));
    least.set_if(taken, m.ones(least.width()));
    let answers = engine.sizes().enumerate().map(|(index, size)| {
        let elected = projector.output("first_winner") & factor.equals(index);
        let candidate = best_codeword
            .resized(index_bits(size))
            .held(&format!("candidate{index}"), elected);
        candidate.held(&format!("answer{index}"), keep)
    });
    let words: Vec<_> = [solved, sweeps, least].into_iter().chain(answers).collect();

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
        start_pick: restart | (next_factor & seeding),
        start_scan: seeded | (next_factor & !seeding) | (again & !stale),
    }
}
