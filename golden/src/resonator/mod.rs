//! Resonator networks: given `p = x_0 * x_1 * ...`, with each factor from a codebook, find them.

mod acceptance;
mod codebooks;
mod derivation;
mod estimates;
mod published;
mod scorer;
mod settings;
mod sparse;
mod sweeps;

pub use codebooks::{FACTORS, MAX_CODEWORDS, product, random_codebooks};
pub use published::{PublishedResonator, PublishedRule};
pub use settings::Settings;
pub use sparse::Resonator;
pub use sweeps::Factorization;

pub(crate) use codebooks::check_sizes;
pub(crate) use sparse::Xorshift32;
pub(crate) use sweeps::{Network, Schedule};
