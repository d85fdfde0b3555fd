//! Sets: the sum of the members, and a threshold on the dot product with it.

use crate::{Bundler, Dim, Distance, Error, Hypervector, ItemMemory, Selection};

/// A set of random hypervectors, as their sum `mu`. It holds `x` if `<mu, x> > D / 2`.
///
/// As in a counting Bloom filter, answers can be wrong ([`Set::error_rate`]), and a vector that is
/// inserted twice has to be removed twice.
///
/// ```
/// use kenyon_golden::structures::Set;
/// use kenyon_golden::{Dim, Generator, ItemMemory};
///
/// let symbols = ItemMemory::random(Dim::new(1024)?, 100, &mut Generator::new(1));
/// let mut set = Set::new(symbols.dim());
/// for member in [3, 14, 15] {
///     set.insert(&symbols[member])?;
/// }
/// assert!(set.contains(&symbols[14])?);
/// assert_eq!(set.members(&symbols)?, [3, 14, 15]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Set {
    sum: Bundler,
    len: usize,
}

impl Set {
    /// The empty set.
    pub fn new(dim: Dim) -> Self {
        Self {
            sum: Bundler::new(dim),
            len: 0,
        }
    }

    /// The number of insertions, less the removals.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the set has no member.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds `member`.
    ///
    /// # Errors
    /// If it has another dimension.
    pub fn insert(&mut self, member: &Hypervector) -> Result<(), Error> {
        Error::check_dim(self.sum.dim(), member.dim())?;
        self.sum.add(member);
        self.len += 1;
        Ok(())
    }

    /// Takes `member` out if the set contains it, and says whether it did.
    ///
    /// # Errors
    /// If it has another dimension.
    pub fn remove(&mut self, member: &Hypervector) -> Result<bool, Error> {
        let present = self.contains(member)?;
        if present {
            self.sum.add_weighted(member, -1);
            self.len -= 1;
        }
        Ok(present)
    }

    /// Whether `vector` passes the threshold.
    ///
    /// # Errors
    /// If it has another dimension.
    pub fn contains(&self, vector: &Hypervector) -> Result<bool, Error> {
        Error::check_dim(self.sum.dim(), vector.dim())?;
        Ok(!self.is_empty() && 2 * self.sum.dot(vector) > vector.dim().get() as i64)
    }

    /// The symbols that the set contains, in rising order.
    ///
    /// # Errors
    /// If they have another dimension.
    pub fn members(&self, symbols: &ItemMemory) -> Result<Vec<usize>, Error> {
        Error::check_dim(self.sum.dim(), symbols.dim())?;
        let mut members = Vec::new();
        for (symbol, vector) in symbols.iter().enumerate() {
            if self.contains(vector)? {
                members.push(symbol);
            }
        }
        Ok(members)
    }

    /// The chance that a set of `len` members holds a stranger: `Q(sqrt(D / len) / 2)`, where `Q` is
    /// the normal tail. The chance of missing a member is that of a set with one member fewer.
    pub fn error_rate(dim: Dim, len: usize) -> f64 {
        normal_tail(libm::sqrt(dim.get() as f64 / len as f64) / 2.0)
    }

    /// The set at one bit for each component, with `ties` where the sum is zero.
    ///
    /// # Errors
    /// If `ties` has another dimension.
    pub fn to_binary(&self, ties: &Hypervector) -> Result<BinarySet, Error> {
        Error::check_dim(self.sum.dim(), ties.dim())?;
        let halfway = ties.dim().get() as f64 * (2.0 - member_correlation(self.len)) / 4.0;
        let threshold = if self.is_empty() { 0 } else { halfway as u32 };
        Ok(BinarySet {
            vector: self.sum.majority(ties),
            threshold: Distance::new(threshold),
        })
    }
}

/// A set as the sign of its sum: a query for a threshold search, in software or on the engine.
///
/// For the same error rate it needs about `pi / 2` times the dimension of a [`Set`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BinarySet {
    /// The majority of the members.
    pub vector: Hypervector,
    /// Halfway between the mean distances of a member and of a stranger.
    pub threshold: Distance,
}

impl BinarySet {
    /// Whether `vector` is within the threshold.
    ///
    /// # Errors
    /// If it has another dimension.
    pub fn contains(&self, vector: &Hypervector) -> Result<bool, Error> {
        Error::check_dim(self.vector.dim(), vector.dim())?;
        Ok(self.vector.distance(vector) <= self.threshold)
    }

    /// The symbols that the set contains, in rising order.
    ///
    /// # Errors
    /// If they have another dimension.
    pub fn members(&self, symbols: &ItemMemory) -> Result<Vec<usize>, Error> {
        let matches = symbols.search(&self.vector, Selection::within(self.threshold))?;
        let mut members: Vec<_> = matches.iter().map(|found| found.item).collect();
        members.sort_unstable();
        Ok(members)
    }

    /// The chance of either error with `len` members: `Q(r sqrt(D) / 2)`, where `r` is a member's
    /// correlation with the majority, about `sqrt(2 / (pi len))`.
    pub fn error_rate(dim: Dim, len: usize) -> f64 {
        normal_tail(member_correlation(len) * libm::sqrt(dim.get() as f64) / 2.0)
    }
}

/// The chance that the other members' votes cancel: `C(2n, n) / 4^n` with `n = len / 2`.
fn member_correlation(len: usize) -> f64 {
    (1..=len / 2).map(|pair| 1.0 - 0.5 / pair as f64).product()
}

fn normal_tail(deviations: f64) -> f64 {
    libm::erfc(deviations / std::f64::consts::SQRT_2) / 2.0
}
