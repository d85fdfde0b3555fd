//! Classification: encoders, class vectors of 1 to 4 bits, training, and learning in service.
//!
//! A sample is a string of bytes. An [`Encoder`] makes it a hypervector, and a [`Classifier`] finds
//! the nearest class. All of that, and [`Classifier::learn`], is integer arithmetic that the
//! hardware repeats bit for bit; `docs/classifier.md` states it. Only [`train`] uses floats.
//!
//! ```
//! use kenyon_golden::Dim;
//! use kenyon_golden::classifier::{Options, train};
//!
//! let samples: Vec<[u8; 2]> = (0..=255).map(|x| [x, 255 - x]).collect();
//! let labels: Vec<usize> = samples.iter().map(|[x, _]| usize::from(x / 86)).collect();
//!
//! let trained = train(&samples, &labels, 3, &Options::new(Dim::new(256)?), |_| ())?;
//! let answer = trained.classifier.classify(&[130, 120])?;
//! assert_eq!(answer.map(|answer| answer.label), Some(1));
//! # Ok::<(), kenyon_golden::Error>(())
//! ```

mod classes;
mod encoder;
mod encoding;
mod learning;
mod majority;
mod mixer;
mod model;
mod planes;
mod projector;
mod train;

pub use classes::Classes;
pub use encoder::Encoder;
pub use encoding::{Curve, Encoding, LevelCode, MAX_LENGTH, Ngram, Projection, Record};
pub use learning::{Learning, Lesson};
pub use mixer::Mixer;
pub use model::{Answer, Classifier};
pub use train::{
    Choice, Family, FeatureWeights, Input, Method, Options, Progress, Stage, Trained, train,
};
