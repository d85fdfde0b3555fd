//! Numbers to 8-bit codes, along a line or a few straight pieces.

use serde::{Deserialize, Serialize};

/// The order statistics that stand for a column.
const SKETCH_POINTS: usize = 1001;
/// Outliers lie this many times the spread of the middle 80% beyond it.
const FENCE: f64 = 1.5;
/// Outliers on one side get codes of their own if there are this many, and this share of the rows.
const FEWEST_OUTLIERS: (usize, f64) = (3, 0.005);
/// The codes for such outliers, as a share of those for the other values.
const TAIL: f64 = 0.25;
/// The pieces of a skewed column's scale.
const PIECES: usize = 8;
/// Fewer columns than this never share a scale.
const FEWEST_SHARING: usize = 16;

/// Points `(value, code)` joined by straight lines. Codes round to the nearest, halves up, and
/// values beyond the ends get the end's code.
///
/// ```
/// let scale = kenyon::prepare::Scale::try_from(vec![(0.0, 0), (10.0, 200), (120.0, 255)])?;
/// assert_eq!([-1.0, 5.0, 20.0, 999.0].map(|value| scale.code(value)), [0, 100, 205, 255]);
/// # Ok::<(), &str>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, u8)>")]
pub struct Scale(Vec<(f64, u8)>);

impl TryFrom<Vec<(f64, u8)>> for Scale {
    type Error = &'static str;

    fn try_from(points: Vec<(f64, u8)>) -> Result<Self, Self::Error> {
        let finite = points.iter().all(|(value, _)| value.is_finite());
        match !points.is_empty() && finite && points.is_sorted_by(|a, b| a.0 < b.0) {
            true => Ok(Self(points)),
            false => Err("a scale is a list of [value, code] with finite, rising values"),
        }
    }
}

impl Scale {
    /// The scale on which a byte is its own code.
    pub fn bytes() -> Self {
        Self::linear(0.0, 255.0)
    }

    pub(super) fn linear(low: f64, high: f64) -> Self {
        Self(if low < high {
            vec![(low, 0), (high, 255)]
        } else {
            vec![(low, 0)]
        })
    }

    /// Its points, by rising value.
    pub fn points(&self) -> &[(f64, u8)] {
        &self.0
    }

    /// The code of `value`.
    #[inline]
    pub fn code(&self, value: f64) -> u8 {
        let above = self.0.iter().position(|&(point, _)| point > value);
        let ((low, first), (high, last)) = match above {
            Some(0) => return self.0[0].1,
            Some(above) => (self.0[above - 1], self.0[above]),
            None => return self.0[self.0.len() - 1].1,
        };
        let rise = f64::from(last) - f64::from(first);
        (f64::from(first) + (value - low) * rise / (high - low) + 0.5) as u8
    }

    /// Whether `value` lies between the ends.
    #[inline]
    pub fn covers(&self, value: f64) -> bool {
        (self.0[0].0..=self.0[self.0.len() - 1].0).contains(&value)
    }

    /// Whether all values get one code.
    pub fn is_constant(&self) -> bool {
        self.0.len() == 1
    }

    /// The same shape on the middle two thirds of the codes, and a quarter of its range more on
    /// each side. A constant gets 1% of itself, or at least 0.01.
    pub(super) fn widened(&self) -> Self {
        let (low, high) = (self.0[0].0, self.0[self.0.len() - 1].0);
        let (margin, top) = match self.is_constant() {
            true => (low.abs().max(1.0) / 100.0, 0.0),
            false => (high / 4.0 - low / 4.0, 1.0),
        };
        let mut points = vec![((low - margin).max(f64::MIN), -0.25)];
        points.extend((self.0.iter()).map(|&(value, code)| (value, f64::from(code) / 255.0)));
        points.push(((high + margin).min(f64::MAX), top + 0.25));
        Self::through(points)
    }

    /// Rounds `(value, height)` pairs, both rising, to points whose codes run from 0 to 255.
    fn through(mut points: Vec<(f64, f64)>) -> Self {
        points.dedup_by(|later, earlier| later.0 <= earlier.0);
        let (bottom, top) = (points[0].1, points[points.len() - 1].1);
        let code = |height: f64| (255.0 * (height - bottom) / (top - bottom)).round() as u8;
        Self(
            points
                .into_iter()
                .map(|(value, height)| (value, code(height)))
                .collect(),
        )
    }
}

/// Evenly spaced order statistics of a column, its least and greatest value among them.
pub struct Sketch(Vec<f64>);

impl Sketch {
    /// The sketch of finite `values`, or of a single 0 if there are none.
    pub fn of(mut values: Vec<f64>) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let last = SKETCH_POINTS - 1;
        Self(match values.len() {
            0 => vec![0.0],
            1..=SKETCH_POINTS => values,
            count => (0..=last)
                .map(|index| values[index * (count - 1) / last])
                .collect(),
        })
    }

    pub fn median(&self) -> f64 {
        quantile(&self.0, 0.5)
    }

    /// A scale for this column alone.
    ///
    /// It is a line from the least to the greatest value, unless outliers or skew would then
    /// press most rows into a few codes.
    pub fn scale(&self) -> Scale {
        let [below, usual, above] = self.fenced();
        let (low, high) = ends(usual);
        if low == high {
            return Scale::linear(low, high);
        }
        let along = |value: f64| (value - low) / (high - low);
        // Mostly one value: ranks would blow up the least departure from it.
        let sparse = quantile(usual, 0.1) == quantile(usual, 0.9);
        let skewed = !sparse && !(0.25..=0.75).contains(&along(quantile(usual, 0.5)));
        let pieces = if skewed { PIECES } else { 1 };
        let (first, last) = (mid_rank(usual, low), mid_rank(usual, high));
        let point = |piece| {
            let value = quantile(usual, piece as f64 / pieces as f64);
            let rank = (mid_rank(usual, value) - first) / (last - first);
            (value, (along(value) + rank) / 2.0)
        };

        let (fewest, share) = FEWEST_OUTLIERS;
        let is_tail =
            |outliers: &[f64]| outliers.len() >= fewest.max((share * self.0.len() as f64) as usize);
        let mut points = Vec::new();
        if is_tail(below) {
            points.extend([(below[0], -TAIL), (quantile(below, 0.5), -TAIL / 2.0)]);
        }
        points.extend((0..=pieces).map(point));
        if is_tail(above) {
            points.extend([
                (quantile(above, 0.5), 1.0 + TAIL / 2.0),
                (ends(above).1, 1.0 + TAIL),
            ]);
        }
        Scale::through(points)
    }

    /// The outliers below, the usual values, and the outliers above.
    fn fenced(&self) -> [&[f64]; 3] {
        let (low, high) = (quantile(&self.0, 0.1), quantile(&self.0, 0.9));
        let reach = if low < high {
            FENCE * (high - low)
        } else {
            f64::INFINITY
        };
        let start = self.0.partition_point(|&value| value < low - reach);
        let end = self.0.partition_point(|&value| value <= high + reach);
        [&self.0[..start], &self.0[start..end], &self.0[end..]]
    }

    fn span(&self) -> f64 {
        let (low, high) = ends(&self.0);
        high - low
    }
}

/// A scale for each column.
///
/// Many columns of one kind, such as pixels, share one line, so that their sizes stay comparable
/// and a column that is seldom lit is not stretched. A column that varies often within a sliver of
/// that line is of another kind, and keeps its own scale.
pub fn scales(sketches: &[Sketch]) -> Vec<Scale> {
    let shared = shared_range(sketches);
    let scale = |sketch: &Sketch| {
        let varies = quantile(&sketch.0, 0.005) < quantile(&sketch.0, 0.995);
        match shared {
            Some((low, high)) if !varies || 8.0 * sketch.span() >= high - low => {
                Scale::linear(low, high)
            }
            _ => sketch.scale(),
        }
    };
    sketches.iter().map(scale).collect()
}

/// The range of all columns, if they are many, most fill half of it, and it has no outliers.
fn shared_range(sketches: &[Sketch]) -> Option<(f64, f64)> {
    let pooled = Sketch::of(
        sketches
            .iter()
            .flat_map(|sketch| &sketch.0)
            .copied()
            .collect(),
    );
    let wide = sketches
        .iter()
        .filter(|sketch| 2.0 * sketch.span() >= pooled.span())
        .count();
    let [below, _, above] = pooled.fenced();
    let alike = wide >= FEWEST_SHARING && 2 * wide > sketches.len();
    (alike && below.is_empty() && above.is_empty()).then(|| ends(&pooled.0))
}

fn ends(sorted: &[f64]) -> (f64, f64) {
    (sorted[0], sorted[sorted.len() - 1])
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[(share * (sorted.len() - 1) as f64).round() as usize]
}

/// The middle of the positions that `value` holds.
fn mid_rank(sorted: &[f64], value: f64) -> f64 {
    let first = sorted.partition_point(|&other| other < value);
    let end = sorted.partition_point(|&other| other <= value);
    (first + end) as f64 / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sketch(value: impl Fn(f64) -> f64) -> Sketch {
        Sketch::of((0..2000).map(|row| value(f64::from(row))).collect())
    }

    #[test]
    fn an_even_column_gets_a_line_and_a_constant_one_a_point() {
        assert_eq!(sketch(|row| row - 5.0).scale(), Scale::linear(-5.0, 1994.0));
        let constant = sketch(|_| 7.0).scale();
        assert!(constant.is_constant() && !constant.covers(8.0));
        assert_eq!([6.0, 7.0, 8.0].map(|value| constant.code(value)), [0; 3]);
    }

    #[test]
    fn one_spike_saturates_and_costs_no_codes() {
        let scale = sketch(|row| if row == 0.0 { 1e9 } else { row % 101.0 }).scale();
        assert_eq!(scale, Scale::linear(0.0, 100.0));
    }

    #[test]
    fn rare_classes_far_out_stay_apart() {
        let level = |row: f64| match row as u32 % 50 {
            0 => 1e3,
            1 => 1e6,
            2 => 1e4,
            _ => row % 11.0,
        };
        let scale = sketch(level).scale();
        let [usual, near, far] = [10.0, 1e4, 1e6].map(|value| scale.code(value));
        assert!(
            usual >= 200 && near >= usual + 20 && far >= near + 20,
            "{scale:?}"
        );
    }

    #[test]
    fn a_skewed_column_spreads_over_the_codes() {
        let scale = sketch(|row| (row / 200.0).exp()).scale();
        let [quarter, half] = [2.5f64, 5.0].map(|power| scale.code(power.exp()));
        assert!(quarter >= 25 && half >= quarter + 25, "{scale:?}");
    }

    #[test]
    fn a_seldom_lit_column_is_not_stretched() {
        let lit = sketch(|row| (row - 1950.0).max(0.0));
        assert_eq!(lit.scale(), Scale::linear(0.0, 49.0));
    }

    #[test]
    fn pixels_keep_their_bytes_and_a_flag_among_them_its_own_scale() {
        let mut columns: Vec<_> = (0..20).map(|_| sketch(|row| row % 256.0)).collect();
        columns.push(sketch(|row| if row < 2.0 { 3.0 } else { 0.0 }));
        columns.push(sketch(|row| f64::from(row < 100.0)));
        let scales = scales(&columns);
        assert!(scales[..21].iter().all(|scale| *scale == Scale::bytes()));
        assert!((0..=255).all(|byte| scales[0].code(byte.into()) == byte));
        assert_eq!(scales[21], Scale::linear(0.0, 1.0));
    }
}
