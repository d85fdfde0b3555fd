//! The golden model against plain, slow versions of itself.

mod arithmetic;
mod encoders;
mod fly;
mod matching;
mod phasor;
mod plain;
mod resonator;
mod search;
mod structures;
mod training;
