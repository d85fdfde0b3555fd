//! Complex vectors in `.npy` files, one to a row.

use std::path::Path;

use kenyon_golden::Dim;
use kenyon_golden::phasor::{Complex, Complex64, Phasors};
use rayon::prelude::*;

use super::{Array, to_bytes};
use crate::{Error, Result};

/// The most values in a file, which is held in memory as it is.
const MAX_VALUES: usize = 1 << 28;
/// The squared lengths within a row may differ by this factor and still count as one length.
const SAME_POWER: f64 = 1.1;

/// Whether `path` is a `.npy` file of complex numbers.
pub fn is_complex(path: &Path) -> bool {
    // Looking into a pipe would use it up.
    path.is_file() && Array::open_any(path).is_ok_and(|array| array.element().is_complex())
}

/// A file of finite complex vectors. Real ones of +1 and -1 count too.
///
/// ```
/// use kenyon::npy::{self, ComplexRows};
/// use kenyon_golden::phasor::Complex;
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let path = scratch.path().join("rows.npy");
/// std::fs::write(&path, npy::to_bytes(&[2, 1], [Complex::ONE, Complex::<f32>::I])).unwrap();
/// assert_eq!(ComplexRows::read(&path, None)?.row(1), [Complex::I]);
/// # Ok::<(), kenyon::Error>(())
/// ```
pub struct ComplexRows {
    array: Array,
    bytes: Vec<u8>,
    first_blank: Option<usize>,
    has_magnitudes: bool,
}

impl ComplexRows {
    /// Reads vectors of `dim` values, or of any number if that is not known yet.
    pub fn read(path: &Path, dim: Option<Dim>) -> Result<Self> {
        let mut array = Array::open_any(path)?;
        check_shape(&array, dim)?;
        let mut bytes = Vec::new();
        array.for_each_block(|_, block| {
            bytes.extend_from_slice(block);
            Ok(())
        })?;
        let mut rows = Self {
            array,
            bytes,
            first_blank: None,
            has_magnitudes: false,
        };
        let powers = (0..rows.count())
            .into_par_iter()
            .map(|row| rows.powers(row));
        for (row, powers) in powers.collect::<Vec<_>>().into_iter().enumerate() {
            let [least, most] = powers?;
            rows.first_blank = rows.first_blank.or((most == 0.0).then_some(row));
            rows.has_magnitudes |= most > SAME_POWER * least;
        }
        Ok(rows)
    }

    /// The number of vectors.
    pub fn count(&self) -> usize {
        self.array.rows()
    }

    /// The vector in `row`.
    pub fn row(&self, row: usize) -> Vec<Complex64> {
        let (element, mut parts) = (self.array.element(), Vec::new());
        let (size, length) = (element.bytes(), self.array.columns() * element.bytes());
        match self.array.is_column_major() {
            false => element.decode(&self.bytes[row * length..][..length], &mut parts),
            true => (self.bytes.chunks(size).skip(row).step_by(self.count()))
                .for_each(|value| element.decode(value, &mut parts)),
        }
        match element.is_complex() {
            true => (parts
                .as_chunks()
                .0
                .iter()
                .map(|&[re, im]| Complex::new(re, im)))
            .collect(),
            false => parts.into_iter().map(Complex::from).collect(),
        }
    }

    /// Whether the values of some row differ in length.
    pub fn has_magnitudes(&self) -> bool {
        self.has_magnitudes
    }

    /// Refuses a vector that has no phases, as it is zero throughout.
    pub fn refuse_blank_rows(&self) -> Result<()> {
        let file = self.array.path().display();
        let blank = |row| {
            Error::input(format!(
                "row {row} of {file} is all zeros, which have no phase"
            ))
        };
        self.first_blank.map_or(Ok(()), |row| Err(blank(row)))
    }

    /// The least and greatest squared length in `row`, if every value will do.
    fn powers(&self, row: usize) -> Result<[f64; 2]> {
        let (values, is_real) = (self.row(row), !self.array.element().is_complex());
        let will_do = |value: &Complex64| match is_real {
            true => value.re.abs() == 1.0,
            false => value.norm_sqr().is_finite(),
        };
        if let Some(column) = values.iter().position(|value| !will_do(value)) {
            let (file, value) = (self.array.path().display(), values[column]);
            let (held, advice) = match () {
                _ if value.is_nan() => ("NaN".into(), "dividing 0 by its length, 0, causes this"),
                _ if is_real => (
                    format!("the real number {}", value.re),
                    "phasors are complex, or +1 and -1; for angles, save `numpy.exp(1j * angles)`",
                ),
                _ => (
                    "an infinite or huge number".into(),
                    "scale the vectors down",
                ),
            };
            let cause = format!("{file} holds {held} at row {row}, column {column}");
            return Err(Error::input(cause).help(advice));
        }
        let powers = values.iter().map(Complex64::norm_sqr);
        Ok(powers.fold([f64::MAX, 0.0], |[least, most], power| {
            [least.min(power), most.max(power)]
        }))
    }
}

fn check_shape(array: &Array, dim: Option<Dim>) -> Result<()> {
    array.check_vectors()?;
    let (file, rows, columns) = (array.path().display(), array.rows(), array.columns());
    let (cause, advice) = match dim.map(Dim::get) {
        Some(dim) if dim != columns => (
            format!("rows of {columns} values, but the design's dimension is {dim}"),
            match rows == dim {
                true => "a row is a vector; if these are in columns, save `array.T`".into(),
                false => "every vector of a design has the same dimension".into(),
            },
        ),
        _ if Dim::new(columns).is_err() => (
            format!("rows of {columns} values"),
            format!("a vector has 1 to {} values", Dim::MAX),
        ),
        _ if rows * columns > MAX_VALUES => (
            format!("{rows} x {columns} values"),
            format!("the limit is {MAX_VALUES} in a file; split it"),
        ),
        _ => return Ok(()),
    };
    Err(Error::input(format!("{file} has {cause}")).help(advice))
}

/// The content of a `.npy` file with each vector as a row of `complex64`.
///
/// # Panics
///
/// If a vector does not have the dimension `dim`.
pub fn phasors_to_bytes(dim: Dim, vectors: impl ExactSizeIterator<Item = Phasors>) -> Vec<u8> {
    let shape = [vectors.len(), dim.get()];
    let values = vectors.flat_map(|vector| vector.to_complex());
    to_bytes(
        &shape,
        values.map(|value| Complex::new(value.re as f32, value.im as f32)),
    )
}
