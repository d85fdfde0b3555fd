//! End-to-end tests: the built command, real Verilator and real builds.

mod answers;
mod arrays;
mod builds;
mod design_files;
mod outputs;
mod reproduce;
mod sandbox;
mod simulation;
mod streams;
mod tools;
mod usage;
mod vectors;
