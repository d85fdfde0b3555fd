//! Problems that exercise the binary resonator.

use kenyon_golden::resonator::product;
use kenyon_golden::{Generator, Hypervector, Resonator};

use super::ResonatorEngine;
use crate::{Error, Stimulus};

pub(super) fn stimulus(
    engine: &ResonatorEngine,
    generator: &mut Generator,
) -> Result<Stimulus, Error> {
    let (codebooks, plan) = (engine.resonator.codebooks(), &engine.plan);
    let (dim, accept) = (plan.path.dim, plan.settings.accept.get() as usize);
    let mut noisy_product = |flips: usize| {
        let factors = Vec::from_iter(plan.sizes.iter().map(|&size| generator.below(size)));
        product(codebooks, &factors).with_flips(flips.min(dim.get()), generator)
    };
    let products = plan.affordable(|index| {
        let input = noisy_product((index % 3 * dim.get() / 20).min(accept));
        let sweeps = engine.factorize(&input).sweeps;
        (input, sweeps)
    });

    // Both sides of the threshold for "solved", a negated product, and inputs that are none.
    let mut hard = [accept + 1, accept, dim.get()]
        .map(&mut noisy_product)
        .to_vec();
    hard.extend([Hypervector::random(dim, generator), Hypervector::zeros(dim)]);
    hard.truncate(plan.affordable_failures());
    hard.extend(plan.ends().map(|factors| product(codebooks, &factors)));

    Ok(Stimulus {
        load: Vec::new(),
        queries: engine.requests(&products)?,
        corners: engine.requests(&hard)?,
    })
}

/// Noisy products that are solved within about `cycles`, or else the likeliest to be quick.
pub(super) fn quick(
    engine: &ResonatorEngine,
    generator: &mut Generator,
    cycles: u64,
) -> Result<Stimulus, Error> {
    let (codebooks, plan) = (engine.resonator.codebooks(), &engine.plan);
    let hurried =
        Resonator::new(codebooks.to_vec(), plan.hurried(cycles)).expect("the settings are valid");
    let trials = plan.trials(generator, cycles);
    let most_flips = plan.settings.accept.get() as usize / 4;
    let noisy = trials.iter().map(|factors| {
        product(codebooks, factors).with_flips(generator.below(most_flips + 1), generator)
    });
    let mut inputs = Vec::from_iter(
        noisy.filter(|input| hurried.factorize(input).is_ok_and(|answer| answer.solved)),
    );
    if inputs.is_empty() {
        inputs.push(product(codebooks, &trials[0]));
    }
    Ok(Stimulus {
        queries: engine.requests(&inputs)?,
        ..Stimulus::default()
    })
}
