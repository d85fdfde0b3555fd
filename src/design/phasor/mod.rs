//! Resonator designs over phasors: plain codebooks, residue numbers, paths and scenes.

mod images;
mod palette;
mod path;
mod products;
mod residues;
mod scene;
mod settings;
mod solver;
mod table;
mod vectors;

use std::cell::OnceCell;

use kenyon_golden::Factorization;
use kenyon_golden::phasor::{Codebook, PhasorResonator};
use kenyon_golden::resonator::FACTORS;
use kenyon_rtl::{Hardware, PhasorEngine};

use super::{Design, Keys, Value};
use crate::answers::{Answers, Cell};
use crate::output::Files;
use crate::{Error, Result, npy};

/// The keys of a resonator design that mean nothing to a binary one.
pub(super) const OWN_KEYS: [&str; 12] = [
    "magnitude_bits",
    "patience",
    "similarity",
    "products",
    "warm",
    "divisions",
    "path",
    "ticks",
    "size",
    "colours",
    "background",
    "whiten",
];

/// Reads a resonator design, unless it is a binary one.
pub(super) fn read(keys: Keys<'_>, hardware: &Hardware) -> Result<Option<Box<dyn Design>>> {
    let has_phases = match keys.integer("phase_bits", 1..=8_usize)? {
        Some(bits) => bits > 1,
        None => keys.get("codebooks").map_or(Ok(false), has_complex_file)?,
    };
    let read = match (keys.get("templates"), keys.get("moduli")) {
        (Some(_), _) => scene::read,
        _ if keys.flag("path")? => path::read,
        (None, Some(_)) => residues::read,
        _ if has_phases => products::read,
        _ => return refuse_own_keys(keys).map(|()| None),
    };
    read(keys, hardware).map(Some)
}

fn has_complex_file(files: Value<'_>) -> Result<bool> {
    let paths = files.list(FACTORS)?.into_iter().map(Value::file);
    let paths = paths.collect::<Result<Vec<_>>>()?;
    Ok(paths.iter().any(|path| npy::is_complex(path)))
}

fn refuse_own_keys(keys: Keys<'_>) -> Result<()> {
    let Some(key) = OWN_KEYS.iter().find(|key| keys.get(key).is_some()) else {
        return Ok(());
    };
    let error = Error::input(format!("`{key}` is for phasors, and this design is binary"));
    let advice = "phasors come with `phase_bits = 4`, complex codebooks, `moduli` or `templates`";
    Err(keys.blame(key, error.help(advice)))
}

/// What every kind of phasor design has: the resonator, in software and in hardware.
struct Core {
    resonator: PhasorResonator,
    hardware: Hardware,
    /// Whether the hardware's main job is to follow a path.
    tracking: bool,
    engine: OnceCell<Result<PhasorEngine, kenyon_rtl::Error>>,
}

impl Core {
    /// `derived`, with the settings that `keys` give in place of its own.
    fn new(keys: Keys<'_>, derived: &PhasorResonator, hardware: &Hardware) -> Result<Self> {
        let settings = settings::read(keys, derived)?;
        Ok(Self {
            resonator: PhasorResonator::new(derived.codebooks().to_vec(), settings)?,
            hardware: hardware.clone(),
            tracking: keys.flag("path")?,
            engine: OnceCell::new(),
        })
    }

    fn engine(&self) -> Result<&PhasorEngine, kenyon_rtl::Error> {
        let make = || {
            let engine = PhasorEngine::new(self.resonator.clone(), &self.hardware)?;
            Ok(if self.tracking {
                engine.tracking()
            } else {
                engine
            })
        };
        self.engine.get_or_init(make).as_ref().map_err(Clone::clone)
    }

    /// Such as `resonator: 3 x 5 codewords of 64 phases of 4 bits`, and then `purpose`.
    fn describe(&self, purpose: &str) -> String {
        let codebooks = self.resonator.codebooks();
        let sizes = Vec::from_iter(codebooks.iter().map(|book| book.size().to_string()));
        let (sizes, dim, bits) = (sizes.join(" x "), self.resonator.dim(), codebooks[0].bits());
        format!(
            "resonator: {sizes} codewords of {dim} phases of {} bits{purpose}",
            bits.get()
        )
    }

    /// The columns of every resonator, and then `more`.
    fn columns(&self, more: &[&str]) -> Vec<String> {
        let mut columns = super::resonator::columns(self.resonator.codebooks().len());
        columns.extend(more.iter().map(|&name| name.to_owned()));
        columns
    }

    /// Writes a line. Without `factors` their cells are empty.
    fn write<'c>(
        &self,
        answers: &mut Answers,
        row: usize,
        verdict: Verdict,
        factors: &[usize],
        more: impl IntoIterator<Item = Cell<'c>>,
    ) -> Result<()> {
        let verdict = [
            Cell::Truth(verdict.solved),
            Cell::Number(verdict.sweeps as i64),
        ];
        let factor = |index: usize| {
            factors
                .get(index)
                .map_or(Cell::Empty, |&found| found.into())
        };
        let factors = (0..self.resonator.codebooks().len()).map(factor);
        answers.push(row, verdict.into_iter().chain(factors).chain(more))
    }

    fn export(&self) -> Files {
        let bytes = |book: &Codebook| npy::phasors_to_bytes(book.dim(), book.codewords());
        super::resonator::codebook_files(self.resonator.codebooks().iter().map(bytes))
    }
}

/// How a query went, in all the factorizations that it took.
#[derive(Clone, Copy)]
struct Verdict {
    solved: bool,
    sweeps: u64,
}

impl From<&Factorization> for Verdict {
    fn from(answer: &Factorization) -> Self {
        Self {
            solved: answer.solved,
            sweeps: answer.sweeps.into(),
        }
    }
}
