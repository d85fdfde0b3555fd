use kenyon_golden::{Bundler, Dim, Generator, Hypervector, Settings, random_codebooks};

use crate::plain::{self, bipolar, dim};

#[test]
fn the_generator_is_splitmix64() {
    // SplitMix64's customary test vector.
    let mut generator = Generator::new(1_234_567);
    let published = [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ];
    assert_eq!(published.map(|_| generator.next_u64()), published);
}

/// Stored designs depend on these. They come from the formulas in `docs/arithmetic.md`.
#[test]
fn seeded_values_never_change() {
    assert_eq!(Generator::stream(7, 3).next_u64(), 0x5f694cc017d13271);
    assert_eq!(Generator::new(7).below(1000), 389);
    let codebooks = random_codebooks(dim(70), &[2, 2], 7).unwrap();
    assert_eq!(codebooks[1][1].words(), [0x3b7e3abd20179662, 0x2f]);
    let settings = Settings {
        seed: 7,
        ..Settings::derive(&codebooks).unwrap()
    };
    assert_eq!(settings.restart_state(), 0xf33dc6bd);
}

#[test]
fn streams_and_seeds_are_unrelated() {
    let pairs = (0..8).flat_map(|seed| (0..8).map(move |stream| (seed, stream)));
    let mut words = Vec::new();
    for (seed, stream) in pairs {
        words.extend_from_slice(
            Hypervector::random(dim(4096), &mut Generator::stream(seed, stream)).words(),
        );
    }
    words.sort_unstable();
    words.dedup();
    assert_eq!(words.len(), 64 * 64);
}

#[test]
fn normal_numbers_have_the_right_moments() {
    let mut generator = Generator::new(1);
    let draws: Vec<f64> = (0..100_000).map(|_| generator.normal()).collect();
    for (power, expected, tolerance) in [(1, 0.0, 0.02), (2, 1.0, 0.02), (4, 3.0, 0.15)] {
        let moment = draws.iter().map(|draw| draw.powi(power)).sum::<f64>() / draws.len() as f64;
        assert!(
            (moment - expected).abs() < tolerance,
            "moment {power} is {moment}"
        );
    }
}

#[test]
fn a_shuffle_reaches_every_order_alike() {
    let mut generator = Generator::new(1);
    let mut counts = std::collections::HashMap::new();
    for _ in 0..6000 {
        let mut order = [0, 1, 2];
        generator.shuffle(&mut order);
        *counts.entry(order).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 6);
    assert!(
        counts.values().all(|count| (880..1120).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn the_algebra_matches_plain_loops_at_every_length() {
    let mut generator = Generator::new(2);
    for bits in (1..=1100).chain([4099, 10_000]) {
        let [a, b, mask] = [(); 3].map(|()| Hypervector::random(dim(bits), &mut generator));
        let (x, y) = (bipolar(&a), bipolar(&b));
        assert_eq!(bipolar(&a.bind(&b)), plain::times(&x, &y));
        assert_eq!(a.distance(&b), plain::distance(&x, &y));
        assert_eq!(a.distance(&!&a).get() as usize, bits);
        let masked = (0..bits).filter(|&index| mask.bit(index) && x[index] != y[index]);
        assert_eq!(a.masked_distance(&b, &mask).get() as usize, masked.count());
        assert_eq!(Hypervector::from_fn(dim(bits), |index| x[index] < 0), a);

        let shift = generator.below(3 * bits);
        let mut rotated = x.clone();
        rotated.rotate_right(shift % bits);
        let permuted = a.permute(shift as isize);
        assert_eq!(
            permuted,
            Hypervector::from_fn(dim(bits), |index| rotated[index] < 0)
        );
        assert_eq!(permuted.permute(-(shift as isize)), a);

        let flips = generator.below(bits + 3);
        assert_eq!(
            a.with_flips(flips, &mut generator).distance(&a).get() as usize,
            flips.min(bits)
        );
    }
}

#[test]
fn bits_are_packed_from_the_low_end() {
    let vector = Hypervector::from_fn(dim(70), |index| [0, 5, 65].contains(&index));
    assert_eq!(vector.words(), [0x21, 0x2]);
    assert_eq!(format!("{vector:?}"), "70'h020000000000000021");
    assert_eq!(Hypervector::from_words(dim(70), [0x21, 0xffc2]), Ok(vector));
    assert!(Hypervector::from_words(dim(70), [0]).is_err());
}

#[test]
fn a_bundle_is_the_sign_of_the_sum_with_seeded_ties() {
    let mut generator = Generator::new(3);
    for bits in 1..=300 {
        let (mut bundler, mut sums) = (Bundler::new(dim(bits)), vec![0; bits]);
        for weight in [1, 1, -2, 3, 1] {
            let vector = Hypervector::random(dim(bits), &mut generator);
            bundler.add_weighted(&vector, weight);
            for (sum, component) in sums.iter_mut().zip(bipolar(&vector)) {
                *sum += weight * component as i32;
            }
        }
        assert_eq!(bundler.counters(), sums);
        let ties = Hypervector::random(dim(bits), &mut generator);
        let sign = |index: usize| {
            if sums[index] == 0 {
                ties.bit(index)
            } else {
                sums[index] < 0
            }
        };
        assert_eq!(
            bundler.majority(&ties),
            Hypervector::from_fn(dim(bits), sign)
        );
    }
}

#[test]
fn counters_saturate_and_never_wrap() {
    let vector = Hypervector::random(dim(100), &mut Generator::new(4));
    let mut bundler = Bundler::new(dim(100));
    for _ in 0..4 {
        bundler.add_weighted(&vector, i32::MAX);
        assert_eq!(bundler.majority(&!&vector), vector);
    }
}

#[test]
fn dimensions_outside_the_limits_are_refused() {
    let message = Dim::new(0).unwrap_err().to_string();
    assert_eq!(message, "the dimension is 0, but must be from 1 to 1048576");
    assert!(Dim::new(Dim::MAX).is_ok());
    assert!(Dim::new(Dim::MAX + 1).is_err());
}
