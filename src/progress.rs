//! Progress of long work, on standard error.
//!
//! Quick work shows nothing. Longer work draws a bar on a terminal, and elsewhere (a log, CI)
//! prints a plain line now and then.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::console;

const FIRST_DRAW: Duration = Duration::from_millis(300);
const REDRAW: Duration = Duration::from_millis(100);
const FIRST_LINE: Duration = Duration::from_secs(2);
const NEXT_LINE: Duration = Duration::from_secs(15);

/// Shows that work is going on, until it is dropped. Threads may share it.
///
/// ```
/// let progress = kenyon::progress::Progress::counting("Encoding rows", 1000);
/// progress.advance(1000);
/// ```
pub struct Progress {
    bar: ProgressBar,
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Work of unknown length.
    pub fn waiting(doing: impl Into<String>) -> Self {
        Self::start(doing.into(), None, "{spinner} {msg} ({elapsed})")
    }

    /// Work of `total` steps.
    pub fn counting(doing: impl Into<String>, total: usize) -> Self {
        let template = "{msg} {bar:30} {human_pos} of {human_len} ({eta} left)";
        Self::start(doing.into(), Some(total as u64), template)
    }

    /// Counts `steps` more as done.
    pub fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
    }

    /// Shows `done` of `total` steps, for work that finds its length on the way.
    pub fn set(&self, done: usize, total: usize) {
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
    }

    /// Says what is being done now.
    pub fn describe(&self, doing: impl Into<String>) {
        self.bar.set_message(doing.into());
    }

    fn start(doing: String, total: Option<u64>, template: &str) -> Self {
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_message(doing);
        let (stop, stopped) = mpsc::channel();
        let shown = bar.clone();
        let painter = thread::spawn(move || match io::stderr().is_terminal() {
            true => draw(&shown, &stopped),
            false => log(&shown, &stopped),
        });
        Self {
            bar,
            painter: Some((stop, painter)),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            let _ = painter.join();
        }
        self.bar.finish_and_clear();
        console::BARS.remove(&self.bar);
    }
}

fn still_running(stopped: &Receiver<()>, after: Duration) -> bool {
    stopped.recv_timeout(after) == Err(RecvTimeoutError::Timeout)
}

fn draw(bar: &ProgressBar, stopped: &Receiver<()>) {
    if still_running(stopped, FIRST_DRAW) {
        console::BARS.add(bar.clone());
        while still_running(stopped, REDRAW) {
            bar.tick();
        }
    }
}

fn log(bar: &ProgressBar, stopped: &Receiver<()>) {
    let mut pause = FIRST_LINE;
    while still_running(stopped, pause) {
        let count = match bar.length() {
            Some(total) => format!(": {} of {total}", bar.position()),
            None => String::new(),
        };
        let seconds = bar.elapsed().as_secs();
        console::status(format_args!("{}{count} ({seconds} s)", bar.message()));
        pause = NEXT_LINE;
    }
}
