//! The random words that hardware regenerates in place of storing them.

use crate::Generator;

/// A seeded function from a block and an index to 64 random bits, made of AND, XOR and wiring.
///
/// It is a Feistel network in the manner of the Simon cipher. Both 32-bit halves start as
/// `block << 16 | index`, and each round is one four-input look-up table a bit:
///
/// ```text
/// (x, y) <- (y ^ (x <<< 31 & x <<< 17) ^ (x <<< 4) ^ key, x)
/// ```
///
/// The word is `x << 32 | y`. It is random enough for hypervectors, and is no cipher.
///
/// ```
/// use kenyon_golden::classifier::Mixer;
///
/// let mixer = Mixer::new(1);
/// let differing = (mixer.word(0, 0) ^ mixer.word(0, 1)).count_ones();
/// assert!((16..48).contains(&differing));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mixer {
    keys: [u32; Self::ROUNDS],
}

impl Mixer {
    /// The number of rounds. With eight, one input bit still biases some output bits.
    pub const ROUNDS: usize = 10;

    /// The left rotations of a round: the two that meet in the AND, then the linear one. They
    /// spread a change faster than Simon's 1, 8 and 2.
    pub const ROTATIONS: [u32; 3] = [31, 17, 4];

    /// The index of the word that breaks a majority's ties. No sample reaches it.
    pub const TIE_INDEX: u16 = u16::MAX;

    /// The mixer whose round keys are the low halves of the first outputs of `Generator::new(seed)`.
    pub fn new(seed: u64) -> Self {
        let mut generator = Generator::new(seed);
        let keys = std::array::from_fn(|_| generator.next_u64() as u32);
        Self { keys }
    }

    /// The round keys, first round first.
    pub fn keys(&self) -> [u32; Self::ROUNDS] {
        self.keys
    }

    /// Word number `index` for dimensions `64 * block` and up.
    pub fn word(&self, block: u16, index: u16) -> u64 {
        let [a, b, c] = Self::ROTATIONS;
        let counter = u32::from(block) << 16 | u32::from(index);
        let (x, y) = self.keys.iter().fold((counter, counter), |(x, y), key| {
            let mixed = (x.rotate_left(a) & x.rotate_left(b)) ^ x.rotate_left(c);
            (y ^ mixed ^ key, x)
        });
        u64::from(x) << 32 | u64::from(y)
    }
}
