//! Hamming weights and distances of vectors that arrive a word at a time.

use super::{popcount, popcount_latency};
use crate::Datapath;
use crate::builder::{Builder, Module};

/// Counts the ones in a vector that is folded into words.
pub fn weight(path: &Datapath) -> Module {
    let about = format!(
        "Counts the ones in a vector of {} words.\n\n\
         `valid` marks each `word` and `first` the first of a vector. `count` is complete\n\
         {} cycles after the last word, and stays so until another arrives (for a vector of\n\
         one word: until `word` changes).",
        path.folds(),
        weight_latency(path),
    );
    let m = Builder::new("weight", &about);
    let word = m.input("word", path.word_bits);
    let (valid, first) = (m.input("valid", 1), m.input("first", 1));

    let ones = m
        .instance("ones", &popcount(path.word_bits))
        .connect("bits", word);
    let ones = ones.output("count").resized(path.distance_bits());
    if path.folds() == 1 {
        m.output("count", ones);
    } else {
        let latency = popcount_latency(path.word_bits);
        let (valid, first) = (
            valid.delayed("valid", latency),
            first.delayed("first", latency),
        );
        let count = m.register("count", path.distance_bits());
        count.set_if(valid, first.select(ones, count + ones));
        m.output("count", count);
    }
    m.finish()
}

/// Cycles from a vector's last word to its [`weight`] or its [`distances`].
pub fn weight_latency(path: &Datapath) -> usize {
    popcount_latency(path.word_bits) + usize::from(path.folds() > 1)
}

/// The Hamming distance from one query to the item in each lane, over the bits of a mask.
pub fn distances(path: &Datapath) -> Module {
    let about = format!(
        "Hamming distances from `query` to the {} `items` that lie side by side, over the bits\n\
         that are set in `mask`. Synthesis removes a mask that is tied high.\n\n\
         `valid` marks each word and `first` the first of a vector. `distances` follows the\n\
         last word by {} cycles.",
        path.lanes,
        weight_latency(path),
    );
    let m = Builder::new("distances", &about);
    let items = m.input("items", path.lanes * path.word_bits);
    let (query, mask) = (
        m.input("query", path.word_bits),
        m.input("mask", path.word_bits),
    );
    let (valid, first) = (m.input("valid", 1), m.input("first", 1));

    let weight = weight(path);
    let distances = (0..path.lanes).map(|lane| {
        m.instance(&format!("lane{lane}"), &weight)
            .connect("word", (items.field(lane, path.word_bits) ^ query) & mask)
            .connect("valid", valid)
            .connect("first", first)
            .output("count")
    });
    m.output("distances", m.join(distances));
    m.finish()
}
