//! The command line. Each command is a file with its `Args`, which have a `run`.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::console::{self, Console};
use crate::{Result, output};

/// Brain-inspired algorithms as verified hardware for small FPGAs.
#[derive(Parser)]
#[command(name = "kenyon", version, after_help = EXIT_STATUS)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: Console,
}

const EXIT_STATUS: &str = "Exit status: 0 done; 1 a check failed; 2 bad input or usage.";

#[derive(Subcommand)]
enum Command {}

impl Command {
    fn run(self, _console: Console) -> Result<()> {
        match self {}
    }
}

/// Runs the command that the process's arguments name, and gives its exit status.
#[allow(unreachable_code, unused_variables)]
pub fn main() -> ExitCode {
    output::finish_writes_before_interrupts();
    let CommandLine { command, console } = CommandLine::parse();
    match command.run(console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::complain(&error);
            ExitCode::from(error.cause().exit_status())
        }
    }
}
