//! The distance from the unbound input to a codeword.

use super::circle::{circle, opposite};
use super::layout::Layout;
use crate::blocks::{multiplier, sum_tree};
use crate::builder::{Builder, Module, bits_for, index_bits};

const ABOUT: &str = "\
How far the sum of magnitude * cos(phase - codeword) is below its peak. Each component adds its own
shortfall, which is never negative, so the nearest codeword has the least `distance`.

`valid` marks each word and `first` the first of a vector. `differences` follows by a cycle.";

/// Cycles from a vector's last word to its distance: the difference, the table, the product, the
/// tree and the total.
pub(super) fn latency(layout: &Layout) -> usize {
    2 + layout.magnitude_bits() + index_bits(layout.components()) + 1
}

pub(super) fn scorer(layout: &Layout, distance_bits: usize) -> Module {
    let latency = latency(layout);
    let about = format!(
        "{ABOUT}\n`distance` follows the last word by {latency} cycles, and stays until another comes."
    );
    let m = Builder::new("scorer", &about);
    let components = layout.components();
    let [phases, codeword] =
        ["phases", "codeword"].map(|name| layout.split(m.input(name, layout.word_bits())));
    let magnitudes = m.input("magnitudes", components * layout.magnitude_bits());
    let [valid, first] = ["valid", "first"].map(|name| m.input(name, 1).delayed(name, latency - 1));

    let differences = m
        .join((0..components).map(|index| phases[index] - codeword[index]))
        .registered("differences");
    let operands = layout
        .split(differences)
        .into_iter()
        .zip(layout.split(magnitudes.registered("late_magnitudes")));
    let shortfall = shortfall(layout);
    let terms = m.join(
        operands
            .enumerate()
            .map(|(index, (difference, magnitude))| {
                let component = m.instance(&format!("component{index}"), &shortfall);
                component
                    .connect("difference", difference)
                    .connect("magnitude", magnitude)
                    .output("shortfall")
            }),
    );
    let tree = m.instance(
        "tree",
        &sum_tree(components, terms.width() / components, distance_bits),
    );

    // Components past the vector's end have no magnitude, and fall short by all of their share.
    let padding = (layout.path.folds() * components - layout.path.dim.get()) * share(layout);
    let start = m.constant(distance_bits, padding.wrapping_neg() % (1 << distance_bits));
    let distance = m.register("distance", distance_bits);
    distance.set_if(
        valid,
        first.select(start, distance) + tree.connect("terms", terms).output("sum"),
    );
    m.output("differences", differences);
    m.output("distance", distance);
    m.finish()
}

/// One component's part of the peak.
fn share(layout: &Layout) -> usize {
    usize::from(layout.precision.largest()) * layout.amplitude()
}

fn shortfall(layout: &Layout) -> Module {
    let about = "How far magnitude * cos(difference) is below its greatest value.";
    let m = Builder::new("shortfall", about);
    let (share, bits) = (share(layout), layout.magnitude_bits());
    let (difference, magnitude) = (
        m.input("difference", layout.phase_bits()),
        m.input("magnitude", bits),
    );
    let point = m.instance("point", &circle(layout));
    point
        .connect("phase", opposite(difference))
        .connect("present", m.ones(1));
    let unused_share = (0..1 << bits).map(|magnitude| share - magnitude * layout.amplitude());
    let unused_share = magnitude
        .look_up(bits_for(share), unused_share)
        .registered("too_short");

    let product = multiplier(
        unused_share.width(),
        layout.raised_bits(),
        bits,
        bits_for(2 * share),
    );
    let product = m.instance("product", &product);
    product
        .connect("start", unused_share)
        .connect("a", point.output("cosine"))
        .connect("b", magnitude.registered("length"));
    m.output("shortfall", product.output("result"));
    m.finish()
}
