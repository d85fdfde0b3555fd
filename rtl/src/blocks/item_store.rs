//! Stored vectors in block RAM.

use kenyon_golden::Hypervector;

use crate::Datapath;
use crate::builder::{Bits, Builder, Module, index_bits};

/// Cycles from an address of the [`item_store`] to its words.
pub const ITEM_STORE_LATENCY: usize = 2;

const ABOUT: &str = "\
Stored vectors, a memory for each lane. Word f of row r is at address f * rows + r, so that
stepping through a vector takes an adder and no multiplier.

`words` follows `address` by two cycles: block RAM is slow to its output, so a plain register
comes after it.";

const ABOUT_WRITING: &str = " The lanes set in `write` store `write_word` at `write_address`.";

/// A memory of `rows` rows that starts with `items`, where slot `i` is in row `i / lanes`,
/// lane `i % lanes`. It has the write ports only if it is `writable`.
pub fn item_store(
    path: &Datapath,
    rows: usize,
    items: &[Option<&Hypervector>],
    writable: bool,
) -> Module {
    let m = Builder::new(
        "item_store",
        &[ABOUT, if writable { ABOUT_WRITING } else { "" }].concat(),
    );
    let depth = rows * path.folds();
    let address = m.input("address", index_bits(depth));
    let write = writable.then(|| {
        let ports = [
            ("write", path.lanes),
            ("write_address", address.width()),
            ("write_word", path.word_bits),
        ];
        ports.map(|(name, width)| m.input(name, width))
    });

    let words = (0..path.lanes).map(|lane| {
        let name = format!("lane{lane}");
        let item = |row: usize| items.get(row * path.lanes + lane).copied().flatten();
        let word = |address: usize| match item(address % rows) {
            Some(item) => path.word(item, address / rows),
            None => Bits::repeat(false, path.word_bits),
        };
        // Preloaded items are never overwritten, so a lane that they fill is read-only.
        let write = write.filter(|_| (0..rows).any(|row| item(row).is_none()));
        let memory = match write {
            Some(_) if item(0).is_none() => m.memory(&name, path.word_bits, depth),
            _ => m.preloaded_memory(&name, (0..depth).map(word).collect()),
        };
        if let Some([lanes, address, word]) = write {
            memory.write(lanes.bit(lane), address, word);
        }
        memory.read(&format!("{name}_word"), address)
    });
    m.output("words", m.join(words).registered("words"));
    m.finish()
}
