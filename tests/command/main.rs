//! End-to-end tests: the built command, real Verilator and real builds.

mod answers;
mod arrays;
mod boards;
mod builds;
mod classifier;
mod design_files;
mod fly;
mod formats;
mod integration;
mod matching;
mod outputs;
mod phasors;
mod reproduce;
mod sandbox;
mod scenes;
mod simulation;
mod streams;
mod tables;
mod tools;
mod usage;
mod vectors;
