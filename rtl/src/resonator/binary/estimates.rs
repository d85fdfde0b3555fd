//! The factors' estimates, and unbinding them from the input.

use crate::builder::{Builder, Module};
use crate::resonator::plan::Plan;
use crate::resonator::slots::{self, slots};

const ABOUT: &str = "\
Holds the ternary estimates, a sign and a mask each, and unbinds them from the input.
`input_word` must follow `fold` by one cycle; `sign` and `mask` follow it by two.";

pub(super) fn estimates(plan: &Plan) -> Module {
    let (m, path) = (
        Builder::new("estimates", &format!("{ABOUT}\n\n{}", slots::ABOUT)),
        &plan.path,
    );
    let fold = m.input("fold", path.fold_bits());
    let [input, new_sign, new_mask] =
        ["input_word", "new_sign", "new_mask"].map(|name| m.input(name, path.word_bits));

    let (mut sign, mut mask) = (input, m.ones(path.word_bits));
    for word in slots(&m, plan, fold, m.join([new_sign, new_mask])) {
        sign = sign ^ word.field(0, path.word_bits);
        mask = mask & word.field(1, path.word_bits);
    }
    let last_fold = fold.equals(path.folds() - 1).registered("last_fold");
    m.output("sign", sign.registered("sign"));
    m.output("mask", path.trim(mask, last_fold).registered("mask"));
    m.finish()
}
