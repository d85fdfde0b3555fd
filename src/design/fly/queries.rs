//! Rows for a fly, as they arrive.

use std::path::Path;

use super::{FlyDesign, Session};
use crate::Result;
use crate::answers::Answers;
use crate::console::note;
use crate::design::{Ask, InputOptions, Queries};
use crate::prepare::SampleStream;

/// The bytes of inputs and tags that are in memory at once.
const BATCH_BYTES: usize = 1 << 20;

pub struct Rows<'a> {
    samples: SampleStream,
    session: Session<'a>,
    largest_batch: usize,
}

impl<'a> Rows<'a> {
    pub fn open(design: &'a FlyDesign, path: &Path, options: &InputOptions) -> Result<Self> {
        let samples =
            SampleStream::open(path, &design.columns, usize::MAX, false, &options.reading)?;
        let is_blank = design.fly.read_out().is_some_and(|read_out| {
            let blank = read_out.settings().blank();
            read_out.weights().iter().all(|&weight| weight == blank)
        });
        if is_blank && !options.learn {
            note("the design has learned nothing yet; `kenyon learn` or `--learn` teaches it");
        }
        let hash = design.fly.hash().settings();
        Ok(Self {
            samples,
            session: Session::new(design, path, options.learn),
            largest_batch: (BATCH_BYTES / (hash.inputs + 4 * hash.winners)).max(64),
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
        let samples = self.samples.next(most.min(self.largest_batch))?;
        for (sample, answer) in samples.iter().zip(self.session.answer(&samples, hardware)?) {
            self.session.write(sample.row, &answer, answers)?;
        }
        Ok(samples.len())
    }

    fn conclude(&mut self) {
        self.session.note_labels();
        if let Some((heading, measure)) = self.session.marks().line() {
            note(format_args!("{}: {measure}", heading.to_lowercase()));
        }
    }
}
