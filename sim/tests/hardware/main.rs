//! The generated hardware, in real Verilator.

mod board;
mod broken;
mod builder;
mod classifier;
mod fly;
mod icarus;
mod mutants;
mod netlist;
mod phasor;
mod proofs;
mod random;
mod resonator;
mod search;

use kenyon_rtl::Engine;
use kenyon_sim::{Error, Options, Report, Sources, Verilator, cosim};

fn verilator() -> Verilator {
    // The space shows that builds do not depend on the cache's path.
    let cache = concat!(env!("CARGO_TARGET_TMPDIR"), "/verilator cache");
    Verilator::new("verilator", cache).expect("`make test` installs Verilator")
}

/// Unwraps a tool's result, showing its log if it failed.
fn succeeds<T>(result: Result<T, Error>) -> T {
    result.unwrap_or_else(|error| match &error {
        Error::ToolFailed { log, .. } => {
            panic!("{error}\n{}", std::fs::read_to_string(log).unwrap())
        }
        _ => panic!("{error}"),
    })
}

/// Lints `engine` and co-simulates it with stalls and, cycle for cycle, without.
fn verify(engine: &dyn Engine) -> Report {
    let (verilator, sources) = (verilator(), Sources::new(&engine.module(), engine.prefix()));
    succeeds(verilator.lint(&sources));
    let compiled = succeeds(verilator.compile(&sources));
    let [_, _, report] = [(1, true), (2, true), (3, false)].map(|(seed, stalls)| {
        let options = Options {
            seed,
            stalls,
            ..Options::default()
        };
        let report = cosim(engine, &compiled, &options, &mut |_, _| {}).unwrap();
        assert_eq!(report.mismatches, 0, "{}", report.first_mismatches[0]);
        assert!(report.transactions > report.queries && report.queries > 0);
        report
    });
    assert_eq!(report.cycles, report.model_cycles);
    report
}
