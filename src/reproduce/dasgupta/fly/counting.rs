//! How often an odour has been met (Dasgupta, Hattori and Navlakha, 2022).

use kenyon_golden::Generator;
use kenyon_golden::fly::{FlyHash, HashSettings, ReadOut, ReadOutSettings, Summary, Tag};

use super::data::{self, ODOURS, Table};
use super::float;
use super::statistics::{centred, correlation, dot, mean, permutation};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub const EXPERIMENT: Experiment = Experiment {
    name: "counting",
    about: "Counts of clean and noisy odours, and \"1-2-3-many\" (Nature Communications 2022)",
    data: &[ODOURS],
    run,
};

const CELLS: usize = 10_000;
const WINNERS: usize = 10;
/// A third of the way up: above the cells that noise brings in, below those that others share.
const RANK: usize = 3;
const ZIPF: f64 = 0.55;
const NOISE: f64 = 0.15;
const MOST_CORRELATED: f64 = 0.8;
/// What "1-2-3-many" keeps of a weight.
const KEEP: f64 = 0.44;

fn run(context: &Context<'_>) -> Result<Findings> {
    let odours = data::with_equal_means(data::without_negatives(data::odours(context.data)?));
    let synthetic = |seed| {
        Trial::new(
            &data::synthetic_odours(1000, &mut Generator::stream(seed, 2)),
            seed,
        )
    };
    let synthetic = (0..5).map(synthetic).collect::<Result<Vec<_>>>()?;
    let odours = (0..20)
        .map(|seed| Trial::new(&odours, seed))
        .collect::<Result<Vec<_>>>()?;

    let mut figures = Vec::new();
    for (name, trials, published) in [
        ("synthetic", &synthetic, [0.935, 0.880]),
        ("odours", &odours, [0.836, 0.821]),
    ] {
        for (noisy, queries) in ["clean", "noisy"].into_iter().enumerate() {
            let correlations = |counts: fn(&Trial) -> &[Vec<f64>; 2]| {
                Vec::from_iter(
                    trials
                        .iter()
                        .map(|trial| correlation(&counts(trial)[noisy], &trial.truth)),
                )
            };
            let label = format!("correlation with the true count, {name}, {queries}");
            let target = Target::AtLeast(published[noisy]);
            let figure = Figure::mean(label, &correlations(|trial| &trial.ours), target);
            figures.push(
                figure
                    .published(published[noisy])
                    .rerun(mean(&correlations(|trial| &trial.rerun))),
            );
        }
    }
    for met in 0..4 {
        let responses = |of: fn(&Trial) -> &Vec<f64>| {
            let all = synthetic
                .iter()
                .flat_map(|trial| of(trial).iter().zip(&trial.truth));
            Vec::from_iter(
                all.filter(|&(_, &count)| count == f64::from(met))
                    .map(|(&response, _)| response),
            )
        };
        let (value, tolerance) = (
            mean(&responses(|trial| &trial.float_responses)),
            0.05 * KEEP.powi(met),
        );
        let label = format!("\"1-2-3-many\": response to an odour with a count of {met}");
        let figure = Figure::mean(
            label,
            &responses(|trial| &trial.responses),
            Target::Near { value, tolerance },
        );
        figures.push(figure.rerun(value));
    }

    let trial = &synthetic[0];
    let points = |counts: &[f64], aside: f64| {
        Vec::from_iter(
            trial
                .truth
                .iter()
                .zip(counts)
                .map(|(truth, &count)| [truth + aside, count]),
        )
    };
    let most = trial.truth.iter().copied().fold(0.0, f64::max);
    let chart = Chart::new("Counts of 1,000 noisy odours", "true count", "estimate")
        .dots(
            "fourth lowest weight, in integers",
            points(&trial.ours[1], -0.15),
        )
        .dots("mean weight, as published", points(&trial.rerun[1], 0.15))
        .line("exact", [[0.0; 2], [most; 2]]);
    let pictures = vec![chart.finish("counts")?];
    Ok(Findings { figures, pictures })
}

/// One stream, and what is then said of each item.
struct Trial {
    truth: Vec<f64>,
    /// The counts of the items as they were, and with noise.
    ours: [Vec<f64>; 2],
    rerun: [Vec<f64>; 2],
    /// The responses of "1-2-3-many" to the items as they were.
    responses: Vec<f64>,
    float_responses: Vec<f64>,
}

impl Trial {
    fn new(all: &Table, seed: u64) -> Result<Self> {
        let mut generator = Generator::stream(seed, 1);
        let mut items = thinned(all, &mut generator);
        let (count, stream) = (items.len(), zipf(items.len(), &mut generator));
        let mut noisy = items.clone();
        for rate in noisy.iter_mut().flatten() {
            *rate *= 1.0 + NOISE * (2.0 * generator.uniform() - 1.0);
        }
        items.extend(noisy);

        let settings = HashSettings {
            seed,
            ..HashSettings::new(all[0].len(), CELLS, 6, WINNERS)
        };
        let tags = FlyHash::new(settings)?.tag_batch(&data::bytes(&items))?;
        let in_integers = |rule| -> Result<Vec<f64>> {
            let mut sketch = ReadOut::new(rule, &settings)?;
            for &item in &stream {
                sketch.learn(&tags[item], 0)?;
            }
            tags.iter()
                .map(|tag| Ok(sketch.value(sketch.scores(tag)?[0])))
                .collect()
        };
        let float_tags = float::tags(&settings, &items);
        let in_floats = |blank: f64, change: fn(f64) -> f64| {
            let mut weights = vec![blank; CELLS];
            stream
                .iter()
                .for_each(|&item| float::update(&mut weights, &float_tags[item], change));
            Vec::from_iter(
                float_tags
                    .iter()
                    .map(|tag: &Tag| float::score(&weights, tag)),
            )
        };
        let halves = |all: Vec<f64>| [all[..count].to_vec(), all[count..].to_vec()];
        let mut truth = vec![0.0; count];
        stream.iter().for_each(|&item| truth[item] += 1.0);
        let [responses, _] = halves(in_integers(ReadOutSettings::one_two_three_many())?);
        let [float_responses, _] = halves(in_floats(1.0, |weight| KEEP * weight));
        Ok(Self {
            truth,
            ours: halves(in_integers(ReadOutSettings::count(Summary::Rank(RANK)))?),
            rerun: halves(in_floats(0.0, |weight| weight + 1.0)),
            responses,
            float_responses,
        })
    }
}

/// The items in a random order, less each that is too like an earlier one.
fn thinned(all: &Table, generator: &mut Generator) -> Table {
    let (mut kept, mut directions) = (Table::new(), Table::new());
    for item in permutation(all.len(), generator) {
        let mut direction = centred(&all[item]);
        let length = dot(&direction, &direction).sqrt();
        direction.iter_mut().for_each(|part| *part /= length);
        if directions
            .iter()
            .all(|other| dot(other, &direction) < MOST_CORRELATED)
        {
            kept.push(all[item].clone());
            directions.push(direction);
        }
    }
    kept
}

/// As many draws as there are items.
fn zipf(items: usize, generator: &mut Generator) -> Vec<usize> {
    let (mut bounds, mut total) = (Vec::new(), 0.0);
    for rank in 1..=items {
        total += (rank as f64).powf(-ZIPF);
        bounds.push(total);
    }
    let draws = (0..items).map(|_| generator.uniform() * total);
    draws
        .map(|draw| bounds.partition_point(|&bound| bound < draw))
        .collect()
}
