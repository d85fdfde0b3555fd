//! SLIP framing (RFC 1055), with `ESC END` closing a void frame.

use kenyon_rtl::builder::{Builder, Module, Signal};

const END: usize = 0xC0;
const ESC: usize = 0xDB;
const ESCAPED_END: usize = 0xDC;
const ESCAPED_ESC: usize = 0xDD;

/// A byte of a frame, or the frame's end.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'m>(pub Signal<'m>);

impl<'m> Symbol<'m> {
    pub const WIDTH: usize = 9;

    pub fn is_end(self) -> Signal<'m> {
        self.0.top_bit()
    }

    /// The byte, if this is no end.
    pub fn byte(self) -> Signal<'m> {
        self.0.bits(0..8)
    }

    /// Whether the frame was damaged, if this is its end.
    pub fn is_void(self) -> Signal<'m> {
        self.0.bit(0)
    }
}

pub(super) fn decoder() -> Module {
    let m = Builder::new(
        "slip_decoder",
        "Turns the line's bytes into symbols: a byte, or with bit 8 set the end of a frame.\n\
         Bit 0 of an end says that the frame is void: it had a wrong escape, a broken stop bit,\n\
         or a byte for which there was no `room`. Empty frames are dropped.",
    );
    let data = m.input("data", 8);
    let (arrived, broken) = (m.input("arrived", 1), m.input("broken", 1));
    let room = m.input("room", 1);

    let is_end = data.equals(END).registered("is_end");
    let is_esc = data.equals(ESC).registered("is_esc");
    let is_code = (data.equals(ESCAPED_END) | data.equals(ESCAPED_ESC)).registered("is_code");
    let (escaped, open) = (m.flag("escaped"), m.flag("open"));
    escaped.set_if(arrived, is_esc);
    open.set_if(arrived, !is_end);

    // An end waits for room, so that even a frame which overran the buffer is answered.
    let closing = m.flag("closing");
    let closes = (arrived & is_end & open).named("closes");
    let refused = (closing | !room).named("refused");
    let is_byte = (!is_end & !is_esc).named("is_byte");
    let damage = (broken | (escaped & !is_code) | (is_byte & refused)).named("damage");
    let damaged = m.flag("damaged");
    damaged.set_if(arrived, (damaged | damage) & !is_end);
    let spoilt = (damaged | damage | closing).held("spoilt", closes);
    closing.set_if(room, 0);
    closing.set_if(closes, 1);

    let unescaped = data.bit(0).select(m.constant(8, ESC), END);
    let byte = escaped.select(unescaped, data).named("decoded");
    let symbol = m.join([closing.select(spoilt, byte.bit(0)), byte.above(1), closing]);
    m.output("symbol", symbol.registered("symbol"));
    m.output(
        "push",
        (room & (closing | (arrived & is_byte))).echoed("push", 1),
    );
    m.finish()
}

pub(super) fn encoder(width: usize) -> Module {
    let m = Builder::new(
        "slip_encoder",
        "Sends a reply packet as one frame, lowest byte first. The frame closes once the request\n\
         has ended too, with ESC before END if the request was void; then `replied` pulses.",
    );
    let beat = m.input("m_axis_tdata", width);
    let (valid, last) = (m.input("m_axis_tvalid", 1), m.input("m_axis_tlast", 1));
    let (request_ended, request_void) = (m.input("request_ended", 1), m.input("request_void", 1));
    let busy = m.input("busy", 1);

    let (take, advance, replied) = (m.flag("take"), m.flag("advance"), m.flag("replied"));
    let (loaded, drained) = (m.flag("loaded"), m.flag("drained"));
    let bytes = m.register("bytes", width);
    let place = m.counter("place", width / 8, advance);
    take.set(valid & !take & !loaded & !drained);
    bytes.set_if(advance, bytes.above(8).resized(width));
    bytes.set_if(take, beat);
    loaded.set_if(take, 1);
    loaded.set_if(advance & place.last, 0);
    drained.set_if(advance & place.last, last.held("last_beat", take));
    drained.set_if(replied, 0);

    let byte = bytes.bits(0..8);
    let is_special = (byte.equals(END) | byte.equals(ESC)).registered("is_special");
    let (choose, send, escaped) = (m.flag("choose"), m.flag("send"), m.flag("escaped"));
    let escape = (loaded.select(is_special, request_void) & !escaped).named("escape");
    choose.set((loaded | (drained & request_ended)) & !busy & !choose & !send);
    escaped.set_if(choose, escape);
    advance.set(choose & !escape & loaded);
    replied.set(choose & !escape & !loaded);
    send.set(choose);

    let code = byte.bit(0).select(m.constant(8, ESCAPED_ESC), ESCAPED_END);
    let plain = loaded.select(escaped.select(code, byte), END);
    m.output(
        "data",
        escape.select(m.constant(8, ESC), plain).registered("data"),
    );
    m.output("send", send);
    m.output("replied", replied);
    m.output("m_axis_tready", take);
    m.finish()
}
