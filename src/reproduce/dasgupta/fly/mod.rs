//! The fly's experiments.

pub mod approximation;
pub mod continual;
pub mod counting;
mod data;
mod float;
pub mod flyhash;
pub mod habituation;
pub mod matching;
pub mod novelty;
pub mod overlap;
mod statistics;
