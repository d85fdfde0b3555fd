//! The fly's hash, its learning and its matching. `benchmarks/fly.py` reads the shapes of the hash
//! from the names, which are `hash/INPUTS/CELLS/FAN_IN/WINNERS/BATCH`.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use kenyon_golden::Generator;
use kenyon_golden::fly::{Affinities, Fly, FlyHash, HashSettings, ReadOut, ReadOutSettings};

const BATCH: usize = 32;
const FLYS_OWN: HashSettings = HashSettings::new(50, 2000, 6, 100);

fn samples(inputs: usize) -> Vec<Vec<u8>> {
    let mut generator = Generator::new(1);
    let sample = |_| (0..inputs).map(|_| generator.below(256) as u8).collect();
    (0..BATCH).map(sample).collect()
}

fn hashing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("hash");
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(BATCH as u64));
    let wide = [6, 78].map(|fan_in| HashSettings::new(784, 20_000, fan_in, 1000));
    for settings in wide.into_iter().chain([FLYS_OWN]) {
        let HashSettings {
            inputs,
            cells,
            fan_in,
            winners,
            ..
        } = settings;
        let (hash, samples) = (FlyHash::new(settings).unwrap(), samples(inputs));
        let name = format!("{inputs}/{cells}/{fan_in}/{winners}/{BATCH}");
        group.bench_function(name, |bencher| bencher.iter(|| hash.tag_batch(&samples)));
    }
}

fn learning(criterion: &mut Criterion) {
    let read_out = ReadOut::new(ReadOutSettings::associative(10), &FLYS_OWN).unwrap();
    let mut fly = Fly::new(None, FlyHash::new(FLYS_OWN).unwrap(), Some(read_out)).unwrap();
    let (samples, classes) = (
        samples(FLYS_OWN.inputs),
        Vec::from_iter((0..10).cycle().take(BATCH)),
    );
    criterion.bench_function(&format!("learn/10 classes/{BATCH}"), |bencher| {
        bencher.iter(|| fly.learn_batch(&samples, &classes));
    });
}

fn matching(criterion: &mut Criterion) {
    let mut generator = Generator::new(1);
    let weights = Vec::from_iter((0..100 * 100).map(|_| generator.uniform()));
    let table = Affinities::new(100, &weights).unwrap();
    criterion.bench_function("match/100", |bencher| bencher.iter(|| table.compete(1)));
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .nresamples(2000);
    targets = hashing, learning, matching
}
criterion_main!(benches);
