//! The experiments of Olshausen's talk: phasors and factorization.

use super::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[];
