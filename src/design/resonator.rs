//! Resonator designs: which codeword of each codebook a product is made of.

use std::cell::OnceCell;
use std::path::Path;

use kenyon_golden::resonator::{FACTORS, MAX_CODEWORDS, product};
use kenyon_golden::{
    Dim, Distance, Factorization, Generator, Hypervector, ItemMemory, Resonator, Settings,
    random_codebooks,
};
use kenyon_rtl::{Engine, Hardware, ResonatorEngine};

use super::{
    Ask, Backlog, Design, EngineKind, FILE_NAME, InputOptions, Keys, Queries, Value, phasor,
};
use crate::answers::{Answers, Cell};
use crate::npy::{self, MAX_COMPONENTS, VectorReader};
use crate::output::Files;
use crate::{Error, Result, console};

/// The keys of a binary design, and those that make a design one of phasors.
const FIRST_KEYS: [&str; 14] = [
    "codebooks",
    "packed",
    "dim",
    "sizes",
    "seed",
    "phase_bits",
    "winners",
    "echo",
    "dead",
    "restart",
    "max_sweeps",
    "accept",
    "moduli",
    "templates",
];

const KEYS: [&str; FIRST_KEYS.len() + phasor::OWN_KEYS.len()] = {
    let mut keys = [""; FIRST_KEYS.len() + phasor::OWN_KEYS.len()];
    let (first, rest) = keys.split_at_mut(FIRST_KEYS.len());
    first.copy_from_slice(&FIRST_KEYS);
    rest.copy_from_slice(&phasor::OWN_KEYS);
    keys
};

pub const KIND: EngineKind = EngineKind {
    name: "resonator",
    keys: &KEYS,
    hardware_keys: &["word_bits", "lanes", "stream_bits", "prefix"],
    memory_depends_on: "the codebooks' sizes, the dimension, \
                        and `word_bits` and `lanes` under [hardware]",
    logic_depends_on: "`winners`, and `word_bits` and `lanes` under [hardware]",
    read,
    starter,
    starter_queries: "queries.npy",
};

const SOURCES: &str = "give `codebooks = [\"A.npy\", \"B.npy\"]`, or `dim` and `sizes = [16, 16]` \
                       for random codebooks";

struct Factorizer {
    resonator: Resonator,
    reader: VectorReader,
    hardware: Hardware,
    engine: OnceCell<Result<ResonatorEngine, kenyon_rtl::Error>>,
}

fn read(keys: Keys<'_>, hardware: Hardware) -> Result<Box<dyn Design>> {
    if let Some(design) = phasor::read(keys, &hardware)? {
        return Ok(design);
    }
    let seed = keys.integer("seed", 0..=u64::MAX)?.unwrap_or(0);
    let mut reader = VectorReader::new(keys.dim()?, keys.flag("packed")?);
    let codebooks = match source(keys)? {
        Source::Files(files) => stored_codebooks(files, &mut reader)?,
        Source::Sizes(dim, sizes) => seeded_codebooks(dim, sizes, seed)?,
    };
    let settings = read_settings(keys, &codebooks, seed)?;
    Ok(Box::new(Factorizer {
        resonator: Resonator::new(codebooks, settings)?,
        reader,
        hardware,
        engine: OnceCell::new(),
    }))
}

/// Where a design's codebooks come from.
pub(super) enum Source<'a> {
    Files(Value<'a>),
    Sizes(Dim, Value<'a>),
}

pub(super) fn source(keys: Keys<'_>) -> Result<Source<'_>> {
    match (keys.get("codebooks"), keys.get("sizes")) {
        (Some(files), None) => Ok(Source::Files(files)),
        (None, Some(sizes)) => {
            let dim = keys.dim()?.ok_or_else(|| keys.missing("dim", SOURCES))?;
            Ok(Source::Sizes(dim, sizes))
        }
        (None, None) => Err(keys.missing("codebooks", SOURCES)),
        (Some(_), Some(sizes)) => {
            let error = Error::input("a design has `codebooks` or `sizes`, not both");
            Err(sizes.blame(error.help(SOURCES), "the files have their own sizes"))
        }
    }
}

/// The columns that the answers of every resonator begin with.
pub(super) fn columns(factors: usize) -> Vec<String> {
    let verdict = ["solved", "sweeps"].map(String::from).into_iter();
    verdict
        .chain((0..factors).map(|f| format!("factor_{f}")))
        .collect()
}

/// A file for each factor's codebook.
pub(super) fn codebook_files(contents: impl Iterator<Item = Vec<u8>>) -> Files {
    let mut files = Files::new();
    for (factor, content) in contents.enumerate() {
        files.add(format!("factor_{factor}.npy"), content);
    }
    files
}

fn stored_codebooks(files: Value<'_>, reader: &mut VectorReader) -> Result<Vec<ItemMemory>> {
    let codebook = |file: Value<'_>| match file.vectors(reader)? {
        codebook if codebook.len() <= MAX_CODEWORDS => Ok(codebook),
        codebook => Err(file.must_be(
            format!("files of up to {MAX_CODEWORDS} codewords"),
            &format!("this has {}", codebook.len()),
        )),
    };
    files.list(FACTORS)?.into_iter().map(codebook).collect()
}

fn seeded_codebooks(dim: Dim, list: Value<'_>, seed: u64) -> Result<Vec<ItemMemory>> {
    let size = |size: Value<'_>| size.integer(1..=MAX_CODEWORDS);
    let sizes = list.list(FACTORS)?.into_iter().map(size);
    let sizes = sizes.collect::<Result<Vec<_>>>()?;
    let most = MAX_COMPONENTS / dim.get();
    if sizes.iter().sum::<usize>() > most {
        let allowed = format!("at most {most} codewords in all, at a dimension of {dim}");
        return Err(list.must_be(allowed, "too many"));
    }
    Ok(random_codebooks(dim, &sizes, seed)?)
}

fn read_settings(keys: Keys<'_>, codebooks: &[ItemMemory], seed: u64) -> Result<Settings> {
    let derived = Settings::derive(codebooks)?;
    let number = |key, range, derived| keys.integer(key, range).map(|n| n.unwrap_or(derived));
    let winners = keys.integer("winners", 1..=Settings::MAX_WINNERS)?;
    let dim = codebooks[0].dim().get() as u32;
    let accept = Distance::new(number("accept", 0..=dim, derived.accept.get())?);
    if accept > derived.accept {
        console::note(format_args!(
            "with `accept = {accept}`, noise may be called solved; these codebooks call for {} or less",
            derived.accept
        ));
    }
    Ok(Settings {
        winners: winners.unwrap_or(derived.winners),
        echo: number("echo", 0..=63, derived.echo)?,
        dead: number("dead", 0..=63, derived.dead)?,
        restart: number("restart", 1..=u32::MAX, derived.restart)?,
        max_sweeps: number("max_sweeps", 1..=u32::MAX, derived.max_sweeps)?,
        accept,
        seed,
    })
}

impl Factorizer {
    fn resonator_engine(&self) -> Result<&ResonatorEngine, kenyon_rtl::Error> {
        let make = || ResonatorEngine::new(self.resonator.clone(), &self.hardware);
        self.engine.get_or_init(make).as_ref().map_err(Clone::clone)
    }
}

impl Design for Factorizer {
    fn describe(&self) -> String {
        let codebooks = self.resonator.codebooks().iter();
        let sizes: Vec<_> = codebooks.map(|book| book.len().to_string()).collect();
        let (sizes, dim) = (sizes.join(" x "), self.resonator.dim());
        format!("resonator: {sizes} codewords of {dim} bits")
    }

    fn columns(&self) -> Vec<String> {
        columns(self.resonator.codebooks().len())
    }

    fn read_queries(&self, path: &Path, _: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        Ok(Box::new(Products {
            design: self,
            vectors: self.reader.clone().read(path)?.into_iter().enumerate(),
        }))
    }

    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error> {
        Ok(self.resonator_engine()?)
    }

    fn unit(&self) -> &'static str {
        "factorizations"
    }

    fn codebooks(&self) -> Option<Files> {
        Some(codebook_files(
            self.resonator.codebooks().iter().map(npy::signs_to_bytes),
        ))
    }
}

struct Products<'a> {
    design: &'a Factorizer,
    vectors: Backlog<Hypervector>,
}

impl Queries for Products<'_> {
    fn remaining(&self) -> Option<usize> {
        Some(self.vectors.len())
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let (rows, vectors): (Vec<_>, Vec<_>) = self.vectors.by_ref().take(most).unzip();
        let found = match hardware {
            None => self.design.resonator.factorize_batch(&vectors)?,
            Some(hardware) => {
                let engine = self.design.resonator_engine()?;
                let replies = hardware(&engine.requests(&vectors)?)?;
                let found = replies.iter().map(|reply| engine.factorization(reply));
                found.collect::<Result<_, _>>()?
            }
        };
        for (row, found) in rows.into_iter().zip(found) {
            write(row, found, answers)?;
        }
        Ok(vectors.len())
    }
}

fn write(row: usize, found: Factorization, answers: &mut Answers) -> Result<()> {
    let verdict = [Cell::Truth(found.solved), Cell::Number(found.sweeps.into())];
    let factors = found.factors.into_iter().map(Cell::from);
    answers.push(row, verdict.into_iter().chain(factors))
}

fn starter() -> Result<Files> {
    let codebooks = random_codebooks(Dim::new(256)?, &[16, 8, 24], 1)?;
    let mut generator = Generator::new(2);
    let noisy = |n| product(&codebooks, &[n, 7 - n, 2 * n]).with_flips(12, &mut generator);
    let queries: Vec<_> = (0..8).map(noisy).collect();

    let settings = Settings::derive(&codebooks)?;
    let design = format!(
        include_str!("starters/resonator.toml"),
        winners = settings.winners,
        echo = settings.echo,
        dead = settings.dead,
        restart = settings.restart,
        max_sweeps = settings.max_sweeps,
        accept = settings.accept,
        seed = settings.seed,
    );
    let mut files = Files::new();
    files.add(FILE_NAME, design);
    for (name, codebook) in ["shape.npy", "colour.npy", "place.npy"]
        .iter()
        .zip(&codebooks)
    {
        files.add(*name, npy::signs_to_bytes(codebook));
    }
    files.add(KIND.starter_queries, npy::signs_to_bytes(&queries));
    Ok(files)
}
