//! The classifier's hardware.
//!
//! ```text
//! port -> sample -> encoder -> query --+-> distances -> ranking -> port
//!                                      |       ^           |
//!                                      +--> classes <-- learner
//! ```
//!
//! Three requests are under way at once: one arrives, one is encoded, and one is searched for.

use super::learner::{self, Learner, Lesson};
use super::{
    CLASSIFY, ClassifierEngine, LABEL_BITS, LEARN, READ_AGE, READ_COUNTERS, encoder, model, scorer,
};
use crate::blocks::{self, ITEM_STORE_LATENCY, SampleShape};
use crate::builder::{Builder, Instance, Module, Signal, bits_for, index_bits};
use crate::protocol::WORD_BITS;

fn about(engine: &ClassifierEngine) -> String {
    let (classes, longest) = (
        engine.classifier.classes(),
        *engine.encoding().lengths().end(),
    );
    let timing = model::timing(engine, longest, scorer::search_cycles(engine));
    format!(
        "Classifier: {} of {longest} bytes to {} dimensions; {} classes, {}-bit{}.\n\n\
         Requests arrive on s_axis and replies leave on m_axis. Such a sample takes {} cycles to\n\
         encode and {} more to answer, while the next is encoded. The reply is: status, label, margin.\n\
         Design hash: {:016x}",
        engine.encoding(),
        engine.path.dim.get(),
        classes.count(),
        classes.bits,
        if classes.learning.is_some() {
            ", learning"
        } else {
            ""
        },
        timing.work,
        timing.latency,
        engine.protocol.hash,
    )
}

pub(super) fn classifier(engine: &ClassifierEngine) -> Module {
    let (path, rule) = (&engine.path, engine.classifier.classes().learning);
    let m = Builder::new("classifier", &about(engine));
    let port = blocks::with_port(&m, &engine.protocol, 1);
    port.connect("argument_ok", argument_ok(&m, engine, port));
    let (class_bits, address_bits) = (index_bits(engine.count()), index_bits(engine.depth()));

    // A request is taken for encoding, and handed on when the one before has been answered.
    let (busy, encoded, reply_owed) = (m.flag("busy"), m.flag("encoded"), m.flag("reply_owed"));
    let take = (port.output("pending") & !busy).named("take");
    let hand_on = (encoded & !reply_owed).named("hand_on");
    let is = |code: u8| match engine.protocol.message(code) {
        Some(_) => port.output("code").equals(usize::from(code)),
        None => m.constant(1, 0),
    };
    let brings_read = (is(READ_COUNTERS) | is(READ_AGE)).registered("brings_read");
    let taken_read = brings_read.held("taken_read", take);
    let [learns, reads_age, argument] = [
        ("learns", is(LEARN)),
        ("reads_age", is(READ_AGE)),
        ("argument", port.output("argument").resized(address_bits)),
    ]
    .map(|(name, value)| {
        value
            .held(&format!("taken_{name}"), take)
            .held(name, hand_on)
    });
    let reads = taken_read.held("reads", hand_on);

    let encoder = encode(&m, engine, port, take, take & !brings_read);
    busy.set(take | (busy & !hand_on));
    encoded.set(encoder.output("done") | (take & brings_read) | (encoded & !hand_on));
    let scan = m.instance("scan", &blocks::scan(path, engine.count()));
    let query = m.instance("query", &blocks::vector_buffer(path));
    query
        .connect("write", encoder.output("write"))
        .connect("beat", encoder.output("word"))
        .connect("column", m.constant(0, 0))
        .connect("write_fold", encoder.output("write_fold"))
        .connect("swap", hand_on)
        .connect(
            "fold",
            scan.output("fold").delayed("fold", ITEM_STORE_LATENCY - 1),
        );
    let query = query.output("word");

    let (stepping, stepped_class) = (m.wire("steps", 1), m.wire("class_of_step", class_bits));
    let label = argument.resized(class_bits);
    let class = reads.select(label, stepping.select(stepped_class, scan.output("row")));
    let stored = scorer::stored(
        &m,
        engine,
        reads.select(argument, scan.output("address")),
        class,
    );
    let ranked = scorer::rank(&m, engine, scan, !stepping, &stored, query);
    let lesson = Lesson {
        start: hand_on,
        learns,
        pupil: label,
        scan,
        query,
        stored: &stored,
        ranked: &ranked,
    };
    let learner = rule.map_or_else(
        || Learner::absent(&m, class_bits),
        |rule| learner::learner(&m, engine, rule, &lesson),
    );
    stepping.drive(learner.stepping);
    stepped_class.drive(learner.class);
    let last_class = m.constant(class_bits, engine.count() - 1);
    scan.connect(
        "start",
        (hand_on & !taken_read) | learner.start_search | learner.start_step,
    )
    .connect(
        "first_row",
        learner.start_step.select(learner.next_class, 0),
    )
    .connect("more_rows", (!learner.start_step).select(last_class, 0))
    .connect("may_finish", m.ones(1));

    // A lesson replies with the answer of its first search.
    let answered = (ranked.known & !learner.rounds.any()).named("answered");
    let (best, second) = (ranked.best, ranked.second);
    let label = best
        .empty
        .select(m.ones(WORD_BITS), best.class.resized(WORD_BITS))
        .held("label", answered);
    let margin = (!second.empty)
        .select(second.score - best.score, 0)
        .held("margin", answered);
    let counters = (0..stored.word.width().div_ceil(WORD_BITS))
        .map(|piece| stored.word.above(piece * WORD_BITS));
    let replies = [
        (!learns & !reads, vec![label, margin]),
        (learns, vec![label, margin, learner.rounds]),
        (reads & !reads_age, counters.collect()),
        (reads_age, vec![stored.age]),
    ];
    let read = (hand_on & taken_read).echoed("read", ITEM_STORE_LATENCY - 1);
    let kinds = engine.protocol.messages.len();
    let replied = blocks::reply_with(
        &m,
        port,
        (ranked.known & !learns) | learner.done | read,
        &replies[..kinds],
    );
    reply_owed.set(hand_on | (reply_owed & !replied));
    port.connect("take", take)
        .connect("idle", !busy & !reply_owed);
    m.finish()
}

/// Buffers the sample that `take` takes, and encodes it on `start`.
fn encode<'m>(
    m: &'m Builder,
    engine: &ClassifierEngine,
    port: Instance<'m>,
    take: Signal<'m>,
    start: Signal<'m>,
) -> Instance<'m> {
    let (longest, stream_bits) = (
        *engine.encoding().lengths().end(),
        engine.protocol.stream_bits,
    );
    let byte_bits = index_bits(stream_bits / 8);
    let sample = SampleShape {
        readings: longest,
        reading_bits: 8,
        stream_bits,
    };

    let encoder = m.instance(
        "encoder",
        &encoder::encoder(engine.classifier.encoder(), &engine.path),
    );
    let position = encoder.output("position");
    let beat = port.output(if engine.has_free_length() {
        "vectors"
    } else {
        "fold"
    });
    let byte = blocks::buffered_reading(m, &sample, port, beat, take, position);

    let width = bits_for(longest);
    let sent = port
        .output("vectors")
        .resized(width.saturating_sub(byte_bits))
        .shifted_up(byte_bits)
        .named("bytes_sent");
    let length = sent.resized(width) - port.output("argument").above(LABEL_BITS).resized(width);
    encoder
        .connect("start", start)
        .connect("length", length.registered("length"))
        .connect("byte_value", byte)
}

fn argument_ok<'m>(m: &'m Builder, engine: &ClassifierEngine, port: Instance<'m>) -> Signal<'m> {
    let (protocol, argument) = (&engine.protocol, port.output("argument"));
    let mut length_ok = m.ones(1);
    if engine.has_free_length() {
        let (unused, beats) = (argument.above(LABEL_BITS), protocol.max_vectors());
        let padding = beats * protocol.beat_bytes() - engine.encoding().lengths().end();
        let too_long = port.output("vectors").equals(beats) & unused.less_than(padding);
        length_ok = (unused.at_most(protocol.beat_bytes() - 1) & !too_long).named("length_ok");
    }
    let checks = [
        (CLASSIFY, length_ok),
        (
            LEARN,
            length_ok & argument.resized(LABEL_BITS).at_most(engine.count() - 1),
        ),
        (READ_COUNTERS, argument.at_most(engine.depth() - 1)),
        (READ_AGE, argument.at_most(engine.count() - 1)),
    ];
    let checks = checks[..protocol.messages.len()].iter();
    checks.fold(m.ones(1), |all, &(code, ok)| {
        all & (!port.output("code").equals(usize::from(code)) | ok)
    })
}
