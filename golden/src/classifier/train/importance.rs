//! How much each feature says about the label, by Geurts, Ernst and Wehenkel's extremely randomised
//! trees. Unlike a statistic of one feature alone, trees also find features that matter only together.

use rayon::prelude::*;

use crate::Generator;

const TREES: usize = 48;

/// A node with fewer rows than this is a leaf: its splits would mostly fit noise.
const FEWEST_TO_SPLIT: usize = 16;

/// A sample and its label.
pub(super) type Example<'a> = (&'a [u8], usize);

/// For each feature, the Gini impurity that splits on it remove, summed over a forest.
pub(super) fn importances(examples: &[Example<'_>], classes: usize, seed: u64) -> Vec<f64> {
    let grow = |tree| Tree::new(classes, Generator::stream(seed, tree as u64)).grow(examples);
    let trees: Vec<Vec<f64>> = (0..TREES).into_par_iter().map(grow).collect();
    (0..examples[0].0.len())
        .map(|feature| trees.iter().map(|gains| gains[feature]).sum())
        .collect()
}

/// Whether a feature is above a threshold.
#[derive(Clone, Copy)]
struct Question {
    feature: usize,
    threshold: u8,
}

impl Question {
    fn side(self, sample: &[u8]) -> usize {
        usize::from(sample[self.feature] > self.threshold)
    }
}

struct Tree {
    generator: Generator,
    /// The rows of each class on each side of a question. All zero between questions.
    counts: Vec<[u32; 2]>,
}

impl Tree {
    fn new(classes: usize, generator: Generator) -> Self {
        let counts = vec![[0; 2]; classes];
        Self { generator, counts }
    }

    /// Splits each node by the best of a few random questions, and returns each feature's gains.
    fn grow(mut self, examples: &[Example<'_>]) -> Vec<f64> {
        let mut gains = vec![0.0; examples[0].0.len()];
        let mut nodes = vec![examples.to_vec()];
        while let Some(node) = nodes.pop() {
            if node.len() < FEWEST_TO_SPLIT || node.iter().all(|&(_, label)| label == node[0].1) {
                continue;
            }
            let mut best = Question {
                feature: 0,
                threshold: u8::MAX,
            };
            let unsplit = self.purity(&node, best);
            let mut purest = unsplit;
            for _ in 0..gains.len().isqrt() + 2 {
                let question = self.random_question(&node);
                let purity = self.purity(&node, question);
                if purity > purest {
                    (best, purest) = (question, purity);
                }
            }
            if purest > unsplit {
                gains[best.feature] += purest - unsplit;
                let (low, high) = node.iter().partition(|(sample, _)| best.side(sample) == 0);
                nodes.extend([low, high]);
            }
        }
        gains
    }

    /// A random feature, cut midway between two random rows.
    fn random_question(&mut self, node: &[Example<'_>]) -> Question {
        let feature = self.generator.below(node[0].0.len());
        let mut value = || node[self.generator.below(node.len())].0[feature];
        let threshold = value().midpoint(value());
        Question { feature, threshold }
    }

    /// The sum over both sides of the squared class counts over the side's size.
    fn purity(&mut self, node: &[Example<'_>], question: Question) -> f64 {
        for &(sample, label) in node {
            self.counts[label][question.side(sample)] += 1;
        }
        let (mut sizes, mut squares) = ([0u64; 2], [0u64; 2]);
        for &(_, label) in node {
            let counts = std::mem::take(&mut self.counts[label]).map(u64::from);
            for side in 0..2 {
                sizes[side] += counts[side];
                squares[side] += counts[side] * counts[side];
            }
        }
        let share = |side: usize| squares[side] as f64 / sizes[side].max(1) as f64;
        share(0) + share(1)
    }
}
