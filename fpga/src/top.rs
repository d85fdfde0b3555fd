//! The top module of a bitstream: the clock, the power-on reset and the shell.
//!
//! This is the only Verilog that is written as text, since it needs a vendor's PLL and registers
//! with power-on values, which the builder leaves out on purpose.

use crate::clock::Pll;
use crate::{Board, Clock, Family};

/// The top module's name.
pub(crate) const NAME: &str = "board_top";

/// Starts the name of every other module.
pub(crate) const PREFIX: &str = "kenyon";

/// iCE40 block RAM reads as zero for some microseconds after the bitstream is loaded.
const RESET_MICROSECONDS: f64 = 15.0;

/// The top module around the module named `shell`.
pub(crate) fn verilog(shell: &str, board: &Board, clock: Clock) -> String {
    let source = match (clock.pll, board.device().family) {
        (None, _) => "    assign clk = osc;\n    assign locked = 1'b1;".into(),
        (Some(pll), Family::Ice40) => ice40_pll(pll, board),
        (Some(pll), Family::Ecp5) => ecp5_pll(pll),
    };
    let mhz = clock.mhz();
    let top = (RESET_MICROSECONDS * mhz).log2().ceil() as u32;
    let width = top + 1;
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

{source}

    reg [1:0] stable = 2'd0;
    reg [{top}:0] waited = {width}'d0;
    // Low for the first clock only: starting high would put an inverter in front of every reset.
    reg rst = 1'b0;
    always @(posedge clk) begin
        stable <= {{stable[0], locked}};
        if (!stable[1]) waited <= {width}'d0;
        else if (!waited[{top}]) waited <= waited + {width}'d1;
        rst <= !waited[{top}];
    end

    {shell} shell (.clk(clk), .rst(rst), .uart_rx(uart_rx), .uart_tx(uart_tx), .led(lit));
    assign led = {polarity}lit;
endmodule
"
    )
}

fn ice40_pll(pll: Pll, board: &Board) -> String {
    // A PLL takes over the pad beside it, and can then be fed from nowhere else.
    let (cell, input) = if board.description.oscillator_on_pll_pad {
        ("SB_PLL40_PAD", "PACKAGEPIN")
    } else {
        ("SB_PLL40_CORE", "REFERENCECLK")
    };
    let compared_mhz = board.oscillator_mhz() / f64::from(pll.reference);
    let filter = 1 + [17.0, 26.0, 44.0, 66.0, 101.0].partition_point(|&mhz| mhz <= compared_mhz);
    let (divr, divf, divq) = (pll.reference - 1, pll.feedback - 1, pll.output.ilog2());
    format!(
        r#"    {cell} #(
        .FEEDBACK_PATH("SIMPLE"), .FILTER_RANGE(3'd{filter}),
        .DIVR(4'd{divr}), .DIVF(7'd{divf}), .DIVQ(3'd{divq})
    ) pll (
        .{input}(osc), .PLLOUTGLOBAL(clk), .LOCK(locked), .RESETB(1'b1), .BYPASS(1'b0)
    );"#
    )
}

/// CLKOP closes the loop and CLKOS is the clock, which gives finer steps than CLKOP alone.
fn ecp5_pll(pll: Pll) -> String {
    let Pll {
        reference,
        feedback,
        output,
    } = pll;
    let (feedback_phase, output_phase) = (feedback - 1, output - 1);
    format!(
        r#"    wire feedback;
    (* ICP_CURRENT="12", LPF_RESISTOR="8", MFG_ENABLE_FILTEROPAMP="1", MFG_GMCREF_SEL="2" *)
    EHXPLLL #(
        .CLKI_DIV({reference}), .CLKFB_DIV(1), .FEEDBK_PATH("CLKOP"),
        .CLKOP_ENABLE("ENABLED"), .CLKOP_DIV({feedback}), .CLKOP_CPHASE({feedback_phase}),
        .CLKOS_ENABLE("ENABLED"), .CLKOS_DIV({output}), .CLKOS_CPHASE({output_phase})
    ) pll (
        .CLKI(osc), .CLKOP(feedback), .CLKFB(feedback), .CLKOS(clk), .LOCK(locked),
        .RST(1'b0), .STDBY(1'b0), .PLLWAKESYNC(1'b0), .ENCLKOP(1'b0), .ENCLKOS(1'b0),
        .PHASESEL0(1'b0), .PHASESEL1(1'b0), .PHASEDIR(1'b1), .PHASESTEP(1'b1), .PHASELOADREG(1'b1)
    );"#
    )
}
