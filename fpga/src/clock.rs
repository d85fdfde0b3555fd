//! The design's clock: the board's oscillator, or a PLL fed by it.

use std::ops::RangeInclusive;

use crate::shell::uart::{RATE_BITS, TICKS_PER_BIT};
use crate::{BAUD, Board, Error, Family, Result};

/// How far the UART's rate may lie from [`BAUD`]. A link tolerates 2% at 12 MHz, and 3% at 25.
const BAUD_TOLERANCE: f64 = 0.005;

/// A PLL's dividers: output = oscillator / `reference` × `feedback` / `output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pll {
    pub reference: u32,
    pub feedback: u32,
    pub output: u32,
}

/// What a family's PLL allows. Frequencies are in MHz.
struct Limits {
    phase_detector: RangeInclusive<f64>,
    vco: RangeInclusive<f64>,
    output: RangeInclusive<f64>,
    output_dividers: Vec<u32>,
}

impl Limits {
    fn of(family: Family) -> Self {
        match family {
            Family::Ice40 => Self {
                phase_detector: 10.0..=133.0,
                vco: 533.0..=1066.0,
                output: 16.0..=275.0,
                output_dividers: (1..=6).map(|shift| 1 << shift).collect(),
            },
            Family::Ecp5 => Self {
                phase_detector: 10.0..=400.0,
                vco: 400.0..=800.0,
                output: 8.0..=400.0,
                output_dividers: (1..=128).collect(),
            },
        }
    }

    /// Every clock that the PLL can make, those with the least jitter first.
    fn clocks(&self, oscillator_mhz: f64) -> Vec<Clock> {
        let mut clocks = Vec::new();
        for reference in 1..=16 {
            let compared = oscillator_mhz / f64::from(reference);
            for feedback in 1..=128 {
                let vco = compared * f64::from(feedback);
                if self.phase_detector.contains(&compared) && self.vco.contains(&vco) {
                    clocks.extend(self.output_dividers.iter().map(|&output| Clock {
                        mhz: vco / f64::from(output),
                        pll: Some(Pll {
                            reference,
                            feedback,
                            output,
                        }),
                    }));
                }
            }
        }
        clocks.retain(|clock| self.output.contains(&clock.mhz));
        clocks
    }
}

/// A clock that a board can make and that the UART can divide.
///
/// ```
/// use kenyon_fpga::{Board, Clock};
///
/// let board = Board::find("icebreaker")?;
/// assert_eq!(Clock::new(&board, 12.0)?.mhz(), 12.0);
/// assert_eq!(Clock::new(&board, 61.0)?.mhz(), 60.75);
/// # Ok::<(), kenyon_fpga::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    mhz: f64,
    pub(crate) pll: Option<Pll>,
}

impl Clock {
    /// The board's fastest clock of at most `mhz`: its oscillator, or one from its PLL.
    pub fn new(board: &Board, mhz: f64) -> Result<Self> {
        let clocks = Self::all(board)?;
        let fastest = Self::fastest_mhz(board);
        // The margin lets a figure printed with two decimals be asked for again.
        let best = clocks.iter().rfind(|clock| clock.mhz <= mhz + 0.005);
        best.copied().filter(|_| mhz <= fastest).ok_or_else(|| {
            let (name, slowest) = (board.name(), clocks[0].mhz);
            Error::Clock(format!(
                "{name} makes clocks from {slowest:.2} to {fastest} MHz, not {mhz} MHz"
            ))
        })
    }

    /// The PLL's fastest clock of at most `mhz`, or else its slowest. Only a board whose
    /// oscillator cannot feed the PLL gets that.
    pub(crate) fn tuned_to(board: &Board, mhz: f64) -> Result<Self> {
        let mut clocks = Self::all(board)?;
        if clocks.len() > 1 {
            clocks.retain(|clock| clock.pll.is_some());
        }
        let best = clocks.iter().rfind(|clock| clock.mhz <= mhz);
        Ok(*best.unwrap_or(&clocks[0]))
    }

    /// No clock of `board` is faster.
    pub(crate) fn fastest_mhz(board: &Board) -> f64 {
        let limits = Limits::of(board.device().family);
        limits.output.end().max(board.oscillator_mhz())
    }

    /// The frequency.
    pub fn mhz(&self) -> f64 {
        self.mhz
    }

    /// The value of the [`Shell`](crate::Shell)'s `tick_rate` at this clock.
    pub fn tick_rate(&self) -> u32 {
        self.exact_tick_rate().round() as u32
    }

    fn exact_tick_rate(&self) -> f64 {
        (TICKS_PER_BIT << RATE_BITS) as f64 * f64::from(BAUD) / (self.mhz * 1e6)
    }

    /// Every clock of `board`, the slowest first. Of equal ones, the last has the least jitter.
    fn all(board: &Board) -> Result<Vec<Self>> {
        let (mhz, pll) = (board.oscillator_mhz(), None);
        let mut clocks = vec![Self { mhz, pll }];
        clocks.extend(Limits::of(board.device().family).clocks(mhz));
        clocks.retain(|clock| {
            let error = f64::from(clock.tick_rate()) / clock.exact_tick_rate() - 1.0;
            clock.tick_rate() < 1 << RATE_BITS && error.abs() <= BAUD_TOLERANCE
        });
        clocks.reverse();
        clocks.sort_by(|a, b| a.mhz.total_cmp(&b.mhz));
        if clocks.is_empty() {
            return Err(Error::Clock(format!(
                "the oscillator of {} is too slow for the UART and for the PLL",
                board.name()
            )));
        }
        Ok(clocks)
    }
}
