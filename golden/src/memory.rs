//! The item memory: stored hypervectors, searched by Hamming distance.

use std::fmt;
use std::ops::Index;
use std::sync::OnceLock;

use rayon::prelude::*;

#[cfg(target_arch = "x86_64")]
use crate::kernel::Panels;
use crate::kernel::{Block, Lanes};
use crate::search::{QUERIES_PER_PASS, search};
use crate::{Dim, Error, Generator, Hypervector, Kernel, Match, Selection};

/// Hypervectors of one dimension, numbered from 0.
///
/// The first search of a large memory makes a transposed copy of the items and keeps it. Apart from
/// that, a search needs room for its matches only, never for every distance.
///
/// ```
/// use kenyon_golden::{Dim, Distance, Generator, ItemMemory, Match, Selection};
///
/// let mut generator = Generator::new(1);
/// let memory = ItemMemory::random(Dim::new(1024)?, 1000, &mut generator);
/// let query = memory[42].with_flips(300, &mut generator);
/// assert_eq!(
///     memory.search(&query, Selection::within(Distance::new(400)))?,
///     [Match { item: 42, distance: Distance::new(300) }]
/// );
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone)]
pub struct ItemMemory {
    dim: Dim,
    items: Vec<Hypervector>,
    /// One for each 256 items, made when first searched and dropped when one of those changes.
    blocks: Vec<OnceLock<Block>>,
    /// Made when first needed and dropped when any item changes.
    #[cfg(target_arch = "x86_64")]
    panels: OnceLock<Panels>,
    kernel: Kernel,
}

impl ItemMemory {
    /// An empty memory.
    pub fn new(dim: Dim) -> Self {
        Self::of_checked_items(dim, Vec::new())
    }

    /// A memory of `len` random items, drawn in order.
    pub fn random(dim: Dim, len: usize, generator: &mut Generator) -> Self {
        let items = (0..len).map(|_| Hypervector::random(dim, generator));
        Self::of_checked_items(dim, items.collect())
    }

    fn of_checked_items(dim: Dim, items: Vec<Hypervector>) -> Self {
        let blocks = vec![OnceLock::new(); items.len().div_ceil(Lanes::COUNT)];
        Self {
            dim,
            items,
            blocks,
            #[cfg(target_arch = "x86_64")]
            panels: OnceLock::new(),
            kernel: Kernel::best(),
        }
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

    /// The same memory, searched with `kernel` in place of the fastest. No answer changes.
    #[must_use]
    pub fn with_kernel(self, kernel: Kernel) -> Self {
        Self {
            kernel,
            ..Self::of_checked_items(self.dim, self.items)
        }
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
        self.blocks.truncate(self.len() / Lanes::COUNT);
        self.blocks.push(OnceLock::new());
        #[cfg(target_arch = "x86_64")]
        self.panels.take();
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
        self.blocks[index / Lanes::COUNT].take();
        #[cfg(target_arch = "x86_64")]
        self.panels.take();
        Ok(())
    }

    /// The selected items, nearest first. Ties go to the lowest index.
    ///
    /// # Errors
    /// If `query` has another dimension.
    pub fn search(&self, query: &Hypervector, selection: Selection) -> Result<Vec<Match>, Error> {
        Error::check_dim(self.dim, query.dim())?;
        let mut answers = [Vec::new()];
        search(self, std::slice::from_ref(query), selection, &mut answers);
        let [matches] = answers;
        Ok(matches)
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
        for query in queries {
            Error::check_dim(self.dim, query.dim())?;
        }
        let pass = (queries.len() / rayon::current_num_threads()).clamp(1, QUERIES_PER_PASS);
        let mut answers = vec![Vec::new(); queries.len()];
        (queries.par_chunks(pass).zip(answers.par_chunks_mut(pass)))
            .for_each(|(queries, answers)| search(self, queries, selection, answers));
        Ok(answers)
    }

    pub(crate) fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(crate) fn panels(&self) -> &Panels {
        self.panels
            .get_or_init(|| Panels::new(self.dim, &self.items))
    }

    /// Items `256 * index` and up, transposed.
    #[inline]
    pub(crate) fn block(&self, index: usize) -> &Block {
        self.blocks[index].get_or_init(|| {
            let items = &self.items[index * Lanes::COUNT..];
            Block::new(
                self.kernel,
                self.dim,
                &items[..items.len().min(Lanes::COUNT)],
            )
        })
    }
}

impl PartialEq for ItemMemory {
    fn eq(&self, other: &Self) -> bool {
        self.dim == other.dim && self.items == other.items
    }
}

impl Eq for ItemMemory {}

impl fmt::Debug for ItemMemory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self).finish()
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
