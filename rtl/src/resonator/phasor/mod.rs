//! The resonator for phasor codewords.

mod circle;
mod codebooks;
mod layout;
mod module;
mod projector;
mod quantizer;
mod scorer;
mod stimulus;
mod unbinder;

use kenyon_golden::phasor::{Codebook, PhasorResonator, Polar};
use kenyon_golden::{Factorization, Generator};

use super::FACTORIZE;
use super::plan::{self, Plan};
use crate::builder::bits_for;
use crate::protocol::{Message, Payload, Refusal};
use crate::{Engine, Error, Hardware, Model, Module, Outcome, Protocol, Request, Stimulus};
use layout::Layout;

/// Factorizes the vector that it carries, starting from the factors of the last answer.
pub const RESUME: u8 = 2;
/// Binds the velocity that it carries to the product of the last answer, and resumes on that.
pub const ADVANCE: u8 = 3;

/// The bit of a request's argument that first sets the last answer's factors to 0.
const FROM_ORIGIN: u32 = 1;

/// Runs the phasor rule, with the same answers and sweep counts as [`PhasorResonator`].
///
/// It remembers the factors of its last answer, which are all 0 after reset.
#[derive(Clone, Debug)]
pub struct PhasorEngine {
    resonator: PhasorResonator,
    layout: Layout,
    plan: Plan,
    prefix: String,
    protocol: Protocol,
    tracking: bool,
}

impl PhasorEngine {
    /// The hardware for `resonator`. Here `word_bits` counts the components handled in a cycle.
    pub fn new(resonator: PhasorResonator, hardware: &Hardware) -> Result<Self, Error> {
        let layout = Layout::new(&resonator, hardware)?;
        let input = Payload::Phasors {
            components: resonator.dim().get(),
            phase_bits: layout.phase_bits(),
            magnitude_bits: layout.precision.magnitude_bits(),
        };
        let warm = |message: Message| message.with_argument("from_origin", FROM_ORIGIN as usize);
        let messages = [
            Message::new("factorize", FACTORIZE, "Finds the factors of a vector"),
            warm(Message::new(
                "resume",
                RESUME,
                "Factorizes, starting from the last answer or from factors that are all 0",
            )),
            warm(Message::new(
                "advance",
                ADVANCE,
                "Binds a velocity to the product of those factors, and resumes on that",
            )),
        ];
        let reply = plan::reply(resonator.codebooks().len());
        let protocol = Protocol {
            stream_bits: layout.input.stream_bits,
            vector_bits: layout.input.dim.get(),
            messages: messages
                .map(|message| message.carrying(input).answered_by(reply))
                .into(),
            hash: hash(&resonator),
        };
        Ok(Self {
            plan: plan(&resonator, &layout),
            resonator,
            layout,
            prefix: hardware.prefix()?,
            protocol,
            tracking: false,
        })
    }

    /// Says that its main job is to [advance](Self::advance_request) by small steps, so that
    /// those are what co-simulation times. The hardware is the same.
    #[must_use]
    pub fn tracking(self) -> Self {
        Self {
            tracking: true,
            ..self
        }
    }

    /// The cycles of one sweep.
    pub fn sweep_cycles(&self) -> u64 {
        self.plan.sweep_cycles()
    }

    /// The request for [`PhasorResonator::factorize`].
    pub fn factorize_request(&self, input: &Polar) -> Result<Request, Error> {
        self.request(FACTORIZE, input)
    }

    /// The request for [`PhasorResonator::resume`] from the last answer.
    pub fn resume_request(&self, input: &Polar) -> Result<Request, Error> {
        self.request(RESUME, input)
    }

    /// The request for [`PhasorResonator::advance`] from the last answer, or else `from_origin`,
    /// where every factor is 0.
    pub fn advance_request(&self, velocity: &Polar, from_origin: bool) -> Result<Request, Error> {
        let argument = if from_origin { FROM_ORIGIN } else { 0 };
        Ok(Request {
            argument,
            ..self.request(ADVANCE, velocity)?
        })
    }

    /// The answer in the body of a reply.
    pub fn answer(&self, body: &[u32]) -> Result<Factorization, Error> {
        self.plan.factorization(body)
    }

    fn request(&self, code: u8, input: &Polar) -> Result<Request, Error> {
        Ok(Request {
            code,
            argument: 0,
            vectors: vec![self.layout.pack(input)?],
        })
    }
}

fn plan(resonator: &PhasorResonator, layout: &Layout) -> Plan {
    let sizes = Vec::from_iter(resonator.codebooks().iter().map(Codebook::size));
    let settings = plan::within(&sizes, &resonator.settings().rule);
    Plan {
        path: layout.path,
        sizes,
        settings,
        patience: resonator.settings().patience as usize,
        // Advancing binds every factor's codeword.
        first_seeded: 0,
        distance_bits: bits_for(2 * layout.peak()),
        to_distances: layout.to_words + scorer::latency(layout),
        to_done: projector::to_done(layout, &settings),
        // The verifier is quicker than the projector, which starts with it.
        to_verdict: 0,
    }
}

fn hash(resonator: &PhasorResonator) -> u64 {
    let (settings, precision) = (resonator.settings(), resonator.precision());
    let widths = [precision.phase().get(), precision.magnitude_bits()];
    let mut hash = plan::fingerprint("phasor resonator", resonator.dim().get(), &settings.rule)
        .numbers(widths.map(|bits| bits as u64))
        .numbers([settings.patience.into()]);
    for codebook in resonator.codebooks() {
        hash = hash.numbers([codebook.size() as u64]);
        hash = codebook
            .codewords()
            .fold(hash, |hash, codeword| hash.bytes(codeword.phases()));
    }
    hash.finish()
}

impl Engine for PhasorEngine {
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
        Box::new(Remembering::new(self))
    }

    fn stimulus(&self, generator: &mut Generator) -> Stimulus {
        stimulus::stimulus(self, generator).expect("the inputs have the engine's shape")
    }

    fn quick_stimulus(&self, generator: &mut Generator, cycles: u64) -> Stimulus {
        if self.tracking || self.longest_request() <= cycles {
            return self.stimulus(generator);
        }
        stimulus::quick(self, generator, cycles).expect("the inputs have the engine's shape")
    }

    fn longest_request(&self) -> u64 {
        self.plan.longest_request()
    }
}

/// The golden model with the one thing that the chip keeps between requests.
struct Remembering<'e> {
    engine: &'e PhasorEngine,
    factors: Vec<usize>,
}

impl<'e> Remembering<'e> {
    fn new(engine: &'e PhasorEngine) -> Self {
        Self {
            engine,
            factors: vec![0; engine.plan.factors()],
        }
    }

    fn solve(&mut self, request: &Request) -> Factorization {
        if request.argument & FROM_ORIGIN != 0 {
            self.reset();
        }
        let (resonator, input) = (
            &self.engine.resonator,
            self.engine.layout.unpack(&request.vectors[0]),
        );
        let answer = match request.code {
            RESUME => resonator.resume(&input, &self.factors),
            ADVANCE => resonator.advance(&input, &self.factors),
            _ => resonator.factorize(&input),
        };
        let answer = answer.expect("the input has the engine's shape");
        self.factors.clone_from(&answer.factors);
        answer
    }
}

impl Model for Remembering<'_> {
    fn answer(&mut self, request: &Request) -> Result<Outcome, Refusal> {
        Ok(self.engine.plan.outcome(&self.solve(request)))
    }

    fn reset(&mut self) {
        self.factors.fill(0);
    }
}
