//! The colours of a scene design, by name.

use kenyon_golden::phasor::{Colour, SceneCode};

use crate::Result;
use crate::design::{Keys, Value};

/// Those of [`SceneCode::COLOURS`], and black.
const NAMES: [&str; 8] = [
    "red", "green", "blue", "yellow", "magenta", "cyan", "white", "black",
];
/// Two colours whose directions from the background have a greater cosine are one.
const ALIKE: f32 = 0.999;

pub struct Palette {
    pub background: Colour,
    /// As the design spells them.
    pub names: Vec<String>,
    /// What each adds to the background.
    pub colours: Vec<Colour>,
}

impl Palette {
    pub fn read(keys: Keys<'_>) -> Result<Self> {
        let mut palette = Self {
            background: keys.get("background").map_or(Ok([0.0; 3]), colour)?,
            names: Vec::new(),
            colours: Vec::new(),
        };
        let Some(list) = keys.get("colours") else {
            for (name, colour) in NAMES.into_iter().zip(named_colours()) {
                // Only the background itself clashes, and is left out.
                palette.add(name, colour).ok();
            }
            return Ok(palette);
        };
        for value in list.list(1..=SceneCode::MAX_CHOICES)? {
            (palette.add(value.text()?, colour(value)?))
                .map_err(|clash| value.must_be("colours that can be told apart", &clash))?;
        }
        Ok(palette)
    }

    /// Adds a colour, or says why a scene would not show it.
    fn add(&mut self, name: &str, colour: Colour) -> Result<(), String> {
        let light = [0, 1, 2].map(|c| colour[c] - self.background[c]);
        let dot = |a: Colour, b: Colour| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let alike = |&other: &Colour| {
            dot(light, other) > ALIKE * (dot(light, light) * dot(other, other)).sqrt()
        };
        if light == [0.0; 3] {
            return Err("this is the background".into());
        }
        if let Some(other) = self.colours.iter().position(alike) {
            return Err(format!(
                "this differs from {} in brightness at most",
                self.names[other]
            ));
        }
        self.names.push(name.to_owned());
        self.colours.push(light);
        Ok(())
    }
}

fn named_colours() -> impl Iterator<Item = Colour> {
    SceneCode::COLOURS.into_iter().chain([[0.0; 3]])
}

fn colour(value: Value<'_>) -> Result<Colour> {
    let text = value.text()?;
    let named = NAMES
        .iter()
        .zip(named_colours())
        .find(|(name, _)| name.eq_ignore_ascii_case(text));
    let coded = || <[u8; 3]>::try_from(hex::decode(text.strip_prefix('#')?).ok()?).ok();
    let coded = || coded().map(|bytes| bytes.map(|byte| f32::from(byte) / 255.0));
    (named.map(|(_, colour)| colour).or_else(coded)).ok_or_else(|| {
        value.must_be(
            format!("{} or a code such as \"#ff8000\"", NAMES.join(", ")),
            "unknown",
        )
    })
}
