//! The plane on three axes, 120 degrees apart.

use super::phase::nearest_turn;
use super::{Codebook, PhaseBits, Phasors, Powers};
use crate::{Dim, Error, Generator};

pub(super) const SQRT_3: f64 = 1.732_050_807_568_877_2;
/// Unit vectors at 0, 120 and 240 degrees.
const AXES: [[f64; 2]; 3] = [[1.0, 0.0], [-0.5, SQRT_3 / 2.0], [-0.5, -SQRT_3 / 2.0]];
/// The largest modulus.
const MAX_MODULUS: usize = 1024;

/// The coordinates of `point` on the three axes, which sum to 0.
pub fn to_axes([x, y]: [f64; 2]) -> [f64; 3] {
    AXES.map(|axis| (axis[0] * x + axis[1] * y) * 2.0 / 3.0)
}

/// The point reached by these steps along the three axes. Equal steps along all three cancel.
pub fn from_axes(steps: [f64; 3]) -> [f64; 2] {
    [0, 1].map(|part| {
        AXES.iter()
            .zip(steps)
            .map(|(axis, step)| axis[part] * step)
            .sum()
    })
}

/// The `3m^2 - 3m + 1` points that 0 to `m - 1` steps along each axis reach, each once, as the
/// steps of which the least is 0.
pub fn lattice_points(modulus: u32) -> impl Iterator<Item = [u32; 3]> {
    let pairs = (0..modulus).flat_map(move |a| (0..modulus).map(move |b| (a, b)));
    pairs.flat_map(move |(a, b)| {
        (0..if a.min(b) == 0 { modulus } else { 1 }).map(move |c| [a, b, c])
    })
}

/// One module of grid cells: `z(p) = z_0^a * z_1^b * z_2^c`, for the coordinates [`to_axes`] gives.
///
/// The three base vectors hold `m`-th roots of unity whose phases sum to 0, so the code depends
/// only on the point, and repeats on a triangular lattice of side `m`.
///
/// ```
/// use kenyon_golden::phasor::{HexagonalCode, PhaseBits, from_axes};
/// use kenyon_golden::{Dim, Generator};
///
/// let code = HexagonalCode::new(5, Dim::new(500)?, &mut Generator::new(1))?;
/// let z = |steps| code.encode(from_axes(steps), PhaseBits::FINEST);
/// assert!(z([0.0, 0.0, 0.0])?.similarity(&z([0.0, 5.0, 0.0])?) > 0.99);
/// assert!(z([0.0, 0.0, 0.0])?.similarity(&z([0.0, 2.0, 0.0])?).abs() < 0.1);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HexagonalCode {
    dim: Dim,
    modulus: u32,
    frequencies: Vec<[i32; 3]>,
}

impl HexagonalCode {
    /// A random code of period `modulus`.
    ///
    /// # Errors
    /// Unless the modulus is 2 to 1,024.
    pub fn new(modulus: u32, dim: Dim, generator: &mut Generator) -> Result<Self, Error> {
        Error::check_range("a hexagonal modulus", modulus as usize, 2..=MAX_MODULUS)?;
        let m = modulus as i32;
        let draw = |_| {
            let [a, b] = [(); 2].map(|()| generator.below(modulus as usize) as i32);
            // Of the frequencies that agree on the lattice, the slowest are smoothest between.
            let mut aliases =
                [[a, b], [a - m, b], [a, b - m], [a - m, b - m]].map(|[a, b]| [a, b, -a - b]);
            generator.shuffle(&mut aliases);
            aliases.sort_by_key(|alias| alias.iter().map(|k| k * k).sum::<i32>());
            aliases[0]
        };
        Ok(Self {
            dim,
            modulus,
            frequencies: (0..dim.get()).map(draw).collect(),
        })
    }

    /// The period along each axis.
    pub fn modulus(&self) -> u32 {
        self.modulus
    }

    /// Each component's phase on the three axes, in `m`-ths of a turn for a unit step.
    pub fn frequencies(&self) -> &[[i32; 3]] {
        &self.frequencies
    }

    /// The code of `point`.
    ///
    /// # Errors
    /// If a coordinate is NaN or infinite.
    pub fn encode(&self, point: [f64; 2], bits: PhaseBits) -> Result<Phasors, Error> {
        let turns = to_axes(point).map(|steps| steps / f64::from(self.modulus));
        Error::check_finite("a point", point.map(f64::is_finite))?;
        Ok(Phasors::from_turns(self.dim, bits, |at| {
            nearest_turn(
                self.frequencies[at]
                    .iter()
                    .zip(turns)
                    .map(|(&k, turns)| f64::from(k) * turns)
                    .sum(),
            )
        }))
    }

    /// For each axis, the codewords of 0 to `m - 1` steps along it.
    ///
    /// # Errors
    /// If the modulus times the dimension is above 2^28.
    pub fn codebooks(&self, bits: PhaseBits) -> Result<Vec<Codebook>, Error> {
        let base = |axis: usize| {
            Powers::new(
                self.modulus,
                self.frequencies.iter().map(|k| k[axis]).collect(),
            )
        };
        (0..3)
            .map(|axis| Codebook::of_powers(base(axis)?, bits))
            .collect()
    }

    /// The base vectors of a step of `1 / ticks[0]` along x and of `sqrt(3) / ticks[1]` along y.
    /// The code repeats after `m` times as many ticks.
    pub(super) fn rectangular_bases(&self, ticks: [u32; 2]) -> Result<[Powers; 2], Error> {
        let (along_x, along_y) = self.frequencies.iter().map(|k| (k[0], k[1] - k[2])).unzip();
        Ok([
            Powers::new(self.modulus * ticks[0], along_x)?,
            Powers::new(self.modulus * ticks[1], along_y)?,
        ])
    }
}
