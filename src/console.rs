//! What a command prints: results on standard output, notes on standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use indicatif::MultiProgress;
use serde::Serialize;

use crate::error::{Cause, Error, Result};

/// The progress bars on the screen, which make way for each line that is printed.
pub(crate) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// How results are printed.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Console {
    /// Print one JSON document in place of the summary
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

impl Console {
    /// Prints a command's summary, for people or as JSON.
    ///
    /// A closed pipe is no error here, so the command's own verdict still sets the exit status.
    pub fn report(self, report: &(impl Serialize + Display)) -> Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(report).map_err(Error::input)?,
            false => report.to_string(),
        };
        match writeln!(io::stdout(), "{}", text.trim_end()).map_err(Error::printing) {
            Err(error) if error.cause() == Cause::ClosedPipe => Ok(()),
            printed => printed,
        }
    }
}

/// Tells the user something that is no result, on standard error.
pub fn note(text: impl Display) {
    status(format_args!("note: {text}"));
}

/// Prints a line on standard error. If that is closed, there is nobody left to tell.
pub fn status(line: impl Display) {
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{line}"));
}

/// Prints why a command stopped early, if it did, and gives its exit status.
pub fn conclude(outcome: Result<()>) -> ExitCode {
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    if error.cause() != Cause::ClosedPipe {
        let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        status(error.render(colour).trim());
    }
    ExitCode::from(error.cause().exit_status())
}

/// A count with separators and its noun: `1 item`, `1,024 items`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    let noun = if count == 1 { one } else { many };
    format!("{} {noun}", indicatif::HumanCount(count as u64))
}

/// A word of a suggested command, quoted if a shell needs that.
pub fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(word.into())
}
