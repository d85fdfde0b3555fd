//! What can go wrong, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::{Board, CriticalPath, LinkFault, Shortage};

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a board, a tool, a build or a link was refused.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name is neither a built-in board nor a file.
    #[error("there is no board named `{0}`")]
    UnknownBoard(String),

    /// A board file, or its pin file, is wrong.
    #[error("{}: {}", path.display(), problem.trim_end())]
    BoardFile {
        /// The board file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },

    /// The board cannot make the clock.
    #[error("{0}")]
    Clock(String),

    /// The module lacks an engine's ports.
    #[error("{0}")]
    NotAnEngine(String),

    /// There is no folder for the tools.
    #[error("there is no home folder to keep the tools in; set KENYON_HOME")]
    NoHome,

    /// A tool is not installed, or is too old.
    #[error("{tool} {problem}")]
    ToolMissing {
        /// The tool's name.
        tool: &'static str,
        /// What was found in its place.
        problem: String,
    },

    /// A program that only one command needs is not on the search path.
    #[error("{program} is not installed")]
    ExtraMissing {
        /// Its name.
        program: &'static str,
        /// Debian's package of it.
        package: &'static str,
    },

    /// Tools are missing that Kenyon cannot install on this system.
    #[error("cannot install {tools}: {reason}")]
    CannotInstall {
        /// The missing tools.
        tools: String,
        /// What this system lacks.
        reason: &'static str,
    },

    /// A tool ran and failed.
    #[error("{tool} failed: {reason}\nIts log is {}", log.display())]
    ToolFailed {
        /// The tool's name.
        tool: String,
        /// The tool's own complaint, or how it ended.
        reason: String,
        /// All that it printed.
        log: PathBuf,
    },

    /// The design needs more than the chip has.
    #[error("the design does not fit {board}: {shortage}")]
    DoesNotFit {
        /// The board's name.
        board: String,
        /// What ran out.
        shortage: Shortage,
    },

    /// The routed design is slower than its clock.
    #[error(
        "the design misses timing: it reaches {fmax_mhz:.2} MHz and its clock is \
         {clock_mhz:.2} MHz, so no bitstream was written\n\
         The slowest path runs {critical_path}\nThe log is {}", log.display()
    )]
    MissesTiming {
        /// The best that any seed reached.
        fmax_mhz: f64,
        /// The clock that it had to meet.
        clock_mhz: f64,
        /// The slowest path with that seed.
        critical_path: CriticalPath,
        /// nextpnr's log for that seed.
        log: PathBuf,
    },

    /// openFPGALoader ended like this, having said why.
    #[error("openFPGALoader did not load the board ({0})")]
    NotLoaded(ExitStatus),

    /// A bitstream cannot be simulated.
    #[error("{}: {problem}", path.display())]
    Bitstream {
        /// Its file.
        path: PathBuf,
        /// Why not.
        problem: String,
    },

    /// A serial port, or the board behind it, failed.
    #[error("{}: {fault}", port.display())]
    Link {
        /// The port.
        port: PathBuf,
        /// How it failed.
        fault: LinkFault,
    },

    /// A virtual board could not be compiled or started.
    #[error(transparent)]
    Simulation(#[from] kenyon_sim::Error),

    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// Whether the input was sound and the design failed a check: it is too large or too slow.
    pub fn is_failed_check(&self) -> bool {
        matches!(self, Self::DoesNotFit { .. } | Self::MissesTiming { .. })
    }

    /// What to change, where the message does not say so already.
    pub fn help(&self) -> Option<String> {
        match self {
            Self::UnknownBoard(_) => Some(format!(
                "give one of {}, or the path of a board file",
                Board::names().join(", ")
            )),
            Self::ToolMissing { .. } => Some("`kenyon setup` installs the tools".into()),
            Self::ExtraMissing { package, .. } => {
                Some(format!("on Debian, `sudo apt-get install {package}`"))
            }
            Self::NotLoaded(_) => {
                Some("plug the board in, and see that you may open its USB device".into())
            }
            Self::Bitstream { .. } => Some(
                "give the `--board` that it was built for; for an ECP5, use `--on netlist`".into(),
            ),
            Self::DoesNotFit { shortage, .. } => Some(shortage.advice()),
            Self::MissesTiming { fmax_mhz, .. } => Some(format!(
                "leave `--clock` out, ask for {} MHz or less, or try another seed",
                fmax_mhz.floor()
            )),
            Self::Link { fault, .. } => fault.help().map(Into::into),
            _ => None,
        }
    }

    /// Names the file in an I/O error.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File {
            path: path.into(),
            cause,
        }
    }
}
