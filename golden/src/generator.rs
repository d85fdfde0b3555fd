//! The source of every seeded bit.

/// SplitMix64's step: the odd integer nearest to 2^64 divided by the golden ratio.
const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64 (Steele, Lea and Flood, 2014), whose output will never change between releases.
///
/// ```
/// use kenyon_golden::Generator;
///
/// assert_eq!(Generator::new(1234567).next_u64(), 6457827717110365317);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator {
    state: u64,
}

impl Generator {
    /// The generator whose state is `seed`.
    pub const fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// Stream number `stream` of `seed`. What one stream gives says nothing about another, so each
    /// use of a seed can draw as much as it likes without moving the others.
    ///
    /// Its state is output number `stream` of the generator seeded with the first output of `seed`.
    pub fn stream(seed: u64, stream: u64) -> Self {
        let base = Self::new(seed).next_u64();
        Self::new(Self::new(base.wrapping_add(stream.wrapping_mul(GAMMA))).next_u64())
    }

    /// The next 64 bits.
    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GAMMA);
        let mut bits = self.state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// A number in `0..bound`: `(next_u64 * bound) >> 64`, which is 0 if `bound` is.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    /// A number in `[0, 1)`, from the top 53 bits of one output.
    pub fn uniform(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A standard normal number, by Box and Muller's method from two outputs.
    pub fn normal(&mut self) -> f64 {
        // `libm` rounds alike on every machine, which the standard library does not promise.
        let radius = libm::sqrt(-2.0 * libm::log(1.0 - self.uniform()));
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }

    /// Puts `items` in a random order, by Fisher and Yates's method from the last item down.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
