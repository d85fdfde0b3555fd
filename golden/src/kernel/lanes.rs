//! Bits that move together, a vector register's worth at a time.

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// One bit for each of some lanes. Lane `i` is bit `i % 64` of word `i / 64`.
pub(crate) trait Plane:
    Copy
    + Debug
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    const COUNT: usize = 8 * size_of::<Self>();
    const ZERO: Self;

    /// `bit` in every lane.
    fn splat(bit: bool) -> Self;

    fn words(&self) -> &[u64];

    fn words_mut(&mut self) -> &mut [u64];

    /// Ones in the first `count` lanes.
    fn first(count: usize) -> Self {
        let mut plane = Self::ZERO;
        for (index, word) in plane.words_mut().iter_mut().enumerate() {
            *word = !u64::MAX.unbounded_shl(count.saturating_sub(64 * index).min(64) as u32);
        }
        plane
    }

    #[inline(always)]
    fn count_ones(self) -> u32 {
        self.words().iter().map(|word| word.count_ones()).sum()
    }
}

/// 256 lanes.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Lanes(pub [u64; 4]);

/// 512 lanes.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct WideLanes(pub [u64; 8]);

impl Lanes {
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
}

macro_rules! plane {
    ($plane:ident, $words:literal) => {
        impl Plane for $plane {
            const ZERO: Self = Self([0; $words]);

            #[inline(always)]
            fn splat(bit: bool) -> Self {
                // A lookup is cheaper than moving the bit out of a scalar register.
                static SPLAT: [$plane; 2] = [$plane::ZERO, $plane([u64::MAX; $words])];
                SPLAT[usize::from(bit)]
            }

            #[inline(always)]
            fn words(&self) -> &[u64] {
                &self.0
            }

            #[inline(always)]
            fn words_mut(&mut self) -> &mut [u64] {
                &mut self.0
            }
        }

        impl Not for $plane {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self([u64::MAX; $words])
            }
        }

        plane!($plane, $words, BitAnd::bitand, BitOr::bitor, BitXor::bitxor);
    };
    ($plane:ident, $words:literal, $($operator:ident :: $method:ident),+) => {$(
        impl $operator for $plane {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for word in 0..$words {
                    self.0[word] = self.0[word].$method(other.0[word]);
                }
                self
            }
        }
    )+};
}

plane!(Lanes, 4);
#[cfg(target_arch = "x86_64")]
plane!(WideLanes, 8);
