//! The experiments of Olshausen's talk: phasors and factorization.

mod attractor;
mod binary;
mod digits;
mod drawing;
mod float;
mod fractional;
mod hexagonal;
mod path;
mod residue;
mod scene;
mod trials;

use super::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[
    fractional::EXPERIMENT,
    attractor::EXPERIMENT,
    binary::capacity::EXPERIMENT,
    binary::factorizer::EXPERIMENT,
    scene::EXPERIMENT,
    digits::EXPERIMENT,
    residue::EXPERIMENT,
    hexagonal::EXPERIMENT,
    path::EXPERIMENT,
];
