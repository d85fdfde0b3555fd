//! The two byte instructions that phasor arithmetic rests on, which compilers do not find alone.

use super::Kernel;

/// One vector register's worth of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Bytes(pub [u8; 32]);

impl Bytes {
    pub const COUNT: usize = 32;

    /// `bytes` in whole registers, with zeros after the last.
    pub fn pack(bytes: &[u8]) -> Vec<Self> {
        let mut packed = vec![Self::default(); bytes.len().div_ceil(Self::COUNT)];
        bytemuck::cast_slice_mut(&mut packed)[..bytes.len()].copy_from_slice(bytes);
        packed
    }

    #[inline(always)]
    pub fn zip_with(mut self, other: Self, combine: impl Fn(u8, u8) -> u8) -> Self {
        for (byte, other) in self.0.iter_mut().zip(other.0) {
            *byte = combine(*byte, other);
        }
        self
    }
}

/// A signed byte for each index, repeating with a period that is a power of two.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    entries: [i8; 256],
    period: usize,
}

impl Table {
    /// The entries that one shuffle can choose among.
    const PAGE: usize = 16;

    pub fn new(period: usize, entry: impl Fn(u8) -> i8) -> Self {
        let entries = std::array::from_fn(|index| entry((index % period) as u8));
        Self { entries, period }
    }
}

/// An instruction set's way of looking bytes up and multiplying them.
pub(crate) trait Shuffle: Copy {
    /// The entry of `table` at each of `indices`.
    fn look_up(self, table: &Table, indices: Bytes) -> Bytes;

    /// Multiplies byte by byte and adds neighbouring products, whose sum must fit.
    fn multiply_pairs(self, unsigned: Bytes, signed: Bytes) -> [i16; 16];
}

/// Work that is compiled once for each [`Shuffle`].
pub(crate) trait ShuffleJob {
    type Output;

    fn run(self, shuffle: impl Shuffle) -> Self::Output;
}

impl Kernel {
    /// Runs `job` with this kernel's shuffle for tables of this `period`.
    pub(crate) fn shuffling<J: ShuffleJob>(self, period: usize, job: J) -> J::Output {
        match (self.0, period <= Table::PAGE) {
            (super::InstructionSet::Portable, _) => job.run(Portable),
            #[cfg(target_arch = "x86_64")]
            (_, true) => self.run(
                #[inline(always)]
                || job.run(x86::Avx2::<false>),
            ),
            #[cfg(target_arch = "x86_64")]
            (_, false) => self.run(
                #[inline(always)]
                || job.run(x86::Avx2::<true>),
            ),
        }
    }
}

#[derive(Clone, Copy)]
struct Portable;

impl Shuffle for Portable {
    #[inline(always)]
    fn look_up(self, table: &Table, indices: Bytes) -> Bytes {
        Bytes(
            indices
                .0
                .map(|index| table.entries[usize::from(index) & (table.period - 1)] as u8),
        )
    }

    #[inline(always)]
    fn multiply_pairs(self, unsigned: Bytes, signed: Bytes) -> [i16; 16] {
        let product = |at: usize| i16::from(unsigned.0[at]) * i16::from(signed.0[at] as i8);
        std::array::from_fn(|pair| product(2 * pair) + product(2 * pair + 1))
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::{_mm256_maddubs_epi16, _mm256_shuffle_epi8};

    use bytemuck::cast;

    use super::{Bytes, Shuffle, Table};

    /// Only a kernel that has detected AVX2 makes one. It is `PAGED` for tables of several pages.
    #[derive(Clone, Copy)]
    pub(super) struct Avx2<const PAGED: bool>;

    impl<const PAGED: bool> Avx2<PAGED> {
        /// An index with its top bit set gives 0.
        #[inline(always)]
        fn shuffle(self, page: [i8; Table::PAGE], indices: Bytes) -> Bytes {
            // SAFETY: `self` shows that the processor has AVX2.
            cast(unsafe { _mm256_shuffle_epi8(cast([page; 2]), cast(indices)) })
        }
    }

    impl<const PAGED: bool> Shuffle for Avx2<PAGED> {
        #[inline(always)]
        fn look_up(self, table: &Table, indices: Bytes) -> Bytes {
            let all = |byte| Bytes([byte; Bytes::COUNT]);
            let (pages, _) = table.entries[..table.period.max(Table::PAGE)].as_chunks();
            if !PAGED {
                return self.shuffle(pages[0], indices.zip_with(all(15), |a, b| a & b));
            }
            let mut indices = indices.zip_with(all((table.period - 1) as u8), |a, b| a & b);
            let mut found = all(0);
            for &page in pages {
                // Every index past the page gets its top bit set.
                let within = indices.zip_with(all(0x70), u8::saturating_add);
                found = found.zip_with(self.shuffle(page, within), |a, b| a | b);
                indices = indices.zip_with(all(16), u8::wrapping_sub);
            }
            found
        }

        #[inline(always)]
        fn multiply_pairs(self, unsigned: Bytes, signed: Bytes) -> [i16; 16] {
            // SAFETY: `self` shows that the processor has AVX2.
            cast(unsafe { _mm256_maddubs_epi16(cast(unsigned), cast(signed)) })
        }
    }
}
