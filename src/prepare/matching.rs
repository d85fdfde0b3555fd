//! Finds a design's columns in another file.

use std::collections::{HashMap, VecDeque};

use super::{Columns, Rule};
use crate::Result;
use crate::console::counted;
use crate::data::{Content, Heading, Origin, fold, listed, quoted};

/// Where a file has a design's columns.
pub struct Matching {
    /// The file's column for each of the design's features.
    pub features: Vec<usize>,
    /// The file's labels, if it has any.
    pub label: Option<usize>,
}

impl Matching {
    /// Matches by name if both have names, and by position otherwise.
    pub fn of(columns: &Columns, origin: &Origin) -> Result<Self> {
        let headings = origin.headings();
        let own_labels = headings
            .iter()
            .position(|heading| heading.content == Content::Labels);
        let headings = &headings[..own_labels.unwrap_or(headings.len())];
        let named = columns.features().any(|column| !column.name.is_empty())
            && headings.iter().any(|heading| !heading.name.is_empty());
        let found = match named {
            true => by_name(columns, headings, origin)?,
            false if columns.is_text() && headings.len() <= 2 => text_and_label(columns, headings),
            false => by_position(columns, headings, origin)?,
        };
        let placed = || {
            columns
                .list
                .iter()
                .zip(&found)
                .filter_map(|(column, &found)| Some((&column.rule, found?)))
        };
        let label = placed()
            .find(|(rule, _)| **rule == Rule::Label {})
            .map(|(_, found)| found);
        Ok(Self {
            features: placed()
                .filter(|(rule, _)| rule.is_feature())
                .map(|(_, found)| found)
                .collect(),
            label: own_labels.or(label),
        })
    }
}

/// Columns that share a name are matched in their order.
fn by_name(columns: &Columns, headings: &[Heading], origin: &Origin) -> Result<Vec<Option<usize>>> {
    let mut places: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (place, heading) in headings.iter().enumerate() {
        places
            .entry(fold(&heading.name))
            .or_default()
            .push_back(place);
    }
    let mut take = |name| {
        let places = places.get_mut(&fold(name))?;
        let exact = places
            .iter()
            .position(|&place| headings[place].name == name);
        places.remove(exact.unwrap_or(0))
    };
    let found: Vec<_> = columns
        .list
        .iter()
        .map(|column| take(&column.name))
        .collect();

    let absent = columns
        .list
        .iter()
        .zip(&found)
        .filter(|(column, found)| column.rule.is_feature() && found.is_none());
    let absent = listed(absent.map(|(column, _)| quoted(&column.name)));
    if !absent.is_empty() {
        let names = listed(headings.iter().map(|heading| quoted(&heading.name)));
        let error = origin.error(format!(
            "the design needs columns that are not here: {absent}"
        ));
        return Err(error.help(format!("the header has {names}")));
    }
    let mut extra: Vec<usize> = places
        .into_iter()
        .filter(|(name, _)| !name.is_empty())
        .flat_map(|(_, places)| places)
        .collect();
    extra.sort_unstable();
    if !extra.is_empty() {
        origin.note(format_args!(
            "not in the design, so left out: {}",
            origin.columns(&extra)
        ));
    }
    Ok(found)
}

/// A text alone, or beside its label in either order.
fn text_and_label(columns: &Columns, headings: &[Heading]) -> Vec<Option<usize>> {
    let first_is_text = match headings {
        [first, last] if first.content != last.content => {
            first.content == Content::Prose
                || last.content == Content::Values
                || last.content == Content::Empty
        }
        [_, _] => columns
            .list
            .iter()
            .find(|column| column.rule != Rule::Ignored {})
            .is_some_and(|column| column.rule.is_feature()),
        _ => true,
    };
    let text = usize::from(!first_is_text);
    let place = |rule: &Rule| match rule {
        Rule::Label {} => Some(1 - text).filter(|_| headings.len() == 2),
        rule => rule.is_feature().then_some(text),
    };
    columns
        .list
        .iter()
        .map(|column| place(&column.rule))
        .collect()
}

/// The file has the columns of the training data, or those without the labels, or the features.
fn by_position(
    columns: &Columns,
    headings: &[Heading],
    origin: &Origin,
) -> Result<Vec<Option<usize>>> {
    type Keeps = fn(&Rule) -> bool;
    let layouts: [(&str, Keeps); 3] = [
        ("as in training", |_| true),
        ("as in training, without the labels", |rule| {
            *rule != Rule::Label {}
        }),
        ("the features alone", Rule::is_feature),
    ];
    let width = |keeps: Keeps| {
        columns
            .list
            .iter()
            .filter(|column| keeps(&column.rule))
            .count()
    };
    let filled = headings
        .iter()
        .rposition(|heading| heading.content != Content::Empty)
        .map_or(0, |last| last + 1);
    let fitting = layouts
        .iter()
        .filter(|(_, keeps)| (filled..=headings.len()).contains(&width(*keeps)));
    let Some(&(name, keeps)) = fitting.min_by_key(|(_, keeps)| width(*keeps)) else {
        let mut allowed = layouts.to_vec();
        allowed.dedup_by_key(|(_, keeps)| width(*keeps));
        let allowed = allowed
            .iter()
            .map(|&(name, keeps)| format!("{} ({name})", width(keeps)));
        let error = origin.error(format!(
            "rows of {} do not fit the design",
            counted(filled, "column", "columns")
        ));
        return Err(error.help(format!(
            "by position it takes {}",
            allowed.collect::<Vec<_>>().join(" or ")
        )));
    };
    let open = width(layouts[1].1) != width(layouts[2].1);
    if open || columns.features().any(|column| !column.name.is_empty()) {
        origin.note(format_args!("columns are taken by position: {name}"));
    }
    let mut places = 0..;
    Ok(columns
        .list
        .iter()
        .map(|column| keeps(&column.rule).then(|| places.next()).flatten())
        .collect())
}
