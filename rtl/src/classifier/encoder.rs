//! From a sample's bytes to its hypervector.

use kenyon_golden::classifier::{Encoder, Encoding, Mixer, Ngram, Projection};

use super::{level_code, taps};
use crate::Datapath;
use crate::blocks::{self, MIXER_LATENCY};
use crate::builder::{Bits, Builder, Instance, Module, Signal, bits_for, index_bits};

/// The dimensions that are made at a time.
pub(super) const BLOCK_BITS: usize = 64;
/// Cycles from a position to its byte.
pub(super) const TO_BYTE: usize = blocks::SAMPLE_LATENCY;
/// Cycles from a tap to the mixer's input, to its word, and to the tallies' new signs.
const TO_INDEX: usize = TO_BYTE + 1;
const TO_WORD: usize = TO_INDEX + MIXER_LATENCY;
const TO_SIGNS: usize = TO_WORD + 2;

const ABOUT: &str = "\
Encodes a sample, 64 dimensions at a time, with random words made on the way.

Every encoding is the same machine: at each tap a word says which of 64 tallies add an amount,
and a last step adds a threshold to all, so that their signs are the block.

`start` begins a sample of `length` bytes. `byte` must follow `position` by two cycles. `write`
marks each `word` of the hypervector, and `done` the last.";

/// What an encoding does to the tallies, in the cycle of the mixer's word.
struct Votes<'m> {
    /// The mixer's index, in the cycle of the byte.
    index: Signal<'m>,
    adds: Signal<'m>,
    /// What a tap adds, what the tie word adds, and what all tallies add at the end.
    amount: Signal<'m>,
    tie: Signal<'m>,
    threshold: Signal<'m>,
    starts: Vec<usize>,
}

/// Steps between a block's last tap and its threshold: the tie word, for a majority.
fn tie_steps(encoding: &Encoding) -> usize {
    usize::from(!matches!(encoding, Encoding::Projection(_)))
}

/// Cycles between blocks. The tallies clear in one, and a block's words must all leave in time.
fn gap(encoding: &Encoding, path: &Datapath) -> usize {
    let fewest_taps = match encoding {
        Encoding::Ngram(_) => 1,
        _ => taps::most(encoding),
    };
    (tie_steps(encoding) + 2).max((BLOCK_BITS / path.word_bits).saturating_sub(fewest_taps))
}

/// Cycles from `start` to `done`, for a sample of `length` bytes.
pub(super) fn cycles(encoding: &Encoding, path: &Datapath, length: usize) -> usize {
    let taps = match encoding {
        Encoding::Ngram(_) => length,
        _ => taps::most(encoding),
    };
    let earlier_blocks = path.dim.words() - 1;
    let last_words = path.folds() - earlier_blocks * (BLOCK_BITS / path.word_bits);
    earlier_blocks * (taps + gap(encoding, path))
        + taps
        + 1
        + tie_steps(encoding)
        + TO_SIGNS
        + last_words
}

pub(super) fn encoder(encoder: &Encoder, path: &Datapath) -> Module {
    let m = Builder::new("encoder", ABOUT);
    let encoding = encoder.encoding();
    let (start, byte) = (m.input("start", 1), m.input("byte_value", 8));
    let length = m.input("length", bits_for(*encoding.lengths().end()));
    let most = taps::most(&encoding);
    let count = match encoding {
        Encoding::Ngram(_) => start
            .select(length, length.held("sample_length", start))
            .named("tap_count"),
        _ => m.constant(bits_for(most), most),
    };
    let taps = m.instance(
        "taps",
        &taps::taps(&encoding, path.dim.words(), gap(&encoding, path)),
    );
    taps.connect("start", start).connect("taps", count);
    m.output("position", taps.output("position"));

    let mixer = m.instance("mixer", &blocks::mixer(&Mixer::new(encoder.seed())));
    let word = mixer.output("word");
    let block = taps.output("block").delayed("block", TO_BYTE);
    let tap = taps.output("tap").delayed("tap", TO_BYTE);
    let reading = taps.output("tapping").delayed("reading", TO_BYTE);
    let tapping = reading.delayed("tapping", TO_WORD - TO_BYTE);
    let first = taps.output("first").delayed("first", TO_WORD);
    let last = taps.output("last").echoed("last", TO_WORD);
    let votes = match &encoding {
        Encoding::Projection(projection) => {
            project(&m, projection, tap, byte, word, [tapping, first])
        }
        Encoding::Record(record) => {
            let wait = TO_WORD - TO_BYTE - level_code::LATENCY;
            let codes = m.instance("codes", &level_code::level_code(record.code));
            codes
                .connect("value", byte.delayed("value", wait))
                .connect("block", block.resized(2).delayed("phase", wait))
                .connect("valid", reading.delayed("coding", wait));
            majority(&m, tap, word ^ codes.output("code"), count)
        }
        Encoding::Ngram(ngram) => {
            let gram = gram(&m, ngram.n, word, tapping & !last);
            majority(&m, symbol(&m, ngram, block, byte), gram, count)
        }
    };
    let tie_index = m.constant(16, Mixer::TIE_INDEX.into());
    let index = if tie_steps(&encoding) > 0 {
        (!reading).select(tie_index, votes.index.resized(16))
    } else {
        votes.index
    };
    mixer
        .connect("index", index.registered("index").resized(16))
        .connect("block", block.registered("index_block").resized(16));

    let tie = last.echoed("tie", tie_steps(&encoding));
    let threshold = tie.echoed("threshold", 1);
    let addend = m.register("addend", votes.amount.width());
    addend.set(0);
    addend.set_if(tie, votes.tie);
    addend.set_if(tapping, votes.amount);
    addend.set_if(threshold, votes.threshold);
    let tallies = m.instance("tallies", &blocks::tallies(addend.width(), &votes.starts));
    tallies
        .connect("clear", first)
        .connect(
            "adds",
            threshold
                .select(m.ones(BLOCK_BITS), votes.adds)
                .registered("adds"),
        )
        .connect("addend", addend);
    emit(
        &m,
        path,
        tallies,
        tie_steps(&encoding) > 0,
        threshold.echoed("signs_known", TO_SIGNS - TO_WORD),
    );
    m.finish()
}

/// With T the sum of all amounts and A of those that a lane negates, its sum is T - 2A. The
/// tally ends as half of that, rounded down, which has the same top bit.
fn project<'m>(
    m: &'m Builder,
    projection: &Projection,
    tap: Signal<'m>,
    byte: Signal<'m>,
    word: Signal<'m>,
    [tapping, first]: [Signal<'m>; 2],
) -> Votes<'m> {
    let amounts = (0..=u8::MAX).map(|byte| projection.amount(byte));
    let largest = amounts
        .clone()
        .fold(0, |largest, amount| largest.max(amount.unsigned_abs()));
    let width = match projection.period {
        Some(period) => index_bits(period as usize / 2),
        None => bits_for(projection.taps * usize::from(largest) / 2 + 1) + 1,
    };
    let entries = amounts.map(|amount| Bits::from_slice(&(-amount).to_le_bytes())[..9].to_bitvec());
    let table = m.preloaded_memory("minus_amounts", entries.collect());
    let minus_amount = table
        .read("looked_up", byte.delayed("value", TO_WORD - TO_BYTE - 2))
        .registered("minus_amount");

    let total = m.register("total", width + 1);
    let before = first.select(m.constant(total.width(), 0), total);
    total.set_if(tapping, before - minus_amount.signed_resized(total.width()));
    Votes {
        index: tap,
        adds: word,
        amount: minus_amount.signed_resized(width),
        tie: m.constant(width, 0),
        threshold: total.above(1),
        starts: (0..BLOCK_BITS)
            .map(|lane| projection.offset(lane) as usize / 2)
            .collect(),
    }
}

/// Counts the ones of `count` words, and of the tie word if that is even, against their half.
fn majority<'m>(
    m: &'m Builder,
    index: Signal<'m>,
    adds: Signal<'m>,
    count: Signal<'m>,
) -> Votes<'m> {
    let (count, width) = (count.registered("voters"), count.width() + 1);
    Votes {
        index,
        adds,
        amount: m.constant(width, 1),
        tie: (!count.bit(0)).resized(width),
        threshold: !count.above(1).resized(width),
        starts: vec![0; BLOCK_BITS],
    }
}

fn symbol<'m>(m: &'m Builder, ngram: &Ngram, block: Signal<'m>, byte: Signal<'m>) -> Signal<'m> {
    let blur = usize::from(ngram.blur);
    let dither = m.join((0..blur).rev().map(|place| block.above(place).resized(1)));
    (byte.resized(9) + dither.resized(9))
        .named("dithered")
        .above(blur)
}

/// The XOR of the last `n` words, each rotated by its age, as a filter in transposed form.
/// It forgets them unless `continues` is high.
fn gram<'m>(m: &'m Builder, n: usize, word: Signal<'m>, continues: Signal<'m>) -> Signal<'m> {
    let continues = continues.named("continues");
    let older = (1..n).rev().fold(m.constant(BLOCK_BITS, 0), |older, age| {
        continues
            .select(word.rotated_up(age) ^ older, 0)
            .registered(&format!("from_age{age}"))
    });
    word ^ older
}

/// Sends each block out a word at a time, from the cycle after its signs are `known`.
fn emit<'m>(
    m: &'m Builder,
    path: &Datapath,
    tallies: Instance<'m>,
    inverted: bool,
    known: Signal<'m>,
) {
    let signs = tallies.output("negative");
    let block = m.register("block_bits", BLOCK_BITS);
    block.set(block.above(path.word_bits).resized(BLOCK_BITS));
    block.set_if(known, if inverted { !signs } else { signs });

    let write = m.flag("write");
    let fold = m.counter("write_fold", path.folds(), write);
    let piece = m
        .counter("piece", BLOCK_BITS / path.word_bits, write)
        .restart_if(known);
    write.set(known | (write & !piece.last & !fold.last));
    m.output("write", write);
    m.output("write_fold", fold.value);
    m.output("word", block.resized(path.word_bits));
    m.output("done", write & fold.last);
}
