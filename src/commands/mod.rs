//! The command line. Each command is a file with its `Args`, which have a `run`.

pub mod build;
pub mod cosim;
mod doctor;
mod emulate;
mod export;
mod fly;
pub mod generate;
mod learn;
mod matching;
mod mutate;
mod new;
mod program;
pub mod query;
mod reproduce;
mod run;
mod setup;
mod train;

use std::fmt;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde::Serialize;

use crate::console::{self, Console};
use crate::design::StoredDesign;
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
enum Command {
    Setup(setup::Args),
    Doctor(doctor::Args),
    New(new::Args),
    Train(Box<train::Args>),
    Learn(learn::Args),
    Query(query::Args),
    Export(export::Args),
    Match(matching::Args),
    Generate(generate::Args),
    Cosim(cosim::Args),
    Mutate(mutate::Args),
    Build(build::Args),
    Run(run::Args),
    Program(program::Args),
    Emulate(emulate::Args),
    Reproduce(reproduce::Args),
}

impl Command {
    fn run(self, console: Console) -> Result<()> {
        match self {
            Self::Setup(args) => args.run(console),
            Self::Doctor(args) => args.run(console),
            Self::New(args) => args.run(console),
            Self::Train(args) => args.run(console),
            Self::Learn(args) => args.run(console),
            Self::Query(args) => args.run(console),
            Self::Export(args) => args.run(console),
            Self::Match(args) => args.run(console),
            Self::Generate(args) => args.run(console),
            Self::Cosim(args) => args.run(console),
            Self::Mutate(args) => args.run(console),
            Self::Build(args) => args.run(console),
            Self::Run(args) => args.run(console),
            Self::Program(args) => args.run(console),
            Self::Emulate(args) => args.run(console),
            Self::Reproduce(args) => args.run(console),
        }
    }
}

/// Runs the command that the process's arguments name, and gives its exit status.
pub fn main() -> ExitCode {
    output::finish_writes_before_interrupts();
    let CommandLine { command, console } = CommandLine::parse();
    console::conclude(command.run(console))
}

/// A report about a design, headed by what the design is.
#[derive(Serialize)]
struct Summary<'a, R> {
    design: String,
    #[serde(flatten)]
    report: &'a R,
}

impl<'a, R> Summary<'a, R> {
    fn new(stored: &StoredDesign, report: &'a R) -> Self {
        let design = stored.design().describe();
        Self { design, report }
    }
}

impl<R: fmt::Display> fmt::Display for Summary<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Design        {}\n{}", self.design, self.report)
    }
}
