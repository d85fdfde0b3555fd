//! The read-out: scores from a tag's weights, and their update.
//!
//! ```text
//! tag -> visits -> address -> weights --+-> summary -> scores, label
//!                     ^          ^      |
//!                  exchange      +--- update
//! ```
//!
//! It handles one weight in a cycle, so classes cost time and memory, and next to no logic.

mod summary;
mod update;
mod visits;
mod weights;

use kenyon_golden::fly::{Change, ReadOut, ReadOutSettings, Summary};

use super::shape::Shape;
use super::state::Packing;
use crate::blocks::{product, product_latency};
use crate::builder::{Builder, Module, Signal, bits_for, index_bits};

const ABOUT: &str = "\
Scores a tag and, if it `learns`, then moves its weights towards `target`.

After `start` it goes over the tag, through `rewind`, `step` and `winner`: once for each class, or
for each bit of a ranked score, and once more to learn. A pass ends before the next begins, so no
weight is read before it is written. When it is `done`, `label` and the first `score` are ready,
and `pop` brings up the next.

`exchange` reads the word of weights at `word_index` instead: each `shift` gives one as `found`
and, if it `loads`, replaces it with `offered`. `exchanged` pulses with the last write.";

/// A read-out's sizes and latencies.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    settings: ReadOutSettings,
    cells: usize,
    winners: usize,
    pub packing: Packing,
}

impl Plan {
    pub fn new(shape: &Shape, read_out: &ReadOut) -> Self {
        Self {
            settings: *read_out.settings(),
            cells: shape.hash.cells,
            winners: shape.hash.winners,
            packing: Packing::of(read_out),
        }
    }

    /// Cycles from `start` to `done`.
    pub fn cycles(&self, learns: bool) -> usize {
        let overhead = visits::LATENCY + self.visit_to_weight() + self.drain();
        let learning = overhead + self.winners + if self.sweeps() { self.cells } else { 0 };
        self.scoring_passes() * (overhead + self.winners) + usize::from(learns) * learning
    }

    /// Cycles from `exchange` to `exchanged`.
    pub fn exchange_cycles(&self) -> usize {
        self.packing.per_word + 1 + self.address_to_write()
    }

    pub fn target_bits(&self) -> usize {
        bits_for(self.settings.max_target())
    }

    fn outputs(&self) -> usize {
        self.settings.rule.outputs()
    }

    fn weights(&self) -> usize {
        self.cells * self.outputs()
    }

    fn scoring_passes(&self) -> usize {
        match self.settings.rule.summary() {
            Summary::Mean => self.outputs(),
            Summary::Rank(_) => self.settings.weight_bits,
        }
    }

    /// Whether learning changes the cells outside the tag too.
    fn sweeps(&self) -> bool {
        let changes = self.settings.rule.changes();
        changes.is_some_and(|[_, others]| others != Change::NONE)
    }

    /// Cycles from visiting a cell to its weight.
    fn visit_to_weight(&self) -> usize {
        product_latency(self.outputs(), 0) + 1 + weights::latency(self.weights())
    }

    fn address_to_write(&self) -> usize {
        weights::latency(self.weights()) + update::latency(self)
    }

    /// Cycles from a pass's last weight until its score is known and its writes are made.
    fn drain(&self) -> usize {
        summary::LATENCY.max(update::latency(self))
    }
}

pub(super) fn read_out(plan: &Plan, read_out: &ReadOut) -> Module {
    let m = Builder::new("read_out", ABOUT);
    let (start, learns) = (m.input("start", 1), m.input("learns", 1));
    let (target, loads) = (m.input("target", plan.target_bits()), m.input("loads", 1));

    let (finish, updating) = (m.wire("finish", 1), m.flag("updating"));
    let scored = (finish & !updating).named("scored");
    let pass = m.counter("pass", plan.scoring_passes(), scored);
    let done = (finish & (updating | (pass.last & !learns))).named("done");
    updating.set_if(finish, pass.last & !done);
    let rewind = (start | (finish & !done)).echoed("next_pass", 1);
    let visits = m
        .instance("visits", &visits::visits(plan))
        .connect("start", rewind)
        .connect("sweeps", updating)
        .connect("winner", m.input("winner", index_bits(plan.cells)));
    let ended = visits
        .output("ended")
        .echoed("ended", plan.visit_to_weight());
    finish.drive(ended.echoed("drained", plan.drain()));

    let class_bits = index_bits(plan.outputs());
    let scored_class = pass.value.resized(class_bits);
    let class = updating.select(target.resized(class_bits), scored_class);
    let address_bits = index_bits(plan.weights());
    let row = product(&m, "row", visits.output("visited"), plan.outputs(), 0);
    let address = row.resized(address_bits) + class.registered("class_index").resized(address_bits);
    let exchange = exchange(&m, plan);
    let address = exchange.active.select(exchange.address, address);
    let address = address.registered("address");

    let weights = m.instance("weights", &weights::weights(read_out));
    let weight = weights.connect("address", address).output("weight");
    let weighed = visits
        .output("valid")
        .echoed("weighed", plan.visit_to_weight());
    let counts = (weighed & !updating).named("counts");
    let summary = m
        .instance("summary", &summary::summary(plan))
        .connect("start", start)
        .connect("next_pass", rewind)
        .connect("valid", counts)
        .connect("weight", weight)
        .connect("ended", ended & !updating)
        .connect("class_index", scored_class)
        .connect("commit", scored)
        .connect("pop", m.input("pop", 1));

    let update = m
        .instance("update", &update::update(plan))
        .connect("start", start)
        .connect("counts", counts)
        .connect("target", target)
        .connect("weight", weight)
        .connect(
            "wins",
            visits
                .output("wins")
                .delayed("wins", plan.visit_to_weight()),
        )
        .connect("loads", loads)
        .connect("offered", m.input("offered", weight.width()));
    let write = (weighed & updating) | (exchange.present & loads);
    weights
        .connect("write", write.echoed("write", update::latency(plan)))
        .connect(
            "write_address",
            address.delayed("address", plan.address_to_write()),
        )
        .connect("write_weight", update.output("updated"));

    m.output("rewind", rewind);
    m.output("step", visits.output("step"));
    m.output("done", done);
    m.output("label", summary.output("label"));
    m.output("score", summary.output("score"));
    m.output("found", exchange.present.select(weight, 0));
    m.finish()
}

/// The weights of one word of state, named in turn.
struct Exchange<'m> {
    active: Signal<'m>,
    address: Signal<'m>,
    /// High as each weight arrives, but not for the padding after the last.
    present: Signal<'m>,
}

fn exchange<'m>(m: &'m Builder, plan: &Plan) -> Exchange<'m> {
    let packing = plan.packing;
    let run = m.run("exchanging", packing.per_word, m.input("exchange", 1));
    let word = m.input("word_index", index_bits(packing.words));
    let place = m.join([run.index, word]).named("place");
    let to_weight = 1 + weights::latency(plan.weights());
    m.output("shift", run.active.echoed("arrived", to_weight));
    m.output(
        "exchanged",
        run.end.echoed("written", 1 + plan.address_to_write()),
    );
    Exchange {
        active: run.active,
        address: place.resized(index_bits(plan.weights())),
        present: (run.active & place.at_most(plan.weights() - 1)).echoed("present", to_weight),
    }
}
