//! The resonator for binary codewords.

mod estimates;
mod module;
mod projector;
mod stimulus;

use kenyon_golden::{Factorization, Generator, Hypervector, ItemMemory, Resonator};

use super::FACTORIZE;
use super::plan::{self, Plan, TO_ADVANCE};
use crate::blocks::{ITEM_STORE_LATENCY, weight_latency};
use crate::protocol::{Message, Payload, Refusal};
use crate::{
    Datapath, Engine, Error, Hardware, Model, Module, Outcome, Protocol, Request, Stimulus,
};

/// More lanes would take longer to merge than the projector waits between folds.
const MAX_LANES: usize = 16;
/// Up to this size a design may be meant for an iCE40, where wide words run out of block RAM.
const SMALL_CODEBOOK_BITS: usize = 64 << 10;
/// Cycles from naming a codeword to its words. The address has a register of its own.
const TO_WORDS: usize = 1 + ITEM_STORE_LATENCY;

/// Runs the default resonator rule, with the same answers and sweep counts as [`Resonator`].
#[derive(Clone, Debug)]
pub struct ResonatorEngine {
    resonator: Resonator,
    plan: Plan,
    prefix: String,
    protocol: Protocol,
}

impl ResonatorEngine {
    /// The hardware for `resonator`.
    pub fn new(resonator: Resonator, hardware: &Hardware) -> Result<Self, Error> {
        let (dim, codebooks) = (resonator.dim(), resonator.codebooks());
        let codewords: usize = codebooks.iter().map(ItemMemory::len).sum();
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

        let fingerprint = plan::fingerprint("resonator", dim.get(), resonator.settings());
        let hash = codebooks
            .iter()
            .fold(fingerprint, |hash, book| hash.vectors(book.iter()));
        let protocol = Protocol {
            stream_bits: path.stream_bits,
            vector_bits: dim.get(),
            messages: vec![
                Message::new("factorize", FACTORIZE, "Finds the factors of a vector")
                    .carrying(Payload::Vectors { most: 1 })
                    .answered_by(plan::reply(codebooks.len())),
            ],
            hash: hash.finish(),
        };
        Ok(Self {
            plan: plan(&resonator, path),
            resonator,
            prefix: hardware.prefix()?,
            protocol,
        })
    }

    /// How vectors are cut up.
    pub fn datapath(&self) -> &Datapath {
        &self.plan.path
    }

    /// The cycles of one sweep.
    pub fn sweep_cycles(&self) -> u64 {
        self.plan.sweep_cycles()
    }

    /// Requests that factorize each of `inputs`.
    pub fn requests(&self, inputs: &[Hypervector]) -> Result<Vec<Request>, Error> {
        let request = |input| Request::carrying(FACTORIZE, input, self.resonator.dim());
        inputs.chunks(1).map(request).collect()
    }

    /// The answer in the body of a reply.
    pub fn factorization(&self, body: &[u32]) -> Result<Factorization, Error> {
        self.plan.factorization(body)
    }

    fn factorize(&self, input: &Hypervector) -> Factorization {
        let answer = self.resonator.factorize(input);
        answer.expect("the input has the engine's dimension")
    }
}

fn plan(resonator: &Resonator, path: Datapath) -> Plan {
    let sizes = Vec::from_iter(resonator.codebooks().iter().map(ItemMemory::len));
    let settings = plan::within(&sizes, resonator.settings());
    let steps = projector::fold_cycles(settings.winners);
    // The verifier's count is held, then compared: two more registers.
    let verified = projector::TO_BEST_WORD + weight_latency(&path) + 2;
    Plan {
        path,
        sizes,
        settings,
        patience: 0,
        first_seeded: 1,
        distance_bits: path.distance_bits(),
        to_distances: TO_WORDS + weight_latency(&path),
        to_done: path.folds() * steps,
        to_verdict: verified.saturating_sub(steps - 1 + TO_ADVANCE),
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

    fn only_reads(&self, code: u8) -> bool {
        code == FACTORIZE
    }

    fn quick_stimulus(&self, generator: &mut Generator, cycles: u64) -> Stimulus {
        if self.longest_request() <= cycles {
            return self.stimulus(generator);
        }
        stimulus::quick(self, generator, cycles).expect("the vectors have the engine's dimension")
    }

    fn longest_request(&self) -> u64 {
        self.plan.longest_request()
    }
}

impl Model for &ResonatorEngine {
    fn answer(&mut self, request: &Request) -> Result<Outcome, Refusal> {
        let input = request.hypervectors(self.resonator.dim()).next();
        Ok(self
            .plan
            .outcome(&self.factorize(&input.ok_or(Refusal::CutOff)?)))
    }
}
