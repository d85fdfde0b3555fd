//! Set membership by a threshold on the bundle: measured error rates beside the theory's.

use kenyon_golden::structures::{BinarySet, Set};
use kenyon_golden::{Dim, Generator, Hypervector, ItemMemory};

use crate::Result;
use crate::reproduce::{Context, Experiment, Figure, Findings, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "sets",
    about: "Membership by a threshold on a bundle, beside the normal approximation",
    data: &[],
    run,
};

/// Dimensions and numbers of members, for error rates from 0.2% to 16%.
const SHAPES: [(usize, usize); 4] = [(1024, 32), (1024, 64), (1024, 160), (10_000, 500)];

/// How many members, and how many strangers, are tested for each shape.
const TRIALS: usize = 40_000;

/// The normal approximation ignores that distances are whole numbers, which moves a rate by up to
/// this share of it.
const APPROXIMATION: f64 = 0.05;

fn run(_: &Context<'_>) -> Result<Findings> {
    let shapes = SHAPES
        .iter()
        .map(|&(dim, len)| measure(Dim::new(dim)?, len));
    Ok(shapes.collect::<Result<Vec<_>>>()?.concat().into())
}

fn measure(dim: Dim, len: usize) -> Result<[Figure; 2]> {
    let mut generator = Generator::new(len as u64);
    let (mut counter_errors, mut bit_errors) = (0, 0);
    for _ in 0..TRIALS / len {
        let symbols = ItemMemory::random(dim, 2 * len, &mut generator);
        let mut set = Set::new(dim);
        for member in symbols.iter().take(len) {
            set.insert(member)?;
        }
        let errors = |found: Vec<usize>| {
            let right = found.partition_point(|&symbol| symbol < len);
            (len - right) + (found.len() - right)
        };
        let binary = set.to_binary(&Hypervector::random(dim, &mut generator))?;
        counter_errors += errors(set.members(&symbols)?);
        bit_errors += errors(binary.members(&symbols)?);
    }

    let tests = TRIALS / len * 2 * len;
    let figure = |kind, errors, theory: f64| {
        let standard_error = (theory * (1.0 - theory) / tests as f64).sqrt();
        let target = Target::Near {
            value: 100.0 * theory,
            tolerance: 100.0 * (3.0 * standard_error + APPROXIMATION * theory),
        };
        let label = format!("errors (%), {len} members, D = {dim}, {kind}");
        Figure::share(label, errors, tests, target).published(100.0 * theory)
    };
    let either_error = (Set::error_rate(dim, len) + Set::error_rate(dim, len - 1)) / 2.0;
    Ok([
        figure("counters", counter_errors, either_error),
        figure("1 bit", bit_errors, BinarySet::error_rate(dim, len)),
    ])
}
