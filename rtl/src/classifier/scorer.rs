//! The search datapath, with a lane for each bit plane of the class vectors.

use kenyon_golden::classifier::Classes;

use super::ClassifierEngine;
use crate::blocks::{self, ITEM_STORE_LATENCY, RankingShape, RowTags};
use crate::builder::{Bits, Builder, Instance, Memory, Signal, bits_for, index_bits};

/// The width of an age.
pub(super) const AGE_BITS: usize = Classes::MATURE.ilog2() as usize + 1;

fn shape(engine: &ClassifierEngine) -> RankingShape {
    let highest = engine.path.dim.get() * ((1 << engine.path.lanes) - 1);
    RankingShape {
        lanes: 1,
        rows: engine.count(),
        distance_bits: bits_for(highest),
    }
}

/// Cycles from the address of a class's last word to its score.
fn to_score(engine: &ClassifierEngine) -> usize {
    ITEM_STORE_LATENCY + blocks::weight_latency(&engine.path) + index_bits(engine.path.lanes)
}

/// Cycles from a search's start to [`Ranked::known`].
pub(super) fn search_cycles(engine: &ClassifierEngine) -> usize {
    engine.depth() + to_score(engine) + 1 + shape(engine).latency() + 1
}

/// The classes' memories, and their words two cycles after an address.
pub(super) struct Stored<'m> {
    pub counters: Memory<'m>,
    pub ages: Memory<'m>,
    pub word: Signal<'m>,
    pub age: Signal<'m>,
}

/// One place in the order of the classes.
#[derive(Clone, Copy)]
pub(super) struct Place<'m> {
    pub empty: Signal<'m>,
    pub class: Signal<'m>,
    pub score: Signal<'m>,
}

/// What a search finds.
pub(super) struct Ranked<'m> {
    /// Pulses when `best` and `second` are there. They stay until the next search ends.
    pub known: Signal<'m>,
    pub best: Place<'m>,
    pub second: Place<'m>,
    /// Each class as it is scored, taught or not, which `scored` marks.
    pub passing: Place<'m>,
    pub scored: Signal<'m>,
}

/// The memories of `engine`'s classes, read at `address` and `class`.
pub(super) fn stored<'m>(
    m: &'m Builder,
    engine: &ClassifierEngine,
    address: Signal<'m>,
    class: Signal<'m>,
) -> Stored<'m> {
    let classes = engine.classifier.classes();
    let words = (0..engine.depth()).map(|address| engine.memory_word(classes, address));
    let ages = classes
        .ages
        .iter()
        .map(|&age| Bits::from_element(age)[..AGE_BITS].to_bitvec());
    let counters = m.preloaded_memory("counters", words.collect());
    let ages = m.preloaded_memory("ages", ages.collect());
    Stored {
        counters,
        ages,
        word: counters
            .read("counters_read", address)
            .registered("class_word"),
        age: ages.read("age_read", class).registered("class_age"),
    }
}

/// Scores `query` against every class in the passes of `scan` that are `searching`.
pub(super) fn rank<'m>(
    m: &'m Builder,
    engine: &ClassifierEngine,
    scan: Instance<'m>,
    searching: Signal<'m>,
    stored: &Stored<'m>,
    query: Signal<'m>,
) -> Ranked<'m> {
    let (path, shape, width) = (&engine.path, shape(engine), engine.counter_bits());
    let plane = |place| {
        (0..path.word_bits).map(move |dimension| stored.word.bit(dimension * width + place))
    };
    let distances = m
        .instance("compare", &blocks::distances(path))
        .connect(
            "items",
            m.join((width - path.lanes..width).flat_map(plane))
                .named("planes"),
        )
        .connect("query", query)
        .connect("mask", m.ones(path.word_bits))
        .connect(
            "valid",
            scan.output("step").delayed("step", ITEM_STORE_LATENCY),
        )
        .connect(
            "first",
            scan.output("first_fold")
                .delayed("first_fold", ITEM_STORE_LATENCY),
        )
        .output("distances");
    let weighted = (0..path.lanes).map(|plane| {
        distances
            .field(plane, path.distance_bits())
            .shifted_up(plane)
    });
    let mut sums: Vec<_> = weighted
        .map(|term| term.resized(shape.distance_bits))
        .collect();
    for level in 0..index_bits(path.lanes) {
        let add = |(index, pair): (usize, &[Signal<'m>])| {
            pair[1..]
                .iter()
                .fold(pair[0], |sum, &term| sum + term)
                .registered(&format!("score{level}_{index}"))
        };
        sums = sums.chunks(2).enumerate().map(add).collect();
    }

    let count = m.constant(bits_for(engine.count()), engine.count());
    let tags = RowTags::new(m, scan, &shape, searching, count, to_score(engine));
    let taught = stored
        .age
        .any()
        .delayed("taught", to_score(engine) - ITEM_STORE_LATENCY);
    // The last class's tag, and not the end of any pass, ends a search.
    let capture = (tags.stored & tags.row.equals(engine.count() - 1)).echoed("searched", 1);
    let best_known = capture.echoed("best_known", shape.latency());
    let ranking = m.instance("ranking", &blocks::ranking(&shape, 2));
    ranking
        .connect("valid", tags.stored & taught)
        .connect("distances", sums[0])
        .connect("row", tags.row)
        .connect("first", tags.first)
        .connect("capture", capture)
        .connect("pop", best_known);

    let head = ["empty", "item", "distance"].map(|name| ranking.output(name));
    let best = [0, 1, 2]
        .map(|part| head[part].held(["no_best", "best_class", "best_score"][part], best_known));
    let [best, second, passing] =
        [best, head, [!taught, tags.row, sums[0]]].map(|[empty, class, score]| Place {
            empty,
            class,
            score,
        });
    Ranked {
        known: best_known.echoed("ranked", 1),
        best,
        second,
        passing,
        scored: tags.stored,
    }
}
