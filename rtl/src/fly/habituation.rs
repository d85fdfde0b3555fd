//! The input stage: a background level for each input.

use kenyon_golden::fly::{Habituation, HabituationSettings, Rate};

use crate::blocks::{SAMPLE_LATENCY, product, product_latency};
use crate::builder::{Builder, Module, bits_of, index_bits};

const ABOUT: &str = "\
Takes each input's background from its reading, an input in every cycle.

Two cycles after `input_index`, that input's `level` leaves and its `reading` arrives. What stands
out is on `value` three cycles later. `write`, beside the index, moves the level one exposure on,
or replaces it with `new_level` while `loads` is high.";

const TO_EXCESS: usize = SAMPLE_LATENCY + 2;
/// Cycles from an input's index to its value.
pub(super) const LATENCY: usize = TO_EXCESS + 1;

/// Cycles from an input's index until its next level is formed, or taken from `new_level`.
pub(super) fn to_next_level(settings: &HabituationSettings) -> usize {
    to_faded(settings).max(TO_EXCESS + scaling(settings.rate))
}

fn to_faded(settings: &HabituationSettings) -> usize {
    SAMPLE_LATENCY + scaling(settings.recovery) + 1
}

fn scaling(rate: Rate) -> usize {
    product_latency(rate.steps() as usize, 0)
}

pub(super) fn habituation(habituation: &Habituation) -> Module {
    let m = Builder::new("habituation", ABOUT);
    let (settings, start) = (habituation.settings(), habituation.levels());
    let (level_bits, reading_bits) = (settings.level_bits(), 8 * settings.reading_bytes);
    let index = m.input("input_index", index_bits(start.len()));
    let words = start
        .iter()
        .map(|&level| bits_of(level_bits, level as usize));
    let levels = m.preloaded_memory("levels", words.collect());
    let level = levels.read("stored", index).registered("level");
    let background = level.above(Rate::BITS);

    let reading = m.input("reading", reading_bits).resized(reading_bits + 1);
    let difference = (reading - background.resized(reading.width())).registered("difference");
    let excess = (!difference.top_bit())
        .select(difference.resized(reading_bits), 0)
        .registered("excess");
    let scaled = excess.above(settings.shift);
    let value = scaled.resized(8) | scaled.above(8).any().spread(8);
    m.output("value", value.registered("value"));
    m.output("level", level);

    let share =
        |name, of, rate: Rate| product(&m, name, of, rate.steps() as usize, 0).resized(level_bits);
    let (formed, recovery, rate) = (to_next_level(settings), settings.recovery, settings.rate);
    let faded = (level.delayed("level", scaling(recovery)) - share("lost", background, recovery))
        .delayed("faded", formed + 1 - to_faded(settings));
    let gained =
        share("gained", excess, rate).delayed("gained", formed - TO_EXCESS - scaling(rate));
    let next = m
        .input("loads", 1)
        .select(m.input("new_level", level_bits), faded + gained);
    levels.write(
        m.input("write", 1).echoed("write", formed + 1),
        index.delayed("write_index", formed + 1),
        next.registered("next_level"),
    );
    m.finish()
}
