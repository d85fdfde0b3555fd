//! NumPy's `.npy` files: arrays of any real number type, and binary vectors on top of them.

mod array;
mod bits;
mod element;
mod vectors;

pub use array::{Array, to_bytes};
pub use element::{Element, Kind};
pub use vectors::{MAX_COMPONENTS, MAX_VECTORS, VectorReader, signs_to_bytes};
