//! Problems that exercise the resonator within a budget of cycles.

use kenyon_golden::resonator::product;
use kenyon_golden::{Generator, Hypervector};

use super::{ResonatorEngine, timing};
use crate::{Engine, Error, Stimulus};

/// Products stop after about this many cycles.
const PRODUCT_BUDGET: u64 = 2_000_000;
/// Inputs that may run to the sweep limit get this many cycles between them.
const HOPELESS_BUDGET: u64 = 4_000_000;
const PRODUCTS: std::ops::Range<usize> = 4..48;

pub(super) fn stimulus(
    engine: &ResonatorEngine,
    generator: &mut Generator,
) -> Result<Stimulus, Error> {
    let (resonator, dim) = (&engine.resonator, engine.path.dim);
    let accept = resonator.settings().accept.get() as usize;
    let mut noisy_product = |flips: usize| {
        let factors: Vec<_> = engine.sizes().map(|size| generator.below(size)).collect();
        product(resonator.codebooks(), &factors).with_flips(flips.min(dim.get()), generator)
    };

    let (mut products, mut cycles) = (Vec::new(), 0);
    while products.len() < PRODUCTS.start
        || (products.len() < PRODUCTS.end && cycles < PRODUCT_BUDGET)
    {
        let input = noisy_product((products.len() % 3 * dim.get() / 20).min(accept));
        let answer = resonator
            .factorize(&input)
            .expect("a product has the codebooks' dimension");
        cycles += timing::problem(engine, answer.sweeps).work;
        products.push(input);
    }

    // Both sides of the threshold for "solved", a negated product, and inputs that are none.
    let mut hard = [accept + 1, accept, dim.get()]
        .map(&mut noisy_product)
        .to_vec();
    hard.extend([Hypervector::random(dim, generator), Hypervector::zeros(dim)]);
    hard.truncate((HOPELESS_BUDGET / engine.longest_request()) as usize);
    let ends = [
        vec![0; engine.sizes().len()],
        engine.sizes().map(|size| size - 1).collect(),
    ];
    hard.extend(ends.map(|factors| product(resonator.codebooks(), &factors)));

    Ok(Stimulus {
        load: Vec::new(),
        queries: engine.requests(&products)?,
        corners: engine.requests(&hard)?,
    })
}
