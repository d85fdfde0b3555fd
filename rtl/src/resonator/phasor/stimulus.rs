//! Problems that exercise the phasor resonator.

use kenyon_golden::Generator;
use kenyon_golden::phasor::{PhasorResonator, PhasorSettings, Phasors, Polar, VonMises};

use super::{PhasorEngine, Remembering};
use crate::{Error, Request, Stimulus};

/// Concentrations of phase noise, from next to none to much.
const NOISES: [f64; 3] = [1000.0, 16.0, 4.0];

pub(super) fn stimulus(
    engine: &PhasorEngine,
    generator: &mut Generator,
) -> Result<Stimulus, Error> {
    let (resonator, plan) = (&engine.resonator, &engine.plan);
    let (dim, precision) = (resonator.dim(), resonator.precision());
    let product = |factors: &[usize]| resonator.product(factors).expect("the factors exist");
    let with_magnitudes = |phasors, magnitude: &mut dyn FnMut(usize) -> u8| {
        Polar::new(phasors, precision.magnitude_bits(), magnitude).expect("the precision is valid")
    };
    let noisy = |factors: &[usize], index: usize, generator: &mut Generator| {
        let noise = VonMises::new(NOISES[index % NOISES.len()]).expect("the noise is valid");
        let phasors = product(factors).with_noise(&noise, generator);
        with_magnitudes(phasors, &mut |_| {
            precision.typical() + generator.below(2) as u8 * u8::from(precision.largest() > 1)
        })
    };
    let anywhere = |generator: &mut Generator| {
        Vec::from_iter(plan.sizes.iter().map(|&size| generator.below(size)))
    };
    // Among powers, these are the steps back, nowhere and on.
    let step = |generator: &mut Generator| {
        Vec::from_iter(
            plan.sizes
                .iter()
                .map(|&size| (size - 1 + generator.below(3)) % size),
        )
    };

    let mut model = Remembering::new(engine);
    let queries = plan.affordable(|index| {
        let request = match engine.tracking {
            true => engine.advance_request(&noisy(&step(generator), index, generator), index == 0),
            false => engine.factorize_request(&noisy(&anywhere(generator), index, generator)),
        };
        let sweeps = request
            .as_ref()
            .map_or(0, |request| model.solve(request).sweeps);
        (request, sweeps)
    });

    // Warm starts that are quick whatever the codebooks: the input is where the answer is already.
    let [origin, last] = plan
        .ends()
        .map(|factors| with_magnitudes(product(&factors), &mut |_| u8::MAX));
    let standstill = resonator.input(&Phasors::identity(dim, precision.phase()));
    let mut corners = vec![
        engine.advance_request(&standstill, true)?,
        engine.resume_request(&origin)?,
        engine.factorize_request(&last)?,
        engine.advance_request(&standstill, false)?,
        engine.resume_request(&last)?,
    ];
    // Inputs that may be no product, with magnitudes of every size and of none.
    let random = Phasors::random(dim, precision.phase(), generator);
    let hard: [Request; 5] = [
        engine.advance_request(&noisy(&step(generator), 2, generator), false)?,
        engine.resume_request(&noisy(&anywhere(generator), 1, generator))?,
        engine.advance_request(
            &with_magnitudes(random.clone(), &mut |_| generator.next_u64() as u8),
            false,
        )?,
        engine.factorize_request(&with_magnitudes(random.clone(), &mut |_| u8::MAX))?,
        engine.factorize_request(&with_magnitudes(random, &mut |_| 0))?,
    ];
    corners.extend(hard.into_iter().take(plan.affordable_failures()));
    Ok(Stimulus {
        load: Vec::new(),
        queries: queries.into_iter().collect::<Result<_, _>>()?,
        corners,
    })
}

/// Noisy products that are solved within about `cycles`, and warm starts at their answer.
pub(super) fn quick(
    engine: &PhasorEngine,
    generator: &mut Generator,
    cycles: u64,
) -> Result<Stimulus, Error> {
    let (resonator, plan) = (&engine.resonator, &engine.plan);
    let rule = plan.hurried(cycles);
    let settings = PhasorSettings {
        rule,
        ..*resonator.settings()
    };
    let hurried = PhasorResonator::new(resonator.codebooks().to_vec(), settings)
        .expect("the settings are valid");
    let product = |factors: &[usize]| resonator.product(factors).expect("the factors exist");
    let noise = VonMises::new(NOISES[1]).expect("the noise is valid");

    let trials = plan.trials(generator, cycles);
    let noisy = trials
        .iter()
        .map(|factors| resonator.input(&product(factors).with_noise(&noise, generator)));
    let is_quick = |input: &Polar| {
        hurried
            .factorize(input)
            .is_ok_and(|answer| answer.sweeps < rule.max_sweeps)
    };
    let mut inputs = Vec::from_iter(noisy.filter(is_quick));
    if inputs.is_empty() {
        inputs.push(resonator.input(&product(&trials[0])));
    }
    let [origin, _] = plan
        .ends()
        .map(|factors| resonator.input(&product(&factors)));
    let standstill = Phasors::identity(resonator.dim(), resonator.precision().phase());
    let queries = inputs.iter().map(|input| engine.factorize_request(input));
    Ok(Stimulus {
        load: Vec::new(),
        queries: queries.collect::<Result<_, _>>()?,
        corners: vec![
            engine.advance_request(&resonator.input(&standstill), true)?,
            engine.resume_request(&origin)?,
        ],
    })
}
