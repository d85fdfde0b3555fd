//! Which bits matter, so that a description need not know which of its parts a shape leaves idle.

use super::Bits;
use super::module::{Direction, Driver, Module, NodeId, Op};

impl Module {
    /// For each net, the bits that an output, an instance or a memory depends on.
    pub(super) fn bits_read(&self) -> Vec<Bits> {
        self.trace_back().0
    }

    /// For each expression that one of those depends on, the name of something that it is part of.
    pub(super) fn live_nodes(&self) -> Vec<Option<&str>> {
        self.trace_back().1
    }

    fn trace_back(&self) -> (Vec<Bits>, Vec<Option<&str>>) {
        let mut read = Vec::from_iter(self.nets.iter().map(|net| Bits::repeat(false, net.width)));
        let mut pending = Vec::new();
        let operands = |net: usize| part_of(&self.nets[net].name, self.nets[net].driver.operands());
        for port in self
            .ports()
            .filter(|port| port.direction == Direction::Output)
        {
            let net = self.net_ids[&port.name];
            read[net].fill(true);
            pending.extend(operands(net));
        }
        for child in &self.children {
            let pins = self.library[child.module].ports.iter().zip(&child.pins);
            let inputs = pins.filter(|(port, _)| port.direction == Direction::Input);
            pending.extend(part_of(&child.name, inputs.filter_map(|(_, pin)| *pin)));
        }
        for array in &self.arrays {
            let writes = array
                .write
                .iter()
                .flat_map(|write| [write.enable, write.address, write.data]);
            pending.extend(part_of(&array.name, writes));
        }

        let mut users = vec![None; self.nodes.len()];
        while let Some((id, user)) = pending.pop() {
            if users[id].is_some() {
                continue;
            }
            users[id] = Some(user);
            let mut mark = |net: usize, low: usize| {
                if read[net].not_any() {
                    pending.extend(operands(net));
                }
                read[net][low..][..self.nodes[id].width].fill(true);
            };
            match self.nodes[id].op {
                Op::Constant(_) => {}
                Op::Net(net) => mark(net, 0),
                Op::Slice(net, low) => mark(net, low),
                Op::Unary(_, a) | Op::Spread(a) => pending.push((a, user)),
                Op::Binary(_, a, b) => pending.extend(part_of(user, [a, b])),
                Op::Select(condition, a, b) => pending.extend(part_of(user, [condition, a, b])),
                Op::Join(ref parts) => pending.extend(part_of(user, parts.iter().copied())),
            }
        }
        (read, users)
    }
}

fn part_of(
    user: &str,
    nodes: impl IntoIterator<Item = NodeId>,
) -> impl Iterator<Item = (NodeId, &str)> {
    nodes.into_iter().map(move |node| (node, user))
}

impl Driver {
    fn operands(&self) -> Vec<NodeId> {
        match self {
            Self::Input | Self::Child => Vec::new(),
            Self::Wire(value) => Vec::from_iter(*value),
            Self::Register { reset, updates } => updates
                .iter()
                .flat_map(|&(c, v)| [c, v])
                .chain(*reset)
                .collect(),
            Self::Read { address, .. } => vec![*address],
        }
    }
}
