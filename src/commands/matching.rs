//! `kenyon match`: pairs the rows of a table of weights with its columns.

use std::io;
use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use kenyon_golden::fly::Affinities;

use crate::Result;
use crate::answers::{Answers, Cell};
use crate::console::{Console, counted, note};
use crate::data::ReadOptions;
use crate::matching::{WeightTable, optimum, optimum_work};
use crate::progress::Progress;
use crate::reproduce::shown;

/// The optimum is found for comparison if that looks at no more weights than this.
const COMPARISON_WORK: usize = 1 << 27;

/// Give the columns of a table of weights to its rows, as neurons compete for muscle fibres
#[derive(clap::Args)]
pub struct Args {
    /// The weights, from 0 up: higher is better, and 0 or an empty cell forbids the pair
    table: PathBuf,
    /// The most columns that one row gets [default: the fewest that place every column]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::from(1..))]
    capacity: Option<usize>,
    /// Find the optimum with a classical solver instead
    #[arg(long)]
    exact: bool,
    /// The column that names the rows [default: the first, if it holds words or has no heading]
    #[arg(long, value_name = "COLUMN")]
    names: Option<String>,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Args {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let progress = Progress::waiting("Matching");
        let table = WeightTable::read(&self.table, self.names.as_deref(), &self.reading)?;
        let affinities = Affinities::new(table.column_names.len(), &table.weights)?;
        let (rows, columns) = (affinities.rows(), affinities.columns());
        let capacity = self.capacity.unwrap_or(columns.div_ceil(rows));
        let pairs = match self.exact {
            true => optimum(&affinities, capacity),
            false => affinities.compete(capacity)?.pairs,
        };
        let weight = |&(row, column): &(usize, usize)| table.weights[row * columns + column];
        let total = |pairs: &[(usize, usize)]| {
            pairs
                .iter()
                .map(weight)
                .fold(0.0, |sum, weight| sum + weight)
        };
        let compared = !self.exact
            && !pairs.is_empty()
            && optimum_work(&affinities, capacity) <= COMPARISON_WORK;
        let best = compared.then(|| total(&optimum(&affinities, capacity)));
        drop(progress);

        let headings = ["column", "row_name", "column_name", "weight"].map(String::from);
        let mut out = io::stdout();
        let mut answers = Answers::new(&mut out, headings.into(), console)?;
        for &pair @ (row, column) in &pairs {
            let (index, row_name) = &table.rows[row];
            let names = [row_name, &table.column_names[column]];
            let [row_name, column_name] = names.map(|name| match name.as_str() {
                "" => Cell::Empty,
                name => Cell::Text(name),
            });
            answers.push(
                *index,
                [
                    column.into(),
                    row_name,
                    column_name,
                    Cell::Decimal(weight(&pair)),
                ],
            )?;
        }
        answers.finish()?;

        let (found, placed) = (total(&pairs), counted(pairs.len(), "column", "columns"));
        let share = best.map_or(String::new(), |best| {
            format!(
                ", {:.2}% of the optimum that `--exact` finds",
                100.0 * found / best
            )
        });
        note(format_args!(
            "{placed} of {columns} placed, with a total weight of {}{share}",
            shown(found)
        ));
        Ok(())
    }
}
