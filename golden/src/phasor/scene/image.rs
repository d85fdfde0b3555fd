//! Pictures, and their Fourier transforms.

use num_complex::Complex64;

use crate::Error;
use crate::phasor::phase::unit;

/// Red, green and blue, from 0 to 1.
pub type Colour = [f32; 3];

/// The longest side of an image.
pub(super) const MAX_SIDE: usize = 512;

/// A picture, row by row from the top left. Templates have one number a pixel, from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<P = Colour> {
    size: [usize; 2],
    pixels: Vec<P>,
}

impl<P: Copy> Image<P> {
    /// An image of this width and height.
    ///
    /// # Errors
    /// Unless each side is 1 to 512, and `pixels` fills it exactly.
    pub fn new(size: [usize; 2], pixels: Vec<P>) -> Result<Self, Error> {
        Error::check_range("an image's width", size[0], 1..=MAX_SIDE)?;
        Error::check_range("an image's height", size[1], 1..=MAX_SIDE)?;
        Error::check_length("pixels", size[0] * size[1], pixels.len())?;
        Ok(Self { size, pixels })
    }

    /// The width and the height.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The pixels.
    pub fn pixels(&self) -> &[P] {
        &self.pixels
    }

    /// `sum(value(pixel) * exp(2 pi i (u x / W + v y / H)))` at each `[u, v]` of `frequencies`, on a
    /// torus of `W` by `H` with the image at its top left.
    pub(super) fn spectrum(
        &self,
        torus: [usize; 2],
        frequencies: &[[usize; 2]],
        value: impl Fn(P) -> f32,
    ) -> Vec<Complex64> {
        let [across, down] = torus.map(roots_of_unity);
        let rows = Vec::from_iter(self.pixels.chunks(self.size[0]).enumerate().filter_map(
            |(y, row)| {
                let lit = Vec::from_iter(
                    row.iter()
                        .map(|&pixel| f64::from(value(pixel)))
                        .enumerate()
                        .filter(|&(_, value)| value != 0.0),
                );
                let at = |u: usize| {
                    lit.iter()
                        .map(|&(x, value)| across[u * x % torus[0]] * value)
                        .sum::<Complex64>()
                };
                (!lit.is_empty()).then(|| (y, Vec::from_iter((0..torus[0]).map(at))))
            },
        ));
        let at = |&[u, v]: &[usize; 2]| {
            rows.iter()
                .map(|(y, row)| row[u] * down[v * y % torus[1]])
                .sum()
        };
        frequencies.iter().map(at).collect()
    }
}

pub(super) fn roots_of_unity(count: usize) -> Vec<Complex64> {
    (0..count)
        .map(|step| unit(step as f64 / count as f64))
        .collect()
}
