//! What stops a simulation from running.

use std::io;
use std::path::{Path, PathBuf};

/// A simulation that could not be built or started.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A program could not be run.
    #[error("cannot run {}: {source}", program.display())]
    MissingTool {
        /// The program.
        program: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// A program ended with an error.
    #[error("{} failed; its log is {}", program.display(), log.display())]
    ToolFailed {
        /// The program.
        program: PathBuf,
        /// What it printed.
        log: PathBuf,
    },
    /// Verilator's makefiles cannot work in such a folder.
    #[error("Verilator cannot build in {}, as its path has a space: set TMPDIR to another folder", .0.display())]
    SpaceInPath(PathBuf),
    /// Mutants say nothing of a design that does not pass as it is.
    #[error("the hardware fails co-simulation even without a mutation")]
    FailsUnmutated,
    /// A file or folder could not be used.
    #[error("{}: {source}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// A compiled simulation could not be loaded.
    #[error("cannot load the simulation in {}; deleting that folder rebuilds it: {source}", folder.display())]
    Load {
        /// Its place in the cache.
        folder: PathBuf,
        /// Why not.
        source: libloading::Error,
    },
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |source| Self::File { path, source }
    }
}
