//! The fly's hardware.
//!
//! ```text
//! port -> sample -> habituation -> expansion -> competition -> tag -> read-out -> port
//! ```
//!
//! Three samples are under way at once: one arrives, one is expanded until its winners are
//! decided, and one is read out. A request for state has the engine to itself.

use kenyon_golden::fly::Competition;

use super::state::Store;
use super::{
    FlyEngine, HASH, LEARN, LOAD_LEVEL, LOAD_WEIGHTS, QUERY, READ_LEVEL, READ_WEIGHTS, competition,
    expansion, habituation, model, read_out, tag,
};
use crate::blocks::{self, SAMPLE_LATENCY, SampleShape};
use crate::builder::{Builder, Instance, Module, Signal, bits_for, index_bits};
use crate::protocol::WORD_BITS;

fn about(engine: &FlyEngine) -> String {
    let (fly, hash) = (&engine.fly, &engine.shape.hash);
    let [query, learn] = [QUERY, LEARN].map(|code| model::timing(engine, code));
    format!(
        "Fly: {} inputs{} to {} cells of {} each, of which {} win {}.\n\n\
         Requests arrive on s_axis and replies leave on m_axis. A sample takes {} cycles to hash\n\
         and {} more to answer, or {} to learn, while the next is hashed.\n\
         The reply is: status, {}.\n\
         Design hash: {:016x}",
        hash.inputs,
        fly.habituation().map_or("", |_| ", habituated,"),
        hash.cells,
        hash.fan_in,
        hash.winners,
        match hash.competition {
            Competition::Overall => "overall",
            Competition::PerBlock => "a block each",
        },
        query.work,
        query.latency,
        learn.latency,
        fly.read_out().map_or("winners", |_| "label, scores"),
        engine.protocol.hash,
    )
}

/// A request as one half of the engine holds it.
#[derive(Clone, Copy)]
struct Job<'m> {
    /// Pulses in the first cycle in which the rest is valid.
    start: Signal<'m>,
    hashes: Signal<'m>,
    learns: Signal<'m>,
    for_weights: Signal<'m>,
    for_level: Signal<'m>,
    loads: Signal<'m>,
    argument: Signal<'m>,
}

impl<'m> Job<'m> {
    /// The request that is pending at `port`, which `take` takes.
    fn pending(m: &'m Builder, engine: &FlyEngine, port: Instance<'m>, take: Signal<'m>) -> Self {
        let is = |code| has_code(m, engine, port, code);
        let largest = largest_arguments(engine).fold(0, |most, (_, largest)| most.max(largest));
        Self {
            start: take,
            hashes: is(HASH) | usize::from(engine.fly.read_out().is_none()),
            learns: is(LEARN),
            for_weights: is(READ_WEIGHTS) | is(LOAD_WEIGHTS),
            for_level: is(READ_LEVEL) | is(LOAD_LEVEL),
            loads: is(LOAD_WEIGHTS) | is(LOAD_LEVEL),
            argument: port.output("argument").resized(bits_for(largest)),
        }
    }

    /// The request as it was at the last `pass_on`.
    fn held(self, half: &str, pass_on: Signal<'m>) -> Self {
        let held = |name, signal: Signal<'m>| signal.held(&format!("{half}_{name}"), pass_on);
        Self {
            start: pass_on.echoed(&format!("{half}_start"), 1),
            hashes: held("hashes", self.hashes),
            learns: held("learns", self.learns),
            for_weights: held("for_weights", self.for_weights),
            for_level: held("for_level", self.for_level),
            loads: held("loads", self.loads),
            argument: held("argument", self.argument),
        }
    }

    fn for_state(self) -> Signal<'m> {
        self.for_weights | self.for_level
    }

    fn starts_sample(self) -> Signal<'m> {
        self.start & !self.for_state()
    }
}

pub(super) fn fly(engine: &FlyEngine) -> Module {
    let (fly, shape) = (&engine.fly, &engine.shape);
    let m = Builder::new("fly", &about(engine));
    let port = blocks::with_port(&m, &engine.protocol, 1);
    port.connect("argument_ok", argument_ok(&m, engine, port));

    // The front takes a request, and hands it on when the back has answered the one before.
    let [take, hand_on, replied] = ["take", "hand_on", "replied"].map(|name| m.wire(name, 1));
    let front = Job::pending(&m, engine, port, take).held("front", take);
    let back = front.held("back", hand_on);
    let released = front
        .for_state()
        .select(replied & back.for_state(), hand_on);
    let busy = m.between("busy", take, released);
    let reply_owed = m.between("reply_owed", hand_on, replied);
    take.drive(port.output("pending") & !busy);
    port.connect("take", take)
        .connect("idle", !busy & !reply_owed);
    let state = state_word(&m, port, take);

    let value_latency = fly
        .habituation()
        .map_or(SAMPLE_LATENCY, |_| habituation::LATENCY);
    let expansion = expansion::expansion(shape, fly.hash().wiring(), value_latency);
    let expansion = m.instance("expansion", &expansion);
    let input = input_stage(&m, engine, port, [front, back], expansion, take, state);
    expansion
        .connect("start", front.starts_sample())
        .connect("value", input.value);

    let competition = m.instance("competition", &competition::competition(shape));
    for name in ["valid", "last", "row", "sums"] {
        competition.connect(name, expansion.output(name));
    }
    competition.connect("proceed", back.starts_sample());
    let decided = competition.output("decided") | (front.start & front.for_state());
    hand_on.drive(m.between("decided", decided, hand_on) & !reply_owed);

    let tag = m.instance("tag", &tag::tag(shape, competition::plan(shape).mask_bits));
    for name in ["push", "winning_row", "mask", "listed"] {
        tag.connect(name, competition.output(name));
    }
    let (listed, winner) = (competition.output("listed"), tag.output("winner"));
    let (lists, sent) = ((listed & back.hashes).named("lists"), m.wire("sent", 1));
    let output = output_stage(&m, engine, back, listed, winner, sent, state);
    let gives_tag = (back.hashes & !back.for_state()).registered("gives_tag");
    tag.connect("rewind", lists | output.rewind)
        .connect("step", (sent & gives_tag) | output.step);

    let ready = lists.echoed("lists", tag::LATENCY - 1) | input.exchanged | output.done;
    let replying = m.between("replying", ready, replied);
    let winners = m.counter("winners_sent", shape.hash.winners, sent & gives_tag);
    let [winner, state, scores] = [
        (winner, winners.last),
        (state, m.ones(1)),
        (output.word, output.last),
    ]
    .map(|(word, last)| m.join([word.resized(WORD_BITS), last]));
    let reply = gives_tag.select(winner, back.for_state().select(state, scores));
    let reply = reply.named("reply");
    sent.drive(replying & port.output("reply_ready"));
    replied.drive(sent & reply.top_bit());
    port.connect("reply_valid", replying)
        .connect("reply_word", reply.resized(WORD_BITS))
        .connect("reply_last", reply.top_bit());
    m.finish()
}

/// The register through which state passes: it starts as the last 32 bits of the request, and
/// ends as the reply.
fn state_word<'m>(m: &'m Builder, port: Instance<'m>, take: Signal<'m>) -> Signal<'m> {
    let beat = port.output("beat");
    let piece = beat.resized(beat.width().min(WORD_BITS));
    let carried = m.register("carried", WORD_BITS);
    carried.set_if(
        port.output("write"),
        m.join([carried.above(piece.width()), piece]),
    );
    carried.held("state", take)
}

struct InputStage<'m> {
    /// The byte that the expansion asked for.
    value: Signal<'m>,
    /// Pulses as a level goes into the state word.
    exchanged: Signal<'m>,
}

/// The sample's buffer and, if there is any, habituation.
fn input_stage<'m>(
    m: &'m Builder,
    engine: &FlyEngine,
    port: Instance<'m>,
    [front, back]: [Job<'m>; 2],
    expansion: Instance<'m>,
    take: Signal<'m>,
    state: Signal<'m>,
) -> InputStage<'m> {
    let (fly, index) = (&engine.fly, expansion.output("input_index"));
    let sample = SampleShape {
        readings: engine.shape.hash.inputs,
        reading_bits: 8 * fly.sample_bytes() / engine.shape.hash.inputs,
        stream_bits: engine.protocol.stream_bits,
    };
    let reading = blocks::buffered_reading(m, &sample, port, port.output("vectors"), take, index);
    let Some(stage) = fly.habituation() else {
        return InputStage {
            value: reading,
            exchanged: m.constant(1, 0),
        };
    };

    // The front keeps a request for state to its end, whereas the back keeps it into the next.
    let exchange = (back.start & back.for_level).named("exchange_level");
    let asked = front.argument.resized(index.width());
    let habituation = m
        .instance("habituation", &habituation::habituation(stage))
        .connect("input_index", front.for_level.select(asked, index))
        .connect("reading", reading)
        .connect(
            "write",
            (expansion.output("due") & front.learns) | (exchange & front.loads),
        )
        .connect("loads", front.loads)
        .connect("new_level", state.resized(stage.settings().level_bits()));
    let exchanged = exchange.echoed(
        "exchanged_level",
        habituation::to_next_level(stage.settings()),
    );
    state.set_if(exchanged, habituation.output("level").resized(WORD_BITS));
    InputStage {
        value: habituation.output("value"),
        exchanged,
    }
}

struct OutputStage<'m> {
    /// What it asks of the tag.
    rewind: Signal<'m>,
    step: Signal<'m>,
    /// Pulses when the scores, or the weights in the state word, are ready.
    done: Signal<'m>,
    /// The next word of the label and scores, and whether it is the last.
    word: Signal<'m>,
    last: Signal<'m>,
}

/// The read-out, if there is one.
fn output_stage<'m>(
    m: &'m Builder,
    engine: &FlyEngine,
    job: Job<'m>,
    listed: Signal<'m>,
    winner: Signal<'m>,
    sent: Signal<'m>,
    state: Signal<'m>,
) -> OutputStage<'m> {
    let (Some(stage), Some(plan)) = (engine.fly.read_out(), engine.read_out_plan()) else {
        let never = m.constant(1, 0);
        return OutputStage {
            rewind: never,
            step: never,
            done: never,
            word: never,
            last: never,
        };
    };
    let gives_scores = (!job.hashes & !job.for_state()).registered("gives_scores");
    let sent = (sent & gives_scores).named("score_sent");
    let words = m.counter("scores_sent", 1 + stage.outputs(), sent);
    let past_label = m.flag("past_label");
    past_label.set_if(sent, !words.last);

    let read_out = m
        .instance("read_out", &read_out::read_out(&plan, stage))
        .connect("start", listed & !job.hashes)
        .connect("learns", job.learns)
        .connect("target", job.argument.resized(plan.target_bits()))
        .connect("winner", winner)
        .connect("pop", sent & past_label)
        .connect("exchange", job.start & job.for_weights)
        .connect(
            "word_index",
            job.argument.resized(index_bits(plan.packing.words)),
        )
        .connect("loads", job.loads)
        .connect("offered", state.resized(stage.settings().weight_bits));
    let field = read_out.output("found").resized(plan.packing.field_bits);
    state.set_if(
        read_out.output("shift"),
        m.join([state.above(field.width()), field]),
    );

    let [label, score] = ["label", "score"].map(|name| read_out.output(name).resized(WORD_BITS));
    OutputStage {
        rewind: read_out.output("rewind"),
        step: read_out.output("step"),
        done: read_out.output("done") | read_out.output("exchanged"),
        word: past_label.select(score, label),
        last: words.last,
    }
}

/// Whether the port's request has `code`, if it is any that the engine knows.
fn has_code<'m>(m: &'m Builder, engine: &FlyEngine, port: Instance<'m>, code: u8) -> Signal<'m> {
    let low_bits = port.output("code").resized(bits_for(LOAD_LEVEL.into()));
    match engine.protocol.message(code) {
        Some(_) => low_bits.equals(usize::from(code)),
        None => m.constant(1, 0),
    }
}

/// Each code whose argument counts, with the largest that it may have.
fn largest_arguments(engine: &FlyEngine) -> impl Iterator<Item = (u8, usize)> {
    let fly = &engine.fly;
    let of_store = |store: Store| store.codes().map(|code| (code, store.words(fly) - 1));
    Store::all_of(fly)
        .flat_map(of_store)
        .chain([(LEARN, fly.max_target())])
}

fn argument_ok<'m>(m: &'m Builder, engine: &FlyEngine, port: Instance<'m>) -> Signal<'m> {
    let argument = port.output("argument");
    largest_arguments(engine).fold(m.ones(1), |all, (code, largest)| {
        // The high bits need no carry chain.
        let low = argument.resized(bits_for(largest));
        let in_range = low.at_most(largest) & !argument.above(low.width()).any();
        all & (!has_code(m, engine, port, code) | in_range)
    })
}
