//! Settings from the shape of a problem.

use super::network::{Circle, Packed};
use super::{Codebook, PhasorSettings, Polar, Precision, codebook};
use crate::kernel::{Shuffle, ShuffleJob};
use crate::{Dim, Error, Generator, Kernel, Settings};

/// The greatest chance that, with random codebooks, a wrong product is accepted.
const FALSE_ACCEPT: f64 = 1e-6;
/// The greatest chance that random codebooks are taken for correlated ones.
const FALSE_ALARM: f64 = 1e-3;
/// About how many phases are compared to learn whether one or two codebooks are correlated.
const PHASES_PER_TEST: usize = 1 << 28;
/// The most changes of one codebook that are tried against another.
const CHANGES_PER_PAIR: usize = 128;

impl PhasorSettings {
    /// Settings that suit `codebooks` and inputs of `magnitude_bits`, with seed 0.
    ///
    /// A product is accepted when chance does not explain its similarity to the input. If two
    /// products resemble each other, it must be nearer than halfway from one to the other.
    ///
    /// # Errors
    /// If the codebooks or the width are outside the limits of
    /// [`PhasorResonator::new`](super::PhasorResonator::new).
    pub fn derive(codebooks: &[Codebook], magnitude_bits: usize) -> Result<Self, Error> {
        let mut settings = Self::for_unrelated(codebooks, magnitude_bits)?;
        let (dim, bits) = (codebooks[0].dim(), codebooks[0].bits());
        let (similarity, pairs) =
            Kernel::best().shuffling(bits.levels(), NearestProducts(codebooks))?;
        if similarity > beyond_chance(dim, pairs, FALSE_ALARM) {
            let halfway =
                Precision::new(bits, magnitude_bits)?.distance_at(dim, (1.0 + similarity) / 2.0);
            settings.rule.accept = settings.rule.accept.min(halfway);
        }
        Ok(settings)
    }

    /// [`derive`](Self::derive), without looking whether products resemble each other.
    pub(super) fn for_unrelated(
        codebooks: &[Codebook],
        magnitude_bits: usize,
    ) -> Result<Self, Error> {
        let (dim, bits) = codebook::check(codebooks)?;
        let precision = Precision::new(bits, magnitude_bits)?;
        let sizes = || codebooks.iter().map(|codebook| codebook.size() as f64);
        let (largest, products) = (sizes().fold(0.0, f64::max), sizes().product::<f64>());
        let root = libm::sqrt(dim.get() as f64);
        let winners = match codebooks.len() {
            2 => largest / 4.0,
            _ => (largest / 6.0).min(root / 2.0),
        };
        let winners = libm::floor(winners.clamp(12.0, Self::MAX_WINNERS as f64).min(largest));
        // A winner's score by chance, in standard deviations, is how much of the input it echoes.
        // Cancelling too little of that sticks for good, and too much only slows, so it rounds up.
        let chance = libm::sqrt(1.5 * libm::log(largest / winners)).max(1.25);
        let expected_sweeps =
            (6.0 + 0.6 * products / (root * root * root)) * f64::from(1 << codebooks.len()) / 8.0;
        let rule = Settings {
            winners: winners as usize,
            echo: (50.0 * chance / root + 1.3).min(63.0) as u32,
            dead: (28.0 / libm::sqrt(winners.max(12.0))) as u32,
            restart: (2.0 * expected_sweeps).clamp(12.0, 256.0) as u32,
            max_sweeps: (60.0 * expected_sweeps).min(1e6) as u32,
            accept: precision.distance_at(dim, beyond_chance(dim, products, FALSE_ACCEPT)),
            seed: 0,
        };
        Ok(Self {
            rule,
            magnitude_bits,
            patience: 0,
        })
    }
}

/// The similarity that any of `trials` random vectors reaches with probability `risk` at most, by
/// Hoeffding's inequality. It holds for real codewords too, whose cosines vary the most.
fn beyond_chance(dim: Dim, trials: f64, risk: f64) -> f64 {
    libm::sqrt(2.0 * libm::log(trials / risk) / dim.get() as f64)
}

/// Looks for the most similar products that differ in one or two factors and are not equal.
struct NearestProducts<'a>(&'a [Codebook]);

impl ShuffleJob for NearestProducts<'_> {
    /// Their similarity, and how many pairs were compared.
    type Output = Result<(f64, f64), Error>;

    #[inline(always)]
    fn run(self, shuffle: impl Shuffle) -> Self::Output {
        let (dim, bits) = (self.0[0].dim(), self.0[0].bits());
        let (circle, precision) = (Circle::new(bits), Precision::new(bits, 0)?);
        let peak = precision.peak(dim) as i32;
        let (mut generator, mut highest, mut pairs) = (Generator::new(0), 0, 0);
        let mut scores = Vec::new();
        for (index, codebook) in self.0.iter().enumerate() {
            let affordable = (PHASES_PER_TEST / (codebook.size() * dim.get())).max(1);
            let mut draw = |from: &Codebook| from.codeword(generator.below(from.size()));
            let mut probes = Vec::from_iter(
                codebook
                    .codewords()
                    .step_by(codebook.size().div_ceil(affordable)),
            );
            for other in &self.0[..index] {
                let changed = |_| draw(codebook).bind(&draw(other)).unbind(&draw(other));
                probes.extend((0..affordable.min(CHANGES_PER_PAIR)).map(changed));
            }
            for probe in &probes {
                let probe = Packed::new(&Polar::from_phasors(probe, precision));
                probe.score(shuffle, &circle, codebook, &mut scores);
                let unequal = scores.iter().copied().filter(|&score| score < peak);
                highest = unequal.fold(highest, i32::max);
            }
            pairs += probes.len() * codebook.size();
        }
        Ok((f64::from(highest) / f64::from(peak), pairs as f64))
    }
}
