//! Winner-take-all: rows of sums in, a list of winners out.
//!
//! Both competitions have the same ports. They take the expansion's rows and pulse `decided`.
//! Then they wait for `proceed`, after which the next sample may follow at once. Each `push` names
//! winners, in rising order, as a `mask` over the cells of `winning_row`; `listed` ends the list.

mod overall;
mod per_block;
mod picker;
mod threshold;

use kenyon_golden::fly::Competition;

use super::shape::Shape;
use crate::builder::Module;

/// What the rest of the engine must know of a competition.
pub(super) struct Plan {
    /// Cycles from the last row of sums to `decided`.
    pub to_decided: usize,
    /// Cycles from `proceed` to `listed`.
    pub to_listed: usize,
    /// The width of `mask`.
    pub mask_bits: usize,
}

pub(super) fn plan(shape: &Shape) -> Plan {
    match shape.hash.competition {
        Competition::Overall => overall::plan(shape),
        Competition::PerBlock => per_block::plan(shape),
    }
}

pub(super) fn competition(shape: &Shape) -> Module {
    match shape.hash.competition {
        Competition::Overall => overall::overall(shape),
        Competition::PerBlock => per_block::per_block(shape),
    }
}
