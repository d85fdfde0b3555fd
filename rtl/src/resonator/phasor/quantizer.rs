//! From one component's sums to its phase and mask.

use kenyon_golden::Settings;
use kenyon_golden::phasor::{Cordic, PhasorSettings};

use super::circle::{circle, opposite};
use super::layout::Layout;
use crate::blocks::{cordic, cordic_latency, multiplier};
use crate::builder::{Builder, Module, bits_for};

pub(super) const LARGEST_WEIGHT: usize = (1 << PhasorSettings::WEIGHT_BITS) - 1;
/// `echo` and `dead` are in 64ths.
const FRACTION_BITS: usize = 6;

const ABOUT: &str = "\
Cancels the echo in a component's `sums`, and takes the angle of what is left: a component a cycle.

The sums were raised by the radius for each unit of weight, and so is the echo, which adds the point
opposite the unbound input's own. Both come off again here. The totals of each `weight` from
`first_weight` until `weights_over` must be complete five cycles before the first sums. While
`seeding`, `own_phase` passes through unchanged.";

/// The width of each of a component's two sums.
pub(super) fn sum_bits(layout: &Layout, settings: &Settings) -> usize {
    bits_for(2 * layout.amplitude() * LARGEST_WEIGHT * settings.winners)
}

/// The greatest weight of the echo.
fn largest_echo(settings: &Settings) -> usize {
    (LARGEST_WEIGHT * settings.winners * settings.echo as usize) >> FRACTION_BITS
}

/// The stages of the echo's multipliers, which a rule without an echo does not need.
fn echo_stages(layout: &Layout, settings: &Settings) -> usize {
    layout.raised_bits() * largest_echo(settings).min(1)
}

/// Cycles from a component's sums to its phase and mask.
pub(super) fn latency(layout: &Layout, settings: &Settings) -> usize {
    1 + echo_stages(layout, settings) + cordic_latency(layout.phase()) + 1
}

pub(super) fn quantizer(layout: &Layout, settings: &Settings, dead_scale: usize) -> Module {
    let latency = latency(layout, settings);
    let m = Builder::new(
        "quantizer",
        &format!("{ABOUT}\n\nThe outputs follow by {latency} cycles."),
    );
    let weight = m.input("weight", PhasorSettings::WEIGHT_BITS);
    let [first_weight, weights_over, own_present, seeding] =
        ["first_weight", "weights_over", "own_present", "seeding"].map(|name| m.input(name, 1));
    let (sums, own_phase) = (
        m.input("sums", 2 * sum_bits(layout, settings)),
        m.input("own_phase", layout.phase_bits()),
    );

    // A table scales each weight, so no total needs a multiplier.
    let (most, radius) = (LARGEST_WEIGHT * settings.winners, layout.amplitude());
    let totalled = weights_over.delayed("totalled", 1);
    let total = |name: &str, scale: usize, places: usize| {
        let width = bits_for(most * scale);
        let term = weight.look_up(width, (0..=LARGEST_WEIGHT).map(|weight| weight * scale));
        let sum = m.register(&format!("{name}_sum"), width);
        sum.set(sum + term.registered(&format!("{name}_term")));
        sum.set_if(first_weight, 0);
        sum.above(places).held(name, totalled)
    };
    let echo = total("echo", settings.echo as usize, FRACTION_BITS);
    let dead = total("dead", dead_scale, FRACTION_BITS);

    let width = bits_for(radius * (most + largest_echo(settings))) + 1;
    let units = (total("total", 1, 0).resized(width) + echo.resized(width)).registered("units");
    // The radius is one less than a power of two.
    let raise = (units
        .resized(width - bits_for(radius))
        .shifted_up(bits_for(radius))
        - units)
        .registered("raise");

    let echoed = m.instance("echoed", &circle(layout));
    echoed
        .connect("phase", opposite(own_phase))
        .connect("present", own_present);
    let stages = echo_stages(layout, settings);
    // The length grows by 1.65, which takes one more bit.
    let angle = m.instance(
        "angle",
        &cordic(layout.phase(), width + Cordic::GUARD_BITS + 1),
    );
    for (index, (axis, part)) in [("x", "cosine"), ("y", "sine")].into_iter().enumerate() {
        let sum = sums.field(index, sum_bits(layout, settings)).resized(width);
        let cancelled = m.instance(
            &format!("cancel_{axis}"),
            &multiplier(width, echo.width(), stages, width),
        );
        cancelled
            .connect(
                "start",
                (sum - raise).registered(&format!("lowered_{axis}")),
            )
            .connect("a", echo)
            .connect("b", echoed.output(part).resized(stages));
        angle.connect(
            axis,
            cancelled
                .output("result")
                .signed_resized(width + 1)
                .shifted_up(Cordic::GUARD_BITS),
        );
    }

    let length = angle.output("length");
    let wide = length.width().max(dead.width());
    let alive = seeding | !length.resized(wide).less_than(dead.resized(wide));
    let seed = own_phase.delayed("seed", latency - 1);
    m.output(
        "phase",
        seeding
            .select(seed, angle.output("phase"))
            .registered("phase"),
    );
    m.output("mask", alive.registered("alive").resized(layout.mask_bits));
    m.finish()
}
