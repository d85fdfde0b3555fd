//! The names of classes.

use std::collections::HashMap;

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use crate::data::{Origin, fold, listed, quoted};

/// The names of the classes, as they were typed.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// By their composed form, which is all that tells two names apart for certain.
    names: IndexMap<String, String>,
    /// The first class that each loose form stands for.
    loose: HashMap<String, usize>,
}

impl Labels {
    /// The classes of labels that occur so many times each, in numeric or else alphabetic order.
    ///
    /// Unless `exact`, spellings of one label are one class, named by the commonest.
    pub(super) fn of(mut spellings: Vec<(&str, usize)>, exact: bool, origin: &Origin) -> Self {
        spellings.sort_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
        let (mut found, mut merged) = (Self::default(), Vec::new());
        for (name, _) in spellings {
            match found.find(name, exact) {
                None => found.push(name),
                Some(_) if found.find(name, true).is_some() => {}
                Some(class) => {
                    merged.push(format!("{} as {}", quoted(name), quoted(found.name(class))))
                }
            }
        }
        if !merged.is_empty() {
            let merged = listed(merged.into_iter());
            origin.note(format_args!(
                "labels are read so: {merged}; `--exact-labels` keeps them apart"
            ));
        }
        let mut names: Vec<&str> = found.names().collect();
        names.sort();
        if names.iter().all(|name| number(name).is_some()) {
            names.sort_by(|a, b| number(a).partial_cmp(&number(b)).unwrap_or(a.cmp(b)));
        }
        names.into_iter().collect()
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// The name of `class`.
    pub fn name(&self, class: usize) -> &str {
        &self.names[class]
    }

    /// The names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.values().map(String::as_str)
    }

    /// The class of `label`. Unless `exact`, `Fire` and `fire.` find `fire`, and `2.0` finds `2`.
    pub fn find(&self, label: &str, exact: bool) -> Option<usize> {
        let same = self.names.get_index_of(&label.nfc().collect::<String>());
        same.or_else(|| {
            self.loose
                .get(&loose_form(label))
                .copied()
                .filter(|_| !exact)
        })
    }

    /// Adds a class, unless one has this very name.
    pub fn push(&mut self, name: &str) {
        let entry = self.names.entry(name.nfc().collect());
        self.loose.entry(loose_form(name)).or_insert(entry.index());
        entry.or_insert_with(|| name.to_owned());
    }
}

impl<S: AsRef<str>> FromIterator<S> for Labels {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut labels = Self::default();
        names
            .into_iter()
            .for_each(|name| labels.push(name.as_ref()));
        labels
    }
}

pub(super) fn number(label: &str) -> Option<f64> {
    label
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

fn loose_form(label: &str) -> String {
    // Character recognisers tell `a` from `A`, and codes such as 1.10 are not 1.1.
    match number(label) {
        Some(number) if number.fract() == 0.0 && number.abs() < 1e15 => number.to_string(),
        Some(_) => label.replace(',', "."),
        None if label.nfc().count() == 1 => label.nfc().collect(),
        None => fold(label)
            .trim_end_matches('.')
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
    }
}
