//! How the overlap of two tags follows the overlap of their binary inputs.

use kenyon_golden::Generator;
use kenyon_golden::fly::{FlyHash, HashSettings, Tag};

use super::statistics::{mean, permutation};
use super::{data, float};
use crate::Result;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};

pub const EXPERIMENT: Experiment = Experiment {
    name: "overlap",
    about: "The overlap of two tags, beside the talk's formula k (<x,x'>/b)^c",
    data: &[],
    run,
};

const INPUTS: usize = 256;
/// b, the ones in an input.
const ONES: usize = 64;
const WINNERS: usize = 64;
const FAN_INS: [usize; 3] = [2, 3, 4];
/// The points of a curve share 0, 1/8, and so on up to all of their ones.
const EIGHTHS: usize = 8;
const SEEDS: u64 = 8;
const INPUTS_A_SEED: usize = 12;
/// The formula takes the winners to be exactly the cells whose inputs are all ones, and draws
/// those inputs with replacement.
const TOLERANCE: f64 = 0.05;

fn run(_: &Context<'_>) -> Result<Findings> {
    let mut figures = Vec::new();
    let mut chart = Chart::new(
        "Tags overlap as a power of their inputs' overlap",
        "share of ones that two inputs have in common",
        "share of winners that their tags have in common",
    );
    for fan_in in FAN_INS {
        let formula = |share: f64| share.powi(fan_in as i32);
        let [ours, rerun] = measure(fan_in)?;
        for eighths in [4, 6] {
            let share = eighths as f64 / EIGHTHS as f64;
            let label = format!("tag overlap / k, c = {fan_in}, input overlap {share}");
            let (value, tolerance) = (formula(share), TOLERANCE);
            let figure = Figure::mean(label, &ours[eighths], Target::Near { value, tolerance });
            figures.push(figure.published(value).rerun(mean(&rerun[eighths])));
        }
        let curve = (0..=50).map(|step| f64::from(step) / 50.0);
        let point = |eighths: usize| [eighths as f64 / EIGHTHS as f64, mean(&ours[eighths])];
        chart = chart
            .line(
                format!("formula, c = {fan_in}"),
                curve.map(|share| [share, formula(share)]),
            )
            .dots(format!("measured, c = {fan_in}"), (0..=EIGHTHS).map(point));
    }
    let pictures = vec![chart.finish("overlap")?];
    Ok(Findings { figures, pictures })
}

/// For our hash and the published one, the tag overlaps at each input overlap.
fn measure(fan_in: usize) -> Result<[Vec<Vec<f64>>; 2]> {
    // So many cells that k of them are expected to see nothing but ones.
    let all_ones: f64 = (0..fan_in)
        .map(|drawn| (ONES - drawn) as f64 / (INPUTS - drawn) as f64)
        .product();
    let cells = (WINNERS as f64 / all_ones).round() as usize;
    let mut overlaps = [vec![Vec::new(); EIGHTHS + 1], vec![Vec::new(); EIGHTHS + 1]];
    for seed in 0..SEEDS {
        let mut generator = Generator::stream(seed, 1);
        let inputs = Vec::from_iter((0..INPUTS_A_SEED).flat_map(|_| relatives(&mut generator)));
        let settings = HashSettings {
            seed,
            ..HashSettings::new(INPUTS, cells, fan_in, WINNERS)
        };
        let tags = [
            FlyHash::new(settings)?.tag_batch(&inputs)?,
            float::tags(&settings, &data::reals(&inputs)),
        ];
        for (overlaps, tags) in overlaps.iter_mut().zip(tags) {
            for family in tags.chunks(EIGHTHS + 1) {
                let share = |tag: &Tag| tag.overlap(&family[EIGHTHS]) as f64 / WINNERS as f64;
                (overlaps.iter_mut().zip(family)).for_each(|(list, tag)| list.push(share(tag)));
            }
        }
    }
    Ok(overlaps)
}

/// Random inputs that have more and more ones in common with the last of them.
fn relatives(generator: &mut Generator) -> Vec<Vec<u8>> {
    let order = permutation(INPUTS, generator);
    let relative = |eighths| {
        let mut input = vec![0; INPUTS];
        let ones = &order[ONES * eighths / EIGHTHS..][..ONES];
        ones.iter().for_each(|&place| input[place] = 1);
        input
    };
    (0..=EIGHTHS).map(relative).collect()
}
