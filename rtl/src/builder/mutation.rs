//! Faults that can be switched into a module, to learn whether its checks would notice them.

use std::fmt;

use kenyon_golden::Generator;

use super::Bits;
use super::influence::Influence;
use super::module::{Direction, Driver, Module, Net, Node, NodeId, Op, Port};

/// The input of [`Module::with_mutations`] that chooses one: 0 for none, 1 for the first.
pub const MUTANT_PORT: &str = "mutant";
/// Its width.
pub const MUTANT_BITS: usize = 16;

/// One small change to one expression of a module's description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutation {
    /// The way to the module, through each library in turn.
    route: Vec<usize>,
    node: NodeId,
    /// What is done to it.
    pub change: Change,
    /// The module, and a signal that the expression is part of.
    pub place: String,
}

/// What a [`Mutation`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// One bit of the value is inverted.
    Invert(usize),
    /// One bit of the value is stuck at this level.
    Stick(usize, bool),
    /// The first operator becomes the second.
    Replace(&'static str, &'static str),
    /// A multiplexer acts as if its condition had this level.
    Force(bool),
}

impl fmt::Display for Mutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.place)?;
        match self.change {
            Change::Invert(bit) => write!(f, "bit {bit} inverted"),
            Change::Stick(bit, level) => write!(f, "bit {bit} stuck at {}", u8::from(level)),
            Change::Replace(from, to) => write!(f, "`{from}` became `{to}`"),
            Change::Force(level) => write!(f, "a choice stuck at {}", u8::from(level)),
        }
    }
}

impl Module {
    /// `count` mutations of different expressions, or of all if there are fewer. Each expression
    /// is as likely as any other, but only bits with a path to an output are changed.
    pub fn mutations(&self, count: usize, generator: &mut Generator) -> Vec<Mutation> {
        let mut all = Vec::new();
        self.gather(&Influence::of(self), &mut Vec::new(), generator, &mut all);
        generator.shuffle(&mut all);
        all.truncate(count.min((1 << MUTANT_BITS) - 1));
        all
    }

    /// This module with an input [`MUTANT_PORT`] that switches one of its `mutations` in, so that
    /// one simulation serves for all of them.
    pub fn with_mutations(&self, mutations: &[Mutation]) -> Self {
        let numbered = mutations.iter().enumerate();
        let mut module = self.clone();
        module.mutate(
            0,
            &Vec::from_iter(numbered.map(|(index, mutation)| (index + 1, mutation))),
        );
        module
    }

    fn gather(
        &self,
        influence: &Influence,
        route: &mut Vec<usize>,
        generator: &mut Generator,
        all: &mut Vec<Mutation>,
    ) {
        for (node, user) in self.live_nodes().into_iter().enumerate() {
            if let Some((user, change)) =
                user.zip(self.nodes[node].change(&influence.nodes[node], generator))
            {
                let place = format!("{}.{user}", self.name);
                all.push(Mutation {
                    route: route.clone(),
                    node,
                    change,
                    place,
                });
            }
        }
        for (index, module) in self.library.iter().enumerate() {
            route.push(index);
            module.gather(&influence.library[index], route, generator, all);
            route.pop();
        }
    }

    fn mutate(&mut self, depth: usize, mutations: &[(usize, &Mutation)]) {
        let (name, width) = (MUTANT_PORT.to_owned(), MUTANT_BITS);
        self.ports.push(Port {
            name: name.clone(),
            direction: Direction::Input,
            width,
        });
        let net = self.add_net(Net {
            name,
            width,
            driver: Driver::Input,
        });
        let chosen = self.push(width, Op::Net(net));

        for index in 0..self.library.len() {
            let inner = mutations
                .iter()
                .filter(|(_, mutation)| mutation.route.get(depth) == Some(&index));
            let inner = Vec::from_iter(inner.copied());
            if !inner.is_empty() {
                self.library[index].mutate(depth + 1, &inner);
                let instances = self
                    .children
                    .iter_mut()
                    .filter(|child| child.module == index);
                instances.for_each(|child| child.pins.push(Some(chosen)));
            }
        }
        for &(number, mutation) in mutations
            .iter()
            .filter(|(_, mutation)| mutation.route.len() == depth)
        {
            let number = self.push(
                width,
                Op::Constant(Bits::from_slice(&(number as u16).to_le_bytes())),
            );
            let active = self.push(1, Op::Binary("==", chosen, number));
            self.switch_in(mutation, active);
        }
    }

    fn switch_in(&mut self, mutation: &Mutation, active: NodeId) {
        let Node { width, op } = self.nodes[mutation.node].clone();
        let original = self.push(width, op.clone());
        // An instance's output must still be connected to a plain wire.
        for child in &mut self.children {
            let pins = self.library[child.module].ports.iter().zip(&mut child.pins);
            for (_, pin) in pins.filter(|(port, pin)| {
                port.direction == Direction::Output && **pin == Some(mutation.node)
            }) {
                *pin = Some(original);
            }
        }
        let mut masked = |operator, bit: usize, level: bool| {
            let mask = (0..width).map(|place| (place == bit) == level).collect();
            Op::Binary(operator, original, self.push(width, Op::Constant(mask)))
        };
        let changed = match (mutation.change, op) {
            (Change::Invert(bit), _) => masked("^", bit, true),
            (Change::Stick(bit, level), _) => masked(if level { "|" } else { "&" }, bit, level),
            (Change::Replace(_, operator), Op::Binary(_, a, b)) => Op::Binary(operator, a, b),
            (Change::Force(level), Op::Select(_, high, low)) => {
                Op::Join(vec![if level { high } else { low }])
            }
            _ => panic!("{mutation} is of another module"),
        };
        let changed = self.push(width, changed);
        self.nodes[mutation.node].op = Op::Select(active, changed, original);
    }

    fn push(&mut self, width: usize, op: Op) -> NodeId {
        self.nodes.push(Node { width, op });
        self.nodes.len() - 1
    }
}

impl Node {
    /// A change to one of these `bits` that suits this expression, unless it only rearranges them.
    fn change(&self, bits: &Bits, generator: &mut Generator) -> Option<Change> {
        let bit = bits
            .iter_ones()
            .nth(generator.below(bits.count_ones().max(1)))?;
        let level = generator.below(2) == 1;
        let own = match self.op {
            Op::Join(_) | Op::Spread(_) => return None,
            Op::Constant(_) => return Some(Change::Invert(bit)),
            // In the lowest bit, adding and subtracting are the same.
            Op::Binary("+" | "-", ..) if bits.last_one() == Some(0) => None,
            Op::Binary(operator, ..) => Some(Change::Replace(operator, neighbour(operator))),
            Op::Select(..) => Some(Change::Force(level)),
            Op::Net(_) | Op::Slice(..) | Op::Unary(..) => None,
        };
        let choices = Vec::from_iter(
            [Change::Invert(bit), Change::Stick(bit, level)]
                .into_iter()
                .chain(own),
        );
        Some(choices[generator.below(choices.len())])
    }
}

/// The operator that a slip of the pen would put in the place of this one.
fn neighbour(operator: &str) -> &'static str {
    match operator {
        "+" => "-",
        "-" => "+",
        "|" => "&",
        "==" => "!=",
        "<" => "<=",
        _ => "|",
    }
}
