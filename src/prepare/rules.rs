//! Chooses each column's rule, and learns its scale or its categories.

use std::collections::BTreeMap;

use kenyon_golden::classifier::MAX_LENGTH;
use rayon::prelude::*;

use super::coder::{self, Coder, Step};
use super::kinds::{self, Kind};
use super::roles::Role;
use super::scale::{self, Sketch};
use super::table::Table;
use super::{ColumnOptions, Rule};
use crate::Result;
use crate::data::{Cell, Origin, Spelling, listed, quoted};

/// A column keeps this many categories, the commonest.
const MAX_CATEGORIES: usize = 64;
/// So many rising numbers in a row are no accident.
const FEWEST_TICKS: usize = 20;

/// Each column's rule, with scales and categories still to be learned.
pub fn choose(
    table: &Table,
    roles: &[Role],
    options: &ColumnOptions,
    spelling: &Spelling,
    origin: &Origin,
) -> Result<Vec<Rule>> {
    let rows = table.places.len();
    let (mut rules, mut unique) = (Vec::new(), Vec::new());
    let (mut empty, mut categories) = (Vec::new(), Vec::new());
    for (index, (cells, role)) in table.columns.iter().zip(roles).enumerate() {
        let (name, column) = (&origin.headings()[index].name, || origin.column(index));
        let kind = match role {
            Role::Label => Kind::Feature(Rule::Label {}),
            Role::Ignored => Kind::Feature(Rule::Ignored {}),
            Role::Text => Kind::Feature(Rule::Text {
                lowercase: !options.keep_case,
            }),
            Role::Category => Kind::Feature(kinds::category_rule()),
            Role::Feature => kinds::kind(cells, name, rows, spelling),
        };
        let ignore = format!("`--ignore {}` leaves it out", index + 1);
        match &kind {
            Kind::Empty if name.is_empty() => {}
            Kind::Empty => empty.push(index),
            Kind::Unique => unique.push(index),
            Kind::RowNumbers => {
                origin.note(format_args!("{} only numbers the rows: left out", column()))
            }
            Kind::Feature(Rule::Number { .. }) if kinds::resembles_id(cells, name, rows) => {
                origin.note(format_args!(
                    "{} may be an ID, but counts as a feature; {ignore}",
                    column()
                ));
            }
            Kind::Feature(Rule::Date { time, .. }) => {
                let parts = if *time {
                    ", weekday and time of day"
                } else {
                    " and weekday"
                };
                origin.note(format_args!(
                    "{} gives the day of the year{parts}; {ignore}",
                    column()
                ));
            }
            Kind::Feature(Rule::Time {}) => {
                origin.note(format_args!("{} gives the time of day; {ignore}", column()))
            }
            Kind::Feature(Rule::Category { .. }) if *role == Role::Feature => {
                categories.push(index)
            }
            Kind::Feature(_) => {}
        }
        rules.push(if let Kind::Feature(rule) = kind {
            rule
        } else {
            Rule::Ignored {}
        });
    }
    if let Some(&first) = unique.first() {
        let example = quoted(table.columns[first].words().next().unwrap_or_default());
        let cause = format!(
            "the text in {} seldom recurs, as with {example}",
            origin.columns(&unique)
        );
        let positions: Vec<String> = unique
            .iter()
            .map(|column| (column + 1).to_string())
            .collect();
        return Err(origin.error(cause).help(format!(
            "leave it out with `--ignore {}`, or classify the text itself with `--text {}`",
            positions.join(","),
            first + 1
        )));
    }
    note_columns(origin, "no values, so left out", &empty);
    note_columns(origin, "categories, in any case", &categories);
    Ok(rules)
}

fn note_columns(origin: &Origin, what: &str, columns: &[usize]) {
    if !columns.is_empty() {
        origin.note(format_args!("{what}: {}", origin.columns(columns)));
    }
}

/// The rows in which every rule can read its cell.
pub fn readable_rows(
    table: &Table,
    rules: &[Rule],
    spelling: &Spelling,
    origin: &mut Origin,
) -> Result<Vec<usize>> {
    let may_fail = |&(column, rule): &(usize, &Rule)| {
        let strict = matches!(
            rule,
            Rule::Number { .. } | Rule::Date { .. } | Rule::Time {}
        );
        strict && table.columns[column].words().len() > 0
    };
    let steps = rules
        .iter()
        .enumerate()
        .filter(may_fail)
        .map(|(column, rule)| Step::new(column, rule));
    let mut coder = Coder::new(steps.collect(), MAX_LENGTH);
    let (mut kept, mut sample) = (Vec::new(), Vec::new());
    for (row, &place) in table.places.iter().enumerate() {
        match coder.code(
            place,
            |step| table.columns[step.column].get(row),
            spelling,
            &mut sample,
        ) {
            Ok(()) => kept.push(row),
            Err(fault) => fault.reject(place, origin)?,
        }
    }
    origin.note_skipped();
    match kept.is_empty() {
        true => Err(origin.error("no row can be read")),
        false => Ok(kept),
    }
}

/// Learns scales, fills and categories from the training rows.
pub fn learn(rules: &mut [Rule], table: &Table, train: &[usize], origin: &Origin) {
    let cells = |column: usize| train.iter().map(move |&row| table.columns[column].get(row));
    let finite = |cell| match cell {
        Cell::Number(number) if number.is_finite() => Some(number),
        _ => None,
    };
    let numbers: Vec<usize> = (0..rules.len())
        .filter(|&column| matches!(rules[column], Rule::Number { .. }))
        .collect();
    let sketches: Vec<Sketch> = (numbers.par_iter())
        .map(|&column| Sketch::of(cells(column).filter_map(finite).collect()))
        .collect();
    let mut constant = Vec::new();
    for ((column, scale), sketch) in numbers
        .into_iter()
        .zip(scale::scales(&sketches))
        .zip(&sketches)
    {
        constant.extend(scale.is_constant().then_some(column));
        rules[column] = Rule::Number {
            scale,
            fill: sketch.median(),
        };
    }
    note_columns(origin, "constant, so without effect", &constant);

    for (column, rule) in rules.iter_mut().enumerate() {
        let Rule::Category { values, .. } = rule else {
            continue;
        };
        let mut counts = BTreeMap::new();
        cells(column)
            .filter_map(coder::category)
            .for_each(|name| *counts.entry(name).or_insert(0usize) += 1);
        let mut ranked: Vec<_> = counts.into_iter().collect();
        ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        *values = ranked.into_iter().map(|(name, _)| name).collect();
        if values.len() > MAX_CATEGORIES {
            let (column, rare) = (origin.column(column), values.split_off(MAX_CATEGORIES));
            let rare = listed(rare.iter().map(|name| quoted(name)));
            origin.note(format_args!(
                "{column} keeps its {MAX_CATEGORIES} commonest categories, and not {rare}"
            ));
        }
    }
}

/// Leaves out dates, times and numbers that only rise, unless nothing else is left. Without labels
/// to say that they do not matter, they would make every later row novel.
pub fn leave_out_clocks(roles: &mut [Role], table: &Table, spelling: &Spelling, origin: &Origin) {
    let rows = table.places.len();
    let is_clock = |&column: &usize| {
        let cells = &table.columns[column];
        let rises =
            |pair| matches!(pair, (Cell::Number(earlier), Cell::Number(later)) if earlier < later);
        match kinds::kind(cells, &origin.headings()[column].name, rows, spelling) {
            Kind::Feature(Rule::Date { .. } | Rule::Time {}) => true,
            _ => rows >= FEWEST_TICKS && cells.iter().zip(cells.iter().skip(1)).all(rises),
        }
    };
    let features = (0..roles.len()).filter(|&column| roles[column] == Role::Feature);
    let (clocks, others): (Vec<_>, Vec<_>) = features.partition(is_clock);
    if !others.is_empty() {
        clocks
            .iter()
            .for_each(|&column| roles[column] = Role::Ignored);
        note_columns(origin, "taken for a clock, so left out", &clocks);
    }
}

/// Makes room on every scale for values beyond any that training saw.
pub fn widen(rules: &mut [Rule]) {
    for rule in rules {
        if let Rule::Number { scale, .. } = rule {
            *scale = scale.widened();
        }
    }
}
