//! Samples as they arrive, in constant memory.

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use super::Columns;
use super::samples::{Named, Sample, scan};
use crate::data::{ReadOptions, is_live};
use crate::{Error, Result};

/// How far the reader runs ahead. A file that fits is checked whole before its first sample is used.
const AHEAD_BYTES: usize = 8 << 20;
/// How long a row of a live stream waits for company, which spares a wake-up for every row.
const GATHERING: Duration = Duration::from_millis(1);
const HEALTHY: &str = "nothing panics while it holds the inbox";

/// A file, a pipe or a device, read by a design's rules on a thread of its own.
pub struct SampleStream {
    shared: Arc<Shared>,
    live: bool,
    batch: Named,
    /// The samples of the batch that have been handed out.
    taken: usize,
    /// How the reader ended, once it has and the batch is its last.
    end: Option<Result<()>>,
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    changed: Condvar,
}

#[derive(Default)]
struct Inbox {
    batch: Named,
    end: Option<Result<()>>,
    /// Nobody takes samples any more.
    closed: bool,
}

impl Inbox {
    fn is_filling(&self) -> bool {
        self.batch.size() < AHEAD_BYTES && self.end.is_none()
    }
}

impl Shared {
    fn wait_while(&self, unready: impl FnMut(&mut Inbox) -> bool) -> MutexGuard<'_, Inbox> {
        let inbox = self.inbox.lock().expect(HEALTHY);
        self.changed.wait_while(inbox, unready).expect(HEALTHY)
    }

    /// Adds a sample once there is room. False if it is not wanted.
    fn deliver(&self, sample: Sample<'_>) -> bool {
        let mut inbox = self.wait_while(|inbox| !inbox.is_filling() && !inbox.closed);
        inbox.batch.push(sample);
        if inbox.batch.samples.len() == 1 || !inbox.is_filling() {
            self.changed.notify_one();
        }
        !inbox.closed
    }

    fn announce(&self, change: impl FnOnce(&mut Inbox)) {
        change(&mut self.inbox.lock().expect(HEALTHY));
        self.changed.notify_one();
    }
}

impl SampleStream {
    /// Starts reading, and waits for the first samples. The arguments are those of
    /// [`Samples::read`](super::Samples::read).
    pub fn open(
        path: &Path,
        columns: &Columns,
        max_bytes: usize,
        labelled: bool,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut stream = Self {
            shared: Arc::default(),
            live: is_live(path),
            batch: Named::default(),
            taken: 0,
            end: None,
        };
        let (path, columns, options) = (path.to_owned(), columns.clone(), options.clone());
        let shared = Arc::clone(&stream.shared);
        thread::spawn(move || {
            let deliver = &mut |sample: Sample<'_>| shared.deliver(sample);
            let read = || scan(&path, &columns, max_bytes, labelled, &options, deliver);
            let end = panic::catch_unwind(AssertUnwindSafe(read))
                .unwrap_or_else(|_| Err(Error::reading(&path, "the reader failed")));
            shared.announce(|inbox| inbox.end = Some(end));
        });
        stream.refill();
        // The rows of a live stream before a bad one are answered, however fast they came.
        if !stream.live || stream.batch.samples.is_empty() {
            stream.check()?;
        }
        Ok(stream)
    }

    /// How many samples are still to come, once the last has been read.
    pub fn remaining(&self) -> Option<usize> {
        (self.end.as_ref()).map(|_| self.batch.samples.len() - self.taken)
    }

    /// Up to `most` of the samples that have arrived. It waits for one, and gives none at the end.
    pub fn next(&mut self, most: usize) -> Result<Vec<Sample<'_>>> {
        if self.taken == self.batch.samples.len() && self.end.is_none() {
            self.refill();
        }
        let (first, len) = (self.taken, self.batch.samples.len());
        if first == len {
            self.check()?;
        }
        self.taken += most.min(len - first);
        Ok((first..self.taken).map(|at| self.batch.get(at)).collect())
    }

    fn refill(&mut self) {
        let shared = &*self.shared;
        let mut inbox = shared.wait_while(|inbox| {
            inbox.is_filling() && (!self.live || inbox.batch.samples.is_empty())
        });
        (inbox, _) = (shared.changed)
            .wait_timeout_while(inbox, GATHERING, |inbox| inbox.is_filling())
            .expect(HEALTHY);
        (self.batch, self.taken) = (mem::take(&mut inbox.batch), 0);
        self.end = inbox.end.take();
        shared.changed.notify_one();
    }

    fn check(&mut self) -> Result<()> {
        (self.end.as_mut()).map_or(Ok(()), |end| mem::replace(end, Ok(())))
    }
}

impl Drop for SampleStream {
    fn drop(&mut self) {
        self.shared.announce(|inbox| inbox.closed = true);
    }
}
