//! The memory over the tag.

use super::{Change, HashSettings, ReadOutSettings, Rule, Summary, Tag};
use crate::{Error, Kernel};

const MAX_WEIGHTS: usize = 1 << 28;

/// A weight for each cell and output. A tag's score is a [`Summary`] of its cells' weights, and
/// a [`Rule`] changes them.
///
/// ```
/// use kenyon_golden::fly::{HashSettings, ReadOut, ReadOutSettings, Summary, Tag};
///
/// let settings = ReadOutSettings::count(Summary::Rank(0));
/// let mut sketch = ReadOut::new(settings, &HashSettings::new(8, 100, 3, 2))?;
/// for cells in [[3, 7], [3, 7], [7, 9]] {
///     sketch.learn(&Tag::from_iter(cells), 0)?;
/// }
/// assert_eq!(sketch.scores(&Tag::from_iter([3, 7]))?, [2]);
/// # Ok::<(), kenyon_golden::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadOut {
    settings: ReadOutSettings,
    cells: usize,
    winners: usize,
    weights: Vec<u16>,
}

impl ReadOut {
    /// A read-out that has learned nothing, for the tags of `hash`.
    ///
    /// # Errors
    /// If a setting is outside its limits, or there would be more than 2^28 weights.
    pub fn new(settings: ReadOutSettings, hash: &HashSettings) -> Result<Self, Error> {
        hash.check()?;
        Self::blank(settings, hash.cells, hash.winners)
    }

    fn blank(settings: ReadOutSettings, cells: usize, winners: usize) -> Result<Self, Error> {
        settings.check(winners)?;
        let count = cells * settings.rule.outputs();
        Error::check_range("`cells` times `classes`", count, 1..=MAX_WEIGHTS)?;
        let weights = vec![settings.blank(); count];
        Ok(Self {
            settings,
            cells,
            winners,
            weights,
        })
    }

    /// What it was made from.
    pub fn settings(&self) -> &ReadOutSettings {
        &self.settings
    }

    /// The weights that each cell has: one for each class, or else one.
    pub fn outputs(&self) -> usize {
        self.settings.rule.outputs()
    }

    /// Its whole state: a row of [`outputs`](Self::outputs) weights for each cell.
    pub fn weights(&self) -> &[u16] {
        &self.weights
    }

    /// Restores the rows of the cells from `first` on.
    ///
    /// # Errors
    /// If they run past the last cell, or a weight is more than full. Nothing then changes.
    pub fn load(&mut self, first: usize, weights: &[u16]) -> Result<(), Error> {
        let start = first.saturating_mul(self.outputs());
        let end = start.saturating_add(weights.len());
        Error::check_range("the number of weights", end, 0..=self.weights.len())?;
        let heaviest = weights.iter().copied().max().unwrap_or(0);
        Error::check_range("a weight", heaviest.into(), 0..=self.settings.full().into())?;
        self.weights[start..end].copy_from_slice(weights);
        Ok(())
    }

    /// Makes room for `classes` in all. Those already there keep their weights.
    ///
    /// # Errors
    /// If that is fewer than there are, too many, or more than one under a rule without classes.
    pub fn grow(&mut self, classes: usize) -> Result<(), Error> {
        let mut settings = self.settings;
        if let Rule::Associative { classes: room, .. } = &mut settings.rule {
            *room = classes.max(*room);
        }
        let outputs = self.outputs();
        Error::check_range("`classes`", classes, outputs..=settings.rule.outputs())?;
        let mut grown = Self::blank(settings, self.cells, self.winners)?;
        let rows = grown.weights.chunks_exact_mut(classes);
        for (row, old) in rows.zip(self.weights.chunks_exact(outputs)) {
            row[..outputs].copy_from_slice(old);
        }
        *self = grown;
        Ok(())
    }

    /// The score of each output.
    ///
    /// # Errors
    /// If the tag is not k of this read-out's cells.
    pub fn scores(&self, tag: &Tag) -> Result<Vec<u32>, Error> {
        Error::check_length("winners", self.winners, tag.cells().len())?;
        let last = tag.cells()[self.winners - 1] as usize;
        Error::check_range("a tag's cell", last, 0..=self.cells - 1)?;
        let outputs = self.outputs();
        let row = |&cell: &u32| &self.weights[cell as usize * outputs..][..outputs];
        let rows = tag.cells().iter().map(row);

        if let Summary::Rank(rank) = self.settings.rule.summary() {
            let mut weights = Vec::from_iter(rows.map(|row| row[0]));
            return Ok(vec![u32::from(*weights.select_nth_unstable(rank).1)]);
        }
        let mut sums = vec![0; outputs];
        for row in rows {
            for (sum, &weight) in sums.iter_mut().zip(row) {
                *sum += u32::from(weight);
            }
        }
        Ok(sums)
    }

    /// A score in the rule's own unit: a count, a regression's target, or for novelty and classes
    /// a share of a full weight, from 0 to 1.
    pub fn value(&self, score: u32) -> f64 {
        let weight = match self.settings.rule.summary() {
            Summary::Mean => f64::from(score) / self.winners as f64,
            Summary::Rank(_) => f64::from(score),
        };
        match self.settings.rule {
            Rule::Count { .. } | Rule::Regression { .. } => weight,
            Rule::Novelty { .. } | Rule::Associative { .. } => {
                weight / f64::from(self.settings.full())
            }
        }
    }

    /// Learns the tag, and gives its scores from before. `target` is the class, or regression's
    /// wanted mean weight, or else 0.
    ///
    /// # Errors
    /// If the tag is not k of this read-out's cells, or the target is out of range.
    pub fn learn(&mut self, tag: &Tag, target: usize) -> Result<Vec<u32>, Error> {
        Error::check_range("the target", target, 0..=self.settings.max_target())?;
        let scores = self.scores(tag)?;
        if let Some(changes) = self.settings.rule.changes() {
            self.change(tag, target, changes);
        }
        if let Some(shift) = self.settings.rule.error_shift(self.winners) {
            let error = (self.winners * target) as i64 - i64::from(scores[0]);
            let step = (error + (1 << shift >> 1)) >> shift;
            let full = i64::from(self.settings.full());
            for &cell in tag.cells() {
                let weight = &mut self.weights[cell as usize];
                *weight = (i64::from(*weight) + step).clamp(0, full) as u16;
            }
        }
        Ok(scores)
    }

    pub(super) fn check_fits(&self, hash: &HashSettings) -> Result<(), Error> {
        Error::check_length("cells", hash.cells, self.cells)?;
        Error::check_length("winners", hash.winners, self.winners)
    }

    fn change(&mut self, tag: &Tag, output: usize, [winners, others]: [Change; 2]) {
        let (outputs, full) = (self.outputs(), self.settings.full());
        let places = || {
            tag.cells()
                .iter()
                .map(|&cell| cell as usize * outputs + output)
        };
        let changed = Vec::from_iter(places().map(|at| winners.apply(self.weights[at], full)));
        if others != Change::NONE {
            let change = |weight: &mut u16| *weight = others.apply(*weight, full);
            match outputs {
                1 => Kernel::best().run(
                    #[inline(always)]
                    || self.weights.iter_mut().for_each(change),
                ),
                _ => self.weights[output..]
                    .iter_mut()
                    .step_by(outputs)
                    .for_each(change),
            }
        }
        for (at, weight) in places().zip(changed) {
            self.weights[at] = weight;
        }
    }
}
