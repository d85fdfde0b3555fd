//! The frequency of each component of a scene vector, and its gain.

use super::{EMPTY, Image};
use crate::{Dim, Error, Generator};

/// The share of the templates' mean power below which a frequency is not amplified further.
const POWER_FLOOR: f64 = 0.1;

/// Each component's frequency across and down, and what its Fourier coefficient is multiplied by.
pub(super) struct Bands {
    pub frequencies: Vec<[usize; 2]>,
    pub gains: Vec<f64>,
}

impl Bands {
    /// Every frequency equally often, and as strong as any other.
    pub fn level(
        size: [usize; 2],
        templates: &[Image<f32>],
        dim: Dim,
        generator: &mut Generator,
    ) -> Result<Self, Error> {
        let mut every = every_frequency(size);
        generator.shuffle(&mut every);
        let frequencies = Vec::from_iter(every.into_iter().cycle().take(dim.get()));
        let powers = mean_powers(size, templates, &frequencies)?;
        let floor = POWER_FLOOR * powers.iter().sum::<f64>() / dim.get() as f64;
        let gains = powers
            .iter()
            .map(|power| 1.0 / libm::sqrt(power + floor))
            .collect();
        Ok(Self { frequencies, gains })
    }

    /// Each frequency as often as the templates' power asks. The gains even that out again, so
    /// that scene vectors have the dot products of their pixels.
    pub fn by_power(
        size: [usize; 2],
        templates: &[Image<f32>],
        dim: Dim,
        generator: &mut Generator,
    ) -> Result<Self, Error> {
        let every = every_frequency(size);
        let powers = mean_powers(size, templates, &every)?;
        let running = Vec::from_iter(powers.iter().scan(0.0, |total, power| {
            *total += power;
            Some(*total)
        }));
        let share = running[running.len() - 1] / dim.get() as f64;
        let pick = |at: usize| running.partition_point(|&total| total <= (at as f64 + 0.5) * share);
        let mut picks = Vec::from_iter((0..dim.get()).map(pick));
        generator.shuffle(&mut picks);
        let band = |pick: usize| (every[pick], 1.0 / libm::sqrt(powers[pick]));
        let (frequencies, gains) = picks.into_iter().map(band).unzip();
        Ok(Self { frequencies, gains })
    }
}

/// All but the constant term.
fn every_frequency([width, height]: [usize; 2]) -> Vec<[usize; 2]> {
    (1..width * height)
        .map(|index| [index % width, index / width])
        .collect()
}

fn mean_powers(
    size: [usize; 2],
    templates: &[Image<f32>],
    frequencies: &[[usize; 2]],
) -> Result<Vec<f64>, Error> {
    let mut powers = vec![0.0; frequencies.len()];
    for template in templates {
        let spectrum = template.spectrum(size, frequencies, |value| value);
        if spectrum.iter().all(|value| value.norm_sqr() < EMPTY) {
            return Err(Error::Blank { what: "a template" });
        }
        for (power, value) in powers.iter_mut().zip(spectrum) {
            *power += value.norm_sqr() / templates.len() as f64;
        }
    }
    Ok(powers)
}
