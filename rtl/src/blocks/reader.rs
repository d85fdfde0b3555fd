//! The request stream to checked requests.

use crate::Protocol;
use crate::builder::{Builder, Module, Signal, bits_for};
use crate::protocol::{CODE_BITS, IDENTIFY, Message, Refusal, WORD_BITS};

/// Cycles from a request's last beat until the [`reader`] offers it.
pub const READER_LATENCY: u64 = 4;

const ABOUT: &str = "\
Takes one request from the stream, checks it, and holds it until `done`.

Its vectors pass by on `beat`: `write` marks beat `column` of word `fold` of vector number
`vectors`, which ends as their count. `argument_ok` is the engine's verdict on `code` and
`argument`. Four cycles after the last beat, either `for_engine` rises, or `for_port` with the
`status` to reply with (0 for identify).";

/// The request half of a [`port`](super::port). A vector is cut into words of `word_beats`.
pub fn reader(protocol: &Protocol, word_beats: usize) -> Module {
    let m = Builder::new("reader", ABOUT);
    let data = m.input("s_axis_tdata", protocol.stream_bits);
    let (valid, last) = (m.input("s_axis_tvalid", 1), m.input("s_axis_tlast", 1));
    let (argument_ok, done) = (m.input("argument_ok", 1), m.input("done", 1));

    let ready = m.reset_register("s_axis_tready", 1, 1);
    ready.set_if(valid & last, 0);
    ready.set_if(done, 1);
    let beat = data.registered("beat");
    let arrived = (valid & ready).echoed("arrived", 1);
    let judge = (valid & ready & last).echoed("ended", READER_LATENCY as usize - 1);
    let clear = done.delayed("done", 1);

    let in_payload = m.flag("in_payload");
    let header_step = (arrived & !in_payload).named("header_step");
    let header_beat = m
        .counter("header_beat", protocol.word_beats(), header_step)
        .restart_if(clear);
    in_payload.set_if(arrived & header_beat.last, 1);
    in_payload.set_if(clear, 0);
    let header = m.register("header", WORD_BITS);
    let piece = beat.resized(protocol.stream_bits.min(WORD_BITS));
    header.set_if(header_step, m.join([header.above(piece.width()), piece]));
    let code = header.resized(CODE_BITS).named("code");

    let write = (arrived & in_payload).named("write");
    let position = m
        .counter("position", protocol.vector_beats(), write)
        .restart_if(clear);
    let restart = (clear | (write & position.last)).named("restart");
    let column = m.counter("column", word_beats, write).restart_if(restart);
    let folds = protocol.vector_beats().div_ceil(word_beats);
    let fold = m
        .counter("fold", folds, write & column.last)
        .restart_if(restart);
    let most = protocol.max_vectors();
    let vectors = m.reset_register("vectors", bits_for(most + 1), 0);
    vectors.set_if(
        write & position.last & !vectors.equals(most + 1),
        vectors + 1,
    );
    vectors.set_if(clear, 0);

    let partial = position.value.any();
    let too_long = |message: &Message| {
        let most = *protocol.vectors(message).end();
        !vectors.at_most(most) | (vectors.equals(most) & partial)
    };
    let known = for_its_message(&m, protocol, code, |_| m.ones(1));
    let too_long = for_its_message(&m, protocol, code, too_long);
    let too_few = for_its_message(&m, protocol, code, |message| {
        vectors.less_than(*protocol.vectors(message).start())
    });
    let identify = code
        .equals(usize::from(IDENTIFY.code))
        .registered("identify");

    // The last fault in the list that applies is the one reported.
    let faults = [
        (
            Refusal::BadArgument,
            !argument_ok.registered("argument_passed") & !identify,
        ),
        (Refusal::CutOff, (too_few | partial).registered("cut_off")),
        (Refusal::TooLong, too_long.registered("too_long")),
        (Refusal::UnknownCode, !known.registered("known")),
        (Refusal::CutOff, !in_payload),
    ];
    let status = m.register("status", 3);
    status.set(0);
    let mut own = identify;
    for (refusal, applies) in faults {
        status.set_if(applies, refusal as usize);
        own = own | applies;
    }
    for (name, verdict) in [("for_engine", !own), ("for_port", own)] {
        let offer = m.flag(name);
        offer.set((judge & verdict) | (offer & !done));
        m.output(name, offer);
    }

    m.output("s_axis_tready", ready);
    m.output("status", status);
    m.output("code", code);
    m.output("argument", header.above(CODE_BITS));
    m.output("write", write);
    m.output("beat", beat);
    m.output("column", column.value);
    m.output("fold", fold.value);
    m.output("vectors", vectors);
    m.finish()
}

/// `test` of the message that has this `code`, or low if none has.
fn for_its_message<'m>(
    m: &'m Builder,
    protocol: &Protocol,
    code: Signal<'m>,
    test: impl Fn(&Message) -> Signal<'m>,
) -> Signal<'m> {
    let tests = protocol
        .all_messages()
        .map(|message| code.equals(usize::from(message.code)) & test(message));
    tests.fold(m.constant(1, 0), |any, test| any | test)
}
