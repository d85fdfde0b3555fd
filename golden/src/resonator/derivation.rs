//! Settings from the shape of a problem.
//!
//! Each formula has the form that the statistics of random codebooks suggest. Its constant was
//! fitted to the best settings of 45 shapes, with D from 128 to 4,096 and 2 to 6 factors.

use super::{Settings, acceptance, codebooks};
use crate::{Error, ItemMemory};

/// The sweep limit, in expected sweeps. Solving times are close to exponential, so this leaves
/// room for input that is ten times harder than a clean product.
const PATIENCE: f64 = 64.0;

/// The range of the sweep limit. Small problems have room for much noise, which slows them most.
const SWEEP_LIMITS: [f64; 2] = [1e4, 1e6];

/// The range of the sweeps between restarts: time to converge, and no more than still helps.
const RUNS: [f64; 2] = [24.0, 256.0];

impl Settings {
    /// Settings that suit `codebooks`, with seed 0. `docs/resonator.md` gives the formulas.
    ///
    /// ```
    /// use kenyon_golden::{Dim, Settings, random_codebooks};
    ///
    /// let settings = Settings::derive(&random_codebooks(Dim::new(256)?, &[256; 3], 1)?)?;
    /// assert_eq!((settings.winners, settings.echo, settings.dead), (8, 8, 16));
    /// # Ok::<(), kenyon_golden::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the codebooks are outside the limits of [`Resonator::new`](super::Resonator::new).
    pub fn derive(codebooks: &[ItemMemory]) -> Result<Self, Error> {
        let dim = codebooks::check(codebooks)?.get() as f64;
        let mut sizes: Vec<_> = codebooks.iter().map(|book| book.len() as f64).collect();
        sizes.sort_by(f64::total_cmp);
        let (winners, sweeps) = (winners(dim, &sizes), expected_sweeps(dim, &sizes));

        // The echo is as strong as a winner's chance score, about two standard deviations.
        let chance = if sizes.len() == 2 { 2.5 } else { 2.1 };
        let echo = (chance / libm::sqrt(dim)).min(0.25);
        // A sum of K codewords has a deviation of W / sqrt(K). A codebook with no loser to leave
        // out gives a blurred estimate, which a wider band sharpens.
        let deviations = if sizes[0] <= winners { 0.9 } else { 0.66 };
        let dead = (deviations / libm::sqrt(winners)).min(0.625);
        // When every score of a small codebook is negative, all estimates are 0 until a restart.
        let lifetime = (sizes[0] * sizes[0] / 2.0).max(3.0);
        let restart = (0.75 * sweeps).clamp(RUNS[0], RUNS[1]).min(lifetime);
        Ok(Self {
            winners: winners as usize,
            echo: in_64ths(echo),
            dead: in_64ths(dead),
            restart: restart as u32,
            max_sweeps: (PATIENCE * sweeps).clamp(SWEEP_LIMITS[0], SWEEP_LIMITS[1]) as u32,
            accept: acceptance::accepted_distance(codebooks)?,
            seed: 0,
        })
    }
}

/// An unbound input superposes `K^(F - 1)` products, and their number can grow as `D` does. A
/// codebook with fewer than `K` codewords leaves its share to the others. `sizes` are rising.
fn winners(dim: f64, sizes: &[f64]) -> f64 {
    const UNIT: f64 = 2.6;
    let factors = sizes.len() as f64;
    let mut room = libm::pow(dim / 23.0, factors / (factors - 1.0));
    let mut winners = 0.0;
    for (served, &size) in sizes.iter().enumerate() {
        winners = UNIT * libm::pow(room, 1.0 / (factors - served as f64));
        if winners <= size {
            break;
        }
        room /= (size / UNIT).max(1.0);
    }
    // More than this costs logic and tolerance of noise, and saves few sweeps.
    let mean_size = libm::pow(sizes.iter().product(), 1.0 / factors);
    let most = (mean_size / 4.0).min(3.0 * libm::sqrt(mean_size)).max(8.0);
    winners.clamp(3.0, most).min(sizes[sizes.len() - 1]).floor()
}

/// The mean sweeps for a clean product, within a factor of about two.
fn expected_sweeps(dim: f64, sizes: &[f64]) -> f64 {
    let load = sizes.iter().product::<f64>() / libm::pow(dim, 1.5);
    8.0 + libm::pow(sizes.len() as f64, 4.0) / 44.0 * libm::pow(load, 0.8)
}

/// `share` in 64ths. A power of two needs no adder in hardware, so one within 10% is preferred.
fn in_64ths(share: f64) -> u32 {
    let exact = 64.0 * share;
    let power = libm::exp2(libm::log2(exact).round());
    let near = (power / exact - 1.0).abs() <= 0.1;
    if near { power } else { exact }.round() as u32
}
