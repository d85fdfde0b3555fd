//! The sparse code of a sample.

/// The cells that won, in rising order.
///
/// ```
/// use kenyon_golden::fly::Tag;
///
/// let (a, b) = (Tag::from_iter([7, 1, 4]), Tag::from_iter([4, 7, 9]));
/// assert_eq!(a.cells(), [1, 4, 7]);
/// assert_eq!((a.overlap(&b), a.jaccard(&b)), (2, 0.5));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tag(pub(super) Vec<u32>);

impl Tag {
    /// The cells, in rising order.
    pub fn cells(&self) -> &[u32] {
        &self.0
    }

    /// How many cells the two share.
    pub fn overlap(&self, other: &Self) -> usize {
        let (mut here, mut there, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(here), other.0.get(there)) {
            shared += usize::from(a == b);
            here += usize::from(a <= b);
            there += usize::from(b <= a);
        }
        shared
    }

    /// The cells in both over the cells in either: 1 for equal tags.
    pub fn jaccard(&self, other: &Self) -> f64 {
        let both = self.overlap(other);
        match self.0.len() + other.0.len() - both {
            0 => 1.0,
            either => both as f64 / either as f64,
        }
    }
}

impl FromIterator<u32> for Tag {
    fn from_iter<I: IntoIterator<Item = u32>>(cells: I) -> Self {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        cells.dedup();
        Self(cells)
    }
}
