//! The binary algebra, and search and resonator sweeps with each kernel.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use kenyon_golden::resonator::{PublishedResonator, PublishedRule};
use kenyon_golden::{Bundler, Dim, Distance, Generator, Hypervector, ItemMemory, Kernel};
use kenyon_golden::{Resonator, Selection, Settings, random_codebooks};

const BATCH: usize = 256;
const SWEEPS: u32 = 256;

fn algebra(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("algebra/10000");
    let (dim, mut generator) = (Dim::new(10_000).unwrap(), Generator::new(1));
    let [a, b, mask] = [(); 3].map(|()| Hypervector::random(dim, &mut generator));
    let mut bundler = Bundler::new(dim);
    group.bench_function("bind", |timer| timer.iter(|| black_box(&a).bind(&b)));
    group.bench_function("permute", |timer| timer.iter(|| black_box(&a).permute(77)));
    group.bench_function("distance", |timer| {
        timer.iter(|| black_box(&a).distance(&b))
    });
    group.bench_function("masked_distance", |timer| {
        timer.iter(|| black_box(&a).masked_distance(&b, &mask));
    });
    group.bench_function("add", |timer| timer.iter(|| bundler.add(black_box(&a))));
    group.bench_function("majority", |timer| {
        timer.iter(|| bundler.majority(black_box(&b)))
    });
}

/// Throughput is in bits compared. Batches use all cores, unless `RAYON_NUM_THREADS` says less.
fn search(criterion: &mut Criterion) {
    for (bits, len) in [(256, 26), (1024, 1000), (10_240, 1000), (256, 100_000)] {
        let mut group = criterion.benchmark_group(format!("search/{bits}/{len}"));
        let (dim, mut generator) = (Dim::new(bits).unwrap(), Generator::new(2));
        let [memory, queries] =
            [len, BATCH].map(|len| ItemMemory::random(dim, len, &mut generator));
        let queries = queries.iter().as_slice();
        let near = Selection::within(Distance::new(bits as u32 * 2 / 5));
        for kernel in Kernel::available() {
            let memory = memory.clone().with_kernel(kernel);
            group.throughput(Throughput::Elements((bits * len) as u64));
            group.bench_function(format!("single/{kernel}"), |timer| {
                timer.iter(|| memory.search(&queries[0], Selection::top(1)));
            });
            group.throughput(Throughput::Elements((bits * len * BATCH) as u64));
            group.bench_function(format!("top10/{kernel}"), |timer| {
                timer.iter(|| memory.nearest_batch(queries, 10));
            });
            group.bench_function(format!("threshold/{kernel}"), |timer| {
                timer.iter(|| memory.search_batch(queries, near));
            });
        }
    }
}

/// Throughput is in sweeps. The input is no product, so every run goes on to the limit.
fn sweeps(criterion: &mut Criterion) {
    for (bits, size) in [(256, 256), (1500, 464)] {
        let mut group = criterion.benchmark_group(format!("sweeps/{bits}/3x{size}"));
        group.throughput(Throughput::Elements(SWEEPS.into()));
        let dim = Dim::new(bits).unwrap();
        let codebooks = random_codebooks(dim, &[size; 3], 3).unwrap();
        let input = Hypervector::random(dim, &mut Generator::new(3));
        let mut settings = Settings::derive(&codebooks).unwrap();
        settings.max_sweeps = SWEEPS;
        for kernel in Kernel::available() {
            let codebooks = codebooks
                .iter()
                .map(|book| book.clone().with_kernel(kernel));
            let resonator = Resonator::new(codebooks.collect(), settings).unwrap();
            group.bench_function(format!("default/{kernel}"), |timer| {
                timer.iter(|| resonator.factorize(&input));
            });
        }
        for (name, rule) in [
            ("classic", PublishedRule::Classic),
            ("stochastic", PublishedRule::stochastic(dim, 0)),
        ] {
            let resonator =
                PublishedResonator::new(codebooks.clone(), rule, SWEEPS, settings.accept).unwrap();
            group.bench_function(name, |timer| timer.iter(|| resonator.factorize(&input)));
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .nresamples(2000);
    targets = algebra, search, sweeps
}
criterion_main!(benches);
