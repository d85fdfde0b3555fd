//! Loops for 512-bit registers. A vector popcount, mask registers and compression allow other
//! methods than those of the 256-bit kernels, with the same answers.
#![allow(unsafe_code)]

mod panels;
mod projection;
mod shortlist;

use std::arch::x86_64::{__m512i, _mm512_setr_epi32};

pub(crate) use panels::Panels;
pub(crate) use shortlist::Shortlist;

use super::{InstructionSet, Kernel};

/// The number of 32-bit lanes in a register.
const LANES: usize = 16;

/// Proof that the processor has every feature of the AVX-512 kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Kernel {
    #[inline(always)]
    pub(crate) fn avx512(self) -> Option<Avx512> {
        (self.0 == InstructionSet::Avx512).then_some(Avx512(()))
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn lane_numbers() -> __m512i {
    _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
}

/// The first 16 of `values`.
#[inline(always)]
fn load(values: &[u32]) -> __m512i {
    // SAFETY: the slice is 64 bytes long, and any bits are a register.
    unsafe { values[..LANES].as_ptr().cast::<__m512i>().read_unaligned() }
}

/// Overwrites the first 16 of `values`.
#[inline(always)]
fn store(values: &mut [u32], register: __m512i) {
    let place = values[..LANES].as_mut_ptr().cast::<__m512i>();
    // SAFETY: the slice is 64 bytes long, and any bits are integers.
    unsafe { place.write_unaligned(register) }
}
