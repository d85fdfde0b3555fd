//! Small modules with an engine's ports.

use kenyon_rtl::Protocol;
use kenyon_rtl::builder::{Builder, Module, Signal};

const WIDTH: usize = 32;

/// What the shell needs to know of any of them.
pub const PROTOCOL: Protocol = Protocol {
    stream_bits: WIDTH,
    vector_bits: WIDTH,
    messages: Vec::new(),
    hash: 0,
};

/// Answers each beat with `reply(beat)`.
fn engine(reply: impl for<'m> FnOnce(&'m Builder, Signal<'m>) -> Signal<'m>) -> Module {
    let m = Builder::new("example", "Answers beat by beat.");
    let (data, last) = (m.input("s_axis_tdata", WIDTH), m.input("s_axis_tlast", 1));
    let (offered, taken) = (m.input("s_axis_tvalid", 1), m.input("m_axis_tready", 1));
    let full = m.flag("full");
    let ready = !full;
    full.set_if(taken, 0);
    full.set_if(offered & ready, 1);
    m.output("s_axis_tready", ready);
    m.output("m_axis_tvalid", full);
    m.output("m_axis_tlast", last.held("last", ready));
    m.output("m_axis_tdata", reply(&m, data.held("beat", ready)));
    m.finish()
}

/// Sends each request back.
pub fn echo() -> Module {
    engine(|_, beat| beat)
}

/// Has `depth` words of 32 bits.
pub fn with_memory(depth: usize) -> Module {
    engine(|m, beat| {
        let words = m.memory("words", 32, depth);
        let address = m.counter("address", depth, m.ones(1)).value;
        words.write(beat.bit(0), address, beat);
        words.read("word", beat.resized(address.width()))
    })
}

/// Has `stages` registers of 32 bits.
pub fn with_registers(stages: usize) -> Module {
    engine(|_, beat| beat.delayed("stage", stages))
}
