//! The angle and length of a complex integer.

use kenyon_golden::phasor::{Cordic, PhaseBits};

use crate::builder::{Builder, Module, Signal};

const ABOUT: &str = "\
The `phase` of the signed point (`x`, `y`), and its `length` times 1.65, which must fit their width.

A point on the left is first complemented, which is half a turn. Each stage then turns it towards
the real axis by a smaller angle, with a shift and an add, and the angles add up to the point's own.";

/// Cycles from a point to its phase: one for each step of [`Cordic`], and one before them.
pub fn cordic_latency(bits: PhaseBits) -> usize {
    1 + Cordic::new(bits).steps().len()
}

/// [`Cordic::new`]`(bits)` as a pipeline that takes a point of two `width`-bit parts every cycle.
pub fn cordic(bits: PhaseBits, width: usize) -> Module {
    let about = format!(
        "{ABOUT}\n\nThe outputs follow by {} cycles.",
        cordic_latency(bits)
    );
    let (m, cordic) = (Builder::new("cordic", &about), Cordic::new(bits));
    let angle_bits = bits.get() + cordic.spare_bits();
    let [x, y] = ["x", "y"].map(|name| m.input(name, width));

    let left = x.top_bit();
    let [mut x, mut y] =
        [("x0", x), ("y0", y)].map(|(name, part)| (part ^ left.spread(width)).registered(name));
    let half_a_phase = m.constant(angle_bits - 1, 1 << cordic.spare_bits() >> 1);
    let mut angle = m.join([half_a_phase, left]).registered("angle0");
    for (shift, &step) in cordic.steps().iter().enumerate() {
        let name = |signal: &str| format!("{signal}{}", shift + 1);
        let below = y.top_bit();
        let [small_x, small_y] =
            [x, y].map(|part| part.above(shift.min(width - 1)).signed_resized(width));
        let steps = [step, -step].map(|step| step.rem_euclid(1 << angle_bits) as usize);
        angle = (angle + below.look_up(angle_bits, steps)).registered(&name("angle"));
        (x, y) = (
            add_or_subtract(&m, &name("x"), x, small_y, below),
            add_or_subtract(&m, &name("y"), y, small_x, !below),
        );
    }
    m.output("phase", angle.above(cordic.spare_bits()));
    m.output("length", x);
    m.finish()
}

/// A register of `a + b` or `a - b`, from one adder: an extra low bit brings in the carry.
fn add_or_subtract<'m>(
    m: &'m Builder,
    name: &str,
    a: Signal<'m>,
    b: Signal<'m>,
    subtract: Signal<'m>,
) -> Signal<'m> {
    let sum = m.join([m.ones(1), a]) + m.join([subtract, b ^ subtract.spread(b.width())]);
    sum.named(&format!("{name}_sum")).above(1).registered(name)
}
