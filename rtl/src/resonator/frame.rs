//! The part of a resonator that does not depend on what its vectors are made of.
//!
//! ```text
//!             +-> scan ----> (distances) -> ranking --+
//! sequencer --+                                       +-> (projector) -> (verifier) -> sequencer
//!             +-> picker -----------------------------+
//! ```
//!
//! A factor's update is a scan of its codebook and then a projection. A restart reuses the
//! projection, with a picked codeword as its only winner.

use super::picker;
use super::plan::{self, Plan};
use super::sequencer::{Control, sequence};
use crate::blocks;
use crate::builder::{Builder, Instance, Signal, bits_for, index_bits};

/// The signals that a datapath works from.
pub(super) struct Frame<'m> {
    pub control: Control<'m>,
    pub scan: Instance<'m>,
    /// The datapath connects its `distances`.
    pub ranking: Instance<'m>,
    /// The first row of the factor's codebook, if they all lie end to end.
    pub first_row: Signal<'m>,
    /// The word of the vectors that the scan or the projector asked for a cycle ago.
    pub fold: Signal<'m>,
    /// The codeword to restart from.
    pub picked: Signal<'m>,
    /// Pulses as the projector starts.
    pub project: Signal<'m>,
    /// The datapath drives this with the distance from the input to the sweep's candidate.
    pub verdict: Signal<'m>,
}

impl<'m> Frame<'m> {
    /// Surrounds a `projector` that has the ports of [`Steps`](super::steps::Steps), and `done`.
    pub fn new(m: &'m Builder, plan: &Plan, port: Instance<'m>, projector: Instance<'m>) -> Self {
        let (shape, total_rows) = (plan.shape(), plan.rows().sum());
        let (row_bits, size_bits) = (index_bits(total_rows), bits_for(plan.largest_size()));
        let scan = m.instance("scan", &blocks::scan(&plan.path, total_rows));
        let ranking = m.instance("ranking", &blocks::ranking(&shape, plan.settings.winners));
        let picker = m.instance(
            "picker",
            &picker::picker(plan.settings.restart_state(), size_bits),
        );

        let verdict = m.wire("candidate_distance", plan.distance_bits);
        let control = sequence(m, plan, port, projector, ranking.output("item"), verdict);
        let factor = control.factor;
        let first_row = factor
            .look_up(row_bits, plan::starts(plan.rows()))
            .named("first_row");
        let size = factor
            .look_up(size_bits, plan.sizes.iter().copied())
            .named("size");

        scan.connect("start", control.start_scan)
            .connect("first_row", first_row)
            .connect(
                "more_rows",
                factor.look_up(row_bits, plan.rows().map(|rows| rows - 1)),
            )
            .connect("may_finish", m.ones(1));
        let tags = blocks::RowTags::new(m, scan, &shape, m.ones(1), size, plan.to_distances);
        ranking
            .connect("valid", tags.stored)
            .connect("row", tags.row)
            .connect("first", tags.first)
            .connect("capture", tags.capture | projector.output("rewind"))
            .connect("pop", projector.output("pop"));
        picker
            .connect("reseed", control.take)
            .connect("start", control.start_pick)
            .connect("size", size);
        let ranked = tags.capture.echoed("capture", shape.latency() - 1);
        let project = (picker.output("done") | ranked).named("project");
        projector.connect("start", project);

        let fold = scan
            .output("active")
            .select(scan.output("fold"), projector.output("fold"));
        Self {
            control,
            scan,
            ranking,
            first_row,
            fold: fold.registered("fold"),
            picked: picker.output("index").resized(shape.item_bits()),
            project,
            verdict,
        }
    }
}
