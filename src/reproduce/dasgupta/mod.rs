//! The experiments of Dasgupta's talk: hyperdimensional computing, and the fly.

mod classify;
mod records;
mod sets;

use super::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] =
    &[sets::EXPERIMENT, records::EXPERIMENT, classify::EXPERIMENT];
