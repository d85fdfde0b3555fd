//! 256 counters at once, by carry-save adders: five logic operations for each column added.
//!
//! A counter is spread over planes: lane `i` of plane `p` is bit `p` of counter `i`.
#![allow(unsafe_code)]

use std::ops::{BitAnd, BitOr, BitXor};

use super::positions::{GROUP, Run};
use super::{InstructionSet, Kernel, Lanes};

/// The planes that the adder trees keep in registers, and so the fewest that a counter has.
pub(super) const TREE_PLANES: usize = 8;

/// Adds the columns of `run` to the counters in `planes`, which wrap.
#[inline(always)]
pub(super) fn add_columns(kernel: Kernel, planes: &mut [Lanes], columns: &[Lanes], run: Run<'_>) {
    match kernel.0 {
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2 | InstructionSet::Avx512 => kernel.run(
            #[inline(always)]
            || add_columns_in::<x86::Ymm>(planes, columns, run),
        ),
        InstructionSet::Portable => add_columns_in::<Lanes>(planes, columns, run),
    }
}

/// Where lanes are while they are added. The trees are too deep for the compiler to vectorize, so
/// x86 names its register.
trait Register:
    Copy
    + From<Lanes>
    + Into<Lanes>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
}

impl Register for Lanes {}

#[inline(always)]
fn add_columns_in<R: Register>(planes: &mut [Lanes], columns: &[Lanes], run: Run<'_>) {
    assert_eq!(columns.len(), run.dim().get() + 1);
    let (trees, upper) = planes.split_at_mut(TREE_PLANES);
    let (low, high) = trees.split_at_mut(TREE_PLANES / 2);
    let (mut low_tree, mut high_tree) = (Tree::<R>::load(low), Tree::<R>::load(high));
    let mut sixteens = [R::from(Lanes::ZERO); GROUP];
    for (carry, offsets) in sixteens.iter_mut().zip(run.groups()) {
        *carry = low_tree.add_16(
            #[inline(always)]
            // SAFETY: `Positions` holds only offsets of columns 0 to `dim`, and the assertion
            // above shows that all of those exist.
            |input| R::from(unsafe { *columns.as_ptr().byte_add(offsets[input] as usize) }),
        );
    }
    let mut carry = high_tree.add_16(
        #[inline(always)]
        |input| sixteens[input],
    );
    for plane in upper.iter_mut() {
        let bit = R::from(*plane);
        *plane = (bit ^ carry).into();
        carry = bit & carry;
    }
    low_tree.store(low);
    high_tree.store(high);
}

/// Four planes of a counter. Each `add_N` takes N inputs and returns the carry of weight N.
struct Tree<R>([R; 4]);

impl<R: Register> Tree<R> {
    #[inline(always)]
    fn load(planes: &[Lanes]) -> Self {
        Self([
            planes[0].into(),
            planes[1].into(),
            planes[2].into(),
            planes[3].into(),
        ])
    }

    #[inline(always)]
    fn store(self, planes: &mut [Lanes]) {
        for (plane, register) in planes.iter_mut().zip(self.0) {
            *plane = register.into();
        }
    }

    #[inline(always)]
    fn full_add(&mut self, plane: usize, a: R, b: R) -> R {
        let (odd, held) = (a ^ b, self.0[plane]);
        self.0[plane] = held ^ odd;
        (a & b) | (held & odd)
    }

    #[inline(always)]
    fn add_4(&mut self, input: &impl Fn(usize) -> R, first: usize) -> R {
        let a = self.full_add(0, input(first), input(first + 1));
        let b = self.full_add(0, input(first + 2), input(first + 3));
        self.full_add(1, a, b)
    }

    #[inline(always)]
    fn add_8(&mut self, input: &impl Fn(usize) -> R, first: usize) -> R {
        let (a, b) = (self.add_4(input, first), self.add_4(input, first + 4));
        self.full_add(2, a, b)
    }

    #[inline(always)]
    fn add_16(&mut self, input: impl Fn(usize) -> R) -> R {
        let (a, b) = (self.add_8(&input, 0), self.add_8(&input, 8));
        self.full_add(3, a, b)
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m256i, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256};

    use super::{BitAnd, BitOr, BitXor, Lanes, Register};

    /// An AVX2 register. With AVX-512 the compiler fuses its logic into three-input instructions.
    #[derive(Clone, Copy)]
    pub struct Ymm(__m256i);

    impl Register for Ymm {}

    impl From<Lanes> for Ymm {
        #[inline(always)]
        fn from(lanes: Lanes) -> Self {
            Self(bytemuck::cast(lanes.0))
        }
    }

    impl From<Ymm> for Lanes {
        #[inline(always)]
        fn from(register: Ymm) -> Self {
            Self(bytemuck::cast(register.0))
        }
    }

    macro_rules! by_intrinsic {
        ($operator:ident :: $method:ident, $intrinsic:ident) => {
            impl $operator for Ymm {
                type Output = Self;

                #[inline(always)]
                fn $method(self, other: Self) -> Self {
                    // SAFETY: only `add_columns` uses this type, and only for kernels with AVX2.
                    Self(unsafe { $intrinsic(self.0, other.0) })
                }
            }
        };
    }

    by_intrinsic!(BitAnd::bitand, _mm256_and_si256);
    by_intrinsic!(BitOr::bitor, _mm256_or_si256);
    by_intrinsic!(BitXor::bitxor, _mm256_xor_si256);
}
