//! Nested role-filler records: the example of Dasgupta's talk, and larger ones of its form.
//!
//! The example is `Sanjoy * (City * San Diego + Sign * Taurus)`: one person with two facts.

use kenyon_golden::structures::{Record, RecordCode, Value};
use kenyon_golden::{Dim, Generator, ItemMemory};
use rayon::prelude::*;

use crate::Result;
use crate::reproduce::{Context, Experiment, Figure, Findings, Target};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "records",
    about: "Nested role-filler records such as Sanjoy: (City: San Diego), (Sign: Taurus), decoded",
    data: &[],
    run,
};

const TRIALS: usize = 200;
const ROLES: usize = 20;
const FILLERS: usize = 1000;

/// A record of people, each with a filler for some roles.
#[derive(Clone, Copy)]
struct Shape {
    name: &'static str,
    dim: usize,
    people: usize,
    facts: usize,
}

const EXAMPLE: Shape = Shape {
    name: "the talk's example",
    dim: 512,
    people: 1,
    facts: 2,
};
const VILLAGE: Shape = Shape {
    name: "10 people x 10 facts",
    dim: 10_000,
    people: 10,
    facts: 10,
};

fn run(_: &Context<'_>) -> Result<Findings> {
    let mut figures = Vec::new();
    for shape in [EXAMPLE, VILLAGE] {
        let trials = (0..TRIALS as u64)
            .into_par_iter()
            .map(|seed| trial(shape, seed));
        let outcomes: Vec<_> = trials.collect::<Result<_>>()?;
        let facts = outcomes.iter().map(|outcome| outcome.facts_read).sum();
        let whole = outcomes.iter().filter(|outcome| outcome.decoded).count();
        let figure = |what, hits, trials| {
            let label = format!("{what} (%), {}, D = {}", shape.name, shape.dim);
            Figure::share(label, hits, trials, Target::AtLeast(99.0))
        };
        figures.push(figure(
            "facts read",
            facts,
            TRIALS * shape.people * shape.facts,
        ));
        figures.push(figure("decoded whole", whole, TRIALS));
    }
    Ok(figures.into())
}

struct Outcome {
    /// How many facts one look at their path gave rightly.
    facts_read: usize,
    /// Whether the whole record came back, with no hint of its form.
    decoded: bool,
}

fn trial(shape: Shape, seed: u64) -> Result<Outcome> {
    let (dim, mut generator) = (Dim::new(shape.dim)?, Generator::new(seed));
    let [roles, fillers] = [ROLES, FILLERS].map(|len| ItemMemory::random(dim, len, &mut generator));
    let code = RecordCode::new(roles, fillers)?;

    let (mut record, mut facts) = (Record::new(), Vec::new());
    for person in 0..shape.people {
        let mut own = Record::new();
        for role in ROLES - shape.facts..ROLES {
            let filler = generator.below(FILLERS);
            own.insert(role, Value::Filler(filler));
            facts.push(([person, role], filler));
        }
        record.insert(person, Value::Record(own));
    }

    let sum = code.encode(&record)?;
    let read = facts
        .iter()
        .filter(|(path, filler)| code.get(&sum, path) == Ok(Some(*filler)));
    Ok(Outcome {
        facts_read: read.count(),
        decoded: code.decode(&sum) == Ok(record),
    })
}
