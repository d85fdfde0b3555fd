//! The seam between an engine and everything that checks, builds or drives one.

use kenyon_golden::Generator;

use crate::protocol::{IDENTIFY, Refusal, Word};
use crate::{Module, Protocol, Request, SourceFile};

/// A design that can become hardware, with the model that says what the hardware must do.
pub trait Engine: Sync {
    /// The requests and replies on its streams.
    fn protocol(&self) -> &Protocol;

    /// The start of every module's name.
    fn prefix(&self) -> &str;

    /// Its hardware. The ports are `clk`, `rst`, and `tdata`, `tvalid`, `tready` and `tlast`
    /// under both `s_axis_` (requests) and `m_axis_` (replies).
    fn module(&self) -> Module;

    /// Its golden model, as it is when the chip is loaded.
    fn model(&self) -> Box<dyn Model + '_>;

    /// Requests that exercise it.
    fn stimulus(&self, generator: &mut Generator) -> Stimulus;

    /// The same for a slow simulator: requests of more than `cycles` are left out, if quicker
    /// ones can stand in for them.
    fn quick_stimulus(&self, generator: &mut Generator, _cycles: u64) -> Stimulus {
        self.stimulus(generator)
    }

    /// The most cycles that it can spend on one request, from taking it to starting its reply.
    fn longest_request(&self) -> u64;

    /// How many samples, queries or problems `request` carries.
    fn samples(&self, request: &Request) -> usize {
        request.vectors.len()
    }

    /// Whether requests with this code surely change nothing, so that they may be asked twice.
    fn only_reads(&self, _code: u8) -> bool {
        false
    }

    /// Requests for an engine that others have used. They undo what can be undone; if its replies
    /// to them are those of a fresh [`model`](Self::model), so will all later ones be.
    fn handover(&self) -> Vec<Request> {
        Vec::new()
    }

    /// Its Verilog files, the top module first.
    fn files(&self) -> Vec<SourceFile> {
        self.module().files(self.prefix())
    }
}

/// An engine's behaviour, a well-formed request at a time.
pub trait Model {
    /// Carries out one of the engine's own requests, or refuses its argument and changes nothing.
    fn answer(&mut self, request: &Request) -> Result<Outcome, Refusal>;

    /// Does what reset does to an idle engine. What is in block RAM outlasts it.
    fn reset(&mut self) {}
}

/// What an engine does with a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The words that follow the status, as the request's [`Reply`](crate::protocol::Reply)
    /// describes them.
    pub body: Vec<u32>,
    /// How long it takes.
    pub timing: Timing,
}

/// An engine's cycle model for one request. [`Schedule`](crate::Schedule) adds the streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Cycles from taking the request to finishing it. It finishes later if the reply before
    /// it is still going out.
    pub work: u64,
    /// Cycles from finishing to offering the reply.
    pub latency: u64,
    /// Cycles from finishing until the next request can be taken, or `None` if that waits for
    /// the reply to end.
    pub recovery: Option<u64>,
}

/// Requests for co-simulation, run in this order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stimulus {
    /// Fills an engine that starts empty. Reset undoes it.
    pub load: Vec<Request>,
    /// The engine's main job, which changes no state. Throughput is measured on these.
    pub queries: Vec<Request>,
    /// Extremes, ties, refused arguments and changes of state.
    pub corners: Vec<Request>,
}

/// The reply that a packet must get.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prediction {
    /// Its words, the status first.
    pub reply: Vec<Word>,
    /// The engine's time, or `None` if the port answers by itself.
    pub timing: Option<Timing>,
}

/// The golden model of a whole core: any packet in, its reply out.
pub struct Reference<'e> {
    protocol: &'e Protocol,
    model: Box<dyn Model + 'e>,
}

impl<'e> Reference<'e> {
    /// The core as it is when the chip is loaded.
    pub fn new(engine: &'e dyn Engine) -> Self {
        Self {
            protocol: engine.protocol(),
            model: engine.model(),
        }
    }

    /// Follows a reset of the core.
    pub fn reset(&mut self) {
        self.model.reset();
    }

    /// Takes the next packet.
    pub fn predict(&mut self, packet: &[u8]) -> Prediction {
        let (status, body, timing) = match self.answer(packet) {
            Ok((body, timing)) => (0, body, timing),
            Err(refusal) => (refusal as u32, Vec::new(), None),
        };
        let reply = std::iter::once(Word::new("status", status))
            .chain(body)
            .collect();
        Prediction { reply, timing }
    }

    fn answer(&mut self, packet: &[u8]) -> Result<(Vec<Word>, Option<Timing>), Refusal> {
        let request = self.protocol.unpack(packet)?;
        if request.code == IDENTIFY.code {
            let hash = self.protocol.hash;
            return Ok((
                IDENTIFY.name_words(&[hash as u32, (hash >> 32) as u32]),
                None,
            ));
        }
        let message = self
            .protocol
            .message(request.code)
            .ok_or(Refusal::UnknownCode)?;
        let outcome = self.model.answer(&request)?;
        Ok((message.name_words(&outcome.body), Some(outcome.timing)))
    }
}
