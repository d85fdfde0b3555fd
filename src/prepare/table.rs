//! A training table in memory, by column.
//!
//! Its rules can be chosen only once all rows are known, and a file on standard input cannot be
//! read twice. A cell takes one byte in a column of bytes, and eight otherwise.

use indexmap::IndexSet;

use super::Goal;
use super::roles::Role;
use crate::Result;
use crate::data::{Cell, Row, Rows};

/// Words and missing cells are NaNs, whose payload is 0 or one more than the word's index.
const NAN_BITS: u64 = 0x7ff8 << 48;

/// The cells of one column.
#[derive(Default)]
pub struct Cells {
    /// The cells, for as long as all are whole numbers from 0 to 255.
    bytes: Vec<u8>,
    /// The bits of all cells, after that.
    wide: Vec<u64>,
    words: IndexSet<Box<str>>,
}

impl Cells {
    #[inline]
    fn push(&mut self, cell: Cell<'_>) {
        let bits = match cell {
            Cell::Number(number) if self.wide.is_empty() && f64::from(number as u8) == number => {
                return self.bytes.push(number as u8);
            }
            Cell::Number(number) => number.to_bits(),
            Cell::Missing => NAN_BITS,
            Cell::Word(word) => {
                let known = self.words.get_index_of(word);
                NAN_BITS + 1 + known.unwrap_or_else(|| self.words.insert_full(word.into()).0) as u64
            }
        };
        if self.wide.is_empty() {
            let bytes = std::mem::take(&mut self.bytes);
            self.wide
                .extend(bytes.into_iter().map(|byte| f64::from(byte).to_bits()));
        }
        self.wide.push(bits);
    }

    #[inline]
    pub fn get(&self, row: usize) -> Cell<'_> {
        if let Some(&byte) = self.bytes.get(row) {
            return Cell::Number(byte.into());
        }
        match (f64::from_bits(self.wide[row]), self.word_index(row)) {
            (_, Some(index)) => Cell::Word(&self.words[index]),
            (number, None) if number.is_nan() => Cell::Missing,
            (number, None) => Cell::Number(number),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.bytes.len() + self.wide.len()).map(|row| self.get(row))
    }

    /// The different words, in the order in which they first occur.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(AsRef::as_ref)
    }

    /// The position among [`Self::words`] of the word in `row`.
    #[inline]
    pub fn word_index(&self, row: usize) -> Option<usize> {
        let index = self.wide.get(row)?.wrapping_sub(NAN_BITS + 1) as usize;
        (index < self.words.len()).then_some(index)
    }

    /// Each word that occurs in `rows`, and how often.
    pub fn word_counts(&self, rows: impl Iterator<Item = usize>) -> Vec<(&str, usize)> {
        let mut counts = vec![0; self.words.len()];
        rows.filter_map(|row| self.word_index(row))
            .for_each(|index| counts[index] += 1);
        self.words()
            .zip(counts)
            .filter(|&(_, count)| count > 0)
            .collect()
    }
}

/// The rows that have a label, if one is needed. Labels and texts are kept as words, and ignored columns are empty.
pub struct Table {
    pub columns: Vec<Cells>,
    /// Where each row is in its file.
    pub places: Vec<u64>,
}

impl Table {
    pub fn read(rows: &mut Rows, roles: &[Role], label: Option<usize>, goal: Goal) -> Result<Self> {
        let mut columns: Vec<Cells> = roles.iter().map(|_| Cells::default()).collect();
        let (mut places, mut row) = (Vec::new(), Row::default());
        while rows.read(&mut row)? {
            let name = label.and_then(|column| goal.label(rows, &row, column));
            if let (Some(column), None) = (label, &name) {
                Goal::reject(rows, &row, column)?;
                continue;
            }
            places.push(row.place);
            for (column, (cells, role)) in columns.iter_mut().zip(roles).enumerate() {
                match role {
                    Role::Feature | Role::Category => {
                        cells.push(rows.spelling.cell(row.field(column)))
                    }
                    Role::Label => cells.push(name.as_deref().map_or(Cell::Missing, Cell::Word)),
                    Role::Text => cells.push(Cell::Word(&row.field(column).text())),
                    Role::Ignored => {}
                }
            }
        }
        Ok(Self { columns, places })
    }
}
