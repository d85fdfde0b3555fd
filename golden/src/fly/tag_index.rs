//! Similarity search over tags.

use std::collections::HashMap;

use super::{Competition, Tag};

/// Stored tags, listed under each of their cells, so that a search meets only the entries that
/// share a cell with the query.
///
/// ```
/// use kenyon_golden::fly::{Neighbour, Tag, TagIndex};
///
/// let tags = [[1, 2, 3], [3, 4, 5], [4, 5, 6]].map(Tag::from_iter);
/// let index = TagIndex::from_iter(&tags);
/// let found = index.search(&Tag::from_iter([2, 5, 6]), 1);
/// assert_eq!(found, [Neighbour { item: 2, overlap: 2 }]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TagIndex {
    items_by_cell: HashMap<u32, Vec<u32>>,
    len: u32,
}

/// A stored tag that a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    /// Its place in the order of storing, from 0.
    pub item: usize,
    /// The cells that it shares with the query.
    pub overlap: usize,
}

impl TagIndex {
    /// The number of stored tags.
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether nothing is stored.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Stores `tag` as the next item.
    pub fn push(&mut self, tag: &Tag) {
        for &cell in tag.cells() {
            self.items_by_cell.entry(cell).or_default().push(self.len);
        }
        self.len += 1;
    }

    /// The `top` items that share most cells with `query`, best first, ties to the lowest item.
    pub fn search(&self, query: &Tag, top: usize) -> Vec<Neighbour> {
        let mut overlaps = vec![0u32; self.len()];
        let cells = query.cells().iter();
        for &item in cells
            .filter_map(|cell| self.items_by_cell.get(cell))
            .flatten()
        {
            overlaps[item as usize] += 1;
        }
        let best = Competition::Overall.winners(&overlaps, top.min(self.len()));
        let mut found = Vec::from_iter(best.cells().iter().map(|&item| Neighbour {
            item: item as usize,
            overlap: overlaps[item as usize] as usize,
        }));
        found.sort_by_key(|neighbour| std::cmp::Reverse(neighbour.overlap));
        found
    }
}

impl<'t> FromIterator<&'t Tag> for TagIndex {
    fn from_iter<I: IntoIterator<Item = &'t Tag>>(tags: I) -> Self {
        let mut index = Self::default();
        tags.into_iter().for_each(|tag| index.push(tag));
        index
    }
}
