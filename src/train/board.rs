//! The largest model that a board holds.

use kenyon_fpga::{Board, Build};
use kenyon_golden::Dim;
use kenyon_golden::classifier::{Classes, Classifier, Encoder, Encoding};
use kenyon_rtl::{ClassifierEngine, Engine, Hardware};

use super::Job;
use crate::{Error, Result};

/// Dimensions are tried in whole blocks of the encoder.
const STEP: usize = 64;

/// Trains with the largest dimension that fits, or with the given one if that fits.
pub fn train_to_fit(job: &Job<'_>, board: &Board) -> Result<Classifier> {
    let (given_bits, mut encoding) = (job.options.class_bits, job.likely_encoding());
    // A learning model's memory holds counters, however many of their bits are compared.
    let class_bits = given_bits.or((!job.options.learn).then_some(1));
    let fits = |dim, encoding: Encoding, bits| {
        let outline = Dim::new(dim)
            .map_err(Error::from)
            .and_then(|dim| job.outline(dim, encoding, bits));
        outline.is_ok_and(|outline| holds(board, &outline))
    };
    let mut limit = Encoder::MAX_DIM;
    loop {
        let dims: Vec<usize> = match job.options.dim {
            Some(dim) => Vec::from_iter((dim <= limit).then_some(dim)),
            None => (STEP..=limit).step_by(STEP).collect(),
        };
        let fitting = dims.partition_point(|&dim| fits(dim, encoding, class_bits.unwrap_or(1)));
        let Some(&dim) = dims[..fitting].last() else {
            return Err(too_large(job, board));
        };
        // With a given dimension, spare memory may go to wider classes.
        let widest_fit = job.options.dim.is_some() && fits(dim, encoding, Classes::MAX_BITS);
        let classifier = job.train(
            Dim::new(dim)?,
            if widest_fit { given_bits } else { class_bits },
        )?;
        if holds(board, &classifier) {
            return Ok(classifier);
        }
        (encoding, limit) = (classifier.encoder().encoding(), dim - 1);
    }
}

fn holds(board: &Board, classifier: &Classifier) -> bool {
    let device = board.device();
    let module = || {
        Some(
            ClassifierEngine::new(classifier.clone(), &Hardware::default())
                .ok()?
                .module(),
        )
    };
    classifier.classes().memory_bits() as u64 <= device.block_ram_bits()
        && module().is_some_and(|module| {
            board.block_rams_for(&module) <= device.block_rams
                && Build::new(&module, board, None).is_ok()
        })
}

fn too_large(job: &Job<'_>, board: &Board) -> Error {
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
