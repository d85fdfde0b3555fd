//! The number types that an array may hold.

use std::fmt;

use half::f16;
use npyz::{DType, Endianness, TypeChar};

/// The family of a number type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `bool`.
    Bool,
    /// `uint8` to `uint64`.
    Unsigned,
    /// `int8` to `int64`.
    Signed,
    /// `float16` to `float64`, and the parts of `complex64` and `complex128`.
    Float,
}

/// An array's number type. It prints as NumPy names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    kind: Kind,
    /// The size of a real value, or of each part of a complex one.
    bytes: usize,
    complex: bool,
    big_endian: bool,
}

impl Element {
    /// The type that a header names, or what the array holds instead and what to do about it.
    pub(super) fn of(dtype: &DType) -> Result<Self, (&'static str, &'static str)> {
        const NUMBERS: &str = "save plain numbers: `numpy.save(path, array.astype(float))`";
        if dtype.uses_pickled_array() {
            return Err((
                "pickled Python objects",
                "rows of unequal length cause this; save `numpy.stack(rows)`",
            ));
        }
        let DType::Plain(name) = dtype else {
            return Err(("records with named fields", NUMBERS));
        };
        let (kind, bytes) = match (name.type_char(), name.size_field()) {
            (TypeChar::Bool, 1) => (Kind::Bool, 1),
            (TypeChar::Uint, bytes @ (1 | 2 | 4 | 8)) => (Kind::Unsigned, bytes),
            (TypeChar::Int, bytes @ (1 | 2 | 4 | 8)) => (Kind::Signed, bytes),
            (TypeChar::Float, bytes @ (2 | 4 | 8)) => (Kind::Float, bytes),
            (TypeChar::Complex, bytes @ (8 | 16)) => (Kind::Float, bytes / 2),
            (TypeChar::Float | TypeChar::Complex, _) => {
                return Err(("long doubles, whose layout differs by machine", NUMBERS));
            }
            _ => return Err(("text, dates or raw bytes", NUMBERS)),
        };
        Ok(Self {
            kind,
            bytes: bytes as usize,
            complex: name.type_char() == TypeChar::Complex,
            big_endian: name.endianness() == Endianness::Big,
        })
    }

    /// The type's family.
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// The size of one value.
    pub fn bytes(self) -> usize {
        self.bytes << usize::from(self.complex)
    }

    /// Whether a value is a real part and an imaginary part.
    pub(super) fn is_complex(self) -> bool {
        self.complex
    }

    /// Whether it is `uint8`, the type of packed bits.
    pub(super) fn is_byte(self) -> bool {
        (self.kind, self.bytes) == (Kind::Unsigned, 1)
    }

    /// Puts the values of `block` in little-endian order.
    pub(super) fn normalize(self, block: &mut [u8]) {
        if self.big_endian {
            block.chunks_exact_mut(self.bytes).for_each(<[u8]>::reverse);
        }
    }

    /// Appends the little-endian values of `block` to `values`.
    pub(super) fn decode(self, block: &[u8], values: &mut Vec<f64>) {
        fn each<const N: usize>(block: &[u8], values: &mut Vec<f64>, to: impl Fn([u8; N]) -> f64) {
            values.extend(block.as_chunks().0.iter().map(|&bytes| to(bytes)));
        }
        match (self.kind, self.bytes) {
            (Kind::Float, 2) => each(block, values, |b| f16::from_le_bytes(b).into()),
            (Kind::Float, 4) => each(block, values, |b| f32::from_le_bytes(b).into()),
            (Kind::Float, _) => each(block, values, f64::from_le_bytes),
            (Kind::Signed, 1) => each(block, values, |b| i8::from_le_bytes(b).into()),
            (Kind::Signed, 2) => each(block, values, |b| i16::from_le_bytes(b).into()),
            (Kind::Signed, 4) => each(block, values, |b| i32::from_le_bytes(b).into()),
            (Kind::Signed, _) => each(block, values, |b| i64::from_le_bytes(b) as f64),
            (_, 1) => each(block, values, |b| u8::from_le_bytes(b).into()),
            (_, 2) => each(block, values, |b| u16::from_le_bytes(b).into()),
            (_, 4) => each(block, values, |b| u32::from_le_bytes(b).into()),
            (_, _) => each(block, values, |b| u64::from_le_bytes(b) as f64),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = 8 * self.bytes();
        match self.kind {
            Kind::Bool => write!(f, "bool"),
            Kind::Unsigned => write!(f, "uint{bits}"),
            Kind::Signed => write!(f, "int{bits}"),
            Kind::Float if self.complex => write!(f, "complex{bits}"),
            Kind::Float => write!(f, "float{bits}"),
        }
    }
}
