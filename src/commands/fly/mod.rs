//! What `kenyon train` and `kenyon learn` do for a fly.

pub mod learn;
pub mod train;
