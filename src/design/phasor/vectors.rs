//! Files of complex vectors, as codebooks and as queries.

use std::path::Path;

use kenyon_golden::Dim;
use kenyon_golden::phasor::{Codebook, PhaseBits, PhasorResonator, Phasors, Polar, Precision};
use rayon::prelude::*;

use crate::npy::ComplexRows;
use crate::{Result, console};

/// The vectors of a file, each of which has been seen to make an input.
pub struct Inputs {
    rows: ComplexRows,
    precision: Precision,
}

impl Inputs {
    pub fn read(path: &Path, resonator: &PhasorResonator) -> Result<Self> {
        let rows = ComplexRows::read(path, Some(resonator.dim()))?;
        let precision = resonator.precision();
        rows.refuse_blank_rows()?;
        if precision.magnitude_bits() == 0 && rows.has_magnitudes() {
            console::note(format_args!(
                "only the phases of {} count; `magnitude_bits = {}` takes the magnitudes too",
                path.display(),
                Precision::SUPERPOSED_BITS
            ));
        }
        Ok(Self { rows, precision })
    }

    pub fn count(&self) -> usize {
        self.rows.count()
    }

    pub fn input(&self, row: usize) -> Result<Polar> {
        Ok(Polar::from_complex(&self.rows.row(row), self.precision)?)
    }
}

/// The codewords in a file, which must have the dimension `dim` if that is known.
pub fn codebook(path: &Path, dim: Option<Dim>, bits: PhaseBits) -> Result<Codebook> {
    let rows = ComplexRows::read(path, dim)?;
    rows.refuse_blank_rows()?;
    if rows.has_magnitudes() {
        let file = path.display();
        console::note(format_args!(
            "only the phases of {file} count, not the magnitudes"
        ));
    }
    let codeword = |row| Phasors::from_complex(&rows.row(row), bits);
    let codewords = (0..rows.count()).into_par_iter().map(codeword);
    Ok(Codebook::new(&codewords.collect::<Result<Vec<_>, _>>()?)?)
}
