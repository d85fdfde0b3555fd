use kenyon_golden::phasor::{
    Bundle, Codebook, Complex, Complex64, PhaseBits, PhasorResonator, PhasorSettings, Phasors,
    Polar, Precision, VonMises,
};
use kenyon_golden::{Generator, Kernel, Settings};

use super::plain::Problem;
use super::{assert_refused, widths};
use crate::plain::dim;

const BITS: PhaseBits = PhaseBits::USUAL;

fn codebooks(length: usize, bits: PhaseBits, sizes: &[usize], seed: u64) -> Vec<Codebook> {
    let mut generator = Generator::new(seed);
    let codebook = |&size| Codebook::random(dim(length), bits, size, &mut generator).unwrap();
    sizes.iter().map(codebook).collect()
}

fn derived(codebooks: Vec<Codebook>, magnitude_bits: usize) -> PhasorResonator {
    let settings = PhasorSettings::derive(&codebooks, magnitude_bits).unwrap();
    PhasorResonator::new(codebooks, settings).unwrap()
}

fn random_factors(resonator: &PhasorResonator, generator: &mut Generator) -> Vec<usize> {
    let codebooks = resonator.codebooks().iter();
    codebooks.map(|book| generator.below(book.size())).collect()
}

/// Compares every kernel with the plain rule, and tells whether the input was solved.
#[track_caller]
fn check(resonator: &PhasorResonator, input: &Polar, warm: Option<&[usize]>) -> bool {
    let settings = *resonator.settings();
    let expected = Problem::new(resonator.codebooks(), input, settings).solve(warm);
    for kernel in Kernel::available() {
        let resonator = resonator.clone().with_kernel(kernel);
        let found = match warm {
            None => resonator.factorize(input),
            Some(from) => resonator.resume(input, from),
        };
        let (dim, precision) = (resonator.dim(), resonator.precision());
        assert_eq!(
            found.unwrap(),
            expected,
            "{kernel}, D = {dim}, {precision:?}, {settings:?}"
        );
    }
    expected.solved
}

#[test]
fn every_kernel_matches_the_plain_rule_at_every_length_and_width() {
    let (mut generator, noise) = (Generator::new(1), VonMises::new(2.0).unwrap());
    let mut solved = 0;
    for (length, bits) in (1..=420)
        .chain([1025, 4609, 9999])
        .zip(Vec::from_iter(widths()).into_iter().cycle())
    {
        let largest = if generator.below(8) == 0 { 300 } else { 12 };
        let sizes =
            Vec::from_iter((0..2 + generator.below(5)).map(|_| 1 + generator.below(largest)));
        let precision = Precision::new(bits, generator.below(5)).unwrap();
        let widest = if generator.below(4) == 0 { 64 } else { 12 };
        let settings = PhasorSettings {
            rule: Settings {
                winners: 1 + generator.below(largest.min(64)),
                echo: generator.below(widest) as u32,
                dead: generator.below(widest) as u32,
                restart: 1 + generator.below(6) as u32,
                max_sweeps: 1 + generator.below(12) as u32,
                accept: precision.distance_at(dim(length), 0.5),
                seed: generator.next_u64(),
            },
            magnitude_bits: precision.magnitude_bits(),
            patience: generator.below(3) as u32,
        };
        let codebooks = codebooks(length, bits, &sizes, generator.next_u64());
        let resonator = PhasorResonator::new(codebooks, settings).unwrap();
        let product = resonator
            .product(&random_factors(&resonator, &mut generator))
            .unwrap();
        let noisy = product.with_noise(&noise, &mut generator);
        let input = Polar::new(noisy, settings.magnitude_bits, |_| {
            generator.below(16) as u8
        });
        let warm = (generator.below(3) == 0).then(|| random_factors(&resonator, &mut generator));
        solved += usize::from(check(&resonator, &input.unwrap(), warm.as_deref()));
    }
    assert!((80..340).contains(&solved), "{solved} solved");
}

/// Equal codewords all tie at the greatest weight, and where the input is opposite, the echo adds
/// to them. Only there does the second factor's input agree with its codeword 1.
#[test]
fn the_largest_sums_do_not_overflow() {
    for bits in widths() {
        let turned = |from| {
            Phasors::from_fn(dim(5000), bits, |at| {
                u8::from(at >= from) << (bits.get() - 1)
            })
        };
        let word = Phasors::from_fn(dim(5000), bits, |at| at as u8);
        let codebooks = [vec![word.clone(); 70], vec![turned(5000), turned(4700)]];
        let codebooks = codebooks.map(|words| Codebook::new(&words).unwrap());
        let input = Polar::new(word.bind(&turned(4700)), 4, |_| 15).unwrap();
        let mut settings = PhasorSettings::derive(&codebooks, 4).unwrap();
        for winners in [9, 10, 12, 19, 20, 24, 39, 40, 64] {
            let rule = &mut settings.rule;
            (rule.winners, rule.echo, rule.dead, rule.max_sweeps) = (winners, 63, 40, 1);
            let resonator = PhasorResonator::new(codebooks.to_vec(), settings).unwrap();
            check(&resonator, &input, Some(&[0, 0]));
        }
    }
}

#[test]
fn derived_settings_solve_noisy_products_of_many_shapes() {
    let (mut generator, noise) = (Generator::new(2), VonMises::new(4.0).unwrap());
    let shapes: [(usize, &[usize]); 6] = [
        (200, &[2, 3]),
        (700, &[900, 50]),
        (384, &[33, 70, 21]),
        (1500, &[1, 130, 5, 60]),
        (2000, &[9, 9, 9, 9, 9]),
        (777, &[3, 4, 5, 6, 7, 8]),
    ];
    for (length, sizes) in shapes {
        let resonator = derived(codebooks(length, BITS, sizes, 3), 0);
        for _ in 0..30 {
            let factors = random_factors(&resonator, &mut generator);
            let noisy = resonator
                .product(&factors)
                .unwrap()
                .with_noise(&noise, &mut generator);
            let answer = resonator.factorize(&resonator.input(&noisy)).unwrap();
            assert_eq!(
                (answer.solved, answer.factors),
                (true, factors),
                "{sizes:?}"
            );
        }
    }
}

#[test]
fn noise_is_unsolved() {
    let (resonator, mut generator) = (
        derived(codebooks(256, BITS, &[16; 3], 4), 0),
        Generator::new(5),
    );
    for _ in 0..20 {
        let noise = Phasors::random(dim(256), BITS, &mut generator);
        let answer = resonator.factorize(&resonator.input(&noise)).unwrap();
        assert!(!answer.solved);
        assert_eq!(answer.sweeps, resonator.settings().rule.max_sweeps);
    }
}

#[test]
fn a_codeword_is_not_accepted_for_one_that_resembles_it() {
    let (mut generator, noise) = (Generator::new(6), VonMises::new(4.0).unwrap());
    let centre = Phasors::random(dim(1024), BITS, &mut generator);
    let alike = Vec::from_iter((0..10).map(|_| centre.with_noise(&noise, &mut generator)));
    let mut books = codebooks(1024, BITS, &[10, 10], 7);
    books.push(Codebook::new(&alike).unwrap());
    let resonator = derived(books, 0);
    for _ in 0..40 {
        let factors = random_factors(&resonator, &mut generator);
        let input = resonator.input(&resonator.product(&factors).unwrap());
        let answer = resonator.factorize(&input).unwrap();
        assert_eq!((answer.solved, answer.factors), (true, factors));
    }
}

#[test]
fn a_warm_start_follows_one_changed_factor_in_two_sweeps() {
    let resonator = derived(codebooks(512, BITS, &[80; 3], 8), 0);
    let input = resonator.input(&resonator.product(&[1, 2, 3]).unwrap());
    let warm = resonator.resume(&input, &[70, 2, 3]).unwrap();
    assert_eq!(warm.factors, [1, 2, 3]);
    assert!(warm.solved && warm.sweeps <= 2);
    assert!(resonator.factorize(&input).unwrap().sweeps > 2);
}

#[test]
fn superposed_products_are_explained_away_with_their_weights() {
    let resonator = derived(
        codebooks(1024, BITS, &[20; 3], 9),
        Precision::SUPERPOSED_BITS,
    );
    let mut generator = Generator::new(10);
    for weights in [&[][..], &[3], &[2, 5], &[4, 4, 4], &[3, 4, 5, 6]] {
        let parts = weights
            .iter()
            .map(|&weight| (random_factors(&resonator, &mut generator), weight));
        let (mut parts, mut sum) = (Vec::from_iter(parts), Bundle::new(dim(1024)));
        for (factors, weight) in &parts {
            let product = resonator.product(factors).unwrap();
            sum.add_weighted(&product, Complex::new(*weight, 0))
                .unwrap();
        }
        let found = resonator.explain(&sum.to_complex(), 6).unwrap();
        assert!(found.unexplained < 1e-3);
        let mut found = Vec::from_iter(
            found
                .parts
                .into_iter()
                .map(|part| (part.factors, part.weight.round() as i32)),
        );
        found.sort();
        parts.sort();
        assert_eq!(found, parts);
    }
    let noise = Phasors::random(dim(1024), BITS, &mut generator).to_complex();
    let found = resonator.explain(&noise, 6).unwrap();
    assert_eq!((found.parts, found.unexplained), (vec![], 1.0));
}

#[test]
fn what_does_not_fit_a_resonator_is_refused() {
    let resonator = derived(codebooks(64, BITS, &[4, 4], 1), 0);
    let input = resonator.input(&Phasors::identity(dim(64), BITS));
    let short = resonator.input(&Phasors::identity(dim(63), BITS));
    assert_refused(
        resonator.factorize(&short),
        "expected 64 components, found 63",
    );
    assert_refused(resonator.advance(&short, &[0, 0]), "expected 64 components");
    assert_refused(resonator.resume(&input, &[0, 4]), "no item 4 among 4");
    assert_refused(resonator.resume(&input, &[0]), "expected 2 factors");
    assert_refused(
        resonator.explain(&[Complex64::new(f64::NAN, 0.0); 64], 2),
        "NaN",
    );

    let mixed = [
        codebooks(64, BITS, &[4], 1),
        codebooks(64, PhaseBits::FINE, &[4], 1),
    ];
    assert_refused(
        PhasorSettings::derive(&mixed.concat(), 0),
        "expected 4 phase bits",
    );
    assert_refused(PhasorSettings::derive(&[], 0), "must be from 2 to 6");
    let mut settings = *resonator.settings();
    settings.rule.winners = 65;
    assert_refused(
        PhasorResonator::new(resonator.codebooks().to_vec(), settings),
        "`winners` is 65",
    );
}
