//! Twenty classes, one after another, without forgetting (Shen, Dasgupta and Navlakha, 2023).

use kenyon_golden::Generator;
use kenyon_golden::fly::{
    Answer, Competition, FlyHash, HashSettings, Perceptron, ReadOut, ReadOutSettings, Tag,
};

use super::data::{self, MNIST, MNIST_LABELS, PIXELS};
use super::float;
use super::statistics::permutation;
use crate::reproduce::{Chart, Context, Experiment, Figure, Findings, Target};
use crate::{Error, Result};

pub const EXPERIMENT: Experiment = Experiment {
    name: "continual",
    about: "20 classes in order from raw pixels, beside the perceptron (Neural Computation 2023)",
    data: &[MNIST, MNIST_LABELS],
    run,
};

const FASHION: &str = "t10k-images-idx3-ubyte.gz";
const CLASSES: usize = 20;
const HASH: HashSettings = HashSettings {
    competition: Competition::PerBlock,
    ..HashSettings::new(PIXELS, 36_864, 78, 96)
};
/// The connections move the accuracy by some tenths of a point, so it is a mean over seeds.
const SEEDS: u64 = 5;
const PUBLISHED_HASH: HashSettings = HashSettings::new(PIXELS, 3200, 10, 160);
/// The published rule gets the best of these.
const BETAS: [f64; 3] = [0.002, 0.01, 0.05];
/// The dimension of the talk's example.
const HADAMARD: usize = 64;

/// Images in the order of their files. Every fifth is held out.
struct Images {
    pixels: Vec<Vec<u8>>,
    classes: Vec<usize>,
}

/// After each class, the right answers and all answers for the held-out images of the classes so far.
type History = Vec<[usize; 2]>;

fn percent(&[right, all]: &[usize; 2]) -> f64 {
    100.0 * right as f64 / all as f64
}

fn run(context: &Context<'_>) -> Result<Findings> {
    let images = Images::read(context)?;
    let trials = (0..SEEDS).map(|seed| associative(&images, seed));
    let (histories, differing): (Vec<_>, Vec<_>) = trials.collect::<Result<_>>()?;
    let (_, perceptron) = images.in_order(
        Perceptron::new(PIXELS, CLASSES)?,
        |perceptron, row| Ok(_ = perceptron.learn(&images.pixels[row], images.classes[row])?),
        |perceptron, row| Ok(perceptron.classify(&images.pixels[row])?),
    )?;
    let rerun = published_rule(&images)?;

    let last = |history: &History| percent(&history[CLASSES - 1]);
    let (ours, plain) = (
        Vec::from_iter(histories.iter().map(last)),
        last(&perceptron),
    );
    let differing = differing.iter().sum::<usize>() as f64;
    let figures = vec![
        Figure::mean(
            "accuracy (%), 20 classes in order",
            &ours,
            Target::AtLeast(83.0),
        )
        .published(75.05)
        .rerun(last(&rerun)),
        Figure::mean(
            "the same, beside the plain perceptron",
            &ours,
            Target::AtLeast(plain),
        )
        .rerun(plain),
        Figure::new(
            "weights that differ in another class order",
            differing,
            Target::AtMost(0.0),
        ),
        hadamard()?,
    ];
    let curve = |history: &History| {
        Vec::from_iter(
            (1..)
                .zip(history)
                .map(|(seen, score)| [f64::from(seen), percent(score)]),
        )
    };
    let chart = Chart::new(
        "Ten digits, then ten garments",
        "classes learned",
        "accuracy on those classes (%)",
    )
    .line("4-bit weights, 36,864 cells", curve(&histories[0]))
    .line("plain perceptron", curve(&perceptron))
    .line("as published, 3,200 cells", curve(&rerun));
    let pictures = vec![chart.finish("forgetting")?];
    Ok(Findings { figures, pictures })
}

/// Our learner's history, and how many weights end up otherwise if the classes come in another order.
fn associative(images: &Images, seed: u64) -> Result<(History, usize)> {
    let tags = FlyHash::new(HashSettings { seed, ..HASH })?.tag_batch(&images.pixels)?;
    let blank = ReadOut::new(ReadOutSettings::associative(CLASSES), &HASH)?;
    let learn = |read_out: &mut ReadOut, row: usize| {
        Ok(read_out.learn(&tags[row], images.classes[row]).map(drop)?)
    };
    let (learned, history) = images.in_order(blank.clone(), learn, |read_out, row| {
        label(read_out, &tags[row])
    })?;

    let mut shuffled = blank;
    for class in permutation(CLASSES, &mut Generator::new(seed)) {
        images
            .training_rows(class)
            .try_for_each(|row| learn(&mut shuffled, row))?;
    }
    let weights = learned.weights().iter().zip(shuffled.weights());
    Ok((history, weights.filter(|(a, b)| a != b).count()))
}

fn label(read_out: &ReadOut, tag: &Tag) -> Result<usize> {
    let (scores, tag) = (read_out.scores(tag)?, Tag::default());
    Ok(Answer { tag, scores }.label())
}

impl Images {
    fn read(context: &Context<'_>) -> Result<Self> {
        let fashion = context.fashion_mnist().ok_or_else(|| {
            Error::input("`continual` needs `fashion-mnist` in the folder of data sets")
                .help("or install Debian's dataset-fashion-mnist")
        })?;
        let (mut pixels, mut classes) = (Vec::new(), Vec::new());
        for (path, first_class) in [(context.data.join(MNIST), 0), (fashion.join(FASHION), 10)] {
            for row in data::read(&path, None, 0..PIXELS + 1, 100)? {
                pixels.push(row[..PIXELS].iter().map(|&pixel| pixel as u8).collect());
                classes.push(first_class + row[PIXELS] as usize);
            }
        }
        Ok(Self { pixels, classes })
    }

    fn training_rows(&self, class: usize) -> impl Iterator<Item = usize> {
        (0..self.classes.len()).filter(move |&row| row % 5 != 4 && self.classes[row] == class)
    }

    /// Teaches `model` one class after another, each row once.
    fn in_order<M>(
        &self,
        mut model: M,
        learn: impl Fn(&mut M, usize) -> Result<()>,
        classify: impl Fn(&M, usize) -> Result<usize>,
    ) -> Result<(M, History)> {
        let mut history = History::new();
        for class in 0..CLASSES {
            self.training_rows(class)
                .try_for_each(|row| learn(&mut model, row))?;
            let [mut right, mut all] = [0, 0];
            for row in (4..self.classes.len())
                .step_by(5)
                .filter(|&row| self.classes[row] <= class)
            {
                right += usize::from(classify(&model, row)? == self.classes[row]);
                all += 1;
            }
            history.push([right, all]);
        }
        Ok((model, history))
    }
}

/// `w = min(w + beta * tag, 1)`, at the paper's sizes.
fn published_rule(images: &Images) -> Result<History> {
    let tags = float::tags(&PUBLISHED_HASH, &data::reals(&images.pixels));
    let mut histories = Vec::new();
    for beta in BETAS {
        let (_, history) = images.in_order(
            vec![vec![0.0; PUBLISHED_HASH.cells]; CLASSES],
            |weights, row| {
                let class = &mut weights[images.classes[row]];
                float::update(class, &tags[row], |weight| f64::min(weight + beta, 1.0));
                Ok(())
            },
            |weights, row| {
                let scores = weights
                    .iter()
                    .map(|class| float::score(class, &tags[row]))
                    .zip(0..);
                Ok(scores
                    .max_by(|a, b| a.0.total_cmp(&b.0))
                    .map_or(0, |(_, class)| class))
            },
        )?;
        histories.push(history);
    }
    let best = histories
        .into_iter()
        .max_by_key(|history| history[CLASSES - 1]);
    Ok(best.unwrap_or_default())
}

/// Each class is one row of a Hadamard matrix, and any two share half their ones.
fn hadamard() -> Result<Figure> {
    let classes = HADAMARD - 1;
    let row = |class: usize| {
        Vec::from_iter((0..HADAMARD).map(|at| ((class + 1) & at).count_ones() as u8 % 2))
    };
    let tag = |class| {
        Tag::from_iter(
            (0..)
                .zip(row(class))
                .filter_map(|(at, bit)| (bit == 1).then_some(at)),
        )
    };
    let cells = HashSettings::new(HADAMARD, HADAMARD, 1, HADAMARD / 2);
    let mut read_out = ReadOut::new(ReadOutSettings::associative(classes), &cells)?;
    let mut perceptron = Perceptron::new(HADAMARD, classes)?;
    for class in 0..classes {
        read_out.learn(&tag(class), class)?;
        while perceptron.learn(&row(class), class)? != class {}
    }
    let (mut ours, mut plain) = (0, 0);
    for class in 0..classes {
        ours += usize::from(label(&read_out, &tag(class))? == class);
        plain += usize::from(perceptron.classify(&row(class))? == class);
    }
    let label = format!("Hadamard classes remembered, of {classes}, beside the perceptron");
    Ok(Figure::new(label, ours as f64, Target::AtLeast(classes as f64)).rerun(plain as f64))
}
