//! Boards: a description in TOML and a pin file, built in or a user's own.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Device, Error, Family, Result};

/// The ports of the top module, each of which a pin file must place.
const PORTS: [&str; 4] = ["osc", "uart_rx", "uart_tx", "led"];

struct BuiltIn {
    name: &'static str,
    description: &'static str,
    pins: &'static str,
}

// `constraints` is a link in this crate, which `cargo package` follows.
macro_rules! built_in {
    ($name:literal, $pin_format:literal) => {
        BuiltIn {
            name: $name,
            description: include_str!(concat!("../constraints/", $name, ".toml")),
            pins: include_str!(concat!("../constraints/", $name, ".", $pin_format)),
        }
    };
}

const BUILT_IN: [BuiltIn; 5] = [
    built_in!("icebreaker", "pcf"),
    built_in!("hx8k-breakout", "pcf"),
    built_in!("ulx3s-25f", "lpf"),
    built_in!("ulx3s-85f", "lpf"),
    built_in!("ecp5-evn", "lpf"),
];

/// The keys of a board file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Description {
    pub device: Device,
    pub package: String,
    pub speed: Option<u8>,
    pub oscillator_mhz: f64,
    pub pins: PathBuf,
    #[serde(default)]
    pub led_active_low: bool,
    #[serde(default)]
    pub oscillator_on_pll_pad: bool,
    pub loader: Option<String>,
}

impl Description {
    fn parse(text: &str) -> Result<Self, String> {
        let board: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        let family = board.device.family;
        if !(1.0..=400.0).contains(&board.oscillator_mhz) {
            return Err("`oscillator_mhz` must be from 1 to 400".into());
        }
        if board
            .pins
            .extension()
            .is_none_or(|e| e != family.pin_format())
        {
            let (device, format) = (board.device.name, family.pin_format());
            return Err(format!(
                "`pins` must name a .{format} file for the {device}"
            ));
        }
        match (family, board.speed) {
            (Family::Ice40, Some(_)) => Err("`speed` is for ECP5 devices only".into()),
            (Family::Ecp5, Some(..6 | 9..)) => Err("`speed` must be 6, 7 or 8".into()),
            (Family::Ecp5, _) if board.oscillator_on_pll_pad => {
                Err("`oscillator_on_pll_pad` is for iCE40 devices only".into())
            }
            _ => Ok(board),
        }
    }
}

/// A circuit board: its chip, its oscillator and the pins of its UART and LED.
///
/// ```
/// let board = kenyon_fpga::Board::find("icebreaker")?;
/// assert_eq!(board.device().cells, 5280);
/// assert_eq!(board.oscillator_mhz(), 12.0);
/// # Ok::<(), kenyon_fpga::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Board {
    name: String,
    pub(crate) description: Description,
    pub(crate) pins: String,
}

impl Board {
    /// The names of the built-in boards.
    pub fn names() -> [&'static str; 5] {
        BUILT_IN.map(|board| board.name)
    }

    /// The built-in board of this name, or else the board file at this path.
    pub fn find(name_or_path: &str) -> Result<Self> {
        let path = Path::new(name_or_path);
        match BUILT_IN
            .iter()
            .find(|b| b.name.eq_ignore_ascii_case(name_or_path))
        {
            Some(board) => Self::parse(Path::new(board.name), board.description, |_| {
                Ok(board.pins.into())
            }),
            None if path.is_file() || path.extension().is_some() => Self::from_file(path),
            None => Err(Error::UnknownBoard(name_or_path.into())),
        }
    }

    /// Reads a board file, and the pin file that it names relative to itself.
    pub fn from_file(path: &Path) -> Result<Self> {
        let read = |path: &Path| fs::read_to_string(path).map_err(Error::at(path));
        Self::parse(path, &read(path)?, |pins| {
            read(&path.with_file_name("").join(pins))
        })
    }

    fn parse(path: &Path, text: &str, read: impl Fn(&Path) -> Result<String>) -> Result<Self> {
        let refuse = |problem| Error::BoardFile {
            path: path.into(),
            problem,
        };
        let description = Description::parse(text).map_err(refuse)?;
        let pins = read(&description.pins)?;
        // nextpnr would read a byte-order mark as part of the first command.
        let pins = pins.trim_start_matches('\u{feff}').to_owned();
        if let Some(port) = PORTS.into_iter().find(|port| !places(&pins, port)) {
            let (file, ports) = (description.pins.display(), PORTS.join(", "));
            return Err(refuse(format!(
                "{file} gives no pin to `{port}`; it must place {ports}"
            )));
        }
        Ok(Self {
            name: path.file_stem().unwrap_or_default().display().to_string(),
            description,
            pins,
        })
    }

    /// The board's name: that of its file, without the extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The chip on the board.
    pub fn device(&self) -> &Device {
        &self.description.device
    }

    /// The frequency of the board's oscillator.
    pub fn oscillator_mhz(&self) -> f64 {
        self.description.oscillator_mhz
    }

    /// The board's name for `openFPGALoader --board`, if it has one.
    pub fn loader(&self) -> Option<&str> {
        self.description.loader.as_deref()
    }
}

/// Whether a PCF or LPF file names the port outside its comments.
fn places(pins: &str, port: &str) -> bool {
    pins.lines()
        .filter_map(|line| line.split(['#', '/']).next())
        .flat_map(str::split_whitespace)
        .any(|word| word.trim_matches('"') == port)
}
