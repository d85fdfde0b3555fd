//! Every engine in a virtual board, driven by the host code that a real board gets.

use std::io::Write;
use std::time::Duration;

use kenyon_fpga::{BAUD, Board, Cable, Circuit, Error, Link, LinkFault, VirtualBoard};
use kenyon_golden::Generator;
use kenyon_rtl::{Backend, Engine, Packet, Reference};
use kenyon_sim::{Options, cosim_on};

use crate::random::{Dice, ENGINES};
use crate::verilator;

/// Enough for a machine that is busy with other tests.
const PATIENCE: Duration = Duration::from_secs(30);

const FAULTS: usize = 1000;

/// Of some random designs, one with the most kinds of request, so that it learns if it can.
fn design(kind: usize) -> Box<dyn Engine> {
    let designs = (0..16).map(|seed| ENGINES[kind](&mut Dice::new(seed)));
    let rank = |engine: &dyn Engine| {
        let protocol = engine.protocol();
        (
            usize::MAX - protocol.messages.len(),
            protocol.stream_bits.abs_diff(32),
        )
    };
    designs.min_by_key(|engine| rank(&**engine)).unwrap()
}

/// Its seeded requests of every kind.
fn packets(engine: &dyn Engine, generator: &mut Generator) -> Vec<Packet> {
    let stimulus = engine.stimulus(generator);
    let requests = [stimulus.load, stimulus.corners, stimulus.queries].concat();
    Vec::from_iter(
        requests
            .iter()
            .map(|request| engine.protocol().pack(request)),
    )
}

/// Leaves the board as a host does that is killed with `bytes` sent.
fn abandon(board: &VirtualBoard, bytes: &[u8]) {
    let port = serialport::new(board.port().to_string_lossy(), BAUD);
    port.timeout(PATIENCE)
        .open()
        .unwrap()
        .write_all(bytes)
        .unwrap();
}

/// No rubbish on the line changes the engine, or keeps the next host from it.
fn outlives_rubbish(engine: &dyn Engine, circuit: &Circuit) {
    let cable = Cable {
        baud_error: -0.02,
        ..Cable::default()
    };
    let (board, mut generator) = (
        VirtualBoard::start(circuit, cable).unwrap(),
        Generator::new(1),
    );
    let open = || Link::open(board.port(), engine, PATIENCE).unwrap();
    abandon(
        &board,
        &Vec::from_iter((0..3000).map(|_| generator.next_u64() as u8)),
    );

    // Each kind of request, in its turn, stops in its middle and again one byte short.
    let mut kinds = packets(engine, &mut generator);
    kinds.sort_by_key(|packet| packet[0]);
    kinds.dedup_by_key(|packet| packet[0]);
    for packet in kinds {
        let [opening, request] = [vec![0x40], [vec![0], packet].concat()].map(|plain| {
            let bytes = plain
                .iter()
                .copied()
                .chain(crc32fast::hash(&plain).to_le_bytes());
            Vec::from_iter(bytes.flat_map(|byte| match byte {
                0x7D | 0x7E => vec![0x7D, byte ^ 0x20],
                _ => vec![byte],
            }))
        });
        for sent in [request.len() / 2, request.len() - 1] {
            abandon(&board, &[&[][..], &opening, &request[..sent]].join(&0x7E));
            open();
        }
    }
    let report = cosim_on(engine, &mut open(), &Options::default(), &mut |_, _| {}).unwrap();
    assert_eq!(report.mismatches, 0, "{}", report.first_mismatches[0]);
}

/// A request that ran twice, or not at all, would leave a state other than the model's.
fn outlives_faults(engine: &dyn Engine, circuit: &Circuit) {
    let (protocol, mut generator) = (engine.protocol(), Generator::new(2));
    let cable = Cable {
        baud_error: 0.02,
        fault_rate: 0.008,
        seed: 2,
    };
    let board = VirtualBoard::start(circuit, cable).unwrap();
    let mut link = Link::open(board.port(), engine, PATIENCE).unwrap();
    let mut reference = Reference::new(engine);
    let mut check = |link: &mut Link, packets: &[Packet]| {
        let mut asked = packets.iter();
        let exchanged = link.exchange(packets, &mut |reply| {
            let words = reference.predict(asked.next().unwrap()).reply;
            assert_eq!(
                reply,
                protocol.pack_words(words.iter().map(|word| word.value))
            );
            Ok(())
        });
        exchanged.unwrap();
        assert_eq!(asked.len(), 0);
    };
    while board.faults() < FAULTS {
        let packets = packets(engine, &mut generator);
        let batches = packets.chunks(100).take_while(|_| board.faults() < FAULTS);
        batches.for_each(|batch| check(&mut link, batch));
    }
    check(
        &mut link,
        &Vec::from_iter(
            engine
                .handover()
                .iter()
                .map(|request| protocol.pack(request)),
        ),
    );
    assert!(link.recoveries() > 0);

    drop(link);
    let learns = protocol
        .messages
        .iter()
        .any(|message| message.name == "learn");
    match Link::open(board.port(), engine, PATIENCE) {
        Err(Error::Link { fault, .. }) => {
            assert!(learns && fault == LinkFault::HasLearned, "{fault}")
        }
        opened => assert!(opened.is_ok() && !learns),
    }
}

#[test]
fn every_engine_answers_through_a_bad_line() {
    let board = Board::find("icebreaker").unwrap();
    let mut learners = 0;
    for engine in (0..ENGINES.len()).map(design) {
        let (module, protocol) = (engine.module(), engine.protocol());
        println!("{}", module.name());
        let circuit = Circuit::of_verilog(&module, protocol, &board, &verilator()).unwrap();
        outlives_rubbish(&*engine, &circuit);
        outlives_faults(&*engine, &circuit);
        learners += protocol
            .messages
            .iter()
            .filter(|message| message.name == "learn")
            .count();
    }
    assert_eq!(learners, 2, "the classifier and the fly");
}
