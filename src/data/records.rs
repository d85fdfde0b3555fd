//! The records of a CSV file, each with the line on which it starts.
//!
//! This drives `csv_core` itself because the `csv` crate's line numbers lag behind after blank
//! lines and CRLF, and because it takes an unclosed quote for a cell that ends with the file.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::origin::Tally;
use super::row::Row;
use super::source::{self, Bytes, LineCounter};
use crate::{Error, Result};

pub const QUOTE_ADVICE: &str = "if quotes are ordinary characters here, pass `--no-quotes`";

pub struct Records {
    path: PathBuf,
    input: Bytes,
    parser: Reader,
    /// Whether a run of separators is one separator, as in columns aligned with spaces.
    aligned: bool,
    counter: LineCounter,
    text: Vec<u8>,
    ends: Vec<usize>,
    /// Records with a line break in a cell, which may be rows joined by a stray quote.
    pub multiline: Tally,
}

impl Records {
    /// `input` must end with a line break.
    pub fn new(path: &Path, input: Bytes, separator: u8, quotes: bool) -> Self {
        Self {
            path: path.to_owned(),
            input,
            parser: ReaderBuilder::new()
                .delimiter(separator)
                .quoting(quotes)
                .build(),
            aligned: separator == b' ',
            counter: LineCounter::default(),
            text: vec![0; 1 << 12],
            ends: vec![0; 1 << 8],
            multiline: Tally::default(),
        }
    }

    /// Reads the next record that holds anything. False at the end.
    pub fn next(&mut self, row: &mut Row) -> Result<bool> {
        while self.pass_line_breaks()? {
            self.read_record(row)?;
            if row.extent() > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the start of a record. False at the end.
    fn pass_line_breaks(&mut self) -> Result<bool> {
        loop {
            let input =
                (self.input.fill_buf()).map_err(|error| Error::reading(&self.path, error))?;
            let breaks = input
                .iter()
                .take_while(|byte| b"\r\n".contains(byte))
                .count();
            if breaks == 0 {
                return Ok(!input.is_empty());
            }
            self.counter.pass(&input[..breaks]);
            self.input.consume(breaks);
        }
    }

    fn read_record(&mut self, row: &mut Row) -> Result<()> {
        let line = self.counter.line();
        let (mut bytes, mut cells) = (0, 0);
        loop {
            let input =
                (self.input.fill_buf()).map_err(|error| Error::reading(&self.path, error))?;
            if input.is_empty() {
                let path = self.path.display();
                let cause = format!("{path}, line {line}: a quote opens and never closes");
                return Err(Error::input(cause).help(QUOTE_ADVICE));
            }
            let (state, taken, written, ended) =
                (self.parser).read_record(input, &mut self.text[bytes..], &mut self.ends[cells..]);
            self.counter.pass(&input[..taken]);
            self.input.consume(taken);
            (bytes, cells) = (bytes + written, cells + ended);
            source::check_length(bytes + cells, &self.path, line)?;
            match state {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.text.resize(2 * bytes, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * cells, 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        if self.counter.line() > line + 1 {
            self.multiline.add(line, None);
        }
        row.restart(line);
        row.text
            .push_str(source::text_of(&self.text[..bytes], &self.path, line)?);
        row.ends.extend(&self.ends[..cells]);
        if self.aligned {
            row.ends.retain(|&end| end > 0);
            row.ends.dedup();
        }
        Ok(())
    }
}
