//! Path integration: a position code that is moved by binding and kept clean by a resonator.

use std::num::Wrapping;
use std::ops::RangeInclusive;

use super::hexagonal::SQRT_3;
use super::phase::fraction_of_turn;
use super::{
    Codebook, HexagonalCode, Moduli, PhaseBits, PhasorResonator, PhasorSettings, Phasors, Powers,
};
use crate::resonator::FACTORS;
use crate::{Dim, Error, Factorization, Generator};

/// Ticks divide a unit along x, and `sqrt(3)` along y, as the triangular lattice repeats.
const SPANS: [f64; 2] = [1.0, SQRT_3];
/// Noise of concentration 2 moves one module's best position by `0.47 / sqrt(D)` units. With
/// `sqrt(D)` over this many ticks in a unit, half a tick is nearly five times as far.
const TICK_MARGIN: f64 = 4.4;
/// The sweeps after which a step is given up.
const MAX_SWEEPS: u32 = 8;

/// A position in the plane as the product of one [`HexagonalCode`] for each modulus.
///
/// Each module has two factors, rings of states a *tick* apart along x and along y. Clean-up lets
/// every ring fall onto a state, so noise of less than half a tick leaves no trace. The modules'
/// rings are staggered, so that three of them resolve a third of a tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathCode {
    moduli: Moduli,
    dim: Dim,
    ticks: [u32; 2],
    modules: Vec<HexagonalCode>,
    /// Along x and then y, for each module in turn.
    rings: Vec<Powers>,
}

impl PathCode {
    /// The ticks that a unit may have. With fewer, a tick is longer than clean-up can follow.
    pub const TICKS: RangeInclusive<usize> = 4..=32;

    /// The ticks in a unit that withstand noise of concentration 2 at this dimension.
    pub fn usual_ticks(dim: Dim) -> u32 {
        let ticks = libm::round(libm::sqrt(dim.get() as f64) / TICK_MARGIN) as usize;
        ticks.clamp(*Self::TICKS.start(), *Self::TICKS.end()) as u32
    }

    /// A code with `ticks` in a unit, whose module `i` comes from stream `i` of `seed`.
    ///
    /// # Errors
    /// If there are more than 3 moduli, one is above 1,024, or `ticks` is not 4 to 32.
    pub fn new(moduli: Moduli, dim: Dim, ticks: u32, seed: u64) -> Result<Self, Error> {
        Error::check_range(
            "the number of a path's moduli",
            moduli.get().len(),
            2..=FACTORS.end() / 2,
        )?;
        Error::check_range("`ticks`", ticks as usize, Self::TICKS)?;
        let ticks = SPANS.map(|span| libm::round(span * f64::from(ticks)) as u32);
        let (mut modules, mut rings) = (Vec::new(), Vec::new());
        for (stream, &modulus) in (0..).zip(moduli.get()) {
            let module = HexagonalCode::new(modulus, dim, &mut Generator::stream(seed, stream))?;
            rings.extend(module.rectangular_bases(ticks)?);
            modules.push(module);
        }
        Ok(Self {
            moduli,
            dim,
            ticks,
            modules,
            rings,
        })
    }

    /// The moduli.
    pub fn moduli(&self) -> &Moduli {
        &self.moduli
    }

    /// The code of each modulus.
    pub fn modules(&self) -> &[HexagonalCode] {
        &self.modules
    }

    /// A resonator over the rings that follows [short](PathIntegrator::LONGEST_STEP) steps.
    /// Neighbouring states differ by small angles, so it wants [`PhaseBits::FINE`] or more.
    ///
    /// # Errors
    /// If a ring has more than 2^28 phases.
    pub fn resonator(&self, bits: PhaseBits) -> Result<PhasorResonator, Error> {
        let codebook = |ring: &Powers| Codebook::of_powers(ring.clone(), bits);
        let codebooks = self
            .rings
            .iter()
            .map(codebook)
            .collect::<Result<Vec<_>, _>>()?;
        let mut settings = PhasorSettings::for_unrelated(&codebooks, 0)?;
        let rule = &mut settings.rule;
        (rule.winners, rule.echo, rule.dead) = (1, 0, 0);
        (rule.restart, rule.max_sweeps, settings.patience) = (MAX_SWEEPS, MAX_SWEEPS, 1);
        PhasorResonator::new(codebooks, settings)
    }

    /// The factors of the origin.
    pub fn origin(&self) -> Vec<usize> {
        vec![0; self.rings.len()]
    }

    /// An odometer at the origin.
    pub fn odometer(&self) -> Odometer<'_> {
        Odometer {
            code: self,
            within_tick: [0.0; 2],
        }
    }

    /// How far a position can be from the origin along x and along y, before the code repeats.
    pub fn reach(&self) -> [f64; 2] {
        SPANS.map(|span| span * self.moduli.range() as f64 / 2.0)
    }

    /// The position within [`reach`](Self::reach) that a resonator's `factors` stand for.
    ///
    /// # Errors
    /// Unless there are two factors for each modulus.
    pub fn position(&self, factors: &[usize]) -> Result<[f64; 2], Error> {
        Error::check_length("factors", self.rings.len(), factors.len())?;
        let along = |axis: usize| -> Result<f64, Error> {
            let spans = factors[axis..]
                .iter()
                .step_by(2)
                .map(|&tick| tick as f64 / f64::from(self.ticks[axis]));
            // The modules agree on the fraction of a span, and the whole spans are residues.
            let fraction = factors[axis] as f64 / f64::from(self.ticks[axis]) % 1.0;
            let (mut residues, mut fractions) = (Vec::new(), 0.0);
            for (spans, &modulus) in spans.zip(self.moduli.get()) {
                let whole = libm::round(spans - fraction);
                residues.push(whole.rem_euclid(modulus.into()) as usize);
                fractions += spans - whole;
            }
            let spans = self.moduli.number(&residues)? as f64 + fractions / residues.len() as f64;
            let range = self.moduli.range() as f64;
            Ok((spans - range * libm::round(spans / range)) * SPANS[axis])
        };
        Ok([along(0)?, along(1)?])
    }
}

/// Turns displacements into velocity codes of whole ticks.
///
/// Like a wheel between two clicks, it keeps the part of a tick that it has not yet reported, so
/// rounding does not add up. It knows nothing else of the position.
#[derive(Clone, Debug)]
pub struct Odometer<'a> {
    code: &'a PathCode,
    within_tick: [f64; 2],
}

impl Odometer<'_> {
    /// The code of the next `displacement`.
    ///
    /// # Errors
    /// If it is longer than a quarter of a unit, which clean-up could not follow, or is not finite.
    pub fn velocity(&mut self, displacement: [f64; 2], bits: PhaseBits) -> Result<Phasors, Error> {
        if !(0.0..=PathIntegrator::LONGEST_STEP)
            .contains(&libm::hypot(displacement[0], displacement[1]))
        {
            return Err(Error::BadNumber {
                what: "a step's length",
                allowed: "a number from 0 to 0.25",
            });
        }
        let PathCode {
            dim,
            ticks,
            modules,
            rings,
            ..
        } = self.code;
        let before = self.within_tick;
        let after = [0, 1]
            .map(|axis| before[axis] + displacement[axis] / SPANS[axis] * f64::from(ticks[axis]));
        self.within_tick = after.map(|ticks| ticks - libm::floor(ticks));

        let turns = Vec::from_iter(rings.iter().enumerate().map(|(index, ring)| {
            let (axis, stagger) = (index % 2, ((index / 2) as f64 + 0.5) / modules.len() as f64);
            let clicks = libm::floor(after[axis] + stagger) - libm::floor(before[axis] + stagger);
            fraction_of_turn(clicks as i64, ring.period())
        }));
        Ok(Phasors::from_turns(*dim, bits, |at| {
            rings
                .iter()
                .zip(&turns)
                .map(|(ring, turn)| turn * Wrapping(ring.frequencies()[at] as u32))
                .sum()
        }))
    }
}

/// Follows a path from the origin, as the hardware does for a run of `advance` requests.
///
/// ```
/// use kenyon_golden::phasor::{Moduli, PathCode, PathIntegrator, PhaseBits, VonMises};
/// use kenyon_golden::{Dim, Generator};
///
/// let (dim, bits) = (Dim::new(1024)?, PhaseBits::FINE);
/// let code = PathCode::new(Moduli::new(&[3, 5, 7])?, dim, PathCode::usual_ticks(dim), 1)?;
/// let (mut odometer, mut integrator) = (code.odometer(), PathIntegrator::new(&code, bits)?);
/// let (noise, mut generator) = (VonMises::new(2.0)?, Generator::new(2));
/// for _ in 0..50 {
///     let velocity = odometer.velocity([0.2, -0.1], bits)?;
///     integrator.step(&velocity.with_noise(&noise, &mut generator))?;
/// }
/// let [x, y] = integrator.position();
/// assert!((x - 10.0).hypot(y + 5.0) < 0.1);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PathIntegrator<'a> {
    code: &'a PathCode,
    resonator: PhasorResonator,
    state: Vec<usize>,
}

impl<'a> PathIntegrator<'a> {
    /// The longest step, in units. At twice this, the old state no longer resembles the new.
    pub const LONGEST_STEP: f64 = 0.25;

    /// An integrator at the origin.
    ///
    /// # Errors
    /// As [`PathCode::resonator`].
    pub fn new(code: &'a PathCode, bits: PhaseBits) -> Result<Self, Error> {
        Ok(Self {
            code,
            resonator: code.resonator(bits)?,
            state: code.origin(),
        })
    }

    /// Binds `velocity` to the position's code, and cleans that up from a warm start.
    ///
    /// # Errors
    /// If `velocity` has another dimension.
    pub fn step(&mut self, velocity: &Phasors) -> Result<Factorization, Error> {
        let answer = self
            .resonator
            .advance(&self.resonator.input(velocity), &self.state)?;
        self.state.clone_from(&answer.factors);
        Ok(answer)
    }

    /// Where it takes itself to be.
    pub fn position(&self) -> [f64; 2] {
        self.code
            .position(&self.state)
            .expect("the state has a factor for each ring")
    }
}
