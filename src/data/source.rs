//! Files to bytes, and bytes to lines of text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use niffler::Format;

use crate::{Error, Result};

/// The longest line or row. A longer one means that the file is no table.
pub const MAX_ROW_BYTES: usize = 64 << 20;

const BUFFER_BYTES: usize = 1 << 16;

/// A stream of bytes.
pub type Bytes = BufReader<Box<dyn Read>>;

pub fn buffered(reader: impl Read + 'static) -> Bytes {
    BufReader::with_capacity(BUFFER_BYTES, Box::new(reader))
}

/// Opens a file, or standard input for `-`, and decompresses it if need be.
pub fn open(path: &Path) -> Result<Bytes> {
    unpacked(path, open_raw(path)?)
}

pub fn open_raw(path: &Path) -> Result<Box<dyn Read + Send>> {
    Ok(match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(|error| Error::reading(path, error))?),
    })
}

pub fn unpacked(path: &Path, raw: impl Read + 'static) -> Result<Bytes> {
    let failed = |error| Error::reading(path, error);
    let mut raw = buffered(raw);
    let start = Box::new(raw.fill_buf().map_err(failed)?);
    let format = niffler::sniff(start).map_or(Format::No, |(_, format)| format);
    // Plain bytes bypass niffler, whose first read is too short to show a format.
    if format == Format::No {
        return Ok(raw);
    }
    let (plain, _) = niffler::get_reader(Box::new(raw))
        .map_err(|_| Error::reading(path, "of the compressed formats, only gzip is read"))?;
    Ok(buffered(plain))
}

/// Turns text into UTF-8. Bytes that should be UTF-8 already are passed on to be checked.
pub fn decoded(bytes: impl Read + 'static, encoding: Option<&'static Encoding>) -> Bytes {
    buffered(
        DecodeReaderBytesBuilder::new()
            .encoding(encoding.filter(|&encoding| encoding != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes),
    )
}

/// The text of a line, or an error that names it.
pub fn text_of<'a>(bytes: &'a [u8], path: &Path, line: u64) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| {
        Error::input(format!(
            "{}, line {line}: this is not UTF-8 text",
            path.display()
        ))
        .help("name the file's encoding, such as `--encoding windows-1252`")
    })
}

/// Refuses a line that has outgrown [`MAX_ROW_BYTES`].
pub fn check_length(bytes: usize, path: &Path, line: u64) -> Result<()> {
    if bytes <= MAX_ROW_BYTES {
        return Ok(());
    }
    let (path, limit) = (path.display(), MAX_ROW_BYTES >> 20);
    Err(Error::input(format!(
        "{path}, line {line}: the row is longer than {limit} MiB"
    )))
}

/// Counts lines, whether they end in LF, CRLF or CR.
#[derive(Default)]
pub struct LineCounter {
    ended: u64,
    after_return: bool,
}

impl LineCounter {
    /// The line of the next byte, from 1.
    pub fn line(&self) -> u64 {
        self.ended + 1
    }

    pub fn pass(&mut self, bytes: &[u8]) {
        for index in memchr::memchr2_iter(b'\r', b'\n', bytes) {
            let after_return = index
                .checked_sub(1)
                .map_or(self.after_return, |i| bytes[i] == b'\r');
            self.ended += u64::from(bytes[index] == b'\r' || !after_return);
        }
        self.after_return = bytes
            .last()
            .map_or(self.after_return, |&last| last == b'\r');
    }
}

/// The lines of a text that are not blank.
pub struct Lines {
    path: PathBuf,
    input: Bytes,
    counter: LineCounter,
    line: Vec<u8>,
}

impl Lines {
    pub fn new(path: &Path, bytes: Bytes, encoding: Option<&'static Encoding>) -> Self {
        Self {
            path: path.to_owned(),
            input: decoded(bytes, encoding),
            counter: LineCounter::default(),
            line: Vec::new(),
        }
    }

    /// The next line's number and its text, without the spaces around it.
    pub fn next(&mut self) -> Result<Option<(u64, &str)>> {
        let mut number = self.counter.line();
        self.line.clear();
        loop {
            let input =
                (self.input.fill_buf()).map_err(|error| Error::reading(&self.path, error))?;
            let end = memchr::memchr2(b'\r', b'\n', input);
            let taken = end.map_or(input.len(), |end| end + 1);
            self.line.extend(&input[..taken]);
            self.counter.pass(&input[..taken]);
            self.input.consume(taken);
            check_length(self.line.len(), &self.path, number)?;
            if end.is_none() && taken > 0 {
                continue;
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some((
                    number,
                    text_of(&self.line, &self.path, number)?.trim(),
                )));
            }
            if taken == 0 {
                return Ok(None);
            }
            number = self.counter.line();
            self.line.clear();
        }
    }
}
