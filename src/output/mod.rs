//! Writes outputs whole or not at all, and never over a file of the user's.
//!
//! A hidden ledger in the folder holds the hash of each file that a command wrote. A rerun of that
//! command replaces those files, unless they were edited since. Every other file is left alone.
//!
//! ```
//! use kenyon::output::{Files, OutputFolder};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let path = scratch.path().join("model");
//! let folder = OutputFolder::claim(&path, "train", &["design.toml"])?; // before the long work
//! let mut files = Files::new();
//! files.add("design.toml", "format = 1\n");
//! folder.write(&files)?;
//! # Ok::<(), kenyon::Error>(())
//! ```

mod interrupt;
mod ledger;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Error, Result};
pub use interrupt::finish_writes_before_interrupts;
use ledger::{Entries, Ledger};

/// Files to be written together, by names relative to their folder, such as `logs/yosys.log`.
#[derive(Debug, Default)]
pub struct Files(BTreeMap<String, Content>);

#[derive(Debug)]
enum Content {
    Bytes(Vec<u8>),
    CopyOf(PathBuf),
}

impl Files {
    /// No files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file with this content.
    pub fn add(&mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) {
        self.0.insert(name.into(), Content::Bytes(content.into()));
    }

    /// Adds a copy of `source`, which is read when the files are written.
    pub fn add_copy(&mut self, name: impl Into<String>, source: impl Into<PathBuf>) {
        self.0.insert(name.into(), Content::CopyOf(source.into()));
    }

    /// The names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Writes the files into `staging`, and gives their hashes.
    fn stage(&self, staging: &Path) -> io::Result<Entries> {
        let mut entries = Entries::new();
        for (name, content) in &self.0 {
            let path = staging.join(name);
            create_parents(&path)?;
            match content {
                Content::Bytes(bytes) => fs::write(&path, bytes)?,
                Content::CopyOf(source) => drop(fs::copy(source, &path)?),
            }
            entries.insert(name.clone(), ledger::digest(&path)?.into_iter().collect());
        }
        Ok(entries)
    }
}

/// A folder that one command writes its outputs into.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    writer: String,
}

impl OutputFolder {
    /// Checks, ahead of the work, that the command `writer` will be able to write `names` in `path`.
    ///
    /// `names` need only hold those that are known by now. Nothing is created yet.
    pub fn claim(path: &Path, writer: &str, names: &[&str]) -> Result<Self> {
        let folder = Self {
            path: path.to_owned(),
            writer: writer.to_owned(),
        };
        if path.exists() && !path.is_dir() {
            return Err(Error::writing(path, "it is a file, not a folder"));
        }
        interrupt::uninterrupted(|| folder.staging().map(drop))?;
        let written = Ledger::of(&folder.location()).entries(writer);
        for name in names {
            folder.check_replaceable(name, &written)?;
        }
        Ok(folder)
    }

    /// The folder, as it was named.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `files`, and removes what the same command wrote earlier and does not write now.
    pub fn write(&self, files: &Files) -> Result<()> {
        interrupt::uninterrupted(|| self.commit(files))
    }

    /// Removes what the same command wrote earlier, and says whether there was any.
    pub fn withdraw(&self) -> Result<bool> {
        let has_any = !Ledger::of(&self.location())
            .entries(&self.writer)
            .is_empty();
        if has_any {
            self.write(&Files::new())?;
        }
        Ok(has_any)
    }

    fn commit(&self, files: &Files) -> Result<()> {
        let failed = |error| Error::writing(&self.path, error);
        let folder = self.location();
        let staging = self.staging()?;
        let staged = staging.path();
        let new = files.stage(staged).map_err(failed)?;
        // A file that takes another's place must be on the disk first, or a power cut loses both.
        for name in new.keys().filter(|name| folder.join(name).exists()) {
            (File::open(staged.join(name)).and_then(|file| file.sync_all())).map_err(failed)?;
        }

        fs::create_dir_all(&folder).map_err(failed)?;
        // Commands that share a folder take turns, where the file system has locks.
        let _turn = File::open(&folder).and_then(|turn| turn.lock().map(|()| turn));
        let mut ledger = Ledger::of(&folder);
        let mut old_and_new = ledger.entries(&self.writer);
        for (name, digests) in &new {
            let known = old_and_new.entry(name.clone()).or_default();
            known.extend(digests.iter().cloned());
            self.check_replaceable(name, &old_and_new)?;
        }
        let stale: Vec<PathBuf> = (old_and_new.keys())
            .filter(|name| !new.contains_key(*name))
            .filter(|name| self.check_replaceable(name, &old_and_new).is_ok())
            .map(|name| folder.join(name))
            .collect();

        // With both generations on record, a rerun mends even a power cut between two renames.
        (ledger.save(&self.writer, old_and_new, staged, &folder)).map_err(failed)?;
        for path in stale.iter().filter(|path| path.exists()) {
            fs::remove_file(path).map_err(failed)?;
        }
        for name in new.keys() {
            let path = folder.join(name);
            create_parents(&path).map_err(failed)?;
            fs::rename(staged.join(name), path).map_err(failed)?;
        }
        (ledger.save(&self.writer, new, staged, &folder)).map_err(failed)
    }

    /// The folder in a form that can be opened, which the empty path is not.
    fn location(&self) -> PathBuf {
        Path::new(".").join(&self.path)
    }

    /// A scratch folder on the same file system, from which files move in by renaming.
    fn staging(&self) -> Result<TempDir> {
        let folder = self.location();
        let nearest = folder.ancestors().find(|ancestor| ancestor.exists());
        TempDir::with_prefix_in(".kenyon-staging-", nearest.unwrap_or(&folder))
            .map_err(|error| Error::writing(&self.path, error.kind()))
    }

    fn check_replaceable(&self, name: &str, written: &Entries) -> Result<()> {
        let path = self.path.join(name);
        let reason = match (ledger::digest(&path), written.get(name)) {
            (Err(error), _) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            (Err(error), _) => return Err(Error::writing(&path, error)),
            (Ok(Some(digest)), Some(known)) if known.contains(&digest) => return Ok(()),
            _ => "is not Kenyon's to replace: it was edited, or something else wrote it",
        };
        Err(Error::input(format!("{} {reason}", path.display()))
            .help("move it away, or write somewhere else; nothing was changed"))
    }
}

/// A single output file, under the same rules as a folder's.
#[derive(Debug)]
pub struct OutputFile {
    folder: OutputFolder,
    name: String,
}

impl OutputFile {
    /// Checks, ahead of the work, that the command `writer` will be able to write `path`.
    pub fn claim(path: &Path, writer: &str) -> Result<Self> {
        let name = path.file_name().and_then(|name| name.to_str());
        let (Some(parent), Some(name)) = (path.parent(), name) else {
            return Err(Error::writing(path, "it needs a file name in UTF-8"));
        };
        // A ledger section for each file keeps `a.vcd` from going stale when `b.vcd` is written.
        Ok(Self {
            folder: OutputFolder::claim(parent, &format!("{writer} {name}"), &[name])?,
            name: name.to_owned(),
        })
    }

    /// Writes the file with this content.
    pub fn write(&self, content: impl Into<Vec<u8>>) -> Result<()> {
        let mut files = Files::new();
        files.add(&self.name, content);
        self.folder.write(&files)
    }

    /// Writes the file as a copy of `source`.
    pub fn copy_from(&self, source: &Path) -> Result<()> {
        let mut files = Files::new();
        files.add_copy(&self.name, source);
        self.folder.write(&files)
    }
}

fn create_parents(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
