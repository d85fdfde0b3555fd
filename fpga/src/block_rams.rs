//! The block RAMs that an engine takes, counted without synthesis.

use kenyon_rtl::builder::Module;

use crate::{Board, Family, Shell};

/// Synthesis leaves a memory of up to this many bits in logic.
const BITS_LEFT_IN_LOGIC: usize = 64;

impl Board {
    /// The block RAMs that `engine` and the shell take at most: each memory is tiled with blocks
    /// of the one shape that suits it best. Synthesis may find a way with fewer.
    pub fn block_rams_for(&self, engine: &Module) -> u64 {
        let family = self.device().family;
        let memories = engine.memories();
        let large = memories
            .iter()
            .filter(|memory| memory.width * memory.depth > BITS_LEFT_IN_LOGIC);
        large
            .map(|memory| tiles(family, memory.width, memory.depth))
            .sum::<u64>()
            + Shell::block_rams(family)
    }
}

fn tiles(family: Family, width: usize, depth: usize) -> u64 {
    let shapes: &[(usize, usize)] = match family {
        Family::Ice40 => &[(16, 256), (8, 512), (4, 1024), (2, 2048)],
        Family::Ecp5 => &[
            (36, 512),
            (18, 1024),
            (9, 2048),
            (4, 4096),
            (2, 8192),
            (1, 16384),
        ],
    };
    let counts = shapes
        .iter()
        .map(|&(bits, words)| width.div_ceil(bits) * depth.div_ceil(words));
    counts.min().unwrap_or(0) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_memory_takes_whole_blocks_of_its_best_shape() {
        assert_eq!(
            [256, 257, 512].map(|depth| tiles(Family::Ice40, 32, depth)),
            [2, 4, 4]
        );
        assert_eq!(tiles(Family::Ice40, 1, 2048), 1);
        assert_eq!(
            [tiles(Family::Ecp5, 36, 512), tiles(Family::Ecp5, 40, 2048)],
            [1, 5]
        );
    }
}
