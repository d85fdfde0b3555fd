//! Multiplication in plain logic.

use crate::builder::{Builder, Module};

const ABOUT: &str = "\
The low bits of `start` + `a` * `b`, all unsigned. Each bit of `b` has a stage, which adds `a` or
does not, so `result` follows the inputs by as many cycles as `b` has bits.";

/// A pipelined multiply-add whose result has `width` bits, and no fewer than `b`.
pub fn multiplier(start_bits: usize, a_bits: usize, b_bits: usize, width: usize) -> Module {
    let m = Builder::new("multiplier", ABOUT);
    let mut sum = m.input("start", start_bits);
    let (mut a, mut b) = (m.input("a", a_bits), m.input("b", b_bits));
    for place in 0..b_bits {
        // The sum is only as wide as it can have become, and its lowest bits are final.
        let so_far = (start_bits.max(a_bits + place + 1) + start_bits.min(1)).min(width);
        let before = sum.resized(so_far).named(&format!("before{place}"));
        let open = before.above(place);
        let added = b.bit(0).select(open + a.resized(open.width()), open);
        sum = m
            .join([before.resized(place), added])
            .registered(&format!("sum{place}"));
        a = a.registered(&format!("a{place}"));
        b = b.above(1).registered(&format!("b{place}"));
    }
    m.output("result", sum.resized(width));
    m.finish()
}
