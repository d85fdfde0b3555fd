//! Signals: naming them, storing them and taking them apart.

use std::ops::Range;

use super::module::{Driver, NodeId, Op};
use super::{Bits, Builder};

/// An unsigned value in a module under construction.
///
/// `!`, `&`, `|`, `^`, `+` and `-` keep the width, so sums wrap.
#[derive(Clone, Copy)]
pub struct Signal<'m> {
    pub(super) builder: &'m Builder,
    pub(super) id: NodeId,
}

/// A signal, or a number that takes the width of the signal it meets.
pub trait Operand<'m> {
    /// This operand as a signal as wide as `other`.
    fn beside(self, other: Signal<'m>) -> Signal<'m>;
}

impl<'m> Operand<'m> for Signal<'m> {
    #[track_caller]
    fn beside(self, other: Signal<'m>) -> Signal<'m> {
        assert!(
            std::ptr::eq(self.builder, other.builder),
            "signals of two modules meet"
        );
        self.of_width(other.width())
    }
}

impl<'m> Operand<'m> for usize {
    #[track_caller]
    fn beside(self, other: Signal<'m>) -> Signal<'m> {
        match other.width() {
            0 => other,
            width => other.builder.constant(width, self),
        }
    }
}

impl<'m> Signal<'m> {
    /// The width in bits.
    pub fn width(self) -> usize {
        self.builder.module.borrow().nodes[self.id].width
    }

    /// The same value under a name, as Verilog and waveforms will show it.
    pub fn named(self, name: &str) -> Self {
        if self.as_constant().is_some() {
            return self;
        }
        self.builder
            .net(name, self.width(), Driver::Wire(Some(self.id)))
    }

    /// Gives a [wire](Builder::wire) its value.
    #[track_caller]
    pub fn drive(self, value: impl Operand<'m>) {
        let value = value.beside(self);
        self.edit(|driver| match driver {
            Driver::Wire(slot @ None) => *slot = Some(value.id),
            _ => panic!("only a wire can be driven, and only once"),
        });
    }

    /// Gives a [register](Builder::register) its value at every clock edge, unless a later
    /// [`set_if`](Self::set_if) applies.
    #[track_caller]
    pub fn set(self, value: impl Operand<'m>) {
        self.set_if(self.builder.ones(1), value);
    }

    /// Gives a register a value at the edges where `condition` is high. The last call wins.
    #[track_caller]
    pub fn set_if(self, condition: Self, value: impl Operand<'m>) {
        let update = (condition.of_width(1).id, value.beside(self).id);
        let (always, never) = (condition.is_all(true), condition.is_all(false));
        self.edit(|driver| match driver {
            Driver::Register { updates, .. } if always => *updates = vec![update],
            Driver::Register { updates, .. } if never && !updates.is_empty() => {}
            Driver::Register { updates, .. } => updates.push(update),
            _ => panic!("only a register can be set"),
        });
    }

    /// The value that this had at the last edge where `enable` was high.
    pub fn held(self, name: &str, enable: Self) -> Self {
        if self.as_constant().is_some() {
            return self;
        }
        let register = self.builder.register(name, self.width());
        register.set_if(enable, self);
        register
    }

    /// The value one cycle ago.
    pub fn registered(self, name: &str) -> Self {
        self.held(name, self.builder.ones(1))
    }

    /// The value `cycles` ago, named `name_3` if that is three.
    pub fn delayed(self, name: &str, cycles: usize) -> Self {
        if self.as_constant().is_some() {
            return self;
        }
        self.shifted_through(name, cycles, |name, width| {
            self.builder.register(name, width)
        })
    }

    /// Like [`delayed`](Self::delayed), but reset empties the line: for pulses and valid bits.
    pub fn echoed(self, name: &str, cycles: usize) -> Self {
        self.shifted_through(name, cycles, |name, width| {
            self.builder.reset_register(name, width, 0)
        })
    }

    /// Some of the bits.
    #[track_caller]
    pub fn bits(self, range: Range<usize>) -> Self {
        let (m, width) = (self.builder, self.width());
        assert!(
            range.start <= range.end && range.end <= width,
            "bits {range:?} of {width}"
        );
        if range.len() == width {
            return self;
        }
        let op = m.module.borrow().nodes[self.id].op.clone();
        match op {
            _ if range.is_empty() => m.constant(0, 0),
            Op::Constant(bits) => m.literal(bits[range].to_bitvec()),
            Op::Net(net) => m.node(range.len(), Op::Slice(net, range.start)),
            Op::Slice(net, low) => m.node(range.len(), Op::Slice(net, low + range.start)),
            _ => panic!("Verilog slices only what has a name: call `named` first"),
        }
    }

    /// One bit.
    #[track_caller]
    pub fn bit(self, index: usize) -> Self {
        self.bits(index..index + 1)
    }

    /// The highest bit: the sign, in two's complement.
    #[track_caller]
    pub fn top_bit(self) -> Self {
        self.bit(self.width() - 1)
    }

    /// The bits from `low` up: a shift to the right.
    #[track_caller]
    pub fn above(self, low: usize) -> Self {
        self.bits(low.min(self.width())..self.width())
    }

    /// The `index`th of the fields of `width` bits that lie side by side.
    #[track_caller]
    pub fn field(self, index: usize, width: usize) -> Self {
        self.bits(index * width..(index + 1) * width)
    }

    /// The value cut, or extended with zeros, to `width` bits.
    #[track_caller]
    pub fn resized(self, width: usize) -> Self {
        match width.checked_sub(self.width()) {
            Some(extra) => self.builder.join([self, self.builder.constant(extra, 0)]),
            None => self.bits(0..width),
        }
    }

    /// The value times 2 to the `places`, and that much wider.
    pub fn shifted_up(self, places: usize) -> Self {
        self.builder.join([self.builder.constant(places, 0), self])
    }

    /// The value cut, or extended with its sign, to `width` bits.
    #[track_caller]
    pub fn signed_resized(self, width: usize) -> Self {
        let extension = self.top_bit().spread(width.saturating_sub(self.width()));
        self.builder
            .join([self.resized(width.min(self.width())), extension])
    }

    /// The bits moved up by `places`, with the highest coming round to the bottom.
    #[track_caller]
    pub fn rotated_up(self, places: usize) -> Self {
        let kept = self.width() - places;
        self.builder.join([self.above(kept), self.resized(kept)])
    }

    /// `width` copies of this one bit.
    #[track_caller]
    pub fn spread(self, width: usize) -> Self {
        match self.of_width(1).as_constant() {
            Some(bit) => self.builder.literal(Bits::repeat(bit[0], width)),
            None if width == 1 => self,
            None => self.builder.node(width, Op::Spread(self.id)),
        }
    }

    fn shifted_through(
        self,
        name: &str,
        cycles: usize,
        register: impl Fn(&str, usize) -> Self,
    ) -> Self {
        if cycles == 0 {
            return self;
        }
        let (width, oldest) = (self.width(), format!("{name}_{cycles}"));
        let history = format!("{name}_history");
        let line = register(if cycles == 1 { &oldest } else { &history }, cycles * width);
        line.set(
            self.builder
                .join([self, line.resized((cycles - 1) * width)]),
        );
        if cycles == 1 {
            line
        } else {
            line.field(cycles - 1, width).named(&oldest)
        }
    }

    #[track_caller]
    pub(super) fn of_width(self, width: usize) -> Self {
        assert_eq!(self.width(), width, "widths differ");
        self
    }

    pub(super) fn as_constant(self) -> Option<Bits> {
        match &self.builder.module.borrow().nodes[self.id].op {
            Op::Constant(bits) => Some(bits.clone()),
            _ => None,
        }
    }

    /// Whether this is a constant with every bit equal to `bit`.
    pub(super) fn is_all(self, bit: bool) -> bool {
        self.as_constant()
            .is_some_and(|bits| bits.iter().all(|b| b == bit))
    }

    #[track_caller]
    fn edit(self, change: impl FnOnce(&mut Driver)) {
        let module = &mut *self.builder.module.borrow_mut();
        match module.nodes[self.id].op {
            Op::Net(net) => change(&mut module.nets[net].driver),
            _ => assert_eq!(
                module.nodes[self.id].width, 0,
                "an expression cannot be assigned"
            ),
        }
    }
}
