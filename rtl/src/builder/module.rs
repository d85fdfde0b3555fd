//! A described module, as plain data.

use std::collections::BTreeMap;

use super::Bits;

pub(super) type NodeId = usize;
pub(super) type NetId = usize;

/// A hardware module with everything that it instantiates.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub(super) name: String,
    pub(super) about: String,
    pub(super) ports: Vec<Port>,
    pub(super) nodes: Vec<Node>,
    pub(super) nets: Vec<Net>,
    pub(super) net_ids: BTreeMap<String, NetId>,
    pub(super) arrays: Vec<Array>,
    /// Each distinct module that `children` instantiate.
    pub(super) library: Vec<Module>,
    pub(super) children: Vec<Child>,
}

/// A port of a module, other than `clk` and `rst`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// Its name in Verilog.
    pub name: String,
    /// Which way it points.
    pub direction: Direction,
    /// Its width in bits.
    pub width: usize,
}

/// Which way a port points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Into the module.
    Input,
    /// Out of the module.
    Output,
}

/// The size of a memory, from which block RAM can be estimated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryShape {
    /// Its name in Verilog.
    pub name: String,
    /// Bits in a word.
    pub width: usize,
    /// Number of words.
    pub depth: usize,
    /// False for a read-only memory, which synthesis may turn into logic.
    pub writable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    pub width: usize,
    pub op: Op,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Op {
    Constant(Bits),
    Net(NetId),
    /// The node's width of bits of a net, from the given bit up.
    Slice(NetId, usize),
    /// A Verilog prefix operator.
    Unary(&'static str, NodeId),
    /// A Verilog infix operator.
    Binary(&'static str, NodeId, NodeId),
    Select(NodeId, NodeId, NodeId),
    Join(Vec<NodeId>),
    /// One bit, repeated to the node's width.
    Spread(NodeId),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Net {
    pub name: String,
    pub width: usize,
    pub driver: Driver,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Driver {
    Input,
    Wire(Option<NodeId>),
    Register {
        reset: Option<NodeId>,
        /// Conditions and values. The last that applies wins.
        updates: Vec<(NodeId, NodeId)>,
    },
    Read {
        array: usize,
        address: NodeId,
    },
    Child,
}

impl Driver {
    pub fn register(reset: Option<NodeId>) -> Self {
        let updates = Vec::new();
        Self::Register { reset, updates }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Array {
    pub name: String,
    pub width: usize,
    pub depth: usize,
    pub contents: Option<Vec<Bits>>,
    pub write: Option<Write>,
}

impl Array {
    /// Until reset takes hold, registers are random and could write over preloaded words.
    pub fn is_guarded(&self) -> bool {
        self.contents.is_some() && self.write.is_some()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Write {
    pub enable: NodeId,
    pub address: NodeId,
    pub data: NodeId,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Child {
    pub name: String,
    pub module: usize,
    /// What each of the module's ports is connected to.
    pub pins: Vec<Option<NodeId>>,
}

impl Module {
    /// The name, which a prefix and an underscore precede in Verilog.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The header comment: purpose, ports and latency.
    pub fn about(&self) -> &str {
        &self.about
    }

    /// The ports in Verilog, other than `clk` and `rst`.
    pub fn ports(&self) -> impl Iterator<Item = &Port> {
        self.ports.iter().filter(|port| port.width > 0)
    }

    /// Whether the module has a `clk` port.
    pub fn has_clock(&self) -> bool {
        let clocked =
            |net: &Net| matches!(net.driver, Driver::Register { .. } | Driver::Read { .. });
        self.live_nets().any(clocked) || self.library.iter().any(Self::has_clock)
    }

    /// Whether the module has a `rst` port.
    pub fn has_reset(&self) -> bool {
        let resets = |net: &Net| matches!(net.driver, Driver::Register { reset: Some(_), .. });
        self.live_nets().any(resets)
            || self.arrays.iter().any(Array::is_guarded)
            || self.library.iter().any(Self::has_reset)
    }

    /// The memories of the module and of all its instances.
    pub fn memories(&self) -> Vec<MemoryShape> {
        let own = self.arrays.iter().map(|array| MemoryShape {
            name: array.name.clone(),
            width: array.width,
            depth: array.depth,
            writable: array.write.is_some(),
        });
        let inner = |child: &Child| self.library[child.module].memories();
        own.chain(self.children.iter().flat_map(inner)).collect()
    }

    /// The register bits of the module and of all its instances, before synthesis merges any.
    pub fn register_bits(&self) -> usize {
        let inner: Vec<_> = self.library.iter().map(Self::register_bits).collect();
        let own = self
            .live_nets()
            .filter(|net| matches!(net.driver, Driver::Register { .. }));
        own.map(|net| net.width)
            .chain(self.children.iter().map(|child| inner[child.module]))
            .sum()
    }

    pub(super) fn empty(name: &str, about: &str) -> Self {
        Self {
            name: name.to_owned(),
            about: about.to_owned(),
            ports: Vec::new(),
            nodes: Vec::new(),
            nets: Vec::new(),
            net_ids: BTreeMap::new(),
            arrays: Vec::new(),
            library: Vec::new(),
            children: Vec::new(),
        }
    }

    pub(super) fn add_net(&mut self, net: Net) -> NetId {
        let id = self.nets.len();
        let earlier = self.net_ids.insert(net.name.clone(), id);
        assert!(
            earlier.is_none(),
            "{}: two signals are named {}",
            self.name,
            net.name
        );
        self.nets.push(net);
        id
    }

    pub(super) fn name_of(&self, node: NodeId) -> Option<&str> {
        match self.nodes[node].op {
            Op::Net(net) => Some(&self.nets[net].name),
            _ => None,
        }
    }

    pub(super) fn assert_driven(&self) {
        for net in &self.nets {
            let driven = match &net.driver {
                Driver::Wire(value) => value.is_some(),
                Driver::Register { updates, .. } => !updates.is_empty(),
                _ => true,
            };
            assert!(driven, "{}: nothing drives {}", self.name, net.name);
        }
        for child in &self.children {
            for (port, pin) in self.library[child.module].ports.iter().zip(&child.pins) {
                assert!(
                    pin.is_some(),
                    "{}: nothing drives {}.{}",
                    self.name,
                    child.name,
                    port.name
                );
            }
        }
    }

    fn live_nets(&self) -> impl Iterator<Item = &Net> {
        let nets = self.nets.iter().zip(self.bits_read());
        nets.filter(|(_, read)| read.any()).map(|(net, _)| net)
    }
}
