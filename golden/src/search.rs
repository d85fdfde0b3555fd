//! How a memory is searched: item by item if it is small, else by blocks of columns.

use crate::kernel::{Column, Counters, Positions, Ranking, hamming, planes_for};
use crate::layouts::Blocks;
use crate::{Distance, Hypervector, ItemMemory, Match, Selection};

/// How many queries visit a block while it is in the nearest cache.
pub(crate) const QUERIES_PER_PASS: usize = 32;

/// How many items are counted before they are ranked. It bounds the working memory.
const ITEMS_PER_TILE: usize = 4096;

/// With fewer items, too many of a block's 256 lanes are idle for columns to pay.
const FEWEST_ITEMS_FOR_COLUMNS: usize = 100;

/// A small memory ranks keys of 32 bits: a distance above an item's number in this many.
pub(crate) const ITEM_BITS: u32 = 10;

/// Calls `found(query, match)` for the matches of each query in turn, nearest first. The queries
/// have the memory's dimension.
pub(crate) fn search(
    memory: &ItemMemory,
    queries: &[Hypervector],
    selection: Selection,
    mut found: impl FnMut(usize, Match),
) {
    let dim = memory.dim().get() as u32;
    let search = Search {
        memory,
        queries,
        top: selection.top.unwrap_or(usize::MAX).min(memory.len()),
        threshold: selection.threshold.map_or(dim, |most| most.get().min(dim)),
    };
    if search.top == 0 {
        return;
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = memory.kernel().avx512() {
        if !panels_pay(memory) {
            return search.by_columns(&memory.layouts().wide_blocks, &mut found);
        }
        let (top, found) = (search.top, |query, key| found(query, match_of(key)));
        return (memory.panels()).nearest(avx512, queries, top, search.last_key(), found);
    }
    if memory.len() < FEWEST_ITEMS_FOR_COLUMNS {
        search.by_rows(found);
    } else {
        search.by_columns(&memory.layouts().blocks, &mut found);
    }
}

/// Columns take a third of the instructions, but fill no block of a few items, and cost each query
/// a list of its bits and a slower ranking.
#[cfg(target_arch = "x86_64")]
fn panels_pay(memory: &ItemMemory) -> bool {
    memory.len() <= 1 << ITEM_BITS
        && memory.len().saturating_sub(256) * memory.dim().get() < 200_000
}

#[inline(always)]
fn match_of(key: u32) -> Match {
    Match {
        distance: Distance::new(key >> ITEM_BITS),
        item: key as usize % (1 << ITEM_BITS),
    }
}

struct Search<'a> {
    memory: &'a ItemMemory,
    queries: &'a [Hypervector],
    top: usize,
    threshold: u32,
}

impl Search<'_> {
    /// The greatest key within the threshold.
    fn last_key(&self) -> u32 {
        ((self.threshold + 1) << ITEM_BITS) - 1
    }

    fn by_rows(&self, mut found: impl FnMut(usize, Match)) {
        let mut keys = [0; FEWEST_ITEMS_FOR_COLUMNS];
        let keys = &mut keys[..self.memory.len()];
        self.memory.kernel().run_on_lanes(
            #[inline(always)]
            || {
                for (index, query) in self.queries.iter().enumerate() {
                    let mut nearest = u32::MAX;
                    for ((item, vector), key) in (0..).zip(self.memory).zip(keys.iter_mut()) {
                        *key = hamming(vector.words(), query.words()) << ITEM_BITS | item;
                        nearest = nearest.min(*key);
                    }
                    for place in 0..self.top {
                        if place > 0 {
                            // Keys already taken wrap round to be the greatest.
                            let rest = keys.iter().map(|key| key.wrapping_sub(nearest + 1));
                            nearest += 1 + rest.fold(u32::MAX, u32::min);
                        }
                        if nearest > self.last_key() {
                            break;
                        }
                        found(index, match_of(nearest));
                    }
                }
            },
        );
    }

    fn by_columns<P: Column>(&self, blocks: &Blocks<P>, found: &mut dyn FnMut(usize, Match)) {
        let (dim, pass) = (self.memory.dim(), self.queries.len().min(QUERIES_PER_PASS));
        let mut searches: Vec<_> = (0..pass)
            .map(|_| Running {
                zeros: Positions::new(dim),
                threshold: 0,
                matches: Vec::new(),
            })
            .collect();
        let tile = blocks.len().min(ITEMS_PER_TILE / P::COUNT);
        let mut planes = vec![P::ZERO; tile * pass * planes_for(dim)];
        let mut ranking = Ranking::default();

        for (pass, queries) in self.queries.chunks(QUERIES_PER_PASS).enumerate() {
            let searches = &mut searches[..queries.len()];
            self.memory.kernel().run_on_lanes(
                #[inline(always)]
                || {
                    for (search, query) in searches.iter_mut().zip(queries) {
                        search.zeros.assign(|word| !query.words()[word]);
                        search.threshold = self.threshold;
                    }
                    for first in (0..blocks.len()).step_by(tile) {
                        let tile = first..blocks.len().min(first + tile);
                        self.visit(blocks, tile, searches, &mut planes, &mut ranking);
                    }
                },
            );
            for (query, search) in (pass * QUERIES_PER_PASS..).zip(searches) {
                search.matches.sort_unstable();
                for nearest in search.matches.drain(..).take(self.top) {
                    found(query, nearest);
                }
            }
        }
    }

    /// Adds what the blocks of `tile` hold for each of `searches`.
    #[inline(always)]
    fn visit<P: Column>(
        &self,
        blocks: &Blocks<P>,
        tile: std::ops::Range<usize>,
        searches: &mut [Running],
        planes: &mut [P],
        ranking: &mut Ranking<P>,
    ) {
        let (dim, block) = (self.memory.dim(), |index| blocks.get(self.memory, index));
        let stride = planes_for(dim) * searches.len();
        for (index, planes) in tile.clone().zip(planes.chunks_exact_mut(stride)) {
            let zeros = searches.iter().map(|search| &search.zeros);
            block(index).offset_distances(self.memory.kernel(), zeros, planes);
        }
        for (query, search) in searches.iter_mut().enumerate() {
            let offset = search.zeros.len();
            let counters = Counters {
                planes: &planes[query * planes_for(dim)..],
                stride,
                most: dim.get() as u32 + offset,
            };
            let occupied = tile.clone().map(|index| block(index).occupied());
            let (bound, matches) = (search.threshold + offset, &mut search.matches);
            ranking.smallest(counters, occupied, self.top, bound, |index, counter| {
                matches.push(Match {
                    distance: Distance::new(counter - offset),
                    item: tile.start * P::COUNT + index,
                });
            });
            // Trimming again only at twice `top` keeps the time linear when `top` is large.
            let enough = if tile.start == 0 {
                self.top
            } else {
                2 * self.top
            };
            if tile.end < blocks.len() && matches.len() >= enough {
                let (_, last, _) = matches.select_nth_unstable(self.top - 1);
                search.threshold = last.distance.get().saturating_sub(1);
                matches.truncate(self.top);
            }
        }
    }
}

/// One query on its way through the blocks.
struct Running {
    zeros: Positions,
    /// No later item that is farther than this can be selected.
    threshold: u32,
    matches: Vec<Match>,
}
