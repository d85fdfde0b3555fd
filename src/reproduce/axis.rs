//! A chart's axis, with ticks at round numbers.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

/// The leading digits of a logarithmic axis's ticks, from the most ticks to the fewest.
const LEADING_DIGITS: [&[u8]; 3] = [&[1, 2, 3, 4, 5, 6, 7, 8, 9], &[1, 2, 5], &[1]];

/// On a logarithmic axis, a value's place is its logarithm to base 10.
pub(super) struct Axis {
    pub places: Range<f64>,
    pub logarithmic: bool,
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(place, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if !self.logarithmic {
            return RangedCoordf64::from(self.range()).key_points(hint);
        }
        let decades = self.places.start.floor() as i32..=self.places.end as i32;
        let mut ticks = Vec::new();
        for digits in LEADING_DIGITS {
            let of_decade = |decade| {
                let place = move |&digit| f64::from(decade) + f64::from(digit).log10();
                digits.iter().map(place)
            };
            ticks = decades.clone().flat_map(of_decade).collect();
            ticks.retain(|place| self.places.contains(place));
            if ticks.len() <= hint.max_num_points() {
                break;
            }
        }
        ticks
    }

    fn range(&self) -> Range<f64> {
        self.places.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, &place: &f64) -> String {
        // Single precision hides the error of the logarithm.
        let value = if self.logarithmic {
            10f64.powf(place)
        } else {
            place
        } as f32;
        if self.logarithmic && !(1e-4..1e6).contains(&value) {
            format!("{value:e}")
        } else {
            value.to_string()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithmic_ticks_are_round_numbers() {
        let labels = |places| {
            let axis = Axis {
                places,
                logarithmic: true,
            };
            let ticks = axis.key_points(10);
            ticks
                .iter()
                .map(|tick| axis.format_ext(tick))
                .collect::<Vec<_>>()
        };
        assert_eq!(labels(-1.1..0.5), ["0.1", "0.2", "0.5", "1", "2"]);
        assert_eq!(labels(3.5..8.5), ["10000", "100000", "1e6", "1e7", "1e8"]);
    }
}
