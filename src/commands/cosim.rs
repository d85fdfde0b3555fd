//! `kenyon cosim`: the hardware beside the golden model, transaction by transaction.

use std::path::PathBuf;
use std::{fmt, io};

use indicatif::HumanCount;
use kenyon_rtl::{Engine, Reference, Request};
use serde::Serialize;
use tempfile::TempDir;

use super::Summary;
use crate::answers::Answers;
use crate::back_end::{self, On, OnFlags};
use crate::connection::FarEnd;
use crate::console::{self, Console, counted};
use crate::design::{InputOptions, Queries, StoredDesign};
use crate::output::OutputFile;
use crate::progress::Progress;
use crate::{Error, Result};

/// Simulate the Verilog, and compare every transaction with the golden model
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    #[command(flatten)]
    on: OnFlags,
    /// Seed of the stimulus, the stalls and the registers' first values
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    options: Options,
}

/// What a co-simulation runs.
#[derive(Debug, Default, clap::Args)]
#[group(id = "cosim")]
pub struct Options {
    /// Your own queries, in place of seeded ones
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// How to read them.
    #[command(flatten)]
    pub input_options: InputOptions,
    /// Run the streams at full speed, and check the cycle model too
    #[arg(long)]
    pub no_stalls: bool,
    /// Write a waveform: FST if the name ends in .fst, which is far smaller, else VCD
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let stored = StoredDesign::open(&self.design)?;
        let on = self.on.or(On::Rtl)?;
        if matches!(on, On::Golden) {
            let problem = "`cosim` compares hardware with the golden model, so `--on golden` would check nothing";
            return Err(Error::input(problem).help("use rtl, netlist, a bitstream or a port"));
        }
        let report = cosim(&stored, &on, self.seed, &self.options)?;
        console.report(&Summary::new(&stored, &report))?;
        report.verdict()
    }
}

/// How a co-simulation went.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Replies compared: to loading, queries, corner cases and malformed requests.
    pub transactions: usize,
    /// How many of them differed.
    pub mismatches: usize,
    /// The first few, each with its transaction, field, both values and seed.
    pub first_mismatches: Vec<String>,
    /// The requests that `cycles` covers.
    pub query_requests: usize,
    /// Simulated cycles of the queries, after any loading. A UART does not show them.
    pub cycles: Option<u64>,
    /// What the cycle model gives for them without stalls.
    pub model_cycles: u64,
    /// Whether the streams idled and stalled at random.
    pub stalls: bool,
    /// The seed that repeats the run.
    pub stimulus_seed: u64,
    /// The waveform's path.
    pub trace: Option<String>,
}

/// Co-simulates `stored`. Mismatches are in the report: see [`Report::verdict`].
pub fn cosim(stored: &StoredDesign, on: &On, seed: u64, options: &Options) -> Result<Report> {
    let engine = stored.engine()?;
    let plan = plan(stored, seed, options)?;
    if let On::Link(far_end) = on {
        return through_link(engine, far_end, &plan, options);
    }
    let trace = options.trace.as_deref();
    let output = (trace.map(|path| OutputFile::claim(path, "cosim"))).transpose()?;
    let scratch = TempDir::with_prefix("kenyon-trace-").map_err(Error::input)?;
    let waveform = trace.and_then(|path| Some(scratch.path().join(path.file_name()?)));

    let compiled = back_end::compile(engine, on, waveform.as_deref())?;
    let progress = Progress::counting("Co-simulating", 1);
    let mut show = |done, planned| progress.set(done, planned);
    let found = kenyon_sim::cosim(engine, &compiled, &plan, &mut show)?;
    if let (Some(output), Some(waveform)) = (output, waveform) {
        output.copy_from(&waveform)?;
    }
    Ok(Report {
        cycles: Some(found.cycles),
        stalls: plan.stalls,
        trace: trace.map(|path| path.display().to_string()),
        ..Report::of_replies(&found, seed)
    })
}

fn through_link(
    engine: &dyn Engine,
    far_end: &FarEnd,
    plan: &kenyon_sim::Options,
    options: &Options,
) -> Result<Report> {
    if options.no_stalls || options.trace.is_some() {
        let problem = "a UART shows only replies, so `--trace` and `--no-stalls` need `--on rtl` or `--on netlist`";
        return Err(Error::input(problem));
    }
    let mut connection = far_end.connect(engine)?;
    let learns = engine
        .protocol()
        .messages
        .iter()
        .any(|message| message.name == "learn");
    if learns && !engine.handover().is_empty() && matches!(far_end, FarEnd::Port(_)) {
        console::note("the corner cases teach the board, so program it again afterwards");
    }
    let progress = Progress::counting("Comparing", 1);
    let mut show = |done, planned| progress.set(done, planned);
    let found = kenyon_sim::cosim_on(engine, &mut connection, plan, &mut show);
    Ok(Report::of_replies(
        &found.map_err(back_end::failure)?,
        plan.seed,
    ))
}

fn plan(stored: &StoredDesign, seed: u64, options: &Options) -> Result<kenyon_sim::Options> {
    let mut plan = kenyon_sim::Options {
        seed,
        stalls: !options.no_stalls,
        ..Default::default()
    };
    let has_items = options.input_options.items.is_some();
    match &options.input {
        Some(input) => {
            let mut queries = stored.read_queries(input, &options.input_options)?;
            plan.load = has_items.then(|| queries.load()).transpose()?;
            plan.queries = Some(requests_of(&mut *queries, stored)?);
        }
        None if has_items => return Err(Error::input("`--items` needs queries from `--input`")),
        None => {}
    }
    Ok(plan)
}

/// What sound hardware is sent for `queries`. The engine's model stands in for it, as a request
/// may depend on earlier replies.
fn requests_of(queries: &mut dyn Queries, stored: &StoredDesign) -> Result<Vec<Request>> {
    let engine = stored.engine()?;
    let (protocol, mut reference) = (engine.protocol(), Reference::new(engine));
    let mut reply_to = |request: &Request| {
        let reply = reference.predict(&protocol.pack(request)).reply;
        Ok(protocol.body(&protocol.pack_words(reply.iter().map(|word| word.value)))?)
    };
    for request in queries.load()? {
        reply_to(&request)?;
    }
    let (mut sent, mut nowhere) = (Vec::new(), io::sink());
    let mut record = |requests: &[Request]| {
        sent.extend_from_slice(requests);
        requests.iter().map(&mut reply_to).collect()
    };
    let mut answers = Answers::json(&mut nowhere, stored.design().columns());
    while queries.answer(usize::MAX, Some(&mut record), &mut answers)? > 0 {}
    Ok(sent)
}

impl Report {
    fn of_replies(found: &kenyon_sim::Report, seed: u64) -> Self {
        Self {
            transactions: found.transactions,
            mismatches: found.mismatches,
            first_mismatches: (found.first_mismatches.iter().map(ToString::to_string)).collect(),
            query_requests: found.queries,
            cycles: None,
            model_cycles: found.model_cycles,
            stalls: false,
            stimulus_seed: seed,
            trace: None,
        }
    }

    /// An error if there was a mismatch.
    pub fn verdict(&self) -> Result<()> {
        let Some(first) = self.first_mismatches.first() else {
            return Ok(());
        };
        let seed = self.stimulus_seed;
        Err(Error::check(format!(
            "the hardware differs from the golden model: {first}"
        ))
        .help(format!(
            "`kenyon cosim` with `--seed {seed} --trace waves.fst` records it"
        )))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let transactions = counted(self.transactions, "transaction", "transactions");
        let mismatches = counted(self.mismatches, "mismatch", "mismatches");
        let seed = self.stimulus_seed;
        writeln!(
            f,
            "Compared      {transactions}, {mismatches} (seed {seed})"
        )?;
        for mismatch in &self.first_mismatches {
            writeln!(f, "Mismatch      {mismatch}")?;
        }
        let Some(cycles) = self.cycles else {
            return Ok(());
        };
        let requests = counted(self.query_requests, "query request", "query requests");
        let (cycles, model) = (HumanCount(cycles), HumanCount(self.model_cycles));
        let beside = match self.stalls {
            true => "with random stalls; without them the cycle model gives",
            false => "without stalls; the cycle model gives",
        };
        writeln!(f, "Cycles        {cycles} for {requests} {beside} {model}")?;
        (self.trace.iter()).try_for_each(|trace| writeln!(f, "Waveform      {trace}"))
    }
}
