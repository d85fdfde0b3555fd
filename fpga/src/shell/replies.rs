//! From a reply to a frame.

use kenyon_rtl::Protocol;
use kenyon_rtl::builder::{Builder, Module, index_bits};
use kenyon_rtl::protocol::WORD_BITS;

use super::conveyor::flipped_if;
use super::store;
use crate::link::frame::{ESCAPE, FLAG, Greeting, Kind, NUMBER_BITS};

const ABOUT: &str = "\
Answers the frame that `close` ends: a header, the engine's words, a checksum and a flag; then
`replied` pulses. Only a sound request's reply is logged. For any other frame a greeting stands
in for the engine's refusal. Recall first sends the whole log, and Open first fills it with flags.";

pub(super) fn module(protocol: &Protocol) -> Module {
    let m = Builder::new("reply_packer", ABOUT);
    let [close, open, advanced, is_flag, is_escape, busy] =
        ["close", "open", "advanced", "is_flag", "is_escape", "busy"].map(|name| m.input(name, 1));
    let [current, passed, check_byte] =
        ["current", "passed", "check_byte"].map(|name| m.input(name, 8));
    let kind = m.input("kind", 8 - NUMBER_BITS);
    let is = |wanted: Kind| kind.equals(wanted as usize);

    let [recalling, heading, in_body, checking, closing] =
        ["recalling", "heading", "in_body", "checking", "closing"].map(|name| m.flag(name));
    let recalled = m.counter("recalled", store::DEPTH, advanced & recalling);
    let place = m.counter("place", WORD_BITS / 8, advanced & (in_body | checking));
    let take = m.flag("m_axis_tready");
    let last_beat = m.input("m_axis_tlast", 1).held("last_beat", take);
    let recalls = (is(Kind::Open) | is(Kind::Recall)).named("recalls");
    let (never, always) = (m.constant(1, 0), m.ones(1));
    let stages = [
        (recalling, close & recalls, recalled.last),
        (heading, close & !recalls, always),
        (in_body, never, last_beat & place.last),
        (checking, never, place.last),
        (closing, never, always),
    ];
    let mut handed_on = never;
    for (stage, starts, at_last_byte) in stages {
        let ends = advanced & stage & at_last_byte;
        stage.set(starts | handed_on | (stage & !ends));
        handed_on = ends;
    }

    // The padding of a beat wider than a word is not sent.
    let piece_bits = protocol.stream_bits.min(WORD_BITS);
    let byte_bits = index_bits(piece_bits / 8);
    let loaded = m.flag("loaded");
    take.set(in_body & m.input("m_axis_tvalid", 1) & !loaded & !take);
    let piece_ends = place.value.resized(byte_bits).equals(piece_bits / 8 - 1);
    loaded.set(take | (loaded & !(advanced & piece_ends)));
    let known = m.constant(WORD_BITS, Greeting::of(protocol).0 as usize);
    let (below, above) = (Greeting::OPEN_BIT, Greeting::OPEN_BIT + 1);
    let greeting = m.join([known.resized(below), open, known.above(above)]);
    let greeting = greeting.named("greeting");
    let pieces = (0..WORD_BITS / piece_bits).map(|index| greeting.field(index, piece_bits));
    let answering = is(Kind::Packet).registered("answering");
    let beat = m.input("m_axis_tdata", protocol.stream_bits);
    let piece = answering.select(
        beat.resized(piece_bits),
        place.value.above(byte_bits).pick(pieces),
    );

    // The line is busy for longer than the conveyor takes, so only a first byte needs this wait.
    let ready = recalling | heading | loaded | checking | closing;
    let ready = ready.echoed("ready", store::LATENCY + 1);
    let (choose, send, escaped) = (m.flag("choose"), m.flag("send"), m.flag("escaped"));
    choose.set(ready & !busy & !choose & !send);
    send.set(choose);
    let composing = (heading | in_body | checking).named("composing");
    let escapes = (composing & (is_flag | is_escape) & !escaped).registered("escapes");
    escaped.set_if(choose, escapes);
    let clearing = (recalling & is(Kind::Open)).named("clearing");
    let flags = (closing | clearing).registered("flags");
    let [flag, escape] = [FLAG, ESCAPE].map(|mark| m.constant(8, mark.into()));
    let sent = flags.select(
        flag,
        escapes.select(escape, flipped_if(&m, escaped, current)),
    );

    let header = m.join([m.input("count", NUMBER_BITS), kind]);
    let composed = heading.select(header, checking.select(check_byte, passed));
    let replied = handed_on.echoed("replied", 1);
    // Reset leaves `restart` high, and so clears the checksum too.
    let restart = m.reset_register("restart", 1, 1);
    restart.set(close | recalling | replied);
    for (name, signal) in [
        ("m_axis_tready", take),
        ("word", piece.named("piece").resized(WORD_BITS)),
        ("composing", composing),
        ("composed", composed),
        ("checking", checking),
        ("restart", restart),
        ("advance", (choose & !escapes).echoed("advance", 1)),
        ("sent", sent.held("sent", choose)),
        ("send", send),
        ("recalling", recalling),
        ("logging", (answering | clearing).echoed("logging", 1)),
        (
            "log_step",
            (send & (answering | recalling)).echoed("log_step", 1),
        ),
        ("replied", replied),
    ] {
        m.output(name, signal);
    }
    m.finish()
}
