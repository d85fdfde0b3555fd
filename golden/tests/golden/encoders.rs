//! The encoders against the formulas of docs/classifier.md, worked one bit at a time.

use kenyon_golden::classifier::{
    Curve, Encoder, Encoding, LevelCode, MAX_LENGTH, Mixer, Ngram, Projection, Record,
};
use kenyon_golden::{Dim, Error, Generator, Hypervector};

/// Dimensions on both sides of a block and of a vector register.
const DIMS: [usize; 7] = [1, 63, 64, 65, 256, 300, 1089];

const CODES: [LevelCode; 3] = [
    LevelCode::Level,
    LevelCode::Thermometer,
    LevelCode::Circular,
];

fn plain_bit(mixer: &Mixer, encoding: Encoding, sample: &[u8], dimension: usize) -> bool {
    let (block, lane) = (dimension / 64, dimension % 64);
    let random =
        |index: usize, lane: usize| mixer.word(block as u16, index as u16) >> lane & 1 == 1;
    let majority = |vote: &dyn Fn(usize) -> bool| {
        let ones = (0..sample.len()).filter(|&at| vote(at)).count();
        2 * ones + usize::from(random(65535, lane)) > sample.len()
    };
    match encoding {
        Encoding::Projection(projection) => {
            let term = |tap: usize| {
                let byte = f64::from(sample[(block * projection.stride + tap) % sample.len()]);
                let curved = match projection.curve {
                    Curve::Linear => byte,
                    Curve::Root => (255.0 * byte).sqrt().floor(),
                };
                let scaled = (curved - f64::from(projection.centre)) * f64::from(projection.gain);
                let amount = (scaled / 256.0 + 0.5).floor() as i64;
                if random(tap, lane) { -amount } else { amount }
            };
            let sum: i64 = (0..projection.taps).map(term).sum();
            match projection.period.map(i64::from) {
                None => sum < 0,
                Some(period) => (sum + lane as i64 * period / 64).rem_euclid(period) >= period / 2,
            }
        }
        Encoding::Record(record) => {
            let reversed: usize = (0..6).map(|bit| (lane >> bit & 1) << (5 - bit)).sum();
            let threshold = 4 * reversed + block % 4;
            majority(&|at| {
                let value = usize::from(sample[at]);
                random(at, lane)
                    ^ match record.code {
                        LevelCode::Level => value / 2 > threshold,
                        LevelCode::Thermometer => value > threshold,
                        LevelCode::Circular => (value + 256 - threshold) % 256 >= 128,
                    }
            })
        }
        Encoding::Ngram(Ngram { n, blur, .. }) => {
            let dither: usize = (0..blur)
                .map(|bit| (block >> bit & 1) << (blur - 1 - bit))
                .sum();
            majority(&|at| {
                (0..n.min(at + 1)).fold(false, |bit, back| {
                    let symbol = (usize::from(sample[at - back]) + dither) >> blur;
                    bit ^ random(symbol, (lane + 64 - back) % 64)
                })
            })
        }
    }
}

/// Checks the single and the batched path.
fn assert_plain(dim: usize, encoding: Encoding, samples: &[Vec<u8>]) {
    let (dim, seed) = (Dim::new(dim).unwrap(), dim as u64);
    let (encoder, mixer) = (Encoder::new(dim, seed, encoding).unwrap(), Mixer::new(seed));
    let batch = encoder.encode_batch(samples).unwrap();
    assert_eq!(batch.len(), samples.len());
    for (sample, vector) in samples.iter().zip(&batch) {
        let plain = Hypervector::from_fn(dim, |index| plain_bit(&mixer, encoding, sample, index));
        assert_eq!(*vector, plain, "{encoding:?}");
        assert_eq!(encoder.encode(sample).unwrap(), plain, "{encoding:?}");
    }
}

/// Both extremes, then random samples.
fn samples(length: usize, count: usize, generator: &mut Generator) -> Vec<Vec<u8>> {
    let random = |_| (0..length).map(|_| generator.next_u64() as u8).collect();
    let extremes = [vec![0; length], vec![255; length]];
    extremes.into_iter().chain((2..count).map(random)).collect()
}

#[test]
fn projections_follow_the_formula() {
    let mut generator = Generator::new(1);
    for case in 0..60 {
        let features = 1 + generator.below(if case % 3 == 0 { 200 } else { 20 });
        let projection = Projection {
            features,
            taps: 1 + generator.below(2 * features),
            stride: generator.below(features),
            curve: [Curve::Linear, Curve::Root][generator.below(2)],
            centre: generator.next_u64() as u8,
            gain: 1 + generator.below(256) as u16,
            period: (case % 4 > 0).then(|| 128 << generator.below(18)),
        };
        let samples = samples(features, [5, 35][case % 2], &mut generator);
        assert_plain(
            DIMS[case % DIMS.len()],
            Encoding::Projection(projection),
            &samples,
        );
    }
}

#[test]
fn the_largest_sums_and_counts_do_not_overflow() {
    let samples = samples(MAX_LENGTH, 4, &mut Generator::new(2));
    let (features, code) = (MAX_LENGTH, LevelCode::Thermometer);
    for encoding in [
        Encoding::Projection(Projection::sign(features, 0)),
        Encoding::Projection(Projection::sign(features, 255)),
        Encoding::Record(Record { features, code }),
        Encoding::Ngram(Ngram {
            n: 2,
            max_length: MAX_LENGTH,
            blur: 0,
        }),
    ] {
        assert_plain(24, encoding, &samples);
    }
}

#[test]
fn records_follow_the_formula_at_every_length() {
    let mut generator = Generator::new(3);
    for features in (1..=70).chain(254..=258) {
        let encoding = Encoding::Record(Record {
            features,
            code: CODES[features % 3],
        });
        assert_plain(
            DIMS[features % DIMS.len()],
            encoding,
            &samples(features, 4, &mut generator),
        );
    }
}

#[test]
fn ngrams_follow_the_formula_at_every_length() {
    let mut generator = Generator::new(4);
    for length in (1..=70).chain([1, 2, 3, 4]) {
        let ngram = Ngram {
            n: 1 + generator.below(Ngram::MAX_N),
            max_length: 70,
            blur: generator.below(8) as u8,
        };
        assert_plain(
            DIMS[length % DIMS.len()],
            Encoding::Ngram(ngram),
            &samples(length, 4, &mut generator),
        );
    }
}

#[test]
fn a_sign_projection_measures_angles() {
    let dim = Dim::new(16384).unwrap();
    let encoder = Encoder::new(dim, 5, Encoding::Projection(Projection::sign(100, 128))).unwrap();
    let mut generator = Generator::new(5);
    let a = samples(100, 3, &mut generator).remove(2);
    let centred = |sample: &[u8]| {
        sample
            .iter()
            .map(|&x| f64::from(x) - 128.0)
            .collect::<Vec<_>>()
    };
    let dot = |a: &[u8], b: &[u8]| {
        (centred(a).iter().zip(centred(b)))
            .map(|(a, b)| a * b)
            .sum::<f64>()
    };
    for changed in [10, 40, 100] {
        let mut b = a.clone();
        b[..changed].fill_with(|| generator.next_u64() as u8);
        let angle = (dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()).acos();
        let distance = encoder
            .encode(&a)
            .unwrap()
            .distance(&encoder.encode(&b).unwrap());
        let share = f64::from(distance.get()) / 16384.0;
        assert!(
            (share - angle / std::f64::consts::PI).abs() < 0.015,
            "{share} at {angle}"
        );
    }
}

#[test]
fn level_codes_have_their_stated_distances() {
    let distance = |code: LevelCode, a, b| -> u32 {
        (0..4)
            .map(|block| (code.word(block, a) ^ code.word(block, b)).count_ones())
            .sum()
    };
    assert_eq!(CODES.map(|code| distance(code, 0, 255)), [127, 255, 2]);
    assert_eq!(CODES.map(|code| distance(code, 10, 138)), [64, 128, 256]);
}

#[test]
fn the_mixer_is_pinned() {
    let words = [(0, 0, 0), (1, 2, 3), (u64::MAX, 1023, 65535)]
        .map(|(seed, block, index)| Mixer::new(seed).word(block, index));
    assert_eq!(
        words,
        [
            0x2218_e25a_e053_f823,
            0xbce0_2763_911a_1e01,
            0x3786_f53a_330b_9635
        ]
    );
}

/// The sum of squared deviations of `counts` of heads in `trials` tosses, over its expectation.
fn dispersion(counts: &[u32], trials: usize) -> f64 {
    let squared = |&heads: &u32| (2.0 * f64::from(heads) - trials as f64).powi(2);
    counts.iter().map(squared).sum::<f64>() / (trials * counts.len()) as f64
}

#[test]
fn any_input_bit_flips_any_output_bit_half_the_time() {
    let mixer = Mixer::new(0);
    let word = |counter: u32| mixer.word((counter >> 16) as u16, counter as u16);
    let mut generator = Generator::new(6);
    let mut flips = [0; 32 * 64];
    for _ in 0..4096 {
        let counter = generator.next_u64() as u32;
        for (input, flips) in flips.chunks_mut(64).enumerate() {
            let changed = word(counter) ^ word(counter ^ 1 << input);
            for (output, flips) in flips.iter_mut().enumerate() {
                *flips += (changed >> output & 1) as u32;
            }
        }
    }
    assert!((dispersion(&flips, 4096) - 1.0).abs() < 0.12);
    assert!(flips.iter().all(|flips| flips.abs_diff(2048) < 160));
}

#[test]
fn neighbouring_keys_and_projection_rows_are_as_far_apart_as_random_ones() {
    let dim = Dim::new(1024).unwrap();
    for mixer in [0, 1, 2].map(Mixer::new) {
        let key = |index| Hypervector::from_word_fn(dim, |block| mixer.word(block as u16, index));
        let row = |row: u16| {
            Hypervector::from_fn(dim, |index| {
                mixer.word(row / 64, index as u16) >> (row % 64) & 1 == 1
            })
        };
        for vectors in [
            Vec::from_iter((0..256).map(key)),
            Vec::from_iter((0..256).map(row)),
        ] {
            let pairs = (0..256).flat_map(|a| (0..a).map(move |b| (a, b)));
            let distances: Vec<u32> = pairs
                .map(|(a, b)| vectors[a].distance(&vectors[b]).get())
                .collect();
            assert!((dispersion(&distances, 1024) - 1.0).abs() < 0.05);
            assert!(distances.iter().all(|distance| distance.abs_diff(512) < 88));
        }
    }
}

#[test]
fn wrong_settings_and_lengths_are_refused() {
    let new = |encoding| Encoder::new(Dim::new(64).unwrap(), 0, encoding);
    let sign = Projection::sign(4, 0);
    let text = Ngram {
        n: 3,
        max_length: 4,
        blur: 0,
    };
    for projection in [
        Projection {
            features: 0,
            ..sign
        },
        Projection {
            features: MAX_LENGTH + 1,
            ..sign
        },
        Projection { taps: 0, ..sign },
        Projection { stride: 4, ..sign },
        Projection { gain: 257, ..sign },
        Projection {
            period: Some(64),
            ..sign
        },
    ] {
        assert!(
            new(Encoding::Projection(projection)).is_err(),
            "{projection:?}"
        );
    }
    let uneven = Projection {
        period: Some(1000),
        ..sign
    };
    assert_eq!(new(Encoding::Projection(uneven)), Err(Error::Period(1000)));
    for ngram in [
        Ngram { n: 0, ..text },
        Ngram { n: 9, ..text },
        Ngram { blur: 8, ..text },
    ] {
        assert!(new(Encoding::Ngram(ngram)).is_err(), "{ngram:?}");
    }
    let too_wide = Dim::new(Encoder::MAX_DIM + 1).unwrap();
    assert!(Encoder::new(too_wide, 0, Encoding::Ngram(text)).is_err());

    let (sign, text) = (
        new(Encoding::Projection(sign)).unwrap(),
        new(Encoding::Ngram(text)).unwrap(),
    );
    assert!(sign.encode_batch(&["abcd", "abc"]).is_err());
    assert!(text.encode(b"").is_err() && text.encode(b"abcde").is_err());
}
