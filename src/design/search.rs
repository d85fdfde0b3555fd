//! Search designs: the nearest stored items by Hamming distance.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

use kenyon_golden::{Dim, Distance, Generator, Hypervector, ItemMemory, Match, Selection};
use kenyon_rtl::{Engine, Hardware, Request, SearchEngine};

use super::{Ask, Backlog, Design, EngineKind, FILE_NAME, Filling, InputOptions, Keys, Queries};
use crate::answers::Answers;
use crate::console::counted;
use crate::npy::{self, MAX_VECTORS, VectorReader};
use crate::output::Files;
use crate::{Error, Result};

pub const KIND: EngineKind = EngineKind {
    name: "search",
    keys: &["items", "packed", "dim", "capacity", "top", "threshold"],
    hardware_keys: &["word_bits", "lanes", "queries", "stream_bits", "prefix"],
    memory_depends_on: "`capacity` or the rows of `items`, the dimension, \
                        and `word_bits` and `lanes` under [hardware]",
    logic_depends_on: "`top`, and `word_bits`, `lanes` and `queries` under [hardware]",
    read,
    starter,
    starter_queries: "queries.npy",
};

struct Search {
    items: ItemMemory,
    capacity: usize,
    selection: Selection,
    reader: VectorReader,
    hardware: Hardware,
    engine: OnceCell<Result<SearchEngine, kenyon_rtl::Error>>,
}

fn read(keys: Keys<'_>, hardware: Hardware) -> Result<Box<dyn Design>> {
    const SOURCES: &str = "give `items = \"FILE.npy\"`, or `dim` and `capacity` for an engine \
                           that is filled at run time";
    let top = keys.integer("top", 1..=MAX_VECTORS)?;
    let dim = keys.dim()?;
    let mut reader = VectorReader::new(dim, keys.flag("packed")?);
    let items = match (keys.get("items"), dim, keys.get("capacity")) {
        (Some(file), _, _) => file.vectors(&mut reader)?,
        (None, Some(dim), Some(_)) => ItemMemory::new(dim),
        (None, Some(_), None) => return Err(keys.missing("capacity", SOURCES)),
        (None, None, Some(_)) => return Err(keys.missing("dim", SOURCES)),
        (None, None, None) => return Err(keys.missing("items", SOURCES)),
    };
    let capacity = keys.integer("capacity", items.len().max(1)..=MAX_VECTORS)?;
    let threshold = keys.integer("threshold", 0..=items.dim().get() as u32)?;
    Ok(Box::new(Search {
        capacity: capacity.unwrap_or(items.len()),
        selection: Selection {
            top: top.or(threshold.is_none().then_some(1)),
            threshold: threshold.map(Distance::new),
        },
        items,
        reader,
        hardware,
        engine: OnceCell::new(),
    }))
}

impl Search {
    fn search_engine(&self) -> Result<&SearchEngine, kenyon_rtl::Error> {
        let make = || {
            let items = self.items.clone();
            SearchEngine::new(items, self.capacity, self.selection, &self.hardware)
        };
        self.engine.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    /// The stored items followed by those of `path`.
    fn filled(&self, path: &Path, reader: &mut VectorReader) -> Result<ItemMemory> {
        let written = reader.read(path)?;
        let (file, room) = (path.display(), self.capacity - self.items.len());
        if !(1..=room).contains(&written.len()) {
            let held = counted(written.len(), "item", "items");
            return Err(Error::input(format!("{file} holds {held}")).help(format!(
                "the design's `capacity` leaves room for 1 to {room}"
            )));
        }
        let items = self.items.iter().cloned().chain(written);
        Ok(ItemMemory::from_items(self.items.dim(), items)?)
    }
}

impl Design for Search {
    fn describe(&self) -> String {
        let (stored, dim) = (self.items.len(), self.items.dim());
        let room = counted(self.capacity, "item", "items");
        let mut parts = vec![format!("search: {room} of {dim} bits")];
        if stored < self.capacity {
            parts.push(format!("{} written at run time", self.capacity - stored));
        }
        parts.extend(self.selection.top.map(|top| format!("top {top}")));
        parts.extend(
            self.selection
                .threshold
                .map(|most| format!("within {most}")),
        );
        parts.join(", ")
    }

    fn columns(&self) -> Vec<String> {
        ["rank", "item", "distance"].map(String::from).into()
    }

    fn read_queries(&self, path: &Path, options: &InputOptions) -> Result<Box<dyn Queries + '_>> {
        let mut reader = self.reader.clone();
        let items = match &options.items {
            Some(items) => Cow::Owned(self.filled(items, &mut reader)?),
            None => Cow::Borrowed(&self.items),
        };
        Ok(Box::new(SearchQueries {
            design: self,
            items,
            vectors: reader.read(path)?.into_iter().enumerate(),
        }))
    }

    fn engine(&self) -> Result<&dyn Engine, kenyon_rtl::Error> {
        Ok(self.search_engine()?)
    }

    fn unit(&self) -> &'static str {
        "queries"
    }

    fn bits_compared(&self) -> Option<u64> {
        Some((self.capacity * self.items.dim().get()) as u64)
    }

    fn filling(&self) -> Filling {
        match self.items.len() {
            0 => Filling::Needed,
            stored if stored < self.capacity => Filling::Optional,
            _ => Filling::Never,
        }
    }
}

struct SearchQueries<'a> {
    design: &'a Search,
    /// The design's own items, then those that are written at run time.
    items: Cow<'a, ItemMemory>,
    vectors: Backlog<Hypervector>,
}

impl Queries for SearchQueries<'_> {
    fn remaining(&self) -> Option<usize> {
        Some(self.vectors.len())
    }

    fn load(&self) -> Result<Vec<Request>> {
        let written = self.items.iter().skip(self.design.items.len());
        Ok(self.design.search_engine()?.write_requests(written)?)
    }

    fn answer(
        &mut self,
        most: usize,
        hardware: Option<&mut Ask>,
        answers: &mut Answers,
    ) -> Result<usize> {
        let (rows, vectors): (Vec<_>, Vec<_>) = self.vectors.by_ref().take(most).unzip();
        let lists = match hardware {
            None => self.items.search_batch(&vectors, self.design.selection)?,
            Some(hardware) => ask(self.design.search_engine()?, &vectors, hardware)?,
        };
        for (row, matches) in rows.into_iter().zip(lists) {
            for (rank, found) in matches.into_iter().enumerate() {
                let distance = found.distance.get() as usize;
                answers.push(row, [rank, found.item, distance].map(Into::into))?;
            }
        }
        Ok(vectors.len())
    }
}

fn ask(
    engine: &SearchEngine,
    vectors: &[Hypervector],
    hardware: &mut Ask,
) -> Result<Vec<Vec<Match>>> {
    let mut lists = Vec::new();
    for reply in hardware(&engine.query_requests(vectors)?)? {
        lists.extend(engine.matches(&reply)?);
    }
    match lists.len() == vectors.len() {
        true => Ok(lists),
        false => Err(kenyon_rtl::Error::MalformedReply.into()),
    }
}

fn starter() -> Result<Files> {
    let mut generator = Generator::new(1);
    let items = ItemMemory::random(Dim::new(256)?, 100, &mut generator);
    let noisy = |item: &Hypervector| item.with_flips(25, &mut generator);
    let queries: Vec<_> = items.iter().step_by(10).map(noisy).collect();
    let mut files = Files::new();
    files.add(FILE_NAME, include_str!("starters/search.toml"));
    files.add("items.npy", npy::signs_to_bytes(&items));
    files.add(KIND.starter_queries, npy::signs_to_bytes(&queries));
    Ok(files)
}
