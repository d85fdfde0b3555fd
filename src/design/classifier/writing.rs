//! A classifier design to its files, with every value spelled out.

use super::{ClassifierDesign, KIND};
use crate::design::tables::{column_lines, entry, hardware_lines};
use crate::design::{FILE_NAME, FORMAT};
use crate::npy;
use crate::output::Files;

const CLASSES_FILE: &str = "classes.npy";
const BLANK_FILE: &str = "blank.npy";
/// The files of a trained design.
pub const FILE_NAMES: [&str; 3] = [FILE_NAME, CLASSES_FILE, BLANK_FILE];

impl ClassifierDesign {
    /// The design's files. They depend on nothing but the design.
    pub fn files(&self) -> Files {
        let classes = self.classifier.classes();
        let shape = [classes.count(), self.classifier.dim().get()];
        let mut files = Files::new();
        files.add(FILE_NAME, self.text());
        files.add(
            CLASSES_FILE,
            npy::to_bytes(&shape, classes.counters.iter().copied()),
        );
        files.add(
            BLANK_FILE,
            npy::to_bytes(&shape[1..], classes.blank.iter().copied()),
        );
        files
    }

    pub(super) fn text(&self) -> String {
        let (encoder, classes) = (self.classifier.encoder(), self.classifier.classes());
        let mut lines = vec![
            entry("format", FORMAT),
            entry("engine", KIND.name),
            String::new(),
            entry("dim", encoder.dim().get()),
            entry("seed", encoder.seed()),
            entry("encoder", encoder.encoding()),
            String::new(),
            entry("labels", self.labels.names().collect::<Vec<_>>()),
            entry("classes", CLASSES_FILE),
            entry("blank", BLANK_FILE),
            entry("class_bits", classes.bits),
            entry("learn", classes.learning.is_some()),
        ];
        if let Some(learning) = classes.learning {
            lines.push(entry("capacity", classes.count()));
            lines.push(entry("ages", &classes.ages[..self.labels.count()]));
            lines.push(entry("learning", learning));
        }
        lines.extend(column_lines(&self.columns));
        lines.extend(self.weights().map(|weights| entry("weights", weights)));
        lines.extend(hardware_lines(&self.hardware));
        lines.join("\n") + "\n"
    }
}
