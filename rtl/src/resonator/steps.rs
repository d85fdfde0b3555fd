//! A projector's walk: for each word of the estimate, every winner in turn.

use super::plan::Plan;
use crate::builder::{Builder, Counter, Signal};

/// The counters of that walk. It begins in the cycle after the input `start`.
pub(super) struct Steps<'m> {
    running: Signal<'m>,
    /// The cycle within a word. The winners come first.
    pub step: Counter<'m>,
    /// The word. It is also the output `fold`.
    pub fold: Counter<'m>,
    /// Asks for the next winner. It is also an output.
    pub pop: Signal<'m>,
    /// High with a word's first `pop`. It is also an output.
    pub first_winner: Signal<'m>,
    /// High in the last step of all.
    pub over: Signal<'m>,
}

impl<'m> Steps<'m> {
    /// A walk of `steps` for each word. The output `rewind` asks for the winners again in time.
    pub fn new(m: &'m Builder, plan: &Plan, steps: usize) -> Self {
        let start = m.input("start", 1);
        let (running, pop) = (m.flag("running"), m.flag("pop"));
        let step = m.counter("step", steps, running);
        let fold = m.counter("fold", plan.path.folds(), step.last);
        let over = (step.last & fold.last).named("over");
        let begin = (start | (step.last & !fold.last)).named("begins");
        let first_winner = begin.echoed("first_winner", 1);
        running.set(start | (running & !over));
        pop.set(begin | (pop & !step.value.equals(plan.settings.winners - 1)));

        let walk = Self {
            running,
            step,
            fold,
            pop,
            first_winner,
            over,
        };
        m.output("pop", pop);
        m.output("first_winner", first_winner);
        m.output("rewind", walk.at(steps - plan.shape().latency()));
        m.output("fold", fold.value);
        walk
    }

    /// High in step `index` of each word.
    pub fn at(&self, index: usize) -> Signal<'m> {
        self.running & self.step.value.equals(index)
    }
}
