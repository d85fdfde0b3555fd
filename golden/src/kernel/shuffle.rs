//! The byte instructions that phasor arithmetic rests on, which compilers do not reliably find.

use super::{InstructionSet, Kernel};

/// The pairs of neighbouring bytes in [`Bytes`].
pub(crate) const PAIRS: usize = Bytes::COUNT / 2;

/// The widest vector register's worth of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Bytes(pub [u8; Bytes::COUNT]);

impl Bytes {
    pub const COUNT: usize = 64;

    #[inline(always)]
    pub const fn all(byte: u8) -> Self {
        Self([byte; Self::COUNT])
    }

    /// `bytes` in whole registers, with zeros after the last.
    pub fn pack(bytes: &[u8]) -> Vec<Self> {
        let mut packed = vec![Self::all(0); bytes.len().div_ceil(Self::COUNT)];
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
#[repr(C, align(64))]
pub(crate) struct Table {
    entries: [i8; 256],
    period: usize,
}

impl Table {
    pub fn new(period: usize, entry: impl Fn(u8) -> i8) -> Self {
        let entries = std::array::from_fn(|index| entry((index % period) as u8));
        Self { entries, period }
    }
}

/// An instruction set's way of looking bytes up and multiplying them.
pub(crate) trait Shuffle: Copy {
    /// `a - b` in each byte, wrapping.
    fn subtract(self, a: Bytes, b: Bytes) -> Bytes;

    /// The entry of `table` at each of `indices`.
    fn look_up(self, table: &Table, indices: Bytes) -> Bytes;

    /// Multiplies byte by byte and adds neighbouring products, whose sum must fit.
    fn multiply_pairs(self, unsigned: Bytes, signed: Bytes) -> [i16; PAIRS];

    /// The sum of each of four lists.
    fn totals(self, lists: [[i16; PAIRS]; 4]) -> [i32; 4];
}

/// Work that is compiled once for each [`Shuffle`].
pub(crate) trait ShuffleJob {
    type Output;

    fn run(self, shuffle: impl Shuffle) -> Self::Output;
}

impl Kernel {
    /// Runs `job` with this kernel's shuffle for tables of this `period`.
    pub(crate) fn shuffling<J: ShuffleJob>(self, period: usize, job: J) -> J::Output {
        match self.0 {
            InstructionSet::Portable => job.run(Portable),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 if period <= x86::AVX2_PAGE => self.with(x86::Avx2::<false>, job),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => self.with(x86::Avx2::<true>, job),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 if period <= Bytes::COUNT => {
                self.with(x86::Avx512::<false>, job)
            }
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => self.with(x86::Avx512::<true>, job),
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn with<J: ShuffleJob>(self, shuffle: impl Shuffle, job: J) -> J::Output {
        self.run(
            #[inline(always)]
            || job.run(shuffle),
        )
    }
}

/// Its loops stay out of line, where they are compiled once and vectorized alone.
#[derive(Clone, Copy)]
struct Portable;

impl Shuffle for Portable {
    #[inline(always)]
    fn subtract(self, a: Bytes, b: Bytes) -> Bytes {
        a.zip_with(b, u8::wrapping_sub)
    }

    #[inline(never)]
    fn look_up(self, table: &Table, mut indices: Bytes) -> Bytes {
        for index in &mut indices.0 {
            *index = table.entries[usize::from(*index)] as u8;
        }
        indices
    }

    #[inline(never)]
    fn multiply_pairs(self, unsigned: Bytes, signed: Bytes) -> [i16; PAIRS] {
        let [unsigned, mut pairs]: [[i16; PAIRS]; 2] = bytemuck::cast([unsigned, signed]);
        for (pair, unsigned) in pairs.iter_mut().zip(unsigned) {
            let (low, high) = (*pair << 8 >> 8, *pair >> 8);
            *pair = (low * (unsigned & 255)).wrapping_add(high * (unsigned >> 8 & 255));
        }
        pairs
    }

    #[inline(never)]
    fn totals(self, lists: [[i16; PAIRS]; 4]) -> [i32; 4] {
        lists.map(|list| list.into_iter().map(i32::from).sum())
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{Bytes, PAIRS, Shuffle, Table};

    /// The entries that one of AVX2's shuffles can choose among.
    pub(super) const AVX2_PAGE: usize = 16;

    /// Only a kernel that has detected AVX2 makes one. It is `PAGED` for tables of several pages.
    #[derive(Clone, Copy)]
    pub(super) struct Avx2<const PAGED: bool>;

    impl<const PAGED: bool> Avx2<PAGED> {
        #[inline(always)]
        fn look_up_half(self, table: &Table, indices: __m256i) -> __m256i {
            let (pages, _) = table.entries.as_chunks::<AVX2_PAGE>();
            let period = if PAGED { table.period } else { AVX2_PAGE };
            // SAFETY: `self` shows that the processor has AVX2.
            unsafe {
                let mut indices = _mm256_and_si256(indices, _mm256_set1_epi8((period - 1) as i8));
                if !PAGED {
                    return _mm256_shuffle_epi8(cast([pages[0]; 2]), indices);
                }
                let mut found = _mm256_setzero_si256();
                for &page in pages.iter().take(period / AVX2_PAGE) {
                    // Every index past the page gets its top bit set, and so gives 0.
                    let within = _mm256_adds_epu8(indices, _mm256_set1_epi8(0x70));
                    found = _mm256_or_si256(found, _mm256_shuffle_epi8(cast([page; 2]), within));
                    indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(AVX2_PAGE as i8));
                }
                found
            }
        }
    }

    impl<const PAGED: bool> Shuffle for Avx2<PAGED> {
        #[inline(always)]
        fn subtract(self, a: Bytes, b: Bytes) -> Bytes {
            let [a, b]: [[__m256i; 2]; 2] = [cast(a), cast(b)];
            // SAFETY: `self` shows that the processor has AVX2.
            cast(unsafe { [_mm256_sub_epi8(a[0], b[0]), _mm256_sub_epi8(a[1], b[1])] })
        }

        #[inline(always)]
        fn look_up(self, table: &Table, indices: Bytes) -> Bytes {
            let [low, high] = cast(indices);
            cast([
                self.look_up_half(table, low),
                self.look_up_half(table, high),
            ])
        }

        #[inline(always)]
        fn multiply_pairs(self, unsigned: Bytes, signed: Bytes) -> [i16; PAIRS] {
            let [a, b]: [[__m256i; 2]; 2] = [cast(unsigned), cast(signed)];
            // SAFETY: `self` shows that the processor has AVX2.
            cast(unsafe {
                [
                    _mm256_maddubs_epi16(a[0], b[0]),
                    _mm256_maddubs_epi16(a[1], b[1]),
                ]
            })
        }

        #[inline(always)]
        fn totals(self, lists: [[i16; PAIRS]; 4]) -> [i32; 4] {
            // SAFETY: `self` shows that the processor has AVX2.
            unsafe {
                let (ones, mut sums) = (_mm256_set1_epi16(1), [_mm256_setzero_si256(); 4]);
                for (sum, list) in sums.iter_mut().zip(lists) {
                    let [low, high] = cast(list);
                    *sum = _mm256_add_epi32(
                        _mm256_madd_epi16(low, ones),
                        _mm256_madd_epi16(high, ones),
                    );
                }
                let [a, b, c, d] = sums;
                let [low, high] = cast(_mm256_hadd_epi32(
                    _mm256_hadd_epi32(a, b),
                    _mm256_hadd_epi32(c, d),
                ));
                cast(_mm_add_epi32(low, high))
            }
        }
    }

    /// Only a kernel that has detected AVX-512 makes one. It is `PAGED` for periods above 64.
    #[derive(Clone, Copy)]
    pub(super) struct Avx512<const PAGED: bool>;

    impl<const PAGED: bool> Shuffle for Avx512<PAGED> {
        #[inline(always)]
        fn subtract(self, a: Bytes, b: Bytes) -> Bytes {
            // SAFETY: `self` shows that the processor has AVX-512, with its BW and VBMI parts.
            cast(unsafe { _mm512_sub_epi8(cast(a), cast(b)) })
        }

        #[inline(always)]
        fn look_up(self, table: &Table, indices: Bytes) -> Bytes {
            let (pages, indices): ([__m512i; 4], _) = (cast(table.entries), cast(indices));
            // SAFETY: as above.
            cast(unsafe {
                match PAGED {
                    false => _mm512_permutexvar_epi8(indices, pages[0]),
                    true => _mm512_mask_blend_epi8(
                        _mm512_movepi8_mask(indices),
                        _mm512_permutex2var_epi8(pages[0], indices, pages[1]),
                        _mm512_permutex2var_epi8(pages[2], indices, pages[3]),
                    ),
                }
            })
        }

        #[inline(always)]
        fn multiply_pairs(self, unsigned: Bytes, signed: Bytes) -> [i16; PAIRS] {
            // SAFETY: as above.
            cast(unsafe { _mm512_maddubs_epi16(cast(unsigned), cast(signed)) })
        }

        #[inline(always)]
        fn totals(self, lists: [[i16; PAIRS]; 4]) -> [i32; 4] {
            // SAFETY: as above.
            unsafe {
                let mut sums: [__m512i; 4] = cast(lists);
                for sum in &mut sums {
                    *sum = _mm512_madd_epi16(*sum, _mm512_set1_epi16(1));
                }
                let [a, b, c, d] = sums;
                let ab = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
                let cd = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
                let all =
                    _mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd));
                let [low, high] = cast(all);
                let [low, high] = cast(_mm256_add_epi32(low, high));
                cast(_mm_add_epi32(low, high))
            }
        }
    }
}
