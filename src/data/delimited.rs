//! CSV, TSV and their kin, as people save them.

use std::collections::{HashSet, VecDeque};
use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use csv_scout::metadata::Quote;
use csv_scout::{SampleSize, Sniffer};

use super::cell::{Spelling, fold};
use super::layout::Layout;
use super::options::ReadOptions;
use super::origin::{Origin, Tally, quoted};
use super::records::{QUOTE_ADVICE, Records};
use super::row::Row;
use super::rows::{Rows, Source};
use super::source::{self, Bytes, MAX_ROW_BYTES};
use crate::console::counted;
use crate::{Error, Result};

/// The start of the file that shows its separator.
const SNIFFED_BYTES: usize = 1 << 16;
const SEPARATOR_ADVICE: &str = "name the separator with `--separator`";
/// The rows that show the header and the spelling of numbers: this many, or fewer if they are wide.
const HEAD_ROWS: usize = 1000;
const HEAD_CELLS: usize = 100_000;
const FEWEST_HEAD_ROWS: usize = 8;

struct Delimited {
    records: Records,
    /// Rows that were read ahead.
    ahead: VecDeque<Row>,
    /// The header's folded cells.
    header: Option<Vec<String>>,
    required: usize,
    repeated_headers: Tally,
}

/// Opens a table. `known` holds folded names that its header is likely to use.
/// No line past `lines_at_hand` is read ahead.
pub fn open(
    path: &Path,
    bytes: Bytes,
    lines_at_hand: u64,
    known: &HashSet<String>,
    options: &ReadOptions,
) -> Result<Rows> {
    let mut origin = Origin::new(path, "line", options.skip_bad_rows);
    let (mut records, separator) = records(path, bytes, lines_at_hand, options)?;
    let (mut head, mut cells, mut row) = (Vec::new(), 0, Row::default());
    let wanted = |head: &[Row], cells| {
        let line = head.last().map(|row| row.place);
        let few = head.len() < FEWEST_HEAD_ROWS || (head.len() < HEAD_ROWS && cells < HEAD_CELLS);
        line < options.header || (few && line < Some(lines_at_hand))
    };
    while wanted(&head, cells) && records.next(&mut row)? {
        cells += row.ends.len();
        head.push(row.clone());
    }
    if head.is_empty() {
        return Err(origin.error("the file is empty"));
    }

    let spelling = Spelling::of(head.iter().flat_map(Row::texts), separator == b';', options);
    let layout = Layout::of(&head, known, &spelling, options)
        .ok_or_else(|| origin.error("`--header` names a line on which no row starts"))?;
    note_preamble(&origin, &head, &layout, options);
    if spelling.has_decimal_commas() && options.decimal.is_none() {
        origin.note("commas in numbers are read as decimal marks");
    }
    let folded = |row: &Row| row.texts().take(row.extent()).map(fold).collect();
    let source = Delimited {
        records,
        header: layout.header.map(|header| folded(&head[header])),
        ahead: head.drain(layout.start..).collect(),
        required: layout.required,
        repeated_headers: Tally::default(),
    };
    origin.headings = layout.headings;
    Ok(Rows::new(origin, spelling, source))
}

fn records(
    path: &Path,
    bytes: Bytes,
    lines_at_hand: u64,
    options: &ReadOptions,
) -> Result<(Records, u8)> {
    let mut text = source::decoded(bytes, options.encoding);
    let mut start = Vec::new();
    for _ in 0..lines_at_hand {
        let mut line = text.by_ref().take(MAX_ROW_BYTES as u64);
        let length =
            (line.read_until(b'\n', &mut start)).map_err(|error| Error::reading(path, error))?;
        if length == 0 || start.len() >= SNIFFED_BYTES {
            break;
        }
    }
    let separator = match options.separator {
        Some(separator) => separator,
        None => sniff(&start, options)
            .map_err(|error| Error::reading(path, error).help(SEPARATOR_ADVICE))?,
    };
    let text = source::buffered(Cursor::new(start).chain(text).chain(&b"\n"[..]));
    Ok((
        Records::new(path, text, separator, !options.no_quotes),
        separator,
    ))
}

fn sniff(start: &[u8], options: &ReadOptions) -> csv_scout::error::Result<u8> {
    // Decimal commas can be as regular as the semicolons between them, and the sniffer gives a
    // tie to the lower byte. So it sees semicolons as a byte below the comma.
    const LOW: u8 = 0x1f;
    let swap = |byte| match byte {
        b';' => LOW,
        LOW => b';',
        other => other,
    };
    let found = Sniffer::new()
        .candidates(&[b'\t', LOW, b',', b'|'])
        .quote(if options.no_quotes {
            Quote::None
        } else {
            Quote::Some(b'"')
        })
        .sample_size(SampleSize::All)
        .sniff_reader(Cursor::new(
            start.iter().copied().map(swap).collect::<Vec<_>>(),
        ))?;
    Ok(swap(found.dialect.delimiter))
}

fn note_preamble(origin: &Origin, head: &[Row], layout: &Layout, options: &ReadOptions) {
    let mut titles = (head[..layout.start].iter().enumerate())
        .filter(|&(index, _)| Some(index) != layout.header)
        .map(|(_, row)| row);
    if let Some(first) = titles.next() {
        let text = first
            .texts()
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        let more = match titles.count() {
            0 => "is".to_owned(),
            more => format!(
                "and {} above the first row are",
                counted(more, "more line", "more lines")
            ),
        };
        origin.note(format_args!(
            "line {} ({}) {more} no data",
            first.place,
            quoted(&text)
        ));
    }
    if layout.header.is_none() && !options.no_header {
        let line = head[layout.start].place;
        origin.note(format_args!(
            "no header, so line {line} is data; `--header {line}` says otherwise"
        ));
    }
}

impl Delimited {
    fn next_record(&mut self, row: &mut Row) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(ahead) => *row = ahead,
            None => return self.records.next(row),
        }
        Ok(true)
    }

    fn is_header(&self, row: &Row) -> bool {
        self.header.as_ref().is_some_and(|header| {
            row.extent() == header.len()
                && row
                    .texts()
                    .zip(header)
                    .all(|(text, name)| fold(text) == *name)
        })
    }

    /// Whether `row` is the title of a further section, which the header follows again.
    fn is_title(&mut self, row: &Row) -> Result<bool> {
        if row.extent() > 1 || self.required < 2 {
            return Ok(false);
        }
        let mut next = Row::default();
        let title = self.next_record(&mut next)? && self.is_header(&next);
        if next.extent() > 0 {
            self.ahead.push_front(next);
        }
        Ok(title)
    }
}

impl Source for Delimited {
    fn next(&mut self, row: &mut Row, origin: &mut Origin) -> Result<bool> {
        let width = origin.headings.len();
        while self.next_record(row)? {
            if self.is_header(row) {
                self.repeated_headers.add(row.place, None);
            } else if self.is_title(row)? {
                let title = quoted(row.text_at(0));
                origin.note(format_args!("line {} ({title}) is no data", row.place));
            } else if row.ends.len() < self.required || row.extent() > width {
                let (cells, start) = (
                    counted(row.extent(), "cell", "cells"),
                    quoted(row.text_at(0)),
                );
                let cause = format!(
                    "the row that starts with {start} has {cells}, but the table has {width}"
                );
                let advice = format!("mend the line, {SEPARATOR_ADVICE}");
                origin.reject(origin.error_at(row.place, None, cause), advice)?;
            } else {
                return Ok(true);
            }
        }
        (self.repeated_headers).note(
            origin,
            ["repeat of the header", "repeats of the header"],
            "no data",
        );
        let spanning = ["row spans several lines", "rows span several lines"];
        self.records.multiline.note(origin, spanning, QUOTE_ADVICE);
        Ok(false)
    }
}
