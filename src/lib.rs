//! The `kenyon` command as a library: design files, data readers and reports.

pub mod answers;
pub mod back_end;
pub mod commands;
pub mod connection;
pub mod console;
pub mod data;
pub mod design;
pub mod error;
pub mod matching;
pub mod npy;
pub mod output;
pub mod prepare;
pub mod progress;
pub mod reproduce;
pub mod score;
pub mod throughput;
pub mod train;

pub use error::{Error, Result};
pub use kenyon_integration as integration;
