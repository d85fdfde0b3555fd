//! NumPy's `.npy` files: arrays of any real number type, and binary vectors on top of them.

mod array;
mod element;

pub use array::{Array, to_bytes};
pub use element::{Element, Kind};
