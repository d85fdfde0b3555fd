//! The best matching of a table, to set beside the neural one.

use kenyon_golden::fly::Affinities;
use pathfinding::kuhn_munkres::{Weights, kuhn_munkres};

/// The heaviest way to give each column to at most one row, and each row at most `capacity`
/// columns, by Kuhn and Munkres's algorithm. The pairs of a row and a column are in rising order.
pub fn optimum(table: &Affinities, capacity: usize) -> Vec<(usize, usize)> {
    let places = Places::new(table, capacity);
    let (_, partners) = kuhn_munkres(&places);
    let pairs = (0..)
        .zip(partners)
        .map(|(seeker, partner)| places.pair(seeker, partner));
    let mut pairs = Vec::from_iter(pairs.filter(|&(row, column)| table.weight(row, column) > 0));
    pairs.sort_unstable();
    pairs
}

/// The most weights that [`optimum`] may have to look at.
pub fn optimum_work(table: &Affinities, capacity: usize) -> usize {
    let places = Places::new(table, capacity);
    (places.rows().pow(2)).saturating_mul(places.columns())
}

/// The table with each row repeated for each column that it may take, and turned so that its
/// shorter side comes first, as the solver needs.
struct Places<'a> {
    table: &'a Affinities,
    places: usize,
}

impl<'a> Places<'a> {
    fn new(table: &'a Affinities, capacity: usize) -> Self {
        let places = table.rows() * capacity.min(table.columns());
        Self { table, places }
    }

    fn pair(&self, seeker: usize, partner: usize) -> (usize, usize) {
        match self.places <= self.table.columns() {
            true => (seeker % self.table.rows(), partner),
            false => (partner % self.table.rows(), seeker),
        }
    }
}

impl Weights<i64> for Places<'_> {
    fn rows(&self) -> usize {
        self.places.min(self.table.columns())
    }

    fn columns(&self) -> usize {
        self.places.max(self.table.columns())
    }

    fn at(&self, seeker: usize, partner: usize) -> i64 {
        let (row, column) = self.pair(seeker, partner);
        self.table.weight(row, column).into()
    }

    fn neg(&self) -> Self {
        unreachable!("only the solver for least cost negates weights")
    }
}
