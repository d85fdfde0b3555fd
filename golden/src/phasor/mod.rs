//! Phasor vectors: hypervectors whose components are points on the unit circle, in fixed point.
//!
//! Binding adds phases, so powers of one vector stand for numbers ([`FractionalEncoder`],
//! [`ResidueSystem`], [`HexagonalCode`]). A [`PhasorResonator`] takes bound vectors apart again,
//! which decodes residue numbers, analyses scenes ([`SceneCode`]) and cleans up a [`PathCode`].
//!
//! ```
//! use kenyon_golden::Dim;
//! use kenyon_golden::phasor::{Moduli, PhaseBits, ResidueSystem};
//!
//! let system = ResidueSystem::new(Moduli::new(&[97, 101, 103])?, Dim::new(1024)?, 1)?;
//! let bits = PhaseBits::USUAL;
//! let [a, b] = [system.encode(600_000)?, system.encode(54_321)?].map(|n| n.to_phasors(bits));
//!
//! let resonator = system.resonator(bits)?;
//! let answer = resonator.factorize(&resonator.input(&a.bind(&b)))?;
//! assert_eq!(system.moduli().number(&answer.factors)?, 654_321);
//! # Ok::<(), kenyon_golden::Error>(())
//! ```
//!
//! Whatever needs a factorization from elsewhere takes a closure, which may ask the golden model,
//! a simulation or a board.

mod angle;
mod attractor;
mod bundle;
mod codebook;
mod derivation;
mod explain;
mod fractional;
mod hexagonal;
mod moduli;
mod network;
mod noise;
mod path;
mod phase;
mod polar;
mod residue;
mod resonator;
mod scene;
mod settings;
mod vector;
mod winners;

pub use angle::{Cordic, angle};
pub use attractor::Attractor;
pub use bundle::Bundle;
pub use codebook::{Codebook, Powers};
pub use explain::{Explanation, Part, explain_away};
pub use fractional::{FractionalEncoder, KernelShape};
pub use hexagonal::{HexagonalCode, from_axes, lattice_points, to_axes};
pub use moduli::Moduli;
pub use noise::VonMises;
pub use num_complex::{Complex, Complex64};
pub use path::{Odometer, PathCode, PathIntegrator};
pub use phase::{PhaseBits, Turn};
pub use polar::{Polar, Precision};
pub use residue::{Fraction, ResidueSystem, ResidueVector};
pub use resonator::PhasorResonator;
pub use scene::{Analysis, Colour, Image, Object, SceneCode};
pub use settings::PhasorSettings;
pub use vector::Phasors;
