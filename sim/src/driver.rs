//! Drives an engine's two streams, and watches that it keeps the handshake.

use kenyon_golden::Generator;
use kenyon_rtl::{Backend, BackendError, Engine, Packet};

use crate::{Compiled, Error, Pin, Simulator};

/// Cycles allowed beyond the cycle model's longest request, for the streams and for stalls.
const SLACK: u64 = 10_000;
/// Cycles to wait after the last reply for one that nobody asked for.
const QUIET_CYCLES: usize = 64;
/// No engine finds more words for a reply in a cycle than this, so a longer reply has no end.
const WORDS_A_CYCLE: usize = 64;

/// A way in which hardware broke the rules of its streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StreamFault {
    /// Nothing moved for longer than the cycle model allows.
    #[error("no beat in {0} cycles")]
    Hung(u64),
    /// An offer changed before it was taken.
    #[error("a beat that changed or was withdrawn before it was taken")]
    Unstable,
    /// A reply came before its request had ended.
    #[error("a beat that no request asked for")]
    Unasked,
    /// A reply has no end.
    #[error("a reply without end")]
    Endless,
}

#[derive(Clone, Copy)]
struct Stream {
    data: Pin,
    valid: Pin,
    ready: Pin,
    last: Pin,
}

impl Stream {
    fn new(simulator: &Simulator, side: &str) -> Self {
        let [data, valid, ready, last] = ["tdata", "tvalid", "tready", "tlast"]
            .map(|name| simulator.pin(&format!("{side}_{name}")));
        Self {
            data,
            valid,
            ready,
            last,
        }
    }
}

/// When one side of a stream is willing: in spells of full speed, hesitation and silence.
struct Pace {
    generator: Generator,
    eighths: usize,
    cycles_left: usize,
}

impl Pace {
    fn new(seed: u64, stream: u64) -> Self {
        // The first spell is at full speed, so that traffic starts in the first cycle.
        Self {
            generator: Generator::stream(seed, stream),
            eighths: 8,
            cycles_left: 8,
        }
    }

    fn is_willing(&mut self) -> bool {
        if self.cycles_left == 0 {
            self.eighths = [0, 1, 4, 7, 8, 8][self.generator.below(6)];
            let longest = 4 << self.generator.below(7);
            self.cycles_left = 1 + self.generator.below(longest);
        }
        self.cycles_left -= 1;
        self.generator.below(8) < self.eighths
    }
}

/// A simulated engine as a [`Backend`].
pub struct StreamDriver {
    simulator: Simulator,
    requests: Stream,
    replies: Stream,
    reset: Pin,
    beat_bytes: usize,
    patience: u64,
    longest_reply: usize,
    seed: u64,
    resets: u64,
    /// The pace of requests and of replies, if there are idles and stalls.
    paces: Option<[Pace; 2]>,
    cycles: u64,
}

impl StreamDriver {
    /// Starts `compiled`, which is `engine`'s hardware, from random bits and a one-cycle reset.
    /// The streams run at full speed.
    pub fn new(engine: &dyn Engine, compiled: &Compiled, seed: u64) -> Result<Self, Error> {
        let simulator = Simulator::new(compiled, seed)?;
        let patience = engine.longest_request() + SLACK;
        let mut driver = Self {
            requests: Stream::new(&simulator, "s_axis"),
            replies: Stream::new(&simulator, "m_axis"),
            reset: simulator.pin("rst"),
            simulator,
            beat_bytes: engine.protocol().beat_bytes(),
            patience,
            longest_reply: patience as usize * WORDS_A_CYCLE * engine.protocol().word_bytes(),
            seed,
            resets: 0,
            paces: None,
            cycles: 0,
        };
        driver.reset();
        Ok(driver)
    }

    /// Turns random idles between requests' beats, and stalls of replies, on or off.
    pub fn set_stalls(&mut self, stalls: bool) {
        self.paces =
            stalls.then(|| [0, 1].map(|side| Pace::new(self.seed, 2 * self.resets + side)));
    }

    /// Holds reset for one cycle.
    pub fn reset(&mut self) {
        self.simulator.set(self.requests.valid, false);
        self.simulator.set(self.reset, true);
        self.simulator.step();
        self.simulator.set(self.reset, false);
        self.resets += 1;
        self.set_stalls(self.paces.is_some());
    }

    /// Cycles spent in exchanges so far.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// Like [`Backend::exchange`], but stops after `limit` cycles, wherever it is.
    pub fn exchange_for(
        &mut self,
        limit: u64,
        requests: &[Packet],
        on_reply: &mut dyn FnMut(Packet) -> Result<(), BackendError>,
    ) -> Result<(), BackendError> {
        let beat_bytes = self.beat_bytes;
        let mut beats = requests.iter().flat_map(|packet| {
            let beats = packet.chunks(beat_bytes);
            (0..beats.len())
                .rev()
                .zip(beats)
                .map(|(more, beat)| (beat, more == 0))
        });
        let (mut offer, mut stalled) = (None, None);
        let (mut asked, mut answered, mut quiet) = (0, 0, 0);
        let mut reply = Packet::new();

        for _ in 0..limit {
            if answered == requests.len() {
                break;
            }
            let [sending, taking] = match &mut self.paces {
                Some(paces) => paces.each_mut().map(Pace::is_willing),
                None => [true; 2],
            };
            if offer.is_none() && sending {
                offer = beats.next();
            }
            self.present(offer, taking);

            let sim = &self.simulator;
            let beat = sim
                .is_high(self.replies.valid)
                .then(|| (sim.read(self.replies.data), sim.is_high(self.replies.last)));
            if stalled
                .take()
                .is_some_and(|(data, last): (Vec<u8>, _)| beat != Some((&data, last)))
            {
                return Err(StreamFault::Unstable.into());
            }
            quiet += 1;
            match beat {
                Some(_) if answered == asked => return Err(StreamFault::Unasked.into()),
                Some(_) if reply.len() > self.longest_reply => {
                    return Err(StreamFault::Endless.into());
                }
                Some((data, last)) if taking => {
                    reply.extend(data);
                    quiet = 0;
                    if last {
                        answered += 1;
                        on_reply(std::mem::take(&mut reply))?;
                    }
                }
                Some((data, last)) => stalled = Some((data.to_vec(), last)),
                None => {}
            }
            if let Some((_, last)) = offer.take_if(|_| sim.is_high(self.requests.ready)) {
                asked += usize::from(last);
                quiet = 0;
            }
            if quiet > self.patience {
                return Err(StreamFault::Hung(self.patience).into());
            }
            self.simulator.clock();
            self.cycles += 1;
        }
        Ok(())
    }

    /// Checks that the engine, with nothing left to answer, stays silent.
    pub fn expect_silence(&mut self) -> Result<(), StreamFault> {
        for _ in 0..QUIET_CYCLES {
            self.present(None, true);
            if self.simulator.is_high(self.replies.valid) {
                return Err(StreamFault::Unasked);
            }
            self.simulator.clock();
        }
        Ok(())
    }

    fn present(&mut self, offer: Option<(&[u8], bool)>, taking: bool) {
        let (sim, requests) = (&mut self.simulator, self.requests);
        if let Some((data, last)) = offer {
            sim.write(requests.data, data);
            sim.set(requests.last, last);
        } else if let Some([pace, _]) = &mut self.paces {
            // An idle stream carries noise, which the engine must not take for a beat.
            let noise = pace.generator.next_u64();
            sim.write(requests.data, &[noise as u8; 128][..self.beat_bytes]);
            sim.set(requests.last, noise >> 63 == 1);
        }
        sim.set(requests.valid, offer.is_some());
        sim.set(self.replies.ready, taking);
        sim.settle();
    }
}

impl Backend for StreamDriver {
    fn exchange(
        &mut self,
        requests: &[Packet],
        on_reply: &mut dyn FnMut(Packet) -> Result<(), BackendError>,
    ) -> Result<(), BackendError> {
        self.exchange_for(u64::MAX, requests, on_reply)
    }
}
