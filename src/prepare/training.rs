//! A file of labelled rows, made ready for training.

use std::collections::BTreeMap;
use std::path::Path;

use kenyon_golden::Generator;
use kenyon_golden::classifier::{Classes, MAX_LENGTH};
use rayon::prelude::*;

use super::coder::{self, Coder, Step};
use super::kinds::{self, Kind};
use super::roles::Role;
use super::scale::{self, Sketch};
use super::table::{Cells, Table};
use super::{Column, ColumnOptions, Columns, Labels, Rule, Samples, labels};
use crate::Result;
use crate::console::counted;
use crate::data::{Cell, Content, Expected, Origin, ReadOptions, Rows, Spelling, listed, quoted};

/// A column keeps this many categories, the commonest.
const MAX_CATEGORIES: usize = 64;
/// With more different labels than this, a column that nobody named may be no labels at all.
const FEW_CLASSES: usize = 20;
/// The generator's stream for the split, apart from those that training uses.
const SPLIT_STREAM: u64 = 0x5711;

/// Which rows are kept from training, to test the model on.
#[derive(Clone, Copy, Debug)]
pub enum Split {
    /// This share of each class, rounded, at random. Each class keeps one row to train on.
    Stratified {
        /// From 0 to below 1.
        share: f64,
        /// Chooses the rows.
        seed: u64,
    },
    /// Every row whose number, counted from 1, is a multiple of this.
    Every(usize),
    /// No row.
    None,
}

/// Samples, and the rules by which they were made.
pub struct TrainingSet {
    /// The rules, which were learned from `train` alone.
    pub columns: Columns,
    /// The classes.
    pub labels: Labels,
    /// The rows to train on.
    pub train: Samples,
    /// The rows that are kept from training.
    pub held_out: Samples,
}

impl TrainingSet {
    /// Reads a file, splits it, and learns each column's rule.
    pub fn read(
        path: &Path,
        read: &ReadOptions,
        options: &ColumnOptions,
        split: Split,
    ) -> Result<Self> {
        let expected = Expected {
            names: options.names(),
            ..Expected::default()
        };
        let mut rows = Rows::open(path, &expected, read)?;
        let (roles, label) = options.roles(&rows.origin)?;
        let table = Table::read(&mut rows, &roles, label)?;
        let Rows {
            mut origin,
            spelling,
            ..
        } = rows;
        if table.places.is_empty() {
            return Err(origin.error("there are no rows of data"));
        }
        let label_cells = &table.columns[label];
        check_labels(label_cells, label, table.places.len(), options, &origin)?;

        let mut rules = rules(&table, &roles, options, &spelling, &origin)?;
        let kept = readable_rows(&table, &rules, &spelling, &mut origin)?;
        let spellings = label_cells.word_counts(kept.iter().copied());
        let labels = Labels::of(spellings, options.exact_labels, &origin);
        let classes: Vec<_> = label_cells
            .words()
            .map(|word| labels.find(word, options.exact_labels))
            .collect();
        let class_of = |row| label_cells.word_index(row).and_then(|word| classes[word]);
        let [train, held_out] = split.apply(&kept, class_of);
        learn(&mut rules, &table, &train, &origin);

        let names = origin.headings().iter().map(|heading| heading.name.clone());
        let mut list: Vec<Column> = names
            .zip(rules)
            .map(|(name, rule)| Column { name, rule })
            .collect();
        let used = |(column, role): (&Column, &Role)| {
            column.rule != Rule::Ignored {} || *role == Role::Ignored
        };
        list.truncate(
            list.iter()
                .zip(&roles)
                .rposition(used)
                .map_or(0, |last| last + 1),
        );
        let columns = Columns {
            list,
            missing: read.missing.clone(),
        };
        check_size(&columns, &origin)?;

        let features = columns
            .list
            .iter()
            .enumerate()
            .filter(|(_, column)| column.rule.is_feature());
        let mut coder = Coder::new(
            features
                .map(|(index, column)| Step::new(index, &column.rule))
                .collect(),
            usize::MAX,
        );
        let (mut samples, mut sample) = ([Samples::default(), Samples::default()], Vec::new());
        for row in kept {
            let cell = |step: &Step<'_>| table.columns[step.column].get(row);
            match coder.code(table.places[row], cell, &spelling, &mut sample) {
                Ok(()) => samples[usize::from(held_out.binary_search(&row).is_ok())].push(
                    row,
                    &sample,
                    class_of(row),
                ),
                Err(fault) => fault.reject(table.places[row], &mut origin)?,
            }
        }
        coder.note(&origin);
        let [train, held_out] = samples;
        Ok(Self {
            columns,
            labels,
            train,
            held_out,
        })
    }

    /// The training rows of each class.
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.labels.count()];
        self.train.labels().for_each(|class| sizes[class] += 1);
        sizes
    }
}

impl Split {
    /// The rows to train on and those held out, each in order.
    fn apply(self, rows: &[usize], class_of: impl Fn(usize) -> Option<usize>) -> [Vec<usize>; 2] {
        let mut held_out: Vec<usize> = Vec::new();
        match self {
            Self::Stratified { share, seed } => {
                let mut classes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
                rows.iter()
                    .for_each(|&row| classes.entry(class_of(row)).or_default().push(row));
                let mut generator = Generator::stream(seed, SPLIT_STREAM);
                // By first row, so that renaming a class does not change the split.
                let mut classes: Vec<_> = classes.into_values().collect();
                classes.sort();
                for mut members in classes {
                    generator.shuffle(&mut members);
                    let count = (share * members.len() as f64).round() as usize;
                    held_out.extend(&members[..count.min(members.len() - 1)]);
                }
                held_out.sort_unstable();
            }
            Self::Every(step) => held_out.extend(rows.iter().skip(step - 1).step_by(step)),
            Self::None => {}
        }
        let train = rows
            .iter()
            .filter(|row| held_out.binary_search(row).is_err());
        [train.copied().collect(), held_out]
    }
}

/// Refuses labels that are too many, or that look like measurements and were only assumed.
fn check_labels(
    cells: &Cells,
    column: usize,
    rows: usize,
    options: &ColumnOptions,
    origin: &Origin,
) -> Result<()> {
    let classes = cells.words().len();
    let assumed = options.label.is_none() && origin.headings()[column].content != Content::Labels;
    let fractional = || {
        cells
            .words()
            .filter_map(labels::number)
            .any(|number| number.fract() != 0.0)
    };
    let unlikely = assumed && classes > FEW_CLASSES && (2 * classes > rows || fractional());
    if classes <= Classes::MAX_COUNT && !unlikely {
        return Ok(());
    }
    let (values, rows) = (
        counted(classes, "value", "different values"),
        counted(rows, "row", "rows"),
    );
    let cause = format!(
        "{} has {values} in {rows}, which are no classes",
        origin.column(column)
    );
    let most = counted(Classes::MAX_COUNT, "class", "classes");
    Err(origin.error(cause).help(format!(
        "name the labels with `--label COLUMN` or `--labels FILE`; a design holds up to {most}"
    )))
}

fn check_size(columns: &Columns, origin: &Origin) -> Result<()> {
    match columns.bytes() {
        0 => Err(origin.error("no column is left to learn from").help(
            "a table has features beside its labels; if it is all one column, name the separator with `--separator`",
        )),
        1..=MAX_LENGTH => Ok(()),
        bytes => Err(origin.error(format!("a row makes {bytes} bytes, and an engine takes up to {MAX_LENGTH}"))),
    }
}

/// Each column's rule, with scales and categories still to be learned.
fn rules(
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
fn readable_rows(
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
fn learn(rules: &mut [Rule], table: &Table, train: &[usize], origin: &Origin) {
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
