//! The novelty filter's sense of distance and of time (Dasgupta, Sheehan, Stevens and Navlakha, 2018).

use kenyon_golden::Generator;
use kenyon_golden::fly::{FlyHash, HashSettings, Rate, ReadOut, ReadOutSettings, Receptors, Tag};
use rayon::prelude::*;

use super::data::{self, ODOURS, SIFT, Table};
use super::float;
use super::statistics::{centred, correlation, dot, mean, permutation, square_distance};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Picture, Target};

pub const EXPERIMENT: Experiment = Experiment {
    name: "novelty",
    about: "Novelty against distance and time, beside a locality-sensitive Bloom filter (PNAS 2018)",
    data: &[ODOURS, SIFT],
    run,
};

const FOLDS: usize = 10;
const CELLS_AN_ITEM: usize = 30;
/// The tag of the published rule, and the hash functions of the Bloom filter.
const PUBLISHED_WINNERS: usize = 40;
/// The Bloom filter gets the best of these: the projections in a hash function, and a bucket's
/// width over the mean distance to the nearest item.
const BLOOM_SHAPES: [(usize, f64); 6] = [
    (1, 0.125),
    (1, 0.25),
    (2, 1.0),
    (4, 1.0),
    (8, 1.5),
    (8, 3.0),
];

struct DataSet {
    name: &'static str,
    picture: &'static str,
    table: Table,
    /// What our hash is given for each row.
    samples: Vec<Vec<u8>>,
    fan_in: usize,
    winners: usize,
    keep: f64,
    seeds: u64,
    /// The fly's figure and the Bloom filter's.
    published: [f64; 2],
}

fn run(context: &Context<'_>) -> Result<Findings> {
    let odours = data::with_equal_means(data::without_negatives(data::odours(context.data)?));
    let sift = data::with_equal_means(data::read(&context.data.join(SIFT), None, 0..128, 100)?);
    let receptors = Receptors::new(3)?;
    let sets = [
        DataSet {
            name: "odours",
            picture: "odours",
            samples: data::bytes(&odours)
                .iter()
                .map(|odour| receptors.respond(odour))
                .collect(),
            table: odours,
            fan_in: 24,
            winners: 120,
            keep: 0.75,
            seeds: 20,
            published: [0.657, 0.537],
        },
        DataSet {
            name: "SIFT",
            picture: "sift",
            samples: data::bytes(&standardized(sift.clone())),
            table: sift,
            fan_in: 32,
            winners: 100,
            keep: 0.0,
            seeds: 1,
            published: [0.535, 0.345],
        },
    ];
    let mut findings = Findings::default();
    for set in sets {
        set.measure(&mut findings)?;
    }
    let (figures, picture) = recovery()?;
    findings.figures.extend(figures);
    findings.pictures.push(picture);
    Ok(findings)
}

/// Each column with mean 0 and deviation 1, and rare extremes cut off.
fn standardized(mut table: Table) -> Table {
    for index in 0..table[0].len() {
        let column = centred(&data::column(&table, index));
        let deviation = (dot(&column, &column) / column.len() as f64).sqrt();
        for (row, value) in table.iter_mut().zip(column) {
            row[index] = (value / deviation.max(f64::MIN_POSITIVE)).clamp(-4.0, 6.0);
        }
    }
    table
}

/// Items to store, and others to ask about, each with its distance to the nearest stored one.
struct Fold {
    stored: Vec<usize>,
    asked: Vec<usize>,
    distances: Vec<f64>,
}

impl Fold {
    fn all(table: &Table, generator: &mut Generator) -> Vec<Self> {
        let places = permutation(table.len(), generator);
        let fold = |fold| {
            let (asked, stored): (Vec<_>, Vec<_>) =
                (0..table.len()).partition(|&item| places[item] % FOLDS == fold);
            let distance = |&item: &usize| {
                let squares = stored
                    .iter()
                    .map(|&other| square_distance(&table[item], &table[other]));
                squares.fold(f64::INFINITY, f64::min).sqrt()
            };
            let distances = asked.par_iter().map(distance).collect();
            Self {
                stored,
                asked,
                distances,
            }
        };
        (0..FOLDS).map(fold).collect()
    }

    /// The correlation that a filter reaches in which a stored item zeroes its cells.
    fn by_zeroing(&self, tags: &[Tag], cells: usize) -> f64 {
        let mut weights = vec![1.0; cells];
        for &item in &self.stored {
            float::update(&mut weights, &tags[item], |_| 0.0);
        }
        let novelties = self
            .asked
            .iter()
            .map(|&item| float::score(&weights, &tags[item]));
        correlation(&Vec::from_iter(novelties), &self.distances)
    }

    fn novelties(&self, tags: &[Tag], mut filter: ReadOut) -> Result<Vec<f64>> {
        for &item in &self.stored {
            filter.learn(&tags[item], 0)?;
        }
        self.asked
            .iter()
            .map(|&item| novelty(&filter, &tags[item]))
            .collect()
    }
}

fn novelty(filter: &ReadOut, tag: &Tag) -> Result<f64> {
    Ok(filter.value(filter.scores(tag)?[0]))
}

impl DataSet {
    fn measure(&self, findings: &mut Findings) -> Result<()> {
        let (cells, inputs) = (CELLS_AN_ITEM * self.table.len(), self.table[0].len());
        let (mut ours, mut rerun, mut points) = (Vec::new(), Vec::new(), Vec::new());
        let mut bloom = BLOOM_SHAPES.map(|_| Vec::new());
        for seed in 0..self.seeds {
            let mut generator = Generator::stream(seed, 1);
            let folds = Fold::all(&self.table, &mut generator);
            let settings = |inputs, fan_in, winners| HashSettings {
                seed,
                ..HashSettings::new(inputs, cells, fan_in, winners)
            };
            let hash = FlyHash::new(settings(self.samples[0].len(), self.fan_in, self.winners))?;
            let tags = hash.tag_batch(&self.samples)?;
            let rule = ReadOutSettings::novelty(Rate::new(self.keep)?, 0);
            for fold in &folds {
                let novelties = fold.novelties(&tags, ReadOut::new(rule, hash.settings())?)?;
                ours.push(correlation(&novelties, &fold.distances));
                points.extend(fold.distances.iter().zip(novelties).map(|(&x, y)| [x, y]));
            }

            let tags = float::tags(
                &settings(inputs, (inputs / 10).max(6), PUBLISHED_WINNERS),
                &self.table,
            );
            rerun.extend(folds.iter().map(|fold| fold.by_zeroing(&tags, cells)));
            for (found, (projections, width)) in bloom.iter_mut().zip(BLOOM_SHAPES) {
                let width = width * mean(&folds[0].distances);
                let tags = bloom_tags(&self.table, projections, width, cells, &mut generator);
                found.extend(folds.iter().map(|fold| fold.by_zeroing(&tags, cells)));
            }
        }
        let bloom = bloom.iter().map(|found| mean(found)).fold(0.0, f64::max);
        let (name, [published, published_bloom]) = (self.name, self.published);
        findings.figures.extend([
            Figure::mean(
                format!("correlation with distance, {name}"),
                &ours,
                Target::AtLeast(published),
            )
            .published(published)
            .rerun(mean(&rerun)),
            Figure::mean(
                "the same, beside the Bloom filter",
                &ours,
                Target::AtLeast(bloom),
            )
            .published(published_bloom)
            .rerun(bloom),
        ]);
        points.truncate(self.table.len().min(1000));
        let title = format!("Novelty grows with distance: {name}");
        let chart = Chart::new(title, "distance to the nearest stored item", "novelty");
        findings.pictures.push(
            chart
                .dots("an item that was not stored", points)
                .finish(self.picture)?,
        );
        Ok(())
    }
}

/// A locality-sensitive Bloom filter's bits: each hash function cuts some projections into buckets.
fn bloom_tags(
    table: &Table,
    projections: usize,
    width: f64,
    bits: usize,
    generator: &mut Generator,
) -> Vec<Tag> {
    let projected = float::projections(table, PUBLISHED_WINNERS * projections, generator);
    let offsets = Vec::from_iter(projected[0].iter().map(|_| generator.uniform()));
    let bit = |(function, (values, offsets)): (u64, (&[f64], &[f64]))| {
        let buckets = values
            .iter()
            .zip(offsets)
            .map(|(value, offset)| (value / width + offset).floor());
        let key = buckets.fold(function, |key, bucket| {
            Generator::stream(key, bucket.to_bits()).next_u64()
        });
        Generator::new(key).below(bits) as u32
    };
    let tag = |row: &Vec<f64>| {
        (0..)
            .zip(row.chunks(projections).zip(offsets.chunks(projections)))
            .map(bit)
            .collect()
    };
    projected.iter().map(tag).collect()
}

/// An odour is met once, and grows novel again while others pass.
fn recovery() -> Result<(Vec<Figure>, Picture)> {
    const EPSILON: f64 = 0.005;
    const TRIALS: usize = 20;
    const STEPS: usize = 300;
    let settings = HashSettings::new(50, 10_000, 6, 10);
    let odours = data::synthetic_odours(TRIALS * (STEPS + 1), &mut Generator::new(1));
    let tags = FlyHash::new(settings)?.tag_batch(&data::bytes(&odours))?;
    let rule = ReadOutSettings::novelty(Rate::ZERO, (EPSILON * f64::from(u16::MAX)).round() as u16);
    let (mut ours, mut rerun) = (vec![Vec::new(); STEPS + 1], vec![Vec::new(); STEPS + 1]);
    let float_tags = float::tags(&settings, &odours);
    for (tags, float_tags) in tags.chunks(STEPS + 1).zip(float_tags.chunks(STEPS + 1)) {
        let (mut filter, mut weights) = (ReadOut::new(rule, &settings)?, vec![1.0; settings.cells]);
        for step in 0..=STEPS {
            filter.learn(&tags[step], 0)?;
            ours[step].push(novelty(&filter, &tags[0])?);
            weights
                .iter_mut()
                .for_each(|weight| *weight = f64::min(*weight + EPSILON, 1.0));
            float::update(&mut weights, &float_tags[step], |_| 0.0);
            rerun[step].push(float::score(&weights, &float_tags[0]));
        }
    }
    let figure = |steps: usize| {
        let (value, tolerance) = (mean(&rerun[steps]), 0.1);
        let label = format!("novelty of a known odour, {steps} odours later");
        Figure::mean(label, &ours[steps], Target::Near { value, tolerance }).rerun(value)
    };
    let curve = |novelties: &Table| {
        Vec::from_iter((0..=STEPS).map(|step| [step as f64, mean(&novelties[step])]))
    };
    let chart = Chart::new(
        "A known odour becomes novel again",
        "other odours since",
        "novelty",
    )
    .line("16-bit weights", curve(&ours))
    .line("floating point", curve(&rerun));
    Ok((
        [0, 100, STEPS].map(figure).into(),
        chart.finish("recovery")?,
    ))
}
