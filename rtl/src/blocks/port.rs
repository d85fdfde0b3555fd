//! What every engine shows the outside: two streams, refusals and its hash.

use super::{reader, writer};
use crate::Protocol;
use crate::builder::{Builder, Direction, Instance, Module, Signal};
use crate::protocol::WORD_BITS;

const ABOUT: &str = "\
An engine's two streams. It answers identify and malformed requests itself, once the engine is
`idle`, so that replies keep their order and the engine sees only requests it can carry out.

A request stays `pending` until `take`; the reader describes the signals that go with it. The
engine replies with words, each taken when `reply_valid` and `reply_ready`. The status goes out
first, so the first word is not needed until a cycle after `reply_valid` rises.";

const STREAMS: [(&str, Direction); 8] = [
    ("s_axis_tdata", Direction::Input),
    ("s_axis_tvalid", Direction::Input),
    ("s_axis_tready", Direction::Output),
    ("s_axis_tlast", Direction::Input),
    ("m_axis_tdata", Direction::Output),
    ("m_axis_tvalid", Direction::Output),
    ("m_axis_tready", Direction::Input),
    ("m_axis_tlast", Direction::Output),
];

/// Gives the engine under construction its [`port`], with the streams as its own.
pub fn with_port<'m>(m: &'m Builder, protocol: &Protocol, word_beats: usize) -> Instance<'m> {
    let port = m.instance("port", &port(protocol, word_beats));
    for (name, direction) in STREAMS {
        port.expose(name, direction);
    }
    port
}

/// Sends one of `replies`, whose conditions exclude each other, from the cycle after `start`.
/// Words are cut or extended to 32 bits. Returns the pulse that marks the last one.
pub fn reply_with<'m>(
    m: &'m Builder,
    port: Instance<'m>,
    start: Signal<'m>,
    replies: &[(Signal<'m>, Vec<Signal<'m>>)],
) -> Signal<'m> {
    let (replying, last) = (m.flag("replying"), m.wire("reply_last", 1));
    let sent = (replying & port.output("reply_ready")).named("sent");
    let replied = (sent & last).named("replied");
    replying.set(start | (replying & !replied));
    let longest = replies
        .iter()
        .fold(1, |longest, (_, words)| longest.max(words.len()));
    let index = m
        .counter("reply_index", longest, sent)
        .restart_if(!replying)
        .value;

    let choices = replies.iter().map(|(chosen, words)| {
        let word = index.pick(words.iter().map(|word| word.resized(WORD_BITS)));
        (*chosen, m.join([word, index.equals(words.len() - 1)]))
    });
    let first =
        |(_, earlier), (chosen, reply): (Signal<'m>, _)| (chosen, chosen.select(reply, earlier));
    let (_, reply) = choices.reduce(first).expect("an engine has a reply");
    let reply = reply.named("reply");
    last.drive(reply.top_bit());
    port.connect("reply_valid", replying)
        .connect("reply_word", reply.resized(WORD_BITS))
        .connect("reply_last", last);
    replied
}

/// The hardware side of a [`Protocol`]. A vector is cut into words of `word_beats`.
pub fn port(protocol: &Protocol, word_beats: usize) -> Module {
    let m = Builder::new("port", ABOUT);
    let reader = m.instance("reader", &reader(protocol, word_beats));
    let writer = m.instance("writer", &writer(protocol));
    for (name, direction) in STREAMS {
        let side = if name.starts_with("s_") {
            reader
        } else {
            writer
        };
        side.expose(name, direction);
    }
    reader.expose("argument_ok", Direction::Input);
    for name in [
        "code", "argument", "write", "beat", "column", "fold", "vectors",
    ] {
        reader.expose(name, Direction::Output);
    }
    m.output("pending", reader.output("for_engine"));
    let [take, idle, reply_valid, reply_last] =
        ["take", "idle", "reply_valid", "reply_last"].map(|name| m.input(name, 1));
    let reply_word = m.input("reply_word", WORD_BITS);

    let own = (reader.output("for_port") & idle).named("own");
    let (valid, ready) = ((own | reply_valid).named("valid"), writer.output("ready"));
    let (in_body, in_hash) = (m.flag("in_body"), m.flag("in_hash"));
    let status = reader.output("status");
    let high_half = m.counter("hash_half", 2, in_hash & ready).last;
    let own_last = in_hash.select(high_half, status.any()).named("own_last");
    in_hash.set_if(own & ready, !own_last);
    in_body.set_if(reply_valid & ready, !(in_body & reply_last));
    reader.connect("done", take | (own & ready & own_last));

    let halves = [protocol.hash as u32, (protocol.hash >> 32) as u32];
    let hash = high_half.look_up(WORD_BITS, halves.map(|half| half as usize));
    let own_word = in_hash.select(
        hash,
        reply_valid
            .select(m.constant(3, 0), status)
            .resized(WORD_BITS),
    );
    writer
        .connect("valid", valid)
        .connect("word", in_body.select(reply_word, own_word))
        .connect("last", in_body.select(reply_last, own_last & !reply_valid));
    m.output("reply_ready", in_body & ready);
    m.finish()
}
