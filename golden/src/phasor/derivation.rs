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
        let products: f64 = codebooks
            .iter()
            .map(|codebook| codebook.size() as f64)
            .product();
        let components = dim.get() as f64;
        let expected = 16.0 + 40.0 * products / (components * components);
        let rule = Settings {
            winners: 16,
            echo: 2,
            dead: 0,
            restart: expected.min(256.0) as u32,
            max_sweeps: (expected * 50.0).min(1e6) as u32,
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
                probe.score(
                    shuffle,
                    &circle,
                    codebook,
                    #[inline(always)]
                    |_, score| {
                        highest = highest.max(if score < peak { score } else { 0 });
                    },
                );
            }
            pairs += probes.len() * codebook.size();
        }
        Ok((f64::from(highest) / f64::from(peak), pairs as f64))
    }
}
