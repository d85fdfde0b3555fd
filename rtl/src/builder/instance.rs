//! Modules inside modules.

use super::module::{Child, Direction, Driver, Module};
use super::{Builder, Signal};

/// An instance of a module. Its outputs can be used before its inputs are connected.
#[derive(Clone, Copy)]
pub struct Instance<'m> {
    builder: &'m Builder,
    child: usize,
}

impl Builder {
    /// Instantiates `module`. Each output becomes a wire named `name_port`.
    pub fn instance(&self, name: &str, module: &Module) -> Instance<'_> {
        let pins = module.ports.iter().map(|port| {
            let wire = || {
                self.net(&format!("{name}_{}", port.name), port.width, Driver::Child)
                    .id
            };
            (port.direction == Direction::Output).then(wire)
        });
        let pins = pins.collect();

        let parent = &mut *self.module.borrow_mut();
        let known = parent.library.iter().position(|known| known == module);
        let module = known.unwrap_or_else(|| {
            parent.library.push(module.clone());
            parent.library.len() - 1
        });
        let name = name.to_owned();
        parent.children.push(Child { name, module, pins });
        Instance {
            builder: self,
            child: parent.children.len() - 1,
        }
    }
}

impl<'m> Instance<'m> {
    /// Connects the input `port`.
    #[track_caller]
    pub fn connect(self, port: &str, signal: Signal<'m>) -> Self {
        let (pin, width) = self.find(port, Direction::Input);
        let signal = signal.of_width(width);
        let child = &mut self.builder.module.borrow_mut().children[self.child];
        let earlier = child.pins[pin].replace(signal.id);
        assert!(
            earlier.is_none(),
            "{}.{port} is connected twice",
            child.name
        );
        self
    }

    /// The output `port`.
    #[track_caller]
    pub fn output(self, port: &str) -> Signal<'m> {
        let (pin, _) = self.find(port, Direction::Output);
        let id = self.builder.module.borrow().children[self.child].pins[pin];
        Signal {
            builder: self.builder,
            id: id.expect("outputs get their wires at instantiation"),
        }
    }

    /// Makes the instance's `port` a port of this module too, under the same name.
    #[track_caller]
    pub fn expose(self, port: &str, direction: Direction) {
        let (m, (_, width)) = (self.builder, self.find(port, direction));
        match direction {
            Direction::Input => _ = self.connect(port, m.input(port, width)),
            Direction::Output => m.output(port, self.output(port)),
        }
    }

    /// The position and width of a port.
    #[track_caller]
    fn find(self, name: &str, direction: Direction) -> (usize, usize) {
        let parent = self.builder.module.borrow();
        let module = &parent.library[parent.children[self.child].module];
        let mut ports = module.ports.iter().enumerate();
        match ports.find(|(_, port)| port.name == name && port.direction == direction) {
            Some((pin, port)) => (pin, port.width),
            None => panic!("{} has no {direction:?} named {name}", module.name),
        }
    }
}
