//! Reads and writes numeric arrays.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use npyz::{AutoSerialize, NpyHeader, Order, WriteOptions, WriterBuilder};

use super::Element;
use crate::{Error, Result};

/// Values are read this many at a time, so that they are still in the cache when they are used.
const BLOCK_VALUES: usize = 1 << 15;
/// More than any array of plain numbers needs; NumPy itself stops at 10,000.
const MAX_HEADER_BYTES: u64 = 1 << 14;

/// An open `.npy` file whose header has been checked and whose values are yet to be read.
///
/// The first axis counts rows, and further axes are flattened. An array with one axis is one row.
///
/// ```
/// use kenyon::npy::{self, Array};
///
/// let file = npy::to_bytes(&[2, 3], [1_i16, 2, 3, 4, 5, 6]);
/// let array = Array::from_reader("table.npy".as_ref(), file.as_slice())?;
/// assert_eq!((array.rows(), array.columns()), (2, 3));
/// assert_eq!(array.into_values()?, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
/// # Ok::<(), kenyon::Error>(())
/// ```
pub struct Array<R = BufReader<File>> {
    path: PathBuf,
    reader: R,
    shape: Vec<usize>,
    element: Element,
    column_major: bool,
}

impl Array {
    /// Opens a file of real numbers, and refuses one that holds less than its header claims.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_any(path)?.real()
    }

    /// [`open`](Self::open), for complex numbers too.
    pub(super) fn open_any(path: &Path) -> Result<Self> {
        let failed = |error| Error::reading(path, error);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let array = Self::with_header(path, BufReader::new(file))?;
        if metadata.is_file() && metadata.len() < array.data_bytes() as u64 {
            return Err(array.cut_off());
        }
        Ok(array)
    }
}

impl<R: BufRead> Array<R> {
    /// Reads the header from a stream, such as a decompressor. `path` names it in errors.
    pub fn from_reader(path: &Path, reader: R) -> Result<Self> {
        Self::with_header(path, reader)?.real()
    }

    fn real(self) -> Result<Self> {
        if !self.element.is_complex() {
            return Ok(self);
        }
        let error = Error::input(format!("{} holds complex numbers", self.path.display()));
        Err(error.help(
            "those are for a resonator with `phase_bits` of 2 or more; \
             if every value is +1 or -1, save `array.real`",
        ))
    }

    fn with_header(path: &Path, mut reader: R) -> Result<Self> {
        let file = path.display();
        let start = reader.fill_buf().map_err(|e| Error::reading(path, e))?;
        let advice = match start.starts_with(b"PK") {
            true => "this is an archive (.npz or .pt); save one array of it with `numpy.save`",
            false => "save the array with `numpy.save`",
        };
        let header = NpyHeader::from_reader((&mut reader).take(MAX_HEADER_BYTES));
        let header = header.map_err(|error| {
            let reason = match error.kind() {
                io::ErrorKind::UnexpectedEof => "its header is cut off",
                _ => "it has no valid header",
            };
            Error::input(format!("{file} is not a .npy file: {reason}")).help(advice)
        })?;
        let element = Element::of(&header.dtype())
            .map_err(|(held, advice)| Error::input(format!("{file} holds {held}")).help(advice))?;

        let shape: Vec<usize> = header.shape().iter().map(|&axis| axis as usize).collect();
        let bytes = (shape.iter()).try_fold(element.bytes(), |n, &axis| n.checked_mul(axis.max(1)));
        if bytes.is_none() {
            let claim = format!("its header claims the shape {shape:?}");
            return Err(Error::input(format!("{file} is damaged: {claim}")));
        }
        Ok(Self {
            path: path.to_owned(),
            reader,
            column_major: header.order() == Order::Fortran && shape.len() > 1,
            shape,
            element,
        })
    }

    /// The file's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self.shape[..] {
            [rows, _, ..] => rows,
            _ => 1,
        }
    }

    /// The number of values in a row.
    pub fn columns(&self) -> usize {
        let row_axes = usize::from(self.shape.len() > 1);
        self.shape[row_axes..].iter().product()
    }

    /// The type of the values.
    pub fn element(&self) -> Element {
        self.element
    }

    /// Reads all values, row after row, whatever the file's order.
    pub fn into_values(mut self) -> Result<Vec<f64>> {
        let element = self.element;
        let mut values = Vec::new();
        self.for_each_block(|_, block| {
            element.decode(block, &mut values);
            Ok(())
        })?;
        Ok(self.in_row_order(values))
    }

    /// Appends the file's next `count` values to `values`, so that an array need not fit in memory.
    pub(crate) fn read_values(&mut self, count: usize, values: &mut Vec<f64>) -> Result<()> {
        let mut block = vec![0; count * self.element.bytes()];
        self.read_block(&mut block)?;
        self.element.decode(&block, values);
        Ok(())
    }

    /// Refuses an array that is neither one vector nor a matrix of them.
    pub(super) fn check_vectors(&self) -> Result<()> {
        if matches!(self.shape.len(), 1 | 2) {
            return Ok(());
        }
        let (file, shape) = (self.path.display(), &self.shape);
        Err(Error::input(format!("{file} has the shape {shape:?}"))
            .help("save one vector, or a matrix with a vector in each row"))
    }

    /// Whether the first axis runs fastest in the file, as in Fortran.
    pub(crate) fn is_column_major(&self) -> bool {
        self.column_major
    }

    /// Where a matrix's value number `index` is, in words.
    pub(super) fn place(&self, index: usize) -> String {
        let (row, column) = match self.column_major {
            true => (index % self.rows(), index / self.rows()),
            false => (index / self.columns(), index % self.columns()),
        };
        format!("row {row}, column {column}")
    }

    /// Reorders one value for each of the file's, so that the last axis runs fastest.
    pub(super) fn in_row_order<T: Copy>(&self, values: Vec<T>) -> Vec<T> {
        if !self.column_major || values.is_empty() {
            return values;
        }
        let (mut column_starts, mut stride) = (vec![0], self.rows());
        for &axis in &self.shape[1..] {
            let along_axis = |start| (0..axis).map(move |index| start + index * stride);
            column_starts = column_starts.into_iter().flat_map(along_axis).collect();
            stride *= axis;
        }
        let mut ordered = Vec::with_capacity(values.len());
        for row in 0..self.rows() {
            ordered.extend(column_starts.iter().map(|start| values[start + row]));
        }
        ordered
    }

    /// Passes the values on in the file's order, little-endian, a multiple of 64 at a time.
    pub(super) fn for_each_block(
        &mut self,
        mut take: impl FnMut(&Self, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut left = self.data_bytes();
        let mut buffer = vec![0; left.min(BLOCK_VALUES * self.element.bytes())];
        while left > 0 {
            let length = left.min(buffer.len());
            let block = &mut buffer[..length];
            self.read_block(block)?;
            take(self, block)?;
            left -= length;
        }
        self.check_end()
    }

    fn read_block(&mut self, block: &mut [u8]) -> Result<()> {
        self.reader.read_exact(block).map_err(|e| match e.kind() {
            io::ErrorKind::UnexpectedEof => self.cut_off(),
            _ => Error::reading(&self.path, e),
        })?;
        self.element.normalize(block);
        Ok(())
    }

    /// Refuses a file that goes on after its last value.
    pub(crate) fn check_end(&mut self) -> Result<()> {
        match self.reader.fill_buf() {
            Ok([]) => Ok(()),
            Ok(_) => {
                let file = self.path.display();
                Err(Error::input(format!("{file} goes on after its array ends"))
                    .help("save one array in each file; `numpy.concatenate` joins several"))
            }
            Err(error) => Err(Error::reading(&self.path, error)),
        }
    }

    fn data_bytes(&self) -> usize {
        self.rows() * self.columns() * self.element.bytes()
    }

    fn cut_off(&self) -> Error {
        Error::input(format!(
            "{} is cut off: it ends before the {} x {} values of {} that its header claims",
            self.path.display(),
            self.rows(),
            self.columns(),
            self.element,
        ))
        .help("copy or save it again")
    }
}

/// The content of a `.npy` file that holds `values`, with the last axis running fastest.
///
/// # Panics
///
/// If the values do not fill `shape` exactly.
pub fn to_bytes<T: AutoSerialize>(shape: &[usize], values: impl IntoIterator<Item = T>) -> Vec<u8> {
    let shape: Vec<u64> = shape.iter().map(|&axis| axis as u64).collect();
    let mut bytes = Vec::new();
    let options = WriteOptions::new().default_dtype().shape(&shape);
    (options.writer(&mut bytes).begin_nd())
        .and_then(|mut writer| writer.extend(values).and_then(|()| writer.finish()))
        .expect("the values fill the shape");
    bytes
}
