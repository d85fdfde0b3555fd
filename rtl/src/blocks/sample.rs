//! A request's sample, read in any order.

use kenyon_golden::Dim;

use super::vector_buffer;
use crate::Datapath;
use crate::builder::{Builder, Instance, Signal, index_bits};

/// Cycles from a position to its [`buffered_reading`].
pub const SAMPLE_LATENCY: usize = 2;

/// The sizes of a sample, and of the stream that brings it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleShape {
    /// The most readings in a sample.
    pub readings: usize,
    /// The width of each: a power of two.
    pub reading_bits: usize,
    /// The width of a beat.
    pub stream_bits: usize,
}

/// Buffers the beats of `port`, which `beat_index` numbers, and gives the reading at `position`
/// of the sample that `take` took last.
pub fn buffered_reading<'m>(
    m: &'m Builder,
    shape: &SampleShape,
    port: Instance<'m>,
    beat_index: Signal<'m>,
    take: Signal<'m>,
    position: Signal<'m>,
) -> Signal<'m> {
    let word_bits = shape.stream_bits.max(shape.reading_bits);
    let bits = (shape.readings * shape.reading_bits).next_multiple_of(word_bits);
    let path = Datapath {
        dim: Dim::new(bits).expect("a sample is no longer than the longest vector"),
        word_bits,
        lanes: 1,
        stream_bits: shape.stream_bits,
    };
    let (column_bits, in_word) = (
        index_bits(path.word_beats()),
        word_bits / shape.reading_bits,
    );
    let write_fold = beat_index.above(column_bits).resized(path.fold_bits());
    let word = m
        .instance("sample", &vector_buffer(&path))
        .connect("write", port.output("write"))
        .connect("beat", port.output("beat"))
        .connect("column", beat_index.resized(column_bits))
        .connect("write_fold", write_fold)
        .connect("swap", take)
        .connect("fold", position.above(index_bits(in_word)))
        .output("word");
    position
        .resized(index_bits(in_word))
        .registered("reading_in_word")
        .pick((0..in_word).map(|index| word.field(index, shape.reading_bits)))
        .registered("reading")
}
