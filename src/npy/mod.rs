//! NumPy's `.npy` files: arrays of any number type, and binary and complex vectors on top of them.

mod array;
mod bits;
mod complex;
mod element;
mod vectors;

pub use array::{Array, to_bytes};
pub use complex::{ComplexRows, is_complex, phasors_to_bytes};
pub use element::{Element, Kind};
pub use vectors::{MAX_COMPONENTS, MAX_VECTORS, VectorReader, signs_to_bytes};
