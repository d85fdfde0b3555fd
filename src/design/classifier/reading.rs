//! A classifier design from its keys.

use kenyon_golden::Dim;
use kenyon_golden::classifier::{Classes, Classifier, Encoder, Encoding, FeatureWeights, Learning};
use kenyon_rtl::Hardware;

use super::{ClassifierDesign, SPARE_CLASSES};
use crate::design::tables::{byte_rules, read_columns, read_labels, whole_numbers};
use crate::design::{Keys, Value};
use crate::prepare::{Columns, Goal, Rule};
use crate::{Error, Result};

const TRAIN: &str = "`kenyon train DATA --out DIR` writes a whole classifier design";

pub fn read(keys: Keys<'_>, hardware: Hardware) -> Result<ClassifierDesign> {
    let dim = Dim::new(keys.require("dim", TRAIN)?.integer(1..=Encoder::MAX_DIM)?)?;
    let seed = keys.integer("seed", 0..=i64::MAX as u64)?.unwrap_or(0);
    let encoding = keys.require("encoder", TRAIN)?.deserialize()?;
    let encoder =
        Encoder::new(dim, seed, encoding).map_err(|error| keys.blame("encoder", error.into()))?;
    let labels = read_labels(keys, Classes::MAX_COUNT)?;
    let classifier = classifier(keys, encoder, labels.count())?;
    Ok(ClassifierDesign::new(
        classifier,
        labels,
        columns(keys, encoding)?,
        hardware,
    ))
}

/// The stored classes, made to learn or not as `learn` says.
fn classifier(keys: Keys<'_>, encoder: Encoder, named: usize) -> Result<Classifier> {
    let (dim, learn) = (encoder.dim(), keys.flag("learn")?);
    let bits = keys.integer("class_bits", 1..=Classes::MAX_BITS)?;
    let learning: Option<Learning> = keys.get("learning").map(Value::deserialize).transpose()?;
    let stored = match keys.get("classes") {
        Some(file) => {
            let bits = bits.ok_or_else(|| keys.missing("class_bits", TRAIN))?;
            stored_classes(keys, file, encoder, bits, learning, named)?
        }
        None if learn => {
            Classifier::untrained(encoder, named.max(1), bits.unwrap_or(Classes::MAX_BITS))
                .map_err(|error| keys.blame("labels", error.into()))?
        }
        None => {
            return Err(keys.missing(
                "classes",
                format!("{TRAIN}; with `learn = true` one may start empty"),
            ));
        }
    };
    let classes = stored.classes();
    if !learn {
        let shift = classes.counter_bits() - classes.bits;
        let fixed = Classes {
            learning: None,
            ages: classes.ages[..named].into(),
            counters: classes.counters[..named * dim.get()]
                .iter()
                .map(|counter| counter >> shift)
                .collect(),
            ..classes.clone()
        };
        let fixed = Classifier::new(stored.encoder().clone(), fixed);
        return fixed.map_err(|error| keys.blame("labels", error.into()));
    }
    let usual = classes
        .count()
        .max(named + SPARE_CLASSES)
        .min(Classes::MAX_COUNT);
    let capacity = keys
        .integer("capacity", classes.count()..=Classes::MAX_COUNT)?
        .unwrap_or(usual);
    let learning = learning.unwrap_or(Learning::new(dim, classes.bits));
    stored
        .with_learning(capacity, learning)
        .map_err(|error| keys.blame("learning", error.into()))
}

fn stored_classes(
    keys: Keys<'_>,
    file: Value<'_>,
    encoder: Encoder,
    bits: u8,
    learning: Option<Learning>,
    named: usize,
) -> Result<Classifier> {
    let dim = encoder.dim().get();
    let counters = bytes(file, dim)?;
    let count = counters.len() / dim;
    if named > count || (named < count && learning.is_none()) {
        let error = Error::input(format!(
            "`classes` has {count} rows, and `labels` names {named}"
        ));
        return Err(keys.blame("labels", error));
    }
    let mut ages = match keys.get("ages") {
        Some(list) => (list.list(named..=named)?.iter())
            .map(|age| age.integer(0..=Classes::MATURE))
            .collect::<Result<_>>()?,
        None => vec![Classes::MATURE; named],
    };
    ages.resize(count, 0);
    let blank = match keys.get("blank") {
        Some(file) => bytes(file, dim)?,
        None => Classifier::untrained(encoder.clone(), 1, bits)?
            .classes()
            .blank
            .clone(),
    };
    let classes = Classes {
        bits,
        learning,
        ages,
        counters,
        blank,
    };
    Classifier::new(encoder, classes)
        .map_err(|error| file.blame(error.into(), "in this file or its settings"))
}

/// The values of an array with rows of `dim` bytes.
fn bytes(file: Value<'_>, dim: usize) -> Result<Vec<u8>> {
    let rows = 0..=Classes::MAX_COUNTERS / dim;
    Ok(whole_numbers(file, rows, dim..=dim, u8::MAX)?.1)
}

fn columns(keys: Keys<'_>, encoding: Encoding) -> Result<Columns> {
    let plain = match encoding {
        Encoding::Ngram(ngram) if ngram.blur == 0 => vec![Rule::Text { lowercase: false }],
        _ => byte_rules(*encoding.lengths().end()),
    };
    let mut columns = read_columns(keys, plain, Goal::Classes)?;
    if let Some(list) = keys.get("weights") {
        if columns.is_text() {
            return Err(keys.blame("weights", Error::input("text has no weights")));
        }
        let weights = list.list(columns.bytes()..=columns.bytes())?;
        let weights = weights.iter().map(|weight| weight.integer(0..=u8::MAX));
        columns.weights = Some(FeatureWeights(weights.collect::<Result<_>>()?));
    }
    let (bytes, lengths) = (columns.bytes(), encoding.lengths());
    let fault = match columns.is_text() {
        true if columns.features().count() > 1 => {
            "a text column has no other features beside it".into()
        }
        true if !matches!(encoding, Encoding::Ngram(_)) => "text needs an `ngram` encoder".into(),
        false if !lengths.contains(&bytes) => {
            format!(
                "the columns make {bytes} bytes, and the encoder takes {}",
                lengths.end()
            )
        }
        _ => return Ok(columns),
    };
    Err(keys.blame("columns", Error::input(fault)))
}
