//! Sweeps of the phasor resonator, and the work round it.

#![allow(missing_docs)]

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use kenyon_golden::phasor::{Codebook, PhaseBits, PhasorResonator, PhasorSettings, Phasors};
use kenyon_golden::{Dim, Generator, Kernel};

const SWEEPS: u32 = 100;
const SHAPES: [(usize, &[usize]); 3] = [
    (256, &[16; 3]),
    (1024, &[97, 101, 103]),
    (4096, &[26, 7, 50, 50]),
];

/// Noise is never solved, so it takes every one of the sweeps.
fn sweeps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("phasor_sweep");
    group.throughput(Throughput::Elements(SWEEPS.into()));
    let (bits, mut generator) = (PhaseBits::USUAL, Generator::new(1));
    for (dim, sizes) in SHAPES {
        let dim = Dim::new(dim).unwrap();
        let codebook = |&size| Codebook::random(dim, bits, size, &mut generator).unwrap();
        let codebooks = Vec::from_iter(sizes.iter().map(codebook));
        let mut settings = PhasorSettings::derive(&codebooks, 0).unwrap();
        settings.rule.max_sweeps = SWEEPS;
        let resonator = PhasorResonator::new(codebooks, settings).unwrap();
        let noise = resonator.input(&Phasors::random(dim, bits, &mut generator));
        for kernel in Kernel::available() {
            let resonator = resonator.clone().with_kernel(kernel);
            group.bench_function(format!("{dim}/{sizes:?}/{kernel}"), |bencher| {
                bencher.iter(|| resonator.factorize(&noise));
            });
        }
    }
}

fn vectors(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("phasors");
    let (dim, bits, mut generator) = (Dim::new(1024).unwrap(), PhaseBits::USUAL, Generator::new(1));
    let [a, b] = [(); 2].map(|()| Phasors::random(dim, bits, &mut generator));
    let values = a.to_complex();
    group.bench_function("bind", |bencher| bencher.iter(|| a.bind(&b)));
    group.bench_function("similarity", |bencher| bencher.iter(|| a.similarity(&b)));
    group.bench_function("from_complex", |bencher| {
        bencher.iter(|| Phasors::from_complex(&values, bits))
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .nresamples(2000);
    targets = sweeps, vectors
}
criterion_main!(benches);
