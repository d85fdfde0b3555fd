//! The experiments on binary resonators.

pub(super) mod capacity;
pub(super) mod factorizer;
mod float;
mod trials;
