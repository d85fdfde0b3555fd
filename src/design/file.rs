//! A design file's text, and its parse.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use crate::{Error, Result};

/// The name of the design file in a design's folder.
pub const FILE_NAME: &str = "design.toml";
const MAX_BYTES: u64 = 16 << 20;

/// The text of a design file, kept so that errors can point into it.
#[derive(Debug)]
pub struct DesignFile {
    path: PathBuf,
    text: String,
}

impl DesignFile {
    /// Reads `design`, which is the file or a folder that holds `design.toml`.
    pub fn read(design: &Path) -> Result<Self> {
        const WHAT: &str = "a design is a TOML file, or a folder that holds design.toml; \
                            `kenyon new search DIR` writes one";
        let path = match design.is_dir() {
            true => design.join(FILE_NAME),
            false => design.to_owned(),
        };
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::reading(&path, error).help(WHAT))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let problem = match () {
            _ if text.contains('\0') => "it is not text".to_owned(),
            _ if bytes.len() as u64 > MAX_BYTES => format!("it is over {} MiB", MAX_BYTES >> 20),
            _ => return Ok(Self { path, text }),
        };
        Err(Error::input(format!("{} is no design: {problem}", path.display())).help(WHAT))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The place of a file that the design names, which is relative to the design.
    pub fn locate(&self, name: &str) -> PathBuf {
        self.path.with_file_name("").join(name)
    }

    pub(super) fn parse(&self) -> Result<DeTable<'_>> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let invalid = Error::input(format!("{} is not valid TOML", self.path.display())).help(
                "a line is `key = value`, once for each key: \
                 top = 3, packed = true, items = \"data/items.npy\", sizes = [8, 16]",
            );
            self.point(invalid, error.span().unwrap_or_default(), error.message())
        })?;
        Ok(table.into_inner())
    }

    pub(super) fn point(&self, error: Error, span: Range<usize>, label: &str) -> Error {
        error.at(&self.path, &self.text, span, label)
    }
}
