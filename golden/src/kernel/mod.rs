//! The inner loops, written once and compiled for each instruction set.

mod adders;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod block;
mod cosines;
mod lanes;
mod positions;
mod projection;
mod ranking;
mod shuffle;

use std::fmt;
use std::sync::LazyLock;

pub(crate) use adders::Column;
#[cfg(target_arch = "x86_64")]
pub(crate) use avx512::{Avx512, Panels, Shortlist};
pub(crate) use block::{Block, planes_for};
pub(crate) use cosines::{ROWS_AT_ONCE, Tally, Weights, score_rows};
#[cfg(target_arch = "x86_64")]
pub(crate) use lanes::WideLanes;
pub(crate) use lanes::{Lanes, Plane};
pub(crate) use positions::Positions;
pub(crate) use projection::{Projection, Ternary};
pub(crate) use ranking::{Counters, Ranking};
pub(crate) use shuffle::{Bytes, Shuffle, ShuffleJob, Table};

/// An instruction set that this processor has. Every kernel gives the same answers.
///
/// ```
/// use kenyon_golden::Kernel;
///
/// assert_eq!(Kernel::available().next(), Some(Kernel::best()));
/// assert_eq!(Kernel::available().last().unwrap().to_string(), "portable");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum InstructionSet {
    /// With the vector popcount and byte permutes: Ice Lake, Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    Portable,
}

/// A module that detects a list of features and compiles a job with that same list.
#[cfg(target_arch = "x86_64")]
macro_rules! x86_features {
    ($name:ident: $($feature:tt),+) => {
        mod $name {
            pub fn detected() -> bool {
                $(is_x86_feature_detected!($feature))&&+
            }

            $(#[target_feature(enable = $feature)])+
            pub fn run<R>(job: impl FnOnce() -> R) -> R {
                job()
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
x86_features!(with_avx2: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");
#[cfg(target_arch = "x86_64")]
x86_features!(with_avx512: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt",
    "avx512f", "avx512bw", "avx512vl", "avx512vbmi", "avx512vpopcntdq");

impl Kernel {
    /// The fastest kernel, which everything uses unless told otherwise.
    pub fn best() -> Self {
        static BEST: LazyLock<Option<Kernel>> = LazyLock::new(|| Kernel::available().next());
        BEST.unwrap_or(Self(InstructionSet::Portable))
    }

    /// The kernels that this processor can run, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            with_avx512::detected().then_some(InstructionSet::Avx512),
            #[cfg(target_arch = "x86_64")]
            with_avx2::detected().then_some(InstructionSet::Avx2),
            Some(InstructionSet::Portable),
        ]
        .into_iter()
        .flatten()
        .map(Self)
    }

    /// Runs `job`, compiled for this instruction set. That reaches only code inlined into it, so
    /// the closure and the hot functions under it are marked `#[inline(always)]`.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn run<R>(self, job: impl FnOnce() -> R) -> R {
        match self.0 {
            // SAFETY: only `available` makes this kernel, after detecting the features.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { with_avx512::run(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { with_avx2::run(job) },
            InstructionSet::Portable => job(),
        }
    }

    /// [`run`](Self::run), but with AVX2 at most. It is for loops over a [`Plane`], which fills a
    /// register already: given AVX-512, the compiler spreads them over gathers, which is slower.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn run_on_lanes<R>(self, job: impl FnOnce() -> R) -> R {
        match self.0 {
            // SAFETY: as in `run`, and both kernels have the features of AVX2's.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 | InstructionSet::Avx2 => unsafe { with_avx2::run(job) },
            InstructionSet::Portable => job(),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self.0 {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => "avx2",
            InstructionSet::Portable => "portable",
        })
    }
}

/// `popcount(a ^ b)`.
#[inline(always)]
pub(crate) fn hamming(a: &[u64], b: &[u64]) -> u32 {
    let mut distance = 0;
    for (a, b) in a.iter().zip(b) {
        distance += u64::from((a ^ b).count_ones());
    }
    distance as u32
}
