//! The resonator engine: factorizes a product of codewords, wholly on chip.

mod estimates;
mod model;
mod module;
mod picker;
mod projector;
mod stimulus;
mod timing;

use kenyon_golden::{Distance, Factorization, Generator, Hypervector, ItemMemory, Resonator};

use crate::blocks::RankingShape;
use crate::protocol::Message;
use crate::{
    Datapath, Engine, Error, Fingerprint, Hardware, Model, Module, Protocol, Request, Stimulus,
};

/// Factorizes the vector that it carries.
pub const FACTORIZE: u8 = 1;

/// More lanes would take longer to merge than the projector waits between folds.
const MAX_LANES: usize = 16;
/// Up to this size a design may be meant for an iCE40, where wide words run out of block RAM.
const SMALL_CODEBOOK_BITS: usize = 64 << 10;

/// Runs the default resonator rule, with the same answers and sweep counts as [`Resonator`].
#[derive(Clone, Debug)]
pub struct ResonatorEngine {
    resonator: Resonator,
    path: Datapath,
    prefix: String,
    protocol: Protocol,
}

impl ResonatorEngine {
    /// The hardware for `resonator`.
    pub fn new(resonator: Resonator, hardware: &Hardware) -> Result<Self, Error> {
        let (dim, settings) = (resonator.dim(), resonator.settings());
        let codewords: usize = resonator.codebooks().iter().map(ItemMemory::len).sum();
        let usual_word_bits = match codewords * dim.get() {
            ..=SMALL_CODEBOOK_BITS => 32,
            _ => Datapath::free_word_bits(dim, codewords).min(256),
        };
        let path = Datapath::new(dim, codewords, 1, usual_word_bits, hardware)?;
        Error::require(
            path.lanes <= MAX_LANES,
            "lanes",
            format!("at most {MAX_LANES} in a resonator"),
        )?;
        Error::require(
            hardware.queries.unwrap_or(1) == 1,
            "queries",
            "1 in a resonator",
        )?;

        let rule = [
            settings.echo,
            settings.dead,
            settings.restart,
            settings.max_sweeps,
            settings.accept.get(),
        ];
        let fingerprint = Fingerprint::new("resonator")
            .numbers([dim.get() as u64, settings.winners as u64, settings.seed])
            .numbers(rule.map(u64::from));
        let hash = resonator
            .codebooks()
            .iter()
            .fold(fingerprint, |hash, book| hash.vectors(book.iter()));
        let protocol = Protocol {
            stream_bits: path.stream_bits,
            vector_bits: dim.get(),
            messages: vec![Message {
                name: "factorize",
                code: FACTORIZE,
                vectors: 1..=1,
            }],
            hash: hash.finish(),
        };
        Ok(Self {
            resonator,
            path,
            prefix: hardware.prefix()?,
            protocol,
        })
    }

    /// How vectors are cut up.
    pub fn datapath(&self) -> &Datapath {
        &self.path
    }

    /// The cycles of one sweep.
    pub fn sweep_cycles(&self) -> u64 {
        timing::sweep(self)
    }

    /// Requests that factorize each of `inputs`.
    pub fn requests(&self, inputs: &[Hypervector]) -> Result<Vec<Request>, Error> {
        inputs
            .chunks(1)
            .map(|input| Request::carrying(FACTORIZE, input, self.path.dim))
            .collect()
    }

    /// The answer in the body of a reply.
    pub fn factorization(&self, body: &[u32]) -> Result<Factorization, Error> {
        match *body {
            [solved @ 0..=1, sweeps, distance, ref factors @ ..]
                if factors.len() == self.sizes().len() =>
            {
                Ok(Factorization {
                    solved: solved == 1,
                    sweeps,
                    distance: Distance::new(distance),
                    factors: factors.iter().map(|&index| index as usize).collect(),
                })
            }
            _ => Err(Error::MalformedReply),
        }
    }

    fn sizes(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.resonator.codebooks().iter().map(ItemMemory::len)
    }

    /// The rows of memory that each codebook takes.
    fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        self.sizes().map(|size| self.path.rows(size))
    }

    fn largest_size(&self) -> usize {
        self.sizes().fold(1, usize::max)
    }

    fn winners(&self) -> usize {
        self.resonator.settings().winners.min(self.largest_size())
    }

    fn shape(&self) -> RankingShape {
        RankingShape {
            lanes: self.path.lanes,
            rows: self.path.rows(self.largest_size()),
            distance_bits: self.path.distance_bits(),
        }
    }
}

impl Engine for ResonatorEngine {
    fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn module(&self) -> Module {
        module::resonator(self)
    }

    fn model(&self) -> Box<dyn Model + '_> {
        Box::new(self)
    }

    fn stimulus(&self, generator: &mut Generator) -> Stimulus {
        stimulus::stimulus(self, generator).expect("the vectors have the engine's dimension")
    }

    fn longest_request(&self) -> u64 {
        let timing = timing::problem(self, self.resonator.settings().max_sweeps);
        timing.work + timing.latency
    }
}
