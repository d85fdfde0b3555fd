//! The checker must catch hardware that is wrong in each way that it claims to look for.

use kenyon_golden::Selection;
use kenyon_rtl::Engine;
use kenyon_sim::{Error, Mismatch, Options, Sources, Verilator, cosim};

use crate::{resonator, search, succeeds, verilator};

const SEED: u64 = 42;

/// The first mismatch of `engine` with `from` replaced by `to` in one block's Verilog.
fn caught(engine: &dyn Engine, stalls: bool, block: &str, from: &str, to: &str) -> Mismatch {
    let mut sources = Sources::new(&engine.module(), engine.prefix());
    let file = sources
        .files
        .iter_mut()
        .find(|file| file.name == format!("kenyon_{block}.v"))
        .unwrap();
    assert!(file.text.contains(from), "no `{from}` in\n{}", file.text);
    file.text = file.text.replace(from, to);

    let compiled = succeeds(verilator().compile(&sources));
    let options = Options {
        seed: SEED,
        stalls,
        ..Options::default()
    };
    let report = cosim(engine, &compiled, &options, &mut |_, _| {}).unwrap();
    assert!(report.mismatches > 0, "`{to}` went unnoticed");
    report.first_mismatches[0].clone()
}

fn caught_in_search(block: &str, from: &str, to: &str) -> Mismatch {
    let engine = search::engine(32, 0, 12, Selection::top(2), [32, 1, 1, 32]);
    caught(&engine, true, block, from, to)
}

#[test]
fn a_wrong_tie_rule_is_named_by_transaction_field_values_and_seed() {
    let mismatch = caught_in_search("sorted_list", " < ", " <= ");
    let Mismatch {
        transaction,
        field,
        expected,
        found,
        ..
    } = &mismatch;
    assert!(field.ends_with(", item"), "{mismatch}");
    assert!(
        expected.parse::<u32>().unwrap() < found.parse().unwrap(),
        "{mismatch}"
    );
    assert_eq!(
        mismatch.to_string(),
        format!(
            "transaction {transaction} (query), {field}: the golden model has {expected}, the hardware {found} (seed 42)"
        )
    );
}

#[test]
fn a_count_that_wraps_only_at_the_full_dimension() {
    caught_in_search("weight", "count = ones_count", "count = ones_count & 6'd31");
}

#[test]
fn a_reply_that_ignores_stalls() {
    let mismatch = caught_in_search("skid_buffer", "~out_valid | out_ready", "1'b1");
    assert_eq!(mismatch.field, "stream", "{mismatch}");
}

#[test]
fn a_reader_that_takes_idle_cycles_for_beats() {
    caught_in_search(
        "reader",
        "arrived_1 <= s_axis_tvalid & s_axis_tready",
        "arrived_1 <= s_axis_tready",
    );
}

#[test]
fn a_register_that_relies_on_starting_at_zero() {
    caught_in_search("search", "if (rst) count <= 4'd0;\n    else ", "");
}

#[test]
fn a_register_that_reset_misses_in_mid_request() {
    let from = "always @(posedge clk)\n    if (rst) in_payload <= 1'd0;\n    else ";
    caught_in_search(
        "reader",
        from,
        "initial in_payload = 1'd0;\n  always @(posedge clk) ",
    );
}

#[test]
fn an_engine_that_never_replies() {
    let mismatch = caught_in_search("scan", "finish = active", "finish = 1'b0 & active");
    assert!(mismatch.found.starts_with("no beat in"), "{mismatch}");
}

#[test]
fn right_answers_that_come_late() {
    let engine = search::engine(32, 0, 12, Selection::top(2), [32, 1, 1, 32]);
    let mismatch = caught(
        &engine,
        false,
        "search",
        ".may_finish(~reply_owed)",
        ".may_finish(~reply_owed & ~m_axis_tvalid)",
    );
    assert!(mismatch.field.starts_with("cycles"), "{mismatch}");
}

#[test]
fn a_resonator_whose_dead_zone_is_off_by_one() {
    let engine = resonator::engine(64, &[9, 9, 9], [16, 1, 16], |_| {});
    let mismatch = caught(
        &engine,
        true,
        "projector",
        "upper <= dead",
        "upper <= ~(-dead)",
    );
    assert_eq!(mismatch.request, "factorize");
}

#[test]
fn a_missing_or_failing_tool_is_named() {
    let missing = Verilator::new("no-such-verilator", "unused").unwrap_err();
    assert!(
        missing
            .to_string()
            .starts_with("cannot run no-such-verilator")
    );

    let engine = search::engine(8, 1, 1, Selection::top(1), [8, 1, 1, 8]);
    let mut sources = Sources::new(&engine.module(), engine.prefix());
    sources.files[0].text += "this is not Verilog";
    let Err(Error::ToolFailed { log, .. }) = verilator().compile(&sources) else {
        panic!("broken Verilog compiled");
    };
    assert!(
        std::fs::read_to_string(log)
            .unwrap()
            .contains("syntax error")
    );
}
