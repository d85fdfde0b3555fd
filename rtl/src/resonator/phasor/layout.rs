//! How phasor vectors are cut into words, on the stream and in the datapath.

use bitvec::prelude::*;
use kenyon_golden::Dim;
use kenyon_golden::phasor::{PhaseBits, PhasorResonator, Phasors, Polar, Precision};

use super::{codebooks, unbinder};
use crate::builder::{Bits, Signal, bits_for};
use crate::{Datapath, Error, Hardware};

const MAX_WORD: usize = 256;
/// Components in a word, for a design that may be meant for an iCE40 and for one that cannot be.
const USUAL_WORDS: [usize; 2] = [2, 16];
const SMALL_MEMORY_BITS: usize = 96 << 10;

/// The widths of a phasor resonator.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub precision: Precision,
    /// The cut of any one bit of every component: its `word_bits` are the components in a word.
    pub path: Datapath,
    /// The cut of an input's bits, whose words hold one or more of the datapath's.
    pub input: Datapath,
    /// The width of an estimate's mask: 0 if no component is ever zero.
    pub mask_bits: usize,
    /// Cycles from naming a codeword to its word, and to the unbound input's.
    pub to_words: usize,
}

impl Layout {
    pub fn new(resonator: &PhasorResonator, hardware: &Hardware) -> Result<Self, Error> {
        let (dim, precision, books) = (
            resonator.dim(),
            resonator.precision(),
            resonator.codebooks(),
        );
        let stream_bits = hardware.stream_bits()?;
        for (key, value) in [("lanes", hardware.lanes), ("queries", hardware.queries)] {
            Error::require(value.unwrap_or(1) == 1, key, "1 for phasors")?;
        }
        let input_bits = dim.get() * slot_bits(precision);
        Error::limit("bits in an input", input_bits, Dim::MAX)?;
        let memory_bits = codebooks::memory_bits(books) + (books.len() + 3) * input_bits;
        Datapath::check_memory(memory_bits)?;

        let usual = USUAL_WORDS[usize::from(memory_bits > SMALL_MEMORY_BITS)];
        let word = hardware.word_bits.unwrap_or(usual);
        let allowed =
            format!("a power of two up to {MAX_WORD} for phasors, where it counts components");
        Error::require(
            word.is_power_of_two() && word <= MAX_WORD,
            "word_bits",
            allowed,
        )?;
        let path = Datapath {
            dim,
            word_bits: word.min(dim.get().next_power_of_two()),
            lanes: 1,
            stream_bits,
        };
        let input = Datapath {
            dim: Dim::new(input_bits).expect("the limit was checked"),
            word_bits: (path.word_bits * slot_bits(precision))
                .max(stream_bits)
                .min(input_bits),
            ..path
        };
        Ok(Self {
            precision,
            path,
            input,
            mask_bits: usize::from(resonator.dead_scale() > 0),
            to_words: 1 + codebooks::latency(books).max(unbinder::latency(books.len())),
        })
    }

    /// The components in a word.
    pub fn components(&self) -> usize {
        self.path.word_bits
    }

    pub fn phase(&self) -> PhaseBits {
        self.precision.phase()
    }

    pub fn phase_bits(&self) -> usize {
        self.phase().get()
    }

    /// The width of a word of phases.
    pub fn word_bits(&self) -> usize {
        self.components() * self.phase_bits()
    }

    /// The width of an unbound magnitude, which is 0 or 1 if inputs have none.
    pub fn magnitude_bits(&self) -> usize {
        self.precision.magnitude_bits().max(1)
    }

    /// The bits that a component takes in an input: its phase, then its magnitude, then padding.
    pub fn slot_bits(&self) -> usize {
        slot_bits(self.precision)
    }

    /// The radius of the circle.
    pub fn amplitude(&self) -> usize {
        self.phase().amplitude() as usize
    }

    /// The width of a cosine that has the amplitude added, and so is never negative.
    pub fn raised_bits(&self) -> usize {
        bits_for(2 * self.amplitude())
    }

    /// The highest score.
    pub fn peak(&self) -> usize {
        self.precision.peak(self.path.dim) as usize
    }

    /// Each component's part of a `word`.
    pub fn split<'m>(&self, word: Signal<'m>) -> Vec<Signal<'m>> {
        let width = word.width() / self.components();
        Vec::from_iter((0..self.components()).map(|index| word.field(index, width)))
    }

    pub fn pack(&self, input: &Polar) -> Result<Vec<u8>, Error> {
        let (phases, own) = (input.phasors().phases(), input.precision());
        for (unit, expected, found) in [
            ("components", self.path.dim.get(), phases.len()),
            ("phase bits", self.phase_bits(), own.phase().get()),
            (
                "magnitude bits",
                self.precision.magnitude_bits(),
                own.magnitude_bits(),
            ),
        ] {
            if expected != found {
                return Err(Error::InputSize {
                    unit,
                    expected,
                    found,
                });
            }
        }
        let magnitude =
            |at: usize| u64::from(input.magnitudes()[at]) & ((1 << own.magnitude_bits()) - 1);
        let slots =
            (0..phases.len()).map(|at| u64::from(phases[at]) | magnitude(at) << self.phase_bits());
        Ok(side_by_side(self.slot_bits(), phases.len(), slots).into_vec())
    }

    pub fn unpack(&self, bytes: &[u8]) -> Polar {
        let slot = |at: usize| {
            bytes.view_bits::<Lsb0>()[at * self.slot_bits()..][..self.slot_bits()].load_le::<u16>()
        };
        let phasors = Phasors::from_fn(self.path.dim, self.phase(), |at| slot(at) as u8);
        let magnitude = |at| (slot(at) >> self.phase_bits()) as u8;
        Polar::new(phasors, self.precision.magnitude_bits(), magnitude)
            .expect("the precision is valid")
    }
}

fn slot_bits(precision: Precision) -> usize {
    (precision.phase().get() + precision.magnitude_bits()).next_power_of_two()
}

/// `count` fields of `width` bits, the first of which hold `values`.
pub(super) fn side_by_side(
    width: usize,
    count: usize,
    values: impl IntoIterator<Item = u64>,
) -> Bits {
    let mut bits = Bits::repeat(false, width * count);
    for (field, value) in bits.chunks_mut(width).zip(values) {
        field.store_le(value);
    }
    bits
}
