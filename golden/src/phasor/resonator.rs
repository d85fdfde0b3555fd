//! The resonator network for phasors.

use num_complex::Complex64;
use rayon::prelude::*;

use super::network::{Circle, PhasorNetwork};
use super::{
    Codebook, Cordic, Explanation, PhasorSettings, Phasors, Polar, Precision, codebook,
    explain_away,
};
use crate::kernel::{Shuffle, ShuffleJob};
use crate::resonator::Schedule;
use crate::{Dim, Error, Factorization, Kernel};

/// A resonator network over phasor codebooks, with the rule that the hardware runs.
///
/// It restarts, sweeps and stops as the binary [`Resonator`](crate::Resonator) does. An estimate
/// is a phase or zero in each component, and a factor's update is:
///
/// 1. `u` is the input less the other estimates' phases, and zero wherever one of them is.
/// 2. A codeword `c` scores `sum(|u| * cos(u - c))`, with [coarse](super::PhaseBits::coarse)
///    cosines.
/// 3. The `winners` best get weights `w = max(score, 0) >> s`, of sum `W`, where `s` is the least
///    shift that brings the best below 16.
/// 4. `y = sum(w * c) - ((W * echo) >> 6) * u / |u|`.
/// 5. The estimate is the [`Cordic`] angle of `y`, or zero where `|y|` is under about
///    `W * dead / 64`.
///
/// ```
/// use kenyon_golden::phasor::{Codebook, PhaseBits, PhasorResonator, PhasorSettings};
/// use kenyon_golden::{Dim, Generator};
///
/// let (dim, mut generator) = (Dim::new(512)?, Generator::new(1));
/// let mut codebook = |size| Codebook::random(dim, PhaseBits::USUAL, size, &mut generator);
/// let codebooks = vec![codebook(20)?, codebook(30)?, codebook(40)?];
/// let settings = PhasorSettings::derive(&codebooks, 0)?;
/// let resonator = PhasorResonator::new(codebooks, settings)?;
///
/// let answer = resonator.factorize(&resonator.input(&resonator.product(&[3, 14, 15])?))?;
/// assert!(answer.solved);
/// assert_eq!(answer.factors, [3, 14, 15]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PhasorResonator {
    codebooks: Vec<Codebook>,
    settings: PhasorSettings,
    precision: Precision,
    schedule: Schedule,
    kernel: Kernel,
    pub(super) circle: Circle,
}

impl PhasorResonator {
    /// A resonator over `codebooks`.
    ///
    /// # Errors
    /// Unless there are 2 to 6 codebooks of one dimension and phase width, and every setting is in
    /// its range.
    pub fn new(codebooks: Vec<Codebook>, settings: PhasorSettings) -> Result<Self, Error> {
        let (dim, bits) = codebook::check(&codebooks)?;
        let (precision, rule) = (
            Precision::new(bits, settings.magnitude_bits)?,
            settings.rule,
        );
        Error::check_range("`winners`", rule.winners, 1..=PhasorSettings::MAX_WINNERS)?;
        Error::check_range("`echo`", rule.echo as usize, 0..=63)?;
        Error::check_range("`dead`", rule.dead as usize, 0..=63)?;
        let farthest = 2 * precision.peak(dim) as usize;
        let schedule = Schedule::over(
            codebooks.len(),
            farthest,
            rule.restart,
            rule.max_sweeps,
            rule.accept,
        )?;
        Ok(Self {
            codebooks,
            settings,
            precision,
            schedule: schedule.with_patience(settings.patience),
            kernel: Kernel::best(),
            circle: Circle::new(bits),
        })
    }

    /// The same resonator on another kernel, which gives the same answers.
    pub fn with_kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// One codebook for each factor.
    pub fn codebooks(&self) -> &[Codebook] {
        &self.codebooks
    }

    /// The settings.
    pub fn settings(&self) -> &PhasorSettings {
        &self.settings
    }

    /// The dimension of the codewords.
    pub fn dim(&self) -> Dim {
        self.codebooks[0].dim()
    }

    /// The widths that an input must have.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// A component is zero where its [`Cordic`] length is below `(W * dead_scale) >> 6`.
    pub fn dead_scale(&self) -> u32 {
        let unit = (self.precision.phase().amplitude() as u32) << Cordic::GUARD_BITS;
        self.settings.rule.dead * unit * 5 / 3
    }

    /// `phasors` as an input of this resonator's precision.
    pub fn input(&self, phasors: &Phasors) -> Polar {
        Polar::from_phasors(phasors, self.precision)
    }

    /// Codeword `factors[f]` of each codebook `f`, all bound together.
    ///
    /// # Errors
    /// Unless there is one index for each codebook, and within it.
    pub fn product(&self, factors: &[usize]) -> Result<Phasors, Error> {
        self.check_factors(factors)?;
        let identity = Phasors::identity(self.dim(), self.precision.phase());
        let codewords = self
            .codebooks
            .iter()
            .zip(factors)
            .map(|(codebook, &index)| codebook.codeword(index));
        Ok(codewords.fold(identity, |product, codeword| product.bind(&codeword)))
    }

    /// Finds a codeword of each codebook whose product is near `input`.
    ///
    /// # Errors
    /// If `input` has another dimension or precision.
    pub fn factorize(&self, input: &Polar) -> Result<Factorization, Error> {
        self.solve(input, None)
    }

    /// [`factorize`](Self::factorize) for each input, on all cores.
    ///
    /// # Errors
    /// If an input has another dimension or precision.
    pub fn factorize_batch(&self, inputs: &[Polar]) -> Result<Vec<Factorization>, Error> {
        inputs
            .par_iter()
            .map(|input| self.factorize(input))
            .collect()
    }

    /// Starts warm: the first estimates are the codewords `from`, such as an earlier answer's.
    ///
    /// # Errors
    /// As [`factorize`](Self::factorize) and [`product`](Self::product).
    pub fn resume(&self, input: &Polar, from: &[usize]) -> Result<Factorization, Error> {
        self.check_factors(from)?;
        self.solve(input, Some(from))
    }

    /// Binds `velocity` to the product of `from`, and [resumes](Self::resume) on that from there.
    ///
    /// # Errors
    /// As [`factorize`](Self::factorize) and [`product`](Self::product).
    pub fn advance(&self, velocity: &Polar, from: &[usize]) -> Result<Factorization, Error> {
        velocity.check(self.dim(), self.precision)?;
        self.resume(&velocity.bind(&self.product(from)?), from)
    }

    /// Finds up to `most` products whose weighted sum is `values`, by [`explain_away`].
    /// It needs magnitude bits to tell more than the strongest few.
    ///
    /// # Errors
    /// If `values` has another dimension, or holds NaN or an infinity.
    pub fn explain(&self, values: &[Complex64], most: usize) -> Result<Explanation, Error> {
        Error::check_length("components", self.dim().get(), values.len())?;
        let product = |factors: &[usize]| Ok(self.product(factors)?.to_complex());
        explain_away(values, most, self.precision, product, |input| {
            self.factorize(input)
        })
    }

    fn check_factors(&self, factors: &[usize]) -> Result<(), Error> {
        Error::check_length("factors", self.codebooks.len(), factors.len())?;
        let mut sizes = self.codebooks.iter().map(Codebook::size).zip(factors);
        sizes.try_for_each(|(len, &index)| {
            (index < len)
                .then_some(())
                .ok_or(Error::NoSuchItem { index, len })
        })
    }

    fn solve(&self, input: &Polar, warm: Option<&[usize]>) -> Result<Factorization, Error> {
        input.check(self.dim(), self.precision)?;
        let problem = Problem {
            resonator: self,
            input,
            warm,
        };
        Ok(self
            .kernel
            .shuffling(self.precision.phase().levels(), problem))
    }
}

struct Problem<'a> {
    resonator: &'a PhasorResonator,
    input: &'a Polar,
    warm: Option<&'a [usize]>,
}

impl ShuffleJob for Problem<'_> {
    type Output = Factorization;

    #[inline(always)]
    fn run(self, shuffle: impl Shuffle) -> Factorization {
        let mut network = PhasorNetwork::new(shuffle, self.resonator, self.input, self.warm);
        self.resonator.schedule.sweep(&mut network)
    }
}
