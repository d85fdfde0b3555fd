//! Double buffering between the stream and the datapath.

use crate::Datapath;
use crate::builder::{Builder, Instance, Module, Signal, index_bits};

const ABOUT: &str = "\
Holds the vector in use while the next one arrives, so that a request which turns out to be
malformed has changed nothing.

`write` stores `beat` as beat `column` of word `write_fold` of the next vector. `swap` puts
that vector in use, for every `fold` from the next cycle on. `word` follows `fold` by a cycle,
with zeros past the vector's end.";

/// Two vectors: one written a beat at a time, one read a word at a time.
pub fn vector_buffer(path: &Datapath) -> Module {
    let m = Builder::new("vector_buffer", ABOUT);
    let (write, beat) = (m.input("write", 1), m.input("beat", path.stream_bits));
    let column = m.input("column", index_bits(path.word_beats()));
    let write_fold = m.input("write_fold", path.fold_bits());
    let (swap, fold) = (m.input("swap", 1), m.input("fold", path.fold_bits()));

    let swapped = swap.delayed("swap", 1);
    let bank = m.flag("bank");
    bank.set_if(swap, !bank);
    let columns = (0..path.word_beats()).map(|index| {
        let name = format!("column{index}");
        let write = write & column.equals(index);
        let beat = beat.resized(
            path.stream_bits
                .min(path.word_bits - index * path.stream_bits),
        );
        if path.folds() == 1 {
            return beat
                .held(&format!("next_{name}"), write)
                .held(&name, swapped);
        }
        let memory = m.memory(&name, beat.width(), 2 * path.folds());
        memory.write(write, m.join([!bank, write_fold]), beat);
        memory.read(&format!("{name}_word"), m.join([bank, fold]))
    });
    let word = m.join(columns);
    m.output(
        "word",
        path.trim(word, fold.equals(path.folds() - 1).registered("last_fold")),
    );
    m.finish()
}

/// Connects a [`vector_buffer`] to the beats of a [`port`](super::port) that `write` marks.
pub fn fill_from<'m>(buffer: Instance<'m>, port: Instance<'m>, write: Signal<'m>) {
    buffer
        .connect("write", write)
        .connect("beat", port.output("beat"))
        .connect("column", port.output("column"))
        .connect("write_fold", port.output("fold"));
}
