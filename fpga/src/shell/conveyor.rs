//! The path that every byte takes. Requests and replies take turns, so they share it.

use kenyon_rtl::builder::{Builder, Module, Signal};

use crate::link::frame::{CHECKSUM_BYTES, ESCAPE, ESCAPED_BIT, FLAG};

/// CRC-32, lowest bit first.
const POLYNOMIAL: usize = 0xEDB8_8320;
/// What a frame and its own checksum leave in the register.
const RESIDUE: usize = 0xDEBB_20E3;
const WIDTH: usize = 8 * CHECKSUM_BYTES;

const ABOUT: &str = "\
`current` follows `fetched`, or `composed` while `composing`. A pulse on `advance` adds it to the
checksum, a bit in each clock, and then with `advanced` shifts it into a line of four bytes, whose
far end is `passed`. That line holds back what may be a request's checksum, and `load` fills it
with a reply's `word`. While `checking`, each advance brings up the next `check_byte`.";

pub(super) fn module() -> Module {
    let m = Builder::new("conveyor", ABOUT);
    let [composing, escaped, advance, checking, load] =
        ["composing", "escaped", "advance", "checking", "load"].map(|name| m.input(name, 1));

    let adding = m.flag("adding");
    let place = m.counter("place", 8, adding);
    adding.set(advance | (adding & !place.last));
    let advanced = place.last.echoed("advanced", 1);

    let current = composing.select(m.input("composed", 8), m.input("fetched", 8));
    let current = current.held("current", !adding);
    let plain = flipped_if(&m, escaped, current).named("plain");
    let line = m.register("line", WIDTH);
    line.set_if(advanced, m.join([line.above(8), plain]));
    line.set_if(load, m.input("word", WIDTH));

    let crc = m.register("crc", WIDTH);
    let bit = place.value.pick((0..8).map(|index| plain.bit(index)));
    let feedback = ((crc.bit(0) ^ bit.registered("added_bit")) & !checking).named("feedback");
    let next = crc.above(1).resized(WIDTH) ^ (feedback.spread(WIDTH) & POLYNOMIAL);
    crc.set_if(adding.echoed("adding", 1), next);
    crc.set_if(m.input("restart", 1), m.ones(WIDTH));
    let halves = [0, 1].map(|half| {
        let residue = m.constant(WIDTH, RESIDUE).field(half, WIDTH / 2);
        crc.field(half, WIDTH / 2).equals(residue)
    });
    let intact = m.join(halves).registered("halves_right").equals(0b11);

    for (name, mark) in [("is_flag", FLAG), ("is_escape", ESCAPE)] {
        m.output(name, current.equals(usize::from(mark)).registered(name));
    }
    m.output("current", current);
    m.output("advanced", advanced);
    m.output("passed", line.resized(8));
    m.output("check_byte", !crc.resized(8));
    m.output("intact", intact);
    m.finish()
}

/// `byte`, or if it is `escaped` the one that it stands for.
pub(super) fn flipped_if<'m>(m: &'m Builder, escaped: Signal<'m>, byte: Signal<'m>) -> Signal<'m> {
    byte ^ escaped.select(m.constant(8, ESCAPED_BIT.into()), 0)
}
