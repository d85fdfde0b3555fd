//! Scene analysis: from an image to the shape, colour and place of each object in it.

mod analysis;
mod bands;
mod image;
mod whitening;

use std::ops::RangeInclusive;

use num_complex::Complex64;

pub use analysis::Analysis;
use bands::Bands;
pub use image::{Colour, Image};

use super::phase::unit;
use super::{Codebook, PhaseBits, Phasors, Powers};
use crate::{Dim, Error, Generator};

/// Below this energy for each component, a scene vector is rounding error.
const EMPTY: f64 = 1e-12;

/// A template in a colour, with its top left corner at a pixel. It wraps round the scene's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object {
    /// Which template.
    pub shape: usize,
    /// Which colour.
    pub colour: usize,
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
}

/// Renner and others' scene code: an image is `sum(I(x, y, c) * C_c * H^x * V^y)`, so an object is
/// the product of four factors: its shape, its colour, `H^x` and `V^y`.
///
/// A component is then a Fourier coefficient of the image. Each is divided by the templates' mean
/// strength at its frequency, and the constant term is left out, so an even background is ignored.
/// The codebooks hold the phases of the whitened templates and colours. Answers are checked, and
/// explained away, with the templates and colours as they are.
///
/// ```
/// use kenyon_golden::Dim;
/// use kenyon_golden::phasor::{Image, Object, PhaseBits, SceneCode};
///
/// let template = |rows: &str| Image::new([3, 3], rows.bytes().map(|b| f32::from(b == b'#')).collect());
/// let templates = vec![template(".#.###.#.")?, template("#..#..###")?, template("#.#.#.#.#")?];
/// let code = SceneCode::new([16, 16], templates, SceneCode::COLOURS.to_vec(), Dim::new(1024)?, 1)?;
/// let resonator = code.resonator(PhaseBits::USUAL)?;
///
/// let object = Object { shape: 1, colour: 4, x: 9, y: 2 };
/// let image = code.render(&[object])?;
/// let found = code.analyse(&image, 3, resonator.precision(), |input| resonator.factorize(input))?;
/// assert_eq!(found.objects, [object]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SceneCode {
    size: [usize; 2],
    templates: Vec<Image<f32>>,
    colours: Vec<Colour>,
    /// Each component's frequency across and down.
    frequencies: Vec<[usize; 2]>,
    /// Each component's `C_c`, for red, green and blue.
    channels: Vec<[Complex64; 3]>,
    gains: Vec<f64>,
    whitens: bool,
    shape_vectors: Vec<Vec<Complex64>>,
    colour_vectors: Vec<Vec<Complex64>>,
}

impl SceneCode {
    /// The most shapes, and the most colours.
    pub const MAX_CHOICES: usize = 256;
    /// The largest dimension, twice what the authors use.
    pub const MAX_DIM: usize = 1 << 16;
    /// The widths and heights that a scene may have.
    pub const SIDES: RangeInclusive<usize> = 2..=image::MAX_SIDE;
    /// Red, green, blue, yellow, magenta, cyan and white.
    pub const COLOURS: [Colour; 7] = [
        [1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0],
        [1.0, 1.0, 0.0],
        [1.0, 0.0, 1.0],
        [0.0, 1.0, 1.0],
        [1.0, 1.0, 1.0],
    ];

    /// A code for scenes of this width and height.
    ///
    /// # Errors
    /// Unless the sides are 2 to 512, and there are 1 to 256 templates and as many colours at most,
    /// none of them blank or with NaN, and no template is larger than a scene.
    pub fn new(
        size: [usize; 2],
        templates: Vec<Image<f32>>,
        colours: Vec<Colour>,
        dim: Dim,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::with(size, templates, colours, dim, seed, true)
    }

    /// A code for shapes that only resemble their templates, such as handwriting.
    ///
    /// Whitening brings out fine detail, which such shapes do not share. Without it the resonator
    /// finds the template whose pixels match best, but tells overlapping objects apart less well.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn unwhitened(
        size: [usize; 2],
        templates: Vec<Image<f32>>,
        colours: Vec<Colour>,
        dim: Dim,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::with(size, templates, colours, dim, seed, false)
    }

    fn with(
        size: [usize; 2],
        templates: Vec<Image<f32>>,
        colours: Vec<Colour>,
        dim: Dim,
        seed: u64,
        whitens: bool,
    ) -> Result<Self, Error> {
        check(size, &templates, &colours, dim)?;
        let mut generator = Generator::new(seed);
        let choose = if whitens {
            Bands::level
        } else {
            Bands::by_power
        };
        let Bands { frequencies, gains } = choose(size, &templates, dim, &mut generator)?;
        let channels =
            Vec::from_iter((0..dim.get()).map(|_| [(); 3].map(|()| unit(generator.uniform()))));
        let levelled = |template: &Image<f32>| {
            let spectrum = template.spectrum(size, &frequencies, |value| value);
            spectrum
                .iter()
                .zip(&gains)
                .map(|(value, gain)| value * gain)
                .collect()
        };
        let mixed = |colour: &Colour| {
            let mix = |channels: &[Complex64; 3]| {
                channels
                    .iter()
                    .zip(colour)
                    .map(|(channel, &share)| channel * f64::from(share))
                    .sum()
            };
            channels.iter().map(mix).collect()
        };
        Ok(Self {
            shape_vectors: templates.iter().map(levelled).collect(),
            colour_vectors: colours.iter().map(mixed).collect(),
            size,
            templates,
            colours,
            frequencies,
            channels,
            gains,
            whitens,
        })
    }

    /// The dimension of a scene vector.
    pub fn dim(&self) -> Dim {
        Dim::new(self.gains.len()).expect("it was made from a dimension")
    }

    /// The width and height of a scene.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The shapes.
    pub fn templates(&self) -> &[Image<f32>] {
        &self.templates
    }

    /// The colours.
    pub fn colours(&self) -> &[Colour] {
        &self.colours
    }

    /// The vectors of the shapes and those of the colours, whose phases are the codewords.
    pub fn looks(&self) -> [Vec<Vec<Complex64>>; 2] {
        let shapes = match self.whitens {
            true => whitening::whiten(&self.shape_vectors),
            false => self.shape_vectors.clone(),
        };
        [shapes, whitening::whiten(&self.colour_vectors)]
    }

    /// `H` and `V`, the shifts by a pixel to the right and by a pixel down.
    pub fn shifts(&self) -> [Powers; 2] {
        [0, 1].map(|axis| {
            let frequencies = self.frequencies.iter().map(|pair| pair[axis] as i32);
            Powers::new(self.size[axis] as u32, frequencies.collect())
                .expect("`new` checked the size")
        })
    }

    /// The codebooks of shape, colour, x and y. The last two are [`Powers`].
    ///
    /// # Errors
    /// If whitening leaves nothing of a template or a colour.
    pub fn codebooks(&self, bits: PhaseBits) -> Result<Vec<Codebook>, Error> {
        let looks = self.looks().map(|vectors| {
            let phases = vectors
                .iter()
                .map(|vector| Phasors::from_complex(vector, bits));
            Codebook::new(&phases.collect::<Result<Vec<_>, _>>()?)
        });
        let places = self
            .shifts()
            .map(|powers| Codebook::of_powers(powers, bits));
        looks.into_iter().chain(places).collect()
    }

    /// The scene vector of `image`.
    ///
    /// # Errors
    /// If the image has another size, or holds NaN or an infinity.
    pub fn encode(&self, image: &Image) -> Result<Vec<Complex64>, Error> {
        let what = "the image";
        if image.size() != self.size {
            return Err(Error::ImageSize {
                what,
                found: image.size(),
                scene: self.size,
            });
        }
        Error::check_finite(
            what,
            image
                .pixels()
                .iter()
                .map(|pixel| pixel.iter().all(|value| value.is_finite())),
        )?;
        let spectra = [0, 1, 2]
            .map(|channel| image.spectrum(self.size, &self.frequencies, |pixel| pixel[channel]));
        let component = |at: usize| {
            spectra
                .iter()
                .zip(self.channels[at])
                .map(|(spectrum, channel)| spectrum[at] * channel)
                .sum::<Complex64>()
                * self.gains[at]
        };
        Ok((0..self.gains.len()).map(component).collect())
    }

    /// The image of `objects` on black. Where they overlap, light adds up to full brightness.
    ///
    /// # Errors
    /// If there is no such shape, colour or pixel.
    pub fn render(&self, objects: &[Object]) -> Result<Image, Error> {
        let [width, height] = self.size;
        let mut pixels = vec![[0.0f32; 3]; width * height];
        for object in objects {
            self.check_object(object)?;
            let template = &self.templates[object.shape];
            for (index, value) in template.pixels().iter().enumerate() {
                let (x, y) = (
                    object.x + index % template.size()[0],
                    object.y + index / template.size()[0],
                );
                for (light, share) in pixels[y % height * width + x % width]
                    .iter_mut()
                    .zip(self.colours[object.colour])
                {
                    *light = (*light + value * share).min(1.0);
                }
            }
        }
        Image::new(self.size, pixels)
    }

    fn check_object(&self, object: &Object) -> Result<(), Error> {
        Error::check_range(
            "an object's shape",
            object.shape,
            0..=self.templates.len() - 1,
        )?;
        Error::check_range(
            "an object's colour",
            object.colour,
            0..=self.colours.len() - 1,
        )?;
        Error::check_range("an object's x", object.x, 0..=self.size[0] - 1)?;
        Error::check_range("an object's y", object.y, 0..=self.size[1] - 1)
    }
}

fn check(
    size: [usize; 2],
    templates: &[Image<f32>],
    colours: &[Colour],
    dim: Dim,
) -> Result<(), Error> {
    Error::check_range("a scene's width", size[0], SceneCode::SIDES)?;
    Error::check_range("a scene's height", size[1], SceneCode::SIDES)?;
    Error::check_range(
        "the number of templates",
        templates.len(),
        1..=SceneCode::MAX_CHOICES,
    )?;
    Error::check_range(
        "the number of colours",
        colours.len(),
        1..=SceneCode::MAX_CHOICES,
    )?;
    Error::check_range("a scene's dimension", dim.get(), 1..=SceneCode::MAX_DIM)?;
    for template in templates {
        let (what, found) = ("a template", template.size());
        if found[0] > size[0] || found[1] > size[1] {
            return Err(Error::ImageSize {
                what,
                found,
                scene: size,
            });
        }
        Error::check_finite(
            what,
            template.pixels().iter().map(|value| value.is_finite()),
        )?;
    }
    for colour in colours {
        Error::check_finite("a colour", colour.map(f32::is_finite))?;
        if *colour == [0.0; 3] {
            return Err(Error::Blank { what: "a colour" });
        }
    }
    Ok(())
}
