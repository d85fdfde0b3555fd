//! The table that `kenyon query` prints, as CSV or as a JSON list.

use std::io::{self, BufWriter, Write};
use std::sync::Once;

use serde::Serialize;

use crate::console::{self, Console};
use crate::{Error, Result};

const BUFFER_BYTES: usize = 1 << 16;

/// One value of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell<'a> {
    /// A whole number.
    Number(i64),
    /// A finite number, printed with the fewest digits that read back the same.
    Decimal(f64),
    /// `true` or `false`.
    Truth(bool),
    /// A user's text, which is quoted where the format needs it.
    Text(&'a str),
    /// No value: an empty cell, or `null`.
    Empty,
}

impl From<usize> for Cell<'_> {
    fn from(number: usize) -> Self {
        Self::Number(number as i64)
    }
}

/// Writes answers as they come. Every line starts with the `row` of its query.
pub struct Answers<'a>(Format<'a>);

enum Format<'a> {
    Csv(Box<csv::Writer<&'a mut dyn Write>>),
    Json {
        out: BufWriter<&'a mut dyn Write>,
        columns: Vec<String>,
        started: bool,
    },
}

impl<'a> Answers<'a> {
    /// CSV, or JSON if `console` asks for that.
    pub fn new(out: &'a mut dyn Write, columns: Vec<String>, console: Console) -> Result<Self> {
        match console.json {
            true => Ok(Self::json(out, columns)),
            false => Self::csv(out, columns),
        }
    }

    /// CSV, with a header of `row` and `columns`.
    pub fn csv(out: &'a mut dyn Write, columns: Vec<String>) -> Result<Self> {
        let mut builder = csv::WriterBuilder::new();
        let mut writer = builder.buffer_capacity(BUFFER_BYTES).from_writer(out);
        writer.write_record(with_row(columns)).map_err(failed)?;
        Ok(Self(Format::Csv(Box::new(writer))))
    }

    /// A JSON list of objects, whose keys are `row` and `columns`.
    pub fn json(out: &'a mut dyn Write, columns: Vec<String>) -> Self {
        Self(Format::Json {
            out: BufWriter::with_capacity(BUFFER_BYTES, out),
            columns: with_row(columns),
            started: false,
        })
    }

    /// Adds an answer to the query in `row`, with a cell for each column.
    pub fn push<'c>(
        &mut self,
        row: usize,
        cells: impl IntoIterator<Item = Cell<'c>>,
    ) -> Result<()> {
        let cells = std::iter::once(Cell::from(row)).chain(cells);
        match &mut self.0 {
            Format::Csv(writer) => push_record(writer, cells).map_err(failed),
            Format::Json {
                out,
                columns,
                started,
            } => {
                let lead = if *started { ",\n" } else { "[\n" };
                *started = true;
                push_object(out, lead, columns.iter().zip(cells)).map_err(Error::printing)
            }
        }
    }

    /// Sends on what has been added so far.
    pub fn flush(&mut self) -> Result<()> {
        match &mut self.0 {
            Format::Csv(writer) => writer.flush(),
            Format::Json { out, .. } => out.flush(),
        }
        .map_err(Error::printing)
    }

    /// Ends the table.
    pub fn finish(mut self) -> Result<()> {
        if let Format::Json { out, started, .. } = &mut self.0 {
            let end = if *started { "\n]" } else { "[]" };
            writeln!(out, "{end}").map_err(Error::printing)?;
        }
        self.flush()
    }
}

fn with_row(mut columns: Vec<String>) -> Vec<String> {
    columns.insert(0, "row".into());
    columns
}

fn push_record<'c>(
    writer: &mut csv::Writer<impl Write>,
    cells: impl Iterator<Item = Cell<'c>>,
) -> csv::Result<()> {
    let mut digits = itoa::Buffer::new();
    for cell in cells {
        writer.write_field(match cell {
            Cell::Number(number) => digits.format(number),
            Cell::Decimal(number) => {
                writer.write_field(number.to_string())?;
                continue;
            }
            Cell::Truth(true) => "true",
            Cell::Truth(false) => "false",
            Cell::Text(text) if is_formula(text) => {
                writer.write_field(defused(text))?;
                continue;
            }
            Cell::Text(text) => text,
            Cell::Empty => "",
        })?;
    }
    writer.write_record(None::<&[u8]>)
}

/// Whether a spreadsheet would run `text`. Labels such as `-1`, `+ve` and `=` are harmless.
fn is_formula(text: &str) -> bool {
    match text.trim_start().as_bytes() {
        [b'=', _, ..] => true,
        [b'+' | b'-' | b'@', ..] => text.contains(['(', '|', '!']),
        _ => false,
    }
}

fn defused(formula: &str) -> String {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        console::note(format_args!(
            "text such as {formula:?} gets a ' in front, or a spreadsheet would run it; \
             `--json` leaves it as it is"
        ));
    });
    format!("'{formula}")
}

fn push_object<'c>(
    out: &mut impl Write,
    lead: &str,
    entries: impl Iterator<Item = (&'c String, impl Serialize)>,
) -> io::Result<()> {
    out.write_all(lead.as_bytes())?;
    let mut json = serde_json::Serializer::new(out);
    Ok(serde::Serializer::collect_map(&mut json, entries)?)
}

fn failed(error: csv::Error) -> Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => Error::printing(error),
        other => unreachable!("every answer has a cell for each column: {other:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_csv() {
        let mut out = Vec::new();
        let mut answers = Answers::csv(&mut out, vec!["label".into()]).unwrap();
        for (row, text) in ["-1", "+ve", "a, \"b\"", "=1+1", "@SUM(A1)"]
            .into_iter()
            .enumerate()
        {
            answers.push(row, [Cell::Text(text)]).unwrap();
        }
        answers.finish().unwrap();
        let expected = "row,label\n0,-1\n1,+ve\n2,\"a, \"\"b\"\"\"\n3,'=1+1\n4,'@SUM(A1)\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
