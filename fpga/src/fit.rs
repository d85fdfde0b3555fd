//! Whether a design fits its chip.

use std::fmt;

use kenyon_rtl::builder::Module;

use crate::{Board, Device, Error, MemoryInLogic, Result};

/// A look-up table can stand in for this many bits of memory.
const BITS_IN_A_CELL: u64 = 16;

/// Synthesis removes constant and duplicate registers, but is not expected to halve them.
const REGISTER_MARGIN: u64 = 2;

/// Something that a chip has only so much of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resource {
    /// Bits of block RAM, counted before synthesis.
    MemoryBits,
    /// Block RAMs.
    BlockRams,
    /// Logic cells.
    Cells,
    /// Flip-flops.
    FlipFlops,
    /// Anything else, by nextpnr's name for it.
    Other(String),
}

impl Resource {
    /// Whether this is storage rather than logic.
    pub fn is_memory(&self) -> bool {
        matches!(self, Self::MemoryBits | Self::BlockRams)
    }

    fn on(&self, device: &Device) -> Option<u64> {
        match self {
            Self::MemoryBits => Some(device.block_ram_bits()),
            Self::BlockRams => Some(device.block_rams),
            Self::Cells | Self::FlipFlops => Some(device.cells),
            Self::Other(_) => None,
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::MemoryBits => "bits of block RAM",
            Self::BlockRams => "block RAMs",
            Self::Cells => "logic cells",
            Self::FlipFlops => "flip-flops",
            Self::Other(name) => name,
        })
    }
}

/// A resource that ran out. The figures include the shell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortage {
    /// What ran out.
    pub resource: Resource,
    /// How much the design needs. If the chip has that much, it was too full to place.
    pub needed: u64,
    /// How much the chip has.
    pub available: u64,
    /// Memories that took logic because they did not become block RAM.
    pub memories_in_logic: Vec<MemoryInLogic>,
}

impl Shortage {
    /// What to change, as far as can be said without knowing the engine.
    pub fn advice(&self) -> String {
        let change = match self.resource {
            Resource::MemoryBits => "store fewer or shorter vectors",
            Resource::BlockRams => "store fewer or shorter vectors, or read fewer bits a cycle",
            _ => "do less in each cycle",
        };
        let holds = |name: &&str| {
            let amount = Board::find(name)
                .ok()
                .and_then(|b| self.resource.on(b.device()));
            amount.is_some_and(|amount| amount > self.needed.max(self.available))
        };
        let larger: Vec<_> = Board::names().into_iter().filter(holds).collect();
        match larger[..] {
            [] => change.into(),
            _ => format!("{change}; or take a larger board: {}", larger.join(", ")),
        }
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (needed, resource, available) = (self.needed, &self.resource, self.available);
        write!(
            f,
            "it needs {needed} {resource}, and the chip has {available}"
        )?;
        if needed <= available {
            f.write_str(", which is too full to place")?;
        }
        let mut memories = self
            .memories_in_logic
            .iter()
            .filter(|_| !resource.is_memory());
        memories.try_for_each(|memory| write!(f, "; {memory}"))
    }
}

/// Holds a design's needs against a board.
pub(crate) struct Fit<'a> {
    pub board: &'a Board,
    pub memories_in_logic: &'a [MemoryInLogic],
}

impl Fit<'_> {
    /// Refuses, without synthesis, what no synthesis could make fit.
    pub fn check_module(&self, module: &Module) -> Result<()> {
        let device = self.board.device();
        let memories = module.memories();
        let bits = memories.iter().map(|m| (m.width * m.depth) as u64).sum();
        if bits > device.block_ram_bits() + device.cells * BITS_IN_A_CELL {
            return Err(self.refuse(Resource::MemoryBits, bits, device.block_ram_bits()));
        }
        let registers = module.register_bits() as u64;
        if registers > device.cells * REGISTER_MARGIN {
            return Err(self.refuse(Resource::FlipFlops, registers, device.cells));
        }
        Ok(())
    }

    pub fn check(&self, resource: Resource, needed: u64, available: u64) -> Result<()> {
        if needed > available {
            return Err(self.refuse(resource, needed, available));
        }
        Ok(())
    }

    pub fn refuse(&self, resource: Resource, needed: u64, available: u64) -> Error {
        Error::DoesNotFit {
            board: self.board.name().into(),
            shortage: Shortage {
                resource,
                needed,
                available,
                memories_in_logic: self.memories_in_logic.into(),
            },
        }
    }
}
