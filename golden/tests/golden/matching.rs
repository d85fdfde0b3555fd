use std::collections::BTreeSet;

use kenyon_golden::fly::Affinities;
use kenyon_golden::{Error, Generator};

/// The heaviest one-to-one matching of the rows from `row` on, by trying them all.
fn best(weights: &[f64], side: usize, row: usize, taken: u32) -> f64 {
    let free = (0usize..side).filter(|column| row < side && taken >> column & 1 == 0);
    let total = |column: usize| {
        weights[row * side + column] + best(weights, side, row + 1, taken | 1u32 << column)
    };
    free.map(total).fold(0.0, f64::max)
}

#[test]
fn a_matching_keeps_to_the_capacity_and_leaves_no_edge_free() {
    let mut generator = Generator::new(1);
    for round in 0..120 {
        let (rows, columns) = (1 + generator.below(9), 1 + generator.below(12));
        let (capacity, levels) = (1 + generator.below(3), [1, 2, 3, 1000][round % 4]);
        let scale = [1.0, 1e-300, 1e300][round % 3];
        let weight = |_| generator.below(levels) as f64 * scale;
        let weights = Vec::from_iter((0..rows * columns).map(weight));
        let pairs = Affinities::new(columns, &weights)
            .unwrap()
            .compete(capacity)
            .unwrap()
            .pairs;

        let taken = BTreeSet::from_iter(pairs.iter().map(|&(_, column)| column));
        assert_eq!(taken.len(), pairs.len());
        assert!(
            pairs
                .iter()
                .all(|(row, column)| weights[row * columns + column] > 0.0)
        );
        for (row, weights) in weights.chunks(columns).enumerate() {
            let won = pairs.iter().filter(|pair| pair.0 == row).count();
            let is_free = |column| weights[column] > 0.0 && !taken.contains(&column);
            assert!(won == capacity || (won < capacity && !(0..columns).any(is_free)));
        }
    }
}

#[test]
fn competition_comes_near_the_best_matching() {
    const SIDE: usize = 7;
    let (mut generator, mut found, mut possible) = (Generator::new(2), 0.0, 0.0);
    for _ in 0..40 {
        let weights = Vec::from_iter((0..SIDE * SIDE).map(|_| generator.uniform()));
        let pairs = Affinities::new(SIDE, &weights)
            .unwrap()
            .compete(1)
            .unwrap()
            .pairs;
        found += pairs
            .iter()
            .map(|(row, column)| weights[row * SIDE + column])
            .sum::<f64>();
        possible += best(&weights, SIDE, 0, 0);
    }
    // Taking the heaviest free edge each time reaches about 95%.
    assert!(found > 0.98 * possible, "{found} of {possible}");
}

#[test]
fn a_bad_weight_is_named() {
    for bad in [-1e-9, f64::NAN, f64::INFINITY] {
        let error = Affinities::new(2, &[1.0, 2.0, bad, 4.0]).unwrap_err();
        assert_eq!(error, Error::BadWeight { row: 1, column: 0 });
    }
    assert!(Affinities::new(2, &[1.0; 3]).is_err() && Affinities::new(0, &[]).is_err());
}
