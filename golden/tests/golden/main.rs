//! The golden model against plain, slow versions of itself.

mod arithmetic;
mod plain;
mod resonator;
mod search;
