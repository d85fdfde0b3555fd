use kenyon_golden::classifier::{
    Classes, Classifier, Curve, Encoder, Encoding, Learning, LevelCode, Ngram, Projection, Record,
};
use kenyon_golden::{Dim, Generator};
use kenyon_rtl::{ClassifierEngine, Engine, Hardware, ask};
use kenyon_sim::StreamDriver;

use crate::icarus::agrees_in_icarus;
use crate::{succeeds, verify, verilator};

/// `count` random classes, of which the second is not taught and the last two are equal.
pub fn classifier(dim: usize, encoding: Encoding, count: usize, bits: u8) -> Classifier {
    let mut generator = Generator::new(9);
    let mut levels = |length| Vec::from_iter((0..length).map(|_| generator.below(1 << bits) as u8));
    let mut counters = levels(count * dim);
    counters.copy_within(
        count.saturating_sub(2) * dim..(count - 1) * dim,
        (count - 1) * dim,
    );
    let ages = (0..count)
        .map(|class| if class == 1 { 0 } else { Classes::MATURE })
        .collect();
    let classes = Classes {
        bits,
        learning: None,
        ages,
        counters,
        blank: levels(dim),
    };
    Classifier::new(
        Encoder::new(Dim::new(dim).unwrap(), 4, encoding).unwrap(),
        classes,
    )
    .unwrap()
}

pub fn engine(classifier: Classifier, word_bits: usize, stream_bits: usize) -> ClassifierEngine {
    let hardware = Hardware {
        word_bits: Some(word_bits),
        stream_bits: Some(stream_bits),
        ..Hardware::default()
    };
    ClassifierEngine::new(classifier, &hardware).unwrap()
}

pub fn learning(classifier: Classifier, capacity: usize, counter_bits: u8) -> Classifier {
    let rule = Learning {
        counter_bits,
        ..Learning::new(classifier.dim(), classifier.classes().bits)
    };
    classifier.with_learning(capacity, rule).unwrap()
}

fn record(features: usize, code: LevelCode) -> Encoding {
    Encoding::Record(Record { features, code })
}

fn periodic() -> Encoding {
    let (taps, stride, curve, gain, period) = (5, 4, Curve::Root, 181, Some(512));
    Encoding::Projection(Projection {
        taps,
        stride,
        curve,
        gain,
        period,
        ..Projection::sign(11, 90)
    })
}

#[test]
fn sign_projection_with_more_taps_than_features() {
    let encoding = Encoding::Projection(Projection {
        taps: 8,
        ..Projection::sign(3, 0)
    });
    verify(&engine(classifier(128, encoding, 5, 1), 64, 64));
}

#[test]
fn periodic_projection_of_windows() {
    verify(&engine(classifier(300, periodic(), 6, 3), 16, 32));
}

#[test]
fn records_of_every_code() {
    verify(&engine(
        classifier(270, record(6, LevelCode::Level), 4, 2),
        32,
        16,
    ));
    verify(&engine(
        classifier(256, record(1, LevelCode::Thermometer), 4, 4),
        8,
        8,
    ));
    verify(&engine(
        classifier(257, record(9, LevelCode::Circular), 4, 1),
        32,
        32,
    ));
}

#[test]
fn text_of_any_length() {
    let encoding = Encoding::Ngram(Ngram {
        n: 4,
        max_length: 22,
        blur: 0,
    });
    let engine = engine(classifier(130, encoding, 4, 2), 8, 32);
    verify(&engine);
    agrees_in_icarus(&engine);
}

#[test]
fn learning_signals_with_narrow_counters() {
    let encoding = Encoding::Ngram(Ngram {
        n: 2,
        max_length: 8,
        blur: 3,
    });
    verify(&engine(
        learning(classifier(275, encoding, 3, 2), 4, 6),
        16,
        8,
    ));
}

#[test]
fn one_untaught_class_in_one_word() {
    let encoder = Encoder::new(Dim::new(5).unwrap(), 1, record(2, LevelCode::Level)).unwrap();
    verify(&engine(
        learning(Classifier::untrained(encoder, 1, 1).unwrap(), 1, 5),
        8,
        32,
    ));
}

#[test]
fn what_is_learned_on_chip_reads_back_as_the_golden_state() {
    let mut golden = learning(classifier(100, periodic(), 3, 4), 5, 8);
    let engine = engine(golden.clone(), 8, 32);
    verify(&engine);
    agrees_in_icarus(&engine);

    let mut generator = Generator::new(2);
    let labels: Vec<_> = (0..400).map(|_| generator.below(5)).collect();
    let near = |label: usize, generator: &mut Generator| {
        [(); 11].map(|()| (40 * label + generator.below(90)) as u8)
    };
    let samples: Vec<_> = labels
        .iter()
        .map(|&label| near(label, &mut generator))
        .collect();
    let mut driver =
        StreamDriver::new(&engine, &succeeds(verilator().compile_engine(&engine)), 1).unwrap();
    let mut send =
        |requests: Vec<_>| ask(&mut driver, engine.protocol(), &requests, &mut || {}).unwrap();

    let replies = send(engine.learn_requests(&samples, &labels).unwrap());
    for ((sample, &label), reply) in samples.iter().zip(&labels).zip(replies) {
        assert_eq!(
            engine.answer(&reply).unwrap(),
            golden.learn(sample, label).unwrap().answer
        );
    }
    assert_eq!(
        &engine.classes(&send(engine.read_requests())).unwrap(),
        golden.classes()
    );
    assert!(
        [0, u8::MAX]
            .iter()
            .all(|end| golden.classes().counters.contains(end))
    );
}
