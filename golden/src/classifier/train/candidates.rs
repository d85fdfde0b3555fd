//! Encoders worth trying, with settings scaled to the data.

use crate::classifier::{Curve, Encoding, Projection};

/// The samples that statistics are taken from.
const SAMPLES: usize = 2000;

/// The taps that a narrow table is repeated up to, so that its weights are nearly Gaussian.
const NARROW_TAPS: usize = 48;

/// A projection described apart from the data's scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shape {
    pub curve: Curve,
    /// Each block reads one in this many of the features.
    pub windows: usize,
    /// The period in standard deviations of a lane's sum, or none for the sign.
    pub period: Option<f64>,
}

impl Shape {
    /// The projection of this shape for `blocks` blocks and data like `samples`.
    pub fn scaled_to(self, samples: &[&[u8]], blocks: usize) -> Encoding {
        let features = samples[0].len();
        let (centre, variance) = moments(&samples[..samples.len().min(SAMPLES)], self.curve);
        let mut projection = Projection {
            curve: self.curve,
            ..Projection::sign(features, centre)
        };
        if self.windows > 1 {
            // The stride takes the blocks once round the features, or more, and leaves no gap.
            projection.stride = features.div_ceil(blocks) % features;
            projection.taps = features.div_ceil(self.windows).max(projection.stride);
        } else {
            projection.taps = features * (NARROW_TAPS / features).max(1);
        }
        if let Some(deviations) = self.period {
            let (shortest, longest) = Projection::PERIODS.into_inner();
            let wanted = deviations * (variance * projection.taps as f64).sqrt();
            let wanted = (wanted as u32).clamp(shortest, longest);
            let period = 1 << wanted.ilog2();
            projection.period = Some(period);
            projection.gain = (256 * u64::from(period) / u64::from(wanted)) as u16;
            // The phases are uniform, so a centre would only move them round.
            projection.centre = 0;
        }
        Encoding::Projection(projection)
    }
}

/// The mean of all values on `curve`, and the mean of the features' variances.
fn moments(samples: &[&[u8]], curve: Curve) -> (u8, f64) {
    let values: [u8; 256] = std::array::from_fn(|byte| curve.apply(byte as u8));
    let mut sums = vec![0u64; samples[0].len()];
    let mut squares = 0;
    for sample in samples {
        for (sum, &byte) in sums.iter_mut().zip(*sample) {
            let value = u64::from(values[usize::from(byte)]);
            *sum += value;
            squares += value * value;
        }
    }
    let rows = samples.len() as u64;
    let cells = rows * sums.len() as u64;
    let centre = (sums.iter().sum::<u64>() + cells / 2) / cells;
    let spread = rows * squares - sums.iter().map(|sum| sum * sum).sum::<u64>();
    (centre as u8, spread as f64 / (rows * cells) as f64)
}
