//! What a resonator's control is made from, and the replies and cycles that follow from it.

use std::ops::Range;

use kenyon_golden::{Distance, Factorization, Generator, Settings};

use super::picker;
use crate::blocks::RankingShape;
use crate::protocol::Field;
use crate::{Datapath, Error, Fingerprint, Outcome, Timing};

/// Cycles from the projector's `done` until a scan can start without missing the new estimate.
pub(super) const TO_ADVANCE: usize = 2;

/// Seeded products stop after about this many cycles.
const PRODUCT_BUDGET: u64 = 2_000_000;
/// Inputs that may run to the sweep limit get this many cycles between them.
const HOPELESS_BUDGET: u64 = 4_000_000;
const PRODUCTS: Range<usize> = 4..48;
/// The most products that are tried for being quick.
const TRIALS: u64 = 32;

/// The sizes, rule and latencies of one resonator.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub path: Datapath,
    pub sizes: Vec<usize>,
    /// With no more winners than the largest codebook has codewords.
    pub settings: Settings,
    pub patience: usize,
    /// The first factor that a restart picks a codeword for.
    pub first_seeded: usize,
    /// The width of the distance from a vector to a codeword.
    pub distance_bits: usize,
    /// Cycles from naming a row's last word to the row's distances.
    pub to_distances: usize,
    /// Cycles from the projector's `start` to its `done`.
    pub to_done: usize,
    /// Cycles that a sweep waits, after its last factor, to learn how far off its candidate is.
    pub to_verdict: usize,
}

/// `settings` without the winners that no codebook of these `sizes` could supply.
pub(super) fn within(sizes: &[usize], settings: &Settings) -> Settings {
    Settings {
        winners: settings.winners.min(largest(sizes)),
        ..*settings
    }
}

/// What a reply holds, with this many `factors`.
pub(super) fn reply(factors: usize) -> [Field; 4] {
    [
        Field::word(
            "solved",
            "1, or 0 if the factors are only the best that were seen",
        ),
        Field::word("sweeps", "how many it took"),
        Field::word("distance", "from the input to the product of the factors"),
        Field::run("factors", factors, "a codeword of each codebook"),
    ]
}

fn largest(sizes: &[usize]) -> usize {
    sizes.iter().copied().fold(1, usize::max)
}

/// Starts the hash of a resonator of this kind.
pub(super) fn fingerprint(kind: &str, dim: usize, settings: &Settings) -> Fingerprint {
    let rule = [
        settings.echo,
        settings.dead,
        settings.restart,
        settings.max_sweeps,
        settings.accept.get(),
    ];
    Fingerprint::new(kind)
        .numbers([dim as u64, settings.winners as u64, settings.seed])
        .numbers(rule.map(u64::from))
}

impl Plan {
    pub fn factors(&self) -> usize {
        self.sizes.len()
    }

    pub fn largest_size(&self) -> usize {
        largest(&self.sizes)
    }

    /// The rows of memory that each codebook takes.
    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        self.sizes.iter().map(|&size| self.path.rows(size))
    }

    pub fn shape(&self) -> RankingShape {
        RankingShape {
            lanes: self.path.lanes,
            rows: self.path.rows(self.largest_size()),
            distance_bits: self.distance_bits,
        }
    }

    pub fn sweep_cycles(&self) -> u64 {
        let after_scan = self.to_distances + self.shape().latency() + self.to_done + TO_ADVANCE;
        let updates = self
            .rows()
            .map(|rows| rows * self.path.folds() + after_scan);
        (updates.sum::<usize>() + self.to_verdict) as u64
    }

    pub fn timing(&self, sweeps: u32) -> Timing {
        let restart =
            (self.factors() - self.first_seeded) * (picker::LATENCY + self.to_done + TO_ADVANCE);
        let restarts = sweeps.div_ceil(self.settings.restart);
        Timing {
            work: 1
                + u64::from(restarts) * restart as u64
                + u64::from(sweeps) * self.sweep_cycles(),
            latency: 1,
            recovery: None,
        }
    }

    pub fn longest_request(&self) -> u64 {
        let timing = self.timing(self.settings.max_sweeps);
        timing.work + timing.latency
    }

    /// The top module's header, for codewords of this `kind`.
    pub fn about(&self, kind: &str, hash: u64) -> String {
        let sizes: Vec<_> = self.sizes.iter().map(usize::to_string).collect();
        format!(
            "Resonator: factorizes a product of {} codewords of {} {kind}.\n\n\
             Requests arrive on s_axis and replies leave on m_axis. A sweep takes {} cycles, and a\n\
             problem at most {} sweeps. The reply is: status, solved, sweeps, distance, each factor.\n\
             Design hash: {hash:016x}",
            sizes.join(" x "),
            self.path.dim.get(),
            self.sweep_cycles(),
            self.settings.max_sweeps,
        )
    }

    /// The reply that gives `answer`.
    pub fn outcome(&self, answer: &Factorization) -> Outcome {
        let summary = [answer.solved.into(), answer.sweeps, answer.distance.get()];
        let factors = answer.factors.iter().map(|&index| index as u32);
        Outcome {
            body: summary.into_iter().chain(factors).collect(),
            timing: self.timing(answer.sweeps),
        }
    }

    /// The answer in the body of a reply.
    pub fn factorization(&self, body: &[u32]) -> Result<Factorization, Error> {
        let exist = |factors: &[u32]| {
            factors.len() == self.factors()
                && factors
                    .iter()
                    .zip(&self.sizes)
                    .all(|(&index, &size)| (index as usize) < size)
        };
        match *body {
            [solved @ 0..=1, sweeps, distance, ref factors @ ..] if exist(factors) => {
                Ok(Factorization {
                    solved: solved == 1,
                    sweeps,
                    distance: Distance::new(distance),
                    factors: factors.iter().map(|&index| index as usize).collect(),
                })
            }
            _ => Err(Error::MalformedReply),
        }
    }

    /// As many problems as a simulation has time for. `problem` makes one, and counts its sweeps.
    pub fn affordable<T>(&self, mut problem: impl FnMut(usize) -> (T, u32)) -> Vec<T> {
        let (mut problems, mut cycles) = (Vec::new(), 0);
        while problems.len() < PRODUCTS.start
            || (problems.len() < PRODUCTS.end && cycles < PRODUCT_BUDGET)
        {
            let (input, sweeps) = problem(problems.len());
            cycles += self.timing(sweeps).work;
            problems.push(input);
        }
        problems
    }

    /// The rule, but giving up after about `cycles`, or as soon as an answer is possible.
    pub fn hurried(&self, cycles: u64) -> Settings {
        let sweeps = (cycles / self.sweep_cycles()).max(self.patience as u64 + 3);
        Settings {
            max_sweeps: sweeps.min(self.settings.max_sweeps.into()) as u32,
            ..self.settings
        }
    }

    /// The factors of products that may be solved in `cycles`. Every second one is lucky: past its
    /// first factor, it has the codewords that a run starts from.
    pub fn trials(&self, generator: &mut Generator, cycles: u64) -> Vec<Vec<usize>> {
        let picks = self.settings.first_picks(&self.sizes[self.first_seeded..]);
        let trial = |index: u64| {
            let mut factors = Vec::from_iter(self.sizes.iter().map(|&size| generator.below(size)));
            if index.is_multiple_of(2) {
                factors[1..].copy_from_slice(&picks[1 - self.first_seeded..]);
            }
            factors
        };
        let quickest = self.timing(self.patience as u32 + 1).work;
        (0..(TRIALS * cycles / quickest).clamp(1, TRIALS))
            .map(trial)
            .collect()
    }

    /// How many runs to the sweep limit a simulation has time for.
    pub fn affordable_failures(&self) -> usize {
        (HOPELESS_BUDGET / self.longest_request()) as usize
    }

    /// The first codeword of each codebook, and the last.
    pub fn ends(&self) -> [Vec<usize>; 2] {
        [
            vec![0; self.factors()],
            self.sizes.iter().map(|size| size - 1).collect(),
        ]
    }
}

/// Where each of `lengths` starts when they lie end to end.
pub(super) fn starts(lengths: impl IntoIterator<Item = usize>) -> impl Iterator<Item = usize> {
    lengths.into_iter().scan(0, |next, length| {
        Some(std::mem::replace(next, *next + length))
    })
}
