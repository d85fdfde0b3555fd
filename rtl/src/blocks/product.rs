//! Multiplying by a constant, with one adder between registers.

use super::sum_tree;
use crate::builder::{Builder, Signal, bits_for, index_bits};

/// All of `value * factor + offset`, [`product_latency`] cycles after `value`, which has a name.
pub fn product<'m>(
    m: &'m Builder,
    name: &str,
    value: Signal<'m>,
    factor: usize,
    offset: usize,
) -> Signal<'m> {
    if value.width() == 0 || factor == 0 {
        return m.constant(bits_for(offset), offset);
    }
    let width = bits_for(((1 << value.width()) - 1) * factor + offset);
    let [mut added, taken] = signed_digits(factor).map(|digits| {
        let places = (0..bits_for(digits)).filter(|place| digits >> place & 1 == 1);
        Vec::from_iter(places.map(|place| value.resized(width - place).shifted_up(place)))
    });
    added.extend((offset > 0).then(|| m.constant(width, offset)));

    let count = terms(factor, offset);
    let sum = |side: &str, mut terms: Vec<Signal<'m>>| {
        terms.resize(count, m.constant(width, 0));
        m.instance(&format!("{name}_{side}"), &sum_tree(count, width, width))
            .connect("terms", m.join(terms))
            .output("sum")
    };
    let added = sum("added", added);
    if taken.is_empty() {
        return added;
    }
    (added - sum("taken", taken)).registered(name)
}

/// Cycles from the value of a [`product`] to its result.
pub fn product_latency(factor: usize, offset: usize) -> usize {
    let [_, taken] = signed_digits(factor);
    index_bits(terms(factor, offset)) + usize::from(taken > 0)
}

/// Two numbers whose difference is `factor`, with the fewest ones between them: a run of ones
/// takes one subtraction in place of many additions.
fn signed_digits(factor: usize) -> [usize; 2] {
    let changes = (3 * factor) ^ factor;
    [3 * factor, factor].map(|bits| (bits & changes) >> 1)
}

/// The terms of the larger of the two sums.
fn terms(factor: usize, offset: usize) -> usize {
    let [added, taken] = signed_digits(factor).map(|digits| digits.count_ones() as usize);
    (added + usize::from(offset > 0)).max(taken).max(1)
}
