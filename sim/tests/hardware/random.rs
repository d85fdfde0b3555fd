//! Designs that nobody chose: odd dimensions, single items, and every way to fold.

use std::ops::RangeInclusive;

use kenyon_golden::classifier::{Curve, Encoding, LevelCode, Ngram, Projection, Record};
use kenyon_golden::fly::{Competition, HabituationSettings, Rate, Rule, Summary};
use kenyon_golden::{Distance, Generator, Selection};
use kenyon_rtl::Engine;

use crate::phasor::Book;
use crate::{classifier, fly, phasor, resonator, search, verify};

type Maker = fn(&mut Dice) -> Box<dyn Engine>;

/// A maker of random designs for each engine.
pub const ENGINES: &[Maker] = &[search, resonator, phasor, classifier, fly];

pub struct Dice(Generator);

impl Dice {
    pub fn new(seed: usize) -> Self {
        Self(Generator::new(seed as u64))
    }

    /// A number in `range`, whose two ends each come at least one time in eight.
    fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        let (low, high) = range.into_inner();
        match self.0.below(8) {
            0 => low,
            1 => high,
            _ => low + self.0.below(high - low + 1),
        }
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len())]
    }

    fn flip(&mut self) -> bool {
        self.one_of(&[false, true])
    }

    fn stream(&mut self) -> usize {
        self.one_of(&[8, 8, 16, 32, 64, 256])
    }

    /// A word of whole beats, from one to more than the vector.
    fn word(&mut self, dim: usize, stream: usize) -> usize {
        stream * self.within(1..=dim.div_ceil(stream))
    }

    fn rate(&mut self) -> Rate {
        let whole = Rate::ONE.steps() as usize;
        Rate::new(self.within(0..=whole) as f64 / whole as f64).unwrap()
    }

    fn rule(&mut self, settings: &mut kenyon_golden::Settings) {
        settings.winners = self.within(1..=9);
        [settings.echo, settings.dead] = [(); 2].map(|()| self.within(0..=63) as u32);
        settings.restart = self.within(1..=5) as u32;
        settings.max_sweeps = self.within(1..=8) as u32;
        settings.seed = self.0.next_u64();
    }
}

fn search(dice: &mut Dice) -> Box<dyn Engine> {
    let (dim, capacity, stream) = (dice.within(1..=200), dice.within(1..=40), dice.stream());
    let threshold = dice
        .flip()
        .then(|| Distance::new(dice.within(0..=dim) as u32));
    let top = (threshold.is_none() || dice.flip()).then(|| dice.within(1..=6));
    let lanes = top.map_or(1, |_| dice.one_of(&[1, 1, 2, 4, 8]));
    let hardware = [dice.word(dim, stream), lanes, dice.within(1..=3), stream];
    Box::new(search::engine(
        dim,
        dice.within(0..=capacity),
        capacity,
        Selection { top, threshold },
        hardware,
    ))
}

fn resonator(dice: &mut Dice) -> Box<dyn Engine> {
    let (dim, stream) = (dice.within(1..=130), dice.stream());
    let sizes = Vec::from_iter((0..dice.within(2..=6)).map(|_| dice.within(1..=12)));
    let hardware = [dice.word(dim, stream), dice.one_of(&[1, 1, 2, 4]), stream];
    Box::new(resonator::engine(dim, &sizes, hardware, |settings| {
        dice.rule(settings)
    }))
}

fn phasor(dice: &mut Dice) -> Box<dyn Engine> {
    let books =
        Vec::from_iter(
            (0..dice.within(2..=6)).map(|_| match (dice.flip(), dice.within(1..=12)) {
                (true, size) => Book::Stored(size),
                (false, period) => Book::Powers(period as u32),
            }),
        );
    let (widths, hardware) = (
        [dice.within(2..=8), dice.within(0..=4)],
        [dice.one_of(&[1, 2, 4, 8]), dice.stream()],
    );
    Box::new(phasor::engine(
        dice.within(1..=40),
        &books,
        widths,
        hardware,
        |settings| {
            dice.rule(&mut settings.rule);
            settings.patience = dice.within(0..=3) as u32;
        },
    ))
}

fn classifier(dice: &mut Dice) -> Box<dyn Engine> {
    let features = dice.within(1..=20);
    let encoding = match dice.within(0..=2) {
        0 => Encoding::Projection(Projection {
            taps: dice.within(1..=24),
            stride: dice.within(0..=features - 1),
            curve: dice.one_of(&[Curve::Linear, Curve::Root]),
            gain: dice.within(1..=256) as u16,
            period: dice.flip().then(|| 1 << dice.within(7..=24)),
            ..Projection::sign(features, dice.within(0..=255) as u8)
        }),
        1 => {
            let code = dice.one_of(&[
                LevelCode::Level,
                LevelCode::Thermometer,
                LevelCode::Circular,
            ]);
            Encoding::Record(Record { features, code })
        }
        _ => Encoding::Ngram(Ngram {
            n: dice.within(1..=Ngram::MAX_N),
            max_length: features,
            blur: dice.within(0..=7) as u8,
        }),
    };
    let (classes, bits) = (dice.within(1..=6), dice.within(1..=4) as u8);
    let mut model = classifier::classifier(dice.within(1..=200), encoding, classes, bits);
    if dice.flip() {
        model = classifier::learning(
            model,
            classes + dice.within(0..=2),
            dice.within(5..=8) as u8,
        );
    }
    Box::new(classifier::engine(
        model,
        dice.one_of(&[8, 16, 32, 64]),
        dice.stream(),
    ))
}

fn fly(dice: &mut Dice) -> Box<dyn Engine> {
    let habituation = dice.flip().then(|| {
        let reading_bytes = dice.within(1..=2);
        HabituationSettings {
            rate: dice.rate(),
            recovery: dice.rate(),
            reading_bytes,
            shift: dice.within(0..=8 * (reading_bytes - 1)),
        }
    });
    let (inputs, winners) = (dice.within(1..=40), dice.within(1..=9));
    let (competition, cells) = match dice.flip() {
        true => (Competition::Overall, dice.within(winners..=70)),
        false => (Competition::PerBlock, winners * dice.within(1..=8)),
    };
    let sizes = [inputs, cells, dice.within(1..=inputs), winners];

    let (weight_bits, rank) = (dice.within(1..=16), dice.within(0..=winners - 1));
    let (full, summary) = (
        (1 << weight_bits) - 1,
        dice.one_of(&[Summary::Mean, Summary::Rank(rank)]),
    );
    let rules = [
        None,
        Some(Rule::Count { summary }),
        Some(Rule::Novelty {
            keep: dice.rate(),
            recovery: dice.within(0..=full) as u16,
            summary,
        }),
        Some(Rule::Associative {
            classes: dice.within(1..=6),
            step: dice.within(1..=full) as u16,
            decay: dice.rate(),
        }),
        Some(Rule::Regression {
            slowdown: dice.within(0..=12),
        }),
    ];
    let read_out = dice.one_of(&rules).map(|rule| (weight_bits, rule));
    let model = fly::fly(habituation, sizes, competition, read_out);
    Box::new(fly::engine(model, 1 << dice.within(0..=5), dice.stream()))
}

fn check(seeds: std::ops::Range<usize>) {
    let fails = |&seed: &usize| {
        println!("design {seed}");
        std::panic::catch_unwind(|| verify(&*ENGINES[seed % ENGINES.len()](&mut Dice::new(seed))))
            .is_err()
    };
    assert_eq!(
        Vec::from_iter(seeds.filter(fails)),
        [0; 0],
        "these designs fail"
    );
}

#[test]
fn one_of_each_engine() {
    check(1000..1000 + ENGINES.len());
}

#[test]
#[ignore = "takes minutes: make random-designs"]
fn first_hundred() {
    check(0..100);
}

#[test]
#[ignore = "takes minutes: make random-designs"]
fn second_hundred() {
    check(100..200);
}
