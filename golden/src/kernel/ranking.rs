//! The smallest counters of several blocks, found without taking the others out of their planes.

use super::Plane;

/// Which lanes of each block are still in the running.
#[derive(Clone, Debug)]
pub(crate) struct Ranking<P> {
    blocks: Vec<Standing<P>>,
}

impl<P> Default for Ranking<P> {
    fn default() -> Self {
        Self { blocks: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug)]
struct Standing<P> {
    /// Certainly among the smallest.
    chosen: P,
    /// Equal to the last of the smallest in the planes seen so far.
    tied: P,
}

impl<P: Plane> Ranking<P> {
    /// Calls `found(index, counter)` for the `top` smallest counters that are at most `bound`, in no
    /// order. Ties go to the lowest index.
    ///
    /// `occupied` gives the lanes of each block that take part.
    #[inline(always)]
    pub fn smallest(
        &mut self,
        counters: Counters<'_, P>,
        occupied: impl Iterator<Item = P>,
        top: usize,
        bound: u32,
        mut found: impl FnMut(usize, u32),
    ) {
        self.blocks.clear();
        let mut entrants = 0;
        for (block, mut tied) in occupied.enumerate() {
            if bound < counters.most {
                tied = tied & at_most(counters.of(block), bound);
            }
            entrants += tied.count_ones() as usize;
            self.blocks.push(Standing {
                chosen: P::ZERO,
                tied,
            });
        }
        if entrants == 0 {
            return;
        }
        let mut places = if entrants > top {
            self.narrow(counters, top)
        } else {
            entrants
        };

        for (block, standing) in self.blocks.iter().enumerate() {
            let planes = counters.of(block);
            for word in 0..P::COUNT / 64 {
                let (mut lanes, mut tied) =
                    (standing.chosen.words()[word], standing.tied.words()[word]);
                while places > 0 && tied != 0 {
                    lanes |= tied & tied.wrapping_neg();
                    tied &= tied - 1;
                    places -= 1;
                }
                while lanes != 0 {
                    let lane = lanes.trailing_zeros();
                    lanes &= lanes - 1;
                    let mut counter = 0;
                    for plane in planes.iter().rev() {
                        counter = 2 * counter + (plane.words()[word] >> lane & 1) as u32;
                    }
                    found(block * P::COUNT + word * 64 + lane as usize, counter);
                }
            }
        }
    }

    /// Radix selection from the highest plane down. Returns the places left for the tied lanes.
    #[inline(always)]
    fn narrow(&mut self, counters: Counters<'_, P>, mut places: usize) -> usize {
        let only_one = places == 1;
        for bit in (0..counters.bits()).rev() {
            let smaller = self.blocks.iter().enumerate();
            let smaller =
                smaller.map(|(block, standing)| standing.tied & !counters.plane(block, bit));
            // For one place, it only matters whether there is any.
            let smaller = if only_one {
                let any = smaller.fold(P::ZERO, |any, lanes| any | lanes);
                usize::from(any.words().iter().fold(0, |any, word| any | word) != 0)
            } else {
                smaller.map(|lanes| lanes.count_ones() as usize).sum()
            };
            // Either outcome is as likely, so masks stand in for a branch.
            let all_fit = smaller < places;
            places -= smaller * usize::from(all_fit);
            let all_fit = P::splat(all_fit);
            for (block, standing) in self.blocks.iter_mut().enumerate() {
                let zero = !counters.plane(block, bit);
                standing.chosen = standing.chosen | (standing.tied & zero & all_fit);
                standing.tied = standing.tied & (zero ^ all_fit);
            }
        }
        places
    }
}

/// The counters of consecutive blocks.
#[derive(Clone, Copy)]
pub(crate) struct Counters<'a, P> {
    pub planes: &'a [P],
    /// How far apart the blocks' planes are.
    pub stride: usize,
    /// No counter is above this, so the planes past its highest bit can be skipped.
    pub most: u32,
}

impl<P: Plane> Counters<'_, P> {
    #[inline(always)]
    fn bits(&self) -> usize {
        (u32::BITS - self.most.leading_zeros()) as usize
    }

    #[inline(always)]
    fn plane(&self, block: usize, bit: usize) -> P {
        self.planes[block * self.stride + bit]
    }

    #[inline(always)]
    fn of(&self, block: usize) -> &[P] {
        &self.planes[block * self.stride..][..self.bits()]
    }
}

/// The lanes whose counter is `bound` or less.
#[inline(always)]
fn at_most<P: Plane>(planes: &[P], bound: u32) -> P {
    let mut above = P::ZERO;
    for (bit, &plane) in planes.iter().enumerate() {
        let clear = P::splat(bound >> bit & 1 == 0);
        above = (above & plane) | (clear & (above | plane));
    }
    !above
}
