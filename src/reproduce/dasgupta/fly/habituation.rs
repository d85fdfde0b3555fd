//! A faint odour on a strong background (Shen, Dasgupta and Navlakha, 2020).

use kenyon_golden::fly::{FlyHash, Habituation, HabituationSettings, HashSettings, Tag};

use super::data::{self, ODOURS, Table};
use super::float;
use super::statistics::quantile;
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub const EXPERIMENT: Experiment = Experiment {
    name: "habituation",
    about: "The tag of a faint odour, after habituating to its background (PNAS 2020)",
    data: &[ODOURS],
    run,
};

const HASH: HashSettings = HashSettings::new(24, 1000, 3, 50);
/// The background's share of a mixture.
const BACKGROUND: f64 = 0.8;
/// The exposures of the picture. The last is the paper's.
const EXPOSURES: [usize; 6] = [0, 10, 20, 30, 40, 50];

fn run(context: &Context<'_>) -> Result<Findings> {
    let from_zero = |odour: &Vec<f64>| odour.iter().map(|rate| rate - data::least(odour)).collect();
    let odours =
        data::with_equal_means(data::odours(context.data)?.iter().map(from_zero).collect());
    let (hash, mut ours, mut rerun) = (FlyHash::new(HASH)?, Vec::new(), Vec::new());
    let (pure, float_pure) = (
        hash.tag_batch(&data::bytes(&odours))?,
        float::tags(&HASH, &odours),
    );
    for exposures in EXPOSURES {
        let tags = hash.tag_batch(&in_fixed_point(&odours, exposures)?)?;
        ours.push(median_overlap(&tags, &pure));
        let tags = float::tags(&HASH, &in_floating_point(&odours, exposures));
        rerun.push(median_overlap(&tags, &float_pure));
    }
    let last = EXPOSURES.len() - 1;
    let before = Target::Near {
        value: 13.0,
        tolerance: 3.0,
    };
    let label = |when| format!("median overlap with the faint odour's tag (%), {when}");
    let figures = vec![
        Figure::new(label("before"), ours[0], before)
            .published(13.0)
            .rerun(rerun[0]),
        Figure::new(label("habituated"), ours[last], Target::AtLeast(95.0))
            .published(96.0)
            .rerun(rerun[last]),
    ];
    let curve = |overlaps: Vec<f64>| {
        EXPOSURES
            .into_iter()
            .zip(overlaps)
            .map(|(x, y)| [x as f64, y])
    };
    let title = "The tag of 0.8 A + 0.2 B becomes that of B";
    let chart = Chart::new(title, "exposures to A", "median Jaccard overlap (%)")
        .line("floating point", curve(rerun))
        .dots("fixed point", curve(ours));
    let pictures = vec![chart.finish("habituation")?];
    Ok(Findings { figures, pictures })
}

fn mixture(background: &[f64], faint: &[f64]) -> Vec<f64> {
    let mix = |(a, b)| BACKGROUND * a + (1.0 - BACKGROUND) * b;
    background.iter().zip(faint).map(mix).collect()
}

/// What gets through of each mixture, for each background in turn.
fn in_fixed_point(odours: &Table, exposures: usize) -> Result<Vec<Vec<u8>>> {
    let scale = f64::from(u16::MAX) / data::largest(odours);
    let reading = |odour: &[f64]| {
        Vec::from_iter(
            odour
                .iter()
                .flat_map(|rate| ((rate * scale).round() as u16).to_le_bytes()),
        )
    };
    // The output keeps a quarter of the readings' range, as the faint odour needs no more.
    let settings = HabituationSettings {
        reading_bytes: 2,
        shift: 6,
        ..HabituationSettings::default()
    };
    let mut filtered = Vec::new();
    for background in odours {
        let mut nose = Habituation::new(settings, HASH.inputs)?;
        for _ in 0..exposures {
            nose.adapt(&reading(background))?;
        }
        for faint in odours {
            filtered.push(nose.filter(&reading(&mixture(background, faint)))?);
        }
    }
    Ok(filtered)
}

fn in_floating_point(odours: &Table, exposures: usize) -> Table {
    let mut filtered = Table::new();
    for background in odours {
        let level = |&rate: &f64| {
            (0..exposures).fold(0.0, |level, _| {
                level + 0.05 * f64::max(rate - level, 0.0) - 0.01 * level
            })
        };
        let levels = Vec::from_iter(background.iter().map(level));
        filtered.extend(odours.iter().map(|faint| {
            let rates = mixture(background, faint).into_iter().zip(&levels);
            rates
                .map(|(rate, level)| f64::max(rate - level, 0.0))
                .collect()
        }));
    }
    filtered
}

/// Over all pairs of different odours.
fn median_overlap(mixtures: &[Tag], pure: &[Tag]) -> f64 {
    let count = pure.len();
    let pairs = (0..mixtures.len()).filter(|pair| pair / count != pair % count);
    let overlaps = pairs.map(|pair| 100.0 * mixtures[pair].jaccard(&pure[pair % count]));
    quantile(&Vec::from_iter(overlaps), 0.5)
}
