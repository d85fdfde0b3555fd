//! `kenyon query`: a design's answers, from the golden model or from its hardware.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use kenyon_rtl::{Backend, Engine, Request};
use kenyon_sim::StreamDriver;

use crate::answers::Answers;
use crate::console::Console;
use crate::design::{Ask, Filling, InputOptions, Queries, StoredDesign};
use crate::progress::Progress;
use crate::{Error, Result, simulation};

/// Batches grow until one takes this long: few enough to be cheap, small enough to stay in memory.
const BATCH_TIME: Duration = Duration::from_millis(100);

/// Answer each row of a file, as CSV on standard output
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The queries: a .npy file of vectors, a table or a text; - reads a table or text from standard input
    input: PathBuf,
    /// What computes the answers, which are the same on each
    #[arg(long, value_enum, default_value_t = On::Golden)]
    on: On,
    #[command(flatten)]
    options: InputOptions,
}

/// What computes the answers.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum On {
    /// The golden model, in software
    Golden,
    /// The generated Verilog, in Verilator
    Rtl,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        if stored.design().filling() == Filling::Needed && self.options.items.is_none() {
            let design = stored.path().display();
            return Err(Error::input(format!("{design} stores no items to search"))
                .help("add `--items FILE.npy`, or name them in the design with `items`"));
        }
        let mut queries = stored.read_queries(&self.input, &self.options)?;
        query(&stored, &mut *queries, self.on, console, &mut io::stdout())
    }
}

/// Writes the answers of `stored` to `queries` as they come: as CSV, or as `console` asks.
pub fn query(
    stored: &StoredDesign,
    queries: &mut dyn Queries,
    on: On,
    console: Console,
    out: &mut dyn Write,
) -> Result<()> {
    let mut hardware = match on {
        On::Golden => None,
        On::Rtl => Some(Running::in_verilator(stored.engine()?, &queries.load()?)?),
    };
    let columns = stored.design().columns();
    let mut answers = match console.json {
        true => Answers::json(out, columns),
        false => Answers::csv(out, columns)?,
    };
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

/// An engine on a back end, loaded and ready for queries.
pub(super) struct Running<'a> {
    engine: &'a dyn Engine,
    backend: Box<dyn Backend>,
}

impl<'a> Running<'a> {
    pub(super) fn in_verilator(engine: &'a dyn Engine, load: &[Request]) -> Result<Self> {
        let compiled = simulation::compile(engine, None)?;
        let backend = Box::new(StreamDriver::new(engine, &compiled, 1)?);
        let mut running = Self { engine, backend };
        let _progress = Progress::waiting("Writing the items");
        running.ask(load)?;
        Ok(running)
    }

    pub(super) fn ask(&mut self, requests: &[Request]) -> Result<Vec<Vec<u32>>> {
        let protocol = self.engine.protocol();
        kenyon_rtl::ask(&mut *self.backend, protocol, requests, &mut || ()).map_err(|fault| {
            Error::check(format!("the hardware failed: {fault}"))
                .help("`kenyon cosim` compares it with the golden model, step by step")
        })
    }
}

/// Calls `answer` with a number of rows until it answers none.
pub(super) fn in_batches(
    rows: Option<usize>,
    mut answer: impl FnMut(usize) -> Result<usize>,
) -> Result<()> {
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
