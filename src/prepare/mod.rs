//! From rows to the byte strings that engines take.
//!
//! [`TrainingSet`] learns a [`Rule`] for each column. A design stores these as [`Columns`], and
//! [`Samples`] applies them to any later file.

mod coder;
mod columns;
mod goal;
mod kinds;
mod labels;
mod matching;
mod roles;
mod rules;
mod samples;
mod scale;
mod split;
mod stream;
mod table;
mod training;
mod vocabulary;

pub use columns::{Column, Columns, Rule};
pub use goal::Goal;
pub use labels::Labels;
pub use roles::ColumnOptions;
pub use samples::{Sample, Samples};
pub use scale::Scale;
pub use split::Split;
pub use stream::SampleStream;
pub use training::TrainingSet;
