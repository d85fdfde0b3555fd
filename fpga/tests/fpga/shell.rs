//! The shell in a virtual board, seen only through its serial port.

use std::io::{Read, Write};
use std::time::Duration;

use kenyon_fpga::{BAUD, Board, Cable, Circuit, Family, Link, Shell, Tools, Traffic, VirtualBoard};
use kenyon_golden::{Dim, Generator, Hypervector, ItemMemory, Selection};
use kenyon_rtl::{Engine, Hardware, Reference, Request, SearchEngine};
use kenyon_sim::{Options, Sources, Verilator, cosim_on};
use serialport::SerialPort;

/// Enough for a machine that is busy with other tests.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub const DIM: usize = 100;

/// An empty search engine whose replies list every item.
pub fn search(capacity: usize, stream_bits: usize) -> SearchEngine {
    let hardware = Hardware {
        stream_bits: Some(stream_bits),
        ..Hardware::default()
    };
    let all = Selection {
        top: None,
        threshold: Some(kenyon_golden::Distance::new(DIM as u32)),
    };
    SearchEngine::new(
        ItemMemory::new(Dim::new(DIM).unwrap()),
        capacity,
        all,
        &hardware,
    )
    .unwrap()
}

fn verilator() -> Verilator {
    let tools = Tools::from_env().unwrap();
    Verilator::new(tools.verilator().unwrap(), tools.cache_dir()).unwrap()
}

pub fn start(engine: &dyn Engine, board: &str, cable: Cable) -> VirtualBoard {
    let board = Board::find(board).unwrap();
    let circuit = Circuit::of_verilog(&engine.module(), engine.protocol(), &board, &verilator());
    VirtualBoard::start(&circuit.unwrap(), cable).unwrap()
}

pub fn vectors(count: usize) -> Vec<Hypervector> {
    let mut generator = Generator::new(1);
    Vec::from_iter((0..count).map(|_| Hypervector::random(Dim::new(DIM).unwrap(), &mut generator)))
}

#[test]
fn it_is_lint_clean_at_every_width() {
    for (bits, family) in [
        (8, Family::Ice40),
        (16, Family::Ecp5),
        (32, Family::Ecp5),
        (1024, Family::Ice40),
    ] {
        let engine = search(4, bits);
        let shell = Shell::new(&engine.module(), engine.protocol(), family).unwrap();
        verilator()
            .lint(&Sources::new(shell.module(), "test"))
            .unwrap();
    }
}

#[test]
fn no_byte_is_damaged_with_the_baud_rate_two_or_three_percent_off() {
    for (bits, board, off) in [(16, "ulx3s-25f", 0.03), (256, "icebreaker", 0.02)] {
        let engine = search(4, bits);
        for baud_error in [-off, off] {
            let board = start(
                &engine,
                board,
                Cable {
                    baud_error,
                    ..Cable::default()
                },
            );
            let mut link = Link::open(board.port(), &engine, PATIENCE).unwrap();
            let report = cosim_on(&engine, &mut link, &Options::default(), &mut |_, _| {}).unwrap();
            assert_eq!(
                (report.mismatches, link.recoveries()),
                (0, 0),
                "{bits} bits, {baud_error}"
            );
        }
    }
}

#[test]
fn the_model_of_the_link_gives_the_time_of_the_board() {
    let engine = search(80, 32);
    let (protocol, board) = (
        engine.protocol(),
        start(&engine, "icebreaker", Cable::default()),
    );
    let mut link = Link::open(board.port(), &engine, PATIENCE).unwrap();
    let mut requests = engine.write_requests(&vectors(20)).unwrap();
    requests.extend(engine.query_requests(&vectors(100)).unwrap());
    let (mut traffic, mut reference) = (Traffic::default(), Reference::new(&engine));
    for packet in requests.iter().map(|request| protocol.pack(request)) {
        traffic.add(protocol, &packet, &reference.predict(&packet));
    }
    let before = board.clocks();
    kenyon_rtl::ask(&mut link, protocol, &requests, &mut || ()).unwrap();
    let simulated = (board.clocks() - before) as f64 / 12e6;
    // A host that is kept waiting for the processor can only make the board slower.
    let ratio = simulated / traffic.seconds(12.0);
    assert!((0.95..2.0).contains(&ratio), "{ratio}");
}

/// A host written from the documentation alone.
struct Host(Box<dyn SerialPort>);

const REQUEST: u8 = 0x00;
const OPEN: u8 = 0x40;
const RECALL: u8 = 0x80;
const SKIPPED: u8 = 0xC0;

fn frame(header: u8, body: &[u8]) -> Vec<u8> {
    let plain = [&[header], body].concat();
    let bytes = plain
        .iter()
        .copied()
        .chain(crc32fast::hash(&plain).to_le_bytes());
    let escaped = bytes.flat_map(|byte| match byte {
        0x7D | 0x7E => vec![0x7D, byte ^ 0x20],
        _ => vec![byte],
    });
    escaped.chain([0x7E]).collect()
}

impl Host {
    fn new(board: &VirtualBoard) -> Self {
        let port = serialport::new(board.port().to_string_lossy(), BAUD);
        Self(port.timeout(PATIENCE).open().unwrap())
    }

    /// Sends `bytes`, and gives all that comes back up to the end of a frame with this `header`.
    fn expect(&mut self, bytes: &[u8], header: u8) -> Vec<u8> {
        self.0.write_all(bytes).unwrap();
        let mut line = Vec::new();
        loop {
            let mut frames = line.rsplit(|&byte| byte == 0x7E);
            if frames.next() == Some(&[]) && frames.next().and_then(<[u8]>::first) == Some(&header)
            {
                return line;
            }
            let mut byte = [0];
            self.0.read_exact(&mut byte).unwrap();
            line.extend(byte);
        }
    }
}

#[test]
fn only_a_sound_request_in_its_turn_is_carried_out() {
    let engine = search(80, 32);
    let (protocol, board) = (
        engine.protocol(),
        start(&engine, "icebreaker", Cable::default()),
    );
    let (mut host, items) = (Host::new(&board), vectors(2));
    let write = |index| protocol.pack(&engine.write_request(index, &items[index]).unwrap());
    assert!(board.led());

    host.expect(&frame(REQUEST, &write(0)), SKIPPED);
    host.expect(&frame(OPEN, &[]), OPEN);
    let written = host.expect(&frame(REQUEST, &write(0)), REQUEST | 1);
    assert_eq!(
        written,
        frame(REQUEST | 1, &[0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF])
    );

    let sound = frame(REQUEST | 1, &write(1));
    let mut refused = vec![
        frame(REQUEST, &write(1)),
        frame(REQUEST | 2, &write(1)),
        frame(SKIPPED | 1, &write(1)),
        frame(REQUEST | 1, &[write(1), vec![0]].concat()),
        frame(REQUEST | 1, &[]),
        vec![0, 0, 0, 0, 0x7E],
    ];
    for place in 0..sound.len() - 1 {
        let (before, byte, after) = (&sound[..place], sound[place], &sound[place + 1..]);
        let faults = [&[][..], &[byte ^ 0x80], &[byte, byte]];
        refused.extend(faults.map(|fault| [before, fault, after].concat()));
    }
    for bytes in refused {
        host.expect(&bytes, SKIPPED | 1);
        assert!(!board.led());
    }

    // Skipped frames stay out of the log, which Open filled with flags.
    let log = host.expect(&frame(RECALL, &[]), RECALL | 1);
    assert_eq!(
        log[..256],
        [vec![0x7E; 256 - written.len()], written].concat()
    );
    assert!(board.led());

    // The engine has one item, at distance 0.
    let query: &Request = &engine.query_requests(&items[..1]).unwrap()[0];
    let answer = host.expect(&frame(REQUEST | 1, &protocol.pack(query)), REQUEST | 2);
    assert_eq!(
        answer,
        frame(REQUEST | 2, &protocol.pack_words([0, 0, u32::MAX]))
    );
}
