//! What a search asks for, and what it finds.

use crate::Distance;

/// Which items a search returns: the `top` nearest of those within `threshold`.
///
/// The default returns every item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selection {
    /// The most matches to return, or `None` for all.
    pub top: Option<usize>,
    /// The greatest distance that still matches, or `None` for any.
    pub threshold: Option<Distance>,
}

impl Selection {
    /// The `count` nearest items.
    pub const fn top(count: usize) -> Self {
        Self {
            top: Some(count),
            threshold: None,
        }
    }

    /// Every item at `threshold` or nearer.
    pub const fn within(threshold: Distance) -> Self {
        Self {
            top: None,
            threshold: Some(threshold),
        }
    }
}

/// An item that a search found. Matches order by distance, then by item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Match {
    /// How far the item is from the query.
    pub distance: Distance,
    /// The item's index in its memory.
    pub item: usize,
}
