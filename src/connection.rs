//! An engine at the far end of a UART: on a board, or in a simulated bitstream.

use std::path::Path;
use std::time::Duration;

use kenyon_fpga::{Board, Cable, Circuit, Link, Tools, VirtualBoard};
use kenyon_rtl::{Backend, BackendError, Engine, Packet};

use crate::console::{self, counted};
use crate::progress::Progress;
use crate::{Error, Result, back_end};

/// A simulated bitstream runs hundreds of times slower than a chip.
const BITSTREAM_PATIENCE: Duration = Duration::from_secs(60);

/// What holds the engine.
#[derive(Clone, Debug)]
pub enum FarEnd {
    /// The board on this serial port.
    Port(Box<Path>),
    /// This bitstream, in a virtual board of this kind.
    Bitstream(Box<Path>, Box<Board>),
}

/// A checked link to a [`FarEnd`].
pub struct Connection {
    link: Link,
    _board: Option<VirtualBoard>,
}

impl FarEnd {
    /// Opens the link, unless the far end holds anything but `engine`.
    pub fn connect(&self, engine: &dyn Engine) -> Result<Connection> {
        let progress = Progress::waiting("Checking the board");
        let (bitstream, board) = match self {
            Self::Bitstream(bitstream, board) => (bitstream, board),
            Self::Port(port) => {
                let link = Link::open(port, engine, Link::PATIENCE)?;
                return Ok(Connection { link, _board: None });
            }
        };
        progress.describe("Turning the bitstream into a simulation");
        let (tools, verilator) = (Tools::from_env()?, back_end::verilator()?);
        let circuit =
            Circuit::of_bitstream(bitstream, engine.protocol(), board, &tools, &verilator)?;
        let board = VirtualBoard::start(&circuit, Cable::default())?;
        let link =
            Link::open(board.port(), engine, BITSTREAM_PATIENCE).map_err(|error| match error {
                kenyon_fpga::Error::Link { fault, .. } => {
                    Error::input(format!("{}: {fault}", bitstream.display()))
                        .help("give the design and the `--board` that it was built from")
                }
                error => error.into(),
            })?;
        Ok(Connection {
            link,
            _board: Some(board),
        })
    }
}

impl Backend for Connection {
    fn exchange(
        &mut self,
        requests: &[Packet],
        on_reply: &mut dyn FnMut(Packet) -> Result<(), BackendError>,
    ) -> Result<(), BackendError> {
        self.link.exchange(requests, on_reply)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let recoveries @ 1.. = self.link.recoveries() {
            let times = counted(recoveries, "time", "times");
            console::note(format_args!(
                "the line damaged a frame {times}; no answer suffers from that"
            ));
        }
    }
}
