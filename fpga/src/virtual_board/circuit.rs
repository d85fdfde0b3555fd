//! What a virtual board runs: a chip's four pins, compiled by Verilator.

use kenyon_rtl::builder::{Direction, Port};
use kenyon_rtl::{Module, Protocol, SourceFile};
use kenyon_sim::{Compiled, Sources, Verilator};

use crate::shell::requests::{STEP_CLOCKS, padding_beats};
use crate::shell::store::DEPTH;
use crate::{BAUD, Board, Clock, Result, Shell, top};

const NAME: &str = "virtual_board";

/// A chip with a design in it, ready for a [`VirtualBoard`](super::VirtualBoard).
#[derive(Clone, Debug)]
pub struct Circuit {
    pub(super) compiled: Compiled,
    pub(super) bits_per_clock: f64,
    pub(super) led_active_low: bool,
    pub(super) reset_clocks: usize,
    /// The longest that the shell works on what it has received before it starts to answer.
    pub(super) quiet_clocks: usize,
}

impl Circuit {
    /// The Verilog that a build for `board` synthesises, running on that board's oscillator.
    pub fn of_verilog(
        engine: &Module,
        protocol: &Protocol,
        board: &Board,
        verilator: &Verilator,
    ) -> Result<Self> {
        let clock = Clock::new(board, board.oscillator_mhz())?;
        let shell = Shell::new(engine, protocol, board.device().family)?;
        Self::compile(
            top::files(&shell, board, clock, top::PowerOn::Random),
            protocol,
            board,
            clock.mhz(),
            verilator,
        )
    }

    /// `files` have a top module with a board's pins, whose `osc` is the clock itself.
    pub(super) fn compile(
        mut files: Vec<SourceFile>,
        protocol: &Protocol,
        board: &Board,
        clock_mhz: f64,
        verilator: &Verilator,
    ) -> Result<Self> {
        files.push(SourceFile {
            name: format!("{NAME}.v"),
            text: format!(
                "\
module {NAME} (input wire clk, input wire uart_rx, output wire uart_tx, output wire led);
    {} chip (.osc(clk), .uart_rx(uart_rx), .uart_tx(uart_tx), .led(led));
endmodule
",
                top::NAME
            ),
        });
        let pins = [
            ("uart_rx", Direction::Input),
            ("uart_tx", Direction::Output),
            ("led", Direction::Output),
        ];
        let ports = pins.map(|(name, direction)| Port {
            name: name.into(),
            direction,
            width: 1,
        });
        let (top, ports) = (NAME.into(), ports.into());
        Ok(Self {
            compiled: verilator.compile(&Sources { top, ports, files })?,
            bits_per_clock: f64::from(BAUD) / (clock_mhz * 1e6),
            led_active_low: board.description.led_active_low,
            reset_clocks: top::reset_clocks(board),
            quiet_clocks: 2 * STEP_CLOCKS * (DEPTH + padding_beats(protocol)),
        })
    }
}
