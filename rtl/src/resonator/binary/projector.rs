//! From a factor's winners to its new estimate.

use super::TO_WORDS;
use crate::blocks::tallies;
use crate::builder::{Builder, Module, bits_for};
use crate::resonator::plan::Plan;
use crate::resonator::steps::Steps;

/// `echo` and `dead` are in 64ths.
const FRACTION_BITS: usize = 6;

/// Cycles from `first_winner` to `best_word`.
pub(super) const TO_BEST_WORD: usize = TO_WORDS + 1;

/// A cycle for each winner, two for the echo, two for the thresholds and one to clear.
pub(super) fn fold_cycles(winners: usize) -> usize {
    winners + 5
}

const ABOUT: &str = "\
Projects the winners, cancels the echo and quantizes, one word of the estimate at a time.

Each dimension has a tally, which can only add a shared addend or keep its value. That is
enough, where W is the sum of the weights, e the echo and t the dead zone:

  add 2w where a winner's codeword is -1, for each winner
  add  e where the unbound input is +1, then -e where it is -1
  add  t - W everywhere: the tally is t - y, and negative where the estimate is +1
  add -2t - 1 everywhere: the tally is -t - 1 - y, and not negative where it is -1

After `start`, each `pop` asks for the next winner of word `fold`. Its signed `score` must follow
by one cycle and its `codeword` by three, and `sign` and `mask` must follow `fold` by three.
`rewind` asks for the winners again. `best_word` is the first winner's word, four cycles after
`first_winner`. `done` marks the last step, and `write` comes four cycles after each `next_fold`.";

pub(super) fn projector(plan: &Plan) -> Module {
    let m = Builder::new("projector", ABOUT);
    let (path, settings, winners) = (&plan.path, &plan.settings, plan.settings.winners);
    let steps = Steps::new(&m, plan, fold_cycles(winners));
    let Steps {
        pop, first_winner, ..
    } = steps;
    let score = m.input("score", path.distance_bits() + 1);
    let [codeword, sign, mask] =
        ["codeword", "sign", "mask"].map(|name| m.input(name, path.word_bits));

    let most = winners * path.dim.get();
    let counts = pop.delayed("scored", 1) & !score.top_bit();
    let weight = counts
        .select(score.resized(path.distance_bits()), 0)
        .registered("weight");
    let first_weight = first_winner.delayed("first_weight", 2);
    let total = m.register("total", bits_for(most));
    total.set(
        first_weight.select(m.constant(total.width(), 0), total) + weight.resized(total.width()),
    );

    let [echo, dead] = [settings.echo, settings.dead].map(|share| share as usize);
    let width = bits_for(most + ((most * (echo + dead)) >> FRACTION_BITS) + 1) + 1;
    let share = |name: &str, of: usize| {
        let scaled = total.times(of).named(&format!("{name}_scaled"));
        scaled.above(FRACTION_BITS).resized(width).registered(name)
    };
    let (echo, dead) = (share("echo", echo), share("dead", dead));

    let adding_winner = pop.delayed("adding_winner", TO_WORDS);
    let mut pulse = steps.at(winners).echoed("winners_over", TO_WORDS - 1);
    let [
        add_echo,
        take_echo,
        add_upper,
        add_lower,
        upper_known,
        write,
    ] = [
        "add_echo",
        "take_echo",
        "add_upper",
        "add_lower",
        "upper_known",
        "lower_known",
    ]
    .map(|name| {
        pulse = pulse.echoed(name, 1);
        pulse
    });
    let addend = m.register("addend", width);
    addend.set(0);
    addend.set_if(
        adding_winner,
        weight.delayed("weight", 1).shifted_up(1).resized(width),
    );
    addend.set_if(add_echo, echo);
    addend.set_if(take_echo, (!echo + 1).registered("minus_echo"));
    addend.set_if(add_upper, (dead - total.resized(width)).registered("upper"));
    addend.set_if(add_lower, !dead.resized(width - 1).shifted_up(1));
    let adds = m.register("adds", path.word_bits);
    adds.set(m.ones(path.word_bits));
    adds.set_if(
        add_echo | take_echo,
        mask & (sign ^ add_echo.spread(path.word_bits)),
    );
    adds.set_if(adding_winner, codeword);

    let negative = m
        .instance("tallies", &tallies(width, &vec![0; path.word_bits]))
        .connect("clear", first_weight.registered("clear"))
        .connect("adds", adds)
        .connect("addend", addend)
        .output("negative");

    m.output("next_fold", steps.step.last);
    m.output("done", steps.over);
    m.output("best_word", adds);
    m.output("write", write);
    m.output(
        "write_fold",
        steps.fold.value.held("write_fold", steps.step.last),
    );
    m.output("new_sign", !negative);
    m.output(
        "new_mask",
        negative.held("positive", upper_known) | !negative,
    );
    m.finish()
}
