//! How good the checking is: the share of small faults that co-simulation catches.

use kenyon_golden::Generator;
use kenyon_rtl::Engine;
use kenyon_rtl::builder::{MUTANT_PORT, Mutation};

use crate::{Compiled, Error, Options, Sources, Verilator, cosim};

/// What became of a set of mutants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdicts {
    /// How many there were.
    pub mutants: usize,
    /// Those that passed co-simulation.
    pub survivors: Vec<Mutation>,
}

/// Co-simulates `count` mutants of `engine`, each with stalls and then without, until it is caught.
/// `progress` gets the number of mutants done and planned.
pub fn mutate(
    engine: &dyn Engine,
    verilator: &Verilator,
    count: usize,
    seed: u64,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Verdicts, Error> {
    let module = engine.module();
    let mutations = module.mutations(count, &mut Generator::new(seed));
    let mut sources = Sources::new(&module.with_mutations(&mutations), engine.prefix());
    // A changed comparison may be one that Verilator can see is constant.
    sources.files[0].text.insert_str(
        0,
        "`verilator_config\nlint_off -rule UNSIGNED\nlint_off -rule CMPCONST\n`verilog\n",
    );
    let compiled = verilator.compile(&sources)?;
    let mutant = |number: usize| compiled.holding(MUTANT_PORT, &(number as u16).to_le_bytes());
    if is_caught(engine, &mutant(0), seed)? {
        return Err(Error::FailsUnmutated);
    }

    let (mutants, mut survivors) = (mutations.len(), Vec::new());
    for (index, mutation) in mutations.into_iter().enumerate() {
        progress(index, mutants);
        if !is_caught(engine, &mutant(index + 1), seed)? {
            survivors.push(mutation);
        }
    }
    Ok(Verdicts { mutants, survivors })
}

fn is_caught(engine: &dyn Engine, compiled: &Compiled, seed: u64) -> Result<bool, Error> {
    for (seed, stalls) in [(seed, true), (seed.wrapping_add(1), false)] {
        let options = Options {
            seed,
            stalls,
            stop_early: true,
            ..Options::default()
        };
        if cosim(engine, compiled, &options, &mut |_, _| {})?.mismatches > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}
