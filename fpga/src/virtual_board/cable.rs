//! The host's UART and the cable, a clock of the board at a time.

use std::collections::VecDeque;

use kenyon_golden::Generator;

use crate::shell::uart::BITS_PER_BYTE;

/// How well a [`VirtualBoard`](super::VirtualBoard) is connected. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cable {
    /// How much faster than the board's UART the host's runs: 0.02 is 2%.
    pub baud_error: f64,
    /// The share of bytes, each way, that are changed, dropped, followed by an extra one, or sent
    /// with one bit time inverted, which may be the start or the stop bit.
    pub fault_rate: f64,
    /// Decides the faults, and the board's registers at power-on.
    pub seed: u64,
}

/// One direction of the cable: bytes in, and each out as its start, data and stop bits.
pub(super) struct Wire {
    generator: Generator,
    fault_rate: f64,
    pub faults: usize,
    pub words: VecDeque<u16>,
}

impl Wire {
    pub fn new(cable: Cable, direction: u64) -> Self {
        Self {
            generator: Generator::stream(cable.seed, direction),
            fault_rate: cable.fault_rate,
            faults: 0,
            words: VecDeque::new(),
        }
    }

    pub fn carry(&mut self, byte: u8) {
        let word = |byte: u8| 1 << (BITS_PER_BYTE - 1) | u16::from(byte) << 1;
        if self.generator.next_u64() as f64 >= self.fault_rate * u64::MAX as f64 {
            return self.words.push_back(word(byte));
        }
        self.faults += 1;
        let other = byte ^ (1 + self.generator.below(255)) as u8;
        match self.generator.below(4) {
            0 => self.words.push_back(word(other)),
            1 => {}
            2 => self.words.extend([word(byte), word(other)]),
            _ => (self.words).push_back(word(byte) ^ 1 << self.generator.below(BITS_PER_BYTE)),
        }
    }
}

/// The byte in a word of a [`Wire`].
pub(super) fn data_of(word: u16) -> u8 {
    (word >> 1) as u8
}

/// Sends words back to back.
pub(super) struct Transmitter {
    bits_per_clock: f64,
    word: Option<u16>,
    bits_sent: f64,
}

impl Transmitter {
    pub fn new(bits_per_clock: f64) -> Self {
        Self {
            bits_per_clock,
            word: None,
            bits_sent: 0.0,
        }
    }

    /// The level in the next clock, or `None` when idle.
    pub fn level(&mut self, words: &mut VecDeque<u16>) -> Option<bool> {
        self.word = self.word.or_else(|| words.pop_front());
        let level = self.word? >> self.bits_sent as u32 & 1 == 1;
        self.bits_sent += self.bits_per_clock;
        if self.bits_sent >= BITS_PER_BYTE as f64 {
            self.bits_sent -= BITS_PER_BYTE as f64;
            self.word = None;
        }
        Some(level)
    }
}

/// Samples each bit in its middle, timed from the start bit's edge.
pub(super) struct Receiver {
    bits_per_clock: f64,
    /// Bit times until the next sample, within a byte.
    wait: Option<f64>,
    samples: usize,
    word: u16,
}

impl Receiver {
    pub fn new(bits_per_clock: f64) -> Self {
        Self {
            bits_per_clock,
            wait: None,
            samples: 0,
            word: 0,
        }
    }

    /// Takes one clock's level. A byte without its start or its stop bit is dropped.
    pub fn sample(&mut self, high: bool) -> Option<u8> {
        // On average an edge is seen half a clock late, and a sample is taken as late again.
        let wait = self.wait.or((!high).then_some(0.5))? - self.bits_per_clock;
        self.wait = Some(wait);
        if wait > 0.0 {
            return None;
        }
        self.word |= u16::from(high) << self.samples;
        self.samples += 1;
        self.wait = Some(wait + 1.0);
        if self.samples < BITS_PER_BYTE {
            return None;
        }
        let word = self.word;
        *self = Self::new(self.bits_per_clock);
        (high && word & 1 == 0).then(|| data_of(word))
    }
}
