//! What the search engine must reply.

use kenyon_golden::{Hypervector, ItemMemory};

use super::module::timing;
use super::{QUERY, SearchEngine, WRITE};
use crate::protocol::{END, Refusal};
use crate::{Model, Outcome, Request};

const CHECKED: &str = "the port checked the vector's length";

pub(super) struct SearchModel<'e> {
    engine: &'e SearchEngine,
    items: ItemMemory,
}

impl<'e> SearchModel<'e> {
    pub fn new(engine: &'e SearchEngine) -> Self {
        let items = engine.preloaded.clone();
        Self { engine, items }
    }

    fn list(&self, query: &Hypervector) -> Vec<u32> {
        let (selection, item_bits) = (self.engine.selection, self.engine.item_bits());
        let mut matches = self.items.search(query, selection).expect(CHECKED);
        if selection.top.is_none() {
            matches.sort_by_key(|found| found.item);
        }
        let words = matches
            .iter()
            .map(|found| found.distance.get() << item_bits | found.item as u32);
        words.chain([END]).collect()
    }

    fn write(&mut self, index: usize, item: Hypervector) -> Result<(), Refusal> {
        if !(self.engine.preloaded.len()..self.engine.capacity).contains(&index)
            || index > self.items.len()
        {
            return Err(Refusal::BadArgument);
        }
        if index == self.items.len() {
            self.items.push(item).expect(CHECKED);
        } else {
            self.items.set(index, item).expect(CHECKED);
        }
        Ok(())
    }
}

impl Model for SearchModel<'_> {
    fn answer(&mut self, request: &Request) -> Result<Outcome, Refusal> {
        let engine = self.engine;
        let mut vectors = request.hypervectors(engine.path.dim);
        match request.code {
            QUERY => {
                let body = vectors.flat_map(|query| self.list(&query));
                let rows = engine.path.rows(self.items.len()).max(1);
                return Ok(Outcome {
                    body: body.collect(),
                    timing: timing(engine, rows, false),
                });
            }
            WRITE => self.write(request.argument as usize, vectors.next().expect(CHECKED))?,
            _ => self.reset(),
        }
        Ok(Outcome {
            body: vec![END],
            timing: timing(engine, 1, request.code == WRITE),
        })
    }

    fn reset(&mut self) {
        self.items = self.engine.preloaded.clone();
    }
}
