//! Similarity search on MNIST with short tags (Dasgupta, Stevens and Navlakha, 2017).

use kenyon_golden::fly::{FlyHash, HashSettings, LearnedCells, Tag, TagIndex};
use kenyon_golden::{Dim, Generator, ItemMemory, Selection};
use rayon::prelude::*;

use super::data::{self, MNIST, PIXELS, Table};
use super::float;
use super::statistics::{centred, mean, square_distance};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub const EXPERIMENT: Experiment = Experiment {
    name: "flyhash",
    about: "Nearest neighbours on MNIST from tags of 4 cells, beside LSH (Science 2017)",
    data: &[MNIST],
    run,
};

/// Every tenth item is a query.
const QUERY_STEP: usize = 10;
const NEIGHBOURS: usize = 200;
const FAN_IN: usize = PIXELS / 10;
/// The hash length of the published figures, and those of the picture.
const LENGTH: usize = 4;
const LENGTHS: [usize; 4] = [2, 4, 8, 16];
const SEEDS: u64 = 10;
const LEARNED_SEEDS: u64 = 3;

/// A method's mean average precision for a hash length and a seed.
type Method = fn(&Search, usize, u64) -> Result<f64>;

fn run(context: &Context<'_>) -> Result<Findings> {
    let images = data::read(&context.data.join(MNIST), None, 0..PIXELS, 2 * NEIGHBOURS)?;
    let search = Search::new(&images);
    let trials = |method: Method, seeds| -> Result<Vec<f64>> {
        (0..seeds)
            .map(|seed| method(&search, LENGTH, seed))
            .collect()
    };
    let (fly, learned) = (
        trials(Search::fly, SEEDS)?,
        trials(Search::learned, LEARNED_SEEDS)?,
    );
    let (float, lsh) = (
        mean(&trials(Search::float, SEEDS)?),
        mean(&trials(Search::lsh, SEEDS)?),
    );
    let replication = Target::Near {
        value: 36.5,
        tolerance: 2.0,
    };
    let dense = trials(Search::dense, SEEDS)?;
    let figures = vec![
        Figure::mean("mAP (%), k = 4, m = 10d", &fly, replication)
            .published(36.5)
            .rerun(float),
        Figure::mean("the same, beside LSH", &fly, Target::AtLeast(lsh))
            .published(15.9)
            .rerun(lsh),
        Figure::mean(
            "DenseFly, m = 20k, beside LSH",
            &dense,
            Target::AtLeast(lsh),
        )
        .rerun(lsh),
        Figure::mean("learned cells, m = 20k", &learned, Target::AtLeast(44.8)).published(44.8),
    ];

    let title = "Finding the 200 nearest of 10,000 digits";
    let mut chart = Chart::new(title, "hash length k", "mean average precision (%)");
    for (label, method) in [
        ("fly hash, m = 10d", Search::fly as Method),
        ("LSH, k projections", Search::lsh),
        ("DenseFly, 20k bits", Search::dense),
        ("learned cells, m = 20k", Search::learned),
    ] {
        let point = |length: usize| Ok([length as f64, method(&search, length, 0)?]);
        chart = chart.line(
            label,
            LENGTHS.into_iter().map(point).collect::<Result<Vec<_>>>()?,
        );
    }
    let pictures = vec![chart.finish("precision")?];
    Ok(Findings { figures, pictures })
}

struct Search {
    pixels: Vec<Vec<u8>>,
    centred: Table,
    /// Each query's true neighbours, in rising order of index.
    truth: Vec<Vec<usize>>,
}

impl Search {
    fn new(images: &Table) -> Self {
        let centred: Table = images.iter().map(|image| centred(image)).collect();
        let mut truth = rankings(images.len(), |query| nearest(&centred, query));
        truth.iter_mut().for_each(|items| items.sort_unstable());
        Self {
            pixels: data::bytes(images),
            centred,
            truth,
        }
    }

    fn settings(cells: usize, length: usize, seed: u64) -> HashSettings {
        HashSettings {
            seed,
            ..HashSettings::new(PIXELS, cells, FAN_IN, length)
        }
    }

    fn fly(&self, length: usize, seed: u64) -> Result<f64> {
        let hash = FlyHash::new(Self::settings(10 * PIXELS, length, seed))?;
        Ok(self.by_tags(&hash.tag_batch(&self.pixels)?))
    }

    fn float(&self, length: usize, seed: u64) -> Result<f64> {
        let settings = Self::settings(10 * PIXELS, length, seed);
        Ok(self.by_tags(&float::tags(&settings, &self.centred)))
    }

    fn learned(&self, length: usize, seed: u64) -> Result<f64> {
        let cells = LearnedCells::train(&self.pixels, 20 * length, length, seed)?;
        let tags = self.pixels.par_iter().map(|image| cells.tag(image));
        Ok(self.by_tags(&tags.collect::<Result<Vec<_>, _>>()?))
    }

    fn dense(&self, length: usize, seed: u64) -> Result<f64> {
        let hash = FlyHash::new(Self::settings(20 * length, length, seed))?;
        let codes = self.pixels.iter().map(|image| hash.dense(image));
        let codes = codes.collect::<Result<Vec<_>, _>>()?;
        let queries = Vec::from_iter(codes.iter().step_by(QUERY_STEP).cloned());
        let memory = ItemMemory::from_items(Dim::new(20 * length)?, codes)?;
        let found = memory.search_batch(&queries, Selection::top(NEIGHBOURS + 1))?;
        Ok(self.precision(|query| {
            found[query / QUERY_STEP]
                .iter()
                .map(|hit| hit.item)
                .collect()
        }))
    }

    fn lsh(&self, length: usize, seed: u64) -> Result<f64> {
        let hashes = float::projections(&self.centred, length, &mut Generator::new(seed));
        Ok(self.precision(|query| nearest(&hashes, query)))
    }

    fn by_tags(&self, tags: &[Tag]) -> f64 {
        let index = TagIndex::from_iter(tags);
        self.precision(|query| {
            let found = index.search(&tags[query], NEIGHBOURS + 1);
            found.iter().map(|hit| hit.item).collect()
        })
    }

    /// The precision at each true neighbour that is found, averaged over those, then over queries.
    fn precision(&self, rank: impl Fn(usize) -> Vec<usize> + Sync) -> f64 {
        let average = |(found, truth): (Vec<usize>, &Vec<usize>)| {
            let places = (1..)
                .zip(found)
                .filter(|(_, item)| truth.binary_search(item).is_ok());
            let precision =
                |(hits, (place, _)): (u32, (u32, _))| f64::from(hits) / f64::from(place);
            let precisions = Vec::from_iter((1..).zip(places).map(precision));
            100.0 * precisions.iter().sum::<f64>() / precisions.len().max(1) as f64
        };
        let found = rankings(self.pixels.len(), rank).into_iter();
        mean(&Vec::from_iter(found.zip(&self.truth).map(average)))
    }
}

/// For each query, the first items that `rank` gives other than the query itself.
fn rankings(items: usize, rank: impl Fn(usize) -> Vec<usize> + Sync) -> Vec<Vec<usize>> {
    let others = |query| {
        let found = rank(query).into_iter().filter(|&item| item != query);
        found.take(NEIGHBOURS).collect()
    };
    (0..items)
        .into_par_iter()
        .step_by(QUERY_STEP)
        .map(others)
        .collect()
}

/// The rows nearest to `query`, nearest first.
fn nearest(table: &Table, query: usize) -> Vec<usize> {
    // The bits of distances, which are never negative, sort as the distances do.
    let distance = |row: &Vec<f64>| square_distance(row, &table[query]).to_bits();
    let mut ranked = Vec::from_iter(table.iter().map(distance).zip(0..));
    let (best, ..) = ranked.select_nth_unstable(NEIGHBOURS + 1);
    best.sort_unstable();
    best.iter().map(|&(_, item)| item).collect()
}
