//! A host on the far end of a simulated shell's UART.

use std::collections::VecDeque;

use kenyon_fpga::{Board, Clock, Shell, Tools};
use kenyon_rtl::Module;
use kenyon_sim::{Pin, Simulator, Sources, Verilator};

pub const END: u8 = 0xC0;
pub const ESC: u8 = 0xDB;

/// Longer than any engine here thinks.
const SILENCE: usize = 20_000;

/// A reply's bytes, or `None` for a void one.
pub type Reply = Option<Vec<u8>>;

pub fn verilator() -> Verilator {
    let tools = Tools::from_env().unwrap();
    Verilator::new(tools.verilator().unwrap(), tools.cache_dir()).unwrap()
}

pub fn shell(engine: &Module, board: &str) -> (Shell, Clock) {
    let board = Board::find(board).unwrap();
    let clock = Clock::new(&board, None).unwrap();
    (Shell::new(engine, clock).unwrap(), clock)
}

/// A packet as SLIP sends it.
pub fn frame(packet: &[u8]) -> Vec<u8> {
    let escaped = packet.iter().flat_map(|&byte| match byte {
        END => vec![ESC, 0xDC],
        ESC => vec![ESC, 0xDD],
        _ => vec![byte],
    });
    escaped.chain([END]).collect()
}

fn unframe(frame: &[u8]) -> Reply {
    let mut bytes = frame.iter();
    let mut packet = Vec::new();
    while let Some(&byte) = bytes.next() {
        packet.push(match byte {
            ESC => [END, ESC][usize::from(bytes.next()? - 0xDC)],
            _ => byte,
        });
    }
    Some(packet)
}

pub struct Line {
    simulator: Simulator,
    rx: Pin,
    tx: Pin,
    /// The host's bit time, which need not be the shell's.
    clocks_per_bit: f64,
    /// The level of the shell's input in each coming cycle.
    outgoing: VecDeque<bool>,
}

impl Line {
    /// Connects to a shell just out of reset, at `baud_ratio` times the right rate.
    pub fn open(engine: &Module, board: &str, baud_ratio: f64) -> Self {
        let (shell, clock) = shell(engine, board);
        let compiled = verilator()
            .compile(&Sources::new(shell.module(), "test"))
            .unwrap();
        let mut simulator = Simulator::new(&compiled, baud_ratio.to_bits()).unwrap();
        let [rx, tx, rst] = ["uart_rx", "uart_tx", "rst"].map(|name| simulator.pin(name));
        simulator.set(rx, true);
        simulator.set(rst, true);
        (0..4).for_each(|_| simulator.step());
        simulator.set(rst, false);
        Self {
            simulator,
            rx,
            tx,
            clocks_per_bit: clock.mhz() / baud_ratio,
            outgoing: VecDeque::new(),
        }
    }

    /// Queues bytes with no pause between them.
    pub fn send(&mut self, bytes: &[u8]) {
        let bits = bytes.iter().flat_map(|&byte| {
            let word = 0x200 | u16::from(byte) << 1;
            (0..10).map(move |place| word >> place & 1 == 1)
        });
        let bits: Vec<_> = bits.collect();
        let cycles = (bits.len() as f64 * self.clocks_per_bit) as usize;
        let level = |cycle| bits[(cycle as f64 / self.clocks_per_bit) as usize];
        self.outgoing.extend((0..cycles).map(level));
    }

    /// Queues a low level for this many bit times, and then a long pause.
    pub fn hold_low(&mut self, bits: f64) {
        for (level, bits) in [(false, bits), (true, 12.0)] {
            self.outgoing
                .extend(vec![level; (bits * self.clocks_per_bit) as usize]);
        }
    }

    pub fn led(&self) -> bool {
        self.simulator.is_high(self.simulator.pin("led"))
    }

    /// Runs until all is sent and the shell has long been silent, and gives what it sent.
    pub fn replies(&mut self) -> Vec<Reply> {
        let mut levels = Vec::new();
        let mut quiet = 0;
        while quiet < SILENCE {
            let sending = self.outgoing.pop_front();
            self.simulator.set(self.rx, sending.unwrap_or(true));
            self.simulator.step();
            let high = self.simulator.is_high(self.tx);
            quiet = if high && sending.is_none() {
                quiet + 1
            } else {
                0
            };
            levels.push(high);
            assert!(levels.len() < 20_000_000, "the shell never falls silent");
        }

        let mut bytes = Vec::new();
        let mut rest = &levels[..];
        while let Some(start) = rest.iter().position(|high| !high) {
            let middle = |bit: u8| start + ((f64::from(bit) + 0.5) * self.clocks_per_bit) as usize;
            assert!(!rest[middle(0)] && rest[middle(9)], "bad start or stop bit");
            bytes.push(
                (0..8)
                    .map(|bit| u8::from(rest[middle(bit + 1)]) << bit)
                    .sum(),
            );
            rest = &rest[middle(9)..];
        }
        let frames = bytes.split_inclusive(|&byte| byte == END);
        frames
            .map(|frame| unframe(frame.strip_suffix(&[END]).expect("an open frame")))
            .collect()
    }
}
