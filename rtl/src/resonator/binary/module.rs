//! The binary resonator's hardware.
//!
//! ```text
//! port -> input -> estimates -> distances -> ranking -> projector --+-> verifier -> port
//!                      ^            ^                       ^       |
//!                      |            +------- codebooks -----+       |
//!                      +--------------------------------------------+
//! ```

use super::{ResonatorEngine, TO_WORDS, estimates, projector};
use crate::builder::{Builder, Instance, Module, Signal};
use crate::resonator::frame::Frame;
use crate::{Datapath, blocks};

pub(super) fn resonator(engine: &ResonatorEngine) -> Module {
    let (plan, path) = (&engine.plan, &engine.plan.path);
    let total_rows = plan.rows().sum();
    let mut slots = Vec::new();
    for codebook in engine.resonator.codebooks() {
        slots.extend(codebook.iter().map(Some));
        slots.resize(slots.len().next_multiple_of(path.lanes), None);
    }

    let m = Builder::new("resonator", &plan.about("bits", engine.protocol.hash));
    let port = blocks::with_port(&m, &engine.protocol, path.word_beats());
    let input = m.instance("input", &blocks::vector_buffer(path));
    let estimates = m.instance("estimates", &estimates::estimates(plan));
    let codebooks = m.instance(
        "codebooks",
        &blocks::item_store(path, total_rows, &slots, false),
    );
    let compare = m.instance("compare", &blocks::distances(path));
    let active = m.instance("active", &blocks::weight(path));
    let projector = m.instance("projector", &projector::projector(plan));
    let frame = Frame::new(&m, plan, port, projector);
    let Frame {
        scan,
        ranking,
        fold,
        ..
    } = frame;
    let seeding = frame.control.seeding;

    // Unbind.
    blocks::fill_from(input, port, port.output("write"));
    input
        .connect("swap", frame.control.take)
        .connect("fold", fold);
    estimates
        .connect("fold", fold)
        .connect("input_word", input.output("word"));
    let (sign, mask) = (estimates.output("sign"), estimates.output("mask"));

    // Score.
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
    ranking.connect("distances", compare.output("distances"));
    let winner = seeding
        .select(frame.picked, ranking.output("item"))
        .named("winner");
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
    let address_bits = scan.output("address").width();
    let base = m.register("base", address_bits);
    if path.folds() > 1 {
        base.set_if(projector.output("next_fold"), base + total_rows);
    }
    base.set_if(frame.project, frame.first_row.resized(address_bits));
    let winner_address = base + winner.above(path.lane_bits()).resized(address_bits);
    let address = scan
        .output("active")
        .select(scan.output("address"), winner_address);
    codebooks.connect("address", address.registered("address"));
    let lane = winner
        .resized(path.lane_bits())
        .delayed("winner_lane", TO_WORDS);
    let codeword = lane.pick((0..path.lanes).map(|lane| words.field(lane, path.word_bits)));
    projector
        .connect("score", score)
        .connect("codeword", codeword)
        .connect("sign", sign)
        .connect("mask", mask);
    for name in ["write", "write_fold", "new_sign", "new_mask"] {
        estimates.connect(name, projector.output(name));
    }

    frame
        .verdict
        .drive(verify(&m, path, &frame, projector, input.output("word")));
    m.finish()
}

/// Binds each factor's best codeword into the input, and counts what is left after the last.
fn verify<'m>(
    m: &'m Builder,
    path: &Datapath,
    frame: &Frame<'m>,
    projector: Instance<'m>,
    input: Signal<'m>,
) -> Signal<'m> {
    let (control, fold) = (&frame.control, frame.fold);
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
