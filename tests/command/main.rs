//! End-to-end tests: the built command, real Verilator and real builds.

mod outputs;
mod sandbox;
mod tools;
mod usage;
