//! The default rule: sparse, ternary and echo-cancelled.

use rayon::prelude::*;

use super::sweeps::{Network, Schedule};
use super::{Factorization, Settings, codebooks, product};
use crate::{Bundler, Dim, Distance, Error, Hypervector, ItemMemory};

/// A resonator network with Kenyon's rule, the one that the hardware runs.
#[derive(Clone, Debug)]
pub struct Resonator {
    codebooks: Vec<ItemMemory>,
    settings: Settings,
}

impl Resonator {
    /// A resonator over `codebooks`.
    ///
    /// # Errors
    /// Unless there are 2 to 6 codebooks of one dimension, each of 1 to 65,536 codewords, and every
    /// setting is in its range.
    pub fn new(codebooks: Vec<ItemMemory>, settings: Settings) -> Result<Self, Error> {
        settings.check(codebooks::check(&codebooks)?)?;
        Ok(Self {
            codebooks,
            settings,
        })
    }

    /// One codebook for each factor.
    pub fn codebooks(&self) -> &[ItemMemory] {
        &self.codebooks
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The dimension of the codewords.
    pub fn dim(&self) -> Dim {
        self.codebooks[0].dim()
    }

    /// Finds a codeword of each codebook whose product is near `input`.
    ///
    /// # Errors
    /// If `input` has another dimension.
    pub fn factorize(&self, input: &Hypervector) -> Result<Factorization, Error> {
        Error::check_dim(self.dim(), input.dim())?;
        let Settings {
            restart,
            max_sweeps,
            accept,
            ..
        } = self.settings;
        let factors = self.codebooks.len();
        let estimates = vec![(input.clone(), input.clone()); factors];
        let mut network = Sparse {
            resonator: self,
            input,
            estimates,
            state: self.settings.restart_state(),
        };
        Ok(Schedule {
            factors,
            restart,
            max_sweeps,
            accept,
        }
        .run(&mut network))
    }

    /// [`factorize`](Self::factorize) for each input, on all cores.
    ///
    /// # Errors
    /// If an input has another dimension.
    pub fn factorize_batch(&self, inputs: &[Hypervector]) -> Result<Vec<Factorization>, Error> {
        inputs
            .par_iter()
            .map(|input| self.factorize(input))
            .collect()
    }
}

struct Sparse<'a> {
    resonator: &'a Resonator,
    input: &'a Hypervector,
    /// Sign and mask.
    estimates: Vec<(Hypervector, Hypervector)>,
    state: u32,
}

impl Network for Sparse<'_> {
    fn restart(&mut self) {
        for (estimate, codebook) in self
            .estimates
            .iter_mut()
            .zip(&self.resonator.codebooks)
            .skip(1)
        {
            self.state ^= self.state << 13;
            self.state ^= self.state >> 17;
            self.state ^= self.state << 5;
            let index = ((self.state >> 16) as usize * codebook.len()) >> 16;
            *estimate = (codebook[index].clone(), !Hypervector::zeros(codebook.dim()));
        }
    }

    fn update(&mut self, factor: usize) -> usize {
        let (dim, settings) = (self.input.dim(), &self.resonator.settings);
        let codebook = &self.resonator.codebooks[factor];
        let (mut sign, mut mask) = (self.input.clone(), !Hypervector::zeros(dim));
        for (_, other) in self
            .estimates
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != factor)
        {
            sign ^= &other.0;
            mask =
                Hypervector::from_word_fn(dim, |word| mask.words()[word] & other.1.words()[word]);
        }
        let mut ranked: Vec<_> = codebook
            .iter()
            .map(|word| word.masked_distance(&sign, &mask))
            .zip(0..)
            .collect();
        ranked.sort_unstable();
        let (mut sum, mut total) = (Bundler::new(dim), 0);
        for &(distance, index) in ranked.iter().take(settings.winners) {
            let weight = mask.count_ones().saturating_sub(2 * distance.get());
            sum.add_weighted(&codebook[index], weight as i32);
            total += i64::from(weight);
        }
        let [echo, dead] =
            [settings.echo, settings.dead].map(|share| ((total * i64::from(share)) >> 6) as i32);
        let level = |i: usize| {
            sum.counters()[i] - i32::from(mask.bit(i)) * if sign.bit(i) { -echo } else { echo }
        };
        self.estimates[factor] = (
            Hypervector::from_fn(dim, |i| level(i) < 0),
            Hypervector::from_fn(dim, |i| level(i).abs() > dead),
        );
        ranked[0].1
    }

    fn verify(&mut self, candidates: &[usize]) -> Distance {
        product(&self.resonator.codebooks, candidates).distance(self.input)
    }
}
