//! What kind of feature a column is, going by all of its cells.

use std::collections::HashSet;

use super::table::Cells;
use super::{Rule, Scale};
use crate::data::moment::{self, DateOrder};
use crate::data::{Cell, Spelling, fold};

/// With more different values than this, numbers are not categories and words may be IDs.
const FEW_VALUES: usize = 32;

/// What a column's cells show.
pub enum Kind {
    /// A feature. A number's scale and a category's values are still to be learned.
    Feature(Rule),
    /// No cell has a value.
    Empty,
    /// The rows' own numbers, as pandas and R write them.
    RowNumbers,
    /// Words that seldom recur: an ID, or text.
    Unique,
}

/// The rule of a category, before its values are known.
pub fn category_rule() -> Rule {
    // Two categories then lie as far apart as the ends of a number's range.
    Rule::Category {
        values: Vec::new(),
        code: 180,
    }
}

pub fn kind(cells: &Cells, name: &str, rows: usize, spelling: &Spelling) -> Kind {
    let number = Kind::Feature(Rule::Number {
        scale: Scale::bytes(),
        fill: 0.0,
    });
    if cells.iter().all(|cell| cell == Cell::Missing) {
        return Kind::Empty;
    }
    if cells.words().len() == 0 {
        return if numbers_rows(cells, name) {
            Kind::RowNumbers
        } else {
            number
        };
    }

    let words = cells.word_counts(0..rows);
    let count = |test: &dyn Fn(&str) -> bool| -> usize {
        words
            .iter()
            .filter(|(word, _)| test(word))
            .map(|(_, count)| count)
            .sum()
    };
    let all_words = count(&|_| true);
    let numbers = cells
        .iter()
        .filter(|cell| matches!(cell, Cell::Number(_)))
        .count();
    let most = |count: usize| 2 * count > numbers + all_words;
    let (dates, times) = (
        count(&moment::is_date),
        count(&|word| moment::time(word).is_some()),
    );
    if most(dates) && dates >= times {
        let order = spelling
            .dates
            .or_else(|| cells.words().find_map(DateOrder::shown_by));
        let time = cells
            .words()
            .any(|word| matches!(moment::date(word, order), Some((_, Some(_)))));
        return Kind::Feature(Rule::Date { order, time });
    }
    if most(times) {
        return Kind::Feature(Rule::Time {});
    }

    let different = different_numbers(cells);
    let doubtful = count(&|word| spelling.doubt(word).is_some());
    // As in `2`, `3`, `4` and `5more`. A slip of the hand is rarer, and does not recur.
    let graded =
        different <= FEW_VALUES / 2 && 10 * all_words >= numbers && all_words >= 3 * words.len();
    if 2 * (numbers + doubtful) >= numbers + all_words && (doubtful > 0 || !graded) {
        return number;
    }
    let values = different + words.len();
    match values > FEW_VALUES && 2 * values > numbers + all_words {
        true => Kind::Unique,
        false => Kind::Feature(category_rule()),
    }
}

/// Whether a column of numbers is likely to say which row it is, and nothing about it.
pub fn resembles_id(cells: &Cells, name: &str, rows: usize) -> bool {
    let whole = |cell| matches!(cell, Cell::Number(number) if number.fract() == 0.0);
    let seldom_recurs = || 10 * different_numbers(cells) >= 9 * rows;
    let long = |cell| matches!(cell, Cell::Number(number) if number >= 1e4);
    rows > FEW_VALUES
        && (is_id_name(name) || cells.iter().all(long) || counts_up(cells))
        && cells.iter().all(whole)
        && seldom_recurs()
}

fn is_id_name(name: &str) -> bool {
    let name = fold(name);
    ["id", "index", "row", "unnamed: 0", "#"].contains(&name.as_str())
        || name.ends_with("_id")
        || name.ends_with(" id")
}

fn numbers_rows(cells: &Cells, name: &str) -> bool {
    (name.is_empty() || is_id_name(name))
        && cells.iter().nth(FEW_VALUES / 2).is_some()
        && counts_up(cells)
}

/// Whether the cells are 0, 1, 2 and so on, or start from 1.
fn counts_up(cells: &Cells) -> bool {
    [0u32, 1].into_iter().any(|first| {
        cells
            .iter()
            .zip(first..)
            .all(|(cell, count)| cell == Cell::Number(count.into()))
    })
}

fn different_numbers(cells: &Cells) -> usize {
    let bits = cells.iter().filter_map(|cell| match cell {
        Cell::Number(number) => Some(number.to_bits()),
        _ => None,
    });
    bits.collect::<HashSet<_>>().len()
}
