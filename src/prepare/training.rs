//! A file of labelled rows, made ready for training.

use std::path::Path;

use kenyon_golden::classifier::{Classes, MAX_LENGTH};

use super::coder::{Coder, Step};
use super::roles::Role;
use super::table::{Cells, Table};
use super::{Column, ColumnOptions, Columns, Goal, Labels, Rule, Samples, Split, labels, rules};
use crate::Result;
use crate::console::counted;
use crate::data::{Content, Expected, Origin, ReadOptions, Rows};

/// With more different labels than this, a column that nobody named may be no labels at all.
const FEW_CLASSES: usize = 20;

/// Samples, and the rules by which they were made.
pub struct TrainingSet {
    /// The rules, which were learned from `train` alone.
    pub columns: Columns,
    /// The classes, or the different values.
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
        let goal = options.goal;
        if rows.origin.headings().len() == 1 && goal != Goal::Nothing {
            let advice =
                "if spaces or another character part the cells, name it with `--separator`";
            return Err(rows
                .origin
                .error("the table has only one column")
                .help(advice));
        }
        let (mut roles, label) = options.roles(&rows.origin)?;
        let table = Table::read(&mut rows, &roles, label, goal)?;
        let Rows {
            mut origin,
            spelling,
            ..
        } = rows;
        if table.places.is_empty() {
            return Err(origin.error("there are no rows of data"));
        }
        let no_labels = Cells::default();
        let label_cells = label.map_or(&no_labels, |label| &table.columns[label]);
        match (goal, label) {
            (Goal::Classes, Some(label)) => {
                check_labels(label_cells, label, table.places.len(), options, &origin)?
            }
            (Goal::Nothing, _) => rules::leave_out_clocks(&mut roles, &table, &spelling, &origin),
            _ => {}
        }

        let mut rules = rules::choose(&table, &roles, options, &spelling, &origin)?;
        let kept = rules::readable_rows(&table, &rules, &spelling, &mut origin)?;
        let labels = match goal {
            Goal::Classes => Labels::of(
                label_cells.word_counts(kept.iter().copied()),
                options.exact_labels,
                &origin,
            ),
            Goal::Values | Goal::Nothing => label_cells.words().collect(),
        };
        let classes: Vec<_> = label_cells
            .words()
            .map(|word| labels.find(word, options.exact_labels))
            .collect();
        let class_of = |row| label_cells.word_index(row).and_then(|word| classes[word]);
        let [train, held_out] =
            split.apply(&kept, |row| class_of(row).filter(|_| goal == Goal::Classes));
        rules::learn(&mut rules, &table, &train, &origin);
        if goal == Goal::Nothing {
            rules::widen(&mut rules);
        }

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
            weights: None,
            goal,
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
        0 => Err(origin.error("no column is left to learn from")),
        1..=MAX_LENGTH => Ok(()),
        bytes => Err(origin.error(format!(
            "a row makes {bytes} bytes, and an engine takes up to {MAX_LENGTH}"
        ))),
    }
}
