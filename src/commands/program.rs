//! `kenyon program`: loads a build into a board.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use kenyon_fpga::Tools;
use serde::{Deserialize, Serialize};

use super::build::REPORT;
use crate::console::Console;
use crate::{Error, Result};

/// Load a build into a board, with openFPGALoader
#[derive(clap::Args)]
pub struct Args {
    /// The folder that `kenyon build` or `kenyon run` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write the board's flash, which outlasts power; iCE40 boards always do
    #[arg(long)]
    flash: bool,
    /// More options for openFPGALoader, such as --cable=ft232
    #[arg(last = true, value_name = "OPTION")]
    options: Vec<String>,
}

/// What a build's report says of its bitstream.
#[derive(Deserialize, Serialize)]
struct Loaded {
    design: String,
    hash: String,
    board: String,
    bitstream: PathBuf,
    loader: Option<String>,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let build = Loaded::read(&self.folder)?;
        if build.loader.is_none() && self.options.is_empty() {
            let problem = format!("the board file of {} named no `loader`", build.board);
            return Err(Error::input(problem).help(
                "give openFPGALoader its options, as in `kenyon program DIR -- --cable=ft232`",
            ));
        }
        let board = build.loader.iter().map(|name| format!("--board={name}"));
        let flash = self.flash.then(|| "--write-flash".to_owned());
        let options: Vec<_> = board.chain(flash).chain(self.options).collect();
        Tools::from_env()?.load(&build.bitstream, &options)?;
        console.report(&build)
    }
}

impl Loaded {
    fn read(folder: &Path) -> Result<Self> {
        let unreadable = |path: &Path, reason: &dyn fmt::Display| {
            Error::reading(path, reason).help("give the folder that `kenyon build` wrote")
        };
        let path = folder.join(REPORT);
        let json = fs::read(&path).map_err(|error| unreadable(&path, &error))?;
        let mut build: Self =
            serde_json::from_slice(&json).map_err(|error| unreadable(&path, &error))?;
        // The folder may have moved since.
        build.bitstream = folder.join(build.bitstream.file_name().unwrap_or_default());
        fs::metadata(&build.bitstream).map_err(|error| unreadable(&build.bitstream, &error))?;
        Ok(build)
    }
}

impl fmt::Display for Loaded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Design        {}", self.design)?;
        writeln!(
            f,
            "Loaded        {} into {}",
            self.bitstream.display(),
            self.board
        )
    }
}
