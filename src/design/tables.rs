//! The keys that designs trained on tables have in common, read and written.

use std::ops::RangeInclusive;

use kenyon_rtl::Hardware;
use serde::Serialize;
use toml::ser::ValueSerializer;

use super::{Integer, Keys, Value};
use crate::data::quoted;
use crate::npy::Array;
use crate::prepare::{Column, Columns, Goal, Labels, Rule, Scale};
use crate::{Error, Result};

/// The names under `labels`, of which there may be `most`.
pub fn read_labels(keys: Keys<'_>, most: usize) -> Result<Labels> {
    let mut labels = Labels::default();
    for entry in (keys.get("labels")).map_or(Ok(Vec::new()), |list| list.list(0..=most))? {
        let name = entry.text()?;
        if labels.find(name, true).is_some() {
            let error = Error::input(format!("two classes are named {}", quoted(name)));
            return Err(entry.blame(error, "the second"));
        }
        labels.push(name);
    }
    Ok(labels)
}

/// The rules of numbers that are bytes already.
pub fn byte_rules(count: usize) -> Vec<Rule> {
    let (scale, fill) = (Scale::bytes(), 0.0);
    vec![Rule::Number { scale, fill }; count]
}

/// The keys `columns` and `missing`. Without the first, the columns are `plain` and then a label.
pub fn read_columns(keys: Keys<'_>, plain: Vec<Rule>, goal: Goal) -> Result<Columns> {
    let missing = keys.get("missing").map(Value::deserialize).transpose()?;
    let unnamed = |rule| Column {
        name: String::new(),
        rule,
    };
    let list = match keys.get("columns") {
        Some(list) => (list.list(1..=1 << 21)?.into_iter())
            .map(Value::deserialize)
            .collect::<Result<_>>()?,
        None => plain
            .into_iter()
            .chain([Rule::Label {}])
            .map(unnamed)
            .collect(),
    };
    Ok(Columns {
        list,
        missing: missing.unwrap_or_default(),
        weights: None,
        goal,
    })
}

/// The length of a row, and the values, of the array that is named. They run from 0 to `largest`.
pub fn whole_numbers<T: Integer + Into<u64>>(
    file: Value<'_>,
    rows: RangeInclusive<usize>,
    columns: RangeInclusive<usize>,
    largest: T,
) -> Result<(usize, Vec<T>)> {
    let (path, most) = (file.file()?, Into::<u64>::into(largest));
    let amount = |range: &RangeInclusive<usize>| match range.start() == range.end() {
        true => range.start().to_string(),
        false => format!("{} to {}", range.start(), range.end()),
    };
    let whole = |value: f64| {
        let number = Some(value as u64).filter(|&number| number as f64 == value && number <= most);
        let cause = || {
            Error::reading(
                &path,
                format!("{value} is no whole number from 0 to {most}"),
            )
        };
        number
            .and_then(|number| T::try_from(number).ok())
            .ok_or_else(cause)
    };
    let read = || {
        let array = Array::open(&path)?;
        let (shape, length) = (array.shape(), array.columns());
        if !rows.contains(&array.rows()) || !columns.contains(&length) {
            let (rows, columns) = (amount(&rows), amount(&columns));
            let cause = format!("its shape is {shape:?}, and the design needs [{rows}, {columns}]");
            return Err(Error::reading(&path, cause));
        }
        let values = array.into_values()?.into_iter().map(whole);
        Ok((length, values.collect::<Result<_>>()?))
    };
    read().map_err(|error| file.blame(error, "named here"))
}

/// The keys `missing` and `columns`, after a blank line.
pub fn column_lines(columns: &Columns) -> Vec<String> {
    let mut lines = vec![
        String::new(),
        entry("missing", &columns.missing),
        "columns = [".into(),
    ];
    lines.extend((columns.list.iter()).map(|column| format!("  {},", inline(column))));
    lines.push("]".into());
    lines
}

/// The table `[hardware]` after a blank line, if anything in it is set.
pub fn hardware_lines(hardware: &Hardware) -> Vec<String> {
    let counts = [
        ("word_bits", hardware.word_bits),
        ("lanes", hardware.lanes),
        ("stream_bits", hardware.stream_bits),
    ];
    let counts = (counts.into_iter()).filter_map(|(key, count)| Some(entry(key, count?)));
    let mut lines =
        Vec::from_iter(counts.chain(hardware.prefix.iter().map(|prefix| entry("prefix", prefix))));
    if !lines.is_empty() {
        lines.insert(0, "\n[hardware]".into());
    }
    lines
}

/// A key with its value.
pub fn entry(key: &str, value: impl Serialize) -> String {
    format!("{key} = {}", inline(value))
}

/// A value in TOML on one line, so that 784 columns take 784 lines.
fn inline(value: impl Serialize) -> String {
    let mut text = String::new();
    value
        .serialize(ValueSerializer::new(&mut text))
        .expect("TOML has a form for each of these");
    text
}
