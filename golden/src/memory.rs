//! The item memory: stored hypervectors, searched by Hamming distance.

use std::fmt;
use std::ops::Index;

use rayon::prelude::*;

#[cfg(target_arch = "x86_64")]
use crate::kernel::Panels;
use crate::layouts::Layouts;
use crate::search::{QUERIES_PER_PASS, search};
use crate::{Dim, Distance, Error, Generator, Hypervector, Kernel, Match, Selection};

/// A batch that compares fewer words than this is done before another thread would wake.
const WORDS_WORTH_SHARING: usize = 1 << 19;

/// Hypervectors of one dimension, numbered from 0.
///
/// The first search makes a transposed copy of the items and keeps it. Apart from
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
    layouts: Layouts,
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
        Self {
            dim,
            layouts: Layouts::new(items.len()),
            items,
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
        self.layouts.forget(self.len());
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
        self.layouts.forget(index);
        Ok(())
    }

    /// The selected items, nearest first. Ties go to the lowest index.
    ///
    /// # Errors
    /// If `query` has another dimension.
    pub fn search(&self, query: &Hypervector, selection: Selection) -> Result<Vec<Match>, Error> {
        Error::check_dim(self.dim, query.dim())?;
        let mut matches = Vec::with_capacity(selection.top.unwrap_or(0).min(16));
        let queries = std::slice::from_ref(query);
        search(self, queries, selection, |_, found| matches.push(found));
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
        let mut answers = vec![Vec::new(); queries.len()];
        self.share(queries, &mut answers, |queries, answers| {
            search(self, queries, selection, |query, found| {
                answers[query].push(found)
            });
        })?;
        Ok(answers)
    }

    /// The `count` nearest items of each query, one query after another, on all cores. It is
    /// faster than [`search_batch`](Self::search_batch), as it makes one list for all.
    ///
    /// ```
    /// use kenyon_golden::{Dim, Generator, ItemMemory};
    ///
    /// let memory = ItemMemory::random(Dim::new(256)?, 26, &mut Generator::new(1));
    /// let nearest = memory.nearest_batch(&[memory[7].clone(), memory[4].clone()], 3)?;
    /// assert_eq!([nearest[0].item, nearest[3].item], [7, 4]);
    /// # Ok::<(), kenyon_golden::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a query has another dimension, or `count` is not from 1 to the number of items.
    pub fn nearest_batch(
        &self,
        queries: &[Hypervector],
        count: usize,
    ) -> Result<Vec<Match>, Error> {
        Error::check_range("the number of nearest items", count, 1..=self.len())?;
        let blank = Match {
            distance: Distance::new(0),
            item: 0,
        };
        let mut answers = vec![blank; queries.len() * count];
        self.share(queries, &mut answers, |queries, answers| {
            let mut place = 0;
            search(self, queries, Selection::top(count), move |_, found| {
                answers[place] = found;
                place += 1;
            });
        })?;
        Ok(answers)
    }

    /// Runs `job` on parts of `queries` and of `answers`, which has as many for each query.
    fn share<T: Send>(
        &self,
        queries: &[Hypervector],
        answers: &mut [T],
        job: impl Fn(&[Hypervector], &mut [T]) + Sync,
    ) -> Result<(), Error> {
        for query in queries {
            Error::check_dim(self.dim, query.dim())?;
        }
        let words = queries.len().saturating_mul(self.len() * self.dim.words());
        if words < WORDS_WORTH_SHARING || rayon::current_num_threads() == 1 {
            job(queries, answers);
            return Ok(());
        }
        // Several parts for each thread even out their speeds, but none is less than a pass.
        let each = queries.len().div_ceil(rayon::current_num_threads());
        let part = (each / 8)
            .next_multiple_of(QUERIES_PER_PASS)
            .max(QUERIES_PER_PASS)
            .min(each);
        let answers = answers.par_chunks_mut(answers.len() / queries.len() * part);
        (queries.par_chunks(part).zip(answers))
            .for_each(|(queries, answers)| job(queries, answers));
        Ok(())
    }

    pub(crate) fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub(crate) fn layouts(&self) -> &Layouts {
        &self.layouts
    }

    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(crate) fn panels(&self) -> &Panels {
        (self.layouts.panels).get_or_init(|| Panels::new(self.dim, &self.items))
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
