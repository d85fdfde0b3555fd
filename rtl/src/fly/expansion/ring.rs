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
has a stage for each bit of `place`.";

/// Cycles from the last value until any place may be asked for.
pub(super) const WRITE_LATENCY: usize = 2;

/// The values that fill the ring.
pub(super) fn places(shape: &Shape) -> usize {
    shape.hash.inputs + shape.lanes - 1
}

/// Cycles from a place to its window.
pub(super) fn latency(shape: &Shape) -> usize {
    if is_in_registers(shape) {
        shape.input_bits()
    } else {
        2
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
    let latest = |bytes: usize| {
        let line = m.register("latest", 8 * bytes);
        line.set_if(push, m.join([line.above(8), value]));
        line
    };

    let window = if is_in_registers(shape) {
        shifter(&m, shape, latest(shape.hash.inputs), place)
    } else {
        let write = completes.echoed("write", 1);
        let filled = m.counter("filled", shape.hash.inputs, write).value;
        let windows = m.memory("windows", 8 * shape.lanes, shape.hash.inputs);
        windows.write(write, filled, latest(shape.lanes));
        windows.read("stored", place).registered("window")
    };
    m.output("window", window);
    m.finish()
}

/// The longest shift comes first, so that each stage is narrower than the one before.
fn shifter<'m>(m: &'m Builder, shape: &Shape, latest: Signal<'m>, place: Signal<'m>) -> Signal<'m> {
    let Shape { lanes, hash, .. } = *shape;
    let at = |place| latest.field((place + hash.inputs - (lanes - 1)) % hash.inputs, 8);
    let mut bytes: Vec<_> = (0..places(shape)).map(at).collect();
    for (stage, bit) in (0..place.width()).rev().enumerate() {
        let distance = 1 << bit;
        let shifts = place.bit(bit).delayed(&format!("shift{distance}"), stage);
        let shifted = |index: usize| match bytes.get(index + distance) {
            Some(&far) => shifts
                .select(far, bytes[index])
                .registered(&format!("past{distance}_byte{index}")),
            // Only the first stage reaches past the end, and the ring itself stands still.
            None => bytes[index],
        };
        bytes = (0..lanes + distance - 1).map(shifted).collect();
    }
    m.join(bytes)
}
