//! How long requests take through a link, by a model of the shell.

use kenyon_rtl::{Prediction, Protocol, Schedule};

use super::frame::{Frame, Kind};
use super::window::AHEAD;
use crate::BAUD;
use crate::shell::requests::STEP_CLOCKS;
use crate::shell::uart::BITS_PER_BYTE;

/// What some requests put on the line, and what they cost the shell and its engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    sent_bytes: usize,
    /// Those of them that had to wait for the reply before.
    held_bytes: usize,
    received_bytes: usize,
    shell_clocks: usize,
    engine_clocks: u64,
}

impl Traffic {
    /// Adds a request, with the golden model's `prediction` for it.
    pub fn add(&mut self, protocol: &Protocol, packet: &[u8], prediction: &Prediction) {
        let words = prediction.reply.iter().map(|word| word.value);
        let reply = Vec::from_iter(words.flat_map(u32::to_le_bytes));
        let [sent, received] =
            [packet, &reply].map(|body| Frame::encode(Kind::Packet, 0, body).len());
        self.sent_bytes += sent;
        self.held_bytes += sent.saturating_sub(AHEAD);
        self.received_bytes += received;
        self.shell_clocks += STEP_CLOCKS * (sent + packet.len() / protocol.beat_bytes());
        // The shell gives its engine one request at a time.
        let mut alone = Schedule::new(protocol);
        alone.add(packet, prediction);
        self.engine_clocks += alone.cycles();
    }

    /// The time that they take at a clock of `mhz`, with a host that reacts at once.
    pub fn seconds(&self, mhz: f64) -> f64 {
        let on_line = |bytes: usize| (bytes * BITS_PER_BYTE) as f64 / f64::from(BAUD);
        let reading = on_line(self.held_bytes).max(self.shell_clocks as f64 / (mhz * 1e6));
        let working = self.engine_clocks as f64 / (mhz * 1e6);
        on_line(self.sent_bytes).max(reading + working + on_line(self.received_bytes))
    }
}
