//! Classification as the chip computes it, with the defaults of `kenyon train`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use tempfile::TempDir;

use crate::data::ReadOptions;
use crate::prepare::{ColumnOptions, Split, TrainingSet};
use crate::reproduce::{Context, Experiment, Figure, Findings, Target};
use crate::score::TestSet;
use crate::train::{ModelOptions, train};
use crate::{Error, Result, console};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "classify",
    about: "Test accuracy as deployed: pen digits, ISOLET, MNIST, Fashion-MNIST and 21 languages",
    data: &[
        PENDIGITS[0],
        PENDIGITS[1],
        ISOLET[0],
        ISOLET[1],
        MNIST[0],
        MNIST[1],
        LANGUAGES,
    ],
    run,
};

const PENDIGITS: [&str; 2] = ["pendigits/train.csv", "pendigits/test.csv"];
const ISOLET: [&str; 2] = ["isolet/train.csv.gz", "isolet/test.csv.gz"];
const MNIST: [&str; 2] = [
    "mnist/t10k-images-idx3-ubyte.gz",
    "mnist/t10k-labels-idx1-ubyte.gz",
];
const LANGUAGES: &str = "languages/languages21.tar.gz";

/// Each language's code in the names of test files, and in those of training files.
const LANGUAGE_CODES: &str = "bg:bul cs:ces da:dan de:deu el:ell en:eng es:spa et:est fi:fin \
    fr:fra hu:hun it:ita lt:lit lv:lav nl:nld pl:pol pt:por ro:ron sk:slk sl:slv sv:swe";

/// Rahimi, Kanerva and Rabaey's result with 4-grams at D = 10,000.
const PUBLISHED_LANGUAGES: f64 = 97.83;

fn run(context: &Context<'_>) -> Result<Findings> {
    let data = |file: &str| context.data.join(file);
    let mut figures = vec![
        Problem::table(PENDIGITS.map(data))?.figure("pen digits", 1024, 97.5)?,
        Problem::table(ISOLET.map(data))?.figure("ISOLET (quarter)", 1024, 83.0)?,
        Problem::every_fifth(MNIST.map(data))?.figure("MNIST 8,000 / 2,000", 1024, 92.0)?,
    ];
    match context.fashion_mnist() {
        Some(folder) => {
            figures.push(Problem::images(&folder)?.figure("Fashion-MNIST", 2048, 86.0)?)
        }
        None => console::note("skipped Fashion-MNIST: the data folder has no `fashion-mnist`"),
    }
    let languages = Problem::languages(&data(LANGUAGES))?;
    for dim in [2048, 4096] {
        figures.push(
            languages
                .figure("21 languages", dim, 97.8)?
                .published(PUBLISHED_LANGUAGES),
        );
    }
    Ok(figures.into())
}

/// Rows to train on, and rows to test on.
struct Problem {
    set: TrainingSet,
    test: TestSet,
}

impl Problem {
    fn read(files: [(&Path, ReadOptions); 2], columns: &ColumnOptions) -> Result<Self> {
        let [(train, train_options), (test, test_options)] = files;
        let set = TrainingSet::read(train, &train_options, columns, Split::None)?;
        let test = TestSet::read(test, &set, &test_options)?;
        Ok(Self { set, test })
    }

    fn table(files: [PathBuf; 2]) -> Result<Self> {
        let columns = ColumnOptions {
            label: Some("label".into()),
            ..Default::default()
        };
        Self::read(
            files
                .each_ref()
                .map(|file| (&**file, ReadOptions::default())),
            &columns,
        )
    }

    fn every_fifth([images, labels]: [PathBuf; 2]) -> Result<Self> {
        let (options, columns) = (labelled_by(labels), ColumnOptions::default());
        let set = TrainingSet::read(&images, &options, &columns, Split::Every(5))?;
        let test = TestSet::held_out(&set);
        Ok(Self { set, test })
    }

    fn images(folder: &Path) -> Result<Self> {
        let file = |part, kind| folder.join(format!("{part}-{kind}-ubyte.gz"));
        let [train, test] = ["train", "t10k"].map(|part| file(part, "images-idx3"));
        let labels = |part| labelled_by(file(part, "labels-idx1"));
        let files = [(&*train, labels("train")), (&*test, labels("t10k"))];
        Self::read(files, &ColumnOptions::default())
    }

    fn languages(archive: &Path) -> Result<Self> {
        let folder = unpack_languages(archive).map_err(|error| Error::reading(archive, error))?;
        let parts = ["train", "test"].map(|part| folder.path().join(part));
        let files = parts
            .each_ref()
            .map(|part| (&**part, ReadOptions::default()));
        Self::read(files, &ColumnOptions::default())
    }

    fn figure(&self, name: &str, dim: usize, least: f64) -> Result<Figure> {
        let options = ModelOptions {
            dim: Some(dim),
            ..Default::default()
        };
        let design = train(&self.set, &options)?;
        let accuracy = self
            .test
            .clone()
            .score(&design)?
            .accuracy()
            .unwrap_or_default();
        let bits = design.classifier().classes().bits;
        let label = format!("accuracy (%), {name}, D = {dim}, {bits}-bit classes");
        Ok(Figure::share(
            label,
            accuracy.right,
            accuracy.rows,
            Target::AtLeast(least),
        ))
    }
}

fn labelled_by(labels: PathBuf) -> ReadOptions {
    ReadOptions {
        labels: Some(labels),
        ..Default::default()
    }
}

/// The archive's texts as folders `train` and `test`, each with a file for each language.
fn unpack_languages(archive: &Path) -> io::Result<TempDir> {
    let mut files: BTreeMap<(&str, &str), Vec<u8>> = BTreeMap::new();
    for entry in tar::Archive::new(GzDecoder::new(File::open(archive)?)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(place) = part_and_language(&name) {
            let text = files.entry(place).or_default();
            entry.read_to_end(text)?;
            text.push(b'\n');
        }
    }
    let folder = TempDir::new()?;
    for ((part, language), text) in files {
        let part = folder.path().join(part);
        fs::create_dir_all(&part)?;
        fs::write(part.join(language), text)?;
    }
    Ok(folder)
}

/// `eng.txt` is English to train on, and `en_55_p.txt` an English sentence to test on.
fn part_and_language(file: &str) -> Option<(&'static str, &'static str)> {
    let code = file.strip_suffix(".txt")?.split('_').next()?;
    let mut codes = LANGUAGE_CODES
        .split(' ')
        .filter_map(|pair| pair.split_once(':'));
    let (short, long) = codes.find(|&(short, long)| code == short || code == long)?;
    Some((if code == short { "test" } else { "train" }, long))
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_codes_of_a_language_name_one_class() {
        let places =
            ["eng.txt", "en_55_p.txt", "list_full.lst", "LICENSE"].map(super::part_and_language);
        assert_eq!(
            places,
            [Some(("train", "eng")), Some(("test", "eng")), None, None]
        );
    }
}
