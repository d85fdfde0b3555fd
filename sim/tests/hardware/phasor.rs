use kenyon_golden::phasor::{
    Codebook, Moduli, PathCode, PathIntegrator, PhaseBits, PhasorResonator, PhasorSettings, Powers,
    VonMises,
};
use kenyon_golden::{Dim, Generator};
use kenyon_rtl::{Engine, Hardware, PhasorEngine, ask};
use kenyon_sim::StreamDriver;

use crate::icarus::agrees_in_icarus;
use crate::{succeeds, verify, verilator};

#[derive(Clone, Copy)]
pub enum Book {
    Stored(usize),
    Powers(u32),
}

/// A resonator with few enough sweeps that non-products are simulated too.
pub fn engine(
    dim: usize,
    books: &[Book],
    [phase_bits, magnitude_bits]: [usize; 2],
    [word, stream]: [usize; 2],
    adjust: impl FnOnce(&mut PhasorSettings),
) -> PhasorEngine {
    let (bits, mut generator) = (PhaseBits::new(phase_bits).unwrap(), Generator::new(5));
    let codebooks = Vec::from_iter(books.iter().map(|&book| match book {
        Book::Stored(size) => {
            Codebook::random(Dim::new(dim).unwrap(), bits, size, &mut generator).unwrap()
        }
        Book::Powers(period) => {
            let frequencies = (0..dim).map(|_| generator.next_u64() as i32).collect();
            Codebook::of_powers(Powers::new(period, frequencies).unwrap(), bits).unwrap()
        }
    }));
    let mut settings = PhasorSettings::derive(&codebooks, magnitude_bits).unwrap();
    settings.rule.max_sweeps = 6;
    adjust(&mut settings);
    PhasorEngine::new(
        PhasorResonator::new(codebooks, settings).unwrap(),
        &hardware(word, stream),
    )
    .unwrap()
}

fn hardware(word: usize, stream: usize) -> Hardware {
    Hardware {
        word_bits: Some(word),
        stream_bits: Some(stream),
        ..Hardware::default()
    }
}

fn rule(settings: &mut PhasorSettings, winners: usize, echo: u32, dead: u32, restart: u32) {
    let rule = &mut settings.rule;
    (rule.winners, rule.echo, rule.dead, rule.restart) = (winners, echo, dead, restart);
}

#[test]
fn residues_are_regenerated() {
    let moduli = [7, 11, 13].map(Book::Powers);
    let engine = engine(64, &moduli, [4, 0], [8, 32], |settings| {
        rule(settings, 5, 9, 0, 4)
    });
    assert!(
        engine
            .module()
            .memories()
            .iter()
            .all(|memory| memory.width * memory.depth <= 64 * 4 * 3)
    );
    verify(&engine);
}

#[test]
fn stored_and_regenerated_with_magnitudes_at_an_odd_dimension() {
    let books = [
        Book::Stored(5),
        Book::Powers(6),
        Book::Stored(2),
        Book::Powers(17),
    ];
    let engine = engine(45, &books, [3, 3], [4, 8], |settings| {
        rule(settings, 7, 5, 14, 2);
        settings.patience = 2;
    });
    verify(&engine);
    agrees_in_icarus(&engine);
}

#[test]
fn one_word_with_the_largest_shares() {
    let books = [Book::Stored(70), Book::Stored(1)];
    verify(&engine(7, &books, [5, 4], [8, 64], |settings| {
        rule(settings, 64, 63, 63, 1)
    }));
}

#[test]
fn two_bit_phases_one_at_a_time() {
    let books = [Book::Powers(1), Book::Powers(4), Book::Powers(2)];
    verify(&engine(21, &books, [2, 1], [1, 128], |settings| {
        rule(settings, 2, 40, 20, 3)
    }));
}

#[test]
fn a_path_is_integrated_on_chip() {
    let (dim, bits) = (Dim::new(256).unwrap(), PhaseBits::FINEST);
    let code = PathCode::new(Moduli::new(&[2, 3, 5]).unwrap(), dim, 4, 1).unwrap();
    let resonator = code.resonator(bits).unwrap();
    let engine = PhasorEngine::new(resonator.clone(), &hardware(2, 32))
        .unwrap()
        .tracking();

    let (mut odometer, mut golden) = (code.odometer(), PathIntegrator::new(&code, bits).unwrap());
    let (noise, mut generator) = (VonMises::new(2.0).unwrap(), Generator::new(2));
    let velocities = Vec::from_iter((0..20).map(|_| {
        odometer
            .velocity([0.2, -0.1], bits)
            .unwrap()
            .with_noise(&noise, &mut generator)
    }));
    let step = |(index, velocity)| {
        engine
            .advance_request(&resonator.input(velocity), index == 0)
            .unwrap()
    };
    let requests = Vec::from_iter(velocities.iter().enumerate().map(step));
    let mut driver =
        StreamDriver::new(&engine, &succeeds(verilator().compile_engine(&engine)), 1).unwrap();
    let replies = ask(&mut driver, engine.protocol(), &requests, &mut || {}).unwrap();
    for (velocity, reply) in velocities.iter().zip(replies) {
        assert_eq!(
            engine.answer(&reply).unwrap(),
            golden.step(velocity).unwrap()
        );
    }
    let [x, y] = golden.position();
    assert!((x - 4.0).hypot(y + 2.0) < 0.3, "at {x}, {y}");
}
