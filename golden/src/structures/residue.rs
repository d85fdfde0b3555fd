//! Decoding by explaining away: each term that is found leaves the sum, and with it its noise.

use crate::{Bundler, Error, Hypervector, ItemMemory, Selection};

/// How many symbols near the sign of a sum are then scored against the sum itself.
const SHORTLIST: usize = 4;

/// A decoder that has not explained its sum after this many passes is beyond capacity.
pub(super) const MAX_PASSES: usize = 32;

/// Where a structure puts a symbol: an invertible map of its vector.
pub(super) trait Slot {
    fn place(&self, symbol: &Hypervector) -> Hypervector;
    fn extract(&self, term: &Hypervector) -> Hypervector;
}

/// The symbol that `sum` most likely holds in `slot`, and the dot product that says so.
pub(super) fn read(
    sum: &Bundler,
    slot: &impl Slot,
    symbols: &ItemMemory,
) -> Result<(usize, i64), Error> {
    Error::check_dim(symbols.dim(), sum.dim())?;
    read_with_sign(sum, &sign_of(sum), slot, symbols)
}

fn sign_of(sum: &Bundler) -> Hypervector {
    sum.majority(&Hypervector::zeros(sum.dim()))
}

fn read_with_sign(
    sum: &Bundler,
    sign: &Hypervector,
    slot: &impl Slot,
    symbols: &ItemMemory,
) -> Result<(usize, i64), Error> {
    let shortlist = symbols.search(&slot.extract(sign), Selection::top(SHORTLIST))?;
    let scored = shortlist
        .iter()
        .map(|found| (found.item, sum.dot(&slot.place(&symbols[found.item]))));
    scored
        .min_by_key(|&(symbol, dot)| (-dot, symbol))
        .ok_or(Error::NoSuchItem { index: 0, len: 0 })
}

/// A sum, less the terms that a decoder believes it holds.
pub(super) struct Residue<'a> {
    rest: Bundler,
    /// The sign of `rest`, kept until that changes, as most slots of a record are empty.
    sign: Option<Hypervector>,
    symbols: &'a ItemMemory,
}

impl<'a> Residue<'a> {
    pub fn new(sum: &Bundler, symbols: &'a ItemMemory) -> Result<Self, Error> {
        Error::check_dim(symbols.dim(), sum.dim())?;
        Ok(Self {
            rest: sum.clone(),
            sign: None,
            symbols,
        })
    }

    /// Gives up the belief that `slot` holds `symbol`.
    pub fn retract(&mut self, slot: &impl Slot, symbol: usize) {
        self.sign = None;
        self.rest.add(&slot.place(&self.symbols[symbol]));
    }

    /// Takes the best symbol out of `slot`, if that makes the residue shorter.
    pub fn explain(&mut self, slot: &impl Slot) -> Result<Option<usize>, Error> {
        let sign = self.sign.get_or_insert_with(|| sign_of(&self.rest));
        let (symbol, dot) = read_with_sign(&self.rest, sign, slot, self.symbols)?;
        if 2 * dot <= self.rest.dim().get() as i64 {
            return Ok(None);
        }
        self.sign = None;
        self.rest
            .add_weighted(&slot.place(&self.symbols[symbol]), -1);
        Ok(Some(symbol))
    }

    /// Whether the terms taken out add up to the sum exactly.
    pub fn is_zero(&self) -> bool {
        self.rest.counters().iter().all(|&counter| counter == 0)
    }
}

/// The vector of `symbol`.
pub(super) fn lookup(symbols: &[Hypervector], symbol: usize) -> Result<&Hypervector, Error> {
    symbols.get(symbol).ok_or(Error::NoSuchItem {
        index: symbol,
        len: symbols.len(),
    })
}
