//! Binary vectors in `.npy` files, one to a row.

use std::path::{Path, PathBuf};

use kenyon_golden::{Dim, Hypervector, ItemMemory};

use super::bits::Ones;
use super::{Array, Kind, to_bytes};
use crate::console::{self, counted};
use crate::{Error, Result};

/// The most vectors in a file.
pub const MAX_VECTORS: usize = 1 << 26;
/// The most components in all of a file's vectors, which is 2 GiB once they are packed.
pub const MAX_COMPONENTS: usize = 1 << 34;

/// How a file writes its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Spelling {
    /// +1 for bit 0 and -1 for bit 1.
    Signs,
    /// 0 and 1, or `False` and `True`.
    Bits,
}

/// Reads the files of one design. The first sets the dimension and the spelling for the rest.
///
/// ```
/// use kenyon::npy::{self, VectorReader};
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let path = scratch.path().join("items.npy");
/// std::fs::write(&path, npy::to_bytes(&[2, 3], [1.0_f32, -1.0, 1.0, -1.0, -1.0, 1.0])).unwrap();
/// let items = VectorReader::new(None, false).read_memory(&path)?;
/// assert!(items[0].bits().eq([false, true, false]));
/// # Ok::<(), kenyon::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct VectorReader {
    dim: Option<Dim>,
    packed: bool,
    first: Option<(PathBuf, Spelling)>,
}

impl VectorReader {
    /// A reader of vectors of `dim` bits, or as many as the first file's have.
    ///
    /// With `packed`, rows are the bytes of `numpy.packbits`, unless they have `dim` values.
    pub fn new(dim: Option<Dim>, packed: bool) -> Self {
        Self {
            dim,
            packed,
            first: None,
        }
    }

    /// Reads a file's vectors.
    pub fn read(&mut self, path: &Path) -> Result<Vec<Hypervector>> {
        self.read_with_dim(path).map(|(_, vectors)| vectors)
    }

    /// Reads a file's vectors as items.
    pub fn read_memory(&mut self, path: &Path) -> Result<ItemMemory> {
        let (dim, vectors) = self.read_with_dim(path)?;
        Ok(ItemMemory::from_items(dim, vectors)?)
    }

    fn read_with_dim(&mut self, path: &Path) -> Result<(Dim, Vec<Hypervector>)> {
        let array = Array::open(path)?;
        let packed = self.packed && self.dim.is_none_or(|dim| dim.get() != array.columns());
        let dim = self.check_shape(&array, packed)?;
        self.dim = Some(dim);
        let vectors = match packed {
            true => read_packed(array, dim)?,
            false => self.read_unpacked(array, dim)?,
        };
        Ok((dim, vectors))
    }

    /// The dimension of the array's vectors, if the header shows nothing wrong.
    fn check_shape(&self, array: &Array, packed: bool) -> Result<Dim> {
        let (file, rows, columns) = (array.path().display(), array.rows(), array.columns());
        array.check_vectors()?;
        let (unit, bits_in_each) = if packed { ("bytes", 8) } else { ("values", 1) };
        let dim = match self.dim {
            Some(dim) if dim.get().div_ceil(bits_in_each) == columns => dim,
            Some(dim) => return Err(self.wrong_dimension(array, dim)),
            None => Dim::new(columns.saturating_mul(bits_in_each)).map_err(|_| {
                Error::input(format!("{file} has rows of {columns} {unit}"))
                    .help(format!("a vector has 1 to {} bits", Dim::MAX))
            })?,
        };
        if packed && !array.element().is_byte() {
            let element = array.element();
            return Err(
                Error::input(format!("{file} holds {element}, not packed bytes")).help(
                    "`packed = true` is for the uint8 rows of `numpy.packbits(bits, axis=1)`",
                ),
            );
        }
        if rows > MAX_VECTORS || rows * dim.get() > MAX_COMPONENTS {
            let held = counted(rows, "vector", "vectors");
            return Err(
                Error::input(format!("{file} holds {held} of {dim} bits")).help(format!(
                    "the limits are {} and {} GiB of bits in a file; split it",
                    counted(MAX_VECTORS, "vector", "vectors"),
                    MAX_COMPONENTS >> 33
                )),
            );
        }
        Ok(dim)
    }

    fn wrong_dimension(&self, array: &Array, dim: Dim) -> Error {
        let (file, columns, bytes) = (
            array.path().display(),
            array.columns(),
            dim.get().div_ceil(8),
        );
        let advice = if array.rows() == dim.get() {
            "a row is a vector; if these are in columns, save `array.T`".into()
        } else if self.packed {
            format!("a packed row has {bytes} bytes, as from `numpy.packbits(bits, axis=1)`")
        } else if array.element().is_byte() && columns == bytes {
            "for rows from `numpy.packbits`, set `packed = true` and `dim` in the design".into()
        } else {
            "every vector of a design has the same dimension".into()
        };
        Error::input(format!(
            "{file} has rows of {columns} values, but the design's dimension is {dim}"
        ))
        .help(advice)
    }

    fn read_unpacked(&mut self, mut array: Array, dim: Dim) -> Result<Vec<Hypervector>> {
        let mut ones = Ones::read(&mut array)?;
        if array.rows() > 0 && self.settle_spelling(&array, &ones)? == Spelling::Signs {
            ones.invert();
        }
        Ok(match array.is_column_major() {
            true => ones.transposed_rows(array.rows(), dim),
            false => ones.rows(array.rows(), dim),
        })
    }

    fn settle_spelling(&mut self, array: &Array, ones: &Ones) -> Result<Spelling> {
        let file = array.path().display();
        let has_no_sign = matches!(array.element().kind(), Kind::Bool | Kind::Unsigned);
        let spelling = match &self.first {
            _ if ones.has_minus_one() => Spelling::Signs,
            _ if ones.has_zero() || has_no_sign => Spelling::Bits,
            Some((_, spelling)) => *spelling,
            None => {
                return Err(Error::input(format!(
                    "{file} holds only ones, which may be the sign +1 or the bit 1 (the sign -1)"
                ))
                .help("save it as bool: `array < 0` for signs, `array == 1` for bits"));
            }
        };
        let (first_file, first) = (self.first).get_or_insert((array.path().into(), spelling));
        if *first != spelling {
            let (signs, bits) = match spelling {
                Spelling::Signs => (file, first_file.display()),
                Spelling::Bits => (first_file.display(), file),
            };
            console::note(format_args!(
                "{signs} holds signs and {bits} holds bits: bit 0 is read as +1, and bit 1 as -1"
            ));
        }
        Ok(spelling)
    }
}

fn read_packed(mut array: Array, dim: Dim) -> Result<Vec<Hypervector>> {
    let mut bytes = Vec::new();
    array.for_each_block(|_, block| {
        bytes.extend_from_slice(block);
        Ok(())
    })?;
    let bytes = array.in_row_order(bytes);
    let (file, rows) = (array.path().display(), bytes.chunks_exact(array.columns()));

    let padding = (1 << (8 * array.columns() - dim.get())) - 1;
    if let Some(row) = rows
        .clone()
        .position(|row| row[row.len() - 1] & padding != 0)
    {
        return Err(Error::input(format!(
            "row {row} of {file} has bits past the dimension, {dim}"
        ))
        .help("check `dim`, and pack with the default `bitorder=\"big\"`"));
    }
    if bytes.contains(&1) && bytes.iter().all(|&byte| byte <= 1) {
        console::note(format_args!(
            "{file} is read as packed rows of {dim} bits, though every byte is 0 or 1; \
             if it is not packed, remove `packed = true`"
        ));
    }
    // `packbits` puts the first bit at the top of the first byte.
    let word = |row: &[u8], index: usize| {
        let rest = &row[8 * index..];
        let padded = || std::array::from_fn(|byte| rest.get(byte).copied().unwrap_or(0));
        u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(padded)).reverse_bits()
    };
    let vector = |row| Hypervector::from_word_fn(dim, |index| word(row, index));
    Ok(rows.map(vector).collect())
}

/// The content of a `.npy` file with each vector as a row of +1 and -1 in `int8`.
///
/// # Panics
///
/// If the vectors' dimensions differ.
pub fn signs_to_bytes<'a>(vectors: impl IntoIterator<Item = &'a Hypervector>) -> Vec<u8> {
    let vectors: Vec<_> = vectors.into_iter().collect();
    let dim = vectors.first().map_or(0, |vector| vector.dim().get());
    let bits = vectors.iter().flat_map(|vector| vector.bits());
    to_bytes(
        &[vectors.len(), dim],
        bits.map(|bit| if bit { -1_i8 } else { 1 }),
    )
}
