//! Data structures that are each one sum of hypervectors: sets, nested records and sequences.
//!
//! A symbol is an index into an [`ItemMemory`](crate::ItemMemory) of random vectors.

mod record;
mod residue;
mod sequence;
mod set;

pub use record::{Record, RecordCode, Value};
pub use sequence::SequenceCode;
pub use set::{BinarySet, Set};
