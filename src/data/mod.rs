//! Readers of users' tables and texts.
//!
//! Every format becomes a stream of [`Rows`]. Readers tell the user of whatever they pass over,
//! and stop with the file, line, column and cause where a file can be read in two ways.

mod arff;
mod arrays;
mod cell;
mod delimited;
mod layout;
mod live;
pub mod moment;
mod number;
mod options;
mod origin;
mod records;
mod row;
mod rows;
mod source;
mod texts;

pub use cell::{Cell, Spelling, fold};
pub use live::is_live;
pub use options::ReadOptions;
pub use origin::{Origin, Tally, listed, quoted};
pub use row::{Content, Field, Heading, Row};
pub use rows::{Expected, LABEL_NAMES, Rows};
