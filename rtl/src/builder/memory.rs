//! Memories that synthesis can map to block RAM.

use super::module::{Array, Driver, Write};
use super::{Bits, Builder, Signal, index_bits};

/// A memory with one write port and registered reads.
///
/// As in block RAM, reading a word in the cycle that writes it gives an undefined value.
#[derive(Clone, Copy)]
pub struct Memory<'m>(Storage<'m>);

#[derive(Clone, Copy)]
enum Storage<'m> {
    Array(&'m Builder, usize),
    /// A memory of one word is a register.
    Word(Signal<'m>),
}

impl Builder {
    /// A memory that starts with any contents.
    pub fn memory(&self, name: &str, width: usize, depth: usize) -> Memory<'_> {
        match depth {
            1 => Memory(Storage::Word(self.register(name, width))),
            _ => self.array(name, width, depth, None),
        }
    }

    /// A memory that starts with `words`, which reset does not restore. It takes no write
    /// during reset.
    pub fn preloaded_memory(&self, name: &str, mut words: Vec<Bits>) -> Memory<'_> {
        let width = words[0].len();
        assert!(
            words.iter().all(|word| word.len() == width),
            "widths differ"
        );
        // Only an array has starting contents, and its index needs a bit.
        let depth = words.len();
        words.resize(depth.max(2), Bits::repeat(false, width));
        self.array(name, width, depth, Some(words))
    }

    fn array(
        &self,
        name: &str,
        width: usize,
        depth: usize,
        contents: Option<Vec<Bits>>,
    ) -> Memory<'_> {
        let arrays = &mut self.module.borrow_mut().arrays;
        arrays.push(Array {
            name: name.to_owned(),
            width,
            depth,
            contents,
            write: None,
        });
        Memory(Storage::Array(self, arrays.len() - 1))
    }
}

impl<'m> Memory<'m> {
    /// Stores `data` at the edges where `enable` is high.
    #[track_caller]
    pub fn write(self, enable: Signal<'m>, address: Signal<'m>, data: Signal<'m>) {
        let (width, address_bits) = self.widths();
        let write = Write {
            enable: enable.of_width(1).id,
            address: address
                .of_width(address_bits)
                .resized(address_bits.max(1))
                .id,
            data: data.of_width(width).id,
        };
        match self.0 {
            Storage::Word(word) => word.set_if(enable, data),
            Storage::Array(m, array) => {
                let earlier = m.module.borrow_mut().arrays[array].write.replace(write);
                assert!(earlier.is_none(), "a memory has one write port");
            }
        }
    }

    /// The word at the address of one cycle ago.
    #[track_caller]
    pub fn read(self, name: &str, address: Signal<'m>) -> Signal<'m> {
        let (width, address_bits) = self.widths();
        let address = address
            .of_width(address_bits)
            .resized(address_bits.max(1))
            .id;
        match self.0 {
            Storage::Word(word) => word.named(name),
            Storage::Array(m, array) => m.net(name, width, Driver::Read { array, address }),
        }
    }

    fn widths(self) -> (usize, usize) {
        match self.0 {
            Storage::Word(word) => (word.width(), 0),
            Storage::Array(m, array) => {
                let array = &m.module.borrow().arrays[array];
                (array.width, index_bits(array.depth))
            }
        }
    }
}
