//! The compressor tree.

use crate::builder::{Builder, Module, bits_for};

const ABOUT: &str = "\
Counts the ones in `bits` with a pipelined tree of 3:2 compressors.

A column holds bits of equal weight. At each level, full adders turn three bits of a column
into one there and one in the next, until two numbers are left to add. The first level is
registered alone, which leaves time for a gate before it; after that every second one is.";

/// Counts the ones in `width` bits, a word every cycle.
pub fn popcount(width: usize) -> Module {
    let latency = popcount_latency(width);
    let m = Builder::new(
        "popcount",
        &format!("{ABOUT}\n\n`count` follows `bits` by {latency} cycles."),
    );
    let none = m.constant(0, 0);
    let mut columns = vec![none; bits_for(width)];
    columns[0] = m.input("bits", width);

    for level in 0..levels(width) {
        let mut carries = none;
        for (place, column) in columns.iter_mut().enumerate() {
            let adders = column.width() / 3;
            let [a, b, c] = [0, 1, 2].map(|third| column.field(third, adders));
            let name = format!("level{level}_weight{}", 1 << place);
            let sums = (a ^ b ^ c).named(&format!("{name}_sums"));
            let bits = m.join([column.above(3 * adders), sums, carries]);
            carries = ((a & b) | (a & c) | (b & c)).named(&format!("{name}_carries"));
            *column = if level % 2 == 0 {
                bits.registered(&name)
            } else {
                bits.named(&name)
            };
        }
    }

    let [low, high] =
        [0, 1].map(|row| m.join(columns.iter().map(|column| column.above(row).resized(1))));
    m.output("count", (low + high).registered("count"));
    m.finish()
}

/// Cycles from the bits of a [`popcount`] to its count.
pub fn popcount_latency(width: usize) -> usize {
    levels(width).div_ceil(2) + 1
}

/// The levels of full adders that leave no column with more than two bits.
fn levels(width: usize) -> usize {
    let mut heights = vec![0; bits_for(width)];
    heights[0] = width;
    let mut levels = 0;
    while heights.iter().any(|&height| height > 2) {
        let mut carries = 0;
        for height in &mut heights {
            let adders = *height / 3;
            *height = *height - 2 * adders + carries;
            carries = adders;
        }
        levels += 1;
    }
    levels
}
