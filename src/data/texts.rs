//! Plain text: a sample on each line, or a folder with a file or a subfolder for each class.

use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::cell::Spelling;
use super::options::ReadOptions;
use super::origin::{Origin, listed, quoted};
use super::row::{Content, Heading, Row};
use super::rows::{Rows, Source};
use super::source::{self, Bytes, Lines};
use crate::{Error, Result};

/// Each line that is not blank is a sample.
pub fn open_lines(path: &Path, bytes: Bytes, options: &ReadOptions) -> Rows {
    let mut origin = Origin::new(path, "line", options.skip_bad_rows);
    origin.headings.push(Heading::new("", Content::Prose));
    Rows::new(
        origin,
        Spelling::plain(options),
        Lines::new(path, bytes, options.encoding),
    )
}

impl Source for Lines {
    fn next(&mut self, row: &mut Row, _: &mut Origin) -> Result<bool> {
        let Some((number, line)) = Lines::next(self)? else {
            return Ok(false);
        };
        row.restart(number);
        row.push(line);
        Ok(true)
    }
}

struct Folder {
    /// The files still to read with their classes, last first.
    files: Vec<(PathBuf, String)>,
    /// Whether a file is one sample, as in a class's subfolder, or has one on each line.
    whole_files: bool,
    current: Option<(Lines, String)>,
    encoding: Option<&'static Encoding>,
    read: u64,
}

/// Rows of a text and its label.
pub fn open_folder(path: &Path, options: &ReadOptions) -> Result<Rows> {
    let mut origin = Origin::new(path, "sample", options.skip_bad_rows);
    origin.headings = vec![
        Heading::new("", Content::Prose),
        Heading::new("", Content::Labels),
    ];
    let (folders, loose): (Vec<_>, Vec<_>) =
        entries(path)?.into_iter().partition(|entry| entry.is_dir());
    let whole_files = folders.len() > 1;
    let mut files = Vec::new();
    let passed_over = if whole_files {
        for folder in &folders {
            let samples = entries(folder)?;
            if samples.is_empty() {
                return Err(Error::input(format!(
                    "{}: this class has no text",
                    folder.display()
                )));
            }
            files.extend(samples.into_iter().map(|file| (file, name_of(folder))));
        }
        loose
    } else {
        let (classes, others): (Vec<_>, Vec<_>) =
            loose.into_iter().partition(|file| class_of(file).is_some());
        files.extend(
            classes
                .into_iter()
                .filter_map(|file| Some((file.clone(), class_of(&file)?))),
        );
        [folders, others].concat()
    };
    if files.is_empty() {
        let advice =
            "a folder holds a .txt file or a subfolder for each class; name a table's file itself";
        return Err(origin.error("the folder holds no texts").help(advice));
    }
    if !passed_over.is_empty() {
        let names = listed(passed_over.iter().map(|entry| quoted(&name_of(entry))));
        origin.note(format_args!("no class, so left out: {names}"));
    }
    files.reverse();
    let source = Folder {
        files,
        whole_files,
        current: None,
        encoding: options.encoding,
        read: 0,
    };
    Ok(Rows::new(origin, Spelling::plain(options), source))
}

/// What a folder holds, in order, without the files that operating systems leave there.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|error| Error::reading(folder, error))?;
    paths.retain(|path| {
        let name = name_of(path).to_lowercase();
        !name.starts_with('.') && !["thumbs.db", "desktop.ini", "__macosx"].contains(&name.as_str())
    });
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The class that a file is named after: `eng` for `eng`, `eng.txt` and `eng.txt.gz`.
fn class_of(file: &Path) -> Option<String> {
    let name = name_of(file);
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let class = match name.rsplit_once('.') {
        Some((stem, extension)) => extension.eq_ignore_ascii_case("txt").then_some(stem)?,
        None => name,
    };
    let paperwork = ["readme", "license", "licence"].contains(&class.to_lowercase().as_str());
    (!paperwork).then(|| class.to_owned())
}

impl Source for Folder {
    fn next(&mut self, row: &mut Row, origin: &mut Origin) -> Result<bool> {
        row.restart(self.read);
        self.read += 1;
        if let Some((lines, class)) = &mut self.current
            && let Some((_, line)) = Lines::next(lines)?
        {
            row.push(line);
            row.push(class);
            return Ok(true);
        }
        while let Some((path, class)) = self.files.pop() {
            let mut lines = Lines::new(&path, source::open(&path)?, self.encoding);
            let Some(mut text) = Lines::next(&mut lines)?.map(|(_, line)| line.to_owned()) else {
                let fault = Error::input(format!("{}: the file holds no text", path.display()));
                origin.reject(fault, "remove it")?;
                continue;
            };
            while self.whole_files
                && let Some((_, line)) = Lines::next(&mut lines)?
            {
                text.extend([" ", line]);
            }
            row.push(&text);
            row.push(&class);
            self.current = Some((lines, class));
            return Ok(true);
        }
        Ok(false)
    }
}
