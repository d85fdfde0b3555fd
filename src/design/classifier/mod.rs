//! Classifier designs: rows of a table, or texts, to labels.

mod queries;
mod reading;
mod starter;
mod writing;

use std::cell::OnceCell;
use std::path::Path;

use kenyon_golden::classifier::{Classifier, FeatureWeights};
use kenyon_integration::Vocabulary;
use kenyon_rtl::{ClassifierEngine, Engine, Hardware};

use super::{Design, EngineKind, InputOptions, Queries};
use crate::Result;
use crate::console::counted;
use crate::data::ReadOptions;
use crate::prepare::{Columns, Labels, Samples};
pub use writing::FILE_NAMES;

/// The room for new classes that a learning design has unless it says otherwise.
pub const SPARE_CLASSES: usize = 4;

pub(super) const KIND: EngineKind = EngineKind {
    name: "classifier",
    keys: &[
        "dim",
        "seed",
        "labels",
        "classes",
        "blank",
        "class_bits",
        "learn",
        "capacity",
        "ages",
        "learning",
        "encoder",
        "columns",
        "missing",
        "weights",
    ],
    hardware_keys: &["word_bits", "stream_bits", "prefix"],
    memory_depends_on: "the dimension, the class bits and the room for classes: \
                        `kenyon train --board` picks a dimension that fits",
    logic_depends_on: "`class_bits`, and `word_bits` under [hardware]",
    read: |keys, hardware| Ok(Box::new(reading::read(keys, hardware)?)),
    starter: starter::files,
    starter_queries: "queries.csv",
};

/// A model, with all that it takes to put a user's rows through it.
pub struct ClassifierDesign {
    classifier: Classifier,
    /// The names of the first classes. Any others are room for more.
    labels: Labels,
    columns: Columns,
    hardware: Hardware,
    engine: OnceCell<Result<ClassifierEngine, kenyon_rtl::Error>>,
}

impl ClassifierDesign {
    /// The design of a model that was trained on samples from `columns`.
    pub fn new(
        classifier: Classifier,
        labels: Labels,
        columns: Columns,
        hardware: Hardware,
    ) -> Self {
        Self {
            classifier,
            labels,
            columns,
            hardware,
            engine: OnceCell::new(),
        }
    }

    /// The same design after its model has learned.
    pub fn taught(&self, classifier: Classifier, labels: Labels) -> Self {
        Self::new(
            classifier,
            labels,
            self.columns.clone(),
            self.hardware.clone(),
        )
    }

    /// The model.
    pub fn classifier(&self) -> &Classifier {
        &self.classifier
    }

    /// The names of the classes.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The weights of a sample's bytes, if it has any.
    pub fn weights(&self) -> Option<&FeatureWeights> {
        self.columns.weights.as_ref()
    }

    /// The hardware.
    pub fn classifier_engine(&self) -> Result<&ClassifierEngine, kenyon_rtl::Error> {
        let make = || ClassifierEngine::new(self.classifier.clone(), &self.hardware);
        self.engine.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    /// Reads a file's samples and the labels that occur in it. See [`Samples::read`].
    pub fn read_samples(
        &self,
        path: &Path,
        labelled: bool,
        options: &ReadOptions,
    ) -> Result<(Samples, Vec<String>)> {
        Samples::read(
            path,
            &self.columns,
            self.longest_sample(),
            labelled,
            options,
        )
    }

    /// The most bytes that the model takes.
    pub fn longest_sample(&self) -> usize {
        *self.classifier.encoder().encoding().lengths().end()
    }
}

impl Design for ClassifierDesign {
    fn describe(&self) -> String {
        let (encoder, classes) = (self.classifier.encoder(), self.classifier.classes());
        let input = match self.columns.is_text() {
            true => "text".into(),
            false => counted(self.columns.features().count(), "feature", "features"),
        };
        let named = counted(self.labels.count(), "class", "classes");
        let (encoding, dim, bits) = (encoder.encoding(), encoder.dim(), classes.bits);
        let mut line =
            format!("classifier: {input} to {named}, {encoding}, D = {dim}, {bits}-bit classes");
        if classes.learning.is_some() {
            line += &format!(", learns up to {}", classes.count());
        }
        line
    }

    fn columns(&self) -> Vec<String> {
        ["label", "margin"].map(String::from).into()
    }

    fn read_queries(&self, path: &Path, options: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        Ok(Box::new(queries::Rows::read(self, path, &options.reading)?))
    }

    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error> {
        Ok(self.classifier_engine()?)
    }

    fn vocabulary(&self) -> Vocabulary {
        self.columns.vocabulary(Some(&self.labels))
    }

    fn unit(&self) -> &'static str {
        "classifications"
    }
}
