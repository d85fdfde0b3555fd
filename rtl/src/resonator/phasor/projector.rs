//! From a factor's winners to its new estimate.

use kenyon_golden::Settings;
use kenyon_golden::phasor::PhasorSettings;

use super::circle::circle;
use super::layout::Layout;
use super::quantizer::{self, LARGEST_WEIGHT};
use crate::blocks::multiplier;
use crate::builder::{Builder, Module, Signal, bits_for, index_bits};
use crate::resonator::plan::Plan;
use crate::resonator::steps::Steps;

const WEIGHT_BITS: usize = PhasorSettings::WEIGHT_BITS;
/// Cycles from a winner's distance to its weight.
const TO_WEIGHT: usize = 4;
/// Cycles from a winner's word until its weighted point is ready to be added.
const TO_TERM: usize = 1 + WEIGHT_BITS;

const ABOUT: &str = "\
Adds up the weighted winners a word at a time. The sums then pass through the quantizer one
component at a time, while the next word is added up, and are gathered into a word of `estimate`.

After `start`, each `pop` takes a winner's `distance`, or none if `empty`. Its `codeword` must
follow by the codebooks' latency, and so must the unbound `phases` and `magnitudes` of every step of
`fold` but its first. While `seeding`, the codeword itself becomes the estimate. `rewind` asks for
the winners again, and `done` comes with the last `write`.";

/// A cycle for each winner and one to clear, or one for each component in the quantizer.
fn fold_cycles(layout: &Layout, settings: &Settings) -> usize {
    (settings.winners + 1).max(layout.components())
}

/// Cycles from a word's first winner to the first of its components in the quantizer.
fn to_sums(layout: &Layout, settings: &Settings) -> usize {
    layout.to_words + TO_TERM + settings.winners + 1
}

fn to_write(layout: &Layout, settings: &Settings) -> usize {
    to_sums(layout, settings) + quantizer::latency(layout, settings) + layout.components()
}

pub(super) fn to_done(layout: &Layout, settings: &Settings) -> usize {
    1 + (layout.path.folds() - 1) * fold_cycles(layout, settings) + to_write(layout, settings)
}

pub(super) fn projector(layout: &Layout, plan: &Plan, dead_scale: usize) -> Module {
    let (m, settings) = (Builder::new("projector", ABOUT), &plan.settings);
    let steps = Steps::new(&m, plan, fold_cycles(layout, settings));
    let seeding = m.input("seeding", 1);
    let [codeword, phases] = ["codeword", "phases"].map(|name| m.input(name, layout.word_bits()));
    let magnitudes = m.input("magnitudes", layout.components() * layout.magnitude_bits());

    // One line of registers times all that happens to a word.
    let (to_words, to_sums, to_write) = (
        layout.to_words,
        to_sums(layout, settings),
        to_write(layout, settings),
    );
    let history = m.reset_register("first_winner_history", to_write, 0);
    history.set(m.join([steps.first_winner, history.resized(to_write - 1)]));
    let after = |name: &str, cycles: usize| history.bit(cycles - 1).named(name);

    let weight = weight(&m, layout, plan, &steps).delayed("weight", to_words + 1 - TO_WEIGHT);
    let (clear, complete) = (
        after("clear", to_words + TO_TERM - 1),
        after("complete", to_sums - 1),
    );
    let accumulator = accumulator(layout, settings);
    let sums = m.join(
        layout
            .split(codeword)
            .into_iter()
            .enumerate()
            .map(|(index, phase)| {
                let component = m.instance(&format!("component{index}"), &accumulator);
                component
                    .connect("phase", phase)
                    .connect("weight", weight)
                    .connect("clear", clear)
                    .output("sums")
            }),
    );

    let own = seeding.select(codeword, phases).named("own_phases");
    let own = layout.split(own).into_iter().zip(layout.split(magnitudes));
    let own = m.join(own.map(|(phase, magnitude)| m.join([phase, magnitude.any()])));
    let own = one_by_one(&m, layout, "own", own, after("own_known", to_words + 1))
        .delayed("own", to_sums - to_words - 2);
    let quantizer = m.instance(
        "quantizer",
        &quantizer::quantizer(layout, settings, dead_scale),
    );
    quantizer
        .connect("weight", weight)
        .connect("first_weight", after("first_weight", to_words + 1))
        .connect(
            "weights_over",
            after("weights_over", to_words + 1 + settings.winners),
        )
        .connect("sums", one_by_one(&m, layout, "sums", sums, complete))
        .connect("own_phase", own.resized(layout.phase_bits()))
        .connect("own_present", own.top_bit())
        .connect("seeding", seeding);

    let gathered = ["phase", "mask"].map(|name| {
        let part = quantizer.output(name);
        let word = m.register(&format!("new_{name}s"), layout.components() * part.width());
        word.set(m.join([word.above(part.width()), part]));
        word
    });
    let write = after("write", to_write);
    let write_fold = m.counter("write_fold", layout.path.folds(), write);
    m.output("estimate", m.join(gathered));
    m.output("write", write);
    m.output("write_fold", write_fold.value);
    m.output("done", write & write_fold.last);
    m.finish()
}

/// A winner's score, shifted down as far as the first winner's must be to fit a weight.
fn weight<'m>(m: &'m Builder, layout: &Layout, plan: &Plan, steps: &Steps<'m>) -> Signal<'m> {
    let (distance, empty) = (m.input("distance", plan.distance_bits), m.input("empty", 1));
    let score = (m.constant(distance.width(), layout.peak()) - distance).registered("score");
    let counts = (steps.pop & !empty).registered("counts") & !score.top_bit();
    let positive = counts
        .select(score.resized(score.width() - 1), 0)
        .registered("positive_score");

    let shifts = positive.width().saturating_sub(WEIGHT_BITS) + 1;
    let none = m.constant(index_bits(shifts), 0);
    let needed = (1..shifts).fold(none, |less, shift| {
        positive
            .bit(WEIGHT_BITS + shift - 1)
            .select(m.constant(none.width(), shift), less)
    });
    let shift = needed.held("shift", steps.first_winner.delayed("best_known", 2));
    let late = positive.registered("late_score");
    shift
        .pick((0..shifts).map(|shift| late.above(shift).resized(WEIGHT_BITS)))
        .registered("shifted_score")
}

/// The components of `word` in turn, from the cycle after `load`.
fn one_by_one<'m>(
    m: &'m Builder,
    layout: &Layout,
    name: &str,
    word: Signal<'m>,
    load: Signal<'m>,
) -> Signal<'m> {
    let (queue, width) = (
        m.register(&format!("{name}_queue"), word.width()),
        word.width() / layout.components(),
    );
    let word = word.named(&format!("{name}_word"));
    let last = word.above(word.width() - width);
    queue.set(load.select(word, m.join([queue.above(width), last])));
    queue.resized(width)
}

fn accumulator(layout: &Layout, settings: &Settings) -> Module {
    let about = "\
        One component's sums of weight * cosine and weight * sine, side by side, each raised by the\n\
        radius. `weight` follows `phase` by a cycle, and is 0 between winners.";
    let m = Builder::new("accumulator", about);
    let point = m.instance("point", &circle(layout));
    point
        .connect("phase", m.input("phase", layout.phase_bits()))
        .connect("present", m.ones(1));
    let (weight, clear) = (m.input("weight", WEIGHT_BITS), m.input("clear", 1));

    let product = multiplier(
        0,
        layout.raised_bits(),
        WEIGHT_BITS,
        bits_for(2 * layout.amplitude() * LARGEST_WEIGHT),
    );
    let sums = ["cosine", "sine"].map(|part| {
        let term = m.instance(&format!("{part}_term"), &product);
        term.connect("start", m.constant(0, 0))
            .connect("a", point.output(part))
            .connect("b", weight);
        let sum = m.register(
            &format!("{part}_sum"),
            quantizer::sum_bits(layout, settings),
        );
        sum.set(sum + term.output("result").resized(sum.width()));
        sum.set_if(clear, 0);
        sum
    });
    m.output("sums", m.join(sums));
    m.finish()
}
