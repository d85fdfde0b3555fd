//! The shell's one memory: a queue of what has arrived, and a log of what was answered.

use kenyon_rtl::builder::{Builder, Module, index_bits};

/// The names of the module and of its memories, by which synthesis is told where to put them.
pub(crate) const NAME: &str = "byte_store";
pub(crate) const BANK: &str = "bank";

/// The bytes in the queue, and in the log. Together they fill one iCE40 block RAM.
pub(crate) const DEPTH: usize = 256;

/// Clocks from a change of address or contents until `fetched` shows it.
pub(super) const LATENCY: usize = 3;

const ABOUT: &str = "\
Two rings of bytes, as they were on the line. The queue takes each byte that has `arrived`; one
that overruns it loses others, which checksums show. The log takes `sent` while `logging`, and
moves on with `log_step`. `fetched` is the oldest byte of the queue, there while `offered` and
removed by `pop`, or while `recalling` that of the log.";

/// A memory made of look-up tables is faster in several `banks`.
pub(super) fn module(banks: usize) -> Module {
    let m = Builder::new(NAME, ABOUT);
    let [arrived, pop, logging, log_step, recalling] =
        ["arrived", "pop", "logging", "log_step", "recalling"].map(|name| m.input(name, 1));
    let [head, tail, mark] = [("head", arrived), ("tail", pop), ("mark", log_step)]
        .map(|(name, step)| m.counter(name, DEPTH, step).value);

    // The log gives way for one clock, and is offered each byte for two.
    let write = (arrived | logging).echoed("write", 1);
    let byte = arrived.select(m.input("received", 8), m.input("sent", 8));
    let byte = byte.registered("byte_written");
    let target = m.join([arrived.select(head, mark), !arrived]);
    let source = m.join([recalling.select(mark, tail), recalling]);
    let (target, source) = (target.registered("target"), source.registered("source"));

    let bank_depth = 2 * DEPTH / banks;
    let within = index_bits(bank_depth);
    let bytes = (0..banks).map(|index| {
        let bank = m.memory(&format!("{BANK}_{index}"), 8, bank_depth);
        let chosen = target.above(within).equals(index);
        bank.write(write & chosen, target.resized(within), byte);
        bank.read(&format!("byte_{index}"), source.resized(within))
    });
    let fetched = source.above(within).pick(bytes);
    m.output(
        "fetched",
        match banks {
            1 => fetched,
            _ => fetched.registered("fetched"),
        },
    );
    m.output(
        "offered",
        (!head.equals(tail)).echoed("filled", LATENCY + 1),
    );
    m.finish()
}
