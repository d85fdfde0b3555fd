//! Bipartite matching, as motor neurons compete for muscle fibres.

use std::cmp::Reverse;

use crate::Error;

/// The largest weight of a table, once it is in integers.
const FULL: f64 = u32::MAX as f64;
/// What each neuron has to spend.
const BUDGET: u64 = 1 << 31;
/// An edge loses its rivals' strength divided by this.
const PATIENCE: u64 = 1000;
const MAX_STEPS: usize = 10_000;
/// The edges that a neuron starts with, for each fibre that it can expect to win. With many more,
/// all would be weaker than their first loss.
const CANDIDATES: usize = 256;

/// How much each row of a table wants each column. A weight of 0 is no edge.
///
/// ```
/// use kenyon_golden::fly::Affinities;
///
/// let table = Affinities::new(2, &[9.0, 8.0, 7.0, 1.0])?;
/// assert_eq!(table.compete(1)?.pairs, [(0, 1), (1, 0)]);
/// assert!(Affinities::new(2, &[1.0, -1.0]).is_err());
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affinities {
    columns: usize,
    weights: Vec<u32>,
}

/// Who got what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matching {
    /// Each row with a column that it won, in rising order.
    pub pairs: Vec<(usize, usize)>,
    /// The steps that the competition took.
    pub steps: usize,
}

impl Affinities {
    /// The most weights in a table.
    pub const MAX_WEIGHTS: usize = 1 << 26;

    /// A table of rows with `columns` weights each. They are scaled so that the largest is
    /// 2^32 - 1, and rounded up.
    ///
    /// # Errors
    /// If a weight is negative, NaN or infinite, the last row is short, or there are none or too many.
    pub fn new(columns: usize, weights: &[f64]) -> Result<Self, Error> {
        Error::check_range(
            "the number of weights",
            weights.len(),
            1..=Self::MAX_WEIGHTS,
        )?;
        Error::check_range("the number of columns", columns, 1..=weights.len())?;
        Error::check_length(
            "weights",
            weights.len().next_multiple_of(columns),
            weights.len(),
        )?;
        if let Some(at) = (weights.iter()).position(|weight| !(0.0..f64::INFINITY).contains(weight))
        {
            let (row, column) = (at / columns, at % columns);
            return Err(Error::BadWeight { row, column });
        }
        let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let whole = |weight: &f64| (weight / largest * FULL).ceil() as u32;
        Ok(Self {
            columns,
            weights: weights.iter().map(whole).collect(),
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.weights.len() / self.columns
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// A weight, as an integer.
    ///
    /// # Panics
    /// If the table has no such row or column.
    pub fn weight(&self, row: usize, column: usize) -> u32 {
        self.weights[row * self.columns..][..self.columns][column]
    }

    /// Gives each column to at most one row, and each row at most `capacity` columns, by the
    /// neural algorithm (Dasgupta, Meirovitch, Zheng, Bush, Lichtman and Navlakha, 2024).
    ///
    /// The shorter side are neurons, each with the same budget, and the other side fibres. At each
    /// step an edge loses a thousandth of its rivals' strength on its fibre, and each neuron spreads
    /// what it lost over its surviving edges. The survivors are then accepted, strongest first.
    /// Whoever is left over takes the heaviest edge that is still free, which the paper does not do.
    ///
    /// # Errors
    /// If `capacity` is 0.
    pub fn compete(&self, capacity: usize) -> Result<Matching, Error> {
        Error::check_range("the capacity", capacity, 1..=usize::MAX)?;
        let (rows, columns) = (self.rows(), self.columns);
        let pair = |neuron, fibre| match rows <= columns {
            true => (neuron, fibre),
            false => (fibre, neuron),
        };
        let weight = |(row, column)| self.weight(row, column);
        let mut contest = Contest::new(rows.min(columns), rows.max(columns), |neuron, fibre| {
            weight(pair(neuron, fibre))
        });
        let steps = contest.settle();

        let mut survivors = Vec::new();
        for (neuron, edges) in contest.neurons.iter().enumerate() {
            let survivor = |edge: &Edge| (edge.strength, pair(neuron, edge.fibre as usize));
            survivors.extend(edges.iter().map(survivor));
        }
        survivors.sort_by_key(|&(strength, pair)| (Reverse((strength, weight(pair))), pair));
        let mut seats = Seats {
            room: vec![capacity; rows],
            owners: vec![None; columns],
        };
        survivors
            .into_iter()
            .for_each(|(_, pair)| seats.offer(pair));

        let all = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let mut free = Vec::from_iter(all.filter(|&pair| seats.is_free(pair) && weight(pair) > 0));
        free.sort_unstable_by_key(|&pair| (Reverse(weight(pair)), pair));
        free.into_iter().for_each(|pair| seats.offer(pair));

        let owners = seats.owners.into_iter().zip(0..);
        let mut pairs = Vec::from_iter(owners.filter_map(|(row, column)| Some((row?, column))));
        pairs.sort_unstable();
        Ok(Matching { pairs, steps })
    }
}

struct Seats {
    /// The columns that each row may still take.
    room: Vec<usize>,
    owners: Vec<Option<usize>>,
}

impl Seats {
    fn is_free(&self, (row, column): (usize, usize)) -> bool {
        self.room[row] > 0 && self.owners[column].is_none()
    }

    fn offer(&mut self, (row, column): (usize, usize)) {
        if self.is_free((row, column)) {
            self.room[row] -= 1;
            self.owners[column] = Some(row);
        }
    }
}

#[derive(Clone, Copy)]
struct Edge {
    fibre: u32,
    strength: u32,
}

struct Contest {
    /// The living edges of each neuron.
    neurons: Vec<Vec<Edge>>,
    /// The strength of all edges on each fibre.
    loads: Vec<u64>,
}

impl Contest {
    fn new(neurons: usize, fibres: usize, weight: impl Fn(usize, usize) -> u32) -> Self {
        let mut loads = vec![0; fibres];
        let neuron = |neuron| {
            let edge = |fibre| Edge {
                fibre: fibre as u32,
                strength: weight(neuron, fibre),
            };
            let mut edges = Vec::from_iter((0..fibres).map(edge).filter(|edge| edge.strength > 0));
            edges.sort_by_key(|edge| Reverse(edge.strength));
            edges.truncate(CANDIDATES * fibres.div_ceil(neurons));
            edges.shrink_to_fit();
            let total: u64 = edges.iter().map(|edge| u64::from(edge.strength)).sum();
            for edge in &mut edges {
                edge.strength = (u64::from(edge.strength) * BUDGET / total) as u32;
                loads[edge.fibre as usize] += u64::from(edge.strength);
            }
            edges
        };
        let neurons = (0..neurons).map(neuron).collect();
        Self { neurons, loads }
    }

    /// Steps until nothing is left to fight over, or for [`MAX_STEPS`], and tells how many that took.
    fn settle(&mut self) -> usize {
        let by_strength = self.loads.len() >= 2 * self.neurons.len();
        let changes = |step: &usize| match by_strength || *step < MAX_STEPS / 2 {
            true => self.step::<PATIENCE>(by_strength),
            false => self.step::<{ PATIENCE / 10 }>(by_strength),
        };
        (0..MAX_STEPS).take_while(changes).count()
    }

    /// False if no neuron with a choice of fibres had a rival.
    fn step<const PATIENCE: u64>(&mut self, by_strength: bool) -> bool {
        let (mut loads, mut contested) = (vec![0; self.loads.len()], false);
        for edges in &mut self.neurons {
            let (mut kept, has_choice) = (0, edges.len() > 1);
            edges.retain_mut(|edge| {
                let strength = u64::from(edge.strength);
                let loss = (self.loads[edge.fibre as usize] - strength).div_ceil(PATIENCE);
                contested |= has_choice && loss > 0;
                edge.strength = strength.saturating_sub(loss) as u32;
                kept += u64::from(edge.strength);
                edge.strength > 0
            });
            if edges.is_empty() {
                continue;
            }
            let (growth, share) = match by_strength {
                true => (BUDGET * BUDGET / kept, 0),
                false => (BUDGET, (BUDGET - kept) / edges.len() as u64),
            };
            for edge in edges {
                let strength = u64::from(edge.strength) * growth / BUDGET + share;
                edge.strength = strength as u32;
                loads[edge.fibre as usize] += strength;
            }
        }
        self.loads = loads;
        contested
    }
}
