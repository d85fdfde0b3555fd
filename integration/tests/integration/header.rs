//! C programs use each engine's header, and must print what the golden model gives.

use kenyon_golden::classifier::{
    Answer, Classifier, Encoder, Encoding, Learning, LevelCode, Ngram, Record,
};
use kenyon_golden::fly::{
    Fly, FlyHash, Habituation, HabituationSettings, HashSettings, Rate, ReadOut, ReadOutSettings,
};
use kenyon_golden::phasor::{Codebook, PhaseBits, PhasorResonator, PhasorSettings, Polar};
use kenyon_golden::resonator::product;
use kenyon_golden::{
    Dim, Distance, Factorization, Generator, Resonator, Selection, Settings, random_codebooks,
};
use kenyon_rtl::{ClassifierEngine, Engine, FlyEngine, Hardware, PhasorEngine, ResonatorEngine};

use crate::bench::{Bench, bits, search, shown, stream_of};

fn results(engine: &dyn Engine, program: &str, flags: &str, inputs: &[Vec<u8>]) -> Vec<String> {
    let bench = Bench::new(engine, None);
    bench.compile(program, flags, inputs);
    bench.converse(engine)
}

fn samples(bytes: usize) -> Vec<Vec<u8>> {
    let mut generator = Generator::new(5);
    let mut sample = || Vec::from_iter((0..bytes).map(|_| generator.next_u64() as u8));
    Vec::from_iter((0..20).map(|_| sample()))
}

fn factorization(answer: Factorization) -> [String; 2] {
    let summary = [answer.solved.into(), answer.sweeps, answer.distance.get()];
    [
        shown("summary", &summary),
        shown("factors", &answer.factors),
    ]
}

#[test]
fn search_by_rank_and_by_threshold() {
    for (selection, stream_bits) in [
        (Selection::top(3), 8),
        (Selection::within(Distance::new(37)), 128),
    ] {
        let (engine, inputs, expected) = search(selection, stream_bits);
        assert_eq!(results(&engine, "search", "", &inputs), expected);
    }
}

#[test]
fn binary_resonator() {
    let codebooks = random_codebooks(Dim::new(203).unwrap(), &[5, 9, 7], 1).unwrap();
    let mut generator = Generator::new(2);
    let inputs = [[0, 8, 3], [4, 1, 6]]
        .map(|factors| product(&codebooks, &factors).with_flips(9, &mut generator));
    let settings = Settings::derive(&codebooks).unwrap();
    let golden = Resonator::new(codebooks, settings).unwrap();
    let expected = inputs
        .each_ref()
        .map(|input| factorization(golden.factorize(input).unwrap()));
    let engine = ResonatorEngine::new(golden, &stream_of(16)).unwrap();
    let inputs = inputs.each_ref().map(bits);
    assert_eq!(
        results(&engine, "resonator", "", &inputs),
        expected.concat()
    );
}

#[test]
fn phasor_resonator_in_slots_of_several_widths() {
    for (phase_bits, magnitude_bits) in [(2, 0), (3, 2), (7, 3)] {
        let (dim, mut generator) = (Dim::new(101).unwrap(), Generator::new(2));
        let phase = PhaseBits::new(phase_bits).unwrap();
        let codebooks =
            [5, 6].map(|size| Codebook::random(dim, phase, size, &mut generator).unwrap());
        let mut settings = PhasorSettings::derive(&codebooks, magnitude_bits).unwrap();
        settings.rule.max_sweeps = 9;
        let golden = PhasorResonator::new(codebooks.into(), settings).unwrap();
        let (mut inputs, mut expected) = (Vec::new(), Vec::new());
        for factors in [[1, 5], [4, 2]] {
            let phasors = golden.product(&factors).unwrap();
            let input =
                Polar::new(phasors, magnitude_bits, |_| generator.next_u64() as u8).unwrap();
            let first = golden.factorize(&input).unwrap();
            let resumed = golden.resume(&input, &first.factors).unwrap();
            let advanced = golden.advance(&input, &[0, 0]).unwrap();
            expected.extend([first, resumed, advanced].map(factorization));
            inputs.push([input.phasors().phases(), input.magnitudes()].concat());
        }
        let engine = PhasorEngine::new(golden, &stream_of(32)).unwrap();
        assert_eq!(
            results(&engine, "resonator", "", &inputs),
            expected.concat()
        );
    }
}

#[test]
fn classifier_of_rows_and_of_texts() {
    let record = Encoding::Record(Record {
        features: 11,
        code: LevelCode::Level,
    });
    let text = Encoding::Ngram(Ngram {
        n: 2,
        max_length: 11,
        blur: 0,
    });
    for (encoding, flags) in [(record, ""), (text, "-DTEXT")] {
        let dim = Dim::new(300).unwrap();
        let rule = Learning {
            counter_bits: 8,
            ..Learning::new(dim, 1)
        };
        let untrained =
            Classifier::untrained(Encoder::new(dim, 1, encoding).unwrap(), 3, 1).unwrap();
        let mut golden = untrained.with_learning(3, rule).unwrap();
        let hardware = Hardware {
            word_bits: Some(8),
            ..stream_of(64)
        };
        let engine = ClassifierEngine::new(golden.clone(), &hardware).unwrap();

        let (inputs, mut expected) = (samples(11), Vec::new());
        let words = |answer: Option<Answer>| {
            answer.map_or([u32::MAX, 0], |it| [it.label as u32, it.margin])
        };
        for (row, input) in inputs.iter().enumerate() {
            let sample = &input[..if encoding == text { 1 + row % 11 } else { 11 }];
            let [label, margin] = words(golden.classify(sample).unwrap());
            let rounds = golden.learn(sample, row % 3).unwrap().rounds as u32;
            expected.push(shown("lesson", &[label, margin, label, margin, rounds]));
        }
        let classes = golden.classes();
        let (counters, _) = classes.counters[2 * dim.get()..][..8].as_chunks();
        let counters = Vec::from_iter(counters.iter().copied().map(u32::from_le_bytes));
        expected.extend([
            shown("age", &classes.ages[2..]),
            shown("counters", &counters),
        ]);
        assert_eq!(results(&engine, "classifier", flags, &inputs), expected);
    }
}

#[test]
fn fly_with_both_kinds_of_state() {
    let hash = HashSettings::new(13, 90, 3, 7);
    let rate = Rate::new(0.25).unwrap();
    let habituation = HabituationSettings {
        rate,
        recovery: rate,
        reading_bytes: 1,
        shift: 0,
    };
    let mut golden = Fly::new(
        Some(Habituation::new(habituation, 13).unwrap()),
        FlyHash::new(hash).unwrap(),
        Some(ReadOut::new(ReadOutSettings::associative(3), &hash).unwrap()),
    )
    .unwrap();
    let engine = FlyEngine::new(golden.clone(), &stream_of(16)).unwrap();

    let (inputs, mut expected) = (samples(13), Vec::new());
    for (row, sample) in inputs.iter().enumerate() {
        let before = golden.learn(sample, row % 3).unwrap();
        let after = golden.query(sample).unwrap();
        expected.extend([
            shown("before", &before.scores),
            shown("tag", golden.tag(sample).unwrap().cells()),
            shown("label", &[after.label()]),
            shown("after", &after.scores),
        ]);
    }
    let level = golden.habituation().unwrap().levels()[1];
    expected.push(shown("state", &[0x12345678, level, 77]));
    assert_eq!(results(&engine, "fly", "", &inputs), expected);
}
