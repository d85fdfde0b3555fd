//! Hundreds of counters at once, by carry-save adders: for each column added, five logic operations,
//! or two with AVX-512.
//!
//! A counter is spread over planes: lane `i` of plane `p` is bit `p` of counter `i`.
#![allow(unsafe_code)]

use super::positions::{GROUP, Run};
use super::{InstructionSet, Kernel, Lanes, Plane};

/// The planes that the adder trees keep in registers, and so the fewest that a counter has.
pub(super) const TREE_PLANES: usize = 8;

/// A plane that a kernel can add up.
pub(crate) trait Column: Plane {
    /// Adds the columns of `run` to the counters in `planes`, which wrap.
    fn add_columns(kernel: Kernel, planes: &mut [Self], columns: &[Self], run: Run<'_>);
}

impl Column for Lanes {
    #[inline(always)]
    fn add_columns(kernel: Kernel, planes: &mut [Self], columns: &[Self], run: Run<'_>) {
        match kernel.0 {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 | InstructionSet::Avx512 => kernel.run_on_lanes(
                #[inline(always)]
                || add_columns_in::<_, x86::Ymm>(planes, columns, run),
            ),
            InstructionSet::Portable => add_columns_in::<_, Self>(planes, columns, run),
        }
    }
}

/// Where lanes are while they are added. The trees are too deep for the compiler to vectorize, so
/// x86 names its registers.
trait Register: Copy {
    /// An eighth of a register: the unit of a column's offset, which addressing scales for free.
    type Eighth;

    /// The sum and the carry of three bits.
    fn full_add(self, a: Self, b: Self) -> (Self, Self);
}

impl Register for Lanes {
    type Eighth = u32;

    #[inline(always)]
    fn full_add(self, a: Self, b: Self) -> (Self, Self) {
        let odd = a ^ b;
        (self ^ odd, (a & b) | (self & odd))
    }
}

#[inline(always)]
fn add_columns_in<P: Plane + From<R>, R: Register + From<P>>(
    planes: &mut [P],
    columns: &[P],
    run: Run<'_>,
) {
    const { assert!(size_of::<P>() == 8 * size_of::<R::Eighth>()) };
    let (zero, eighths) = (R::from(P::ZERO), columns.as_ptr().cast::<R::Eighth>());
    assert_eq!(columns.len(), run.dim().get() + 1);
    let (trees, upper) = planes.split_at_mut(TREE_PLANES);
    let (low, high) = trees.split_at_mut(TREE_PLANES / 2);
    let (mut low_tree, mut high_tree) = (Tree::<R>::load(low), Tree::<R>::load(high));
    let mut sixteens = [zero; GROUP];
    for (carry, offsets) in sixteens.iter_mut().zip(run.groups()) {
        *carry = low_tree.add_16(
            #[inline(always)]
            // SAFETY: `Positions` holds only offsets of columns 0 to `dim`, and the assertions
            // above show that all of those exist.
            |input| R::from(unsafe { *eighths.add(offsets[input] as usize).cast::<P>() }),
        );
    }
    let mut carry = high_tree.add_16(
        #[inline(always)]
        |input| sixteens[input],
    );
    for plane in upper.iter_mut() {
        let sum;
        (sum, carry) = R::from(*plane).full_add(carry, zero);
        *plane = sum.into();
    }
    low_tree.store(low);
    high_tree.store(high);
}

/// Four planes of a counter. Each `add_N` takes N inputs and returns the carry of weight N.
struct Tree<R>([R; 4]);

impl<R: Register> Tree<R> {
    #[inline(always)]
    fn load<P: Copy + Into<R>>(planes: &[P]) -> Self {
        Self([
            planes[0].into(),
            planes[1].into(),
            planes[2].into(),
            planes[3].into(),
        ])
    }

    #[inline(always)]
    fn store<P: From<R>>(self, planes: &mut [P]) {
        for (plane, register) in planes.iter_mut().zip(self.0) {
            *plane = register.into();
        }
    }

    #[inline(always)]
    fn full_add(&mut self, plane: usize, a: R, b: R) -> R {
        let (sum, carry) = self.0[plane].full_add(a, b);
        self.0[plane] = sum;
        carry
    }

    #[inline(always)]
    fn add_4(&mut self, input: &impl Fn(usize) -> R, first: usize) -> R {
        // Three inputs are added apart from the counter, which halves its chain of dependencies.
        let (sum, a) = input(first).full_add(input(first + 1), input(first + 2));
        let b = self.full_add(0, sum, input(first + 3));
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
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::super::{WideLanes, with_avx512};
    use super::{Column, Kernel, Lanes, Register, Run, add_columns_in};

    /// The truth table of `a ^ b ^ c`.
    const PARITY: i32 = 0x96;

    /// The truth table of the carry, given two of the three bits and then the sum.
    const CARRY_FROM_SUM: i32 = 0xd4;

    impl Column for WideLanes {
        #[inline(always)]
        fn add_columns(kernel: Kernel, planes: &mut [Self], columns: &[Self], run: Run<'_>) {
            assert!(kernel.avx512().is_some());
            // SAFETY: the assertion shows that the features were detected.
            unsafe {
                with_avx512::run(
                    #[inline(always)]
                    || add_columns_in::<_, Zmm>(planes, columns, run),
                );
            }
        }
    }

    macro_rules! register {
        ($register:ident($inner:ty) holds $plane:ty) => {
            #[derive(Clone, Copy)]
            pub struct $register($inner);

            impl From<$plane> for $register {
                #[inline(always)]
                fn from(plane: $plane) -> Self {
                    // SAFETY: both are plain bits, of one size.
                    Self(unsafe { transmute::<$plane, $inner>(plane) })
                }
            }

            impl From<$register> for $plane {
                #[inline(always)]
                fn from(register: $register) -> Self {
                    // SAFETY: as above.
                    unsafe { transmute::<$inner, $plane>(register.0) }
                }
            }
        };
    }

    register!(Ymm(__m256i) holds Lanes);
    register!(Zmm(__m512i) holds WideLanes);

    impl Register for Ymm {
        type Eighth = u32;

        #[inline(always)]
        fn full_add(self, a: Self, b: Self) -> (Self, Self) {
            // SAFETY: only `add_columns` uses this type, and only for kernels with AVX2.
            unsafe {
                let (odd, both) = (_mm256_xor_si256(a.0, b.0), _mm256_and_si256(a.0, b.0));
                let carry = _mm256_or_si256(both, _mm256_and_si256(self.0, odd));
                (Self(_mm256_xor_si256(self.0, odd)), Self(carry))
            }
        }
    }

    impl Register for Zmm {
        type Eighth = u64;

        #[inline(always)]
        fn full_add(self, a: Self, b: Self) -> (Self, Self) {
            // SAFETY: only `add_columns` uses this type, and only for the AVX-512 kernel.
            unsafe {
                // Each instruction overwrites an input that is dead, so none has to be copied.
                let sum = _mm512_ternarylogic_epi64::<PARITY>(self.0, a.0, b.0);
                let carry = _mm512_ternarylogic_epi64::<CARRY_FROM_SUM>(a.0, b.0, sum);
                (Self(sum), Self(carry))
            }
        }
    }
}
