//! The sum of many small numbers.

use crate::builder::{Builder, Module, index_bits};

/// The low `width` bits of the sum of `count` unsigned terms, [`index_bits`]`(count)` cycles later.
pub fn sum_tree(count: usize, term_bits: usize, width: usize) -> Module {
    let levels = index_bits(count);
    let about = format!(
        "Adds the {count} `terms` that lie side by side, in pairs and then pairs of pairs.\n\
         The low bits of their `sum` follow by {levels} cycles."
    );
    let m = Builder::new("sum_tree", &about);
    let terms = m.input("terms", count * term_bits);
    let mut sums = Vec::from_iter((0..count).map(|index| terms.field(index, term_bits)));
    for level in 0..levels {
        let bits = (term_bits + level + 1).min(width);
        sums = Vec::from_iter(sums.chunks(2).enumerate().map(|(index, pair)| {
            let sum = pair
                .iter()
                .fold(m.constant(bits, 0), |sum, term| sum + term.resized(bits));
            sum.registered(&format!("level{level}_sum{index}"))
        }));
    }
    m.output("sum", sums[0].resized(width));
    m.finish()
}
