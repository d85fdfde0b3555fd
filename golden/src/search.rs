//! How a memory is searched: item by item if it is small, else by blocks of columns.

use crate::kernel::{Counters, Lanes, Positions, Ranking, hamming, planes_for};
use crate::{Distance, Hypervector, ItemMemory, Match, Selection};

/// How many queries visit a block while it is in the nearest cache.
pub(crate) const QUERIES_PER_PASS: usize = 32;

/// How many blocks are counted before they are ranked. It bounds the working memory.
const BLOCKS_PER_TILE: usize = 16;

/// With fewer items, too many of a block's 256 lanes are idle for columns to pay.
const FEWEST_ITEMS_FOR_COLUMNS: usize = 100;

/// Fills `answers` with the matches of `queries`, which have the memory's dimension.
pub(crate) fn search(
    memory: &ItemMemory,
    queries: &[Hypervector],
    selection: Selection,
    answers: &mut [Vec<Match>],
) {
    let top = selection.top.unwrap_or(usize::MAX);
    let dim = memory.dim().get() as u32;
    let threshold = selection
        .threshold
        .map_or(dim, |threshold| threshold.get().min(dim));
    if top == 0 {
        return;
    }
    memory.kernel().run(
        #[inline(always)]
        || {
            if memory.len() < FEWEST_ITEMS_FOR_COLUMNS {
                by_rows(memory, queries, top, threshold, answers);
            } else {
                by_columns(memory, queries, top, threshold, answers);
            }
        },
    );
    for matches in answers {
        matches.sort_unstable();
    }
}

#[inline(always)]
fn by_rows(
    memory: &ItemMemory,
    queries: &[Hypervector],
    top: usize,
    threshold: u32,
    answers: &mut [Vec<Match>],
) {
    let mut matches = Vec::with_capacity(memory.len());
    for (query, answer) in queries.iter().zip(answers) {
        matches.clear();
        for (item, vector) in memory.iter().enumerate() {
            let distance = Distance::new(hamming(vector.words(), query.words()));
            if distance.get() <= threshold {
                matches.push(Match { distance, item });
            }
        }
        keep_nearest(&mut matches, top);
        answer.extend_from_slice(&matches);
    }
}

#[inline(always)]
fn by_columns(
    memory: &ItemMemory,
    queries: &[Hypervector],
    top: usize,
    threshold: u32,
    answers: &mut [Vec<Match>],
) {
    let (dim, kernel, blocks) = (memory.dim(), memory.kernel(), memory.block_count());
    let mut zeros = Vec::with_capacity(queries.len());
    for query in queries {
        let mut positions = Positions::new(dim);
        positions.assign(|word| !query.words()[word]);
        zeros.push(positions);
    }
    let mut thresholds = vec![threshold; queries.len()];
    let (query_planes, mut ranking) = (planes_for(dim), Ranking::default());
    let stride = query_planes * queries.len();
    let mut planes = vec![Lanes::ZERO; stride * blocks.min(BLOCKS_PER_TILE)];

    for first in (0..blocks).step_by(BLOCKS_PER_TILE) {
        let tile = first..blocks.min(first + BLOCKS_PER_TILE);
        for (block, planes) in tile.clone().zip(planes.chunks_exact_mut(stride)) {
            memory.block(block).offset_distances(kernel, &zeros, planes);
        }
        for (query, (matches, threshold)) in answers.iter_mut().zip(&mut thresholds).enumerate() {
            let offset = zeros[query].len();
            let counters = Counters {
                planes: &planes[query * query_planes..],
                stride,
                most: dim.get() as u32 + offset,
            };
            let occupied = tile.clone().map(|block| memory.block(block).occupied());
            ranking.smallest(
                counters,
                occupied,
                top,
                *threshold + offset,
                |index, counter| {
                    matches.push(Match {
                        distance: Distance::new(counter - offset),
                        item: first * Lanes::COUNT + index,
                    });
                },
            );
            // Trimming at twice `top` keeps the time linear when `top` is large.
            if matches.len() >= top.saturating_mul(2) {
                keep_nearest(matches, top);
                *threshold = matches[top - 1].distance.get().saturating_sub(1);
            }
        }
    }
    for matches in answers {
        keep_nearest(matches, top);
    }
}

/// Keeps the `top` nearest matches. If any is dropped, the farthest that stays comes last.
fn keep_nearest(matches: &mut Vec<Match>, top: usize) {
    if matches.len() > top {
        matches.select_nth_unstable(top - 1);
        matches.truncate(top);
    }
}
