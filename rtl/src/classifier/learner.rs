//! A lesson: judging the pupil, and stepping counters towards or away from the query.

use kenyon_golden::classifier::{Classes, Learning};

use super::ClassifierEngine;
use super::encoder::BLOCK_BITS;
use super::scorer::{self, Ranked, Stored};
use crate::blocks::ITEM_STORE_LATENCY;
use crate::builder::{Builder, Instance, Signal, bits_for, index_bits};

/// Cycles from the end of a search to the verdict on the pupil.
const TO_VERDICT: usize = 2;
/// Cycles from the address of a word to writing it back.
const TO_WRITE: usize = ITEM_STORE_LATENCY + 1;

/// Cycles from a lesson's first search to its end. A pupil that is `young` afterwards was
/// searched for after every step but the last that a lesson allows.
pub(super) fn cycles(engine: &ClassifierEngine, rounds: usize, young: bool) -> usize {
    let searches = if young {
        (rounds + 1).min(Learning::MAX_ROUNDS)
    } else {
        1
    };
    let steps = rounds + usize::from(rounds > 0);
    searches * (scorer::search_cycles(engine) + TO_VERDICT)
        + steps * (engine.path.folds() + TO_WRITE)
}

/// What the learner asks of the scan, and what it reports.
pub(super) struct Learner<'m> {
    pub start_search: Signal<'m>,
    pub start_step: Signal<'m>,
    /// The class of the step that starts.
    pub next_class: Signal<'m>,
    /// High during a step's pass, and its class.
    pub stepping: Signal<'m>,
    pub class: Signal<'m>,
    /// The pupil's steps so far.
    pub rounds: Signal<'m>,
    pub done: Signal<'m>,
}

/// What a lesson works on.
pub(super) struct Lesson<'a, 'm> {
    /// Pulses as any request's search starts.
    pub start: Signal<'m>,
    /// Whether that request is a lesson, and its label, from the cycle after.
    pub learns: Signal<'m>,
    pub pupil: Signal<'m>,
    pub scan: Instance<'m>,
    pub query: Signal<'m>,
    pub stored: &'a Stored<'m>,
    pub ranked: &'a Ranked<'m>,
}

pub(super) fn learner<'m>(
    m: &'m Builder,
    engine: &ClassifierEngine,
    rule: Learning,
    lesson: &Lesson<'_, 'm>,
) -> Learner<'m> {
    let &Lesson {
        start,
        learns,
        pupil,
        scan,
        stored,
        ranked,
        ..
    } = lesson;
    let (stepping, mature) = (m.flag("stepping"), usize::from(Classes::MATURE));

    // The search leaves the pupil's age and score, and its rival.
    let at_pupil = scan.output("row").equals(pupil) & scan.output("step") & !stepping;
    let age = stored.age.held(
        "pupil_age",
        at_pupil.delayed("at_pupil", ITEM_STORE_LATENCY),
    );
    let score = ranked.passing.score.held(
        "pupil_score",
        ranked.scored & ranked.passing.class.equals(pupil),
    );
    let pupil_leads = ranked.best.class.equals(pupil).named("pupil_leads");
    let [no_rival, rival, rival_score] = [
        ("no_rival", ranked.second.empty, ranked.best.empty),
        ("rival", ranked.second.class, ranked.best.class),
        ("rival_score", ranked.second.score, ranked.best.score),
    ]
    .map(|(name, second, best)| pupil_leads.select(second, best).held(name, ranked.known));
    let width = score.width().max(bits_for(rule.margin as usize)) + 1;
    let bar = (score.resized(width) + rule.margin as usize).registered("bar");
    let settled =
        ((no_rival | bar.less_than(rival_score.resized(width))) & age.any()).registered("settled");

    let verdict = (ranked.known & learns).echoed("verdict", TO_VERDICT);
    let step_pupil = (verdict & !settled).named("step_pupil");
    let rounds = m.register("rounds", bits_for(Learning::MAX_ROUNDS));
    rounds.set_if(step_pupil, rounds + 1);
    rounds.set_if(start, 0);
    let grows = (step_pupil & !rounds.any()).named("grows");
    stored
        .ages
        .write(grows & !age.equals(mature), pupil, age + 1);
    let young = age.less_than(mature - 1).held("young", grows);

    // The first step is followed by the rival's, which takes its time even if there is none.
    let stepped = (scan.output("finish") & stepping).echoed("stepped", TO_WRITE);
    let away = m.register("away", 1);
    let rival_next = (rounds.equals(1) & !away).registered("rival_next");
    let step_rival = (stepped & rival_next).named("step_rival");
    let start_step = (step_pupil | step_rival).named("start_step");
    away.set_if(start_step, stepped);
    stepping.set(start_step | (stepping & !scan.output("finish")));
    let goes_on = (young & !rounds.equals(Learning::MAX_ROUNDS)).registered("goes_on");

    step(
        m,
        engine,
        rule,
        lesson,
        stepping & !(away & no_rival),
        away,
        score,
    );
    let next_class = stepped.select(rival, pupil).named("next_class");
    Learner {
        start_search: stepped & !rival_next & goes_on,
        start_step,
        next_class,
        stepping,
        class: next_class.held("stepped_class", start_step),
        rounds,
        done: (verdict & settled) | (stepped & !rival_next & !goes_on),
    }
}

/// Writes back each word that the scan reads while `moving`, a step nearer the query or `away`.
fn step<'m>(
    m: &'m Builder,
    engine: &ClassifierEngine,
    rule: Learning,
    lesson: &Lesson<'_, 'm>,
    moving: Signal<'m>,
    away: Signal<'m>,
    pupil_score: Signal<'m>,
) {
    let (path, width, Lesson { scan, stored, .. }) = (&engine.path, engine.counter_bits(), lesson);
    let (fold, phase_bits) = (scan.output("fold"), index_bits(rule.block_spacing()));
    let block = fold.above(index_bits(BLOCK_BITS / path.word_bits));
    let in_phase = block
        .resized(phase_bits)
        .equals(pupil_score.resized(phase_bits));
    let due = in_phase.delayed("in_phase", ITEM_STORE_LATENCY)
        | !stored.age.equals(usize::from(Classes::MATURE));
    let write = (moving.echoed("moving", ITEM_STORE_LATENCY) & due).echoed("write", 1);

    // Counters past the last dimension only ever step down, and so stay zero.
    let last_fold = fold
        .equals(path.folds() - 1)
        .delayed("last_fold", ITEM_STORE_LATENCY);
    let up = path
        .trim(lesson.query ^ away.spread(path.word_bits), last_fold)
        .named("up");
    let counters = (0..path.word_bits).map(|dimension| {
        let (counter, up) = (stored.word.field(dimension, width), up.bit(dimension));
        let saturated = counter.equals(up.spread(width));
        let moved = counter + m.join([m.ones(1), (!up).spread(width - 1)]);
        saturated
            .select(counter, moved)
            .registered(&format!("stepped_counter{dimension}"))
    });
    stored.counters.write(
        write,
        scan.output("address").delayed("write_address", TO_WRITE),
        m.join(counters),
    );
}

impl<'m> Learner<'m> {
    /// A learner that never asks for anything, for a fixed model.
    pub fn absent(m: &'m Builder, class_bits: usize) -> Self {
        let (never, class) = (m.constant(1, 0), m.constant(class_bits, 0));
        Self {
            start_search: never,
            start_step: never,
            next_class: class,
            stepping: never,
            class,
            rounds: never,
            done: never,
        }
    }
}
