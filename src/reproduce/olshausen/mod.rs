//! The experiments of Olshausen's talk: phasors and factorization.

mod binary;

use super::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] =
    &[binary::capacity::EXPERIMENT, binary::factorizer::EXPERIMENT];
