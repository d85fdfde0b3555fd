//! The item memory: stored hypervectors, searched by Hamming distance.

use std::ops::Index;

use rayon::prelude::*;

use crate::{Dim, Error, Generator, Hypervector, Match, Selection};

/// Hypervectors of one dimension, numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ItemMemory {
    dim: Dim,
    items: Vec<Hypervector>,
}

impl ItemMemory {
    /// An empty memory.
    pub fn new(dim: Dim) -> Self {
        Self {
            dim,
            items: Vec::new(),
        }
    }

    /// A memory of `len` random items, drawn in order.
    pub fn random(dim: Dim, len: usize, generator: &mut Generator) -> Self {
        let items = (0..len)
            .map(|_| Hypervector::random(dim, generator))
            .collect();
        Self { dim, items }
    }

    /// A memory of `items`.
    ///
    /// # Errors
    /// If one has another dimension.
    pub fn from_items(
        dim: Dim,
        items: impl IntoIterator<Item = Hypervector>,
    ) -> Result<Self, Error> {
        let mut memory = Self::new(dim);
        for item in items {
            memory.push(item)?;
        }
        Ok(memory)
    }

    /// The dimension of every item.
    pub fn dim(&self) -> Dim {
        self.dim
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no item.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Item `index`, if there is one. `memory[index]` panics instead.
    pub fn get(&self, index: usize) -> Option<&Hypervector> {
        self.items.get(index)
    }

    /// The items in order.
    pub fn iter(&self) -> std::slice::Iter<'_, Hypervector> {
        self.items.iter()
    }

    /// Appends `item`.
    ///
    /// # Errors
    /// If it has another dimension.
    pub fn push(&mut self, item: Hypervector) -> Result<(), Error> {
        Error::check_dim(self.dim, item.dim())?;
        self.items.push(item);
        Ok(())
    }

    /// Replaces item `index`.
    ///
    /// # Errors
    /// If there is no such item, or `item` has another dimension.
    pub fn set(&mut self, index: usize, item: Hypervector) -> Result<(), Error> {
        Error::check_dim(self.dim, item.dim())?;
        let len = self.len();
        *self
            .items
            .get_mut(index)
            .ok_or(Error::NoSuchItem { index, len })? = item;
        Ok(())
    }

    /// The selected items, nearest first. Ties go to the lowest index.
    ///
    /// # Errors
    /// If `query` has another dimension.
    pub fn search(&self, query: &Hypervector, selection: Selection) -> Result<Vec<Match>, Error> {
        Error::check_dim(self.dim, query.dim())?;
        let mut matches: Vec<Match> = (self.iter().enumerate())
            .map(|(item, vector)| Match {
                item,
                distance: vector.distance(query),
            })
            .filter(|found| {
                selection
                    .threshold
                    .is_none_or(|most| found.distance <= most)
            })
            .collect();
        matches.sort_unstable();
        Ok(matches[..selection.top.unwrap_or(usize::MAX).min(matches.len())].to_vec())
    }

    /// [`search`](Self::search) for each query, on all cores.
    ///
    /// # Errors
    /// If a query has another dimension.
    pub fn search_batch(
        &self,
        queries: &[Hypervector],
        selection: Selection,
    ) -> Result<Vec<Vec<Match>>, Error> {
        queries
            .par_iter()
            .map(|query| self.search(query, selection))
            .collect()
    }
}

impl Index<usize> for ItemMemory {
    type Output = Hypervector;

    fn index(&self, index: usize) -> &Hypervector {
        &self.items[index]
    }
}

impl<'a> IntoIterator for &'a ItemMemory {
    type Item = &'a Hypervector;
    type IntoIter = std::slice::Iter<'a, Hypervector>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
