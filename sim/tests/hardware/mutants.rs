//! A handful of mutants. `make mutants` measures the share that is caught.

use kenyon_sim::mutate;

use crate::random::{Dice, ENGINES};
use crate::{succeeds, verilator};

#[test]
fn mutants_of_each_engine_are_caught() {
    for (index, design) in ENGINES.iter().enumerate() {
        let engine = design(&mut Dice::new(index));
        let verdicts = succeeds(mutate(&*engine, &verilator(), 12, 1, &mut |_, _| {}));
        assert_eq!(verdicts.mutants, 12);
        assert!(
            verdicts.survivors.len() <= 3,
            "engine {index}: {:?}",
            verdicts.survivors
        );
    }
}
