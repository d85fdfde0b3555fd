//! Rows to classify, and how many of those with a label were answered rightly.

use std::cell::Cell as Counter;
use std::ops::Range;
use std::path::Path;

use kenyon_golden::classifier::Answer;
use kenyon_rtl::Request;

use super::ClassifierDesign;
use crate::Result;
use crate::answers::{Answers, Cell};
use crate::console::note;
use crate::data::ReadOptions;
use crate::design::{Ask, Queries};
use crate::prepare::Samples;
use crate::score::{self, Accuracy};

pub struct Rows<'a> {
    design: &'a ClassifierDesign,
    samples: Samples,
    /// The class of each label that the file holds.
    classes: Vec<Option<usize>>,
    accuracy: Counter<Accuracy>,
}

impl<'a> Rows<'a> {
    pub fn read(design: &'a ClassifierDesign, path: &Path, options: &ReadOptions) -> Result<Self> {
        let (samples, names) = design.read_samples(path, false, options)?;
        if design.classifier.classes().ages.iter().all(|&age| age == 0) {
            note(
                "the design knows no class yet, so no row gets a label; `kenyon learn` teaches it",
            );
        }
        let classes = score::classes_of(&names, &design.labels, path);
        Ok(Self {
            design,
            samples,
            classes,
            accuracy: Counter::default(),
        })
    }

    fn write(
        &self,
        rows: Range<usize>,
        found: Vec<Option<Answer>>,
        answers: &mut Answers,
    ) -> Result<()> {
        let mut accuracy = self.accuracy.get();
        for (index, answer) in rows.zip(found) {
            if let Some(label) = self.samples.label(index) {
                accuracy
                    .add(answer.is_some_and(|answer| Some(answer.label) == self.classes[label]));
            }
            let cells = match answer {
                None => [Cell::Empty; 2],
                Some(Answer { label, .. }) if label >= self.design.labels.count() => {
                    return Err(kenyon_rtl::Error::MalformedReply.into());
                }
                Some(Answer { label, margin }) => [
                    Cell::Text(self.design.labels.name(label)),
                    Cell::Number(margin.into()),
                ],
            };
            answers.push(self.samples.row(index), cells)?;
        }
        self.accuracy.set(accuracy);
        Ok(())
    }
}

impl Queries for Rows<'_> {
    fn rows(&self) -> usize {
        self.samples.len()
    }

    fn answer(&self, rows: Range<usize>, answers: &mut Answers) -> Result<()> {
        let found = self
            .design
            .classifier
            .classify_batch(&self.samples.slices(rows.clone()))?;
        self.write(rows, found, answers)
    }

    fn requests(&self, rows: Range<usize>) -> Result<Vec<Request>> {
        Ok(self
            .design
            .classifier_engine()?
            .classify_requests(&self.samples.slices(rows))?)
    }

    fn ask(&self, rows: Range<usize>, hardware: &mut Ask, answers: &mut Answers) -> Result<()> {
        let replies = hardware(&self.requests(rows.clone())?)?;
        let engine = self.design.classifier_engine()?;
        let found = replies
            .iter()
            .map(|reply| engine.answer(reply))
            .collect::<Result<_, _>>()?;
        self.write(rows, found, answers)
    }

    fn conclude(&self) {
        let accuracy = self.accuracy.take();
        if accuracy.rows > 0 {
            note(format_args!(
                "accuracy on the file's own labels: {accuracy}"
            ));
        }
    }
}
