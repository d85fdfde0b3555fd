//! `kenyon emulate`: a virtual board on a serial port of its own.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use kenyon_fpga::{Board, Cable, Circuit, VirtualBoard};
use serde::Serialize;

use super::Summary;
use crate::Result;
use crate::back_end::{self, USUAL_BOARD};
use crate::console::{self, Console};
use crate::design::StoredDesign;
use crate::progress::Progress;

/// Run a virtual board with the design in it, on a serial port for --on, until Ctrl-C
#[derive(clap::Args)]
pub struct Args {
    /// The design file, or its folder
    design: PathBuf,
    /// The board to stand in for, or a board file
    #[arg(long, default_value = USUAL_BOARD)]
    board: String,
    /// How much faster the host's UART runs than the board's, in percent
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, allow_negative_numbers = true, value_parser = within(-50.0..=50.0))]
    baud_error: f64,
    /// The bytes that the line changes, drops or follows with an extra one, in percent
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = within(0.0..=100.0))]
    faults: f64,
    /// Seed of the faults and of the registers' first values
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
    }
}

#[derive(Serialize)]
struct Report {
    port: PathBuf,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let (stored, board) = (StoredDesign::open(&self.design)?, Board::find(&self.board)?);
        let (engine, verilator) = (stored.engine()?, back_end::verilator()?);
        let progress = Progress::waiting("Compiling with Verilator");
        let circuit = Circuit::of_verilog(&engine.module(), engine.protocol(), &board, &verilator)?;
        drop(progress);
        let cable = Cable {
            baud_error: self.baud_error / 100.0,
            fault_rate: self.faults / 100.0,
            seed: self.seed,
        };
        let running = VirtualBoard::start(&circuit, cable)?;
        let port = running.port().to_owned();
        let advice = format!(
            "from another terminal, give `--on {}` to query, cosim or learn; Ctrl-C ends this",
            port.display()
        );
        console.report(&Summary::new(&stored, &Report { port }))?;
        console::note(advice);
        Ok(running.run()?)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Port          {}", self.port.display())
    }
}
