//! The record of what Kenyon wrote in a folder, which tells its files from the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The ledger's file name.
pub(super) const NAME: &str = ".kenyon-outputs";

/// File names with the SHA-256 of their content. A name has two while it is being replaced.
pub(super) type Entries = BTreeMap<String, BTreeSet<String>>;

/// The files of each command that wrote in a folder.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Ledger(BTreeMap<String, Entries>);

impl Ledger {
    /// Reads a folder's ledger. Without a readable one, every file counts as the user's.
    pub fn of(folder: &Path) -> Self {
        let text = fs::read(folder.join(NAME)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    /// What `writer` wrote. Names that lead out of the folder are not believed.
    pub fn entries(&self, writer: &str) -> Entries {
        let mut entries = self.0.get(writer).cloned().unwrap_or_default();
        entries.retain(|name, _| {
            let mut parts = Path::new(name).components();
            parts.all(|part| matches!(part, Component::Normal(_)))
        });
        entries
    }

    /// Records `entries` as all that `writer` wrote, by way of a file in `staging`.
    pub fn save(
        &mut self,
        writer: &str,
        entries: Entries,
        staging: &Path,
        folder: &Path,
    ) -> io::Result<()> {
        self.0.insert(writer.to_owned(), entries);
        fs::write(staging.join(NAME), serde_json::to_vec_pretty(self)?)?;
        fs::rename(staging.join(NAME), folder.join(NAME))
    }
}

/// The SHA-256 of a plain file. Folders, links and devices have none, so they are never replaced.
pub(super) fn digest(path: &Path) -> io::Result<Option<String>> {
    if !path.symlink_metadata()?.is_file() {
        return Ok(None);
    }
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    let mut hash = Sha256::new();
    while let block @ [_, ..] = file.fill_buf()? {
        hash.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(Some(hex::encode(hash.finalize())))
}
