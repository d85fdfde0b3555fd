//! Arrays as tables: IDX, as MNIST uses, and `.npy`. Each entry of the first axis is a row.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use super::cell::Spelling;
use super::options::ReadOptions;
use super::origin::Origin;
use super::row::{Content, Heading, Row};
use super::rows::{MAX_COLUMNS, Rows, Source};
use super::source::Bytes;
use crate::npy::Array;
use crate::{Error, Result};

/// The size of an IDX value, and how to read it.
type IdxType = (usize, fn(&[u8], &mut Vec<f64>));

fn extend<const N: usize>(values: &mut Vec<f64>, bytes: &[u8], read: impl Fn([u8; N]) -> f64) {
    values.extend(bytes.as_chunks().0.iter().map(|&value| read(value)));
}

fn idx_type(start: &[u8]) -> Option<IdxType> {
    let &[0, 0, code, 1..=8, ..] = start else {
        return None;
    };
    Some(match code {
        0x08 => (1, |bytes, row| {
            extend(row, bytes, |b| u8::from_be_bytes(b).into())
        }),
        0x09 => (1, |bytes, row| {
            extend(row, bytes, |b| i8::from_be_bytes(b).into())
        }),
        0x0b => (2, |bytes, row| {
            extend(row, bytes, |b| i16::from_be_bytes(b).into())
        }),
        0x0c => (4, |bytes, row| {
            extend(row, bytes, |b| i32::from_be_bytes(b).into())
        }),
        0x0d => (4, |bytes, row| {
            extend(row, bytes, |b| f32::from_be_bytes(b).into())
        }),
        0x0e => (8, |bytes, row| extend(row, bytes, f64::from_be_bytes)),
        _ => return None,
    })
}

/// The labels that go with IDX images by MNIST's naming, if that file exists.
pub fn labels_beside(images: &Path) -> Option<PathBuf> {
    let name = images.file_name()?.to_str()?;
    let labels = name.replace("images", "labels").replace("idx3", "idx1");
    Some(images.with_file_name(&labels)).filter(|path| name.contains("images") && path.is_file())
}

/// Whether a file that starts so is IDX.
pub fn begins_idx(start: &[u8]) -> bool {
    idx_type(start).is_some()
}

struct Idx {
    input: Bytes,
    decode: fn(&[u8], &mut Vec<f64>),
    bytes: Vec<u8>,
    rows: u64,
    read: u64,
}

pub fn open_idx(path: &Path, mut input: Bytes, options: &ReadOptions) -> Result<Rows> {
    let mut word = || {
        let mut word = [0; 4];
        let read = input.read_exact(&mut word).map(|()| word);
        read.map_err(|_| Error::reading(path, "the IDX header is cut off"))
    };
    let magic = word()?;
    let (size, decode) = idx_type(&magic).ok_or_else(|| Error::reading(path, "this is not IDX"))?;
    let rows = u32::from_be_bytes(word()?).into();
    let mut columns = 1usize;
    for _ in 1..magic[3] {
        columns = columns.saturating_mul(u32::from_be_bytes(word()?) as usize);
    }
    let origin = origin(path, columns, options)?;
    let source = Idx {
        input,
        decode,
        bytes: vec![0; columns * size],
        rows,
        read: 0,
    };
    Ok(Rows::new(origin, Spelling::plain(options), source))
}

impl Source for Idx {
    fn next(&mut self, row: &mut Row, origin: &mut Origin) -> Result<bool> {
        let (rows, read) = (self.rows, self.read);
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => origin.error(format!(
                "the file is cut off after {read} of its {rows} rows"
            )),
            _ => Error::reading(origin.path(), error),
        };
        if read == rows {
            return match self.input.fill_buf().map_err(failed)?.is_empty() {
                true => Ok(false),
                false => Err(origin.error(format!("the file goes on after its {rows} rows"))),
            };
        }
        self.input.read_exact(&mut self.bytes).map_err(failed)?;
        row.restart(read);
        (self.decode)(&self.bytes, &mut row.numbers);
        self.read += 1;
        Ok(true)
    }
}

enum Values {
    Unread(Array<Bytes>),
    /// In Fortran order no row is whole before the file's end.
    Read(Vec<f64>),
}

struct Npy {
    values: Values,
    rows: usize,
    columns: usize,
    read: usize,
}

/// An array with one axis is one row if `vector_is_row`, and else one column.
pub fn open_npy(
    path: &Path,
    input: Bytes,
    vector_is_row: bool,
    options: &ReadOptions,
) -> Result<Rows> {
    let array = Array::from_reader(path, input)?;
    let (rows, columns) = match *array.shape() {
        [length] if !vector_is_row => (length, 1),
        _ => (array.rows(), array.columns()),
    };
    let origin = origin(path, columns, options)?;
    let source = Npy {
        values: match array.is_column_major() {
            true => Values::Read(array.into_values()?),
            false => Values::Unread(array),
        },
        rows,
        columns,
        read: 0,
    };
    Ok(Rows::new(origin, Spelling::plain(options), source))
}

impl Source for Npy {
    fn next(&mut self, row: &mut Row, _: &mut Origin) -> Result<bool> {
        let (first, more) = (self.read * self.columns, self.read < self.rows);
        row.restart(self.read as u64);
        match &mut self.values {
            Values::Unread(array) if more => array.read_values(self.columns, &mut row.numbers)?,
            Values::Unread(array) => array.check_end()?,
            Values::Read(values) => row
                .numbers
                .extend(values[first..].iter().take(self.columns)),
        }
        self.read += 1;
        Ok(more)
    }
}

fn origin(path: &Path, columns: usize, options: &ReadOptions) -> Result<Origin> {
    let mut origin = Origin::new(path, "row", options.skip_bad_rows);
    if !(1..=MAX_COLUMNS).contains(&columns) {
        return Err(origin.error(format!(
            "rows of {columns} values; 1 to {MAX_COLUMNS} are read"
        )));
    }
    origin.headings = vec![Heading::new("", Content::Values); columns];
    Ok(origin)
}
