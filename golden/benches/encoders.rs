//! Encoding and classifying a batch, for each encoder. `benchmarks/classifier.py` reads the shapes
//! from the names, which are `KIND/LENGTH/DIM/CLASSES/BATCH`.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use kenyon_golden::classifier::{
    Classes, Classifier, Encoder, Encoding, LevelCode, Ngram, Projection, Record,
};
use kenyon_golden::{Dim, Generator};

const BATCH: usize = 1024;

/// The length, dimension and classes of the 8 x 8 digits, ISOLET and Fashion-MNIST.
const TABLES: [[usize; 3]; 3] = [[64, 1024, 10], [617, 1024, 26], [784, 2048, 10]];

/// Likewise for a short and a usual sentence of the 21 languages.
const TEXTS: [[usize; 3]; 2] = [[40, 2048, 21], [150, 2048, 21]];

fn record(features: usize) -> Encoding {
    let code = LevelCode::Level;
    Encoding::Record(Record { features, code })
}

fn projection(features: usize) -> Encoding {
    Encoding::Projection(Projection::sign(features, 128))
}

fn trigrams(max_length: usize) -> Encoding {
    Encoding::Ngram(Ngram {
        n: 3,
        max_length,
        blur: 0,
    })
}

fn measure(
    criterion: &mut Criterion,
    kind: &str,
    encoding: fn(usize) -> Encoding,
    shapes: &[[usize; 3]],
) {
    let mut group = criterion.benchmark_group(kind);
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(BATCH as u64));
    let mut generator = Generator::new(1);
    let mut below = |bound: usize, count: usize| -> Vec<u8> {
        (0..count).map(|_| generator.below(bound) as u8).collect()
    };
    for &[length, dim, count] in shapes {
        let encoder = Encoder::new(Dim::new(dim).unwrap(), 1, encoding(length)).unwrap();
        let classes = Classes {
            bits: 1,
            learning: None,
            ages: vec![Classes::MATURE; count],
            counters: below(2, count * dim),
            blank: below(2, dim),
        };
        let classifier = Classifier::new(encoder, classes).unwrap();
        let samples: Vec<Vec<u8>> = (0..BATCH).map(|_| below(256, length)).collect();
        group.bench_function(format!("{length}/{dim}/{count}/{BATCH}"), |bencher| {
            bencher.iter(|| classifier.classify_batch(&samples));
        });
    }
}

fn encoders(criterion: &mut Criterion) {
    measure(criterion, "record", record, &TABLES);
    measure(criterion, "projection", projection, &TABLES);
    measure(criterion, "ngram", trigrams, &TEXTS);
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .nresamples(2000);
    targets = encoders
}
criterion_main!(benches);
