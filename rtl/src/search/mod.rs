//! The similarity engine: the nearest stored vectors by Hamming distance.

mod model;
mod module;
mod stimulus;

use kenyon_golden::{Distance, Generator, Hypervector, ItemMemory, Match, Selection};

use crate::blocks::RankingShape;
use crate::builder::index_bits;
use crate::protocol::{ARGUMENT_BITS, END, Message, Payload, Reply};
use crate::{
    Datapath, Engine, Error, Fingerprint, Hardware, Model, Module, Protocol, Request, Stimulus,
};

/// Finds the matches of each vector that it carries.
pub const QUERY: u8 = 1;
/// Stores its vector as the item that the argument names: the next one, or one written before.
pub const WRITE: u8 = 2;
/// Forgets every written item, as reset does.
pub const CLEAR: u8 = 3;

const MAX_QUERIES: usize = 64;
const MAX_RANKED: usize = 4096;

/// Compares queries with every stored item, one word of memory each cycle.
#[derive(Clone, Debug)]
pub struct SearchEngine {
    preloaded: ItemMemory,
    capacity: usize,
    selection: Selection,
    path: Datapath,
    queries: usize,
    prefix: String,
    protocol: Protocol,
}

impl SearchEngine {
    /// An engine that holds `preloaded`, which is read-only, and has room for `capacity` items
    /// in all. The rest can be written at run time.
    pub fn new(
        preloaded: ItemMemory,
        capacity: usize,
        selection: Selection,
        hardware: &Hardware,
    ) -> Result<Self, Error> {
        let dim = preloaded.dim();
        let allowed = preloaded.len().max(1)..=1 << (ARGUMENT_BITS - 1);
        let range = format!("from {} to {}", allowed.start(), allowed.end());
        Error::require(allowed.contains(&capacity), "capacity", range)?;
        let queries = hardware.queries.unwrap_or(1);
        Error::require(
            (1..=MAX_QUERIES).contains(&queries),
            "queries",
            format!("from 1 to {MAX_QUERIES}"),
        )?;
        let usual_word_bits = Datapath::free_word_bits(dim, capacity).min(512);
        let path = Datapath::new(dim, capacity, queries, usual_word_bits, hardware)?;
        match selection.top {
            Some(top) => {
                Error::require(top > 0, "top", "1 or more")?;
                let ranked = top.min(path.rows(capacity)) * path.lanes * queries;
                Error::limit("ranked entries (top x lanes x queries)", ranked, MAX_RANKED)?;
            }
            None => Error::require(path.lanes == 1, "lanes", "1 in a design without `top`")?,
        }

        let about = match selection.top {
            Some(_) => "Finds the matches of each vector, nearest first",
            None => "Finds the matches of each vector, in the order of the items",
        };
        let query =
            Message::new("query", QUERY, about).carrying(Payload::Vectors { most: queries });
        let reply = Reply::Matches {
            item_bits: index_bits(capacity),
            most: selection.top.map_or(capacity, |top| top.min(capacity)),
        };
        let mut messages = vec![Message { reply, ..query }];
        if capacity > preloaded.len() {
            messages.extend([
                Message::new(
                    "write",
                    WRITE,
                    "Stores the next item, or replaces a written one",
                )
                .with_argument("item", capacity - 1)
                .carrying(Payload::Vectors { most: 1 }),
                Message::new("clear", CLEAR, "Forgets every written item, as reset does"),
            ]);
        }
        let top = selection.top.map_or(u64::MAX, |top| top as u64);
        let threshold = selection
            .threshold
            .map_or(u64::MAX, |limit| limit.get().into());
        let hash = Fingerprint::new("search")
            .numbers([dim.get() as u64, capacity as u64, top, threshold])
            .vectors(preloaded.iter())
            .finish();
        let protocol = Protocol {
            stream_bits: path.stream_bits,
            vector_bits: dim.get(),
            messages,
            hash,
        };
        Ok(Self {
            preloaded,
            capacity,
            selection,
            path,
            queries,
            prefix: hardware.prefix()?,
            protocol,
        })
    }

    /// How vectors are cut up.
    pub fn datapath(&self) -> &Datapath {
        &self.path
    }

    /// Queries that share one pass over the items.
    pub fn queries_per_pass(&self) -> usize {
        self.queries
    }

    /// The most items that it holds.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Requests that search for each of `queries`, as many to a pass as the engine takes.
    pub fn query_requests(&self, queries: &[Hypervector]) -> Result<Vec<Request>, Error> {
        let batches = queries.chunks(self.queries);
        batches
            .map(|batch| Request::carrying(QUERY, batch, self.path.dim))
            .collect()
    }

    /// Requests that store `items` after the preloaded ones.
    pub fn write_requests<'a>(
        &self,
        items: impl IntoIterator<Item = &'a Hypervector>,
    ) -> Result<Vec<Request>, Error> {
        let numbered = items.into_iter().zip(self.preloaded.len()..);
        numbered
            .map(|(item, index)| self.write_request(index, item))
            .collect()
    }

    /// The request that stores `item` at `index`.
    pub fn write_request(&self, index: usize, item: &Hypervector) -> Result<Request, Error> {
        let request = Request::carrying(WRITE, std::slice::from_ref(item), self.path.dim)?;
        let argument = index.min((1 << ARGUMENT_BITS) - 1) as u32;
        Ok(Request {
            argument,
            ..request
        })
    }

    /// The matches of each query in the body of a reply, nearest first.
    pub fn matches(&self, body: &[u32]) -> Result<Vec<Vec<Match>>, Error> {
        let lists = body.strip_suffix(&[END]).ok_or(Error::MalformedReply)?;
        let item_bits = self.item_bits();
        let sorted = |words: &[u32]| {
            let mut words = words.to_vec();
            words.sort_unstable();
            let unpack = |word: u32| Match {
                item: (word & ((1 << item_bits) - 1)) as usize,
                distance: Distance::new(word >> item_bits),
            };
            words.into_iter().map(unpack).collect()
        };
        Ok(lists.split(|&word| word == END).map(sorted).collect())
    }

    /// The low bits of a match that hold its item. The distance lies above them.
    fn item_bits(&self) -> usize {
        index_bits(self.capacity)
    }

    fn writable(&self) -> bool {
        self.capacity > self.preloaded.len()
    }

    fn shape(&self) -> RankingShape {
        RankingShape {
            lanes: self.path.lanes,
            rows: self.path.rows(self.capacity),
            distance_bits: self.path.distance_bits(),
        }
    }
}

impl Engine for SearchEngine {
    fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    fn prefix(&self) -> &str {
        &self.prefix
    }

    fn module(&self) -> Module {
        module::search(self)
    }

    fn model(&self) -> Box<dyn Model + '_> {
        Box::new(model::SearchModel::new(self))
    }

    fn stimulus(&self, generator: &mut Generator) -> Stimulus {
        stimulus::stimulus(self, generator).expect("the vectors have the engine's dimension")
    }

    fn only_reads(&self, code: u8) -> bool {
        code == QUERY
    }

    fn handover(&self) -> Vec<Request> {
        let clear = self.protocol.message(CLEAR).map(|message| Request {
            code: message.code,
            ..Request::default()
        });
        clear.into_iter().collect()
    }

    fn longest_request(&self) -> u64 {
        let timing = module::timing(self, self.shape().rows, false);
        timing.work + timing.latency
    }
}
