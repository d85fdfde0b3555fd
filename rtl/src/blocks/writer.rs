//! Reply words to the output stream.

use super::skid_buffer;
use crate::Protocol;
use crate::builder::{Builder, Module};
use crate::protocol::WORD_BITS;

const ABOUT: &str = "\
Sends 32-bit words on the reply stream: cut into beats if that is narrower, padded with zeros
if it is wider. A `word` is taken when `valid` and `ready`; `last` ends the reply.";

/// The reply half of a [`port`](super::port).
pub fn writer(protocol: &Protocol) -> Module {
    let m = Builder::new("writer", ABOUT);
    let buffer = m.instance("buffer", &skid_buffer(WORD_BITS + 1));
    buffer.connect("in_valid", m.input("valid", 1)).connect(
        "in_data",
        m.join([m.input("word", WORD_BITS), m.input("last", 1)]),
    );
    m.output("ready", buffer.output("in_ready"));

    let (valid, data) = (buffer.output("out_valid"), buffer.output("out_data"));
    let ready = m.input("m_axis_tready", 1);
    let beat = m.counter("beat", protocol.word_beats(), valid & ready);
    buffer.connect("out_ready", ready & beat.last);

    let beats = (0..protocol.word_beats())
        .map(|index| data.field(index, protocol.stream_bits.min(WORD_BITS)));
    m.output(
        "m_axis_tdata",
        beat.value.pick(beats).resized(protocol.stream_bits),
    );
    m.output("m_axis_tvalid", valid);
    m.output("m_axis_tlast", data.top_bit() & beat.last);
    m.finish()
}
