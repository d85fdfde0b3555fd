//! The chips that Kenyon builds for, and what each holds.

use serde::{Deserialize, Deserializer, de};

/// A family of FPGAs with one set of tools and primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Lattice iCE40.
    Ice40,
    /// Lattice ECP5.
    Ecp5,
}

impl Family {
    /// The bits in one block RAM.
    pub fn block_ram_bits(self) -> u64 {
        match self {
            Self::Ice40 => 4096,
            Self::Ecp5 => 18 * 1024,
        }
    }

    /// The name of a bitstream's file, with the extension that loaders expect.
    pub fn bitstream_name(self) -> &'static str {
        match self {
            Self::Ice40 => "bitstream.bin",
            Self::Ecp5 => "bitstream.bit",
        }
    }

    /// The extension of a pin file, which is also nextpnr's flag for it.
    pub(crate) fn pin_format(self) -> &'static str {
        match self {
            Self::Ice40 => "pcf",
            Self::Ecp5 => "lpf",
        }
    }
}

/// One chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Device {
    /// The part's name in lower case, such as `ice40up5k`.
    pub name: &'static str,
    /// Its family.
    pub family: Family,
    /// Its logic cells: each is a four-input look-up table and a flip-flop.
    pub cells: u64,
    /// Its block RAMs.
    pub block_rams: u64,
    pub(crate) nextpnr_flag: &'static str,
}

const DEVICES: [Device; 13] = [
    ice40("ice40hx1k", "--hx1k", 1280, 16),
    ice40("ice40hx8k", "--hx8k", 7680, 32),
    ice40("ice40lp8k", "--lp8k", 7680, 32),
    ice40("ice40up5k", "--up5k", 5280, 30),
    ecp5("lfe5u-25f", "--25k", 24_288, 56),
    ecp5("lfe5u-45f", "--45k", 43_848, 108),
    ecp5("lfe5u-85f", "--85k", 83_640, 208),
    ecp5("lfe5um-25f", "--um-25k", 24_288, 56),
    ecp5("lfe5um-45f", "--um-45k", 43_848, 108),
    ecp5("lfe5um-85f", "--um-85k", 83_640, 208),
    ecp5("lfe5um5g-25f", "--um5g-25k", 24_288, 56),
    ecp5("lfe5um5g-45f", "--um5g-45k", 43_848, 108),
    ecp5("lfe5um5g-85f", "--um5g-85k", 83_640, 208),
];

const fn ice40(name: &'static str, flag: &'static str, cells: u64, block_rams: u64) -> Device {
    Device {
        name,
        family: Family::Ice40,
        cells,
        block_rams,
        nextpnr_flag: flag,
    }
}

const fn ecp5(name: &'static str, flag: &'static str, cells: u64, block_rams: u64) -> Device {
    Device {
        family: Family::Ecp5,
        ..ice40(name, flag, cells, block_rams)
    }
}

impl Device {
    /// The bits in all block RAMs together.
    pub fn block_ram_bits(&self) -> u64 {
        self.block_rams * self.family.block_ram_bits()
    }
}

impl<'de> Deserialize<'de> for Device {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let known = DEVICES.iter().find(|d| d.name.eq_ignore_ascii_case(&name));
        known.copied().ok_or_else(|| {
            let names = DEVICES.map(|device| device.name).join(", ");
            de::Error::custom(format!("unknown device `{name}`, expected one of {names}"))
        })
    }
}
