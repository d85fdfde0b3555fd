//! The experiments of Dasgupta's talk: hyperdimensional computing, and the fly.

mod classify;
mod fly;
mod records;
mod sets;

use super::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    sets::EXPERIMENT,
    records::EXPERIMENT,
    classify::EXPERIMENT,
    fly::overlap::EXPERIMENT,
    fly::flyhash::EXPERIMENT,
    fly::novelty::EXPERIMENT,
    fly::habituation::EXPERIMENT,
    fly::counting::EXPERIMENT,
    fly::continual::EXPERIMENT,
    fly::approximation::EXPERIMENT,
    fly::matching::EXPERIMENT,
];
