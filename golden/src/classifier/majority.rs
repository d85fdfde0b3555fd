//! The record and n-gram encoders: majorities of XORs, counted in bit slices.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{MAX_LENGTH, Mixer, Ngram, Record};
use crate::Kernel;
use crate::{Dim, Hypervector};

/// The blocks that are counted side by side. With two cache lines, one n-gram need not wait for
/// the one before.
const STRIP: usize = 16;

/// The bits of a count of [`MAX_LENGTH`] words and the tie word.
const COUNT_BITS: usize = MAX_LENGTH.ilog2() as usize + 1;

/// One word for each block of a strip.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Words([u64; STRIP]);

impl Words {
    fn of_strip(strip: usize, word: impl Fn(usize) -> u64) -> Self {
        Self(array::from_fn(|index| word(strip * STRIP + index)))
    }

    #[inline(always)]
    fn rotated(mut self, places: usize) -> Self {
        for word in &mut self.0 {
            *word = word.rotate_left(places as u32);
        }
        self
    }

    /// A full adder: leaves the low bit of `self + a + b` in `self`, and returns the carry.
    #[inline(always)]
    fn add(&mut self, a: Self, b: Self) -> Self {
        let odd = *self ^ a;
        let carry = (*self & a) | (odd & b);
        *self = odd ^ b;
        carry
    }
}

macro_rules! by_words {
    ($operator:ident, $method:ident) => {
        impl $operator for Words {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for (word, other) in self.0.iter_mut().zip(other.0) {
                    *word = word.$method(other);
                }
                self
            }
        }
    };
}
by_words!(BitAnd, bitand);
by_words!(BitOr, bitor);
by_words!(BitXor, bitxor);

/// The majority of `term(0)` to `term(count - 1)`, asked in order, joined by `tie` if `count` is even.
#[inline(always)]
fn majority(count: usize, tie: Words, mut term: impl FnMut(usize) -> Words) -> Words {
    // The counters start so far below a power of two that a majority just reaches it.
    let needed = count / 2 + 1;
    let top = needed.next_power_of_two().ilog2().max(3) as usize;
    let start = (1 << top) - needed;
    let plane = |bit: usize| Words([0u64.wrapping_sub((start >> bit & 1) as u64); STRIP]);
    let [mut ones, mut twos, mut fours] = [plane(0), plane(1), plane(2)];
    let mut higher = [Words::default(); COUNT_BITS - 3];
    let higher = &mut higher[..top - 2];
    for (bit, words) in higher.iter_mut().enumerate() {
        *words = plane(bit + 3);
    }

    // Harley and Seal's tree takes eight terms for one ripple.
    let whole = count / 8 * 8;
    for at in (0..whole).step_by(8) {
        let a = ones.add(term(at), term(at + 1));
        let b = ones.add(term(at + 2), term(at + 3));
        let first = twos.add(a, b);
        let a = ones.add(term(at + 4), term(at + 5));
        let b = ones.add(term(at + 6), term(at + 7));
        let second = twos.add(a, b);
        ripple(higher, fours.add(first, second));
    }
    // Fewer than eight terms are left, the tie among them, so at most one carry leaves the fours.
    let mut lower = [ones, twos, fours];
    let mut eights = Words::default();
    for at in whole..count | 1 {
        eights = eights | ripple(&mut lower, if at < count { term(at) } else { tie });
    }
    ripple(higher, eights);
    higher[top - 3]
}

/// Adds one bit to each of the counters in `planes`, and returns the carry out.
#[inline(always)]
fn ripple(planes: &mut [Words], mut carry: Words) -> Words {
    for plane in planes {
        carry = plane.add(carry, Words::default());
    }
    carry
}

/// One strip of every word that an encoder needs.
#[derive(Clone, Debug)]
struct Strip {
    /// A record's keys, or the symbols as they leave an n-gram.
    others: Vec<Words>,
    /// The code of each byte.
    codes: Box<[Words; 256]>,
    tie: Words,
}

/// A record's or an n-gram's words, arranged for software.
#[derive(Clone, Debug)]
pub(super) struct Voter {
    dim: Dim,
    /// The length of an n-gram, or none for a record.
    n: Option<usize>,
    strips: Vec<Strip>,
}

impl Voter {
    pub fn record(dim: Dim, mixer: &Mixer, record: Record) -> Self {
        // Thresholds repeat every four blocks, so all strips have the same codes.
        let code = |byte| Words::of_strip(0, |block| record.code.word(block, byte as u8));
        let codes = Box::new(array::from_fn(code));
        Self::new(dim, mixer, None, |strip| {
            let key = |key| Words::of_strip(strip, |block| mixer.word(block as u16, key as u16));
            ((0..record.features).map(key).collect(), codes.clone())
        })
    }

    pub fn ngram(dim: Dim, mixer: &Mixer, ngram: Ngram) -> Self {
        Self::new(dim, mixer, Some(ngram.n), |strip| {
            let codes = Box::new(array::from_fn(|byte| {
                Words::of_strip(strip, |block| {
                    mixer.word(block as u16, ngram.symbol(block, byte as u8))
                })
            }));
            let leaving = codes.iter().map(|code| code.rotated(ngram.n)).collect();
            (leaving, codes)
        })
    }

    fn new(
        dim: Dim,
        mixer: &Mixer,
        n: Option<usize>,
        tables: impl Fn(usize) -> (Vec<Words>, Box<[Words; 256]>),
    ) -> Self {
        let strip = |strip| {
            let (others, codes) = tables(strip);
            let tie = Words::of_strip(strip, |block| mixer.word(block as u16, Mixer::TIE_INDEX));
            Strip { others, codes, tie }
        };
        let strips = (0..dim.words().div_ceil(STRIP)).map(strip).collect();
        Self { dim, n, strips }
    }

    /// The vectors of `samples`, whose lengths have been checked.
    pub fn encode(&self, samples: &[&[u8]]) -> Vec<Hypervector> {
        // Strip by strip, so that one strip's tables stay in the cache for all the samples.
        let mut votes = Vec::with_capacity(self.strips.len() * samples.len());
        for strip in &self.strips {
            for sample in samples {
                votes.push(match self.n {
                    None => Kernel::best().run(
                        #[inline(always)]
                        || strip.record(sample),
                    ),
                    Some(n) => Kernel::best().run(
                        #[inline(always)]
                        || strip.ngram(sample, n),
                    ),
                });
            }
        }
        let word = |row, block: usize| -> u64 {
            let words: &Words = &votes[block / STRIP * samples.len() + row];
            words.0[block % STRIP]
        };
        (0..samples.len())
            .map(|row| Hypervector::from_word_fn(self.dim, |block| word(row, block)))
            .collect()
    }
}

impl Strip {
    #[inline(always)]
    fn record(&self, sample: &[u8]) -> Words {
        let keys = &self.others[..sample.len()];
        majority(
            sample.len(),
            self.tie,
            #[inline(always)]
            |at| keys[at] ^ self.codes[usize::from(sample[at])],
        )
    }

    /// Each n-gram is the last one rotated, with one symbol bound in and one bound out.
    #[inline(always)]
    fn ngram(&self, sample: &[u8], n: usize) -> Words {
        let leaving = &self.others[..256];
        let mut gram = Words::default();
        majority(
            sample.len(),
            self.tie,
            #[inline(always)]
            |at| {
                gram = gram.rotated(1) ^ self.codes[usize::from(sample[at])];
                if at >= n {
                    gram = gram ^ leaving[usize::from(sample[at - n])];
                }
                gram
            },
        )
    }
}
