//! What went wrong, what to do about it, and the exit status that goes with it.

use std::fmt::{self, Display};
use std::io;
use std::ops::Range;
use std::path::Path;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource, SourceCode,
};

/// The result of anything that a command does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a command stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The reader of standard output has seen enough, as `head` does.
    ClosedPipe,
    /// A check failed: a mismatch, a design that does not fit, a missed timing.
    Check,
    /// The work could not be done: bad input, bad usage, or a missing or failing tool.
    Input,
}

impl Cause {
    /// The process's exit status.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::ClosedPipe => 0,
            Self::Check => 1,
            Self::Input => 2,
        }
    }
}

/// A message for the user, with optional advice and the line that it is about.
///
/// ```
/// use kenyon::Error;
///
/// let error = Error::input("`top` is 0")
///     .at("design.toml".as_ref(), "top = 0\n", 6..7, "too small")
///     .help("ask for 1 item or more");
/// assert_eq!(error.cause().exit_status(), 2);
/// assert!(error.render(false).contains("design.toml:1:7"));
/// ```
#[derive(Debug)]
pub struct Error {
    cause: Cause,
    message: String,
    help: Option<String>,
    excerpt: Option<Box<Excerpt>>,
}

#[derive(Debug)]
struct Excerpt {
    source: NamedSource<String>,
    label: LabeledSpan,
}

impl Error {
    fn new(cause: Cause, message: impl Display) -> Self {
        Self {
            cause,
            message: message.to_string(),
            help: None,
            excerpt: None,
        }
    }

    /// The work could not be done: exit status 2.
    pub fn input(message: impl Display) -> Self {
        Self::new(Cause::Input, message)
    }

    /// A check failed: exit status 1.
    pub fn check(message: impl Display) -> Self {
        Self::new(Cause::Check, message)
    }

    /// `path` could not be read.
    pub fn reading(path: &Path, reason: impl Display) -> Self {
        Self::input(format!("cannot read {}: {reason}", path.display()))
    }

    /// `path` could not be written.
    pub fn writing(path: &Path, reason: impl Display) -> Self {
        Self::input(format!("cannot write {}: {reason}", path.display()))
    }

    /// Standard output could not be written. A closed pipe ends the command quietly.
    pub fn printing(error: io::Error) -> Self {
        let cause = match error.kind() {
            io::ErrorKind::BrokenPipe => Cause::ClosedPipe,
            _ => Cause::Input,
        };
        Self::new(cause, format!("cannot write to standard output: {error}"))
    }

    /// Adds what to do about it.
    #[must_use]
    pub fn help(mut self, advice: impl Display) -> Self {
        self.help = Some(advice.to_string());
        self
    }

    /// Points at the bytes `span` of `text`, which is the content of `path`.
    #[must_use]
    pub fn at(mut self, path: &Path, text: &str, span: Range<usize>, label: impl Display) -> Self {
        self.excerpt = Some(Box::new(Excerpt {
            source: NamedSource::new(path.display().to_string(), text.to_owned()),
            label: LabeledSpan::at(span, label.to_string()),
        }));
        self
    }

    /// Why the command stopped.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// The message, excerpt and advice as the command prints them.
    pub fn render(&self, colour: bool) -> String {
        let mut theme = match colour {
            true => GraphicalTheme::unicode(),
            false => GraphicalTheme::none(),
        };
        theme.characters.error = "error:".into();
        let mut text = String::new();
        // Unwrapped lines keep paths whole, for copying and for grep.
        let rendered = GraphicalReportHandler::new_themed(theme)
            .with_wrap_lines(false)
            .render_report(&mut text, self);
        rendered.map_or_else(|_| format!("error: {self}\n"), |()| text)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl From<kenyon_fpga::Error> for Error {
    fn from(error: kenyon_fpga::Error) -> Self {
        let cause = match error.is_failed_check() {
            true => Cause::Check,
            false => Cause::Input,
        };
        Self {
            help: error.help(),
            ..Self::new(cause, error)
        }
    }
}

impl std::error::Error for Error {}

impl From<kenyon_golden::Error> for Error {
    fn from(error: kenyon_golden::Error) -> Self {
        Self::input(error)
    }
}

impl From<kenyon_rtl::Error> for Error {
    fn from(error: kenyon_rtl::Error) -> Self {
        use kenyon_rtl::Error::{
            ForeignState, InputSize, MalformedReply, Refused, Setting, TooLarge,
        };
        match error {
            Setting { .. } | InputSize { .. } | ForeignState => Self::input(error),
            Refused(_) | MalformedReply => Self::check(error),
            TooLarge { .. } => Self::check(format!("the design does not fit any chip: {error}"))
                .help(
                    "lower the sizes behind that figure; `kenyon query` still runs it in software",
                ),
        }
    }
}

impl From<kenyon_sim::Error> for Error {
    fn from(error: kenyon_sim::Error) -> Self {
        Self::input(error)
    }
}

impl Diagnostic for Error {
    fn help<'a>(&'a self) -> Option<Box<dyn Display + 'a>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpt.as_ref()?.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = self.excerpt.as_ref()?.label.clone();
        Some(Box::new(std::iter::once(label)))
    }
}
