//! A fly design from its keys.

use clap::ValueEnum;
use kenyon_golden::fly::{HabituationSettings, MAX_CLASSES, MAX_INPUTS, ReadOut};
use kenyon_rtl::Hardware;

use super::{FlyDesign, KIND, Settings, Task, TaskKind};
use crate::design::tables::{byte_rules, read_columns, read_labels, whole_numbers};
use crate::design::{Keys, Value};
use crate::prepare::{Columns, Goal};
use crate::{Error, Result};

const TRAIN: &str = "`kenyon train DATA --engine fly --out DIR` writes a whole design";
/// Above any real size. The golden model then says what each may be, given the others.
const LARGEST: usize = u32::MAX as usize;

pub fn read(keys: Keys<'_>, hardware: Hardware) -> Result<FlyDesign> {
    let kinds = TaskKind::value_variants();
    let names = Vec::from_iter(kinds.iter().map(|kind| kind.name()));
    let advice = format!("give one of {}", names.join(", "));
    let kind = kinds[keys.require("task", advice)?.choice(&names)?];
    if let Some(key) = (KIND.keys.iter()).find(|key| !kind.takes(key) && keys.get(key).is_some()) {
        let error = format!("`{key}` means nothing with `task = {:?}`", kind.name());
        return Err(keys.blame(key, Error::input(error)));
    }
    let (settings, task) = (settings(keys, kind)?, task(keys, kind)?);
    let design = FlyDesign::blank(&settings, task, columns(keys, kind.goal())?);
    let mut design = design.map_err(|error| keys.blame(key_of(&error), error.into()))?;
    design.hardware = hardware;

    if let (Some(file), Some(read_out)) = (keys.get("weights"), design.fly.read_out_mut()) {
        load_weights(file, read_out)?;
    }
    if let Some(file) = keys.get("levels") {
        let lacking = || file.blame(Error::input("`levels` needs `habituation`"), "named here");
        let habituation = design.fly.habituation_mut().ok_or_else(lacking)?;
        let inputs = habituation.levels().len();
        let (_, levels) = whole_numbers(file, 1..=1, inputs..=inputs, u32::MAX)?;
        (habituation.load(0, &levels)).map_err(|error| file.blame(error.into(), "in this file"))?;
    }
    Ok(design)
}

/// The key that the golden model's complaint is about.
fn key_of(error: &kenyon_golden::Error) -> &'static str {
    match error {
        kenyon_golden::Error::OutOfRange { what, .. } => what.split('`').nth(1).unwrap_or_default(),
        _ => "winners",
    }
}

fn optional<'a, T: serde::Deserialize<'a>>(keys: Keys<'a>, key: &str) -> Result<Option<T>> {
    keys.get(key).map(Value::deserialize).transpose()
}

fn settings(keys: Keys<'_>, kind: TaskKind) -> Result<Settings> {
    let count = |key| keys.integer(key, 1..=LARGEST);
    Ok(Settings {
        task: Some(kind),
        cells: count("cells")?,
        fan_in: count("fan_in")?,
        winners: count("winners")?,
        competition: optional(keys, "competition")?,
        receptors: count("receptors")?.or(keys.get("inputs").map(|_| 1)),
        habituate: keys.get("habituation").map(habituation).transpose()?,
        weight_bits: keys.integer("weight_bits", 1..=16)?,
        keep: optional(keys, "keep")?,
        recovery: keys.integer("recovery", 0..=u16::MAX)?,
        threshold: None,
        rank: keys.integer("rank", 0..=LARGEST)?,
        step: keys.integer("step", 1..=u16::MAX)?,
        decay: optional(keys, "decay")?,
        slowdown: keys.integer("slowdown", 0..=LARGEST)?,
        capacity: keys.integer("capacity", 1..=MAX_CLASSES)?,
        seed: keys.integer("seed", 0..=i64::MAX as u64)?.unwrap_or(0),
    })
}

fn habituation(value: Value<'_>) -> Result<HabituationSettings> {
    let (keys, usual) = (value.table()?, HabituationSettings::default());
    keys.allow_only("`habituation`", &["rate", "recovery"])?;
    Ok(HabituationSettings {
        rate: optional(keys, "rate")?.unwrap_or(usual.rate),
        recovery: optional(keys, "recovery")?.unwrap_or(usual.recovery),
        ..usual
    })
}

fn task(keys: Keys<'_>, kind: TaskKind) -> Result<Task> {
    let share = |value: Value<'_>| match value.deserialize()? {
        share @ 0.0..=1.0 => Ok(share),
        _ => Err(value.must_be("a number from 0 to 1", "out of range")),
    };
    Ok(match kind {
        TaskKind::Tags => Task::Tags,
        TaskKind::Novelty => Task::Novelty {
            threshold: keys
                .get("threshold")
                .map_or(Ok(Task::USUAL_THRESHOLD), share)?,
        },
        TaskKind::Count => Task::Count,
        TaskKind::Classify => Task::Classify {
            labels: read_labels(keys, MAX_CLASSES)?,
        },
        TaskKind::Regress => Task::Regress {
            range: keys
                .require("range", "give the usual values as `range = [LOW, HIGH]`")?
                .deserialize()?,
        },
    })
}

fn columns(keys: Keys<'_>, goal: Goal) -> Result<Columns> {
    let plain = match (keys.integer("inputs", 1..=MAX_INPUTS)?, keys.get("columns")) {
        (Some(inputs), None) => byte_rules(inputs),
        (None, Some(_)) => Vec::new(),
        (Some(_), Some(_)) => {
            let error = Error::input("a design has `inputs` or `columns`, not both");
            return Err(keys.blame("inputs", error));
        }
        (None, None) => {
            let advice = format!("{TRAIN}; for rows of numbers from 0 to 255, give `inputs = N`");
            return Err(keys.missing("columns", advice));
        }
    };
    let columns = read_columns(keys, plain, goal)?;
    match columns.is_text() || columns.bytes() == 0 {
        true => Err(keys.blame(
            "columns",
            Error::input("a fly needs features, and takes no text"),
        )),
        false => Ok(columns),
    }
}

/// The file may hold fewer classes than there is room for. The others have then learned nothing.
fn load_weights(file: Value<'_>, read_out: &mut ReadOut) -> Result<()> {
    let (outputs, full) = (read_out.outputs(), read_out.settings().full());
    let cells = read_out.weights().len() / outputs;
    let (stored, weights) = whole_numbers(file, cells..=cells, 1..=outputs, full)?;
    for (cell, row) in weights.chunks_exact(stored).enumerate() {
        read_out.load(cell, row)?;
    }
    Ok(())
}
