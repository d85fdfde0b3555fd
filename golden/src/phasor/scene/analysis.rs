//! Finding the objects of a scene.

use num_complex::Complex64;

use super::{EMPTY, Image, Object, SceneCode, image};
use crate::phasor::explain::dot;
use crate::phasor::{PhaseBits, PhasorResonator, PhasorSettings, Polar, Precision, explain_away};
use crate::{Error, Factorization};

/// A scene is solved when its objects leave no more than this share of its energy.
const MOST_UNEXPLAINED: f64 = 0.5;
/// Parts of different objects can be more similar to a scene than chance, but not this similar.
const LEAST_SIMILARITY: f64 = 0.25;
/// Phases alone tell three objects apart. Magnitudes help with more.
const MAGNITUDE_BITS: usize = 2;

/// What a scene holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// Whether the objects explain at least half of the scene. An empty scene is solved.
    pub solved: bool,
    /// The objects, in the order they were found.
    pub objects: Vec<Object>,
    /// The share of the scene vector's energy that they leave.
    pub unexplained: f64,
    /// How many factorizations it took.
    pub factorizations: usize,
    /// Their sweeps, in all.
    pub sweeps: u64,
}

impl SceneCode {
    /// A resonator over [`codebooks`](Self::codebooks), with settings that suit scenes.
    ///
    /// # Errors
    /// As [`codebooks`](Self::codebooks).
    pub fn resonator(&self, bits: PhaseBits) -> Result<PhasorResonator, Error> {
        let codebooks = self.codebooks(bits)?;
        // Without whitening, the magnitudes say which frequencies matter.
        let magnitude_bits = match self.whitens {
            true => MAGNITUDE_BITS,
            false => Precision::MAX_MAGNITUDE_BITS,
        };
        let mut settings = PhasorSettings::for_unrelated(&codebooks, magnitude_bits)?;
        let rule = &mut settings.rule;
        // Wrong answers are stable here, so it pays to restart often and to keep the best.
        (rule.winners, rule.echo, rule.dead) = (4, 4, 0);
        (rule.restart, rule.max_sweeps, settings.patience) = (7, 400, 80);
        let precision = Precision::new(bits, settings.magnitude_bits)?;
        rule.accept = rule
            .accept
            .min(precision.distance_at(codebooks[0].dim(), LEAST_SIMILARITY));
        PhasorResonator::new(codebooks, settings)
    }

    /// Finds up to `most` objects in `image`, by [`explain_away`]. `factorize` is a resonator over
    /// [`codebooks`](Self::codebooks) that takes inputs of this `precision`.
    ///
    /// # Errors
    /// If [`encode`](Self::encode) refuses the image, or `factorize` fails.
    pub fn analyse<E: From<Error>>(
        &self,
        image: &Image,
        most: usize,
        precision: Precision,
        factorize: impl FnMut(&Polar) -> Result<Factorization, E>,
    ) -> Result<Analysis, E> {
        let mut scene = self.encode(image)?;
        if dot(&scene, &scene) < EMPTY * scene.len() as f64 {
            scene.fill(Complex64::ZERO);
        }
        let product = |factors: &[usize]| self.vector_of(&object_of(factors)?);
        let found = explain_away(&scene, most, precision, product, factorize)?;
        Ok(Analysis {
            solved: found.unexplained <= MOST_UNEXPLAINED,
            objects: found
                .parts
                .iter()
                .map(|part| object_of(&part.factors))
                .collect::<Result<_, _>>()?,
            unexplained: found.unexplained,
            factorizations: found.factorizations,
            sweeps: found.sweeps,
        })
    }

    /// The scene vector of `object` alone.
    ///
    /// # Errors
    /// If there is no such shape, colour or pixel.
    pub fn vector_of(&self, object: &Object) -> Result<Vec<Complex64>, Error> {
        self.check_object(object)?;
        let [across, down] = self.size.map(image::roots_of_unity);
        let looks = self.shape_vectors[object.shape]
            .iter()
            .zip(&self.colour_vectors[object.colour]);
        let placed = looks
            .zip(&self.frequencies)
            .map(|((shape, colour), [u, v])| {
                shape
                    * colour
                    * across[u * object.x % across.len()]
                    * down[v * object.y % down.len()]
            });
        Ok(placed.collect())
    }
}

fn object_of(factors: &[usize]) -> Result<Object, Error> {
    Error::check_length("factors", 4, factors.len())?;
    Ok(Object {
        shape: factors[0],
        colour: factors[1],
        x: factors[2],
        y: factors[3],
    })
}
