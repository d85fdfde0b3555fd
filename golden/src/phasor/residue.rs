//! Residue numbers as phasor vectors.

use super::moduli::euclid;
use super::phase::{fraction_of_turn, nearest_turn};
use super::{
    Codebook, Moduli, PhaseBits, PhasorResonator, PhasorSettings, Phasors, Polar, Powers, Turn,
};
use crate::{Dim, Error, Factorization, Generator};

/// What is taken off a fraction, in turn, until it is near enough to a whole number to decode.
const OFFSETS: [f64; 4] = [0.0, 0.5, 0.25, 0.75];
/// The divisions of a unit in the first, rough search for a fraction.
const ROUGH_DIVISIONS: usize = 8;

/// Kymn and others' residue code: `z(x) = z_0^x * z_1^x * ...`, where the components of `z_i` are
/// random `m_i`-th roots of unity, so that `z_i^x` depends only on `x mod m_i`.
///
/// ```
/// use kenyon_golden::Dim;
/// use kenyon_golden::phasor::{Moduli, PhaseBits, ResidueSystem};
///
/// let system = ResidueSystem::new(Moduli::new(&[11, 13, 17])?, Dim::new(512)?, 1)?;
/// let product = system.multiply(&system.encode(41)?, &system.encode(26)?)?;
///
/// let resonator = system.resonator(PhaseBits::USUAL)?;
/// let input = resonator.input(&product.to_phasors(PhaseBits::USUAL));
/// assert_eq!(system.decode(&resonator.factorize(&input)?)?, Some(1066));
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResidueSystem {
    moduli: Moduli,
    dim: Dim,
    seed: u64,
    bases: Vec<Powers>,
}

/// A number in a [`ResidueSystem`], held exactly: a root of unity for each modulus and component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResidueVector {
    moduli: Moduli,
    dim: Dim,
    seed: u64,
    /// For each modulus `m`, each component's phase in `m`-ths of a turn.
    indices: Vec<Vec<u32>>,
}

impl ResidueVector {
    /// The moduli's vectors bound together, and then cut to `bits`.
    pub fn to_phasors(&self, bits: PhaseBits) -> Phasors {
        Phasors::from_turns(self.dim, bits, |at| {
            let roots = self.indices.iter().zip(self.moduli.get());
            roots
                .map(|(indices, &modulus)| fraction_of_turn(indices[at].into(), modulus))
                .sum()
        })
    }
}

/// A decoded number that need not be whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fraction {
    /// The number, from 0 up to the range.
    pub value: f64,
    /// The similarity of its code to the input.
    pub similarity: f64,
}

impl ResidueSystem {
    /// The finest division of a unit that a fraction is decoded to.
    pub const MAX_DIVISIONS: usize = 256;

    /// A system whose base vector for modulus `i` comes from stream `i` of `seed`.
    ///
    /// # Errors
    /// If a modulus times the dimension is above 2^28.
    pub fn new(moduli: Moduli, dim: Dim, seed: u64) -> Result<Self, Error> {
        let base = |(stream, &modulus): (u64, &u32)| {
            Codebook::check_size(modulus as usize, dim.get())?;
            let mut generator = Generator::stream(seed, stream);
            Powers::new(modulus, frequencies(modulus, dim, &mut generator))
        };
        let bases = (0..)
            .zip(moduli.get())
            .map(base)
            .collect::<Result<_, _>>()?;
        Ok(Self {
            moduli,
            dim,
            seed,
            bases,
        })
    }

    /// The moduli.
    pub fn moduli(&self) -> &Moduli {
        &self.moduli
    }

    /// The dimension of the vectors.
    pub fn dim(&self) -> Dim {
        self.dim
    }

    /// The base vector of each modulus.
    pub fn bases(&self) -> &[Powers] {
        &self.bases
    }

    /// For each modulus, the codewords of its residues.
    pub fn codebooks(&self, bits: PhaseBits) -> Vec<Codebook> {
        let codebook = |base: &Powers| {
            Codebook::of_powers(base.clone(), bits).expect("`new` checked the size")
        };
        self.bases.iter().map(codebook).collect()
    }

    /// A resonator with derived settings, whose factors are a number's residues.
    ///
    /// # Errors
    /// As [`PhasorResonator::new`].
    pub fn resonator(&self, bits: PhaseBits) -> Result<PhasorResonator, Error> {
        let codebooks = self.codebooks(bits);
        let settings = PhasorSettings::derive(&codebooks, 0)?;
        PhasorResonator::new(codebooks, settings)
    }

    /// The vector of `number`.
    ///
    /// # Errors
    /// If it is not below the range.
    pub fn encode(&self, number: u64) -> Result<ResidueVector, Error> {
        let residues = self.moduli.residues(number)?;
        Ok(self.vector(|which, at| {
            i64::from(self.bases[which].frequencies()[at]) * residues[which] as i64
        }))
    }

    /// The number that a resonator's `answer` stands for, if it is solved.
    ///
    /// # Errors
    /// If the answer is not one residue for each modulus.
    pub fn decode(&self, answer: &Factorization) -> Result<Option<u64>, Error> {
        Ok(answer
            .solved
            .then_some(self.moduli.number(&answer.factors)?))
    }

    /// The vector of `a + b`, modulo the range. This is binding: phases add.
    ///
    /// # Errors
    /// If a vector belongs to another system.
    pub fn add(&self, a: &ResidueVector, b: &ResidueVector) -> Result<ResidueVector, Error> {
        self.combine(a, b, |a, b, _, _| a + b)
    }

    /// The vector of `a - b`, modulo the range.
    ///
    /// # Errors
    /// If a vector belongs to another system.
    pub fn subtract(&self, a: &ResidueVector, b: &ResidueVector) -> Result<ResidueVector, Error> {
        self.combine(a, b, |a, b, _, _| a - b)
    }

    /// The vector of `a * b`, modulo the range. Phase indices `k a` and `k b` multiply to
    /// `k k a b`, and the inverse of the base's own index `k` takes one `k` away.
    ///
    /// # Errors
    /// If a modulus is not prime, or a vector belongs to another system.
    pub fn multiply(&self, a: &ResidueVector, b: &ResidueVector) -> Result<ResidueVector, Error> {
        self.moduli.check_prime()?;
        self.combine(a, b, |a, b, base, modulus| {
            let (_, inverse) = euclid(base.rem_euclid(modulus as i32) as u32, modulus);
            a * b * i64::from(inverse)
        })
    }

    /// The vector of a number that need not be whole.
    ///
    /// # Errors
    /// Unless it is from 0 and below the range.
    pub fn encode_fraction(&self, value: f64, bits: PhaseBits) -> Result<Phasors, Error> {
        if !(0.0..self.moduli.range() as f64).contains(&value) {
            return Err(Error::BadNumber {
                what: "the number",
                allowed: "from 0 and below the product of the moduli",
            });
        }
        Ok(self.power(value, bits))
    }

    /// Decodes `input` to the nearest of `divisions` steps a unit, or `None` if it is unsolved.
    ///
    /// In each modulus, a fraction resembles the residues on either side of it, so `factorize`
    /// finds one of those, if need be after an offset is unbound. The steps near each whole number
    /// that these residues allow are then compared.
    ///
    /// # Errors
    /// If `divisions` is not 1 to 256, `input` has another dimension, or `factorize` fails.
    pub fn decode_fraction<E: From<Error>>(
        &self,
        input: &Polar,
        divisions: usize,
        mut factorize: impl FnMut(&Polar) -> Result<Factorization, E>,
    ) -> Result<Option<Fraction>, E> {
        Error::check_range(
            "the number of divisions",
            divisions,
            1..=Self::MAX_DIVISIONS,
        )?;
        input.check(self.dim, input.precision())?;
        for offset in OFFSETS {
            let answer = factorize(&input.bind(&self.power(-offset, input.phasors().bits())))?;
            if answer.solved {
                let floors = self.floors(&answer.factors)?.into_iter();
                let starts = floors.map(|floor| floor as f64 + offset);
                return Ok(self.nearest_step(input.phasors(), starts, divisions));
            }
        }
        Ok(None)
    }

    /// Every number that has, in each modulus, the one of `residues` or the one below it.
    fn floors(&self, residues: &[usize]) -> Result<Vec<u64>, Error> {
        Error::check_length("residues", self.bases.len(), residues.len())?;
        let floor = |lowered: usize| {
            let moduli = self.moduli.get().iter().map(|&modulus| modulus as usize);
            let lower =
                |(which, m): (usize, usize)| (residues[which] + m - (lowered >> which & 1)) % m;
            (self.moduli).number(&Vec::from_iter(moduli.enumerate().map(lower)))
        };
        (0..1 << residues.len()).map(floor).collect()
    }

    /// The step most similar to `input`, within a unit after one of `starts`.
    fn nearest_step(
        &self,
        input: &Phasors,
        starts: impl Iterator<Item = f64>,
        divisions: usize,
    ) -> Option<Fraction> {
        let (input, steps) = (input.with_bits(PhaseBits::FINEST), divisions as f64);
        let rated = |value: f64| Fraction {
            value: value.rem_euclid(self.moduli.range() as f64),
            similarity: input.similarity(&self.power(value, PhaseBits::FINEST)),
        };
        let by_similarity = |a: &Fraction, b: &Fraction| a.similarity.total_cmp(&b.similarity);
        let rough = starts.flat_map(|start| {
            (0..ROUGH_DIVISIONS).map(move |step| start + step as f64 / ROUGH_DIVISIONS as f64)
        });
        let nearest = libm::round(rough.map(rated).max_by(by_similarity)?.value * steps);
        let reach = divisions.div_ceil(ROUGH_DIVISIONS) as i32;
        let fine = (-reach..=reach).map(|step| (nearest + f64::from(step)) / steps);
        fine.map(rated).max_by(by_similarity)
    }

    fn power(&self, exponent: f64, bits: PhaseBits) -> Phasors {
        let turns =
            |base: &Powers| exponent.rem_euclid(base.period().into()) / f64::from(base.period());
        let turns = Vec::from_iter(self.bases.iter().map(|base| nearest_turn(turns(base))));
        Phasors::from_turns(self.dim, bits, |at| {
            let times = |(base, turn): (&Powers, &Turn)| {
                turn * std::num::Wrapping(base.frequencies()[at] as u32)
            };
            self.bases.iter().zip(&turns).map(times).sum()
        })
    }

    /// `operation` gets the two phase indices, the base's and the modulus.
    fn combine(
        &self,
        a: &ResidueVector,
        b: &ResidueVector,
        operation: impl Fn(i64, i64, i32, u32) -> i64,
    ) -> Result<ResidueVector, Error> {
        let own = |vector: &ResidueVector| {
            (&vector.moduli, vector.dim, vector.seed) == (&self.moduli, self.dim, self.seed)
        };
        if !(own(a) && own(b)) {
            return Err(Error::ForeignResidues);
        }
        Ok(self.vector(|which, at| {
            let base = &self.bases[which];
            operation(
                a.indices[which][at].into(),
                b.indices[which][at].into(),
                base.frequencies()[at],
                base.period(),
            )
        }))
    }

    /// The vector whose phase index is `index(modulus number, component)`.
    fn vector(&self, index: impl Fn(usize, usize) -> i64) -> ResidueVector {
        let indices = self
            .moduli
            .get()
            .iter()
            .enumerate()
            .map(|(which, &modulus)| {
                (0..self.dim.get())
                    .map(|at| index(which, at).rem_euclid(modulus.into()) as u32)
                    .collect()
            });
        ResidueVector {
            moduli: self.moduli.clone(),
            dim: self.dim,
            seed: self.seed,
            indices: indices.collect(),
        }
    }
}

/// Which root of unity each component of a base vector is.
///
/// If every root comes equally often, different residues are nearly orthogonal. With few
/// components to a root they are so nearly orthogonal that a resonator's first guess says nothing
/// of the answer, so the roots are then drawn independently.
fn frequencies(modulus: u32, dim: Dim, generator: &mut Generator) -> Vec<i32> {
    if 4 * modulus as usize > dim.get() {
        let draw = |_| generator.below(modulus as usize) as i32;
        return (0..dim.get()).map(draw).collect();
    }
    let mut roots = Vec::from_iter(0..modulus as i32);
    generator.shuffle(&mut roots);
    let mut frequencies = Vec::from_iter(roots.into_iter().cycle().take(dim.get()));
    generator.shuffle(&mut frequencies);
    frequencies
}
