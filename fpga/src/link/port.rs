//! A serial port, read a frame at a time.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use serialport::SerialPort;

use super::LinkFault;
use super::frame::{FLAG, Frame, Kind};
use crate::BAUD;

/// No engine that fits a chip has a reply this long.
const LONGEST_FRAME: usize = 1 << 23;

/// What a wait for a frame brought.
pub(super) enum Heard {
    Frame(Frame),
    /// A frame with a wrong checksum.
    Damage,
    /// Bytes that end no frame.
    Part,
    Nothing,
}

pub(super) struct Port {
    device: Box<dyn SerialPort>,
    /// How long a write may be held up.
    patience: Duration,
    unfinished: Vec<u8>,
    finished: VecDeque<Heard>,
}

impl Port {
    pub fn open(path: &Path, patience: Duration) -> Result<Self, LinkFault> {
        use serialport::ErrorKind::{Io, NoDevice};

        let device = serialport::new(path.to_string_lossy(), BAUD).open();
        let device = device.map_err(|error| match error.kind() {
            Io(ErrorKind::NotFound) => LinkFault::Missing,
            Io(ErrorKind::PermissionDenied) => LinkFault::Forbidden,
            NoDevice => LinkFault::InUse,
            _ => LinkFault::Unusable(error.description),
        })?;
        Ok(Self {
            device,
            patience,
            unfinished: Vec::new(),
            finished: VecDeque::new(),
        })
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), LinkFault> {
        self.set_timeout(self.patience)?;
        // The timeout covers only the wait for room, and a long write would then block.
        let sent = bytes
            .chunks(256)
            .try_for_each(|chunk| self.device.write_all(chunk));
        sent.map_err(|error| match error.kind() {
            ErrorKind::TimedOut => LinkFault::Silent(self.patience),
            _ => disconnected(error),
        })
    }

    /// Ends whatever frame the shell is in the middle of, and sends one of this kind.
    pub fn interrupt_with(&mut self, kind: Kind) -> Result<(), LinkFault> {
        self.send(&[vec![FLAG], Frame::encode(kind, 0, &[])].concat())
    }

    /// Waits up to `wait` for a byte.
    pub fn listen(&mut self, wait: Duration) -> Result<Heard, LinkFault> {
        if self.finished.is_empty() {
            self.set_timeout(wait)?;
            let mut bytes = [0; 4096];
            match self.device.read(&mut bytes) {
                Ok(0) => return Err(disconnected(ErrorKind::UnexpectedEof.into())),
                Ok(count) => bytes[..count].iter().for_each(|&byte| self.take(byte)),
                Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(Heard::Nothing),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(disconnected(error)),
            }
        }
        if self.unfinished.len() > LONGEST_FRAME {
            return Err(LinkFault::Noisy);
        }
        Ok(self.finished.pop_front().unwrap_or(Heard::Part))
    }

    fn take(&mut self, byte: u8) {
        if byte != FLAG {
            self.unfinished.push(byte);
        } else if !self.unfinished.is_empty() {
            let frame = Frame::decode(&std::mem::take(&mut self.unfinished));
            self.finished
                .push_back(frame.map_or(Heard::Damage, Heard::Frame));
        }
    }

    fn set_timeout(&mut self, timeout: Duration) -> Result<(), LinkFault> {
        let set = self.device.set_timeout(timeout);
        set.map_err(|error| disconnected(error.into()))
    }
}

fn disconnected(error: io::Error) -> LinkFault {
    LinkFault::Disconnected(error.to_string())
}
