//! The bits that have a path to an output of the top module. Synthesis removes all others.

use super::Bits;
use super::module::{Direction, Driver, Module, NodeId, Op};

/// Those bits, for one module and, in the order of its library, for all that it instantiates.
#[derive(Clone, PartialEq)]
pub(super) struct Influence {
    pub nodes: Vec<Bits>,
    pub library: Vec<Influence>,
    nets: Vec<Bits>,
    arrays: Vec<Bits>,
}

impl Influence {
    pub fn of(top: &Module) -> Self {
        let mut influence = Self::none(top);
        for port in top
            .ports()
            .filter(|port| port.direction == Direction::Output)
        {
            influence.nets[top.net_ids[&port.name]].fill(true);
        }
        loop {
            let before = influence.clone();
            influence.spread(top);
            if influence == before {
                return influence;
            }
        }
    }

    fn none(module: &Module) -> Self {
        let zeros = |width| Bits::repeat(false, width);
        Self {
            nodes: module.nodes.iter().map(|node| zeros(node.width)).collect(),
            library: module.library.iter().map(Self::none).collect(),
            nets: module.nets.iter().map(|net| zeros(net.width)).collect(),
            arrays: module
                .arrays
                .iter()
                .map(|array| zeros(array.width))
                .collect(),
        }
    }

    /// Follows every connection one step back.
    fn spread(&mut self, module: &Module) {
        for (net, bits) in module.nets.iter().zip(self.nets.clone()) {
            match &net.driver {
                Driver::Wire(value) => self.carry(&bits, *value, None),
                Driver::Register { reset, updates } => {
                    let values = updates.iter().map(|update| update.1).chain(*reset);
                    self.carry(&bits, values, updates.iter().map(|update| update.0));
                }
                Driver::Read { array, address } => {
                    self.arrays[*array] |= &bits;
                    self.carry(&bits, None, Some(*address));
                }
                Driver::Input | Driver::Child => {}
            }
        }
        for (array, bits) in module.arrays.iter().zip(self.arrays.clone()) {
            if let Some(write) = &array.write {
                self.carry(&bits, [write.data], [write.enable, write.address]);
            }
        }
        for child in &module.children {
            let (inner, known) = (
                &module.library[child.module],
                &mut self.library[child.module],
            );
            for (port, &pin) in inner
                .ports
                .iter()
                .zip(child.pins.iter().flatten())
                .filter(|(port, _)| port.width > 0)
            {
                let inside = &mut known.nets[inner.net_ids[&port.name]];
                match (port.direction, &module.nodes[pin].op) {
                    (Direction::Output, &Op::Net(net)) => *inside |= &self.nets[net],
                    _ => self.nodes[pin] |= &*inside,
                }
            }
        }
        for (known, inner) in self.library.iter_mut().zip(&module.library) {
            known.spread(inner);
        }
        // An expression comes after its operands.
        for id in (0..module.nodes.len()).rev() {
            self.spread_through(module, id);
        }
    }

    fn spread_through(&mut self, module: &Module, id: NodeId) {
        let mut bits = self.nodes[id].clone();
        match module.nodes[id].op {
            Op::Constant(_) => {}
            Op::Net(net) => self.nets[net] |= &bits,
            Op::Slice(net, low) => self.nets[net][low..][..bits.len()] |= &bits,
            Op::Unary("~", a) => self.carry(&bits, [a], None),
            Op::Unary(_, a) | Op::Spread(a) => self.carry(&bits, None, [a]),
            Op::Binary("&" | "|" | "^", a, b) => self.carry(&bits, [a, b], None),
            Op::Binary("+" | "-", a, b) => {
                let highest = bits.last_one().unwrap_or(0);
                bits[..highest].fill(true);
                self.carry(&bits, [a, b], None);
            }
            Op::Binary(_, a, b) => self.carry(&bits, None, [a, b]),
            Op::Select(condition, a, b) => self.carry(&bits, [a, b], [condition]),
            Op::Join(ref parts) => {
                let mut rest = &bits[..];
                for &part in parts {
                    let (own, higher) = rest.split_at(module.nodes[part].width);
                    self.nodes[part] |= own;
                    rest = higher;
                }
            }
        }
    }

    /// Where `bits` matter, so do the same bits of `values`, and all of `controls`.
    fn carry(
        &mut self,
        bits: &Bits,
        values: impl IntoIterator<Item = NodeId>,
        controls: impl IntoIterator<Item = NodeId>,
    ) {
        if bits.any() {
            values
                .into_iter()
                .for_each(|value| self.nodes[value] |= bits);
            controls
                .into_iter()
                .for_each(|control| self.nodes[control].fill(true));
        }
    }
}
