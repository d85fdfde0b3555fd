//! Rows to classify, as they arrive.

use std::path::Path;

use kenyon_golden::classifier::Answer;

use super::ClassifierDesign;
use crate::Result;
use crate::answers::{Answers, Cell};
use crate::console::note;
use crate::data::ReadOptions;
use crate::design::{Ask, Queries};
use crate::prepare::SampleStream;
use crate::score::Marker;

pub struct Rows<'a> {
    design: &'a ClassifierDesign,
    samples: SampleStream,
    marker: Marker,
}

impl<'a> Rows<'a> {
    pub fn read(design: &'a ClassifierDesign, path: &Path, options: &ReadOptions) -> Result<Self> {
        let longest = design.longest_sample();
        let samples = SampleStream::open(path, &design.columns, longest, false, options)?;
        if design.classifier.classes().ages.iter().all(|&age| age == 0) {
            note(
                "the design knows no class yet, so no row gets a label; `kenyon learn` teaches it",
            );
        }
        Ok(Self {
            design,
            samples,
            marker: Marker::new(path),
        })
    }
}

impl Queries for Rows<'_> {
    fn remaining(&self) -> Option<usize> {
        self.samples.remaining()
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let (design, samples) = (self.design, self.samples.next(most)?);
        let bytes = Vec::from_iter(samples.iter().map(|sample| sample.bytes));
        let found = match hardware {
            None => design.classifier.classify_batch(&bytes)?,
            Some(hardware) => {
                let engine = design.classifier_engine()?;
                let replies = hardware(&engine.classify_requests(&bytes)?)?;
                let found = replies.iter().map(|reply| engine.answer(reply));
                found.collect::<Result<_, _>>()?
            }
        };
        for (sample, answer) in samples.iter().zip(found) {
            let cells = match answer {
                None => [Cell::Empty; 2],
                Some(Answer { label, .. }) if label >= design.labels.count() => {
                    return Err(kenyon_rtl::Error::MalformedReply.into());
                }
                Some(Answer { label, margin }) => [
                    Cell::Text(design.labels.name(label)),
                    Cell::Number(margin.into()),
                ],
            };
            answers.push(sample.row, cells)?;
            if let Some(truth) = sample.label {
                let class = answer.map(|answer| answer.label);
                self.marker.mark(class, truth, &design.labels);
            }
        }
        Ok(samples.len())
    }

    fn conclude(&mut self) {
        self.marker.conclude();
    }
}
