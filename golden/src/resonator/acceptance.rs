//! How near to the input a product must be to count as its factorization.

use std::collections::HashSet;

use crate::{Dim, Distance, Error, Generator, Hypervector, ItemMemory, Selection};

/// The greatest chance that, with random codebooks, a wrong product is accepted.
const FALSE_ACCEPT: f64 = 1e-6;

/// The greatest chance that random codebooks are taken for correlated ones.
const FALSE_ALARM: f64 = 1e-3;

/// About how many searches are spent on each pair of codebooks.
const SEARCHES_PER_PAIR: usize = 4096;

/// The bound for random codebooks, unless two products are nearer to each other than chance
/// explains. Then it is under half their distance, so that no input is accepted for both.
pub(super) fn accepted_distance(codebooks: &[ItemMemory]) -> Result<Distance, Error> {
    let dim = codebooks[0].dim();
    let products = codebooks.iter().map(|book| book.len() as f64).product();
    let for_random = beyond_chance(dim, products, FALSE_ACCEPT).max(0.0) as u32;

    let closest = ClosestProducts::among(codebooks)?;
    let correlated =
        f64::from(closest.distance) <= beyond_chance(dim, closest.pairs.max(1.0), FALSE_ALARM);
    Ok(Distance::new(if correlated {
        for_random.min((closest.distance - 1) / 2)
    } else {
        for_random
    }))
}

/// The distance that any of `trials` random vectors comes within with probability `risk` at most.
/// By Hoeffding's inequality, its dot product is `sqrt(2 D ln(trials / risk))`.
fn beyond_chance(dim: Dim, trials: f64, risk: f64) -> f64 {
    let dim = dim.get() as f64;
    (dim - libm::sqrt(2.0 * dim * libm::log(trials / risk))) / 2.0
}

/// The least distance found between two products that differ. Equal products, as from a repeated
/// codeword or a codebook used twice, are equally right answers and do not count.
struct ClosestProducts {
    distance: u32,
    /// How many pairs of products were compared.
    pairs: f64,
}

impl ClosestProducts {
    /// Tries every change of one factor. For changes of two, it draws changes of the smaller
    /// codebook and tries every change of the larger against each.
    fn among(codebooks: &[ItemMemory]) -> Result<Self, Error> {
        let mut codebooks = codebooks
            .iter()
            .map(without_repeats)
            .collect::<Result<Vec<_>, _>>()?;
        codebooks.retain(|codebook| codebook.len() > 1);
        codebooks.sort_by_key(ItemMemory::len);

        let mut closest = Self {
            distance: u32::MAX,
            pairs: 0.0,
        };
        let mut generator = Generator::new(0);
        for (index, larger) in codebooks.iter().enumerate() {
            closest.try_change(&Hypervector::zeros(larger.dim()), larger)?;
            for smaller in &codebooks[..index] {
                let size = smaller.len();
                for _ in 0..(SEARCHES_PER_PAIR / larger.len()).clamp(1, 2 * size * size) {
                    let from = generator.below(size);
                    let to = (from + 1 + generator.below(size - 1)) % size;
                    closest.try_change(&smaller[from].bind(&smaller[to]), larger)?;
                }
            }
        }
        Ok(closest)
    }

    /// Looks for the change within `codebook` that best undoes `change`.
    fn try_change(&mut self, change: &Hypervector, codebook: &ItemMemory) -> Result<(), Error> {
        let queries: Vec<_> = codebook
            .iter()
            .map(|codeword| codeword.bind(change))
            .collect();
        // With no repeats, at most one of the two nearest is an equal product.
        let nearest = codebook.search_batch(&queries, Selection::top(2))?;
        let distances = nearest.iter().flatten().map(|found| found.distance.get());
        self.distance = distances
            .filter(|&distance| distance > 0)
            .fold(self.distance, u32::min);
        self.pairs += codebook.len() as f64 * codebook.len() as f64 / 2.0;
        Ok(())
    }
}

fn without_repeats(codebook: &ItemMemory) -> Result<ItemMemory, Error> {
    let mut seen = HashSet::new();
    let distinct = codebook.iter().filter(|&codeword| seen.insert(codeword));
    ItemMemory::from_items(codebook.dim(), distinct.cloned())
}
