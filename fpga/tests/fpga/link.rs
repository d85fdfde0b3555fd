//! The host's link: what it recovers from, and what it says when it cannot.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use kenyon_fpga::{Cable, Error, Link, LinkFault, VirtualBoard};
use kenyon_golden::Generator;
use kenyon_rtl::{Backend, Engine, Request, SearchEngine};

use crate::relay::{relay_to, with_port};
use crate::shell::{PATIENCE, search, start, vectors};

const SHORT: Duration = Duration::from_millis(500);

fn usual() -> (SearchEngine, VirtualBoard) {
    let engine = search(80, 32);
    let board = start(&engine, "icebreaker", Cable::default());
    (engine, board)
}

fn fault_of(error: Error) -> LinkFault {
    match error {
        Error::Link { fault, .. } => fault,
        other => panic!("{other}"),
    }
}

fn refusal(port: &Path, engine: &dyn Engine, patience: Duration) -> LinkFault {
    fault_of(Link::open(port, engine, patience).err().unwrap())
}

fn ask(
    link: &mut Link,
    engine: &dyn Engine,
    requests: &[Request],
) -> Result<Vec<Vec<u32>>, LinkFault> {
    let bodies = kenyon_rtl::ask(link, engine.protocol(), requests, &mut || ());
    bodies.map_err(|error| fault_of(*error.downcast().unwrap()))
}

/// What becomes of `requests` after 80 items are written, once `tamper` takes over the line.
/// That gets the host's bytes and the way to the board.
fn tampered(
    requests: impl FnOnce(&SearchEngine) -> Vec<Request> + Send,
    mut tamper: impl FnMut(&[u8], &mut dyn FnMut(&[u8]) -> Vec<u8>) -> Vec<u8> + Send,
) -> Result<Vec<Vec<u32>>, LinkFault> {
    let ((engine, board), loaded) = (usual(), AtomicBool::new(false));
    let mut relay = relay_to(&board);
    let line = |bytes: &[u8]| match loaded.load(SeqCst) {
        true => tamper(bytes, &mut relay),
        false => relay(bytes),
    };
    with_port(line, |port| {
        let mut link = Link::open(&port, &engine, Link::PATIENCE).unwrap();
        ask(
            &mut link,
            &engine,
            &engine.write_requests(&vectors(80)).unwrap(),
        )
        .unwrap();
        loaded.store(true, SeqCst);
        ask(&mut link, &engine, &requests(&engine))
    })
}

fn queries(engine: &SearchEngine) -> Vec<Request> {
    engine.query_requests(&vectors(5)).unwrap()
}

#[test]
fn what_is_no_board_of_this_design_is_told_apart() {
    let (engine, board) = usual();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("notes");
    assert_eq!(refusal(&file, &engine, SHORT), LinkFault::Missing);
    std::fs::write(&file, "mine").unwrap();
    assert!(matches!(
        refusal(&file, &engine, SHORT),
        LinkFault::Unusable(_)
    ));
    assert_eq!(std::fs::read(&file).unwrap(), b"mine");

    let open = |port: std::path::PathBuf| refusal(&port, &engine, SHORT);
    assert_eq!(with_port(|_| Vec::new(), open), LinkFault::Silent(SHORT));
    assert_eq!(with_port(<[u8]>::to_vec, open), LinkFault::Foreign);
    assert_eq!(with_port(|_| b"login: ".to_vec(), open), LinkFault::Foreign);

    for other in [search(81, 32), search(81, 8), search(81, 128)] {
        let (expected, found) = (other.protocol().hash, engine.protocol().hash);
        assert_eq!(
            refusal(board.port(), &other, PATIENCE),
            LinkFault::OtherDesign { expected, found }
        );
    }
    assert_eq!(
        refusal(board.port(), &search(80, 8), PATIENCE),
        LinkFault::OtherHardware
    );

    let mut link = Link::open(board.port(), &engine, PATIENCE).unwrap();
    assert_eq!(refusal(board.port(), &engine, SHORT), LinkFault::InUse);
    drop(board);
    assert!(matches!(
        ask(&mut link, &engine, &queries(&engine)),
        Err(LinkFault::Disconnected(_))
    ));
}

#[test]
fn a_host_finds_no_items_of_the_one_before_and_outlives_an_abandoned_exchange() {
    let (engine, board) = usual();
    let writes = engine.write_requests(&vectors(30)).unwrap();
    let open = || Link::open(board.port(), &engine, PATIENCE).unwrap();
    ask(&mut open(), &engine, &writes).unwrap();

    let mut link = open();
    let packets = vec![engine.protocol().pack(&queries(&engine)[0]); 50];
    assert!(
        link.exchange(&packets, &mut |_| Err("enough".into()))
            .is_err()
    );
    assert_eq!(
        ask(&mut link, &engine, &queries(&engine)),
        Ok(vec![vec![u32::MAX]; 5])
    );
}

#[test]
fn a_damaged_reply_too_long_for_the_log_is_asked_for_again() {
    let sound = tampered(queries, |bytes, board| board(bytes)).unwrap();
    assert!(sound.iter().all(|body| 4 * body.len() > 256));
    let mut place = 0;
    let damaged = tampered(queries, |bytes, board| {
        let damage = |byte| {
            place += 1;
            byte ^ u8::from(place == 400)
        };
        board(bytes).into_iter().map(damage).collect()
    });
    assert_eq!(damaged, Ok(sound));
}

#[test]
fn a_reply_that_never_arrives_whole_is_reported_and_its_write_not_repeated() {
    let write = |engine: &SearchEngine| vec![engine.write_request(0, &vectors(1)[0]).unwrap()];
    // A write's reply has four bytes 0xFF in a row, and a greeting has not.
    let mut run = 0;
    let outcome = tampered(write, |bytes, board| {
        let damage = |byte| {
            run = if byte == 0xFF { run + 1 } else { 0 };
            byte ^ u8::from(run == 4)
        };
        board(bytes).into_iter().map(damage).collect()
    });
    assert_eq!(outcome, Err(LinkFault::ReplyLost));
}

#[test]
fn a_reset_a_silence_and_endless_noise_are_each_reported() {
    let (_, fresh) = usual();
    let mut fresh = relay_to(&fresh);
    assert_eq!(
        tampered(queries, |bytes, _| fresh(bytes)),
        Err(LinkFault::Reset)
    );

    let silence = tampered(queries, |_, _| Vec::new());
    assert!(matches!(silence, Err(LinkFault::Silent(waited)) if waited < 3 * Link::PATIENCE));

    let mut generator = Generator::new(1);
    let noise = tampered(queries, |_, _| {
        Vec::from_iter((0..1000).map(|_| generator.next_u64() as u8))
    });
    assert_eq!(noise, Err(LinkFault::Noisy));
}
