//! The fly engine: habituation, the fly hash and a read-out that learns on the chip.
//!
//! ```
//! use kenyon_golden::fly::{Fly, FlyHash, HashSettings, ReadOut, ReadOutSettings};
//! use kenyon_rtl::{Engine, FlyEngine, Hardware, Schedule};
//!
//! let hash = FlyHash::new(HashSettings::new(50, 2000, 6, 100))?;
//! let read_out = ReadOut::new(ReadOutSettings::associative(10), hash.settings())?;
//! let engine = FlyEngine::new(Fly::new(None, hash, Some(read_out))?, &Hardware::default())?;
//! assert_eq!(engine.files()[0].name, "kenyon_fly.v");
//!
//! let cycles = |sample| -> Result<u64, kenyon_rtl::Error> {
//!     let lesson = engine.learn_requests(&[sample], &[3])?;
//!     Ok(Schedule::cycles_of(&engine, &[], &lesson))
//! };
//! assert_eq!(cycles(vec![0; 50])?, cycles((0..50).collect())?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod competition;
mod expansion;
mod habituation;
mod model;
mod module;
mod read_out;
mod shape;
mod state;
mod stimulus;
mod tag;

use kenyon_golden::Generator;
use kenyon_golden::fly::{Competition, Fly, Rule, Summary, Tag};

use crate::protocol::{ARGUMENT_BITS, Field, Message, Payload};
use crate::{Engine, Error, Fingerprint, Hardware, Model, Module, Protocol, Request, Stimulus};
use shape::Shape;
use state::Store;

/// Gives the tag of the sample that it carries.
pub const HASH: u8 = 1;
/// Gives the label and scores of its sample or, without a read-out, the tag.
pub const QUERY: u8 = 2;
/// Answers as [`QUERY`] does, then learns its sample with the target in the argument.
pub const LEARN: u8 = 3;
/// Reads the word of weights whose index is the argument.
pub const READ_WEIGHTS: u8 = 4;
/// Answers as [`READ_WEIGHTS`] does, then replaces that word with the one that it carries.
pub const LOAD_WEIGHTS: u8 = 5;
/// Reads the habituation level of the input in the argument.
pub const READ_LEVEL: u8 = 6;
/// Answers as [`READ_LEVEL`] does, then replaces that level with the word that it carries.
pub const LOAD_LEVEL: u8 = 7;

/// Several times what the largest board holds, at any width.
const MAX_WEIGHTS: usize = 1 << 23;
const MAX_ARGUMENT: usize = (1 << ARGUMENT_BITS) - 1;

/// Hashes, scores and learns samples exactly as a [`Fly`] does, each in a fixed number of cycles.
#[derive(Clone, Debug)]
pub struct FlyEngine {
    fly: Fly,
    shape: Shape,
    prefix: String,
    protocol: Protocol,
}

impl FlyEngine {
    /// The hardware for `fly`, which starts with what that has learned.
    pub fn new(fly: Fly, hardware: &Hardware) -> Result<Self, Error> {
        for (key, value) in [
            ("word_bits", hardware.word_bits),
            ("queries", hardware.queries),
        ] {
            Error::require(value.is_none(), key, "left out in a fly")?;
        }
        let weights = fly.read_out().map_or(0, |stage| stage.weights().len());
        Error::limit("weights", weights, MAX_WEIGHTS)?;

        // Samples and words of state differ in length, so both travel as vectors of one beat.
        let stream_bits = hardware.stream_bits()?;
        Ok(Self {
            shape: Shape::new(fly.hash(), hardware)?,
            prefix: hardware.prefix()?,
            protocol: Protocol {
                stream_bits,
                vector_bits: stream_bits,
                messages: messages(&fly),
                hash: fingerprint(&fly),
            },
            fly,
        })
    }

    /// The cells that are summed side by side.
    pub fn lanes(&self) -> usize {
        self.shape.lanes
    }

    /// Requests for the [`tag`](Self::tag) of each of `samples`.
    pub fn hash_requests<S: AsRef<[u8]>>(&self, samples: &[S]) -> Result<Vec<Request>, Error> {
        self.sample_requests(HASH, samples, std::iter::repeat(&0))
    }

    /// Requests for the [`scores`](Self::scores) of each of `samples` or, without a read-out,
    /// for its tag.
    pub fn query_requests<S: AsRef<[u8]>>(&self, samples: &[S]) -> Result<Vec<Request>, Error> {
        self.sample_requests(QUERY, samples, std::iter::repeat(&0))
    }

    /// Requests that teach each of `samples` with its target. Their replies are those of a query
    /// before the lesson.
    pub fn learn_requests<S: AsRef<[u8]>>(
        &self,
        samples: &[S],
        targets: &[usize],
    ) -> Result<Vec<Request>, Error> {
        if targets.len() != samples.len() {
            return Err(Error::InputSize {
                unit: "targets",
                expected: samples.len(),
                found: targets.len(),
            });
        }
        self.sample_requests(LEARN, samples, targets)
    }

    /// Requests for the whole [`state`](Self::state): every word of weights, then every level.
    pub fn read_requests(&self) -> Vec<Request> {
        let read = |(store, index)| self.read_request(store, index);
        Store::places(&self.fly).map(read).collect()
    }

    /// Requests that put what `fly` has learned on the chip. It must have the engine's settings.
    pub fn load_requests(&self, fly: &Fly) -> Result<Vec<Request>, Error> {
        if settings(fly) != settings(&self.fly) {
            return Err(Error::ForeignState);
        }
        let load = |(store, index): (Store, _)| {
            Some(self.load_request(store, index, store.read(fly, index)?))
        };
        Ok(Store::places(fly).filter_map(load).collect())
    }

    /// The tag in the body of a reply.
    pub fn tag(&self, body: &[u32]) -> Result<Tag, Error> {
        let (tag, hash) = (Tag::from_iter(body.iter().copied()), &self.shape.hash);
        let valid = tag.cells() == body
            && body.len() == hash.winners
            && body.iter().all(|&cell| (cell as usize) < hash.cells);
        valid.then_some(tag).ok_or(Error::MalformedReply)
    }

    /// The scores in the body of a reply, where they follow the label.
    pub fn scores(&self, body: &[u32]) -> Result<Vec<u32>, Error> {
        match (body, self.fly.read_out()) {
            ([_, scores @ ..], Some(read_out)) if scores.len() == read_out.outputs() => {
                Ok(scores.to_vec())
            }
            _ => Err(Error::MalformedReply),
        }
    }

    /// The fly in the bodies of the replies to [`read_requests`](Self::read_requests).
    pub fn state(&self, bodies: &[Vec<u32>]) -> Result<Fly, Error> {
        let (mut fly, mut bodies) = (self.fly.clone(), bodies.iter().map(Vec::as_slice));
        let whole = Store::places(&self.fly).all(|(store, index)| {
            matches!(bodies.next(), Some(&[word]) if store.load(&mut fly, index, word).is_some())
        });
        (whole && bodies.next().is_none())
            .then_some(fly)
            .ok_or(Error::MalformedReply)
    }

    fn sample_requests<'t, S: AsRef<[u8]>>(
        &self,
        code: u8,
        samples: &[S],
        targets: impl IntoIterator<Item = &'t usize>,
    ) -> Result<Vec<Request>, Error> {
        let expected = self.fly.sample_bytes();
        let request = |(sample, &target): (&S, _)| match sample.as_ref().len() {
            found if found == expected => Ok(self.request(code, target, sample.as_ref())),
            found => Err(Error::InputSize {
                unit: "bytes",
                expected,
                found,
            }),
        };
        samples.iter().zip(targets).map(request).collect()
    }

    fn read_request(&self, store: Store, index: usize) -> Request {
        let [read, _] = store.codes();
        self.request(read, index, &[])
    }

    fn load_request(&self, store: Store, index: usize, word: u32) -> Request {
        let [_, load] = store.codes();
        self.request(load, index, &word.to_le_bytes())
    }

    /// An argument too large for the header stays too large for the engine.
    fn request(&self, code: u8, argument: usize, payload: &[u8]) -> Request {
        let beats = payload.chunks(self.protocol.beat_bytes());
        Request {
            code,
            argument: argument.min(MAX_ARGUMENT) as u32,
            vectors: beats.map(<[u8]>::to_vec).collect(),
        }
    }

    fn read_out_plan(&self) -> Option<read_out::Plan> {
        let plan = |read_out| read_out::Plan::new(&self.shape, read_out);
        self.fly.read_out().map(plan)
    }
}

fn messages(fly: &Fly) -> Vec<Message> {
    let sample = Payload::Sample {
        bytes: fly.sample_bytes(),
    };
    let winners = Field::run(
        "winners",
        fly.hash().settings().winners,
        "the cells of the tag, rising",
    );
    let answer = fly.read_out().map_or(vec![winners], |read_out| {
        vec![
            Field::word("label", "the place of the highest score"),
            Field::run("scores", read_out.outputs(), "one for each output"),
        ]
    });
    let mut messages = vec![
        Message::new("hash", HASH, "Gives the tag of a sample")
            .carrying(sample)
            .answered_by([winners]),
        Message::new("query", QUERY, "Answers for a sample, and learns nothing")
            .carrying(sample)
            .answered_by(&*answer),
        Message::new(
            "learn",
            LEARN,
            "Answers as query does, then learns the sample",
        )
        .with_argument("target", fly.max_target())
        .carrying(sample)
        .answered_by(answer),
    ];
    messages.extend(Store::all_of(fly).flat_map(|store| store.messages(fly)));
    messages
}

/// Every setting of `fly`, as numbers: a list for each stage.
fn settings(fly: &Fly) -> [Vec<u64>; 3] {
    let habituation = fly.habituation().map_or(Vec::new(), |stage| {
        let stage = stage.settings();
        let [rate, recovery] = [stage.rate, stage.recovery].map(|rate| rate.steps().into());
        vec![
            rate,
            recovery,
            stage.reading_bytes as u64,
            stage.shift as u64,
        ]
    });
    let hash = fly.hash().settings();
    let per_block = usize::from(hash.competition == Competition::PerBlock);
    let sizes = [
        hash.inputs,
        hash.cells,
        hash.fan_in,
        hash.winners,
        per_block,
    ];
    let hash = sizes.map(|size| size as u64).into_iter().chain([hash.seed]);
    let read_out = fly.read_out().map_or(Vec::new(), |stage| {
        let stage = stage.settings();
        let summary = match stage.rule.summary() {
            Summary::Mean => u64::MAX,
            Summary::Rank(rank) => rank as u64,
        };
        let rule = match stage.rule {
            Rule::Novelty { keep, recovery, .. } => [0, keep.steps().into(), recovery.into()],
            Rule::Count { .. } => [1, 0, 0],
            Rule::Associative { step, decay, .. } => [2, step.into(), decay.steps().into()],
            Rule::Regression { slowdown } => [3, slowdown as u64, 0],
        };
        let sizes = [stage.weight_bits, stage.rule.outputs()].map(|size| size as u64);
        [&sizes[..], &[summary], &rule].concat()
    });
    [habituation, hash.collect(), read_out]
}

fn fingerprint(fly: &Fly) -> u64 {
    let stages = settings(fly).into_iter();
    let words = Store::places(fly).filter_map(|(store, index)| store.read(fly, index));
    Fingerprint::new("fly")
        .numbers(stages.flat_map(|stage| [stage.len() as u64].into_iter().chain(stage)))
        .numbers(words.map(u64::from))
        .finish()
}

impl Engine for FlyEngine {
    fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn module(&self) -> Module {
        module::fly(self)
    }

    fn model(&self) -> Box<dyn Model + '_> {
        Box::new(model::FlyModel::new(self))
    }

    fn stimulus(&self, generator: &mut Generator) -> Stimulus {
        stimulus::stimulus(self, generator)
    }

    fn only_reads(&self, code: u8) -> bool {
        matches!(code, HASH | QUERY | READ_WEIGHTS | READ_LEVEL)
    }

    fn handover(&self) -> Vec<Request> {
        self.read_requests()
    }

    fn longest_request(&self) -> u64 {
        let timing = model::timing(self, LEARN);
        timing.work + timing.latency
    }

    fn samples(&self, request: &Request) -> usize {
        usize::from([HASH, QUERY, LEARN].contains(&request.code))
    }
}
