//! The `kenyon` command as a library: design files, data readers and reports.

pub mod commands;
pub mod console;
pub mod error;
pub mod npy;
pub mod output;
pub mod progress;

pub use error::{Error, Result};
