//! The top module of a bitstream: the clock, the power-on reset and the shell.
//!
//! This Verilog is written as text, since it needs a vendor's cells and registers with power-on
//! values, which the builder leaves out on purpose. Between two clocks from the PLL, only cells'
//! parameters differ, so the clock can be chosen after routing.

use kenyon_rtl::SourceFile;

use crate::clock::Pll;
use crate::shell::uart::RATE_BITS;
use crate::{Board, Clock, Family, Shell};

/// The top module's name.
pub(crate) const NAME: &str = "board_top";

/// Starts the name of every other module.
pub(crate) const PREFIX: &str = "kenyon";

/// iCE40 block RAM reads as zero for some microseconds after the bitstream is loaded.
const RESET_MICROSECONDS: f64 = 15.0;

/// A parameter that depends on the clock, under the names that nextpnr gives it and its cell.
pub(crate) struct Setting {
    pub cell: String,
    pub parameter: &'static str,
    pub value: u32,
}

/// What the shell's and the engine's registers hold before the first clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PowerOn {
    /// Zeros, as on a chip. They enable no write, so reset may start a clock late.
    Zeros,
    /// Random bits, as in a simulation.
    Random,
}

/// The files of `shell` and of the top module around it.
pub(crate) fn files(
    shell: &Shell,
    board: &Board,
    clock: Clock,
    power_on: PowerOn,
) -> Vec<SourceFile> {
    let mut files = shell.module().files(PREFIX);
    files.push(SourceFile {
        name: format!("{NAME}.v"),
        text: verilog(&shell.module().verilog_name(PREFIX), board, clock, power_on),
    });
    files
}

/// All that a routed design needs changed to run at `clock`, which comes from the PLL.
pub(crate) fn tuning(board: &Board, clock: Clock) -> Vec<Setting> {
    let (pll_cell, suffix, table) = match board.device().family {
        Family::Ice40 => ("pll_PLL", "_LC", "LUT_INIT"),
        Family::Ecp5 => ("pll", "", "INITVAL"),
    };
    let setting = |cell, parameter, value| Setting {
        cell,
        parameter,
        value,
    };
    let dividers = clock.pll.into_iter().flat_map(|pll| dividers(pll, board));
    let rate = (0..RATE_BITS)
        .map(|bit| setting(format!("rate_{bit}{suffix}"), table, rate_table(clock, bit)));
    dividers
        .map(|(name, value)| setting(pll_cell.into(), name, value))
        .chain(rate)
        .collect()
}

/// Clocks that reset lasts, whichever of `board`'s they are.
pub(crate) fn reset_clocks(board: &Board) -> usize {
    ((RESET_MICROSECONDS * Clock::fastest_mhz(board)) as usize).next_power_of_two()
}

fn verilog(shell: &str, board: &Board, clock: Clock, power_on: PowerOn) -> String {
    let source = match clock.pll {
        Some(pll) => pll_cell(pll, board) + &rate_cells(clock, board.device().family),
        None => format!(
            "    assign clk = osc;\n    assign locked = 1'b1;\n    assign tick_rate = {RATE_BITS}'d{};",
            clock.tick_rate()
        ),
    };
    let (mhz, top_rate_bit) = (clock.mhz(), RATE_BITS - 1);
    let top = reset_clocks(board).ilog2();
    let (width, first_reset) = (top + 1, u8::from(power_on == PowerOn::Random));
    let polarity = if board.description.led_active_low {
        "~"
    } else {
        ""
    };
    format!(
        "\
// Runs {shell} at {mhz:.2} MHz.
// Reset ends at least {RESET_MICROSECONDS} us after the clock is stable.
module {NAME} (
    input  wire osc,
    input  wire uart_rx,
    output wire uart_tx,
    output wire led
);
    wire clk, locked, lit;
    wire [{top_rate_bit}:0] tick_rate;

{source}

    reg [1:0] stable = 2'd0;
    reg [{top}:0] waited = {width}'d0;
    // Low for the first clock only: starting high would put an inverter in front of every reset.
    reg rst = 1'b{first_reset};
    always @(posedge clk) begin
        stable <= {{stable[0], locked}};
        if (!stable[1]) waited <= {width}'d0;
        else if (!waited[{top}]) waited <= waited + {width}'d1;
        rst <= !waited[{top}];
    end

    {shell} shell (
        .clk(clk), .rst(rst), .tick_rate(tick_rate), .uart_rx(uart_rx), .uart_tx(uart_tx), .led(lit)
    );
    assign led = {polarity}lit;
endmodule
"
    )
}

fn dividers(pll: Pll, board: &Board) -> Vec<(&'static str, u32)> {
    match board.device().family {
        Family::Ice40 => {
            let compared_mhz = board.oscillator_mhz() / f64::from(pll.reference);
            let band = [17.0, 26.0, 44.0, 66.0, 101.0].partition_point(|&mhz| mhz <= compared_mhz);
            vec![
                ("DIVR", pll.reference - 1),
                ("DIVF", pll.feedback - 1),
                ("DIVQ", pll.output.ilog2()),
                ("FILTER_RANGE", 1 + band as u32),
            ]
        }
        // CLKOP closes the loop and CLKOS is the clock, which gives finer steps than CLKOP alone.
        Family::Ecp5 => vec![
            ("CLKI_DIV", pll.reference),
            ("CLKOP_DIV", pll.feedback),
            ("CLKOP_CPHASE", pll.feedback - 1),
            ("CLKOS_DIV", pll.output),
            ("CLKOS_CPHASE", pll.output - 1),
        ],
    }
}

fn pll_cell(pll: Pll, board: &Board) -> String {
    let dividers = dividers(pll, board).into_iter();
    let dividers: String = dividers
        .map(|(name, value)| format!(" .{name}({value}),"))
        .collect();
    // An iCE40 PLL takes over the pad beside it, and can then be fed from nowhere else.
    let (cell, input) = match board.description.oscillator_on_pll_pad {
        true => ("SB_PLL40_PAD", "PACKAGEPIN"),
        false => ("SB_PLL40_CORE", "REFERENCECLK"),
    };
    match board.device().family {
        Family::Ice40 => format!(
            r#"    {cell} #(
       {dividers} .FEEDBACK_PATH("SIMPLE")
    ) pll (
        .{input}(osc), .PLLOUTGLOBAL(clk), .LOCK(locked), .RESETB(1'b1), .BYPASS(1'b0)
    );"#
        ),
        Family::Ecp5 => format!(
            r#"    wire feedback;
    (* ICP_CURRENT="12", LPF_RESISTOR="8", MFG_ENABLE_FILTEROPAMP="1", MFG_GMCREF_SEL="2" *)
    EHXPLLL #(
       {dividers}
        .CLKFB_DIV(1), .FEEDBK_PATH("CLKOP"), .CLKOP_ENABLE("ENABLED"), .CLKOS_ENABLE("ENABLED")
    ) pll (
        .CLKI(osc), .CLKOP(feedback), .CLKFB(feedback), .CLKOS(clk), .LOCK(locked),
        .RST(1'b0), .STDBY(1'b0), .PLLWAKESYNC(1'b0), .ENCLKOP(1'b0), .ENCLKOS(1'b0),
        .PHASESEL0(1'b0), .PHASESEL1(1'b0), .PHASEDIR(1'b1), .PHASESTEP(1'b1), .PHASELOADREG(1'b1)
    );"#
        ),
    }
}

/// Each bit of the UART's rate as a look-up table of its own, which synthesis must not fold away.
fn rate_cells(clock: Clock, family: Family) -> String {
    let cell = |bit| {
        let (cell, table, pins) = match family {
            Family::Ice40 => ("SB_LUT4", "LUT_INIT", ["O", "I0", "I1", "I2", "I3"]),
            Family::Ecp5 => ("LUT4", "INIT", ["Z", "A", "B", "C", "D"]),
        };
        let [output, inputs @ ..] = pins;
        let inputs = inputs.map(|pin| format!(", .{pin}(1'b0)")).concat();
        format!(
            "\n    (* keep *) {cell} #(.{table}(16'h{:04x})) rate_{bit} (.{output}(tick_rate[{bit}]){inputs});",
            rate_table(clock, bit)
        )
    };
    (0..RATE_BITS).map(cell).collect()
}

fn rate_table(clock: Clock, bit: usize) -> u32 {
    (clock.tick_rate() >> bit & 1) * u32::from(u16::MAX)
}
