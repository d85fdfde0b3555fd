//! The sample, in the order in which cells read it.

use crate::builder::{Builder, Module, Signal};
use crate::fly::shape::Shape;

const ABOUT: &str = "\
Gives the `window` of neighbouring bytes that starts at any `place` of the ring.

Each `push` brings the `value` of the next place, once round the ring and on to the end of the
last window. `completes` marks those that end a window.";

const IN_MEMORY: &str = "Every window is a word of memory, so nothing needs rotating.";
const IN_REGISTERS: &str = "\
The ring is too short to be worth a row of block RAMs, so it lies in registers, and a shifter
has a stage for each bit of `place`. A ring of even length turns half round in place of the widest
stage, which costs no cells: its registers have look-up tables to spare.";

/// Cycles from the last value until any place may be asked for.
pub(super) const WRITE_LATENCY: usize = 2;
/// Cycles from a place until the ring has turned its half to the front.
const TO_TURNED: usize = 2;

/// The values that fill the ring.
pub(super) fn places(shape: &Shape) -> usize {
    shape.hash.inputs + shape.lanes - 1
}

/// Cycles from a place to its window.
pub(super) fn latency(shape: &Shape) -> usize {
    match (is_in_registers(shape), shape.hash.inputs.is_multiple_of(2)) {
        (true, true) => TO_TURNED + shape.input_bits() - 1,
        (true, false) => shape.input_bits(),
        (false, _) => 2,
    }
}

/// An iCE40 block RAM reads two bytes a cycle and is 256 deep.
fn is_in_registers(shape: &Shape) -> bool {
    shape.hash.inputs <= 64 && shape.lanes > 8
}

pub(super) fn ring(shape: &Shape) -> Module {
    let form = if is_in_registers(shape) {
        IN_REGISTERS
    } else {
        IN_MEMORY
    };
    let about = format!(
        "{ABOUT}\n\n{form}\n\n`window` follows `place` by {} cycles.",
        latency(shape)
    );
    let m = Builder::new("ring", &about);
    let (push, completes) = (m.input("push", 1), m.input("completes", 1));
    let (value, place) = (m.input("value", 8), m.input("place", shape.input_bits()));
    let in_registers = is_in_registers(shape);
    let kept = if in_registers {
        shape.hash.inputs
    } else {
        shape.lanes
    };
    let latest = m.register("latest", 8 * kept);

    let window = if in_registers && kept.is_multiple_of(2) {
        let place = turn(&m, latest, push, place);
        shifter(&m, shape, latest, kept / 2, place)
    } else if in_registers {
        shifter(&m, shape, latest, kept, place)
    } else {
        let write = completes.echoed("write", 1);
        let filled = m.counter("filled", shape.hash.inputs, write).value;
        let windows = m.memory("windows", 8 * shape.lanes, shape.hash.inputs);
        windows.write(write, filled, latest);
        windows.read("stored", place).registered("window")
    };
    latest.set_if(push, m.join([latest.above(8), value]));
    m.output("window", window);
    m.finish()
}

/// Swaps the halves of `ring` whenever `place` lies in the one behind. Returns the place within
/// the half in front.
fn turn<'m>(m: &'m Builder, ring: Signal<'m>, push: Signal<'m>, place: Signal<'m>) -> Signal<'m> {
    let (half, width) = (ring.width() / 16, place.width());
    let past = (place.resized(width + 1) - half).named("past_half");
    let in_second = (!past.top_bit()).registered("in_second_half");
    let turned = m.register("turned", 1);
    turned.set(in_second & !push);
    ring.set_if(turned ^ in_second, ring.rotated_up(8 * half));
    past.top_bit()
        .select(place.resized(width - 1), past.resized(width - 1))
        .delayed("in_half", TO_TURNED)
}

/// The window at one of the first `starts` places of `ring`. The longest shift comes first, so
/// that each stage is narrower than the one before.
fn shifter<'m>(
    m: &'m Builder,
    shape: &Shape,
    ring: Signal<'m>,
    starts: usize,
    place: Signal<'m>,
) -> Signal<'m> {
    let Shape { lanes, hash, .. } = *shape;
    let at = |place| ring.field((place + hash.inputs - (lanes - 1)) % hash.inputs, 8);
    let mut bytes: Vec<_> = (0..starts + lanes - 1).map(at).collect();
    for (stage, bit) in (0..place.width()).rev().enumerate() {
        let distance = 1 << bit;
        let shifts = place.bit(bit).delayed(&format!("shift{distance}"), stage);
        let shifted = |index: usize| {
            let (near, far) = (bytes[index], bytes.get(index + distance));
            let byte = far.map_or(near, |&far| shifts.select(far, near));
            byte.registered(&format!("past{distance}_byte{index}"))
        };
        bytes = (0..lanes + distance - 1).map(shifted).collect();
    }
    m.join(bytes)
}
