//! Turns an array of 0, +1 and -1 into one bit for each value, as fast as the file is read.

use std::io::BufRead;

use half::f16;
use kenyon_golden::{Dim, Hypervector};

use super::{Array, Element, Kind};
use crate::{Error, Result};

const ONE: u8 = 1;
const ZERO: u8 = 2;
const MINUS_ONE: u8 = 4;
const OTHER: u8 = 8;

/// Which values of an array are 1, in the file's order. The rest are all 0 or all -1.
pub(super) struct Ones {
    words: Vec<u64>,
    first_zero: Option<usize>,
    first_minus_one: Option<usize>,
}

impl Ones {
    /// Reads the array, and refuses it at the first value that is not binary.
    pub fn read(array: &mut Array<impl BufRead>) -> Result<Self> {
        let mut ones = Self {
            words: Vec::new(),
            first_zero: None,
            first_minus_one: None,
        };
        let mut classes = Vec::new();
        array.for_each_block(|array, block| {
            let (element, start) = (array.element(), 64 * ones.words.len());
            classify(element, block, &mut classes);
            let present = classes.iter().fold(0, |present, class| present | class);
            let first = |class: u8| match present & class {
                0 => None,
                _ => (classes.iter().position(|&c| c == class)).map(|index| start + index),
            };
            ones.first_zero = ones.first_zero.or_else(|| first(ZERO));
            ones.first_minus_one = ones.first_minus_one.or_else(|| first(MINUS_ONE));

            let file = array.path().display();
            if let Some(index) = first(OTHER) {
                let mut values = Vec::new();
                element.decode(block, &mut values);
                let (value, place) = (values[index - start], array.place(index));
                return Err(Error::input(format!(
                    "{file} is not binary: it holds {value} at {place}"
                ))
                .help(advice(element)));
            }
            if let (Some(zero), Some(minus)) = (ones.first_zero, ones.first_minus_one) {
                let (zero, minus) = (array.place(zero), array.place(minus));
                return Err(Error::input(format!(
                    "{file} is not binary: it holds both 0 (at {zero}) and -1 (at {minus})"
                ))
                .help("`numpy.sign` leaves zeros; `numpy.where(array < 0, -1, 1)` does not"));
            }
            classes.resize(classes.len().next_multiple_of(64), 0);
            ones.words.extend(classes.as_chunks().0.iter().map(gather));
            Ok(())
        })?;
        Ok(ones)
    }

    pub fn has_zero(&self) -> bool {
        self.first_zero.is_some()
    }

    pub fn has_minus_one(&self) -> bool {
        self.first_minus_one.is_some()
    }

    /// Turns the ones into zeros and the rest into ones.
    pub fn invert(&mut self) {
        self.words.iter_mut().for_each(|word| *word = !*word);
    }

    /// The rows of an array that is stored row after row.
    pub fn rows(&self, rows: usize, dim: Dim) -> Vec<Hypervector> {
        let row = |row| Hypervector::from_word_fn(dim, |i| self.window(row * dim.get() + 64 * i));
        (0..rows).map(row).collect()
    }

    /// The rows of an array that is stored column after column.
    pub fn transposed_rows(&self, rows: usize, dim: Dim) -> Vec<Hypervector> {
        let mut vectors = Vec::with_capacity(rows);
        for first in (0..rows).step_by(64) {
            let tile = |word: usize| {
                transpose(std::array::from_fn(|bit| {
                    self.window((64 * word + bit) * rows + first)
                }))
            };
            let tiles: Vec<[u64; 64]> = (0..dim.words()).map(tile).collect();
            let row = |row: usize| Hypervector::from_word_fn(dim, |word| tiles[word][row]);
            vectors.extend((0..64.min(rows - first)).map(row));
        }
        vectors
    }

    /// The 64 bits from `start` on.
    fn window(&self, start: usize) -> u64 {
        let word = |index: usize| u128::from(self.words.get(index).copied().unwrap_or(0));
        ((word(start / 64 + 1) << 64 | word(start / 64)) >> (start % 64)) as u64
    }
}

/// Gives each little-endian value of `block` its class, in loops that the compiler vectorizes.
fn classify(element: Element, block: &[u8], classes: &mut Vec<u8>) {
    fn each<const N: usize, T: Copy + PartialEq>(
        block: &[u8],
        classes: &mut Vec<u8>,
        decode: impl Fn([u8; N]) -> T,
        [zero, one, minus_one]: [T; 3],
    ) {
        classes.clear();
        classes.extend(
            block
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| match decode(bytes) {
                    value if value == one => ONE,
                    value if value == zero => ZERO,
                    value if value == minus_one => MINUS_ONE,
                    _ => OTHER,
                }),
        );
    }
    // An unsigned type has no -1, and its largest value must not pass for one.
    let minus: i8 = if element.kind() == Kind::Signed {
        -1
    } else {
        0
    };
    let halves = [f16::ZERO, f16::ONE, f16::NEG_ONE];
    match (element.kind(), element.bytes()) {
        (Kind::Float, 2) => each(block, classes, f16::from_le_bytes, halves),
        (Kind::Float, 4) => each(block, classes, f32::from_le_bytes, [0.0, 1.0, -1.0]),
        (Kind::Float, _) => each(block, classes, f64::from_le_bytes, [0.0, 1.0, -1.0]),
        (_, 1) => each(block, classes, i8::from_le_bytes, [0, 1, minus]),
        (_, 2) => each(block, classes, i16::from_le_bytes, [0, 1, minus.into()]),
        (_, 4) => each(block, classes, i32::from_le_bytes, [0, 1, minus.into()]),
        (_, _) => each(block, classes, i64::from_le_bytes, [0, 1, minus.into()]),
    }
}

/// Bit `i` says whether class `i` is [`ONE`].
fn gather(classes: &[u8; 64]) -> u64 {
    // The product adds a copy of each byte's low bit into the top byte, each at its own place.
    let byte = |eight: [u8; 8]| {
        let low_bits = u64::from_le_bytes(eight) & 0x0101_0101_0101_0101;
        (low_bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    let eights = classes.as_chunks().0;
    u64::from_le_bytes(std::array::from_fn(|index| byte(eights[index])))
}

/// Transposes 64 x 64 bits by swapping the off-diagonal quarters of ever smaller squares.
fn transpose(mut tile: [u64; 64]) -> [u64; 64] {
    for half in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << half) + 1);
        for upper in (0..64).filter(|row| row & half == 0) {
            let differing = (tile[upper] >> half ^ tile[upper + half]) & low_halves;
            tile[upper] ^= differing << half;
            tile[upper + half] ^= differing;
        }
    }
    tile
}

fn advice(element: Element) -> &'static str {
    match element.is_byte() {
        true => "if its rows come from `numpy.packbits`, set `packed = true` in the design",
        false => "a vector is +1 and -1, 0 and 1, or bool; `array < 0` keeps the signs as bool",
    }
}
