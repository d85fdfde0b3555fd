use kenyon_golden::Generator;
use kenyon_golden::fly::{
    Competition, Fly, FlyHash, Habituation, HabituationSettings, HashSettings, Rate, ReadOut,
    ReadOutSettings, Rule, Summary,
};
use kenyon_rtl::{Engine, Error, FlyEngine, Hardware, Request, Schedule, ask};
use kenyon_sim::{Sources, StreamDriver};

use crate::icarus::agrees_in_icarus_on;
use crate::{succeeds, verify, verilator};

pub fn fly(
    habituation: Option<HabituationSettings>,
    [inputs, cells, fan_in, winners]: [usize; 4],
    competition: Competition,
    read_out: Option<(usize, Rule)>,
) -> Fly {
    let hash = HashSettings {
        competition,
        seed: 7,
        ..HashSettings::new(inputs, cells, fan_in, winners)
    };
    let read_out = read_out.map(|(weight_bits, rule)| ReadOutSettings { weight_bits, rule });
    Fly::new(
        habituation.map(|settings| Habituation::new(settings, inputs).unwrap()),
        FlyHash::new(hash).unwrap(),
        read_out.map(|settings| ReadOut::new(settings, &hash).unwrap()),
    )
    .unwrap()
}

pub fn engine(fly: Fly, lanes: usize, stream_bits: usize) -> FlyEngine {
    let hardware = Hardware {
        lanes: Some(lanes),
        stream_bits: Some(stream_bits),
        ..Hardware::default()
    };
    FlyEngine::new(fly, &hardware).unwrap()
}

fn rate(fraction: f64) -> Rate {
    Rate::new(fraction).unwrap()
}

fn associative(classes: usize, step: u16, decay: f64) -> Rule {
    Rule::Associative {
        classes,
        step,
        decay: rate(decay),
    }
}

/// Verifies the engine in Verilator, and the start of its corners in Icarus.
fn verify_in_both(engine: &FlyEngine) {
    verify(engine);
    let corners = engine.stimulus(&mut Generator::new(1)).corners;
    agrees_in_icarus_on(engine, &corners[..corners.len().min(30)]);
}

#[test]
fn one_input_one_cell_and_nothing_to_learn() {
    let fly = fly(None, [1, 1, 1, 1], Competition::Overall, None);
    verify_in_both(&engine(fly, 16, 64));
}

#[test]
fn many_classes_in_banks_with_the_ring_in_registers() {
    let read_out = Some((3, associative(121, 2, 0.0)));
    let fly = fly(None, [38, 283, 5, 9], Competition::Overall, read_out);
    verify_in_both(&engine(fly, 16, 32));
}

#[test]
fn ranked_novelty_that_recovers_by_blocks_of_wide_readings() {
    let habituation = HabituationSettings {
        rate: rate(0.3),
        recovery: rate(0.11),
        reading_bytes: 2,
        shift: 5,
    };
    let rule = Rule::Novelty {
        keep: rate(0.44),
        recovery: 900,
        summary: Summary::Rank(2),
    };
    let sizes = [19, 84, 1, 7];
    let fly = fly(
        Some(habituation),
        sizes,
        Competition::PerBlock,
        Some((16, rule)),
    );
    verify_in_both(&engine(fly, 16, 8));
}

#[test]
fn regression_on_cells_that_sum_most_inputs() {
    let read_out = Some((9, Rule::Regression { slowdown: 0 }));
    let fly = fly(None, [70, 75, 66, 16], Competition::Overall, read_out);
    verify_in_both(&engine(fly, 32, 16));
}

#[test]
fn counting_where_every_cell_wins() {
    let summary = Summary::Mean;
    let read_out = Some((5, Rule::Count { summary }));
    let fly = fly(None, [8, 13, 3, 13], Competition::PerBlock, read_out);
    verify_in_both(&engine(fly, 2, 32));
}

/// A chip, and the golden model that it must follow.
struct Pair<'e> {
    engine: &'e FlyEngine,
    driver: StreamDriver,
    golden: Fly,
}

impl Pair<'_> {
    fn send(&mut self, requests: &[Request]) -> Vec<Vec<u32>> {
        ask(
            &mut self.driver,
            self.engine.protocol(),
            requests,
            &mut || {},
        )
        .unwrap()
    }

    /// Hashes, queries and learns `samples`, each lesson twice in a row, back to back.
    fn work_through(&mut self, samples: &[[u8; 11]], targets: &[usize]) -> usize {
        let engine = self.engine;
        let mut requests = Vec::new();
        for (sample, &target) in samples.iter().zip(targets) {
            requests.extend(engine.hash_requests(&[sample]).unwrap());
            requests.extend(engine.learn_requests(&[sample; 2], &[target; 2]).unwrap());
            requests.extend(engine.query_requests(&[sample]).unwrap());
        }
        let replies = self.send(&requests);
        for ((sample, &target), replies) in samples.iter().zip(targets).zip(replies.chunks(4)) {
            assert_eq!(
                engine.tag(&replies[0]).unwrap(),
                self.golden.tag(sample).unwrap()
            );
            let answers = [
                self.golden.learn(sample, target),
                self.golden.learn(sample, target),
                self.golden.query(sample),
            ];
            for (reply, answer) in replies[1..].iter().zip(answers.map(Result::unwrap)) {
                assert_eq!(reply[0] as usize, answer.label());
                assert_eq!(engine.scores(reply).unwrap(), answer.scores);
            }
        }
        requests.len()
    }

    fn compare_state(&mut self) -> usize {
        let bodies = self.send(&self.engine.read_requests());
        assert_eq!(self.engine.state(&bodies).unwrap(), self.golden);
        bodies.len()
    }

    fn load(&mut self, state: Fly) -> usize {
        self.golden = state;
        self.send(&self.engine.load_requests(&self.golden).unwrap())
            .len()
    }
}

#[test]
fn ten_thousand_mixed_requests_follow_the_golden_model() {
    let habituation = Some(HabituationSettings::default());
    let read_out = Some((4, associative(3, 5, 0.1)));
    let golden = fly(habituation, [11, 45, 4, 6], Competition::Overall, read_out);
    let engine = &engine(golden.clone(), 4, 32);
    verify_in_both(engine);

    let compiled = succeeds(verilator().compile_engine(engine));
    let mut driver = StreamDriver::new(engine, &compiled, 1).unwrap();
    driver.set_stalls(true);
    let mut history = vec![golden.clone()];
    let mut pair = Pair {
        engine,
        driver,
        golden,
    };
    let (mut generator, mut sent) = (Generator::new(2), 0);
    while sent < 10_000 {
        let samples = [(); 40].map(|()| [(); 11].map(|()| generator.next_u64() as u8));
        sent += pair.work_through(&samples, &[(); 40].map(|()| generator.below(3)));
        let weights = pair.golden.read_out().unwrap().weights();
        assert!(weights.contains(&15), "no weight saturated");
        // What is learned outlasts a reset.
        pair.driver.reset();
        sent += pair.compare_state();
        history.push(pair.golden.clone());
        sent += pair.load(history[generator.below(history.len())].clone());
    }
}

#[test]
fn designs_at_the_limits_of_their_settings_are_lint_clean() {
    let habituation = |rate, recovery, shift| {
        Some(HabituationSettings {
            rate,
            recovery,
            reading_bytes: 2,
            shift,
        })
    };
    let forgetful = Rule::Novelty {
        keep: Rate::ZERO,
        recovery: 0,
        summary: Summary::Rank(0),
    };
    let regression = Rule::Regression { slowdown: 12 };
    for (habituation, sizes, read_out) in [
        (
            habituation(Rate::ZERO, Rate::ONE, 0),
            [1, 1, 1, 1],
            Some((1, forgetful)),
        ),
        (habituation(Rate::ONE, Rate::ZERO, 8), [2, 2, 2, 1], None),
        (None, [64, 64, 64, 64], Some((16, regression))),
        (None, [3, 1, 2, 1], Some((1, associative(4096, 1, 1.0)))),
    ] {
        for competition in [Competition::Overall, Competition::PerBlock] {
            let engine = engine(fly(habituation, sizes, competition, read_out), 32, 1024);
            succeeds(verilator().lint(&Sources::new(&engine.module(), engine.prefix())));
        }
    }
}

#[test]
fn the_flys_own_size_learns_in_the_time_that_it_hashes() {
    let read_out = Some((4, associative(10, 1, 0.0)));
    let fly = fly(None, [50, 2000, 6, 100], Competition::Overall, read_out);
    let engine = FlyEngine::new(fly, &Hardware::default()).unwrap();
    let each = |request: Vec<Request>| {
        let cycles = |count| Schedule::cycles_of(&engine, &[], &vec![request[0].clone(); count]);
        cycles(3) - cycles(2)
    };
    assert_eq!(
        each(engine.learn_requests(&[[0; 50]], &[9]).unwrap()),
        each(engine.hash_requests(&[[0; 50]]).unwrap())
    );
}

#[test]
fn the_host_refuses_what_does_not_suit_the_design() {
    let of_classes = |classes| {
        let read_out = Some((4, associative(classes, 1, 0.0)));
        fly(None, [4, 9, 2, 3], Competition::Overall, read_out)
    };
    let engine = engine(of_classes(2), 1, 32);
    assert_eq!(
        engine.load_requests(&of_classes(3)),
        Err(Error::ForeignState)
    );
    assert!(engine.query_requests(&[[0; 5]]).is_err());
    assert!(engine.learn_requests(&[[0; 4]], &[]).is_err());
    for body in [&[0, 1][..], &[0, 2, 1], &[0, 1, 9]] {
        assert_eq!(engine.tag(body), Err(Error::MalformedReply));
    }
    assert_eq!(engine.scores(&[0, 1]), Err(Error::MalformedReply));
    assert_eq!(engine.state(&[vec![0]]), Err(Error::MalformedReply));

    let hardware = Hardware {
        lanes: Some(64),
        ..Hardware::default()
    };
    let error = FlyEngine::new(of_classes(2), &hardware).unwrap_err();
    assert!(error.to_string().contains("`lanes`"), "{error}");
}
