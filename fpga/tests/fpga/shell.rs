//! The shell in Verilator, seen only through its pins.

use kenyon_fpga::Shell;
use kenyon_golden::{Dim, Generator, Hypervector, ItemMemory, Selection};
use kenyon_rtl::{Engine, Hardware, SearchEngine};
use kenyon_sim::Sources;

use crate::engines::echo;
use crate::line::{END, ESC, Line, frame, shell, verilator};

/// Random bytes, half of them ones that SLIP gives a meaning.
fn packet(length: usize, generator: &mut Generator) -> Vec<u8> {
    let byte = |_| {
        let [kind, any, ..] = generator.next_u64().to_le_bytes();
        *[END, ESC, 0xDC, 0xDD]
            .get(usize::from(kind % 8))
            .unwrap_or(&any)
    };
    (0..length).map(byte).collect()
}

#[test]
fn it_is_lint_clean_at_every_width() {
    for (width, board) in [
        (8, "icebreaker"),
        (16, "ecp5-evn"),
        (32, "ulx3s-25f"),
        (1024, "icebreaker"),
    ] {
        let (shell, _) = shell(&echo(width, 1), board);
        verilator()
            .lint(&Sources::new(shell.module(), "test"))
            .unwrap();
    }
}

#[test]
fn packets_cross_whole_with_the_baud_rate_three_percent_off() {
    let mut generator = Generator::new(1);
    for (width, board) in [(8, "icebreaker"), (32, "icebreaker"), (1024, "ulx3s-25f")] {
        for baud_ratio in [0.97, 1.0, 1.03] {
            let mut line = Line::open(&echo(width, 1), board, baud_ratio);
            // Enough rounds for the buffer to wrap.
            for _ in 0..Shell::BUFFER_BYTES.div_ceil(6 * width / 8) {
                let packets = [1, 3, 2].map(|beats| packet(beats * width / 8, &mut generator));
                packets.iter().for_each(|packet| line.send(&frame(packet)));
                assert_eq!(
                    line.replies(),
                    packets.map(Some),
                    "{width} bits at {baud_ratio}"
                );
            }
        }
    }
}

#[test]
fn a_damaged_frame_gets_a_void_reply_and_the_next_one_works() {
    let mut line = Line::open(&echo(32, 1), "icebreaker", 1.0);
    let sound = vec![1, END, ESC, 4];
    let ragged = [1, 2, 3, 5, 6, 7, 9].map(|length| frame(&vec![7; length]));
    let wrong_escapes = [
        vec![1, 2, ESC, 3, 4, END],
        vec![1, 2, 3, 4, ESC, END],
        vec![ESC, END],
    ];
    for damaged in ragged.iter().chain(&wrong_escapes) {
        line.send(&[&frame(&sound)[..], damaged, &frame(&sound)].concat());
        assert_eq!(
            line.replies(),
            [Some(sound.clone()), None, Some(sound.clone())],
            "{damaged:?}"
        );
    }

    // The low level reads as a fourth byte, but one with no stop bit.
    assert!(line.led());
    line.send(&[1, 2, 3]);
    line.hold_low(9.7);
    line.send(&[END]);
    assert_eq!((line.replies(), line.led()), (vec![None], false));

    // Neither empty frames nor a glitch are requests.
    line.send(&[END, END]);
    line.hold_low(0.25);
    line.send(&frame(&sound));
    assert_eq!((line.replies(), line.led()), (vec![Some(sound)], true));
}

#[test]
fn a_slow_engine_loses_nothing_within_the_buffer_and_says_so_beyond_it() {
    let mut generator = Generator::new(2);
    let mut line = Line::open(&echo(32, 15_000), "icebreaker", 1.0);
    let packets = [200, 52].map(|length| packet(length, &mut generator));
    assert_eq!(Shell::BUFFER_BYTES, 200 + 1 + 52 + 1);
    packets.iter().for_each(|packet| line.send(&frame(packet)));
    assert_eq!(line.replies(), packets.map(Some));

    for length in [400, 1000] {
        line.send(&frame(&packet(length, &mut generator)));
        assert_eq!(line.replies(), [None]);
        line.send(&frame(&[1, 2, 3, 4]));
        assert_eq!(line.replies(), [Some(vec![1, 2, 3, 4])]);
    }
}

#[test]
fn the_search_engine_answers_as_the_golden_model_does_and_ignores_void_writes() {
    let mut generator = Generator::new(3);
    let (dim, top) = (Dim::new(100).unwrap(), Selection::top(3));
    let items = ItemMemory::random(dim, 20, &mut generator);
    let engine = SearchEngine::new(ItemMemory::new(dim), 20, top, &Hardware::default()).unwrap();
    let protocol = engine.protocol();
    let mut line = Line::open(&engine.module(), "icebreaker", 1.0);

    for write in engine.write_requests(items.iter()).unwrap() {
        line.send(&frame(&protocol.pack(&write)));
        assert!(protocol.body(line.replies()[0].as_ref().unwrap()).is_ok());
    }
    for _ in 0..8 {
        let query = Hypervector::random(dim, &mut generator);
        let request =
            protocol.pack(&engine.query_requests(std::slice::from_ref(&query)).unwrap()[0]);
        // Were this stored, it would be the nearest item.
        let write = protocol.pack(&engine.write_request(5, &query).unwrap());
        for damaged in [&write[..write.len() - 1], &[&write[..], &[0]].concat()] {
            line.send(&frame(damaged));
            assert_eq!(line.replies(), [None]);
        }

        let (ragged, beat_short) = (&request[1..], &request[..request.len() - 4]);
        line.send(&[frame(ragged), frame(beat_short), frame(&request)].concat());
        let [None, Some(refusal), Some(answer)] = &line.replies()[..] else {
            panic!("wrong kinds of reply");
        };
        assert!(protocol.body(refusal).is_err());
        let matches = engine.matches(&protocol.body(answer).unwrap()).unwrap();
        assert_eq!(matches, [items.search(&query, top).unwrap()]);
    }
}
