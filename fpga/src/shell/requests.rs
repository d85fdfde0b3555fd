//! From a frame to a request, which the engine carries out only if all of it is sound.

use kenyon_rtl::Protocol;
use kenyon_rtl::builder::{Builder, Module, bits_for};

use crate::link::frame::{CHECKSUM_BYTES, Kind, NUMBER_BITS};

/// Clocks from one step to the next, in which the conveyor takes a byte and all settles.
pub(crate) const STEP_CLOCKS: usize = 16;

const ABOUT: &str = "\
Passes a frame's bytes on as beats, but for the last, which waits for the flag. If the frame is
then anything but a sound request whose number is `count`, that beat is repeated until the request
is too long, so the engine refuses it. Either way `close` pulses, and `kind` says what the frame
was until it has been `replied` to.";

/// Beats that are too many for any request.
pub(crate) fn padding_beats(protocol: &Protocol) -> usize {
    1 << bits_for(protocol.word_beats() + protocol.max_vectors() * protocol.vector_beats())
}

pub(super) fn module(protocol: &Protocol) -> Module {
    let m = Builder::new("request_unpacker", ABOUT);
    let [offered, is_flag, is_escape, advanced, intact, replied] = [
        "offered",
        "is_flag",
        "is_escape",
        "advanced",
        "intact",
        "replied",
    ]
    .map(|name| m.input(name, 1));
    let passed = m.input("passed", 8);

    let (valid, closed, close) = (m.flag("s_axis_tvalid"), m.flag("closed"), m.flag("close"));
    let due = m.counter("pace", STEP_CLOCKS, m.ones(1)).last;
    let step = (due & offered & !valid & !closed).echoed("step", 1);
    closed.set(close | (closed & !replied));

    // The header comes off the conveyor once a checksum's worth of bytes has followed it.
    let shift = (advanced & !closed).named("shift");
    let seen = m.reset_register("seen", CHECKSUM_BYTES + 1, 0);
    seen.set_if(shift, m.join([m.ones(1), seen.resized(CHECKSUM_BYTES)]));
    seen.set_if(close, 0);
    let (begun, in_body) = (seen.bit(0), seen.top_bit());
    let at_header = (seen.bit(CHECKSUM_BYTES - 1) & !in_body).registered("at_header");
    let escaped = m.flag("escaped");
    escaped.set_if(step & (is_escape | is_flag), is_escape);
    escaped.set_if(advanced, 0);

    let beat = m.register("s_axis_tdata", protocol.stream_bits);
    beat.set_if(shift, m.join([beat.above(8), passed]));
    let place = m.counter("place", protocol.beat_bytes(), shift & in_body);
    let whole = m.flag("whole");
    let at_byte = (step & !is_flag & !is_escape).named("at_byte");
    whole.set_if(shift & in_body, place.restart_if(close).last);
    whole.set_if(at_byte | close, 0);

    let kind = m.reset_register("kind", 8 - NUMBER_BITS, Kind::Packet as usize);
    let is = |wanted: Kind| kind.equals(wanted as usize);
    let (count, open) = (m.reset_register("count", NUMBER_BITS, 0), m.flag("open"));
    count.set_if(close & is(Kind::Packet), count + 1);
    count.set_if(close & is(Kind::Open), 0);
    open.set_if(close & is(Kind::Open), 1);
    let in_turn = (passed.resized(NUMBER_BITS).equals(count) & open).registered("in_turn");
    let asked = passed.above(NUMBER_BITS);
    let granted = (asked.any() | in_turn).select(asked, Kind::Skipped as usize);
    kind.set_if(shift & at_header, granted);
    let sound = (intact & in_body & (whole | !is(Kind::Packet))).registered("sound");
    let at_end = (step & is_flag & begun).named("at_end");
    kind.set_if(at_end & !sound, Kind::Skipped as usize);

    let padding = m.reset_register("padding", bits_for(padding_beats(protocol)), 0);
    padding.set_if(at_end.echoed("padded", 1), padding + 1);
    padding.set_if(close, 0);
    let finished = ((sound & is(Kind::Packet)) | padding.top_bit()).registered("finished");
    close.set(at_end & finished);
    valid.set(at_end | (at_byte & whole) | (valid & !m.input("s_axis_tready", 1)));
    let spent = is_flag.select(finished | !begun, is_escape | !whole);

    m.output("s_axis_tdata", beat);
    m.output("s_axis_tvalid", valid);
    m.output("s_axis_tlast", (is_flag & finished).held("last", step));
    m.output("pop", (step & spent).echoed("pop", 1));
    m.output("advance", (at_byte & !whole).echoed("advance", 1));
    m.output("led", (!is(Kind::Skipped)).echoed("lit", 1));
    let state = [
        ("close", close),
        ("kind", kind),
        ("count", count),
        ("open", open),
    ];
    for (name, signal) in state.into_iter().chain([("escaped", escaped)]) {
        m.output(name, signal);
    }
    m.finish()
}
