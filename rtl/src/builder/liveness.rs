//! Which bits matter, so that a description need not know which of its parts a shape leaves idle.

use super::Bits;
use super::module::{Direction, Driver, Module, NodeId, Op};

impl Module {
    /// For each net, the bits that an output, an instance or a memory depends on.
    pub(super) fn bits_read(&self) -> Vec<Bits> {
        let mut read: Vec<_> = self
            .nets
            .iter()
            .map(|net| Bits::repeat(false, net.width))
            .collect();
        let mut pending = Vec::new();
        for port in self
            .ports()
            .filter(|port| port.direction == Direction::Output)
        {
            let net = self.net_ids[&port.name];
            read[net].fill(true);
            pending.extend(self.nets[net].driver.operands());
        }
        for child in &self.children {
            let pins = self.library[child.module].ports.iter().zip(&child.pins);
            let inputs = pins.filter(|(port, _)| port.direction == Direction::Input);
            pending.extend(inputs.filter_map(|(_, pin)| *pin));
        }
        for write in self.arrays.iter().filter_map(|array| array.write.as_ref()) {
            pending.extend([write.enable, write.address, write.data]);
        }

        let mut seen = vec![false; self.nodes.len()];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut seen[id], true) {
                continue;
            }
            let mut mark = |net: usize, low: usize| {
                if read[net].not_any() {
                    pending.extend(self.nets[net].driver.operands());
                }
                read[net][low..][..self.nodes[id].width].fill(true);
            };
            match self.nodes[id].op {
                Op::Constant(_) => {}
                Op::Net(net) => mark(net, 0),
                Op::Slice(net, low) => mark(net, low),
                Op::Unary(_, a) | Op::Spread(a) => pending.push(a),
                Op::Binary(_, a, b) => pending.extend([a, b]),
                Op::Select(condition, a, b) => pending.extend([condition, a, b]),
                Op::Join(ref parts) => pending.extend(parts),
            }
        }
        read
    }
}

impl Driver {
    fn operands(&self) -> Vec<NodeId> {
        match self {
            Self::Input | Self::Child => Vec::new(),
            Self::Wire(value) => Vec::from_iter(*value),
            Self::Register { updates, .. } => updates.iter().flat_map(|&(c, v)| [c, v]).collect(),
            Self::Read { address, .. } => vec![*address],
        }
    }
}
