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

/// A stretch of cycles of a fixed length.
#[derive(Clone, Copy)]
pub struct Run<'m> {
    /// High throughout.
    pub active: Signal<'m>,
    /// Counts its cycles from 0.
    pub index: Signal<'m>,
    /// High in its last cycle.
    pub end: Signal<'m>,
}

impl Builder {
    /// A flag that is high from the cycle after `start` through the cycle of `end`.
    pub fn between<'m>(&'m self, name: &str, start: Signal<'m>, end: Signal<'m>) -> Signal<'m> {
        let flag = self.flag(name);
        flag.set(start | (flag & !end));
        flag
    }

    /// The `length` cycles that follow `start`.
    pub fn run<'m>(&'m self, name: &str, length: usize, start: Signal<'m>) -> Run<'m> {
        let end = self.wire(&format!("{name}_end"), 1);
        let active = self.between(name, start, end);
        let counter = self.counter(&format!("{name}_index"), length, active);
        end.drive(active & counter.last);
        Run {
            active,
            index: counter.value,
            end,
        }
    }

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
