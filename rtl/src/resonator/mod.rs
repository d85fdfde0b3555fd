//! The resonator engine: factorizes a product of codewords, wholly on chip.
//!
//! One frame orders restarts, scans, ranking, projections and the reply. It is filled with a
//! binary datapath ([`ResonatorEngine`]) or with one for phasors ([`PhasorEngine`]).

mod binary;
mod frame;
mod phasor;
mod picker;
mod plan;
mod sequencer;
mod slots;
mod steps;

pub use binary::ResonatorEngine;
pub use phasor::{ADVANCE, PhasorEngine, RESUME};

/// Factorizes the vector that it carries.
pub const FACTORIZE: u8 = 1;
