use std::collections::BTreeSet;

use kenyon_golden::fly::*;
use kenyon_golden::{Error, Generator};

fn bytes(length: usize, below: usize, generator: &mut Generator) -> Vec<u8> {
    (0..length).map(|_| generator.below(below) as u8).collect()
}

fn rate(fraction: f64) -> Rate {
    Rate::new(fraction).unwrap()
}

fn random_tag(cells: usize, winners: usize, generator: &mut Generator) -> Tag {
    let mut all = Vec::from_iter(0..cells as u32);
    generator.shuffle(&mut all);
    all.into_iter().take(winners).collect()
}

fn read_out(settings: ReadOutSettings, cells: usize, winners: usize) -> ReadOut {
    ReadOut::new(settings, &HashSettings::new(8, cells, 2, winners)).unwrap()
}

/// d times each cell's sum over the centred sample.
fn centred_sums(hash: &FlyHash, sample: &[u8]) -> Vec<i64> {
    let total: i64 = sample.iter().map(|&byte| i64::from(byte)).sum();
    let centred = |&input: &usize| i64::from(sample[input]) * sample.len() as i64 - total;
    hash.connections()
        .map(|inputs| inputs.iter().map(centred).sum())
        .collect()
}

#[test]
fn tags_and_dense_codes_equal_a_plain_product_and_sort() {
    let mut generator = Generator::new(1);
    for round in 0..300 {
        let inputs = 1 + generator.below([4, 40, 600][round % 3]);
        let fan_in = [inputs, 1 + generator.below(inputs)][usize::from(round % 7 > 0)];
        let (winners, block) = (1 + generator.below(20), 1 + generator.below(12));
        let competition = [Competition::Overall, Competition::PerBlock][round % 2];
        let hash = FlyHash::new(HashSettings {
            competition,
            seed: round as u64,
            ..HashSettings::new(inputs, winners * block, fan_in, winners)
        })
        .unwrap();
        assert!(
            hash.connections()
                .all(|cell| BTreeSet::from_iter(cell).len() == fan_in)
        );

        let mut samples = [1, 2, 256]
            .map(|below| bytes(inputs, below, &mut generator))
            .to_vec();
        samples.extend(
            samples
                .clone()
                .iter()
                .map(|low| low.iter().map(|x| !x).collect()),
        );
        for sample in samples {
            let sums = centred_sums(&hash, &sample);
            let mut cells = Vec::from_iter(0..sums.len() as u32);
            let (rivals, each) = match competition {
                Competition::Overall => (sums.len(), winners),
                Competition::PerBlock => (block, 1),
            };
            let best = cells.chunks_mut(rivals).flat_map(|rivals| {
                rivals.sort_by_key(|&cell| -sums[cell as usize]);
                rivals[..each].to_vec()
            });
            assert_eq!(hash.tag(&sample).unwrap(), best.collect());
            assert!(
                hash.dense(&sample)
                    .unwrap()
                    .bits()
                    .eq(sums.iter().map(|&sum| sum > 0))
            );
        }
    }
}

#[test]
fn the_largest_sums_do_not_overflow() {
    for fan_in in [257, 258, 65_535] {
        let inputs = (2 * fan_in).min(MAX_INPUTS);
        let hash = FlyHash::new(HashSettings::new(inputs, 64, fan_in, 3)).unwrap();
        let mut sample = vec![255; inputs];
        assert_eq!(hash.tag(&sample).unwrap().cells(), [0, 1, 2]);
        let cells = Vec::from_iter(hash.connections());
        sample[cells[0][0]] = 0;
        let sums = centred_sums(&hash, &sample);
        let mut order = Vec::from_iter(0..64u32);
        order.sort_by_key(|&cell| -sums[cell as usize]);
        assert_eq!(
            hash.tag(&sample).unwrap(),
            order[..3].iter().copied().collect()
        );
    }
}

#[test]
fn a_seed_gives_the_same_connections_in_every_release() {
    let settings = HashSettings {
        seed: 7,
        ..HashSettings::new(50, 2000, 6, 100)
    };
    let cells = Vec::from_iter(FlyHash::new(settings).unwrap().connections());
    assert_eq!(
        [&cells[0], &cells[1999]],
        [&[31, 24, 17, 29, 46, 13], &[0, 22, 34, 44, 4, 21]]
    );
}

#[test]
fn overlap_follows_the_talks_formula() {
    let (inputs, weight, fan_in) = (400, 160, 3);
    // As many winners as there are cells with every input on.
    let winners = 1260;
    let hash = FlyHash::new(HashSettings::new(inputs, 20_000, fan_in, winners)).unwrap();
    let mut generator = Generator::new(2);
    for shared in [40, 80, 120, 150] {
        let overlaps = (0..20).map(|_| {
            let mut order = Vec::from_iter(0..inputs);
            generator.shuffle(&mut order);
            let [a, b] = [0, weight - shared].map(|first| {
                let on = |place| u8::from((first..first + weight).contains(place));
                hash.tag(&Vec::from_iter(order.iter().map(on))).unwrap()
            });
            a.overlap(&b) as f64 / winners as f64
        });
        let mean = overlaps.sum::<f64>() / 20.0;
        let formula = (shared as f64 / weight as f64).powi(fan_in as i32);
        assert!((mean - formula).abs() < 0.02, "{mean} against {formula}");
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let good = HashSettings::new(50, 2000, 6, 100);
    let hash = |settings| FlyHash::new(settings).unwrap_err();
    let memory = |settings| ReadOut::new(settings, &good).unwrap_err();
    let competition = Competition::PerBlock;
    let shifted = HabituationSettings {
        shift: 1,
        ..HabituationSettings::default()
    };
    let refusals = [
        (
            hash(HashSettings {
                winners: 2001,
                ..good
            }),
            "`winners` is 2001, but must be from 1 to 2000",
        ),
        (
            hash(HashSettings { fan_in: 51, ..good }),
            "`fan_in` is 51, but must be from 1 to 50",
        ),
        (hash(HashSettings { cells: 0, ..good }), "`cells`"),
        (
            hash(HashSettings {
                inputs: usize::MAX,
                ..good
            }),
            "`inputs`",
        ),
        (
            hash(HashSettings {
                winners: 64,
                competition,
                ..good
            }),
            "a multiple of `winners`",
        ),
        (memory(ReadOutSettings::associative(0)), "`classes`"),
        (memory(ReadOutSettings::count(Summary::Rank(100))), "`rank`"),
        (memory(ReadOutSettings::regression(13)), "`slowdown`"),
        (
            memory(ReadOutSettings {
                weight_bits: 17,
                ..ReadOutSettings::associative(2)
            }),
            "`weight_bits`",
        ),
        (Habituation::new(shifted, 50).unwrap_err(), "`shift`"),
        (
            FlyHash::new(good).unwrap().tag(&[0; 49]).unwrap_err(),
            "expected 50 inputs, found 49",
        ),
    ];
    for (error, words) in refusals {
        assert!(error.to_string().contains(words), "{error}");
    }
    for fraction in [-0.1, 1.01, 1e-9, f64::NAN, f64::INFINITY] {
        assert_eq!(Rate::new(fraction), Err(Error::NotARate));
    }
}

#[test]
fn a_refused_lesson_or_load_changes_nothing() {
    let hash = FlyHash::new(HashSettings::new(8, 40, 2, 4)).unwrap();
    let habituation = Habituation::new(HabituationSettings::default(), 8).unwrap();
    let memory = read_out(ReadOutSettings::associative(3), 40, 4);
    let mut fly = Fly::new(Some(habituation), hash.clone(), Some(memory)).unwrap();
    let before = fly.clone();
    assert!(fly.learn(&[200; 8], 3).is_err() && fly.learn(&[200; 7], 0).is_err());
    let memory = fly.read_out_mut().unwrap();
    assert!(memory.load(39, &[1; 6]).is_err() && memory.load(0, &[1, 1, 16]).is_err());
    assert!(memory.learn(&Tag::from_iter([0, 1, 2, 40]), 0).is_err());
    assert!(memory.grow(2).is_err());
    assert!(
        fly.habituation_mut()
            .unwrap()
            .load(0, &[1, 1 << 24])
            .is_err()
    );
    assert_eq!(fly, before);
    assert!(
        Fly::new(
            None,
            hash,
            Some(read_out(ReadOutSettings::associative(3), 41, 4))
        )
        .is_err()
    );
}

#[test]
fn habituation_follows_the_floating_point_rule() {
    let mut generator = Generator::new(3);
    for (reading_bytes, shift) in [(1, 0), (2, 8), (2, 3)] {
        let settings = HabituationSettings {
            reading_bytes,
            shift,
            ..Default::default()
        };
        let (mut stage, mut level) = (Habituation::new(settings, 1).unwrap(), 0.0);
        for _ in 0..2000 {
            let reading = generator.below(1 << (8 * reading_bytes));
            let passed = stage
                .adapt(&reading.to_le_bytes()[..reading_bytes])
                .unwrap();
            let excess = (reading as f64 - level).max(0.0);
            level += settings.rate.get() * excess - settings.recovery.get() * level;
            let expected = (excess / f64::from(1 << shift)).min(255.0);
            assert!((f64::from(passed[0]) - expected).abs() < 1.25);
        }
    }
}

#[test]
fn habituation_stays_in_range_at_the_extremes() {
    let mut generator = Generator::new(4);
    for [rate, recovery] in [
        [Rate::ONE, Rate::ZERO],
        [Rate::ONE; 2],
        [rate(0.9), rate(0.9)],
    ] {
        let settings = HabituationSettings {
            rate,
            recovery,
            reading_bytes: 2,
            shift: 8,
        };
        let mut stage = Habituation::new(settings, 1).unwrap();
        stage.load(0, &[u32::MAX]).unwrap();
        for _ in 0..200 {
            let before = stage.levels()[0];
            let reading = [0, u16::MAX][generator.below(2)];
            stage.adapt(&reading.to_le_bytes()).unwrap();
            let whole = i64::from(before >> 16);
            let gain = i64::from(rate.steps()) * (i64::from(reading) - whole).max(0);
            let exact = i64::from(before) + gain - i64::from(recovery.steps()) * whole;
            assert_eq!(i64::from(stage.levels()[0]), exact);
        }
    }
}

#[test]
fn every_rule_follows_its_floating_point_formula() {
    type Formula = fn(f64, bool, f64) -> f64;
    let decaying = Rule::Associative {
        classes: 1,
        step: 9000,
        decay: rate(0.125),
    };
    let rules: [(ReadOutSettings, f64, Formula); 5] = [
        (
            ReadOutSettings::novelty(rate(0.25), 700),
            65_535.0,
            |w, won, _| if won { w / 4.0 } else { w + 700.0 },
        ),
        (
            ReadOutSettings::one_two_three_many(),
            65_535.0,
            |w, won, _| if won { w * 0.44 } else { w },
        ),
        (ReadOutSettings::count(Summary::Mean), 0.0, |w, won, _| {
            w + f64::from(won)
        }),
        (
            ReadOutSettings {
                weight_bits: 15,
                rule: decaying,
            },
            0.0,
            |w, won, _| 0.875 * w + 9000.0 * f64::from(won),
        ),
        (ReadOutSettings::regression(1), 32_768.0, |w, won, error| {
            w + f64::from(won) * error / 16.0
        }),
    ];
    let mut generator = Generator::new(5);
    for (settings, blank, formula) in rules {
        let mut memory = read_out(settings, 20, 6);
        assert_eq!(f64::from(memory.weights()[0]), blank);
        for _ in 0..300 {
            let tag = random_tag(20, 6, &mut generator);
            let target = generator.below(settings.max_target() + 1);
            let before = Vec::from_iter(memory.weights().iter().map(|&w| f64::from(w)));
            let sum: f64 = tag.cells().iter().map(|&cell| before[cell as usize]).sum();
            assert_eq!(memory.learn(&tag, target).unwrap(), [sum as u32]);
            for (cell, &weight) in (0..).zip(memory.weights()) {
                let won = tag.cells().contains(&cell);
                let exact = formula(before[cell as usize], won, 6.0 * target as f64 - sum);
                let exact = exact.clamp(0.0, settings.full().into());
                assert!((f64::from(weight) - exact).abs() < 0.7, "{settings:?}");
            }
        }
    }
}

#[test]
fn a_rank_is_a_place_among_the_sorted_weights() {
    for (rank, weight) in [2, 5, 5, 9].into_iter().enumerate() {
        let mut sketch = read_out(ReadOutSettings::count(Summary::Rank(rank)), 5, 4);
        sketch.load(0, &[5, 0, 9, 2, 5]).unwrap();
        assert_eq!(
            sketch.scores(&Tag::from_iter([0, 2, 3, 4])).unwrap(),
            [weight]
        );
        assert_eq!(sketch.value(weight), f64::from(weight));
    }
}

#[test]
fn classes_may_come_in_any_order_and_be_added_later() {
    let mut generator = Generator::new(6);
    let mut lessons =
        Vec::from_iter((0..600).map(|n| (random_tag(30, 4, &mut generator), n / 150)));
    let mut in_order = read_out(ReadOutSettings::associative(1), 30, 4);
    for (tag, class) in &lessons {
        in_order.grow(class + 1).unwrap();
        in_order.learn(tag, *class).unwrap();
    }
    generator.shuffle(&mut lessons);
    let mut shuffled = read_out(ReadOutSettings::associative(4), 30, 4);
    for (tag, class) in &lessons {
        shuffled.learn(tag, *class).unwrap();
    }
    assert_eq!(in_order, shuffled);
    assert!(shuffled.weights().contains(&15) && shuffled.weights().iter().any(|&w| w < 15));
}

#[test]
fn the_perceptron_forgets_the_hadamard_classes_and_the_fly_does_not() {
    let row =
        |class: usize| Vec::from_iter((0..32).map(|at| ((class + 1) & at).count_ones() as u8 % 2));
    let hash = FlyHash::new(HashSettings::new(32, 1000, 4, 50)).unwrap();
    let memory = ReadOut::new(ReadOutSettings::associative(31), hash.settings()).unwrap();
    let mut fly = Fly::new(None, hash, Some(memory)).unwrap();
    let mut perceptron = Perceptron::new(32, 31).unwrap();
    for class in 0..31 {
        fly.learn(&row(class), class).unwrap();
        while perceptron.learn(&row(class), class).unwrap() != class {}
    }
    assert!((0..31).all(|class| fly.query(&row(class)).unwrap().label() == class));
    let kept = (0..31).filter(|&class| perceptron.classify(&row(class)).unwrap() == class);
    assert!(kept.count() < 16);
}

#[test]
fn the_index_equals_a_plain_search() {
    let mut generator = Generator::new(7);
    let tags = Vec::from_iter((0..200).map(|_| random_tag(60, 5, &mut generator)));
    let index = TagIndex::from_iter(&tags);
    for top in [0, 1, 17, 200, 500] {
        let query = random_tag(60, 5, &mut generator);
        let shared = |tag: &Tag| {
            tag.cells()
                .iter()
                .filter(|cell| query.cells().contains(cell))
                .count()
        };
        let overlaps = tags.iter().map(shared).enumerate();
        let mut plain = Vec::from_iter(overlaps.map(|(item, overlap)| Neighbour { item, overlap }));
        plain.sort_by_key(|found| (usize::MAX - found.overlap, found.item));
        plain.truncate(top);
        assert_eq!(index.search(&query, top), plain);
    }
    assert_eq!(TagIndex::default().search(&tags[0], 3), []);
}

#[test]
fn learned_cells_settle_on_the_mean_direction_of_their_samples() {
    let mut generator = Generator::new(8);
    let centres = Vec::from_iter((0..6).map(|_| bytes(40, 200, &mut generator)));
    let noisy =
        |n: usize| Vec::from_iter(centres[n % 6].iter().map(|x| x + generator.below(50) as u8));
    let samples = Vec::from_iter((0..120).map(noisy));
    let learned = LearnedCells::train(&samples, 4, 1, 1).unwrap();
    let unit = |vector: Vec<f64>| {
        let length = vector.iter().map(|x| x * x).sum::<f64>().sqrt();
        Vec::from_iter(vector.iter().map(|x| x / length))
    };
    let mut totals = vec![vec![0.0; 40]; 4];
    for sample in &samples {
        let centred = sample
            .iter()
            .zip(learned.mean())
            .map(|(&x, &mean)| f64::from(x) - f64::from(mean));
        let total = &mut totals[learned.tag(sample).unwrap().cells()[0] as usize];
        total
            .iter_mut()
            .zip(unit(centred.collect()))
            .for_each(|(total, x)| *total += x);
    }
    let directions = totals.into_iter().flat_map(unit);
    assert!(
        directions
            .zip(learned.weights())
            .all(|(x, &w)| (8192.0 * x - f64::from(w)).abs() < 0.51)
    );

    let restored = LearnedCells::new(learned.mean().to_vec(), learned.weights().to_vec(), 1);
    assert_eq!(restored.unwrap(), learned);
    assert!(LearnedCells::train(&[[7; 3]; 2], 5, 2, 0).is_ok());
}

#[test]
fn a_batch_equals_its_samples_one_by_one_or_changes_nothing() {
    let mut generator = Generator::new(9);
    let hash = FlyHash::new(HashSettings::new(12, 200, 4, 10)).unwrap();
    let habituation = Habituation::new(HabituationSettings::default(), 12).unwrap();
    let classes = read_out(ReadOutSettings::associative(3), 200, 10);
    let mut single = Fly::new(Some(habituation), hash, Some(classes)).unwrap();
    let mut batched = single.clone();
    let samples = Vec::from_iter((0..50).map(|_| bytes(12, 256, &mut generator)));
    let targets = Vec::from_iter((0..50).map(|_| generator.below(3)));

    assert!(batched.learn_batch(&samples[..2], &[0, 3]).is_err());
    let lessons = samples.iter().zip(&targets);
    let answers =
        Vec::from_iter(lessons.map(|(sample, &target)| single.learn(sample, target).unwrap()));
    assert_eq!(batched.learn_batch(&samples, &targets).unwrap(), answers);
    assert_eq!(batched, single);
    let answers = Vec::from_iter(samples.iter().map(|sample| single.query(sample).unwrap()));
    assert_eq!(batched.query_batch(&samples).unwrap(), answers);
}

#[test]
fn many_cells_have_the_winners_of_a_plain_sort() {
    let mut generator = Generator::new(10);
    for round in 0..60 {
        let cells = 500 + generator.below(5000);
        let winners = 1 + generator.below([10, 300, cells][round % 3]);
        let hash = FlyHash::new(HashSettings::new(40, cells, 5, winners)).unwrap();
        let sample = bytes(40, [1, 2, 5, 256][round % 4], &mut generator);
        let (sums, mut ranked) = (
            centred_sums(&hash, &sample),
            Vec::from_iter(0..cells as u32),
        );
        ranked.sort_by_key(|&cell| -sums[cell as usize]);
        assert_eq!(
            hash.tag(&sample).unwrap(),
            ranked.into_iter().take(winners).collect()
        );
    }
}
