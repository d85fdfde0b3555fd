//! The lockstep checker: every reply of the hardware beside the golden model's.

use kenyon_golden::Generator;
use kenyon_rtl::{Backend, BackendError, Engine, Packet, Protocol, Reference, Request, Schedule};

use crate::malformed::{malformed, with_noisy_padding};
use crate::mismatch::difference;
use crate::{Compiled, Error, Mismatch, StreamDriver};

/// How many times a request is cut short by reset.
const INTERRUPTIONS: usize = 12;
/// An interruption comes within this many cycles, however long the request is.
const LATEST_INTERRUPTION: u64 = 20_000;
/// Loading requests sent between two interruptions, with a query before and after them.
const BURST_LOAD: usize = 3;
const MISMATCHES_KEPT: usize = 10;

/// What to run.
#[derive(Clone, Debug)]
pub struct Options {
    /// Decides the stimulus, the stalls and the registers' first values.
    pub seed: u64,
    /// Whether the streams idle and stall at random. Without, cycles are checked too.
    pub stalls: bool,
    /// Whether the first mismatch ends the run.
    pub stop_early: bool,
    /// The user's own queries, in place of the engine's seeded ones.
    pub queries: Option<Vec<Request>>,
    /// What fills the engine, in place of seeded items.
    pub load: Option<Vec<Request>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 1,
            stalls: true,
            stop_early: false,
            queries: None,
            load: None,
        }
    }
}

/// How a co-simulation went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Replies compared: to loading, queries, corner cases and malformed requests.
    pub transactions: usize,
    /// How many differed. A broken handshake, a hang or a wrong cycle count is one too.
    pub mismatches: usize,
    /// The first few of them.
    pub first_mismatches: Vec<Mismatch>,
    /// The requests that [`cycles`](Self::cycles) covers.
    pub queries: usize,
    /// Simulated cycles of the queries, after any loading.
    pub cycles: u64,
    /// What the cycle model gives for the queries without stalls.
    pub model_cycles: u64,
}

/// Runs `compiled`, which is `engine`'s hardware, against the golden model.
///
/// From random registers and a one-cycle reset, it loads the engine and sends the queries, then
/// the engine's corner cases with malformed requests among them, and last resets it in the
/// middle of requests. `progress` gets the replies compared and the number planned.
pub fn cosim(
    engine: &dyn Engine,
    compiled: &Compiled,
    options: &Options,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Report, Error> {
    let mut generator = Generator::new(options.seed);
    let Script {
        stages: [load, queries, corners],
        quickest,
        duration,
    } = Script::new(engine, options, &mut generator);

    let mut driver = StreamDriver::new(engine, compiled, options.seed)?;
    driver.set_stalls(options.stalls);
    let mut lockstep = Lockstep {
        engine,
        options,
        driver,
        reference: Reference::new(engine),
        planned: load.len() + queries.len() + corners.len(),
        progress,
        report: Report::default(),
        broken: false,
    };
    lockstep.run(&load, None);
    (lockstep.report.cycles, lockstep.report.model_cycles) = lockstep.run(&queries, None);
    lockstep.report.queries = queries.len();
    lockstep.run(&corners, None);

    // Each burst checks the recovery from the reset before it, and is cut short by the next.
    let burst = [&quickest]
        .into_iter()
        .chain(load.iter().take(BURST_LOAD))
        .chain([&quickest]);
    let burst: Vec<_> = burst.cloned().collect();
    let span = (duration * burst.len() as u64).min(LATEST_INTERRUPTION) as usize;
    for round in 0..INTERRUPTIONS {
        let cycles = 1 + generator.below(span >> (round % 4));
        lockstep.run(&burst, Some(cycles as u64));
    }
    lockstep.run(&burst, None);
    Ok(lockstep.report)
}

/// Like [`cosim`], on a `backend` that shows only replies, such as a board: there are no resets
/// or stalls, and no cycles are counted. Its engine must be as it was when the chip was loaded.
pub fn cosim_on(
    engine: &dyn Engine,
    backend: &mut dyn Backend,
    options: &Options,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Report, BackendError> {
    let (protocol, mut reference) = (engine.protocol(), Reference::new(engine));
    let stages = Script::new(engine, options, &mut Generator::new(options.seed)).stages;
    let [first_query, queries, _] = stages.each_ref().map(Vec::len);
    let (packets, mut schedule) = (stages.concat(), Schedule::new(protocol));
    let mut report = Report {
        queries,
        ..Report::default()
    };
    backend.exchange(&packets, &mut |reply| {
        let (transaction, packet) = (report.transactions, &packets[report.transactions]);
        let prediction = reference.predict(packet);
        if (first_query..first_query + queries).contains(&transaction) {
            schedule.add(packet, &prediction);
        }
        if let Some(difference) = difference(protocol, &prediction.reply, &reply) {
            report.record(protocol, options.seed, transaction, packet, difference);
        }
        report.transactions += 1;
        progress(report.transactions, packets.len());
        Ok(())
    })?;
    report.model_cycles = schedule.cycles();
    Ok(report)
}

/// The packets of a run.
struct Script {
    /// Loading, the queries, and the corner cases.
    stages: [Vec<Packet>; 3],
    /// A quick query, and its cycles.
    quickest: Packet,
    duration: u64,
}

impl Script {
    fn new(engine: &dyn Engine, options: &Options, generator: &mut Generator) -> Self {
        let protocol = engine.protocol();
        let stimulus = engine.stimulus(generator);
        let mut pack = |requests: &[Request]| -> Vec<Packet> {
            let packets = requests.iter().map(|request| protocol.pack(request));
            packets
                .map(|packet| with_noisy_padding(protocol, packet, generator))
                .collect()
        };
        let load = pack(options.load.as_ref().unwrap_or(&stimulus.load));
        let queries = pack(options.queries.as_ref().unwrap_or(&stimulus.queries));
        let (samples, corners) = (pack(&stimulus.queries), pack(&stimulus.corners));
        let (quickest, duration) = quickest(engine, &samples);
        let corners = among_malformed(engine, corners, quickest, generator);
        Self {
            stages: [load, queries, corners],
            quickest: quickest.clone(),
            duration,
        }
    }
}

impl Report {
    fn record(
        &mut self,
        protocol: &Protocol,
        seed: u64,
        transaction: usize,
        packet: &[u8],
        [field, expected, found]: [String; 3],
    ) {
        let request = protocol
            .message(packet[0])
            .map_or("unknown code", |message| message.name);
        self.mismatches += 1;
        if self.first_mismatches.len() < MISMATCHES_KEPT {
            self.first_mismatches.push(Mismatch {
                transaction,
                request,
                field,
                expected,
                found,
                seed,
            });
        }
    }
}

/// The quickest of the first few `queries` on an engine just reset, and its cycles.
fn quickest<'p>(engine: &dyn Engine, queries: &'p [Packet]) -> (&'p Packet, u64) {
    let timed = queries.iter().take(8).map(|packet| {
        let mut schedule = Schedule::new(engine.protocol());
        schedule.add(packet, &Reference::new(engine).predict(packet));
        (packet, schedule.cycles())
    });
    timed
        .min_by_key(|&(_, cycles)| cycles)
        .expect("every engine's stimulus has queries")
}

/// `corners` with broken versions of each kind of request between them, and `query` to end on.
fn among_malformed(
    engine: &dyn Engine,
    mut corners: Vec<Packet>,
    query: &Packet,
    generator: &mut Generator,
) -> Vec<Packet> {
    let protocol = engine.protocol();
    let mut kinds: Vec<_> = [query].into_iter().chain(&corners).cloned().collect();
    kinds.sort_by_key(|packet| packet[0]);
    kinds.dedup_by_key(|packet| packet[0]);
    for good in kinds {
        for packet in malformed(protocol, &good, generator) {
            corners.insert(generator.below(corners.len() + 1), packet);
        }
    }
    corners.push(query.clone());
    corners
}

struct Lockstep<'a> {
    engine: &'a dyn Engine,
    options: &'a Options,
    driver: StreamDriver,
    reference: Reference<'a>,
    planned: usize,
    progress: &'a mut dyn FnMut(usize, usize),
    report: Report,
    /// Set by an early stop, a hang or a broken handshake: replies can no longer be told apart.
    broken: bool,
}

impl Lockstep<'_> {
    /// Checks the replies to `packets`, and resets both sides after `reset_after` cycles if that
    /// is given. Returns the simulated cycles and the model's.
    fn run(&mut self, packets: &[Packet], reset_after: Option<u64>) -> (u64, u64) {
        if self.broken || packets.is_empty() {
            return (0, 0);
        }
        let (protocol, seed) = (self.engine.protocol(), self.options.seed);
        let record = |report: &mut Report, transaction, packet: &Packet, difference| {
            report.record(protocol, seed, transaction, packet, difference);
        };

        let (first, start) = (self.report.transactions, self.driver.cycles());
        let mut schedule = Schedule::new(protocol);
        let mut outcome =
            self.driver
                .exchange_for(reset_after.unwrap_or(u64::MAX), packets, &mut |reply| {
                    let transaction = self.report.transactions;
                    let packet = &packets[transaction - first];
                    let prediction = self.reference.predict(packet);
                    schedule.add(packet, &prediction);
                    if let Some(difference) = difference(protocol, &prediction.reply, &reply) {
                        record(&mut self.report, transaction, packet, difference);
                    }
                    self.report.transactions += 1;
                    (self.progress)(self.report.transactions.min(self.planned), self.planned);
                    self.broken = self.options.stop_early && self.report.mismatches > 0;
                    if self.broken {
                        Err("stopped early".into())
                    } else {
                        Ok(())
                    }
                });
        let cycles = self.driver.cycles() - start;
        if self.broken {
            return (cycles, schedule.cycles());
        } else if reset_after.is_some() {
            self.driver.reset();
            self.reference.reset();
        } else if outcome.is_ok() {
            outcome = self.driver.expect_silence().map_err(Into::into);
        }

        let index = (self.report.transactions - first).min(packets.len() - 1);
        let timed = !self.options.stalls && reset_after.is_none() && self.report.mismatches == 0;
        if let Err(fault) = outcome {
            self.broken = true;
            let difference = [
                "stream".to_owned(),
                "one reply to each request".to_owned(),
                fault.to_string(),
            ];
            record(&mut self.report, first + index, &packets[index], difference);
        } else if timed && cycles != schedule.cycles() {
            let difference = [
                format!("cycles since transaction {first}"),
                schedule.cycles().to_string(),
                cycles.to_string(),
            ];
            record(&mut self.report, first + index, &packets[index], difference);
        }
        (cycles, schedule.cycles())
    }
}
