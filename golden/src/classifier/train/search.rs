//! The choice of an encoder and a recipe, one setting at a time.

use rayon::prelude::*;

use super::candidates::Shape;
use super::corpus::Rows;
use super::fit::{NOISES, Recipe, SHARPNESSES};
use super::validation::{Grade, Lead, Validation, trial_dim};
use super::{Choice, Family, Input, Method, Options, variants};
use crate::Error;
use crate::classifier::{Curve, Encoding, LevelCode, Ngram, Record};

/// The comparisons in a search, for its progress.
pub(super) const COMPARISONS: usize = 9;

/// The most rows that projections and records are compared on.
const ROWS_FOR_ENCODERS: usize = 12_000;

/// The most rows for the settings that depend on how much data there is.
const ROWS_FOR_RECIPES: usize = 60_000;

/// Periods in standard deviations. Here and below, the first is the default, which another must
/// beat by more than luck.
const PERIODS: [f64; 6] = [5.5, 8.0, 12.0, 4.0, 3.0, 2.0];

/// Once the other settings are known, the period is tried at these multiples.
const PERIOD_NUDGES: [f64; 3] = [1.0, 1.2, 0.85];

const WINDOWS: [usize; 4] = [1, 2, 4, 8];

/// The fewest features in a window.
const NARROWEST_WINDOW: usize = 8;

const TEXT_NGRAMS: [usize; 5] = [3, 2, 4, 1, 5];

/// The length and blur of n-grams of a signal.
const SIGNAL_NGRAMS: [(usize, u8); 6] = [(2, 6), (3, 7), (2, 4), (1, 4), (3, 5), (5, 7)];

/// Rows narrower than this are not taken for signals unless the caller says so.
const SHORTEST_SIGNAL: usize = 16;

/// More class bits must take this much off the loss to be worth their memory.
const PRICE_OF_A_PLANE: Lead = Lead::Share(0.015);

/// What a search found.
pub(super) struct Found {
    pub encoding: Encoding,
    pub recipe: Recipe,
    pub accuracy: Option<f64>,
}

/// The settings that validation likes best, within `options`. `compared` is called after each comparison.
pub(super) fn search(
    rows: Rows<'_>,
    options: &Options,
    compared: &mut dyn FnMut(),
) -> Result<Found, Error> {
    let mut search = Search {
        rows,
        options,
        recipe: Recipe::first(options),
        encodings: Trials(Vec::new()),
        compared,
    };
    let encoding = search.choose_encoding()?;
    let accuracy = search.choose_recipe(encoding)?;
    Ok(Found {
        encoding,
        recipe: search.recipe,
        accuracy,
    })
}

struct Search<'a> {
    rows: Rows<'a>,
    options: &'a Options,
    recipe: Recipe,
    encodings: Trials<Encoding>,
    compared: &'a mut dyn FnMut(),
}

impl<'a> Search<'a> {
    fn validation(&self, most: usize) -> Option<Validation<'a>> {
        Validation::new(self.rows, most, self.options)
    }

    fn choose_encoding(&mut self) -> Result<Encoding, Error> {
        let features = self.rows.samples[0].len();
        let record = |code| Encoding::Record(Record { features, code });
        let ngram = |max_length, (n, blur)| {
            Encoding::Ngram(Ngram {
                n,
                max_length,
                blur,
            })
        };
        let signals = SIGNAL_NGRAMS.map(|settings| ngram(features, settings));
        let finalists = match (self.options.input, self.options.encoder) {
            (Input::Text { .. }, Choice::Exactly(encoding @ Encoding::Ngram(_)))
            | (Input::Features, Choice::Exactly(encoding)) => return Ok(encoding),
            (Input::Text { max_length }, Choice::Any | Choice::Family(Family::Ngram)) => {
                TEXT_NGRAMS.map(|n| ngram(max_length, (n, 0))).to_vec()
            }
            (Input::Text { .. }, _) => return Err(Error::TextNeedsNgrams),
            (_, Choice::Family(Family::Record(code))) => return Ok(record(code)),
            (_, Choice::Family(Family::Ngram)) => signals.to_vec(),
            (_, Choice::Family(family)) => {
                let shape = self.choose_shape(family == Family::Periodic)?;
                return Ok(self.scaled(shape));
            }
            (_, Choice::Any) => {
                let periodic = self.choose_shape(true)?;
                let sign = Shape {
                    period: None,
                    ..periodic
                };
                let mut finalists = vec![self.scaled(periodic), self.scaled(sign)];
                finalists.extend([LevelCode::Thermometer, LevelCode::Circular].map(record));
                if features >= SHORTEST_SIGNAL {
                    finalists.extend(&signals[..3]);
                }
                finalists
            }
        };
        Ok(finalists[self.best_encoding(&finalists)?])
    }

    fn choose_shape(&mut self, periodic: bool) -> Result<Shape, Error> {
        let features = self.rows.samples[0].len();
        let mut shape = Shape {
            curve: Curve::Linear,
            windows: 1,
            period: None,
        };
        if periodic {
            shape = self.best_shape(PERIODS.map(|period| Shape {
                period: Some(period),
                ..shape
            }))?;
        }
        shape =
            self.best_shape([Curve::Linear, Curve::Root].map(|curve| Shape { curve, ..shape }))?;
        let windows = WINDOWS
            .into_iter()
            .filter(|&windows| windows == 1 || features >= windows * NARROWEST_WINDOW);
        shape = self.best_shape(windows.map(|windows| Shape { windows, ..shape }))?;
        self.best_shape(PERIOD_NUDGES.map(|nudge| Shape {
            period: shape.period.map(|period| period * nudge),
            ..shape
        }))
    }

    fn scaled(&self, shape: Shape) -> Encoding {
        shape.scaled_to(self.rows.samples, trial_dim(self.options).words())
    }

    fn best_shape(&mut self, shapes: impl IntoIterator<Item = Shape>) -> Result<Shape, Error> {
        let shapes: Vec<Shape> = shapes.into_iter().collect();
        let encodings: Vec<Encoding> = shapes.iter().map(|&shape| self.scaled(shape)).collect();
        Ok(shapes[self.best_encoding(&encodings)?])
    }

    /// The index of the best of `encodings`.
    fn best_encoding(&mut self, encodings: &[Encoding]) -> Result<usize, Error> {
        let rows = match self.options.input {
            Input::Features => ROWS_FOR_ENCODERS,
            Input::Text { .. } => ROWS_FOR_RECIPES,
        };
        let Some(validation) = self.validation(rows) else {
            return Ok(0);
        };
        let recipe = self.recipe;
        let grade =
            |encoding| validation.grade(&validation.encode(validation.rows, encoding)?, recipe);
        let grades = self.encodings.grades(encodings, grade)?;
        (self.compared)();
        Ok(Lead::Significant.winner(&grades))
    }

    /// Settles `self.recipe`, and returns its accuracy.
    fn choose_recipe(&mut self, encoding: Encoding) -> Result<Option<f64>, Error> {
        let Some(validation) = self.validation(ROWS_FOR_RECIPES) else {
            return Ok(None);
        };
        let Options {
            method, class_bits, ..
        } = *self.options;
        let encoded = validation.encode(validation.rows, encoding)?;
        let grade = |recipe| validation.grade(&encoded, recipe);
        let mut trials = Trials(Vec::new());
        let mut best_of = |recipes: &[Recipe], lead: Lead| -> Result<Recipe, Error> {
            let grades = trials.grades(recipes, grade)?;
            (self.compared)();
            Ok(recipes[lead.winner(&grades)])
        };

        let mut best = self.recipe;
        if method == Method::Softmax {
            best = best_of(
                &NOISES.map(|noise| Recipe { noise, ..best }),
                Lead::Significant,
            )?;
            let sharpened = SHARPNESSES.map(|sharpness| Recipe { sharpness, ..best });
            best = best_of(&sharpened, Lead::Significant)?;
        }
        if class_bits.is_none() {
            let widths: Vec<_> = (1..=best.bits)
                .map(|bits| Recipe { bits, ..best })
                .collect();
            best = best_of(&widths, PRICE_OF_A_PLANE)?;
        }
        let few_rows = variants::copies(self.rows.samples.len()) > 0;
        if method == Method::Softmax && self.options.input == Input::Features && few_rows {
            let either = [true, false].map(|variants| Recipe { variants, ..best });
            best = best_of(&either, Lead::Significant)?;
        }
        self.recipe = best;
        Ok(Some(trials.grades(&[best], grade)?[0].accuracy))
    }
}

/// The candidates graded so far. One comparison's winner enters the next, and is graded once.
struct Trials<T>(Vec<(T, Grade)>);

impl<T: Copy + PartialEq + Sync> Trials<T> {
    fn grades(
        &mut self,
        candidates: &[T],
        grade: impl Fn(T) -> Result<Grade, Error> + Sync,
    ) -> Result<Vec<Grade>, Error> {
        let recall_or_grade =
            |candidate: &T| match self.0.iter().find(|(known, _)| known == candidate) {
                Some((_, grade)) => Ok(grade.clone()),
                None => grade(*candidate),
            };
        let grades: Vec<Grade> = candidates
            .par_iter()
            .map(recall_or_grade)
            .collect::<Result<_, _>>()?;
        self.0
            .extend(candidates.iter().copied().zip(grades.iter().cloned()));
        Ok(grades)
    }
}
