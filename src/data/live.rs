//! Input that arrives over time, from a pipe, a terminal or a device.
//!
//! A table's first rows show its layout. A slow stream cannot be made to wait for a thousand of
//! them, so there the first rows are those that arrive together.

use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::source::{self, Bytes, MAX_ROW_BYTES};
use crate::{Error, Result};

/// How long after the first line further ones still count as arriving with it.
const TOGETHER: Duration = Duration::from_millis(200);
/// A stream that brings this much in that time is read as a file is.
const PLENTY_BYTES: usize = 1 << 22;
const CHUNK_BYTES: usize = 1 << 16;

/// Whether reading `path` may mean waiting for whoever writes it.
pub fn is_live(path: &Path) -> bool {
    path == Path::new("-") || (path.metadata()).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Opens a stream, and tells how many of its lines can be read without waiting.
pub(super) fn open(path: &Path) -> Result<(Bytes, u64)> {
    let chunks = chunks(source::open_raw(path)?);
    let (start, lines) = first_lines(&chunks).map_err(|error| Error::reading(path, error))?;
    let chunk = Cursor::new(start);
    Ok((source::unpacked(path, Arrivals { chunk, chunks })?, lines))
}

/// Reads on a thread of its own, as only a channel can be waited for with a time limit.
fn chunks(mut input: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(4);
    thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let chunk = match input.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|length| buffer[..length].to_vec()),
            };
            if sender.send(chunk).is_err() {
                return;
            }
        }
    });
    receiver
}

fn first_lines(chunks: &Receiver<io::Result<Vec<u8>>>) -> io::Result<(Vec<u8>, u64)> {
    let (mut start, mut deadline) = (Vec::new(), None::<Instant>);
    while start.len() < deadline.map_or(MAX_ROW_BYTES, |_| PLENTY_BYTES) {
        let left = deadline.map_or(Duration::MAX, |end| end - Instant::now());
        match chunks.recv_timeout(left) {
            Ok(chunk) => {
                let chunk = chunk?;
                start.extend(&chunk);
                if deadline.is_none() && chunk.contains(&b'\n') && !start.trim_ascii().is_empty() {
                    deadline = Some(Instant::now() + TOGETHER);
                }
            }
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                let whole = &start[..memchr::memrchr(b'\n', &start).unwrap_or(0)];
                let lines = memchr::memchr_iter(b'\n', whole.trim_ascii_end()).count() + 1;
                return Ok((start, lines as u64));
            }
        }
    }
    Ok((start, u64::MAX))
}

struct Arrivals {
    chunk: Cursor<Vec<u8>>,
    chunks: Receiver<io::Result<Vec<u8>>>,
}

impl Read for Arrivals {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64
            && let Ok(chunk) = self.chunks.recv()
        {
            self.chunk = Cursor::new(chunk?);
        }
        self.chunk.read(buffer)
    }
}
