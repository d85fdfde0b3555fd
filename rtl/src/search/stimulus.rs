//! Requests that reach the search engine's corners.

use kenyon_golden::{Generator, Hypervector};

use super::{CLEAR, SearchEngine};
use crate::builder::bits_for;
use crate::protocol::ARGUMENT_BITS;
use crate::{Engine, Error, Request, Stimulus};

/// The queries stop after about this many cycles, or when every item has had one.
const CYCLE_BUDGET: u64 = 500_000;
const MIN_PASSES: usize = 16;

pub(super) fn stimulus(
    engine: &SearchEngine,
    generator: &mut Generator,
) -> Result<Stimulus, Error> {
    let dim = engine.path.dim;
    let mut items: Vec<_> = engine.preloaded.iter().cloned().collect();
    items.resize_with(engine.capacity, || Hypervector::random(dim, generator));
    let load = engine.write_requests(&items[engine.preloaded.len()..])?;

    let affordable = (CYCLE_BUDGET / engine.longest_request()) as usize;
    let passes = engine
        .capacity
        .div_ceil(engine.queries)
        .min(affordable)
        .max(MIN_PASSES);
    let mut order: Vec<_> = items.iter().collect();
    generator.shuffle(&mut order);
    let noisy = order.iter().cycle().take(passes * engine.queries);
    let noisy: Vec<_> = noisy
        .map(|item| item.with_flips(generator.below(dim.get() / 4 + 1), generator))
        .collect();
    let queries = engine.query_requests(&noisy)?;

    let mut corners = probes(engine, &items, generator)?;
    if engine.writable() {
        corners.extend(rewrites(engine, generator)?);
    }
    Ok(Stimulus {
        load,
        queries,
        corners,
    })
}

/// Queries at distance 0 and D from an item, on both sides of the threshold, and halfway
/// between two items, in batches of every fullness.
fn probes(
    engine: &SearchEngine,
    items: &[Hypervector],
    generator: &mut Generator,
) -> Result<Vec<Request>, Error> {
    let dim = engine.path.dim;
    let mut queries = vec![Hypervector::zeros(dim), !&Hypervector::zeros(dim)];
    for index in [0, items.len() - 1, generator.below(items.len())] {
        let item = &items[index];
        queries.extend([item.clone(), !item, Hypervector::random(dim, generator)]);
        queries.extend((0..4).map(|_| halfway(item, &items[generator.below(items.len())])));
    }
    let mut requests = edges(engine, &items[generator.below(items.len())], generator)?;
    let mut rest = &queries[..];
    while !rest.is_empty() {
        let (batch, after) = rest.split_at(1 + generator.below(engine.queries.min(rest.len())));
        requests.extend(engine.query_requests(batch)?);
        rest = after;
    }
    Ok(requests)
}

/// Queries on both sides of the threshold from `item`, in every place of a batch.
fn edges(
    engine: &SearchEngine,
    item: &Hypervector,
    generator: &mut Generator,
) -> Result<Vec<Request>, Error> {
    let limit = engine.selection.threshold.map(|limit| limit.get() as usize);
    let flips = limit.into_iter().flat_map(|limit| [limit, limit + 1]);
    let flips = flips.flat_map(|flips| vec![flips.min(item.dim().get()); engine.queries]);
    engine.query_requests(&Vec::from_iter(
        flips.map(|flips| item.with_flips(flips, generator)),
    ))
}

/// Refused writes, an emptied memory, equal items, and a query straight after each write.
fn rewrites(engine: &SearchEngine, generator: &mut Generator) -> Result<Vec<Request>, Error> {
    let (dim, first) = (engine.path.dim, engine.preloaded.len());
    let twin = Hypervector::random(dim, generator);
    let ask = |query: &Hypervector| engine.query_requests(std::slice::from_ref(query));

    let mut requests = Vec::new();
    let far = (bits_for(engine.capacity)..ARGUMENT_BITS).map(|bit| first + (1 << bit));
    for index in far.chain([engine.capacity, first.saturating_sub(1)]) {
        requests.push(engine.write_request(index, &twin)?);
    }
    requests.push(Request {
        code: CLEAR,
        ..Request::default()
    });
    requests.extend(ask(&twin)?);
    requests.push(engine.write_request(first + 1, &twin)?);
    for index in (first..engine.capacity).take(2 * engine.path.lanes + 2) {
        requests.push(engine.write_request(index, &twin)?);
        requests.extend(ask(&twin)?);
        requests.extend(ask(&!&twin)?);
        requests.extend(edges(engine, &twin, generator)?);
    }
    for _ in 0..4 {
        let item = Hypervector::random(dim, generator);
        requests.push(engine.write_request(first + generator.below(2), &item)?);
        requests.extend(ask(&item)?);
    }
    Ok(requests)
}

/// A vector that takes every second one of the bits in which `a` and `b` differ from each.
fn halfway(a: &Hypervector, b: &Hypervector) -> Hypervector {
    let mut from_a = false;
    Hypervector::from_fn(a.dim(), |bit| {
        from_a ^= a.bit(bit) != b.bit(bit);
        if from_a { a.bit(bit) } else { b.bit(bit) }
    })
}
