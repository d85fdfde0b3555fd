use kenyon_golden::{Dim, Distance, Resonator, Settings, random_codebooks};
use kenyon_rtl::{Hardware, ResonatorEngine};

use crate::verify;

/// A resonator with derived settings, but few enough sweeps that non-products are simulated too.
pub fn engine(
    dim: usize,
    sizes: &[usize],
    [word, lanes, stream]: [usize; 3],
    adjust: impl FnOnce(&mut Settings),
) -> ResonatorEngine {
    let codebooks = random_codebooks(Dim::new(dim).unwrap(), sizes, 11).unwrap();
    let mut settings = Settings {
        max_sweeps: 40,
        ..Settings::derive(&codebooks).unwrap()
    };
    adjust(&mut settings);
    let hardware = Hardware {
        word_bits: Some(word),
        lanes: Some(lanes),
        stream_bits: Some(stream),
        ..Hardware::default()
    };
    ResonatorEngine::new(Resonator::new(codebooks, settings).unwrap(), &hardware).unwrap()
}

#[test]
fn three_factors_folded() {
    verify(&engine(256, &[16, 16, 16], [32, 1, 32], |_| {}));
}

#[test]
fn unequal_sizes_in_lanes_at_an_odd_dimension() {
    verify(&engine(107, &[3, 21, 9], [24, 4, 8], |settings| {
        (
            settings.winners,
            settings.echo,
            settings.dead,
            settings.restart,
        ) = (5, 7, 11, 3);
    }));
}

#[test]
fn two_factors_in_one_word_with_one_winner() {
    verify(&engine(64, &[12, 5], [64, 2, 64], |settings| {
        (
            settings.winners,
            settings.echo,
            settings.dead,
            settings.restart,
        ) = (1, 0, 0, 1);
        settings.accept = Distance::new(9);
    }));
}

#[test]
fn six_factors_with_the_largest_shares() {
    verify(&engine(96, &[2, 3, 1, 4, 2, 3], [32, 1, 16], |settings| {
        (settings.echo, settings.dead) = (63, 63)
    }));
}

#[test]
fn sixteen_lanes() {
    verify(&engine(32, &[40, 17], [16, 16, 16], |settings| {
        settings.winners = 2
    }));
}

#[test]
fn nothing_to_choose_from() {
    verify(&engine(3, &[1, 1], [3, 1, 32], |settings| {
        settings.max_sweeps = 1
    }));
}
