//! A fly's settings as flags or keys give them, and the defaults of those left open.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kenyon_golden::fly::{
    Competition, Fly, FlyHash, Habituation, HabituationSettings, HashSettings, Rate, ReadOut,
    ReadOutSettings, Receptors, Rule, Summary,
};

use crate::prepare::Goal;

/// Receptors spread a few columns over about this many inputs.
const USUAL_INPUTS: usize = 48;
/// More bytes than this, such as pixels, get no receptors.
const FEW_BYTES: usize = 32;
const USUAL_CELLS: usize = 2048;

/// What a fly is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum TaskKind {
    /// Each row's sparse code
    Tags,
    /// How unlike the known rows a row is
    Novelty,
    /// How often such a row has been met
    Count,
    /// A row's class. New classes can be added at any time
    #[default]
    Classify,
    /// A number that depends on the row
    Regress,
}

impl TaskKind {
    /// Its name in flags and design files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tags => "tags",
            Self::Novelty => "novelty",
            Self::Count => "count",
            Self::Classify => "classify",
            Self::Regress => "regress",
        }
    }

    /// What it learns from a row's label.
    pub fn goal(self) -> Goal {
        match self {
            Self::Classify => Goal::Classes,
            Self::Regress => Goal::Values,
            Self::Tags | Self::Novelty | Self::Count => Goal::Nothing,
        }
    }

    /// Whether a key, or the flag of the same name, means anything for this task.
    pub fn takes(self, key: &str) -> bool {
        match key {
            "keep" | "recovery" | "threshold" => self == Self::Novelty,
            "rank" => matches!(self, Self::Novelty | Self::Count),
            "labels" | "capacity" | "step" | "decay" => self == Self::Classify,
            "range" | "slowdown" => self == Self::Regress,
            "weights" | "weight_bits" => self != Self::Tags,
            _ => true,
        }
    }
}

/// What is pinned of a fly. `docs/fly.md` gives the defaults of the rest.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "The fly")]
pub struct Settings {
    /// What a fly is for [default: classify]
    #[arg(long)]
    pub task: Option<TaskKind>,
    /// The cells [default: 2048, more for wide tables, or what fits --board]
    #[arg(long, value_name = "M")]
    pub cells: Option<usize>,
    /// The inputs that each cell sums [default: 8, or a tenth of many]
    #[arg(long, value_name = "C")]
    pub fan_in: Option<usize>,
    /// The cells in a tag [default: 64 to classify or regress, else 32]
    #[arg(long, value_name = "K")]
    pub winners: Option<usize>,
    /// Which cells compete [default: per_block to classify or regress]
    #[arg(long, value_name = "KIND", value_parser = competition())]
    pub competition: Option<Competition>,
    /// The inputs over which each feature is spread [default: 1 for wide tables, else 3 to 48]
    #[arg(long, value_name = "N")]
    pub receptors: Option<usize>,
    /// Subtract a slowly learned background from every row
    #[arg(long, num_args = 0, default_missing_value = "true", value_parser = usual_habituation)]
    pub habituate: Option<HabituationSettings>,
    /// The bits of a weight, 1 to 16 [default: 16, or for classes the best on a validation split]
    #[arg(long, value_name = "N")]
    pub weight_bits: Option<usize>,
    /// Novelty: the share of its novelty that a row keeps once it is met [default: 0.5]
    #[arg(long, value_name = "SHARE", value_parser = rate)]
    pub keep: Option<Rate>,
    /// Novelty: what other weights regain with each row; 65535 is a full weight [default: 0]
    #[arg(long, value_name = "N")]
    pub recovery: Option<u16>,
    /// Novelty: rows above this are called novel [default: found from the data]
    #[arg(long, value_name = "SHARE", value_parser = threshold)]
    pub threshold: Option<f64>,
    /// Novelty and counts: read the weight at this place in rising order, from 0 [default: the mean for novelty, a third of the way up for counts]
    #[arg(long, value_name = "N")]
    pub rank: Option<usize>,
    /// Classes: what a lesson adds to a weight [default: 1]
    #[arg(long, value_name = "N")]
    pub step: Option<u16>,
    /// Classes: the share of its weights that a class forgets with each lesson [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = rate)]
    pub decay: Option<Rate>,
    /// Regression: each one halves how much of an error is corrected [default: the best on a validation split]
    #[arg(long, value_name = "N")]
    pub slowdown: Option<usize>,
    /// The classes that there is room for.
    #[arg(skip)]
    pub capacity: Option<usize>,
    /// Decides the connections.
    #[arg(skip)]
    pub seed: u64,
}

fn competition() -> impl TypedValueParser<Value = Competition> {
    PossibleValuesParser::new(["overall", "per_block"]).map(|name| match name.as_str() {
        "overall" => Competition::Overall,
        _ => Competition::PerBlock,
    })
}

fn usual_habituation(_: &str) -> Result<HabituationSettings, &'static str> {
    Ok(HabituationSettings::default())
}

fn rate(text: &str) -> Result<Rate, kenyon_golden::Error> {
    Rate::new(text.parse().unwrap_or(f64::NAN))
}

fn threshold(text: &str) -> Result<f64, &'static str> {
    let share = text
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("give a number from 0 to 1")
}

impl Settings {
    /// The task, given or not.
    pub fn kind(&self) -> TaskKind {
        self.task.unwrap_or_default()
    }

    /// The key of a setting that is given and means nothing for the task.
    pub fn stray(&self) -> Option<&'static str> {
        let given = [
            self.weight_bits.map(|_| "weight_bits"),
            self.keep.map(|_| "keep"),
            self.recovery.map(|_| "recovery"),
            self.threshold.map(|_| "threshold"),
            self.rank.map(|_| "rank"),
            self.capacity.map(|_| "capacity"),
            self.step.map(|_| "step"),
            self.decay.map(|_| "decay"),
            self.slowdown.map(|_| "slowdown"),
        ];
        given
            .into_iter()
            .flatten()
            .find(|key| !self.kind().takes(key))
    }

    /// The stages, with nothing learned, for samples of `bytes` bytes and at least `classes` classes.
    pub(super) fn build(
        &self,
        bytes: usize,
        classes: usize,
    ) -> Result<(Receptors, Fly), kenyon_golden::Error> {
        let receptors = Receptors::new(self.receptors.unwrap_or(match bytes {
            1..=FEW_BYTES => (USUAL_INPUTS / bytes).max(3),
            _ => 1,
        }))?;
        let inputs = bytes * receptors.count();
        let hash = FlyHash::new(self.hash(inputs))?;
        let read_out = self.read_out(hash.settings().winners, classes)?;
        let read_out = read_out.map(|settings| ReadOut::new(settings, hash.settings()));
        let habituation = self
            .habituate
            .map(|settings| Habituation::new(settings, inputs));
        let fly = Fly::new(habituation.transpose()?, hash, read_out.transpose()?)?;
        Ok((receptors, fly))
    }

    fn hash(&self, inputs: usize) -> HashSettings {
        // Blocks are cheaper in hardware, but one competition tells novel rows far better.
        let labelled = self.kind().goal() != Goal::Nothing;
        let cells = self
            .cells
            .unwrap_or((10 * inputs).next_power_of_two().max(USUAL_CELLS));
        let usual_winners = if labelled { 64 } else { 32 };
        let winners = self
            .winners
            .unwrap_or(cells.div_ceil(16).clamp(1, usual_winners));
        HashSettings {
            inputs,
            cells,
            fan_in: self
                .fan_in
                .unwrap_or((inputs / 10).clamp(8, 128).min(inputs.div_ceil(2))),
            winners,
            competition: self.competition.unwrap_or(
                match labelled && cells.is_multiple_of(winners) {
                    true => Competition::PerBlock,
                    false => Competition::Overall,
                },
            ),
            seed: self.seed,
        }
    }

    fn read_out(
        &self,
        winners: usize,
        classes: usize,
    ) -> Result<Option<ReadOutSettings>, kenyon_golden::Error> {
        let (usual_bits, rule) = match self.kind() {
            TaskKind::Tags => return Ok(None),
            TaskKind::Novelty => (
                16,
                Rule::Novelty {
                    keep: self.keep.unwrap_or(Rate::new(0.5)?),
                    recovery: self.recovery.unwrap_or(0),
                    summary: self.rank.map_or(Summary::Mean, Summary::Rank),
                },
            ),
            TaskKind::Count => (
                16,
                Rule::Count {
                    summary: Summary::Rank(self.rank.unwrap_or(winners / 3)),
                },
            ),
            TaskKind::Classify => (
                4,
                Rule::Associative {
                    classes: self.capacity.unwrap_or(1).max(classes),
                    step: self.step.unwrap_or(1),
                    decay: self.decay.unwrap_or(Rate::ZERO),
                },
            ),
            TaskKind::Regress => (
                16,
                Rule::Regression {
                    slowdown: self.slowdown.unwrap_or(2),
                },
            ),
        };
        let weight_bits = self.weight_bits.unwrap_or(usual_bits);
        Ok(Some(ReadOutSettings { weight_bits, rule }))
    }
}
