//! The table of cosines and sines.

use super::layout::Layout;
use crate::builder::{Builder, Module, Signal};

const ABOUT: &str = "\
The point of `phase` on a circle, a cycle later, or its centre unless `present`. Both parts have
the radius added, so that all that follows is unsigned.";

pub(super) fn circle(layout: &Layout) -> Module {
    let m = Builder::new("circle", ABOUT);
    let (phase, present) = (m.input("phase", layout.phase_bits()), m.input("present", 1));
    let (bits, radius) = (layout.phase(), layout.amplitude());
    let points = (0..bits.levels()).map(|phase| bits.coarse(phase as u8));
    for (name, imaginary) in [("cosine", false), ("sine", true)] {
        let parts = points
            .clone()
            .map(|point| if imaginary { point.im } else { point.re });
        let raised = phase.look_up(
            layout.raised_bits(),
            parts.map(|part| radius.wrapping_add_signed(part.into())),
        );
        m.output(name, present.select(raised, radius).registered(name));
    }
    m.finish()
}

/// `phase` half a turn on, where the cosine and sine are negated.
pub(super) fn opposite(phase: Signal<'_>) -> Signal<'_> {
    phase ^ (1 << (phase.width() - 1))
}
