//! The builder's operators and the blocks with a formula, against plain arithmetic.

use kenyon_golden::Generator;
use kenyon_rtl::blocks::{popcount, popcount_latency};
use kenyon_rtl::builder::{Builder, Module};
use kenyon_sim::{Simulator, Sources};

use crate::{succeeds, verilator};

fn simulate(module: &Module) -> Simulator {
    let sources = Sources::new(module, "test");
    succeeds(verilator().lint(&sources));
    Simulator::new(&succeeds(verilator().compile(&sources)), 1).unwrap()
}

#[test]
fn operators_wrap_at_their_own_width_whatever_surrounds_them() {
    let m = Builder::new("operators", "");
    let (a, b) = (m.input("a", 4), m.input("b", 4));
    type Plain = fn(u8, u8) -> u8;
    let cases: [(_, Plain); 10] = [
        ((a + b).resized(8), |a, b| (a + b) % 16),
        ((a + b).named("sum").above(1), |a, b| (a + b) % 16 / 2),
        (a - (b - a), |a, b| (16 + 2 * a - b) % 16),
        ((!a).resized(8), |a, _| 15 - a),
        ((a + b).less_than(b), |a, b| u8::from((a + b) % 16 < b)),
        (!a.any() & b.any(), |a, b| u8::from(a == 0 && b != 0)),
        (a.at_most(14) & b.at_most(15), |a, _| u8::from(a <= 14)),
        (a.times(11), |a, _| a * 11),
        (a.top_bit().select(b.shifted_up(1), 21), |a, b| {
            if a >= 8 { 2 * b } else { 21 }
        }),
        (a.look_up(8, (0..16).map(|n| n * n)), |a, _| a * a),
    ];
    let plain = cases.map(|(_, plain)| plain);
    m.output(
        "results",
        m.join(cases.map(|(signal, _)| signal.resized(8)))
            .registered("results"),
    );

    let mut sim = simulate(&m.finish());
    let [a_pin, b_pin, results] = ["a", "b", "results"].map(|name| sim.pin(name));
    for (a, b) in (0..=255).map(|both| (both >> 4, both & 15)) {
        sim.write(a_pin, &[a]);
        sim.write(b_pin, &[b]);
        sim.step();
        assert_eq!(
            sim.read(results),
            plain.map(|plain| plain(a, b)),
            "a = {a}, b = {b}"
        );
    }
}

#[test]
fn popcounts_of_every_width_equal_the_plain_count_after_their_latency() {
    let widths: Vec<usize> = (1..=34).chain([63, 64, 65, 255, 256]).collect();
    let m = Builder::new("popcounts", "");
    let bits = m.input("bits", 256);
    let counts = widths.iter().map(|&width| {
        let tree = m.instance(&format!("tree{width}"), &popcount(width));
        tree.connect("bits", bits.resized(width))
            .output("count")
            .resized(16)
    });
    m.output("counts", m.join(counts));

    let (mut sim, mut generator) = (simulate(&m.finish()), Generator::new(3));
    let mut sent = vec![[0; 32], [u8::MAX; 32]];
    sent.extend((0..500).map(|_| {
        let density = generator.below(9);
        [(); 32].map(|()| {
            (0..8)
                .map(|bit| u8::from(generator.below(8) < density) << bit)
                .sum()
        })
    }));
    for (cycle, word) in sent.iter().enumerate() {
        sim.write(sim.pin("bits"), word);
        sim.step();
        for (&width, count) in widths.iter().zip(sim.read(sim.pin("counts")).chunks(2)) {
            if let Some(then) = (cycle + 1).checked_sub(popcount_latency(width)) {
                let ones = (0..width)
                    .filter(|bit| sent[then][bit / 8] >> (bit % 8) & 1 == 1)
                    .count();
                assert_eq!(
                    count,
                    (ones as u16).to_le_bytes(),
                    "width {width}, word {then}"
                );
            }
        }
    }
}

#[test]
#[should_panic(expected = "widths differ")]
fn operands_of_unequal_width_are_refused() {
    let m = Builder::new("unequal", "");
    let _ = m.input("a", 4) + m.input("b", 5);
}

#[test]
#[should_panic(expected = "16 overflows 4 bits")]
fn a_constant_that_does_not_fit_is_refused() {
    let m = Builder::new("overflow", "");
    let _ = m.input("a", 4).equals(16);
}

#[test]
#[should_panic(expected = "nothing drives forgotten")]
fn an_undriven_register_is_refused() {
    let m = Builder::new("undriven", "");
    m.register("forgotten", 1);
    m.finish();
}
