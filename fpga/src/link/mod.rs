//! The host's end of the line to a [`Shell`](crate::Shell).
//!
//! Requests are numbered and sent ahead of their replies. After any trouble the host sends a
//! recall, whose answer says how many have run and repeats the latest replies; it then sends the
//! rest again. The shell runs each number once, so no repeat can do harm.

mod fault;
pub(crate) mod frame;
mod port;
mod traffic;
mod window;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kenyon_rtl::protocol::{IDENTIFY, WORD_BITS};
use kenyon_rtl::{Backend, BackendError, Engine, Packet, Protocol, Reference, Request};

use crate::{Error, Result};
pub use fault::LinkFault;
use frame::{Frame, Greeting, Kind};
use port::{Heard, Port};
pub use traffic::Traffic;
use window::{Session, Window};

/// After this silence a recall is sent, in case a flag was lost; if the engine is only slow, that
/// does no harm. A USB bridge may hold bytes back for 16 ms.
const FIRST_WAIT: Duration = Duration::from_millis(40);

/// Damaged frames and recalls, with no reply between them, after which the line is given up.
const MOST_SETBACKS: usize = 512;

/// Recalls after which a reply is not in the log, since that many would not all be damaged.
const MOST_RECALLS: usize = 16;

/// A board on a serial port, as a [`Backend`].
///
/// ```no_run
/// use kenyon_fpga::Link;
///
/// # fn example(engine: &dyn kenyon_rtl::Engine, requests: &[kenyon_rtl::Request])
/// #     -> Result<(), kenyon_rtl::BackendError> {
/// let mut link = Link::open("/dev/ttyUSB1".as_ref(), engine, Link::PATIENCE)?;
/// let replies = kenyon_rtl::ask(&mut link, engine.protocol(), requests, &mut || ())?;
/// # Ok(())
/// # }
/// ```
pub struct Link {
    path: PathBuf,
    line: Line,
    session: Session,
    /// Whether the last exchange ran to its end, so that both sides have the same count.
    in_step: bool,
    /// The protocol whose padding replies get, which the line does not carry.
    protocol: Protocol,
}

/// The port, and how things have gone on it.
struct Line {
    port: Port,
    /// How long a board may be silent, and how much longer while it works on a request.
    patience: Duration,
    longest_work: Duration,
    setbacks: usize,
    recoveries: usize,
}

impl Link {
    /// A silence that no sound board keeps, unless its engine is at work.
    pub const PATIENCE: Duration = Duration::from_secs(3);

    /// Opens the port at `path`, and makes sure that the board holds `engine` as it was designed.
    /// That clears items which an earlier host wrote, and ends a request that it left unfinished.
    pub fn open(path: &Path, engine: &dyn Engine, patience: Duration) -> Result<Self> {
        let protocol = engine.protocol();
        let port = Port::open(path, patience).map_err(failure(path))?;
        let mut link = Self {
            path: path.into(),
            line: Line {
                port,
                patience,
                // As if at 1 MHz, which leaves time for a virtual board.
                longest_work: Duration::from_micros(engine.longest_request()),
                setbacks: 0,
                recoveries: 0,
            },
            session: Session::default(),
            in_step: false,
            protocol: protocol.clone(),
        };
        let codes = protocol.messages.iter().map(|message| message.code);
        let reading_codes = codes.filter(|&code| engine.only_reads(code));
        link.session.reading_codes = reading_codes.chain([IDENTIFY.code]).collect();
        link.check(engine).map_err(failure(path))?;
        Ok(link)
    }

    /// How often a skipped request or a missing reply has shown that the line does damage.
    pub fn recoveries(&self) -> usize {
        self.line.recoveries
    }

    fn check(&mut self, engine: &dyn Engine) -> Result<(), LinkFault> {
        let (greeting, protocol) = (self.greet()?, engine.protocol());
        // A board of any width can be asked for its hash.
        self.protocol.stream_bits = greeting.stream_bits();
        let identify = self.protocol.pack(&Request::default());
        let reply = self.ask(&[identify])?.concat();
        let found = match self.protocol.words(&reply)[..] {
            [0, low, high] => u64::from(high) << WORD_BITS | u64::from(low),
            _ => return Err(LinkFault::Foreign),
        };
        let expected = protocol.hash;
        if found != expected {
            return Err(LinkFault::OtherDesign { expected, found });
        }
        if greeting != Greeting::of(protocol) {
            return Err(LinkFault::OtherHardware);
        }

        let handover = Vec::from_iter(engine.handover().iter().map(|r| protocol.pack(r)));
        let mut reference = Reference::new(engine);
        let is_fresh = |(request, reply): (&Packet, Packet)| {
            let words = reference.predict(request).reply.into_iter();
            reply == protocol.pack_words(words.map(|word| word.value))
        };
        let fresh = handover.iter().zip(self.ask(&handover)?).all(is_fresh);
        fresh.then_some(()).ok_or(LinkFault::HasLearned)
    }

    fn greet(&mut self) -> Result<Greeting, LinkFault> {
        let greeting = self.line.open()?;
        (self.session.next_number, self.in_step) = (0, true);
        Ok(greeting)
    }

    fn ask(&mut self, requests: &[Packet]) -> Result<Vec<Packet>, LinkFault> {
        let mut replies = Vec::new();
        let keep = |reply| {
            replies.push(reply);
            Ok(())
        };
        self.run(requests, keep, |fault| fault)?;
        Ok(replies)
    }

    fn run<E>(
        &mut self,
        requests: &[Packet],
        mut on_reply: impl FnMut(Packet) -> Result<(), E>,
        on_fault: impl Fn(LinkFault) -> E,
    ) -> Result<(), E> {
        if !self.in_step {
            self.greet().map_err(&on_fault)?;
        }
        self.in_step = false;
        let mut window = Window::new(&mut self.session, requests);
        while !window.is_done() {
            self.line.advance(&mut window).map_err(&on_fault)?;
            while let Some(body) = window.deliver() {
                let (words, _) = body.as_chunks();
                on_reply(
                    self.protocol
                        .pack_words(words.iter().copied().map(u32::from_le_bytes)),
                )?;
            }
        }
        self.in_step = true;
        Ok(())
    }
}

impl Backend for Link {
    fn exchange(
        &mut self,
        requests: &[Packet],
        on_reply: &mut dyn FnMut(Packet) -> Result<(), BackendError>,
    ) -> Result<(), BackendError> {
        let path = self.path.clone();
        self.run(requests, on_reply, |fault| failure(&path)(fault).into())
    }
}

fn failure(path: &Path) -> impl FnOnce(LinkFault) -> Error {
    let port = path.into();
    |fault| Error::Link { port, fault }
}

impl Line {
    /// Starts a session. What an earlier one left on the line comes first, and is passed over.
    fn open(&mut self) -> Result<Greeting, LinkFault> {
        let (started, mut heard_any) = (Instant::now(), false);
        self.port.interrupt_with(Kind::Open)?;
        while started.elapsed() < self.patience {
            match self.port.listen(Link::PATIENCE / 10)? {
                Heard::Frame(frame) if frame.kind == Kind::Open => {
                    // A port that echoes gives back a frame with no greeting.
                    return frame.greeting().ok_or(LinkFault::Foreign);
                }
                Heard::Nothing => self.port.interrupt_with(Kind::Open)?,
                _ => heard_any = true,
            }
        }
        Err(match heard_any {
            true => LinkFault::Foreign,
            false => LinkFault::Silent(self.patience),
        })
    }

    /// Sends what may be sent, and deals with the next thing that the shell says.
    fn advance(&mut self, window: &mut Window) -> Result<(), LinkFault> {
        self.port.send(&window.release())?;
        let heard = self.listen(FIRST_WAIT)?;
        let silent = matches!(heard, Heard::Nothing);
        let damaged = match heard {
            Heard::Frame(frame) if frame.kind == Kind::Packet => self
                .accept(window, frame)
                .is_some_and(|missing| missing > 0),
            Heard::Frame(frame) => frame.kind == Kind::Skipped,
            // A late recall starts with part of a frame, so damage alone proves no loss.
            Heard::Damage | Heard::Part | Heard::Nothing => false,
        };
        self.recoveries += usize::from(damaged);
        if !damaged && !silent {
            return Ok(());
        }
        for _ in 0..MOST_RECALLS {
            let count = self.recall(window)?;
            if window.rewind(count) {
                return Ok(());
            }
        }
        Err(LinkFault::ReplyLost)
    }

    /// Takes every reply that is under way or in the log, and tells how many requests have run.
    fn recall(&mut self, window: &mut Window) -> Result<u64, LinkFault> {
        let (mut wait, mut silence) = (FIRST_WAIT, Duration::ZERO);
        self.port.interrupt_with(Kind::Recall)?;
        self.set_back()?;
        loop {
            match self.listen(wait)? {
                Heard::Frame(frame) if frame.kind == Kind::Recall => return Ok(frame.number),
                Heard::Frame(frame) if frame.kind == Kind::Packet => _ = self.accept(window, frame),
                Heard::Nothing if silence > self.patience + self.longest_work => {
                    return Err(LinkFault::Silent(silence));
                }
                Heard::Nothing => {
                    silence += wait;
                    wait = self.patience.min(2 * wait);
                    self.port.interrupt_with(Kind::Recall)?;
                    self.set_back()?;
                    continue;
                }
                _ => {}
            }
            silence = Duration::ZERO;
        }
    }

    fn listen(&mut self, wait: Duration) -> Result<Heard, LinkFault> {
        let heard = self.port.listen(wait)?;
        match &heard {
            Heard::Frame(frame) if frame.greeting().is_some_and(|shell| !shell.is_open()) => {
                return Err(LinkFault::Reset);
            }
            Heard::Damage => self.set_back()?,
            _ => {}
        }
        Ok(heard)
    }

    fn accept(&mut self, window: &mut Window, reply: Frame) -> Option<usize> {
        window.accept(reply).inspect(|_| self.setbacks = 0)
    }

    fn set_back(&mut self) -> Result<(), LinkFault> {
        self.setbacks += 1;
        (self.setbacks <= MOST_SETBACKS)
            .then_some(())
            .ok_or(LinkFault::Noisy)
    }
}
