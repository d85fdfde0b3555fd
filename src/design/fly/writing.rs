//! A fly design to its files, with every value spelled out.

use kenyon_golden::fly::{ReadOutSettings, Rule, Summary};

use super::{FlyDesign, KIND, Task};
use crate::design::tables::{column_lines, entry, hardware_lines};
use crate::design::{FILE_NAME, FORMAT};
use crate::npy;
use crate::output::Files;

const WEIGHTS_FILE: &str = "weights.npy";
const LEVELS_FILE: &str = "levels.npy";
/// The files of a trained design.
///
/// They replace older ones in this order. Learning only adds labels and room to the first, so if it
/// is cut off there, the old weights still fit it.
pub const FILE_NAMES: [&str; 3] = [FILE_NAME, LEVELS_FILE, WEIGHTS_FILE];

impl FlyDesign {
    /// The design's files. They depend on nothing but the design.
    pub fn files(&self) -> Files {
        let mut files = Files::new();
        files.add(FILE_NAME, self.text());
        if let Some(habituation) = self.fly.habituation() {
            let levels = habituation.levels();
            files.add(
                LEVELS_FILE,
                npy::to_bytes(&[levels.len()], levels.iter().copied()),
            );
        }
        if let Some(read_out) = self.fly.read_out() {
            let shape = [self.fly.hash().settings().cells, read_out.outputs()];
            files.add(
                WEIGHTS_FILE,
                npy::to_bytes(&shape, read_out.weights().iter().copied()),
            );
        }
        files
    }

    pub(super) fn text(&self) -> String {
        let hash = self.fly.hash().settings();
        let mut lines = vec![
            entry("format", FORMAT),
            entry("engine", KIND.name),
            entry("task", self.task.kind().name()),
            String::new(),
            entry("receptors", self.receptors.count()),
            entry("cells", hash.cells),
            entry("fan_in", hash.fan_in),
            entry("winners", hash.winners),
            entry("competition", hash.competition),
            entry("seed", hash.seed),
        ];
        if let Some(habituation) = self.fly.habituation() {
            let settings = habituation.settings();
            let rates = [
                entry("rate", settings.rate),
                entry("recovery", settings.recovery),
            ];
            lines.push(format!("habituation = {{ {} }}", rates.join(", ")));
            lines.push(entry("levels", LEVELS_FILE));
        }
        if let Some(read_out) = self.fly.read_out() {
            lines.push(String::new());
            lines.extend(read_out_lines(read_out.settings()));
        }
        lines.extend(match &self.task {
            Task::Tags | Task::Count => None,
            Task::Novelty { threshold } => Some(entry("threshold", threshold)),
            Task::Classify { labels } => Some(entry("labels", Vec::from_iter(labels.names()))),
            Task::Regress { range } => Some(entry("range", range)),
        });
        lines.extend(column_lines(&self.columns));
        lines.extend(hardware_lines(&self.hardware));
        lines.join("\n") + "\n"
    }
}

fn read_out_lines(settings: &ReadOutSettings) -> Vec<String> {
    let mut lines = vec![
        entry("weights", WEIGHTS_FILE),
        entry("weight_bits", settings.weight_bits),
    ];
    lines.extend(match settings.rule {
        Rule::Novelty { keep, recovery, .. } => {
            vec![entry("keep", keep), entry("recovery", recovery)]
        }
        Rule::Count { .. } => Vec::new(),
        Rule::Associative {
            classes,
            step,
            decay,
        } => {
            vec![
                entry("step", step),
                entry("decay", decay),
                entry("capacity", classes),
            ]
        }
        Rule::Regression { slowdown } => vec![entry("slowdown", slowdown)],
    });
    if let Summary::Rank(rank) = settings.rule.summary() {
        lines.push(entry("rank", rank));
    }
    lines
}
