//! Phasors against `num-complex`, formulas, and a plain statement of the resonator's rule.

mod codes;
mod plain;
mod resonator;
mod scenes;
mod vectors;

use std::fmt::Debug;

use kenyon_golden::Error;
use kenyon_golden::phasor::PhaseBits;

fn widths() -> impl Iterator<Item = PhaseBits> {
    PhaseBits::RANGE.map(|bits| PhaseBits::new(bits).unwrap())
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, Error>, message: &str) {
    let error = result.expect_err(message).to_string();
    assert!(error.contains(message), "no {message:?} in {error:?}");
}
