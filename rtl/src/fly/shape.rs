//! How the cells are laid out in hardware.

use kenyon_golden::fly::{Competition, FlyHash, HashSettings, Wiring};

use crate::builder::{bits_for, index_bits};
use crate::{Error, Hardware};

/// The most lanes that leave an iCE40 UP5K room for a read-out.
const USUAL_LANES: usize = 16;

/// The expansion sums a batch of `lanes` cells at a time, and the competition takes them in rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub hash: HashSettings,
    pub lanes: usize,
    pub row_cells: usize,
}

impl Shape {
    pub fn new(hash: &FlyHash, hardware: &Hardware) -> Result<Self, Error> {
        let lanes = hardware.lanes.unwrap_or(USUAL_LANES);
        Error::require(
            lanes.is_power_of_two() && lanes <= Wiring::MAX_GROUP,
            "lanes",
            format!("a power of two from 1 to {} in a fly", Wiring::MAX_GROUP),
        )?;
        let (group, hash) = (hash.wiring().group(), *hash.settings());
        let lanes = lanes.min(group).min(hash.cells.next_power_of_two());
        let row_cells = match hash.competition {
            // Wide rows shorten the scans of the stored sums.
            Competition::Overall => lanes.div_ceil(2),
            // Rows need only keep up with the taps, and none may straddle two blocks.
            Competition::PerBlock => {
                let widest = 1 << (hash.cells / hash.winners).trailing_zeros();
                lanes.div_ceil(hash.fan_in).next_power_of_two().min(widest)
            }
        };
        Ok(Self {
            hash,
            lanes,
            row_cells,
        })
    }

    pub fn batches(&self) -> usize {
        self.hash.cells.div_ceil(self.lanes)
    }

    pub fn batch_rows(&self) -> usize {
        self.lanes / self.row_cells
    }

    /// A cycle for each tap, unless the rows of a batch take longer to leave.
    pub fn batch_cycles(&self) -> usize {
        self.hash.fan_in.max(self.batch_rows())
    }

    pub fn rows(&self) -> usize {
        self.hash.cells.div_ceil(self.row_cells)
    }

    pub fn input_bits(&self) -> usize {
        index_bits(self.hash.inputs)
    }

    pub fn sum_bits(&self) -> usize {
        bits_for(usize::from(u8::MAX) * self.hash.fan_in)
    }

    /// The width of a row's sums together.
    pub fn row_width(&self) -> usize {
        self.row_cells * self.sum_bits()
    }
}
