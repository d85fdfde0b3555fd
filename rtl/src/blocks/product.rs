//! Multiplying by a constant, with one adder between registers.

use crate::builder::{Builder, Signal, bits_for, index_bits};

/// All of `value * factor + offset`, [`product_latency`] cycles after `value`, which has a name.
pub fn product<'m>(
    m: &'m Builder,
    name: &str,
    value: Signal<'m>,
    factor: usize,
    offset: usize,
) -> Signal<'m> {
    if value.width() == 0 {
        return m.constant(bits_for(offset), offset);
    }
    let width = bits_for(((1 << value.width()) - 1) * factor + offset);
    let [mut added, taken] = signed_digits(factor).map(|digits| {
        let places = (0..bits_for(digits)).filter(|place| digits >> place & 1 == 1);
        Vec::from_iter(places.map(|place| value.resized(width - place).shifted_up(place)))
    });
    added.extend((offset > 0).then(|| m.constant(width, offset)));

    let tree = |side: &str, mut terms: Vec<Signal<'m>>| {
        for level in 0..levels(factor, offset) {
            let add = |(index, pair): (usize, &[Signal<'m>])| {
                let sum = pair.get(1).map_or(pair[0], |&other| pair[0] + other);
                sum.registered(&format!("{name}_{side}{level}_{index}"))
            };
            terms = terms.chunks(2).enumerate().map(add).collect();
        }
        terms.pop()
    };
    match (tree("added", added), tree("taken", taken)) {
        (Some(added), Some(taken)) => (added - taken).registered(name),
        (added, _) => added.unwrap_or(m.constant(0, 0)).named(name),
    }
}

/// Cycles from the value of a [`product`] to its result.
pub fn product_latency(factor: usize, offset: usize) -> usize {
    let [_, taken] = signed_digits(factor);
    levels(factor, offset) + usize::from(taken > 0)
}

/// Two numbers whose difference is `factor`, with the fewest ones between them: a run of ones
/// takes one subtraction in place of many additions.
fn signed_digits(factor: usize) -> [usize; 2] {
    let changes = (3 * factor) ^ factor;
    [3 * factor, factor].map(|bits| (bits & changes) >> 1)
}

fn levels(factor: usize, offset: usize) -> usize {
    let [added, taken] = signed_digits(factor).map(|digits| digits.count_ones() as usize);
    index_bits((added + usize::from(offset > 0)).max(taken).max(1))
}
