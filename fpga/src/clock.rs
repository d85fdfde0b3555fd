//! The design's clock: the board's oscillator, or a PLL fed by it.

use std::ops::RangeInclusive;

use crate::{BAUD, Board, Error, Family, Result};

/// The shell needs this many clocks in one bit of the UART.
pub(crate) const MIN_CLOCKS_PER_BIT: u32 = 8;

/// How far the UART's rate may lie from [`BAUD`]. A link tolerates about 4% in all.
const BAUD_TOLERANCE: f64 = 0.01;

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
/// assert_eq!(Clock::new(&board, None)?.mhz(), 12.0);
/// assert_eq!(Clock::new(&board, Some(61.0))?.mhz(), 60.75);
/// # Ok::<(), kenyon_fpga::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    mhz: f64,
    pub(crate) pll: Option<Pll>,
}

impl Clock {
    /// The board's fastest clock of at most `mhz`; without `mhz`, its oscillator.
    pub fn new(board: &Board, mhz: Option<f64>) -> Result<Self> {
        let oscillator = Self {
            mhz: board.oscillator_mhz(),
            pll: None,
        };
        let Some(asked) = mhz else {
            return Some(oscillator).filter(Self::suits_uart).ok_or_else(|| {
                Error::Clock(format!(
                    "the {} MHz oscillator of {} does not divide to {BAUD} baud; \
                     ask for a clock from the PLL",
                    oscillator.mhz,
                    board.name()
                ))
            });
        };
        let limits = Limits::of(board.device().family);
        let mut clocks = vec![oscillator];
        clocks.extend(limits.clocks(oscillator.mhz));
        clocks.retain(Self::suits_uart);
        let slowest = clocks.iter().map(Self::mhz).fold(f64::INFINITY, f64::min);
        let fastest = limits.output.end().max(oscillator.mhz);
        // The margin lets a figure printed with two decimals be asked for again.
        let best = clocks
            .into_iter()
            .filter(|clock| clock.mhz <= asked + 0.005 && asked <= fastest)
            .reduce(|best, clock| if clock.mhz > best.mhz { clock } else { best });
        best.ok_or_else(|| {
            let name = board.name();
            Error::Clock(if slowest.is_finite() {
                format!("{name} makes clocks from {slowest:.2} to {fastest} MHz, not {asked} MHz")
            } else {
                format!("the oscillator of {name} is too slow for the UART and for the PLL")
            })
        })
    }

    /// The frequency.
    pub fn mhz(&self) -> f64 {
        self.mhz
    }

    /// The clocks in one bit of the UART.
    pub fn clocks_per_bit(&self) -> u32 {
        (self.mhz * 1e6 / f64::from(BAUD)).round() as u32
    }

    fn suits_uart(&self) -> bool {
        let baud = self.mhz * 1e6 / f64::from(self.clocks_per_bit());
        self.clocks_per_bit() >= MIN_CLOCKS_PER_BIT
            && (baud / f64::from(BAUD) - 1.0).abs() <= BAUD_TOLERANCE
    }
}
