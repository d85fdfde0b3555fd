//! Logic and arithmetic on signals. Trivial cases fold away, as linters object to them.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Sub};

use super::module::Op;
use super::{Operand, Signal, bits_for, index_bits};

impl<'m> Signal<'m> {
    /// High when the two are equal.
    #[track_caller]
    pub fn equals(self, other: impl Operand<'m>) -> Self {
        let other = other.beside(self);
        match (self.as_constant(), other.as_constant()) {
            (Some(a), Some(b)) => self.builder.constant(1, usize::from(a == b)),
            _ if self.width() == 1 && other.is_all(true) => self,
            _ if self.width() == 1 && other.is_all(false) => !self,
            _ => self.binary("==", other, 1),
        }
    }

    /// High when this is the smaller.
    #[track_caller]
    pub fn less_than(self, other: impl Operand<'m>) -> Self {
        let other = other.beside(self);
        match (self.as_constant(), other.as_constant()) {
            (Some(a), Some(b)) => {
                let less = a.iter().rev().lt(b.iter().rev());
                self.builder.constant(1, usize::from(less))
            }
            _ if other.is_all(false) || self.is_all(true) => self.builder.constant(1, 0),
            _ => self.binary("<", other, 1),
        }
    }

    /// High when this does not exceed `limit`, which may be wider than the signal.
    pub fn at_most(self, limit: usize) -> Self {
        if bits_for(limit + 1) > self.width() {
            return self.builder.ones(1);
        }
        self.less_than(limit + 1)
    }

    /// High when any bit is.
    pub fn any(self) -> Self {
        match self.as_constant() {
            Some(bits) => self.builder.constant(1, usize::from(bits.any())),
            None if self.width() == 1 => self,
            None => self.builder.node(1, Op::Unary("|", self.id)),
        }
    }

    /// `high` when this one bit is high, else `low`.
    #[track_caller]
    pub fn select(self, high: Self, low: impl Operand<'m>) -> Self {
        let low = low.beside(high);
        match self.of_width(1).as_constant() {
            Some(bit) if bit[0] => high,
            Some(_) => low,
            None if high.as_constant().is_some() && high.as_constant() == low.as_constant() => high,
            None => self
                .builder
                .node(high.width(), Op::Select(self.id, high.id, low.id)),
        }
    }

    /// The option that this signal is the index of. Past the last, it is one of them.
    #[track_caller]
    pub fn pick(self, options: impl IntoIterator<Item = Self>) -> Self {
        let mut options: Vec<_> = options.into_iter().collect();
        for level in 0..index_bits(options.len()) {
            let choose = |pair: &[Self]| match *pair {
                [low, high] => self.bit(level).select(high, low),
                _ => pair[0],
            };
            options = options.chunks(2).map(choose).collect();
        }
        options[0]
    }

    /// The entry of a table of numbers that this signal is the index of.
    pub fn look_up(self, width: usize, table: impl IntoIterator<Item = usize>) -> Self {
        self.pick(
            table
                .into_iter()
                .map(|entry| self.builder.constant(width, entry)),
        )
    }

    /// The whole product with a constant, by shifts and adds.
    pub fn times(self, factor: usize) -> Self {
        let width = self.width() + bits_for(factor);
        (0..bits_for(factor))
            .filter(|place| factor >> place & 1 == 1)
            .map(|place| self.shifted_up(place).resized(width))
            .fold(self.builder.constant(width, 0), Add::add)
    }

    fn binary(self, operator: &'static str, other: Self, width: usize) -> Self {
        self.builder
            .node(width, Op::Binary(operator, self.id, other.id))
    }

    /// A commutative operation, for which a constant of all `identity` bits changes nothing.
    fn combine(self, operator: &'static str, other: Self, identity: bool) -> Self {
        let absorbs = |a: Self| matches!(operator, "&" | "|") && a.is_all(!identity);
        if other.is_all(identity) || absorbs(self) {
            self
        } else if self.is_all(identity) || absorbs(other) {
            other
        } else {
            self.binary(operator, other, self.width())
        }
    }
}

impl Not for Signal<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match self.as_constant() {
            Some(bits) => self.builder.literal(!bits),
            None => self.builder.node(self.width(), Op::Unary("~", self.id)),
        }
    }
}

impl<'m, T: Operand<'m>> Sub<T> for Signal<'m> {
    type Output = Self;

    #[track_caller]
    fn sub(self, other: T) -> Self {
        self.binary("-", other.beside(self), self.width())
    }
}

macro_rules! commutative {
    ($name:ident, $method:ident, $operator:literal, identity: $identity:literal) => {
        impl<'m, T: Operand<'m>> $name<T> for Signal<'m> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: T) -> Self {
                self.combine($operator, other.beside(self), $identity)
            }
        }
    };
}

commutative!(Add, add, "+", identity: false);
commutative!(BitAnd, bitand, "&", identity: true);
commutative!(BitOr, bitor, "|", identity: false);
commutative!(BitXor, bitxor, "^", identity: false);
