//! `search FILE DIM ITEMS KERNEL` times top-k searches. The file holds packed vectors: the
//! items, then the queries. Each line of output is a contender, its mode, k, its nanoseconds for a
//! query, and the sum of the distances that it found.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use kenyon_golden::{Dim, Hypervector, ItemMemory, Kernel, Match, Selection};
use numkong::{PackedMatrix, Tensor, cap, u1x8};
use rayon::ThreadPoolBuilder;
use simsimd::BinarySimilarity;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TWO_THREADS: &str = "kenyon-two-threads batched";

const TOPS: [usize; 2] = [1, 10];

/// numkong's batch. Its distances stay in the cache until they are ranked.
const NUMKONG_BATCH: usize = 32;

/// How many distances the peers' ranking skips at once if none is near enough.
const SKIP: usize = 64;

unsafe extern "C" {
    /// The crate has no binding for the function that holds numkong to some instruction sets.
    fn nk_dispatch_table_update(capabilities: u64);
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [file, dim, len, kernel] = &arguments[..] else {
        return Err("usage: search FILE DIM ITEMS KERNEL".into());
    };
    let (bytes, dim) = (std::fs::read(file)?, Dim::new(dim.parse()?)?);
    let (items, queries) = bytes.split_at(len.parse::<usize>()? * dim.get() / 8);
    let kernel = Kernel::available()
        .find(|available| available.to_string() == *kernel)
        .ok_or("this processor lacks that kernel")?;

    kenyon(dim, items, queries, kernel)?;
    if kernel == Kernel::best() {
        simsimd(dim.get() / 8, items, queries);
    } else {
        let allowed = numkong::available() & (cap::SERIAL | cap::HASWELL);
        // SAFETY: no other thread uses numkong, and the processor has these capabilities.
        unsafe { nk_dispatch_table_update(allowed) };
    }
    numkong(dim.get(), items, queries)
}

/// Prints the best time of `search` over at least three runs and 40 ms. On one thread that is its
/// CPU time, which leaves out other programs' turns.
fn time(name: &str, top: usize, queries: usize, mut search: impl FnMut() -> u64) {
    let (sum, start, mut best, mut runs) = (search(), Instant::now(), Duration::MAX, 0);
    while runs < 3 || start.elapsed() < Duration::from_millis(40) {
        let (wall, cpu) = (Instant::now(), ThreadTime::now());
        black_box(search());
        let taken = if name == TWO_THREADS {
            wall.elapsed()
        } else {
            cpu.elapsed()
        };
        (best, runs) = (best.min(taken), runs + 1);
    }
    println!(
        "{name} {top} {} {sum}",
        best.as_nanos() as f64 / queries as f64
    );
}

/// Single queries are slow on a large memory, so only this many are timed.
fn singles(items: &[u8], queries: usize) -> usize {
    if items.len() > 1 << 21 { 8 } else { queries }
}

fn kenyon(dim: Dim, items: &[u8], queries: &[u8], kernel: Kernel) -> Result<()> {
    let vectors = |bytes: &[u8]| -> Vec<_> {
        let vector = |row: &[u8]| {
            Hypervector::from_word_fn(dim, |word| u64::from_le_bytes(row.as_chunks().0[word]))
        };
        bytes.chunks(dim.get() / 8).map(vector).collect()
    };
    let memory = ItemMemory::from_items(dim, vectors(items))?.with_kernel(kernel);
    let queries = vectors(queries);
    let sum =
        |found: Vec<Match>| -> u64 { found.iter().map(|one| u64::from(one.distance.get())).sum() };
    for top in TOPS {
        let few = &queries[..singles(items, queries.len())];
        time("kenyon single", top, few.len(), || {
            let search = |query| sum(memory.search(query, Selection::top(top)).unwrap());
            few.iter().map(search).sum()
        });
        for (name, threads) in [("kenyon batched", 1), (TWO_THREADS, 2)] {
            ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?
                .install(|| {
                    time(name, top, queries.len(), || {
                        sum(memory.nearest_batch(&queries, top).unwrap())
                    });
                });
        }
    }
    Ok(())
}

fn numkong(dim: usize, items: &[u8], queries: &[u8]) -> Result<()> {
    let tensor = |bytes: &[u8]| {
        let bits: Vec<_> = bytes.iter().copied().map(u1x8).collect();
        Tensor::<u1x8>::try_from_slice(&bits, &[bytes.len() * 8 / dim, dim]).unwrap()
    };
    let (len, count) = (items.len() * 8 / dim, queries.len() * 8 / dim);
    let packed = PackedMatrix::try_pack(&tensor(items))?;
    let modes = [
        ("numkong single", 1, singles(items, count)),
        ("numkong batched", NUMKONG_BATCH, count),
    ];
    for (name, batch, count) in modes {
        let batches: Vec<_> = queries[..count * dim / 8]
            .chunks(batch * dim / 8)
            .map(tensor)
            .collect();
        let mut distances = Tensor::<u32>::try_full(&[batch, len], 0)?;
        for top in TOPS {
            time(name, top, count, || {
                let search = |batch: &Tensor<u1x8>| -> u64 {
                    batch
                        .try_hammings_packed_into(&packed, &mut distances)
                        .unwrap();
                    distances
                        .as_slice()
                        .chunks(len)
                        .map(|row| rank(row, top))
                        .sum()
                };
                batches.iter().map(search).sum()
            });
        }
    }
    Ok(())
}

/// simsimd compares one pair at a time, so a batch gains nothing.
fn simsimd(bytes: usize, items: &[u8], queries: &[u8]) {
    let count = singles(items, queries.len() / bytes);
    let mut distances = vec![0; items.len() / bytes];
    for top in TOPS {
        time("simsimd single", top, count, || {
            let search = |query| {
                for (distance, item) in distances.iter_mut().zip(items.chunks_exact(bytes)) {
                    *distance = u8::hamming(query, item).unwrap() as u32;
                }
                rank(&distances, top)
            };
            queries.chunks(bytes).take(count).map(search).sum()
        });
    }
}

/// Finds the `top` nearest for a peer that gives only distances, and adds theirs up.
fn rank(distances: &[u32], top: usize) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2(distances: &[u32], top: usize) -> u64 {
            insert_nearest(distances, top)
        }
        // SAFETY: AVX2 was detected.
        return unsafe { with_avx2(distances, top) };
    }
    insert_nearest(distances, top)
}

#[inline(always)]
fn insert_nearest(distances: &[u32], top: usize) -> u64 {
    let least = |distances: &[u32]| distances.iter().copied().fold(u32::MAX, u32::min);
    if top == 1 {
        // The item's number is left unfound, in the peer's favour.
        return least(distances).into();
    }
    let mut nearest = [(u32::MAX, 0); TOPS[1]];
    for (start, part) in (0..).step_by(SKIP).zip(distances.chunks(SKIP)) {
        if least(part) >= nearest[top - 1].0 {
            continue;
        }
        for (item, &distance) in (start..).zip(part) {
            let mut place = top - 1;
            if distance < nearest[place].0 {
                while place > 0 && distance < nearest[place - 1].0 {
                    nearest[place] = nearest[place - 1];
                    place -= 1;
                }
                nearest[place] = (distance, item as u32);
            }
        }
    }
    black_box(nearest)
        .iter()
        .map(|&(distance, _)| u64::from(distance))
        .sum()
}
