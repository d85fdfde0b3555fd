//! `kenyon query`: a design's answers, from the golden model or from its hardware.

use std::io::{self, Cursor, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use image::ImageFormat;
use kenyon_rtl::Request;

use crate::answers::Answers;
use crate::back_end::{On, OnFlags, Running};
use crate::console::Console;
use crate::design::{Ask, Filling, InputOptions, Queries, StoredDesign};
use crate::output::OutputFile;
use crate::progress::Progress;
use crate::{Error, Result};

/// Batches grow until one takes this long: few enough to be cheap, small enough to stay in memory.
const BATCH_TIME: Duration = Duration::from_millis(100);

/// Answer each row of a file, as CSV on standard output
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The queries: a .npy file of vectors, a table, a text, or PNG images; - reads a table or text from standard input
    input: PathBuf,
    #[command(flatten)]
    on: OnFlags,
    /// Draw the objects that a scene design found, as a PNG file
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    options: InputOptions,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let (on, stored) = (self.on.or(On::Golden)?, StoredDesign::open(&self.design)?);
        if stored.design().filling() == Filling::Needed && self.options.items.is_none() {
            let design = stored.path().display();
            return Err(Error::input(format!("{design} stores no items to search"))
                .help("add `--items FILE.npy`, or name them in the design with `items`"));
        }
        let drawing = (self
            .draw
            .as_deref()
            .map(|path| claim_picture(&stored, path)))
        .transpose()?;
        let mut queries = stored.read_queries(&self.input, &self.options)?;
        query(&stored, &mut *queries, &on, console, &mut io::stdout())?;
        let Some(file) = drawing else {
            return Ok(());
        };
        let mut png = Cursor::new(Vec::new());
        (queries.picture()?.write_to(&mut png, ImageFormat::Png)).map_err(Error::input)?;
        file.write(png.into_inner())
    }
}

fn claim_picture(stored: &StoredDesign, path: &Path) -> Result<OutputFile> {
    if !stored.design().draws() {
        let design = stored.path().display();
        return Err(
            Error::input(format!("{design} has nothing for `--draw` to draw"))
                .help("it draws the objects that a design with `templates` finds"),
        );
    }
    match ImageFormat::from_path(path) {
        Ok(ImageFormat::Png) => OutputFile::claim(path, "query"),
        _ => Err(Error::writing(
            path,
            "the picture is a PNG, so its name must end in .png",
        )),
    }
}

/// Writes the answers of `stored` to `queries` as they come: as CSV, or as `console` asks.
pub fn query(
    stored: &StoredDesign,
    queries: &mut dyn Queries,
    on: &On,
    console: Console,
    out: &mut dyn Write,
) -> Result<()> {
    let mut hardware = match on {
        On::Golden => None,
        _ => Some(Running::start(stored.engine()?, on, &queries.load()?)?),
    };
    let mut answers = Answers::new(out, stored.design().columns(), console)?;
    in_batches(queries.remaining(), |most| {
        let mut ask = (hardware.as_mut()).map(|hardware| |sent: &[Request]| hardware.ask(sent));
        let ask = ask.as_mut().map(|ask| ask as &mut Ask);
        let answered = queries.answer(most, ask, &mut answers)?;
        answers.flush()?;
        Ok(answered)
    })?;
    answers.finish()?;
    queries.conclude();
    Ok(())
}

/// Calls `answer` with a number of rows until it answers none.
fn in_batches(rows: Option<usize>, mut answer: impl FnMut(usize) -> Result<usize>) -> Result<()> {
    // On a terminal the answers themselves show progress, and a bar would cut into them.
    let rows = rows.filter(|_| !io::stdout().is_terminal());
    let progress = rows.map(|rows| Progress::counting("Answering", rows));
    let mut size = 4 * rayon::current_num_threads();
    loop {
        let started = Instant::now();
        let answered = answer(size)?;
        if answered == 0 {
            return Ok(());
        }
        progress.iter().for_each(|bar| bar.advance(answered));
        if answered == size && started.elapsed() < BATCH_TIME {
            size *= 2;
        }
    }
}
