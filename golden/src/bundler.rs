//! Bundling: the sum of hypervectors, and its sign.

use crate::{Dim, Hypervector, Kernel};

/// One counter for each component, holding the sum of the +1 and -1 added so far.
///
/// Counters saturate at the ends of `i32`, so two billion vectors add exactly.
///
/// ```
/// use kenyon_golden::{Bundler, Dim, Generator, Hypervector};
///
/// let dim = Dim::new(1000)?;
/// let mut generator = Generator::new(1);
/// let [a, b, ties] = [(); 3].map(|()| Hypervector::random(dim, &mut generator));
/// let mut bundler = Bundler::new(dim);
/// bundler.add(&a);
/// bundler.add(&b);
/// assert!(bundler.majority(&ties).distance(&a).get() < 300);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundler {
    dim: Dim,
    counters: Vec<i32>,
}

impl Bundler {
    /// A bundler whose counters are all zero.
    pub fn new(dim: Dim) -> Self {
        let counters = vec![0; dim.get()];
        Self { dim, counters }
    }

    /// The number of counters.
    pub fn dim(&self) -> Dim {
        self.dim
    }

    /// The sums. A bit 0 counts +1 and a bit 1 counts -1.
    pub fn counters(&self) -> &[i32] {
        &self.counters
    }

    /// Adds `vector` once.
    ///
    /// # Panics
    /// If its dimension is not the bundler's.
    pub fn add(&mut self, vector: &Hypervector) {
        self.add_weighted(vector, 1);
    }

    /// Adds `weight * vector`. A weight of -1 takes a vector out again.
    ///
    /// # Panics
    /// If its dimension is not the bundler's.
    pub fn add_weighted(&mut self, vector: &Hypervector, weight: i32) {
        assert_eq!(self.dim, vector.dim(), "the vectors' dimensions differ");
        let negated = weight.saturating_neg();
        Kernel::best().run(
            #[inline(always)]
            || {
                for (counters, bits) in self.counters.chunks_mut(32).zip(half_words(vector)) {
                    for (bit, counter) in counters.iter_mut().enumerate() {
                        let amount = if bits >> bit & 1 == 1 {
                            negated
                        } else {
                            weight
                        };
                        *counter = counter.saturating_add(amount);
                    }
                }
            },
        );
    }

    /// The dot product of the counters with `vector`.
    ///
    /// # Panics
    /// If its dimension is not the bundler's.
    pub fn dot(&self, vector: &Hypervector) -> i64 {
        assert_eq!(self.dim, vector.dim(), "the vectors' dimensions differ");
        Kernel::best().run(
            #[inline(always)]
            || {
                let mut dot = 0i64;
                for (counters, bits) in self.counters.chunks(32).zip(half_words(vector)) {
                    for (bit, &counter) in counters.iter().enumerate() {
                        let counter = i64::from(counter);
                        dot = dot.wrapping_add(if bits >> bit & 1 == 1 {
                            -counter
                        } else {
                            counter
                        });
                    }
                }
                dot
            },
        )
    }

    /// The sign of each counter. Where a counter is zero, the bit is that of `ties`, which should be
    /// a seeded random vector so that an even bundle leans neither way.
    ///
    /// # Panics
    /// If the dimension of `ties` is not the bundler's.
    pub fn majority(&self, ties: &Hypervector) -> Hypervector {
        assert_eq!(self.dim, ties.dim(), "the vectors' dimensions differ");
        Hypervector::from_word_fn(self.dim, |word| {
            let (mut negative, mut zero) = (0, 0);
            for (bit, &counter) in self.counters[word * 64..].iter().take(64).enumerate() {
                negative |= u64::from(counter < 0) << bit;
                zero |= u64::from(counter == 0) << bit;
            }
            negative | (zero & ties.words()[word])
        })
    }
}

/// 32 bits at a time, to match the counters' width in a vector register.
#[inline(always)]
fn half_words(vector: &Hypervector) -> impl Iterator<Item = u32> {
    let words = vector.words();
    (0..2 * words.len()).map(|half| (words[half / 2] >> (half % 2 * 32)) as u32)
}
