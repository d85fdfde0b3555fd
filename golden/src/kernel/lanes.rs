//! 256 bits that move together.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// One vector register's worth of bits. Lane `i` is bit `i % 64` of word `i / 64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub(crate) struct Lanes(pub [u64; 4]);

impl Lanes {
    pub const COUNT: usize = 256;
    pub const ZERO: Self = Self([0; 4]);

    /// `bit` in every lane.
    #[inline(always)]
    pub fn splat(bit: bool) -> Self {
        // A lookup is cheaper than moving the bit out of a scalar register.
        static SPLAT: [Lanes; 2] = [Lanes::ZERO, Lanes([u64::MAX; 4])];
        SPLAT[usize::from(bit)]
    }

    /// Ones in the first `count` lanes.
    pub fn first(count: usize) -> Self {
        Self(
            [0, 64, 128, 192]
                .map(|start| !u64::MAX.unbounded_shl(count.saturating_sub(start).min(64) as u32)),
        )
    }

    /// `words` in groups of four, with zeros after the last.
    pub fn pack(words: &[u64]) -> impl Iterator<Item = Self> {
        words.chunks(4).map(|words| {
            let mut lanes = Self::ZERO;
            lanes.0[..words.len()].copy_from_slice(words);
            lanes
        })
    }

    /// The lanes in groups of 32.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn half_words(&self) -> &[u32; 8] {
        bytemuck::cast_ref(&self.0)
    }

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn half_words_mut(&mut self) -> &mut [u32; 8] {
        bytemuck::cast_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn count_ones(self) -> u32 {
        let [a, b, c, d] = self.0;
        a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident :: $method:ident),+) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..4 {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )+};
}

lane_by_lane!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl Not for Lanes {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self([u64::MAX; 4])
    }
}
