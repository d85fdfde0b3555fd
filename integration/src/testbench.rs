//! A self-checking testbench in plain Verilog, and its vectors.

use kenyon_rtl::{Engine, Module, Protocol, Request, SourceFile};
use minijinja::context;

use crate::exercise::Exercise;
use crate::template::render;

/// Cycles times register bits, which is roughly what Icarus gets through in a second or two.
const WORK: u64 = 20_000_000;

/// Sends stored requests with idles and stalls, and compares every beat of the replies.
#[derive(Clone, Debug)]
pub struct Testbench {
    /// Its module's name, which ends in `_tb`.
    pub top: String,
    /// Its Verilog, then the requests, then the replies.
    pub files: Vec<SourceFile>,
    /// The number of requests.
    pub requests: usize,
    /// The cycles that they take without stalls.
    pub cycles: u64,
    /// Whether even the quickest requests keep Icarus busy for more than seconds.
    pub slow: bool,
}

impl Testbench {
    /// The testbench for `core`, which is the module of `engine`: some of every kind of request,
    /// good and bad, and as many as Icarus runs in seconds.
    pub fn new(engine: &dyn Engine, core: &Module) -> Self {
        Self::of(
            &Exercise::within(engine, budget(core)),
            core,
            engine.prefix(),
        )
    }

    /// A testbench that asks for the hash and then sends `requests`.
    pub fn sending(engine: &dyn Engine, core: &Module, requests: &[Request]) -> Self {
        let mut exercise = Exercise::empty(engine);
        for request in [&Request::default()].into_iter().chain(requests) {
            exercise.add(engine.protocol().pack(request));
        }
        Self::of(&exercise, core, engine.prefix())
    }

    fn of(exercise: &Exercise<'_>, module: &Module, prefix: &str) -> Self {
        let (protocol, core) = (exercise.protocol, module.verilog_name(prefix));
        let top = format!("{core}_tb");
        let [mut requests, mut replies] = ["requests", "replies"].map(Beats::new);
        for (number, (request, reply)) in exercise.exchanges.iter().enumerate() {
            let kind = protocol
                .message(request[0])
                .map_or("unknown code", |message| message.name);
            requests.add(protocol, request, [format!("request {number}: {kind}")]);
            let packet = protocol.pack_words(reply.iter().map(|word| word.value));
            let notes = reply
                .iter()
                .map(|word| format!("reply {number}: {}", word.name));
            replies.add(protocol, &packet, notes);
        }
        let context = context! {
            core => core.as_str(),
            bits => protocol.stream_bits,
            requests => exercise.exchanges.len(),
            request_beats => requests.count,
            reply_beats => replies.count,
            cycles => exercise.cycles(),
            longest => exercise.longest,
        };
        let verilog = render(format!("{top}.v"), "testbench.v", &context);
        Self {
            files: vec![verilog, requests.file(&top), replies.file(&top)],
            top,
            requests: exercise.exchanges.len(),
            cycles: exercise.cycles(),
            slow: exercise.cycles() > 20 * budget(module),
        }
    }
}

fn budget(core: &Module) -> u64 {
    (WORK / core.register_bits() as u64).max(1)
}

/// A file for `$readmemh`, with a beat on each line.
struct Beats {
    kind: &'static str,
    lines: String,
    count: usize,
}

impl Beats {
    fn new(kind: &'static str) -> Self {
        Self {
            kind,
            lines: "// A beat on each line: tlast, an underscore, and tdata.\n".to_owned(),
            count: 0,
        }
    }

    /// Appends `packet`, with a note beside each of its first words.
    fn add(&mut self, protocol: &Protocol, packet: &[u8], notes: impl IntoIterator<Item = String>) {
        let (beats, mut notes) = (packet.chunks(protocol.beat_bytes()), notes.into_iter());
        let count = beats.len();
        for (index, beat) in beats.enumerate() {
            let digits = hex::encode(Vec::from_iter(beat.iter().rev().copied()));
            self.lines += &format!("{}_{digits}", u8::from(index + 1 == count));
            if index.is_multiple_of(protocol.word_beats())
                && let Some(note) = notes.next()
            {
                self.lines += &format!(" // {note}");
            }
            self.lines.push('\n');
        }
        self.count += count;
    }

    fn file(self, testbench: &str) -> SourceFile {
        SourceFile {
            name: format!("{testbench}_{}.hex", self.kind),
            text: self.lines,
        }
    }
}
