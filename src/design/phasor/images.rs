//! PNG files as templates and scenes, and the picture of what was found in them.

use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, Rgb, RgbImage, Rgba32FImage};
use kenyon_golden::phasor::{Colour, Image};

use crate::console::{self, counted};
use crate::{Error, Result};

/// Well above a PNG of the largest scene.
const MAX_BYTES: u64 = 64 << 20;
/// A tile of a picture is enlarged to about this many pixels across.
const TILE_SIDE: usize = 200;
const GAP: usize = 4;
const GAP_COLOUR: Rgb<u8> = Rgb([128; 3]);

/// A PNG file in memory, where it is far smaller than its pixels.
pub struct Png {
    pub path: PathBuf,
    bytes: Vec<u8>,
}

impl Png {
    /// The file at `path`, or those of the folder at `path` in the order of their names.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        if !path.is_dir() {
            return Ok(vec![Self::read(path.to_owned())?]);
        }
        let entries = fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let mut entries = entries.map_err(|error| Error::reading(path, error))?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_key(fs::DirEntry::file_name);
        let is_png = |path: &PathBuf| {
            path.extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("png"))
        };
        let (pngs, others): (Vec<_>, Vec<_>) =
            entries.iter().map(fs::DirEntry::path).partition(is_png);
        if pngs.is_empty() {
            return Err(Error::input(format!(
                "{} holds no .png files",
                path.display()
            )));
        }
        if let Some(first) = others.first() {
            let count = counted(
                others.len(),
                "file that is not .png",
                "files that are not .png",
            );
            console::note(format_args!(
                "passed over {count}, such as {}",
                first.display()
            ));
        }
        pngs.into_iter().map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Result<Self> {
        let mut bytes = Vec::new();
        (File::open(&path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)))
            .map_err(|error| Error::reading(&path, error))?;
        Ok(Self { path, bytes })
    }

    /// The image as a scene of `size`: its light, less that of the `background`.
    pub fn scene(&self, size: [usize; 2], background: Colour) -> Result<Image> {
        let pixels = self.decode(size, |found| found == size)?;
        let light =
            |pixel: &image::Rgba<f32>| [0, 1, 2].map(|c| pixel[3] * (pixel[c] - background[c]));
        Ok(Image::new(size, pixels.pixels().map(light).collect())?)
    }

    /// The image as a template within a `scene`: 1 where it is most opaque or, if it has no
    /// transparency, where it differs most from the `background`.
    pub fn template(&self, scene: [usize; 2], background: Colour) -> Result<Image<f32>> {
        let pixels = self.decode(scene, |found| found[0] <= scene[0] && found[1] <= scene[1])?;
        let opaque = pixels.pixels().all(|pixel| pixel[3] == 1.0);
        let ink = Vec::from_iter(pixels.pixels().map(|pixel| {
            match opaque {
                true => (0..3)
                    .map(|c| (pixel[c] - background[c]).abs())
                    .fold(0.0, f32::max),
                false => pixel[3],
            }
        }));
        let most = ink.iter().copied().fold(0.0, f32::max);
        if most == 0.0 {
            let error = Error::input(format!("{} is blank", self.path.display()));
            return Err(
                error.help("draw the shape on the design's `background`, or on a transparent one")
            );
        }
        let size = [pixels.width(), pixels.height()].map(|side| side as usize);
        Ok(Image::new(
            size,
            ink.into_iter().map(|ink| ink / most).collect(),
        )?)
    }

    fn decode(&self, scene: [usize; 2], fits: impl Fn([usize; 2]) -> bool) -> Result<Rgba32FImage> {
        let damaged = |error| Error::reading(&self.path, error).help("save the image as PNG");
        let decoder = PngDecoder::new(Cursor::new(&self.bytes)).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        if !fits([width as usize, height as usize]) {
            let (file, [across, down]) = (self.path.display(), scene);
            let cause =
                format!("{file} is {width} x {height} pixels, but scenes are {across} x {down}");
            return Err(
                Error::input(cause).help("resize the image, or change `size` in the design")
            );
        }
        Ok(DynamicImage::from_decoder(decoder)
            .map_err(damaged)?
            .to_rgba32f())
    }
}

/// Rows of `tiles`, which are scenes of `size`, enlarged and put back on their `background`.
pub fn sheet(tiles: &[Vec<Image>], size: [usize; 2], background: Colour) -> RgbImage {
    let scale = (TILE_SIDE / size[0].max(size[1])).max(1);
    let [across, down] = size.map(|side| side * scale + GAP);
    let columns = tiles.iter().map(Vec::len).max().unwrap_or(0);
    let (width, height) = (columns * across + GAP, tiles.len() * down + GAP);
    let pixel = |x: usize, y: usize| {
        let tile = tiles.get(y / down)?.get(x / across)?;
        let [x, y] = [(x % across).checked_sub(GAP)?, (y % down).checked_sub(GAP)?];
        let light = tile.pixels()[y / scale * size[0] + x / scale];
        Some(Rgb(
            [0, 1, 2].map(|c| (255.0 * (light[c] + background[c])).round() as u8)
        ))
    };
    RgbImage::from_fn(width as u32, height as u32, |x, y| {
        pixel(x as usize, y as usize).unwrap_or(GAP_COLOUR)
    })
}
