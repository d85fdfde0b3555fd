//! A handful of mutants. `make mutants` measures the share that is caught.

use kenyon_sim::mutate;

use crate::random::{Dice, ENGINES};
use crate::{succeeds, verilator};

const HANDFUL: usize = 12;

/// Some mutants change nothing, above all in random designs, which have idle parts.
#[test]
fn most_mutants_of_each_engine_are_caught() {
    for (index, design) in ENGINES.iter().enumerate() {
        let engine = design(&mut Dice::new(index));
        let verdicts = succeeds(mutate(&*engine, &verilator(), HANDFUL, 1, &mut |_, _| {}));
        assert_eq!(verdicts.mutants, HANDFUL);
        assert!(
            verdicts.survivors.len() < HANDFUL / 2,
            "engine {index}: {:?}",
            verdicts.survivors
        );
    }
}
