//! Training, on made-up problems whose best answers are known.

use kenyon_golden::classifier::{
    Choice, Classifier, Encoder, Encoding, Family, FeatureWeights, Input, Learning, LevelCode,
    Method, Options, Projection, Stage, train,
};
use kenyon_golden::{Dim, Error, Generator};

struct Problem {
    samples: Vec<Vec<u8>>,
    labels: Vec<usize>,
}

impl Problem {
    /// Uniform samples of `features` bytes, labelled by `rule`.
    fn new(rows: usize, features: usize, seed: u64, rule: fn(&[u8]) -> usize) -> Self {
        let mut generator = Generator::new(seed);
        let mut sample = |_| (0..features).map(|_| generator.below(256) as u8).collect();
        let samples: Vec<Vec<u8>> = (0..rows).map(&mut sample).collect();
        let labels = samples.iter().map(|sample| rule(sample)).collect();
        Self { samples, labels }
    }

    fn train(&self, options: &Options) -> Classifier {
        let classes = self.labels.iter().max().unwrap() + 1;
        let trained = train(&self.samples, &self.labels, classes, options, |_| ());
        trained.unwrap().classifier
    }

    fn accuracy(&self, classifier: &Classifier) -> f64 {
        let answers = classifier.classify_batch(&self.samples).unwrap();
        let pairs = answers.iter().zip(&self.labels);
        let right = pairs.filter(|(answer, label)| answer.unwrap().label == **label);
        right.count() as f64 / self.labels.len() as f64
    }

    fn weights(&self, options: &Options) -> Option<FeatureWeights> {
        FeatureWeights::learn(&self.samples, &self.labels, 2, options).unwrap()
    }

    fn weighted(mut self, weights: &FeatureWeights) -> Self {
        self.samples
            .iter_mut()
            .for_each(|sample| weights.apply(sample));
        self
    }
}

fn options(dim: usize) -> Options {
    Options::new(Dim::new(dim).unwrap())
}

/// No line parts these two classes, and neither feature alone says anything.
fn quadrants(sample: &[u8]) -> usize {
    usize::from((sample[0] > 127) != (sample[1] > 127))
}

/// Classes of very different sizes, whose means are a poor guide to their borders.
fn uneven_bands(sample: &[u8]) -> usize {
    [30, 200].partition_point(|&edge| edge < sample[0])
}

#[test]
fn one_pass_makes_each_class_the_majority_of_its_samples() {
    let problem = Problem::new(301, 5, 1, uneven_bands);
    let classifier = problem.train(&Options {
        method: Method::Bundle,
        class_bits: Some(1),
        encoder: Choice::Exactly(Encoding::Projection(Projection::sign(5, 128))),
        ..options(100)
    });
    let mut votes = [[0i32; 100]; 3];
    for (sample, &label) in problem.samples.iter().zip(&problem.labels) {
        let vector = classifier.encoder().encode(sample).unwrap();
        for (vote, bit) in votes[label].iter_mut().zip(vector.bits()) {
            *vote += if bit { 1 } else { -1 };
        }
    }
    for (&vote, &counter) in votes
        .as_flattened()
        .iter()
        .zip(&classifier.classes().counters)
    {
        assert!(vote == 0 || counter == u8::from(vote > 0));
    }
}

#[test]
fn retraining_beats_one_pass_at_every_width() {
    let [problem, test] = [1, 2].map(|seed| Problem::new(1000, 4, seed, uneven_bands));
    for bits in 1..=4 {
        let accuracy = |method| {
            let classifier = problem.train(&Options {
                method,
                class_bits: Some(bits),
                encoder: Choice::Family(Family::Record(LevelCode::Thermometer)),
                ..options(300)
            });
            assert_eq!(classifier.classes().bits, bits);
            test.accuracy(&classifier)
        };
        let all = [Method::Bundle, Method::Perceptron, Method::Softmax].map(accuracy);
        let [bundle, perceptron, softmax] = all;
        assert!(
            perceptron.min(softmax) > bundle + 0.05 && softmax > 0.9,
            "{bits} bits: {all:?}"
        );
    }
}

#[test]
fn training_for_one_bit_beats_cutting_a_wide_model() {
    let rule = |sample: &[u8]| (0..8).max_by_key(|&at| sample[at]).unwrap();
    let [problem, test] = [1, 2].map(|seed| Problem::new(3000, 8, seed, rule));
    let with_bits = |bits| {
        problem.train(&Options {
            class_bits: Some(bits),
            encoder: Choice::Exactly(Encoding::Projection(Projection {
                taps: 48,
                ..Projection::sign(8, 128)
            })),
            ..options(256)
        })
    };
    let (narrow, wide) = (with_bits(1), with_bits(4));
    let mut cut = wide.classes().clone();
    cut.bits = 1;
    (cut.counters.iter_mut().chain(&mut cut.blank)).for_each(|level| *level >>= 3);
    let cut = Classifier::new(wide.encoder().clone(), cut).unwrap();
    let [narrow, cut] = [narrow, cut].map(|classifier| test.accuracy(&classifier));
    assert!(narrow > cut, "{narrow} against {cut}");
}

#[test]
fn the_search_finds_an_encoder_for_what_no_line_parts() {
    let [problem, test] = [1, 2].map(|seed| Problem::new(600, 2, seed, quadrants));
    let mut reports = Vec::new();
    let options = Options {
        max_class_bits: 2,
        ..options(256)
    };
    let trained = train(&problem.samples, &problem.labels, 2, &options, |at| {
        reports.push(at)
    });
    let trained = trained.unwrap();
    assert!(test.accuracy(&trained.classifier) > 0.94);
    assert!(trained.validation_accuracy > Some(0.9));
    assert!(trained.classifier.classes().bits <= 2);
    assert!(reports.iter().all(|at| at.done <= at.total));
    let last = reports.last().unwrap();
    assert_eq!((last.stage, last.done), (Stage::Fitting, last.total));
}

#[test]
fn weights_find_the_two_features_that_matter_among_twenty() {
    let [problem, test] = [1, 2].map(|seed| Problem::new(1000, 20, seed, quadrants));
    let options = Options {
        encoder: Choice::Family(Family::Periodic),
        ..options(256)
    };
    let plain = test.accuracy(&problem.train(&options));
    let weights = problem.weights(&options).unwrap();
    let (useful, noise) = weights.0.split_at(2);
    assert!(
        useful.iter().min().unwrap() / 2 > *noise.iter().max().unwrap(),
        "{weights:?}"
    );
    let weighted = problem.weighted(&weights).train(&options);
    let weighted = test.weighted(&weights).accuracy(&weighted);
    assert!(plain < 0.8 && weighted > 0.9, "{plain} and {weighted}");
}

#[test]
fn features_that_matter_alike_get_no_weights() {
    assert_eq!(
        Problem::new(400, 2, 1, quadrants).weights(&options(256)),
        None
    );
}

#[test]
fn the_same_seed_gives_the_same_model_on_any_number_of_threads() {
    let problem = Problem::new(400, 8, 1, quadrants);
    let on = |threads, seed| {
        let options = Options {
            seed,
            ..options(130)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap()
            .install(|| (problem.weights(&options), problem.train(&options)))
    };
    let alone = on(1, 7);
    assert!(alone.0.is_some());
    assert!(alone == on(2, 7) && alone == on(5, 7));
    assert!(alone.1.classes() != on(1, 8).1.classes());
}

#[test]
fn texts_with_the_same_letters_are_told_apart_by_their_order() {
    let text = |words: [&str; 3], count, seed| {
        let mut generator = Generator::new(seed);
        String::from_iter((0..count).map(|_| words[generator.below(3)]))
    };
    let languages = [["abc ", "de ", "fg "], ["cba ", "ed ", "gf "]];
    let options = Options {
        input: Input::Text { max_length: 100 },
        ..options(256)
    };
    // One long text a class, far past what the encoder takes.
    let books = languages.map(|words| text(words, 1000, 1));
    let classifier = train(&books, &[0, 1], 2, &options, |_| ())
        .unwrap()
        .classifier;
    for (label, words) in languages.into_iter().enumerate() {
        for seed in 2..20 {
            let answer = classifier.classify(text(words, 10, seed).as_bytes());
            assert_eq!(answer.unwrap().unwrap().label, label);
        }
    }
    assert!(classifier.classify(b"a").unwrap().is_some());
}

#[test]
fn a_class_without_samples_is_never_the_answer() {
    let problem = Problem::new(100, 2, 1, |sample| 2 * usize::from(sample[0] > 127));
    let classifier = problem.train(&options(64));
    assert_eq!(classifier.classes().ages, [15, 0, 15]);
    let answers = classifier.classify_batch(&problem.samples).unwrap();
    assert!(answers.iter().all(|answer| answer.unwrap().label != 1));
}

#[test]
fn the_least_data_trains() {
    let trained = train(&[[0, 9], [255, 200]], &[0, 1], 2, &options(64), |_| ()).unwrap();
    assert_eq!(trained.validation_accuracy, None);
    assert_eq!(
        trained
            .classifier
            .classify(&[255, 200])
            .unwrap()
            .unwrap()
            .label,
        1
    );

    let constant = Problem {
        samples: vec![vec![7]; 40],
        labels: [0, 1].repeat(20),
    };
    assert_eq!(constant.weights(&options(1)), None);
    assert_eq!(constant.accuracy(&constant.train(&options(1))), 0.5);
}

#[test]
fn a_batch_teaches_what_its_samples_do_one_by_one_or_nothing() {
    let Problem { samples, labels } = Problem::new(100, 3, 1, uneven_bands);
    let dim = Dim::new(200).unwrap();
    let encoder = Encoder::new(dim, 1, Encoding::Projection(Projection::sign(3, 128)));
    let empty = Classifier::untrained(encoder.unwrap(), 3, 4).unwrap();
    let mut singly = empty.with_learning(3, Learning::new(dim, 4)).unwrap();
    let mut together = singly.clone();
    assert!(together.learn_batch(&samples[..2], &[0, 3]).is_err());

    let lesson = |(sample, &label): (&Vec<u8>, _)| singly.learn(sample, label).unwrap();
    let lessons: Vec<_> = samples.iter().zip(&labels).map(lesson).collect();
    assert_eq!(together.learn_batch(&samples, &labels).unwrap(), lessons);
    assert!(together == singly && lessons.iter().any(|lesson| lesson.rounds > 0));
}

#[test]
fn wrong_arguments_are_refused() {
    let refusal = |samples: &[&[u8]], labels: &[usize], options: Options| {
        train(samples, labels, 2, &options, |_| ()).unwrap_err()
    };
    let usual = options(64);
    assert_eq!(refusal(&[], &[], usual), Error::NoSamples);
    let text = Options {
        input: Input::Text { max_length: 9 },
        encoder: Choice::Family(Family::Sign),
        ..usual
    };
    assert_eq!(refusal(&[b"a"], &[0], text), Error::TextNeedsNgrams);
    let wide = Options {
        class_bits: Some(5),
        ..usual
    };
    for (error, cause) in [
        (refusal(&[b"a", b"b"], &[0], usual), "number of labels"),
        (refusal(&[b"a", b"b"], &[0, 2], usual), "a label"),
        (
            refusal(&[b"a", b"bb"], &[0, 1], usual),
            "length of a sample",
        ),
        (refusal(&[b"a", b"b"], &[0, 1], wide), "class bits"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
