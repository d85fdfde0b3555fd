//! What a row's label is for.

use std::borrow::Cow;

use crate::Result;
use crate::data::{Cell, Row, Rows, quoted};

/// What is learned from labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// They name classes.
    #[default]
    Classes,
    /// They are numbers. Samples carry them as Rust prints them, however the file spells them.
    Values,
    /// Rows need none.
    Nothing,
}

impl Goal {
    /// The label in `column` of `row`, if there is one that suits.
    pub(super) fn label<'r>(
        self,
        rows: &Rows,
        row: &'r Row,
        column: usize,
    ) -> Option<Cow<'r, str>> {
        match self {
            Self::Classes => rows.label(row, column),
            Self::Values => match rows.spelling.cell(row.field(column)) {
                Cell::Number(value) if value.is_finite() => Some(value.to_string().into()),
                _ => None,
            },
            Self::Nothing => None,
        }
    }

    /// Stops at a row without such a label, or names it if bad rows are skipped.
    pub(super) fn reject(rows: &mut Rows, row: &Row, column: usize) -> Result<()> {
        let Some(text) = rows.label(row, column) else {
            return rows.reject_unlabelled(row, column);
        };
        let cause = format!("{} is no number to learn", quoted(&text));
        let fault = rows.origin.error_at(row.place, Some(column), cause);
        (rows.origin).reject(
            fault,
            "name the column of values with `--label`, mend the cell",
        )
    }
}
