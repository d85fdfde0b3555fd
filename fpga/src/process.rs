//! Runs a tool with all that it prints going to a log.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use kenyon_rtl::SourceFile;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Creates `folder`, and keeps other processes out of it until the returned file is dropped.
pub(crate) fn take_turn(folder: &Path, on_wait: impl FnOnce()) -> Result<File> {
    let locked = || {
        fs::create_dir_all(folder)?;
        let lock = File::create(folder.join("lock"))?;
        if lock.try_lock().is_err() {
            on_wait();
            lock.lock()?;
        }
        Ok(lock)
    };
    locked().map_err(Error::at(folder))
}

/// Writes `files` into `folder`.
pub(crate) fn write_all(folder: &Path, files: &[SourceFile]) -> Result<()> {
    files.iter().try_for_each(|SourceFile { name, text }| {
        let path = folder.join(name);
        fs::write(&path, text).map_err(Error::at(&path))
    })
}

/// Runs `command` to its end.
pub(crate) fn run(tool: &str, command: Command, log: &Path) -> Result<()> {
    watch(tool, command, log, |_| Ok(()))
}

/// Runs `command` and shows each line to `on_line`, whose first error stops the tool.
pub(crate) fn watch(
    tool: &str,
    mut command: Command,
    log: &Path,
    mut on_line: impl FnMut(&str) -> Result<()>,
) -> Result<()> {
    let failed = |reason: String| Error::ToolFailed {
        tool: tool.into(),
        reason,
        log: log.into(),
    };
    let broke = |cause: io::Error| failed(cause.to_string());
    let mut file = File::create(log).map_err(Error::at(log))?;
    writeln!(file, "{command:?}").map_err(Error::at(log))?;

    let (output, sink) = io::pipe().map_err(broke)?;
    command.stdin(Stdio::null());
    command
        .stdout(sink.try_clone().map_err(broke)?)
        .stderr(sink);
    let mut child = command.spawn().map_err(broke)?;
    // The command holds the pipe open, so the output would never end.
    drop(command);

    let mut complaint = None;
    let watched = BufReader::new(output).split(b'\n').try_for_each(|line| {
        let line = line.map_err(broke)?;
        let line = String::from_utf8_lossy(&line);
        writeln!(file, "{line}").map_err(Error::at(log))?;
        complaint = complaint.take().or_else(|| complaint_in(&line));
        on_line(&line)
    });
    if watched.is_err() {
        child.kill().map_err(broke)?;
    }
    let status = child.wait().map_err(broke)?;
    watched?;
    if status.success() {
        Ok(())
    } else {
        Err(failed(complaint.unwrap_or_else(|| status.to_string())))
    }
}

/// The message in an error line of yosys, nextpnr, pip, Homebrew or apt.
fn complaint_in(line: &str) -> Option<String> {
    let message = ["ERROR: ", "Error: "]
        .iter()
        .find_map(|mark| Some(line.split_once(mark)?.1))
        .or_else(|| line.strip_prefix("E: "))?;
    Some(message.trim().into())
}

/// Reads a JSON file that a tool wrote.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let json = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    json.map_err(Error::at(path))
}
