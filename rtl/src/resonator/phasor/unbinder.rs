//! The input with everything taken off that a scan or the verifier does not want.

use super::layout::Layout;
use crate::blocks::sum_tree;
use crate::builder::{Builder, Module, index_bits};
use crate::resonator::plan::Plan;
use crate::resonator::slots::{self, slots};

const ABOUT: &str = "\
Holds the estimates, a phase and a mask for each component, and unbinds them from the input.
`input_word` must follow `fold` by a cycle. The other controls go with `fold`.

`verify` asks for the residue in place of that: the input less the best codewords of the factors
before this one. `differences`, which is that less this factor's, must follow `phases` by a cycle,
and is the residue for a `later_factor`. While `binding`, the residue starts from zero and is also
kept as an offset. While `advancing`, that offset moves the input.";

/// Cycles from `fold` to the outputs: the read, a register, and a tree over the input, the
/// offset and the other factors.
pub(super) fn latency(factors: usize) -> usize {
    2 + index_bits(factors + 1)
}

pub(super) fn unbinder(layout: &Layout, plan: &Plan) -> Module {
    let (path, latency) = (&layout.path, latency(plan.factors()));
    let about = format!(
        "{ABOUT}\n\n{}\n\nThe outputs follow `fold` by {latency} cycles.",
        slots::ABOUT
    );
    let m = Builder::new("unbinder", &about);
    let (components, phase_bits, word_bits) =
        (layout.components(), layout.phase_bits(), layout.word_bits());
    let fold = m.input("fold", path.fold_bits());
    let [verify, later_factor, binding, advancing] =
        ["verify", "later_factor", "binding", "advancing"].map(|name| m.input(name, 1));
    let input = layout.split(m.input("input_word", components * layout.slot_bits()));
    let differences = m.input("differences", word_bits);
    let estimates = slots(
        &m,
        plan,
        fold,
        m.input("estimate", word_bits + components * layout.mask_bits),
    );

    let (keep, keep_fold) = (
        verify.echoed("keep", latency + 1),
        fold.delayed("keep_fold", latency + 1),
    );
    let [residue, offset] = [("residue", keep), ("offset", keep & binding)].map(|(name, keep)| {
        let memory = m.memory(&format!("{name}s"), word_bits, path.folds());
        memory.write(keep, keep_fold, differences);
        memory.read(&format!("{name}_word"), fold)
    });

    let resumed = verify & later_factor;
    let unbinding = (!verify).registered("unbinding");
    let moved = (advancing & !resumed & !binding).registered("moved");
    let input_phases = m.join(input.iter().map(|slot| slot.resized(phase_bits)));
    let start = (!binding).registered("from_input").select(input_phases, 0);
    let minuend = resumed.registered("resumed").select(residue, start);
    // a - b - c is the complement of !a + b + c, which one tree adds up.
    let mut operands = vec![
        (!minuend).registered("not_minuend"),
        moved.select(offset, 0).registered("offset"),
    ];
    operands.extend(estimates.iter().enumerate().map(|(slot, word)| {
        unbinding
            .select(word.resized(word_bits), 0)
            .registered(&format!("estimate{slot}"))
    }));
    let tree = sum_tree(operands.len(), phase_bits, phase_bits);
    let phases = (0..components).map(|index| {
        let terms = m.join(operands.iter().map(|word| word.field(index, phase_bits)));
        !m.instance(&format!("component{index}"), &tree)
            .connect("terms", terms)
            .output("sum")
    });
    m.output("phases", m.join(phases));

    let mut present = m.ones(components);
    if layout.mask_bits > 0 {
        let masks = estimates
            .iter()
            .fold(present, |all, word| all & word.above(word_bits));
        present = masks | (!unbinding).spread(components);
    }
    let last_fold = fold.equals(path.folds() - 1).registered("last_fold");
    let present = path.trim(present, last_fold).named("present");
    let magnitudes =
        input
            .iter()
            .enumerate()
            .map(|(index, slot)| match layout.precision.magnitude_bits() {
                0 => present.bit(index),
                bits => present
                    .bit(index)
                    .select(slot.above(phase_bits).resized(bits), 0),
            });
    m.output(
        "magnitudes",
        m.join(magnitudes).delayed("magnitudes", latency - 1),
    );
    m.finish()
}
