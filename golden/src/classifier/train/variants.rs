//! More samples for a small table, made from those it has.
//!
//! A variant is a sample plus half the difference of two others that share a class, any class. So
//! every class is shown the ways in which samples vary without changing their label, and the fit
//! sees too many different vectors to learn the encoder's rounding by heart.

use crate::classifier::Encoder;
use crate::{Error, Generator, Hypervector};

/// Variants fill the samples up to this many.
const ENOUGH_SAMPLES: usize = 10_000;

/// The most variants of one sample.
const MOST_OF_ONE: usize = 7;

/// The variants of each of `rows` samples: none if the samples are many.
pub(super) fn copies(rows: usize) -> usize {
    (ENOUGH_SAMPLES / rows).saturating_sub(1).min(MOST_OF_ONE)
}

/// The vectors of [`copies`] variants of each sample: all the first ones, then all the second.
pub(super) fn encode(
    encoder: &Encoder,
    samples: &[&[u8]],
    labels: &[usize],
    generator: &mut Generator,
) -> Result<Vec<Hypervector>, Error> {
    let mut by_class = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
    for (&sample, &label) in samples.iter().zip(labels) {
        by_class[label].push(sample);
    }
    let mut vary = |sample: &&[u8]| -> Vec<u8> {
        let from = generator.below(samples.len());
        let class = &by_class[labels[from]];
        let differences = (class[generator.below(class.len())]
            .iter()
            .zip(samples[from]))
        .map(|(&to, &from)| i16::from(to) - i16::from(from));
        (sample.iter().zip(differences))
            .map(|(&byte, difference)| (i16::from(byte) + difference / 2).clamp(0, 255) as u8)
            .collect()
    };
    let mut vectors = Vec::new();
    for _ in 0..copies(samples.len()) {
        let variants: Vec<Vec<u8>> = samples.iter().map(&mut vary).collect();
        vectors.extend(encoder.encode_batch(&variants)?);
    }
    Ok(vectors)
}
