//! Charts and images, drawn as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;

use super::axis::Axis;
use crate::{Error, Result};

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const FONT: &str = "sans-serif";
const CHART_SIZE: (u32, u32) = (640, 420);
const PANEL_SIDE: u32 = 200;
const PANELS_IN_A_ROW: usize = 4;
const CAPTION_HEIGHT: u32 = 24;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A finished drawing.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Its file name, without `.svg`.
    pub name: &'static str,
    /// Its text.
    pub svg: String,
}

/// Curves and points over two axes.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    axes: [&'static str; 2],
    logarithmic: [bool; 2],
    series: Vec<Series>,
}

#[derive(Clone, Debug)]
struct Series {
    label: String,
    points: Vec<[f64; 2]>,
    joined: bool,
}

/// A small image with a caption.
#[derive(Clone, Debug)]
pub struct Panel {
    /// What it shows.
    pub caption: String,
    /// Its pixels.
    pub image: image::RgbImage,
}

impl Picture {
    /// Images side by side, in rows of up to four.
    pub fn panels(name: &'static str, panels: &[Panel]) -> Result<Self> {
        let (rows, columns) = (
            panels.len().div_ceil(PANELS_IN_A_ROW),
            panels.len().min(PANELS_IN_A_ROW),
        );
        let size = (
            columns as u32 * PANEL_SIDE,
            rows as u32 * (PANEL_SIDE + CAPTION_HEIGHT),
        );
        Self::draw(name, size, |area| {
            let mut places = area.split_evenly((rows, columns)).into_iter().zip(panels);
            places.try_for_each(|(place, panel)| panel.draw(&place))
        })
    }

    fn draw(
        name: &'static str,
        size: (u32, u32),
        draw: impl FnOnce(&Area<'_>) -> Drawn,
    ) -> Result<Self> {
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let drawn = area
            .fill(&WHITE)
            .and_then(|()| draw(&area))
            .and_then(|()| area.present());
        drawn.map_err(|error| Error::input(format!("cannot draw {name}: {error}")))?;
        drop(area);
        Ok(Self { name, svg })
    }
}

impl Panel {
    fn draw(&self, place: &Area<'_>) -> Drawn {
        let (width, height) = self.image.dimensions();
        let mut chart = ChartBuilder::on(place)
            .caption(&self.caption, (FONT, 14))
            .margin(6)
            .build_cartesian_2d(0..width, height..0)?;
        // Runs of one colour are one rectangle, which keeps the file small.
        for (y, row) in (0..).zip(self.image.rows()) {
            let mut x = 0;
            let row: Vec<_> = row.collect();
            chart.draw_series(row.chunk_by(|a, b| a == b).map(|run| {
                let (left, [red, green, blue]) = (x, run[0].0);
                x += run.len() as u32;
                Rectangle::new([(left, y), (x, y + 1)], RGBColor(red, green, blue).filled())
            }))?;
        }
        Ok(())
    }
}

impl Chart {
    /// An empty chart, with the names of its axes.
    pub fn new(title: impl Into<String>, x: &'static str, y: &'static str) -> Self {
        Self {
            title: title.into(),
            axes: [x, y],
            logarithmic: [false; 2],
            series: Vec::new(),
        }
    }

    /// Says which of the axes, x and y, are logarithmic.
    pub fn logarithmic(self, x: bool, y: bool) -> Self {
        Self {
            logarithmic: [x, y],
            ..self
        }
    }

    /// Adds a curve.
    pub fn line(
        self,
        label: impl Into<String>,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        self.with(Series {
            label: label.into(),
            points: points.into_iter().collect(),
            joined: true,
        })
    }

    /// Adds separate points.
    pub fn dots(
        self,
        label: impl Into<String>,
        points: impl IntoIterator<Item = [f64; 2]>,
    ) -> Self {
        self.with(Series {
            label: label.into(),
            points: points.into_iter().collect(),
            joined: false,
        })
    }

    /// Draws it. Points that have no place on its axes are left out.
    pub fn finish(&self, name: &'static str) -> Result<Picture> {
        Picture::draw(name, CHART_SIZE, |area| self.draw(area))
    }

    fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    fn places(&self, series: &Series) -> impl Iterator<Item = [f64; 2]> {
        let place = |point: &[f64; 2]| {
            [0, 1].map(|axis| {
                if self.logarithmic[axis] {
                    point[axis].log10()
                } else {
                    point[axis]
                }
            })
        };
        series
            .points
            .iter()
            .map(place)
            .filter(|place| place.iter().all(|value| value.is_finite()))
    }

    fn axis(&self, axis: usize) -> Axis {
        let values = || {
            self.series
                .iter()
                .flat_map(|series| self.places(series))
                .map(|place| place[axis])
        };
        let [low, high] = [f64::min, f64::max].map(|pick| values().reduce(pick).unwrap_or(0.0));
        let margin = if high > low { (high - low) / 25.0 } else { 1.0 };
        Axis {
            places: low - margin..high + margin,
            logarithmic: self.logarithmic[axis],
        }
    }

    /// As many curves as sets of points are taken to be pairs, which share a colour.
    fn colour(&self, index: usize) -> RGBColor {
        let alike = |series: &&Series| series.joined == self.series[index].joined;
        let paired = 2 * self.series.iter().filter(alike).count() == self.series.len();
        let earlier = self.series[..index]
            .iter()
            .filter(|series| !paired || alike(series));
        COLOURS[earlier.count() % COLOURS.len()]
    }

    fn draw(&self, area: &Area<'_>) -> Drawn {
        let (plot, legend) =
            area.split_vertically(CHART_SIZE.1 - 18 * self.series.len().div_ceil(2) as u32);
        let mut chart = ChartBuilder::on(&plot)
            .caption(&self.title, (FONT, 18))
            .margin(10)
            .x_label_area_size(40)
            .y_label_area_size(60)
            .build_cartesian_2d(self.axis(0), self.axis(1))?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style((FONT, 14))
            .x_desc(self.axes[0])
            .y_desc(self.axes[1])
            .draw()?;
        for (index, series) in self.series.iter().enumerate() {
            let (colour, places) = (self.colour(index), self.places(series).map(|[x, y]| (x, y)));
            let (left, top) = (70 + 285 * (index as i32 % 2), 18 * (index as i32 / 2));
            if series.joined {
                let pen = colour.stroke_width(2);
                chart.draw_series(LineSeries::new(places, pen))?;
                legend.draw(&PathElement::new(
                    [(left - 8, top + 5), (left + 6, top + 5)],
                    pen,
                ))?;
            } else {
                chart.draw_series(places.map(|place| Circle::new(place, 3, colour.filled())))?;
                legend.draw(&Circle::new((left, top + 5), 4, colour.filled()))?;
            }
            legend.draw(&Text::new(
                series.label.as_str(),
                (left + 10, top),
                (FONT, 14),
            ))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chart_keeps_labels_as_text_and_skips_points_off_its_axes() {
        let points = [[1.0, 1.0], [10.0, 2.0], [0.0, 3.0], [5.0, f64::NAN]];
        let chart = Chart::new("t", "x", "y")
            .logarithmic(true, false)
            .dots("<b>", points);
        let svg = chart.finish("chart").unwrap().svg;
        assert!(svg.contains("&lt;b&gt;"));
        assert_eq!(
            svg.matches("<circle").count(),
            3,
            "two points and the legend's"
        );
    }

    #[test]
    fn a_panel_draws_each_run_of_a_colour_once() {
        let image =
            image::RgbImage::from_fn(4, 2, |x, _| image::Rgb([255 * u8::from(x > 0), 0, 0]));
        let svg = Picture::panels(
            "panels",
            &[Panel {
                caption: "p".into(),
                image,
            }],
        )
        .unwrap()
        .svg;
        assert_eq!(svg.matches("#FF0000").count(), 2);
    }
}
