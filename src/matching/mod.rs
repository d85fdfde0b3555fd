//! What goes with neural matching: tables of weights, and the optimum to compare with.

mod optimum;
mod table;

pub use optimum::{optimum, optimum_work};
pub use table::WeightTable;
