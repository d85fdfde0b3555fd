//! The registers of a wrapper, whatever its bus.

use kenyon_rtl::builder::{Builder, Instance, Signal};
use kenyon_rtl::protocol::WORD_BITS;
use kenyon_rtl::{Module, Protocol};
use serde::Serialize;

/// The width of a byte address.
pub(super) const ADDRESS_BITS: usize = 4;

/// A register, or a bit of one.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Place {
    pub offset: usize,
    pub name: &'static str,
    pub about: &'static str,
}

const fn place(offset: usize, name: &'static str, about: &'static str) -> Place {
    Place {
        offset,
        name,
        about,
    }
}

const STATUS: Place = place(0x0, "STATUS", "Read: READY, WAITING and LAST");
const REQUEST: Place = place(0x4, "REQUEST", "Write: the next piece of a request");
const REQUEST_LAST: Place = place(0x8, "REQUEST_LAST", "Write: the last piece of a request");
const REPLY: Place = place(0xc, "REPLY", "Read: takes the next piece of a reply");

pub(crate) const REGISTERS: [Place; 4] = [STATUS, REQUEST, REQUEST_LAST, REPLY];
pub(crate) const STATUS_BITS: [Place; 3] = [
    place(0, "READY", "the core takes a whole request"),
    place(1, "WAITING", "a piece of a reply waits"),
    place(2, "LAST", "that piece ends its reply"),
];

/// The bits of a packet that one access moves. A wider beat of a request takes several; one of a
/// reply holds no more than this.
pub(crate) fn piece_bits(protocol: &Protocol) -> usize {
    protocol.stream_bits.min(WORD_BITS)
}

/// A core, with one side to write requests to and one to read replies from.
pub(super) struct Mailbox<'m> {
    pub builder: &'m Builder,
    core: Instance<'m>,
    stream_bits: usize,
    piece_bits: usize,
    ready: Signal<'m>,
}

impl<'m> Mailbox<'m> {
    pub fn new(m: &'m Builder, core: &Module, protocol: &Protocol) -> Self {
        Self {
            builder: m,
            core: m.instance("core", core),
            stream_bits: protocol.stream_bits,
            piece_bits: piece_bits(protocol),
            ready: m.wire("ready", 1),
        }
    }

    pub fn reply_waits(&self) -> Signal<'m> {
        self.core.output("m_axis_tvalid")
    }

    /// Carries out a write in the cycles where `strobe` is high. Returns whether it can be served.
    ///
    /// A core stays ready from a request's first beat to its last, so a beat never has to wait.
    pub fn write(
        &self,
        strobe: Signal<'m>,
        address: Signal<'m>,
        data: Signal<'m>,
        lanes: Signal<'m>,
    ) -> Signal<'m> {
        let m = self.builder;
        let (push, ends) = (
            m.wire("push", 1),
            selects(address, REQUEST_LAST).named("ends"),
        );
        let piece = m.counter("piece", self.stream_bits / self.piece_bits, push);
        let fits = selects(address, REQUEST) | (ends & piece.last);
        let served = (self.ready & fits & !(!lanes).any()).named("write_served");
        push.drive(strobe & served);

        let beat = m.register("beat", self.stream_bits);
        beat.set_if(
            push,
            m.join([beat.above(self.piece_bits), data.resized(self.piece_bits)]),
        );
        let (valid, last) = (m.flag("beat_valid"), m.flag("beat_last"));
        valid.set(push & piece.last);
        last.set(push & ends);
        self.ready.drive(self.core.output("s_axis_tready") & !last);
        self.core
            .connect("s_axis_tdata", beat)
            .connect("s_axis_tvalid", valid)
            .connect("s_axis_tlast", last);
        served
    }

    /// Carries out a read in the cycles where `strobe` is high. Returns whether it can be served,
    /// and the data, which is 0 if not.
    pub fn read(&self, strobe: Signal<'m>, address: Signal<'m>) -> (Signal<'m>, Signal<'m>) {
        let (core, waits) = (self.core, self.reply_waits());
        let status = self
            .builder
            .join([self.ready, waits, waits & core.output("m_axis_tlast")]);
        let asks = selects(address, STATUS).named("reads_status");
        let takes = (selects(address, REPLY) & waits).named("reads_reply");
        core.connect("m_axis_tready", strobe & takes);
        let piece = takes.select(core.output("m_axis_tdata").resized(WORD_BITS), 0);
        (asks | takes, asks.select(status.resized(WORD_BITS), piece))
    }
}

fn selects(address: Signal<'_>, register: Place) -> Signal<'_> {
    address.above(2).equals(register.offset >> 2)
}
