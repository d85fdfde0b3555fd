//! The codewords: read from memory, or regenerated as powers of a base vector.

use kenyon_golden::phasor::{Codebook, Powers};

use super::layout::{Layout, side_by_side};
use crate::blocks::multiplier;
use crate::builder::{Bits, Builder, Module, Signal, index_bits};
use crate::resonator::plan::{self, Plan};

/// Cycles to a stored word: three for its address, the read, and a register.
const STORED_LATENCY: usize = 5;
/// Cycles to the operands of a power: the address, the read, and a register.
const TO_OPERANDS: usize = 3;

const ABOUT: &str = "\
Word `fold` of codeword `item` of the codebook of `factor`, which must be steady a cycle before.

Where a codebook is the P powers of a base vector, only the base is stored: a frequency f for each
component. Power j has the phase nearest to f * j / P turns. A table gives j / P with enough bits
that every product rounds as the exact one does, and whole turns fall off its top.";

/// The cycles that the slower kind of codebook takes, and one to choose between the kinds.
pub(super) fn latency(books: &[Codebook]) -> usize {
    let regenerated = Bases::of(books).map(|bases| TO_OPERANDS + bases.frequency_bits);
    let stored = books
        .iter()
        .any(|book| book.powers().is_none())
        .then_some(STORED_LATENCY);
    regenerated.max(stored).unwrap_or(0) + usize::from(regenerated.and(stored).is_some())
}

pub(super) fn memory_bits(books: &[Codebook]) -> usize {
    let frequency_bits = Bases::of(books).map_or(0, |bases| bases.frequency_bits);
    let bits_each = |book: &Codebook| {
        book.powers()
            .map_or(book.size() * book.bits().get(), |_| frequency_bits)
    };
    books
        .iter()
        .map(|book| book.dim().get() * bits_each(book))
        .sum()
}

pub(super) fn codebooks(books: &[Codebook], layout: &Layout, plan: &Plan) -> Module {
    let latency = layout.to_words - 1;
    let m = Builder::new(
        "codebooks",
        &format!("{ABOUT}\n\n`word` follows by {latency} cycles."),
    );
    let wanted = Wanted {
        factor: m.input("factor", index_bits(books.len())),
        item: m.input("item", plan.shape().item_bits()),
        fold: m.input("fold", layout.path.fold_bits()),
    };
    let is_stored = books
        .iter()
        .map(|book| usize::from(book.powers().is_none()));
    let bases = Bases::of(books);
    let mixed = bases.is_some() && is_stored.clone().any(|stored| stored == 1);
    // The quicker kind waits before it starts, where there are fewer bits to delay.
    let start = |name, needs: usize| wanted.delayed(name, latency - usize::from(mixed) - needs);

    let from_memory = || stored(&m, books, layout, start("stored", STORED_LATENCY));
    let word = match bases {
        None => from_memory(),
        Some(bases) => {
            let power = bases.power(
                &m,
                layout,
                start("power", TO_OPERANDS + bases.frequency_bits),
            );
            if mixed {
                let is_stored = wanted.factor.look_up(1, is_stored).registered("is_stored");
                is_stored.select(from_memory(), power).registered("word")
            } else {
                power
            }
        }
    };
    m.output("word", word);
    m.finish()
}

#[derive(Clone, Copy)]
struct Wanted<'m> {
    factor: Signal<'m>,
    item: Signal<'m>,
    fold: Signal<'m>,
}

impl<'m> Wanted<'m> {
    fn delayed(self, name: &str, cycles: usize) -> Self {
        Self {
            item: self.item.delayed(&format!("{name}_item"), cycles),
            fold: self.fold.delayed(&format!("{name}_fold"), cycles),
            ..self
        }
    }

    /// A register of the place of `offset` in the factor's share, of these `lengths` end to end.
    fn place(
        self,
        name: &str,
        lengths: impl Iterator<Item = usize> + Clone,
        offset: Signal<'m>,
    ) -> Signal<'m> {
        let total: usize = lengths.clone().sum();
        let firsts = plan::starts(lengths).map(|first| first % total);
        let first = self
            .factor
            .look_up(index_bits(total), firsts)
            .registered(&format!("first_{name}"));
        (first + offset.resized(first.width())).registered(name)
    }
}

fn stored<'m>(
    m: &'m Builder,
    books: &[Codebook],
    layout: &Layout,
    wanted: Wanted<'m>,
) -> Signal<'m> {
    let mut words = Vec::new();
    for codeword in books
        .iter()
        .filter(|book| book.powers().is_none())
        .flat_map(Codebook::codewords)
    {
        let phases = Vec::from_iter(codeword.phases().iter().map(|&phase| u64::from(phase)));
        words.extend(fold_up(layout, layout.phase_bits(), &phases));
    }
    let address_bits = index_bits(words.len());
    let sizes = books
        .iter()
        .map(|book| book.powers().map_or(book.size(), |_| 0));
    let row_start = wanted
        .place("row", sizes, wanted.item)
        .times(layout.path.folds())
        .registered("row_start");
    let address =
        row_start.resized(address_bits) + wanted.fold.delayed("row_fold", 2).resized(address_bits);
    let memory = m.preloaded_memory("codewords", words);
    memory
        .read("codeword", address.registered("address"))
        .registered("stored_word")
}

/// The codebooks that are powers, with `None` for the others.
struct Bases<'a> {
    powers: Vec<Option<&'a Powers>>,
    frequency_bits: usize,
    /// The bits of j / P below those of a phase.
    fraction_bits: usize,
}

impl<'a> Bases<'a> {
    fn of(books: &'a [Codebook]) -> Option<Self> {
        let powers = Vec::from_iter(books.iter().map(Codebook::powers));
        let period = powers
            .iter()
            .flatten()
            .map(|base| base.period() as usize)
            .max()?
            .max(2);
        // Rounding j / P up adds less than P - 1 last places to a product, and the exact product
        // is at least 1 / 2P of a phase below the next point where rounding changes.
        Some(Self {
            powers,
            frequency_bits: index_bits(period),
            fraction_bits: index_bits(2 * period * (period - 1)),
        })
    }

    fn power<'m>(&self, m: &'m Builder, layout: &Layout, wanted: Wanted<'m>) -> Signal<'m> {
        let turn_bits = layout.phase_bits() + self.fraction_bits;
        let (mut turns, mut words) = (Vec::new(), Vec::new());
        for base in self.powers.iter().flatten() {
            let period = u64::from(base.period());
            let turn = |exponent: u64| (exponent << turn_bits).div_ceil(period);
            turns.extend((0..period).map(|exponent| side_by_side(turn_bits, 1, [turn(exponent)])));
            let frequencies = base
                .frequencies()
                .iter()
                .map(|frequency| frequency.rem_euclid(period as i32) as u64);
            words.extend(fold_up(
                layout,
                self.frequency_bits,
                &Vec::from_iter(frequencies),
            ));
        }
        let periods = self
            .powers
            .iter()
            .map(|base| base.map_or(0, |base| base.period() as usize));
        let folds = self
            .powers
            .iter()
            .map(|base| base.map_or(0, |_| layout.path.folds()));
        let turn = m
            .preloaded_memory("turns", turns)
            .read("turn_read", wanted.place("exponent", periods, wanted.item));
        let base = m
            .preloaded_memory("bases", words)
            .read("base_read", wanted.place("base_fold", folds, wanted.fold));
        let (turn, frequencies) = (turn.registered("turn"), base.registered("frequencies"));

        let multiplier = multiplier(
            self.fraction_bits,
            turn_bits,
            self.frequency_bits,
            turn_bits,
        );
        let half_a_phase = m.ones(1).shifted_up(self.fraction_bits - 1);
        m.join(
            layout
                .split(frequencies)
                .into_iter()
                .enumerate()
                .map(|(index, frequency)| {
                    let angle = m.instance(&format!("angle{index}"), &multiplier);
                    angle
                        .connect("start", half_a_phase)
                        .connect("a", turn)
                        .connect("b", frequency);
                    angle.output("result").above(self.fraction_bits)
                }),
        )
    }
}

/// The words of a vector that has one of `values` for each component.
fn fold_up(layout: &Layout, width: usize, values: &[u64]) -> Vec<Bits> {
    let word = |values: &[u64]| side_by_side(width, layout.components(), values.iter().copied());
    values.chunks(layout.components()).map(word).collect()
}
