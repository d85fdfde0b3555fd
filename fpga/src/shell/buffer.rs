//! The queue that holds requests while the engine is busy, as a UART cannot be stalled.

use kenyon_rtl::builder::{Builder, Module, index_bits};

use super::slip::Symbol;

/// The names of the module and of its memory, by which synthesis is told where to put it.
pub(crate) const NAME: &str = "symbol_buffer";
pub(crate) const MEMORY: &str = "symbols";

/// The deepest that one iCE40 block RAM goes with nine bits to a word.
pub(super) const DEPTH: usize = 256;

/// `room` falls this many words before the memory is full, because it is three clocks late.
pub(super) const SLACK: usize = 2;

pub(super) fn module() -> Module {
    let m = Builder::new(
        NAME,
        "A queue that is slow but has no logic on its RAM's output. `oldest` is steady\n\
         while `offered` is high, and `pop` removes it.",
    );
    let (push, pop) = (m.input("push", 1), m.input("pop", 1));
    let [head, tail] = ["head", "tail"].map(|name| m.reset_register(name, index_bits(DEPTH), 0));
    head.set_if(push, head + 1);
    tail.set_if(pop, tail + 1);

    let symbols = m.memory(MEMORY, Symbol::WIDTH, DEPTH);
    symbols.write(push, head, m.input("symbol", Symbol::WIDTH));
    m.output("oldest", symbols.read("fetched", tail).registered("oldest"));

    let level = (head - tail).echoed("level", 1);
    let popped = pop.echoed("popped", 1);
    let settling = pop | popped | popped.echoed("fetching", 1);
    let offered = level.any().echoed("filled", 1) & !settling;
    m.output("offered", offered.echoed("offered", 1));
    m.output(
        "room",
        (!level.above(index_bits(SLACK))).any().registered("room"),
    );
    m.finish()
}
