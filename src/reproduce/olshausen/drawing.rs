//! Functions of the plane and scenes, as panels.

use image::{Rgb, RgbImage};
use kenyon_golden::phasor::Image;
use rayon::prelude::*;

use crate::Result;
use crate::reproduce::Panel;

/// The pixels along a side of a map.
const SIDE: u32 = 80;
/// Few shades make long runs of one colour, and so a small file.
const SHADES: f64 = 8.0;

/// The `colour` of each point within `reach` of the origin along x and y.
pub fn map(
    caption: String,
    reach: f64,
    colour: impl Fn([f64; 2]) -> Result<[u8; 3]> + Sync,
) -> Result<Panel> {
    let along = |pixel: u32| reach * (f64::from(2 * pixel + 1) / f64::from(SIDE) - 1.0);
    let pixels = (0..SIDE * SIDE)
        .into_par_iter()
        .map(|at| colour([along(at % SIDE), -along(at / SIDE)]));
    let pixels = pixels.collect::<Result<Vec<_>>>()?;
    let image = RgbImage::from_fn(SIDE, SIDE, |x, y| Rgb(pixels[(y * SIDE + x) as usize]));
    Ok(Panel { caption, image })
}

/// Red for a similarity of 1, white for 0 and blue for -1.
pub fn shade(similarity: f64) -> [u8; 3] {
    let full = if similarity > 0.0 {
        [178.0, 24.0, 43.0]
    } else {
        [33.0, 102.0, 172.0]
    };
    let share = (similarity.abs() * SHADES).round() / SHADES;
    full.map(|full| (245.0 + share * (full - 245.0)) as u8)
}

pub fn scene(caption: impl Into<String>, scene: &Image) -> Panel {
    let [width, height] = scene.size().map(|side| side as u32);
    let pixel =
        |x, y| Rgb(scene.pixels()[(y * width + x) as usize].map(|light| (255.0 * light) as u8));
    Panel {
        caption: caption.into(),
        image: RgbImage::from_fn(width, height, pixel),
    }
}
