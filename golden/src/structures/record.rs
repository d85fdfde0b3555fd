//! Nested records: each filler bound to the roles on the path to it.

use std::collections::BTreeMap;

use super::residue::{MAX_PASSES, Residue, Slot, lookup, read};
use crate::{Bundler, Error, Generator, Hypervector, ItemMemory};

/// The greatest chance that [`RecordCode::get`] finds a filler where there is none.
const FALSE_FILLER: f64 = 1e-6;

/// The seed of the vector that marks a nested record: "nested" in ASCII.
const MARKER_SEED: u64 = 0x6e65_7374_6564;

/// A value for each of some roles.
pub type Record = BTreeMap<usize, Value>;

/// What a role holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A filler, by its index.
    Filler(usize),
    /// A record within the record.
    Record(Record),
}

/// Encodes a record as `sum(role * value)`, where a value is a filler or such a sum, and decodes it.
///
/// Binding commutes and is its own inverse, so a role at depth `n` (from 1) is rotated by `n`. That
/// tells a father's mother from a mother's father, and lets a role recur. A nested record also adds
/// a fixed marker, so decoding needs no schema.
///
/// ```
/// use kenyon_golden::structures::{Record, RecordCode, Value};
/// use kenyon_golden::{Dim, Generator, ItemMemory};
///
/// let (dim, mut generator) = (Dim::new(1024)?, Generator::new(1));
/// let roles = ItemMemory::random(dim, 10, &mut generator);
/// let code = RecordCode::new(roles, ItemMemory::random(dim, 100, &mut generator))?;
///
/// let ([ada, city, sign], [london, archer]) = ([0, 1, 2], [40, 41]);
/// let facts = Record::from([(city, Value::Filler(london)), (sign, Value::Filler(archer))]);
/// let people = Record::from([(ada, Value::Record(facts))]);
/// let sum = code.encode(&people)?;
/// assert_eq!(code.get(&sum, &[ada, city])?, Some(london));
/// assert_eq!(code.get(&sum, &[city, ada])?, None);
/// assert_eq!(code.decode(&sum)?, people);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RecordCode {
    roles: ItemMemory,
    /// The fillers, then the marker.
    symbols: ItemMemory,
}

/// The symbol at the end of each path of roles.
type Terms = BTreeMap<Vec<usize>, usize>;

impl RecordCode {
    /// The most roles on a path.
    pub const MAX_DEPTH: usize = 64;

    /// A code over `roles` and `fillers`, which may be the same vectors.
    ///
    /// # Errors
    /// If their dimensions differ.
    pub fn new(roles: ItemMemory, fillers: ItemMemory) -> Result<Self, Error> {
        let mut symbols = fillers;
        symbols.push(Hypervector::random(
            roles.dim(),
            &mut Generator::new(MARKER_SEED),
        ))?;
        Ok(Self { roles, symbols })
    }

    /// The sum that stands for `record`.
    ///
    /// # Errors
    /// If a role or filler does not exist, or the nesting is deeper than [`Self::MAX_DEPTH`].
    pub fn encode(&self, record: &Record) -> Result<Bundler, Error> {
        let fillers = &self.symbols.iter().as_slice()[..self.marker()];
        let mut sum = Bundler::new(self.roles.dim());
        let mut records = vec![(Vec::new(), record)];
        while let Some((parent, record)) = records.pop() {
            for (&role, value) in record {
                let path = [&parent[..], &[role]].concat();
                let key = self.key(&path)?;
                match value {
                    Value::Filler(filler) => sum.add(&key.place(lookup(fillers, *filler)?)),
                    Value::Record(inner) => {
                        sum.add(&key.place(&self.symbols[self.marker()]));
                        records.push((path, inner));
                    }
                }
            }
        }
        Ok(sum)
    }

    /// The filler at the end of `path`, by one look, if one stands out from chance. `sum` may be
    /// noisy, or cut to its sign.
    ///
    /// # Errors
    /// If `sum` has another dimension, a role does not exist, or the path is empty or too long.
    pub fn get(&self, sum: &Bundler, path: &[usize]) -> Result<Option<usize>, Error> {
        let (symbol, dot) = read(sum, &self.key(path)?, &self.symbols)?;
        // Hoeffding's bound on the greatest dot product of `sum` with unrelated vectors.
        let energy: f64 = sum
            .counters()
            .iter()
            .map(|&counter| f64::from(counter) * f64::from(counter))
            .sum();
        let chance = libm::sqrt(2.0 * energy * libm::log(self.symbols.len() as f64 / FALSE_FILLER));
        Ok((dot as f64 > chance && symbol != self.marker()).then_some(symbol))
    }

    /// The record whose encoding is exactly `sum`. Explaining away lets it decode records too large
    /// for [`get`](Self::get).
    ///
    /// # Errors
    /// [`Error::Undecodable`] if it finds none. Also if `sum` has another dimension.
    pub fn decode(&self, sum: &Bundler) -> Result<Record, Error> {
        let mut residue = Residue::new(sum, &self.symbols)?;
        let mut terms = Terms::new();
        for _ in 0..MAX_PASSES {
            let revised = self.revise(terms.clone(), &mut residue)?;
            if residue.is_zero() {
                return Ok(self.nest(&revised, &[]));
            }
            if revised == terms {
                break;
            }
            terms = revised;
        }
        Err(Error::Undecodable)
    }

    /// Looks anew at every role of every record, from the outermost in.
    fn revise(&self, mut believed: Terms, residue: &mut Residue<'_>) -> Result<Terms, Error> {
        let mut terms = Terms::new();
        let mut records = vec![Vec::new()];
        while let Some(parent) = records.pop() {
            for role in 0..self.roles.len() {
                let path = [&parent[..], &[role]].concat();
                let key = self.key(&path)?;
                if let Some(symbol) = believed.remove(&path) {
                    residue.retract(&key, symbol);
                }
                let Some(symbol) = residue.explain(&key)? else {
                    continue;
                };
                if symbol == self.marker() && path.len() < Self::MAX_DEPTH {
                    records.push(path.clone());
                }
                terms.insert(path, symbol);
            }
            // Far beyond capacity, noise passes for ever more nested records.
            if terms.len() > self.roles.dim().get() {
                return Err(Error::Undecodable);
            }
        }
        // What is left lay in records that have turned out to be noise.
        for (path, symbol) in believed {
            residue.retract(&self.key(&path)?, symbol);
        }
        Ok(terms)
    }

    /// The record at `parent`.
    fn nest(&self, terms: &Terms, parent: &[usize]) -> Record {
        let field = |role| {
            let path = [parent, &[role]].concat();
            let value = match *terms.get(&path)? {
                symbol if symbol == self.marker() => Value::Record(self.nest(terms, &path)),
                filler => Value::Filler(filler),
            };
            Some((role, value))
        };
        (0..self.roles.len()).filter_map(field).collect()
    }

    fn key(&self, path: &[usize]) -> Result<Key, Error> {
        Error::check_range("a record's depth", path.len(), 1..=Self::MAX_DEPTH)?;
        let mut key = Hypervector::zeros(self.roles.dim());
        for (depth, &role) in (1..).zip(path) {
            key ^= &lookup(self.roles.iter().as_slice(), role)?.permute(depth);
        }
        Ok(Key(key))
    }

    fn marker(&self) -> usize {
        self.symbols.len() - 1
    }
}

/// The product of a path's roles.
struct Key(Hypervector);

impl Slot for Key {
    fn place(&self, symbol: &Hypervector) -> Hypervector {
        symbol.bind(&self.0)
    }

    fn extract(&self, term: &Hypervector) -> Hypervector {
        term.bind(&self.0)
    }
}
