//! The copies of a memory's items that the kernels read. Each part is made when first needed, and
//! dropped when one of its items changes.

use std::sync::OnceLock;

use crate::ItemMemory;
use crate::kernel::{Block, Column, Lanes};
#[cfg(target_arch = "x86_64")]
use crate::kernel::{Panels, WideLanes};

#[derive(Clone)]
pub(crate) struct Layouts {
    pub blocks: Blocks<Lanes>,
    #[cfg(target_arch = "x86_64")]
    pub wide_blocks: Blocks<WideLanes>,
    #[cfg(target_arch = "x86_64")]
    pub panels: OnceLock<Panels>,
}

impl Layouts {
    /// For `len` items.
    pub fn new(len: usize) -> Self {
        Self {
            blocks: Blocks::new(len),
            #[cfg(target_arch = "x86_64")]
            wide_blocks: Blocks::new(len),
            #[cfg(target_arch = "x86_64")]
            panels: OnceLock::new(),
        }
    }

    /// Item `index` has been replaced or appended.
    pub fn forget(&mut self, index: usize) {
        self.blocks.forget(index);
        #[cfg(target_arch = "x86_64")]
        {
            self.wide_blocks.forget(index);
            self.panels.take();
        }
    }
}

/// The items, transposed in blocks of one for each lane of `P`.
#[derive(Clone)]
pub(crate) struct Blocks<P>(Vec<OnceLock<Block<P>>>);

impl<P: Column> Blocks<P> {
    fn new(len: usize) -> Self {
        Self(vec![OnceLock::new(); len.div_ceil(P::COUNT)])
    }

    fn forget(&mut self, index: usize) {
        match self.0.get_mut(index / P::COUNT) {
            Some(block) => *block = OnceLock::new(),
            None => self.0.push(OnceLock::new()),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Block `index` of `memory`, which these are the blocks of.
    #[inline]
    pub fn get(&self, memory: &ItemMemory, index: usize) -> &Block<P> {
        self.0[index].get_or_init(|| {
            let items = &memory.iter().as_slice()[index * P::COUNT..];
            let items = &items[..items.len().min(P::COUNT)];
            Block::new(memory.kernel(), memory.dim(), items)
        })
    }
}
