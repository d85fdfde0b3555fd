//! Loads a bitstream into a board, with openFPGALoader.

use std::io;
use std::path::{self, Path};
use std::process::Command;

use crate::{Error, Result, Tools};

const LOADER: &str = "openFPGALoader";

impl Tools {
    /// Runs openFPGALoader with `options`, such as `--board=ulx3s`, on `bitstream`. All that it
    /// prints goes to standard error.
    pub fn load(&self, bitstream: &Path, options: &[String]) -> Result<()> {
        let program = self.extra(LOADER, "openfpgaloader")?;
        let bitstream = path::absolute(bitstream).map_err(Error::at(bitstream))?;
        let mut command = Command::new(&program);
        command.args(options).arg(bitstream).stdout(io::stderr());
        match command.status().map_err(Error::at(&program))? {
            status if status.success() => Ok(()),
            status => Err(Error::NotLoaded(status)),
        }
    }
}
