//! The largest model that a board holds.

use kenyon_fpga::{Board, Build};
use kenyon_golden::Dim;
use kenyon_golden::classifier::{Classes, Classifier, Encoder, Encoding};
use kenyon_rtl::{ClassifierEngine, Engine, Hardware};

use super::{Job, Size};
use crate::{Error, Result};

/// Dimensions are tried in whole blocks of the encoder.
const STEP: usize = 64;

/// Trains a model of dimension `dim`, or else of the largest that fits. None if none fits.
pub fn train_to_fit(
    job: &Job<'_>,
    board: &Board,
    dim: Option<usize>,
) -> Result<Option<Classifier>> {
    let mut encodings = vec![job.likely_encoding()];
    while let Some(size) = largest(job, board, dim, &encodings) {
        let classifier = job.train(size)?;
        if holds(board, &classifier) {
            return Ok(Some(classifier));
        }
        // Training chose an encoder that takes more room than was left for it.
        encodings.push(classifier.encoder().encoding());
    }
    Ok(None)
}

/// The largest size that fits with each of `encodings`: by dimension first, then by class bits.
fn largest(
    job: &Job<'_>,
    board: &Board,
    dim: Option<usize>,
    encodings: &[Encoding],
) -> Option<Size> {
    let fits = |size: Size| {
        let fits = |&encoding| {
            job.outline(size, encoding)
                .is_ok_and(|model| holds(board, &model))
        };
        encodings.iter().all(fits)
    };
    let widths = match job.options.class_bits {
        Some(bits) => bits..=bits,
        None => 1..=Classes::MAX_BITS,
    };
    let dims: Vec<Dim> = match dim {
        Some(dim) => vec![Dim::new(dim).ok()?],
        None => (STEP..=Encoder::MAX_DIM)
            .step_by(STEP)
            .flat_map(Dim::new)
            .collect(),
    };
    let class_bits = *widths.start();
    let fitting = dims.partition_point(|&dim| fits(Size { dim, class_bits }));
    let &dim = dims[..fitting].last()?;
    let mut sizes = widths.rev().map(|class_bits| Size { dim, class_bits });
    sizes.find(|&size| fits(size))
}

/// Whether the hardware of `classifier` has room on `board`, going by its memories.
pub fn holds(board: &Board, classifier: &Classifier) -> bool {
    let engine = || ClassifierEngine::new(classifier.clone(), &Hardware::default());
    classifier.classes().memory_bits() as u64 <= board.device().block_ram_bits()
        && engine().is_ok_and(|engine| has_room(board, &engine))
}

/// Whether `engine` has room on `board`, going by its memories.
pub fn has_room(board: &Board, engine: &dyn Engine) -> bool {
    let module = engine.module();
    board.block_rams_for(&module) <= board.device().block_rams
        && Build::new(&module, engine.protocol(), board, None).is_ok()
}

pub fn too_large(job: &Job<'_>, board: &Board) -> Error {
    let (name, classes, rams) = (board.name(), job.capacity, board.device().block_rams);
    let (dim, advice) = match job.options.dim {
        Some(dim) => (dim, "leave out `--dim` for the largest that fits"),
        None => (STEP, "take a larger board, or fewer classes or columns"),
    };
    Error::check(format!(
        "{classes} classes at D = {dim} do not fit the {rams} block RAMs of {name}"
    ))
    .help(advice)
}
