//! The wrapping counter that sequencers are made of.

use super::{Builder, Signal, index_bits};

/// Counts from 0 to its length less one, and round again.
#[derive(Clone, Copy)]
pub struct Counter<'m> {
    /// The count.
    pub value: Signal<'m>,
    /// High at the last count. It comes from a register, so it can steer wide logic.
    pub last: Signal<'m>,
    length: usize,
}

impl Builder {
    /// A counter that advances when `step` is high, and is 0 after reset.
    pub fn counter<'m>(&'m self, name: &str, length: usize, step: Signal<'m>) -> Counter<'m> {
        let value = self.reset_register(name, index_bits(length), 0);
        let mut last = self.ones(1);
        if length > 1 {
            last = self.flag(&format!("{name}_last"));
            last.set_if(step, value.equals(length - 2));
            value.set_if(step, value + 1);
            if !length.is_power_of_two() {
                value.set_if(step & last, 0);
            }
        }
        Counter {
            value,
            last,
            length,
        }
    }
}

impl<'m> Counter<'m> {
    /// Returns to 0 when `condition` is high, whatever `step` says.
    pub fn restart_if(self, condition: Signal<'m>) -> Self {
        if self.length > 1 {
            self.value.set_if(condition, 0);
            self.last.set_if(condition, 0);
        }
        self
    }
}
