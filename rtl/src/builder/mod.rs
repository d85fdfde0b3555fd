//! A small hardware description language whose widths are set, and checked, at run time.
//!
//! Operands must have equal widths, and nothing is extended or cut unless asked for. A signal
//! may be zero bits wide, which lets one description cover the case of a single row or lane.
//! Every register runs on `clk`, and those with a reset value obey the synchronous `rst`.
//!
//! A wrong width or an undriven signal is a bug in the describing code, and panics there.
//!
//! ```
//! use kenyon_rtl::builder::Builder;
//!
//! let m = Builder::new("tally", "Counts the cycles in which `step` is high.");
//! let step = m.input("step", 1);
//! let total = m.reset_register("total", 8, 0);
//! total.set_if(step, total + 1);
//! m.output("total", total);
//!
//! let files = m.finish().files("my");
//! assert_eq!(files[0].name, "my_tally.v");
//! assert!(files[0].text.contains("else if (step) total <= total + 8'd1;"));
//! ```

mod counter;
mod influence;
mod instance;
mod liveness;
mod memory;
mod module;
mod mutation;
mod operators;
mod signal;
mod verilog;

use std::cell::RefCell;

use bitvec::prelude::*;

pub use counter::{Counter, Run};
pub use instance::Instance;
pub use memory::Memory;
pub use module::{Direction, MemoryShape, Module, Port};
pub use mutation::{Change, MUTANT_BITS, MUTANT_PORT, Mutation};
pub use signal::{Operand, Signal};
pub use verilog::SourceFile;

use module::{Driver, Net, Node, Op};

/// A string of bits, least significant first.
pub type Bits = BitVec<u8, Lsb0>;

/// The width that holds every value from 0 to `max`.
pub fn bits_for(max: usize) -> usize {
    (usize::BITS - max.leading_zeros()) as usize
}

/// The width that tells `count` things apart: zero for a single one.
pub fn index_bits(count: usize) -> usize {
    bits_for(count - 1)
}

/// `value` as `width` bits.
///
/// # Panics
/// If it needs more.
#[track_caller]
pub fn bits_of(width: usize, value: usize) -> Bits {
    assert!(bits_for(value) <= width, "{value} overflows {width} bits");
    let mut bits = Bits::from_slice(&value.to_le_bytes());
    bits.resize(width, false);
    bits
}

/// A module under construction.
pub struct Builder {
    module: RefCell<Module>,
}

impl Builder {
    /// Starts a module. `about` becomes its header comment: purpose, ports and latency.
    pub fn new(name: &str, about: &str) -> Self {
        Self {
            module: RefCell::new(Module::empty(name, about)),
        }
    }

    /// The finished module.
    ///
    /// # Panics
    /// If a wire, a register or an instance's input has nothing driving it.
    pub fn finish(self) -> Module {
        let module = self.module.into_inner();
        module.assert_driven();
        module
    }

    /// An input port.
    pub fn input(&self, name: &str, width: usize) -> Signal<'_> {
        self.add_port(name, Direction::Input, width);
        self.net(name, width, Driver::Input)
    }

    /// An output port that carries `signal`.
    pub fn output<'m>(&'m self, name: &str, signal: Signal<'m>) {
        self.add_port(name, Direction::Output, signal.width());
        if self.module.borrow().name_of(signal.id) != Some(name) {
            self.wire(name, signal.width()).drive(signal);
        }
    }

    /// A wire that is used before [`Signal::drive`] gives it a value.
    pub fn wire(&self, name: &str, width: usize) -> Signal<'_> {
        self.net(name, width, Driver::Wire(None))
    }

    /// A register that starts with any value. See [`Signal::set`].
    pub fn register(&self, name: &str, width: usize) -> Signal<'_> {
        self.net(name, width, Driver::register(None))
    }

    /// A register that takes `value` on reset.
    pub fn reset_register(&self, name: &str, width: usize, value: usize) -> Signal<'_> {
        let value = self.constant(width, value);
        self.net(name, width, Driver::register(Some(value.id)))
    }

    /// A one-bit register that is low after reset.
    pub fn flag(&self, name: &str) -> Signal<'_> {
        self.reset_register(name, 1, 0)
    }

    /// The constant `value`.
    ///
    /// # Panics
    /// If it needs more than `width` bits.
    #[track_caller]
    pub fn constant(&self, width: usize, value: usize) -> Signal<'_> {
        self.literal(bits_of(width, value))
    }

    /// `width` one bits.
    pub fn ones(&self, width: usize) -> Signal<'_> {
        self.literal(Bits::repeat(true, width))
    }

    /// A constant of any width.
    pub fn literal(&self, bits: Bits) -> Signal<'_> {
        self.node(bits.len(), Op::Constant(bits))
    }

    /// `parts` side by side, the first in the lowest bits.
    pub fn join<'m>(&'m self, parts: impl IntoIterator<Item = Signal<'m>>) -> Signal<'m> {
        let parts: Vec<_> = parts.into_iter().filter(|part| part.width() > 0).collect();
        if let [only] = parts[..] {
            return only;
        }
        let width = parts.iter().map(|part| part.width()).sum();
        self.node(width, Op::Join(parts.iter().map(|part| part.id).collect()))
    }

    fn add_port(&self, name: &str, direction: Direction, width: usize) {
        self.module.borrow_mut().ports.push(Port {
            name: name.to_owned(),
            direction,
            width,
        });
    }

    fn net(&self, name: &str, width: usize, driver: Driver) -> Signal<'_> {
        if width == 0 {
            return self.constant(0, 0);
        }
        let net = self.module.borrow_mut().add_net(Net {
            name: name.to_owned(),
            width,
            driver,
        });
        self.node(width, Op::Net(net))
    }

    fn node(&self, width: usize, op: Op) -> Signal<'_> {
        let op = if width == 0 {
            Op::Constant(Bits::new())
        } else {
            op
        };
        let nodes = &mut self.module.borrow_mut().nodes;
        nodes.push(Node { width, op });
        Signal {
            builder: self,
            id: nodes.len() - 1,
        }
    }
}
