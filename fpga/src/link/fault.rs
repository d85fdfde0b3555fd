//! The ways in which a link fails.

use std::time::Duration;

/// Why a [`Link`](super::Link) could not be opened, or stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkFault {
    /// Nothing has this path.
    #[error("there is no such serial port")]
    Missing,
    /// The user may not open the port.
    #[error("no permission to open this serial port")]
    Forbidden,
    /// The port is locked.
    #[error("another program is using this serial port")]
    InUse,
    /// The path is something else, or the port's driver refuses the settings.
    #[error("cannot be used as a serial port: {0}")]
    Unusable(String),
    /// Reading or writing failed, as it does when the cable is pulled.
    #[error("the connection was lost: {0}")]
    Disconnected(String),
    /// No byte came for this long.
    #[error("the board has not answered in {} s", .0.as_secs())]
    Silent(Duration),
    /// Bytes came, but no greeting from a shell.
    #[error("something answers, but not as a Kenyon bitstream does")]
    Foreign,
    /// The bitstream was built from another design.
    #[error(
        "the board holds another design: its hash is {found:016x}, and this one's is {expected:016x}"
    )]
    OtherDesign {
        /// The host's hash.
        expected: u64,
        /// The board's.
        found: u64,
    },
    /// The design is the same, but its requests are packed in another way.
    #[error("the board holds this design with other `[hardware]` settings")]
    OtherHardware,
    /// The engine's state is no longer the design's.
    #[error(
        "the board has learned since it was programmed, so its answers would differ from the design's"
    )]
    HasLearned,
    /// The board went through reset, and has lost what was written to it.
    #[error("the board was reset in the middle of the work")]
    Reset,
    /// Attempt after attempt was damaged.
    #[error("the line is too noisy: no request gets through")]
    Noisy,
    /// A reply was damaged beyond recall, and asking again could change the engine twice.
    #[error("a request was carried out, once, but its reply was lost on the line")]
    ReplyLost,
}

impl LinkFault {
    /// What to do about it.
    pub fn help(&self) -> Option<&'static str> {
        Some(match self {
            Self::Missing => {
                "plug the board in; its port is like /dev/ttyUSB1, or /dev/cu.usbserial-1 on a Mac"
            }
            Self::Forbidden => {
                "join the port's group, on Debian with `sudo usermod -aG dialout $USER`, and log in again"
            }
            Self::InUse | Self::Unusable(_) => return None,
            Self::Silent(_) | Self::Foreign => {
                "load a bitstream with `kenyon program`; of a board's two ports, the second is its UART"
            }
            Self::OtherDesign { .. } | Self::OtherHardware => {
                "`kenyon build` this design, and `kenyon program` the board"
            }
            Self::HasLearned => "`kenyon program` loads it afresh",
            Self::Disconnected(_) | Self::Reset | Self::Noisy | Self::ReplyLost => {
                "check the cable and the board's power, and run this again"
            }
        })
    }
}
