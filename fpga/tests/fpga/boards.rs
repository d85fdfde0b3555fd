//! Board files and clocks.

use kenyon_fpga::{Board, Clock, Error};

use crate::assert_mentions;
use crate::fakes::Machine;

const BOARD: &str =
    "device = \"iCE40UP5K\"\npackage = \"sg48\"\noscillator_mhz = 12\npins = \"my pins.pcf\"\n";
const PINS: &str = "set_io osc 35\nset_io uart_rx 6\nset_io uart_tx 9\nset_io led 11\n";

fn own_board(description: &str, pins: &str) -> Result<Board, Error> {
    let machine = Machine::empty();
    machine.write("mine.toml", description);
    machine.write("my pins.pcf", pins);
    Board::find(machine.path("mine.toml").to_str().unwrap())
}

#[test]
fn built_in_boards_have_their_data_sheets_figures() {
    let figures = Board::names().map(|name| {
        let board = Board::find(name).unwrap();
        (
            board.device().cells,
            board.device().block_ram_bits() / 1024,
            board.oscillator_mhz(),
        )
    });
    let expected = [
        (5280, 120, 12.0),
        (7680, 128, 12.0),
        (24_288, 1008, 25.0),
        (83_640, 3744, 25.0),
        (83_640, 3744, 12.0),
    ];
    assert_eq!(figures, expected);
}

#[test]
fn an_unknown_board_gets_the_list() {
    let error = Board::find("icebraker").unwrap_err();
    assert_mentions(&error, &["icebraker"]);
    assert_mentions(error.help().unwrap(), &Board::names());
    assert_mentions(Board::find("absent.toml").unwrap_err(), &["absent.toml"]);
}

#[test]
fn a_board_file_reads_the_same_from_a_windows_editor() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let board = own_board(&windows(BOARD), &windows(PINS)).unwrap();
    assert_eq!((board.name(), board.device().name), ("mine", "ice40up5k"));
}

#[test]
fn a_wrong_board_file_says_what_is_allowed() {
    let cases: [(_, _, &[_]); 6] = [
        ("iCE40UP5K", "xc7a35t", &["line 1", "xc7a35t", "ice40hx8k"]),
        ("package", "pakage", &["line 2", "pakage", "`package`"]),
        ("= 12", "= 12000000", &["oscillator_mhz", "1 to 400"]),
        ("= 12", "= 12\nspeed = 6", &["speed", "ECP5"]),
        ("iCE40UP5K", "lfe5u-25f", &[".lpf"]),
        ("my pins", "absent", &["absent.pcf"]),
    ];
    for (right, wrong, mentions) in cases {
        assert_mentions(
            own_board(&BOARD.replace(right, wrong), PINS).unwrap_err(),
            mentions,
        );
    }
    let no_led = own_board(BOARD, &PINS.replace("set_io led", "# set_io led"));
    assert_mentions(no_led.unwrap_err(), &["mine.toml", "my pins.pcf", "`led`"]);
}

#[test]
fn a_clock_is_never_faster_than_asked_and_keeps_the_baud_rate() {
    for name in Board::names() {
        let board = Board::find(name).unwrap();
        for asked in (20..=275).map(f64::from) {
            let clock = Clock::new(&board, asked).unwrap();
            let megabaud = clock.mhz() * f64::from(clock.tick_rate()) / (8.0 * 2048.0);
            assert!((0.995..=1.005).contains(&megabaud), "{name} at {asked}");
            assert!(
                (asked * 0.89..=asked + 0.01).contains(&clock.mhz()),
                "{name} at {asked}"
            );
        }
    }
}

#[test]
fn a_clock_that_the_board_cannot_make_is_refused() {
    let board = Board::find("icebreaker").unwrap();
    for mhz in [f64::NAN, -5.0, 0.0, 11.0, 276.0, 48e6] {
        assert_mentions(Clock::new(&board, mhz).unwrap_err(), &["12.00 to 275 MHz"]);
    }
    let odd = own_board(&BOARD.replace("= 12", "= 12.288"), PINS).unwrap();
    assert_eq!(Clock::new(&odd, 13.0).unwrap().mhz(), 12.288);
    let slow = own_board(&BOARD.replace("= 12", "= 8"), PINS).unwrap();
    assert_mentions(Clock::new(&slow, 50.0).unwrap_err(), &["too slow"]);
}
