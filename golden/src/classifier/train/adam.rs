//! The optimiser.

use crate::Kernel;

/// Kingma and Ba's optimiser, climbing, with weights kept from -1 to 1.
pub(super) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    /// What a gradient of 1 at every step so far would have made of `squares`.
    settled: f32,
}

impl Adam {
    pub fn new(weights: usize) -> Self {
        Self {
            means: vec![0.0; weights],
            squares: vec![0.0; weights],
            settled: 0.0,
        }
    }

    pub fn step(&mut self, values: &mut [f32], gradient: &[f32], rate: f32) {
        const MEAN_RATE: f32 = 0.1;
        const SQUARE_RATE: f32 = 0.01;
        self.settled += SQUARE_RATE * (1.0 - self.settled);
        let rate = rate * self.settled.sqrt();
        Kernel::best().run(
            #[inline(always)]
            || {
                let moments = self.means.iter_mut().zip(&mut self.squares);
                for ((value, gradient), (mean, square)) in
                    values.iter_mut().zip(gradient).zip(moments)
                {
                    // The small terms keep both moments out of the subnormal range, which is slow.
                    *mean += MEAN_RATE * (gradient + 1e-9 - *mean);
                    *square += SQUARE_RATE * (gradient * gradient + 1.0 - *square);
                    *value = (*value + rate * *mean / square.sqrt()).clamp(-1.0, 1.0);
                }
            },
        );
    }
}
