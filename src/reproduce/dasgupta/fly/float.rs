//! The published fly hash, in floating point and with independently drawn connections.

use std::array;

use kenyon_golden::Generator;
use kenyon_golden::fly::{HashSettings, Tag};
use rayon::prelude::*;

use super::data::Table;
use super::statistics::{dot, mean};

/// The rows that are hashed together, one to a vector lane.
const LANES: usize = 16;

/// The tag of each row, with the sizes and the seed of `settings`.
pub fn tags(settings: &HashSettings, table: &Table) -> Vec<Tag> {
    let mut generator = Generator::new(settings.seed);
    let (mut inputs, mut connections) = (Vec::from_iter(0..settings.inputs as u16), Vec::new());
    for _ in 0..settings.cells {
        for drawn in 0..settings.fan_in {
            inputs.swap(drawn, drawn + generator.below(settings.inputs - drawn));
            connections.push(inputs[drawn]);
        }
    }
    let hash = |rows: &[Vec<f64>]| {
        let lanes = |input| array::from_fn(|lane| rows[lane % rows.len()][input] as f32);
        let columns = Vec::from_iter((0..settings.inputs).map(lanes));
        let winners = winners(settings, &connections, &columns).into_iter();
        let tag = |best: Vec<(f32, u32)>| Tag::from_iter(best.into_iter().map(|(_, cell)| cell));
        winners.take(rows.len()).map(tag)
    };
    table.par_chunks(LANES).flat_map_iter(hash).collect()
}

/// For each lane, the largest sums with their cells.
fn winners(
    settings: &HashSettings,
    connections: &[u16],
    columns: &[[f32; LANES]],
) -> [Vec<(f32, u32)>; LANES] {
    let mut best: [Vec<(f32, u32)>; LANES] = Default::default();
    let mut to_beat = [f32::MIN; LANES];
    let cut = |best: &mut Vec<(f32, u32)>| {
        let by_rank = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let (weakest, _) = *best.select_nth_unstable_by(settings.winners - 1, by_rank).1;
        best.truncate(settings.winners);
        weakest
    };
    for (cell, inputs) in (0..).zip(connections.chunks_exact(settings.fan_in)) {
        let mut sums = [0.0; LANES];
        for &input in inputs {
            let column = &columns[usize::from(input)];
            sums = array::from_fn(|lane| sums[lane] + column[lane]);
        }
        for lane in 0..LANES {
            if sums[lane] > to_beat[lane] {
                best[lane].push((sums[lane], cell));
                if best[lane].len() == 2 * settings.winners {
                    to_beat[lane] = cut(&mut best[lane]);
                }
            }
        }
    }
    best.iter_mut().for_each(|best| _ = cut(best));
    best
}

/// The mean weight of a tag's cells.
pub fn score(weights: &[f64], tag: &Tag) -> f64 {
    mean(&Vec::from_iter(
        tag.cells().iter().map(|&cell| weights[cell as usize]),
    ))
}

/// Changes the weight of each of a tag's cells.
pub fn update(weights: &mut [f64], tag: &Tag, change: impl Fn(f64) -> f64) {
    for &cell in tag.cells() {
        weights[cell as usize] = change(weights[cell as usize]);
    }
}

/// Each row along `count` Gaussian directions, as classical locality-sensitive hashing has it.
pub fn projections(table: &Table, count: usize, generator: &mut Generator) -> Table {
    let direction = |_| table[0].iter().map(|_| generator.normal()).collect();
    let directions: Table = (0..count).map(direction).collect();
    let project = |row: &Vec<f64>| directions.iter().map(|along| dot(along, row)).collect();
    table.par_iter().map(project).collect()
}
