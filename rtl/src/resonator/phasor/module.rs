//! The phasor resonator's hardware.
//!
//! ```text
//! port -> input -> unbinder -> scorer -> ranking -> projector --+
//!                    ^  ^       ^  |                    ^       |
//!                    |  +-------|--+-> verdict          |       |
//!                    |          +------- codebooks -----+       |
//!                    +------------------------------------------+
//! ```
//!
//! The scorer is idle during a projection, so it verifies: as each word's first winner passes, it
//! takes that codeword off the residue. After the last factor, its distance is the candidate's.

use super::layout::Layout;
use super::{ADVANCE, FROM_ORIGIN, PhasorEngine, codebooks, projector, scorer, unbinder};
use crate::blocks;
use crate::builder::{Builder, Instance, Module, Signal, index_bits};
use crate::resonator::FACTORIZE;
use crate::resonator::frame::Frame;

pub(super) fn resonator(engine: &PhasorEngine) -> Module {
    let (layout, plan, resonator) = (&engine.layout, &engine.plan, &engine.resonator);
    let kind = format!("{}-bit phases", layout.phase_bits());
    let m = Builder::new("resonator", &plan.about(&kind, engine.protocol.hash));
    let port = blocks::with_port(&m, &engine.protocol, layout.input.word_beats());
    let unbinder = m.instance("unbinder", &unbinder::unbinder(layout, plan));
    let codebooks = m.instance(
        "codebooks",
        &codebooks::codebooks(resonator.codebooks(), layout, plan),
    );
    let scorer = m.instance("scorer", &scorer::scorer(layout, plan.distance_bits));
    let projector = m.instance(
        "projector",
        &projector::projector(layout, plan, resonator.dead_scale() as usize),
    );
    let frame = Frame::new(&m, plan, port, projector);
    let Frame {
        control,
        scan,
        ranking,
        ..
    } = &frame;

    // A warm start seeds the estimates with the last answer, and binds its codewords on the way.
    let asks = |code: u8| port.output("code").equals(usize::from(code));
    let warm = m.flag("warm");
    warm.set_if(control.seeded, 0);
    warm.set_if(control.take, !asks(FACTORIZE));
    let from_origin = control.take & port.output("argument").bit(FROM_ORIGIN.ilog2() as usize);
    let forget = from_origin.registered("forget");
    control
        .answers
        .iter()
        .for_each(|answer| answer.set_if(forget, 0));
    let item_bits = frame.picked.width();
    let remembered = control.factor.pick(
        control
            .answers
            .iter()
            .map(|answer| answer.resized(item_bits)),
    );
    let seed = warm.select(remembered.registered("remembered"), frame.picked);

    // Fetch a codeword.
    let winner = (!ranking.output("empty")).select(ranking.output("item"), 0);
    let item = scan.output("active").select(
        scan.output("row").resized(item_bits),
        control.seeding.select(seed, winner),
    );
    codebooks
        .connect("factor", control.factor)
        .connect("item", item.registered("item"))
        .connect("fold", frame.fold);
    let codeword = codebooks.output("word");

    // Unbind, in time to meet it.
    let wait = layout.to_words - unbinder::latency(plan.factors());
    let (fold, verify) = (
        frame.fold.delayed("fold", wait - 1),
        projector.output("first_winner"),
    );
    unbinder
        .connect("fold", fold)
        .connect(
            "input_word",
            input_word(&m, layout, port, control.take, fold),
        )
        .connect("verify", verify.echoed("verify", wait))
        .connect(
            "later_factor",
            control.factor.any().registered("later_factor"),
        )
        .connect("binding", warm)
        .connect("advancing", asks(ADVANCE).held("advancing", control.take))
        .connect("differences", scorer.output("differences"));

    // Score, or verify.
    for name in ["phases", "magnitudes"] {
        scorer.connect(name, unbinder.output(name));
        projector.connect(name, unbinder.output(name));
    }
    scorer
        .connect("codeword", codeword)
        .connect(
            "valid",
            (scan.output("step") | verify).delayed("scored", layout.to_words),
        )
        .connect(
            "first",
            (!frame.fold.any()).delayed("first_fold", layout.to_words - 1),
        );
    ranking.connect("distances", scorer.output("distance"));
    frame.verdict.drive(scorer.output("distance"));

    // Project.
    projector
        .connect("codeword", codeword)
        .connect("seeding", control.seeding);
    for name in ["distance", "empty"] {
        projector.connect(name, ranking.output(name));
    }
    for name in ["write", "write_fold", "estimate"] {
        unbinder.connect(name, projector.output(name));
    }
    m.finish()
}

/// The slots of the input's word `fold`, a cycle later. A beat may hold several such words.
fn input_word<'m>(
    m: &'m Builder,
    layout: &Layout,
    port: Instance<'m>,
    take: Signal<'m>,
    fold: Signal<'m>,
) -> Signal<'m> {
    let input = m.instance("input", &blocks::vector_buffer(&layout.input));
    let width = layout.components() * layout.slot_bits();
    let parts = layout.input.word_bits.div_ceil(width);
    blocks::fill_from(input, port, port.output("write"));
    input
        .connect("swap", take)
        .connect("fold", fold.above(index_bits(parts)));
    let word = input
        .output("word")
        .resized(parts * width)
        .named("input_words");
    let part = fold.resized(index_bits(parts)).registered("input_part");
    part.pick((0..parts).map(|part| word.field(part, width)))
}
