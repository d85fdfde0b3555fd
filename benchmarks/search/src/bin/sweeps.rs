//! Prints each kernel, best first, with its resonator sweeps a second at D = 256, 3 x 256.

use std::time::Instant;

use kenyon_golden::resonator::{Resonator, Settings, random_codebooks};
use kenyon_golden::{Dim, Error, Generator, Hypervector, Kernel};

fn main() -> Result<(), Error> {
    let dim = Dim::new(256)?;
    let codebooks = random_codebooks(dim, &[256; 3], 1)?;
    let settings = Settings {
        max_sweeps: 4096,
        ..Settings::derive(&codebooks)?
    };
    for kernel in Kernel::available() {
        let codebooks = codebooks
            .iter()
            .map(|book| book.clone().with_kernel(kernel));
        let resonator = Resonator::new(codebooks.collect(), settings)?;
        let mut best: f64 = 0.0;
        for seed in 0..20 {
            // No product, so that every run goes on to the limit.
            let input = Hypervector::random(dim, &mut Generator::new(seed));
            let start = Instant::now();
            let sweeps = resonator.factorize(&input)?.sweeps;
            best = best.max(f64::from(sweeps) / start.elapsed().as_secs_f64());
        }
        println!("{kernel} {best}");
    }
    Ok(())
}
