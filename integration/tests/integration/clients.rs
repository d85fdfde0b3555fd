//! cocotb's bus masters, which others wrote, drive a core and its wrappers in Icarus.

use kenyon_golden::Selection;
use kenyon_integration::Bus;

use crate::bench::{Bench, search};

/// Runs the tests of `cocotb_tests.py` whose names match `filter`.
fn cocotb(bench: &Bench, filter: &str) {
    bench.shell(&format!(
        r#"python="$TESTS/../../target/clients/bin/python"
           test -x "$python" || {{ echo '`make test` installs cocotb'; exit 1; }}
           "$python" "$TESTS/cocotb_tests.py" {} '{filter}'"#,
        bench.kit.top
    ));
}

/// The wrapper is lint-clean and refuses what it should, and `search.c` gets the golden model's
/// matches through the header's driver.
fn serves_a_cpu(bus: Bus, stream_bits: usize, filter: &str) {
    let (engine, inputs, expected) = search(Selection::top(3), stream_bits);
    let bench = Bench::new(&engine, Some(bus));
    bench.shell("verilator --lint-only -Wall $(ls *.v | grep -v _tb.v)");
    bench.compile("search", "", &inputs);
    cocotb(&bench, filter);
    assert_eq!(Vec::from_iter(bench.shell("cat results").lines()), expected);
}

#[test]
fn a_core_on_axi_streams() {
    let (engine, ..) = search(Selection::top(3), 16);
    cocotb(&Bench::new(&engine, None), "stream_");
}

#[test]
fn axi_lite_on_a_stream_of_its_own_width() {
    serves_a_cpu(Bus::AxiLite, 32, "bus_|axi_");
}

#[test]
fn axi_lite_on_a_narrow_stream() {
    serves_a_cpu(Bus::AxiLite, 8, "bus_");
}

#[test]
fn wishbone_on_a_wide_stream() {
    serves_a_cpu(Bus::Wishbone, 128, "bus_");
}
