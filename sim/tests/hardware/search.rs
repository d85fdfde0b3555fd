use kenyon_golden::{Dim, Distance, Generator, Hypervector, ItemMemory, Selection};
use kenyon_rtl::{Engine, Hardware, Reference, SearchEngine, ask};
use kenyon_sim::{Options, StreamDriver, cosim};

use crate::{succeeds, verify, verilator};

pub fn engine(
    dim: usize,
    preloaded: usize,
    capacity: usize,
    selection: Selection,
    [word, lanes, queries, stream]: [usize; 4],
) -> SearchEngine {
    let items = ItemMemory::random(Dim::new(dim).unwrap(), preloaded, &mut Generator::new(7));
    let hardware = Hardware {
        word_bits: Some(word),
        lanes: Some(lanes),
        queries: Some(queries),
        stream_bits: Some(stream),
        prefix: None,
    };
    SearchEngine::new(items, capacity, selection, &hardware).unwrap()
}

fn top_within(top: usize, threshold: u32) -> Selection {
    Selection {
        top: Some(top),
        threshold: Some(Distance::new(threshold)),
    }
}

#[test]
fn folded_and_preloaded() {
    verify(&engine(200, 37, 37, Selection::top(3), [64, 1, 1, 32]));
}

#[test]
fn written_at_run_time_with_lanes_and_batches_on_a_byte_stream() {
    verify(&engine(77, 0, 21, Selection::top(5), [24, 4, 3, 8]));
}

#[test]
fn partly_preloaded_with_a_threshold_on_a_wide_stream() {
    verify(&engine(64, 5, 16, top_within(2, 28), [64, 2, 2, 128]));
}

#[test]
fn preloaded_items_survive_any_start() {
    let engine = engine(64, 5, 16, top_within(2, 28), [64, 2, 2, 128]);
    let compiled = succeeds(verilator().compile_engine(&engine));
    for seed in 0..40 {
        let options = Options {
            seed,
            ..Options::default()
        };
        let report = cosim(&engine, &compiled, &options, &mut |_, _| {}).unwrap();
        assert_eq!(report.first_mismatches, []);
    }
}

#[test]
fn every_item_within_a_threshold() {
    verify(&engine(
        48,
        0,
        32,
        Selection::within(Distance::new(24)),
        [32, 1, 2, 16],
    ));
}

#[test]
fn one_item_of_one_bit() {
    verify(&engine(1, 0, 1, Selection::top(2), [1, 1, 1, 32]));
    verify(&engine(
        1,
        1,
        1,
        Selection::within(Distance::new(1)),
        [1, 1, 1, 32],
    ));
}

#[test]
fn more_lanes_than_items() {
    verify(&engine(9, 3, 3, Selection::top(8), [9, 4, 1, 32]));
}

#[test]
fn a_word_is_read_every_cycle_in_steady_state() {
    let (items, folds) = (128, 2);
    let report = verify(&engine(128, 0, items, Selection::top(3), [64, 1, 4, 32]));
    let busy = (report.queries * items * folds) as u64;
    assert!(
        (busy..busy + 64).contains(&report.cycles),
        "{} cycles for {busy} words",
        report.cycles
    );
}

#[test]
fn answers_equal_a_plain_search() {
    let engine = engine(77, 0, 21, Selection::top(5), [24, 4, 3, 8]);
    let (dim, mut generator) = (Dim::new(77).unwrap(), Generator::new(5));
    let [items, queries] = [19, 10]
        .map(|count| Vec::from_iter((0..count).map(|_| Hypervector::random(dim, &mut generator))));
    let mut driver =
        StreamDriver::new(&engine, &succeeds(verilator().compile_engine(&engine)), 1).unwrap();
    let mut send =
        |requests: Vec<_>| ask(&mut driver, engine.protocol(), &requests, &mut || {}).unwrap();
    send(engine.write_requests(&items).unwrap());
    let replies = send(engine.query_requests(&queries).unwrap());
    let answers: Vec<_> = replies
        .iter()
        .flat_map(|body| engine.matches(body).unwrap())
        .collect();

    assert_eq!(answers.len(), queries.len());
    for (query, matches) in queries.iter().zip(answers) {
        let differing = |item: &Hypervector| {
            item.bits()
                .zip(query.bits())
                .filter(|(a, b)| a != b)
                .count() as u32
        };
        let mut plain: Vec<_> = items.iter().map(differing).zip(0..).collect();
        plain.sort();
        let found: Vec<_> = matches
            .iter()
            .map(|found| (found.distance.get(), found.item))
            .collect();
        assert_eq!(found, plain[..5]);
    }
}

#[test]
fn stimulus_reaches_both_ends_of_the_distances_and_ties() {
    let engine = engine(96, 0, 20, Selection::top(2), [32, 1, 1, 32]);
    let (stimulus, protocol) = (engine.stimulus(&mut Generator::new(1)), engine.protocol());
    let mut reference = Reference::new(&engine);
    let mut lists = Vec::new();
    for request in [stimulus.load, stimulus.queries, stimulus.corners].concat() {
        let words: Vec<_> = reference
            .predict(&protocol.pack(&request))
            .reply
            .iter()
            .map(|word| word.value)
            .collect();
        lists.extend(engine.matches(&words[1..]).unwrap_or_default());
    }
    for distance in [0, 96] {
        assert!(
            lists
                .iter()
                .flatten()
                .any(|found| found.distance.get() == distance)
        );
    }
    assert!(
        lists
            .iter()
            .any(|list| list.len() == 2 && list[0].distance == list[1].distance)
    );
}
