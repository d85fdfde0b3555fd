//! What a finished build measured.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The area and speed of a routed design, shell included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The board's name.
    pub board: String,
    /// Its chip.
    pub device: String,
    /// The board's name in openFPGALoader, if it has one.
    pub loader: Option<String>,
    /// The fastest clock that the routed design would meet.
    pub fmax_mhz: f64,
    /// The clock that the bitstream runs at.
    pub clock_mhz: f64,
    /// Logic cells used: look-up tables with their flip-flops on iCE40, look-up tables on ECP5.
    pub cells: u64,
    /// Logic cells on the chip.
    pub device_cells: u64,
    /// Flip-flops used, on ECP5, where they are counted apart.
    pub flip_flops: Option<u64>,
    /// Block RAMs used.
    pub block_rams: u64,
    /// Block RAMs on the chip.
    pub device_block_rams: u64,
    /// Large memories that did not become block RAM. Normally there are none.
    pub memories_in_logic: Vec<MemoryInLogic>,
    /// The placer's seed.
    pub seed: u32,
    /// The path that sets `fmax_mhz`.
    pub critical_path: CriticalPath,
    /// The release of yosys.
    pub yosys: String,
    /// The release of nextpnr.
    pub nextpnr: String,
}

/// The slowest path between two registers or block RAMs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CriticalPath {
    /// Where it starts.
    pub from: String,
    /// Where it ends.
    pub to: String,
}

impl fmt::Display for CriticalPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "from {} to {}", self.from, self.to)
    }
}

/// A writable memory that synthesis turned into flip-flops, though it is large enough for block RAM.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemoryInLogic {
    /// Its name in the design.
    pub name: String,
    /// Its size.
    pub bits: u64,
}

impl fmt::Display for MemoryInLogic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, bits } = self;
        write!(
            f,
            "the memory {name} became {bits} flip-flops in place of block RAM"
        )
    }
}
