use kenyon_golden::resonator::{
    PublishedResonator, PublishedRule, Resonator, Settings, product, random_codebooks,
};
use kenyon_golden::{Distance, Generator, Hypervector, ItemMemory, Kernel};

use crate::plain::{Problem, dim};

pub fn random_factors(codebooks: &[ItemMemory], generator: &mut Generator) -> Vec<usize> {
    codebooks
        .iter()
        .map(|codebook| generator.below(codebook.len()))
        .collect()
}

fn with_kernel(codebooks: &[ItemMemory], kernel: Kernel) -> Vec<ItemMemory> {
    codebooks
        .iter()
        .map(|codebook| codebook.clone().with_kernel(kernel))
        .collect()
}

/// Small random codebooks, and a product of theirs with up to half its bits flipped.
fn random_problem(bits: usize, generator: &mut Generator) -> (Vec<ItemMemory>, Hypervector) {
    let largest = if generator.below(10) == 0 { 600 } else { 12 };
    let sizes: Vec<_> = (0..2 + generator.below(5))
        .map(|_| 1 + generator.below(largest))
        .collect();
    let codebooks = random_codebooks(dim(bits), &sizes, generator.next_u64()).unwrap();
    let clean = product(&codebooks, &random_factors(&codebooks, generator));
    let input = clean.with_flips(generator.below(bits / 2 + 1), generator);
    (codebooks, input)
}

#[test]
fn the_default_rule_matches_its_plain_statement_at_every_length() {
    let mut generator = Generator::new(1);
    let mut solved = 0;
    for bits in (1..=600).chain([1025, 4099, 20_000, 50_001]) {
        let (codebooks, input) = random_problem(bits, &mut generator);
        let widest = if generator.below(4) == 0 { 64 } else { 16 };
        let settings = Settings {
            winners: 1 + generator.below(if bits % 3 == 0 { 200 } else { 20 }),
            echo: generator.below(widest) as u32,
            dead: generator.below(widest) as u32,
            restart: 1 + generator.below(6) as u32,
            max_sweeps: 1 + generator.below(12) as u32,
            accept: Distance::new(bits as u32 / 3),
            seed: generator.next_u64(),
        };
        let expected = Problem::new(&codebooks, &input).by_default_rule(&settings);
        solved += usize::from(expected.solved);
        for kernel in Kernel::available() {
            let resonator = Resonator::new(with_kernel(&codebooks, kernel), settings).unwrap();
            assert_eq!(
                resonator.factorize(&input).unwrap(),
                expected,
                "{kernel}, {bits} bits"
            );
        }
    }
    assert!(
        (60..540).contains(&solved),
        "both outcomes are tested: {solved}"
    );
}

#[test]
fn the_published_rules_match_their_plain_statements() {
    let mut generator = Generator::new(2);
    for bits in (1..=520).step_by(7).chain([9001]) {
        let (codebooks, input) = random_problem(bits, &mut generator);
        let (accept, least) = (Distance::new(bits as u32 / 4), bits.isqrt() as i64);
        let noiseless = PublishedRule::Stochastic {
            noise: 0.0,
            threshold: least as f64,
            seed: 0,
        };
        for (rule, threshold) in [(PublishedRule::Classic, None), (noiseless, Some(least))] {
            let expected = Problem::new(&codebooks, &input).by_published_rule(threshold, 6, accept);
            for kernel in Kernel::available() {
                let resonator =
                    PublishedResonator::new(with_kernel(&codebooks, kernel), rule, 6, accept);
                assert_eq!(
                    resonator.unwrap().factorize(&input).unwrap(),
                    expected,
                    "{rule:?}, {bits} bits"
                );
            }
        }
    }
}

#[test]
fn the_stochastic_rule_solves_what_the_classic_rule_cannot() {
    let mut generator = Generator::new(3);
    let codebooks = random_codebooks(dim(256), &[256; 3], 3).unwrap();
    let accept = Settings::derive(&codebooks).unwrap().accept;
    let truths: Vec<_> = (0..10)
        .map(|_| random_factors(&codebooks, &mut generator))
        .collect();
    let inputs: Vec<_> = truths
        .iter()
        .map(|truth| product(&codebooks, truth))
        .collect();
    let right = |rule, max_sweeps| {
        let resonator =
            PublishedResonator::new(codebooks.clone(), rule, max_sweeps, accept).unwrap();
        let answers = resonator.factorize_batch(&inputs).unwrap();
        answers
            .iter()
            .zip(&truths)
            .filter(|(answer, truth)| answer.solved && answer.factors == **truth)
            .count()
    };
    assert!(right(PublishedRule::stochastic(dim(256), 0), 21_845) >= 9);
    assert!(right(PublishedRule::Classic, 500) <= 2);
}

#[test]
fn derived_settings_solve_tiny_unequal_and_noisy_shapes() {
    let mut generator = Generator::new(6);
    for (bits, sizes, flips) in [
        (40, &[3, 5][..], 0),
        (100, &[1, 1], 0),
        (200, &[2; 6], 20),
        (256, &[32; 3], 25),
        (300, &[1, 90, 90], 30),
        (700, &[900, 40, 3], 70),
        (1000, &[9, 30, 4, 12], 150),
        (3000, &[6; 5], 600),
    ] {
        let codebooks = random_codebooks(dim(bits), sizes, 6).unwrap();
        let settings = Settings::derive(&codebooks).unwrap();
        let resonator = Resonator::new(codebooks.clone(), settings).unwrap();
        for _ in 0..40 {
            let truth = random_factors(&codebooks, &mut generator);
            let input = product(&codebooks, &truth).with_flips(flips, &mut generator);
            let answer = resonator.factorize(&input).unwrap();
            assert!(answer.solved, "{sizes:?}, {settings:?}");
            assert_eq!(answer.factors, truth);
        }
        let noise = Hypervector::random(dim(bits), &mut generator);
        assert!(!resonator.factorize(&noise).unwrap().solved, "{sizes:?}");
    }
}

#[test]
fn derived_settings_are_in_range_for_every_shape() {
    for bits in [1, 2, 23, 64, 5000, 200_000] {
        for sizes in [&[1, 1][..], &[1, 300], &[2; 6], &[1, 1, 1, 1, 1, 40]] {
            let codebooks = random_codebooks(dim(bits), sizes, 7).unwrap();
            let settings = Settings::derive(&codebooks).unwrap();
            assert!(Resonator::new(codebooks, settings).is_ok(), "{settings:?}");
        }
    }
}

#[test]
fn a_batch_answers_as_single_calls_do() {
    let mut generator = Generator::new(4);
    let codebooks = random_codebooks(dim(256), &[32; 3], 4).unwrap();
    let inputs: Vec<_> = (0..50)
        .map(|_| product(&codebooks, &random_factors(&codebooks, &mut generator)))
        .collect();
    let settings = Settings::derive(&codebooks).unwrap();
    let resonator = Resonator::new(codebooks, settings).unwrap();
    let singly: Result<Vec<_>, _> = inputs
        .iter()
        .map(|input| resonator.factorize(input))
        .collect();
    assert_eq!(resonator.factorize_batch(&inputs), singly);
}

#[test]
fn wrong_shapes_and_settings_are_refused_by_name() {
    let codebooks = random_codebooks(dim(64), &[4, 4], 5).unwrap();
    let good = Settings::derive(&codebooks).unwrap();
    for (settings, name) in [
        (Settings { winners: 0, ..good }, "winners"),
        (
            Settings {
                winners: 1025,
                ..good
            },
            "winners",
        ),
        (Settings { echo: 64, ..good }, "echo"),
        (Settings { dead: 64, ..good }, "dead"),
        (Settings { restart: 0, ..good }, "restart"),
        (
            Settings {
                max_sweeps: 0,
                ..good
            },
            "max_sweeps",
        ),
        (
            Settings {
                accept: Distance::new(65),
                ..good
            },
            "accept",
        ),
    ] {
        let message = Resonator::new(codebooks.clone(), settings)
            .unwrap_err()
            .to_string();
        assert!(message.contains(name), "{message}");
    }
    for sizes in [&[][..], &[4], &[4; 7], &[4, 0], &[4, 65_537]] {
        assert!(random_codebooks(dim(64), sizes, 0).is_err(), "{sizes:?}");
    }
    let other = ItemMemory::random(dim(65), 4, &mut Generator::new(0));
    assert!(Settings::derive(&[codebooks[0].clone(), other.clone()]).is_err());
    assert!(
        Resonator::new(codebooks.clone(), good)
            .unwrap()
            .factorize(&other[0])
            .is_err()
    );
    let rule = PublishedRule::Stochastic {
        noise: f64::NAN,
        threshold: 1.0,
        seed: 0,
    };
    assert!(PublishedResonator::new(codebooks, rule, 1, good.accept).is_err());
}
