use std::f64::consts::{PI, TAU};

use kenyon_golden::Generator;
use kenyon_golden::phasor::{
    Attractor, Bundle, Codebook, Complex, Complex64, PhaseBits, Phasors, Polar, Powers, Precision,
    VonMises, angle,
};

use super::{assert_refused, widths};
use crate::plain::dim;

/// How far `phase` is from the angle of `value`, in phases.
fn error(phase: u8, bits: PhaseBits, value: Complex64) -> f64 {
    let step = TAU / bits.levels() as f64;
    (Complex64::cis(f64::from(phase) * step) / value)
        .arg()
        .abs()
        / step
}

fn worst_error(vector: &Phasors, values: impl IntoIterator<Item = Complex64>) -> f64 {
    let pairs = vector.phases().iter().zip(values);
    pairs
        .map(|(&phase, value)| error(phase, vector.bits(), value))
        .fold(0.0, f64::max)
}

fn normal_values(length: usize, generator: &mut Generator) -> Vec<Complex64> {
    (0..length)
        .map(|_| Complex::new(generator.normal(), generator.normal()))
        .collect()
}

#[test]
fn cutting_errs_by_half_a_phase_and_binding_adds_nothing() {
    let mut generator = Generator::new(1);
    for bits in widths() {
        let values = [(); 2].map(|()| normal_values(999, &mut generator));
        let [a, b] = [0, 1].map(|which| Phasors::from_complex(&values[which], bits).unwrap());
        assert!(worst_error(&a, values[0].clone()) <= 0.5);

        let pairs = || a.to_complex().into_iter().zip(b.to_complex());
        assert!(worst_error(&a.bind(&b), pairs().map(|(a, b)| a * b)) < 1e-9);
        assert!(worst_error(&a.unbind(&b), pairs().map(|(a, b)| a * b.conj())) < 1e-9);
        assert_eq!(Phasors::from_complex(&a.to_complex(), bits).unwrap(), a);
        assert_eq!(a.with_bits(PhaseBits::FINEST).with_bits(bits), a);
    }
}

#[test]
fn a_permutation_rotates_either_way() {
    let vector = Phasors::from_fn(dim(5), PhaseBits::USUAL, |at| at as u8);
    assert_eq!(vector.permute(2).phases(), [3, 4, 0, 1, 2]);
    assert_eq!(vector.permute(-6).phases(), [1, 2, 3, 4, 0]);
}

#[test]
fn similarity_is_within_its_bound_for_every_difference() {
    for bits in widths() {
        for phase in 0..bits.levels() {
            let vector = Phasors::from_fn(dim(3), bits, |_| phase as u8);
            let (one, exact) = (
                Phasors::identity(dim(3), bits),
                Complex64::cis(TAU * phase as f64 / bits.levels() as f64),
            );
            assert!((vector.similarity(&one) - exact.re).abs() < 0.004);
            assert!((f64::from(vector.dot(&one).im) / 3.0 - 127.0 * exact.im).abs() <= 0.5);
        }
    }
}

#[test]
fn the_angle_of_an_integer_errs_by_a_hundredth_of_a_phase_more_than_rounding() {
    let mut generator = Generator::new(2);
    let small = (-20..=20).flat_map(|re| (-20..=20).map(move |im| Complex::new(re, im)));
    let mut part = |shift| generator.next_u64() as i64 >> shift;
    let any = Vec::from_iter((0..6200).map(|n| Complex::new(part(n % 62), part(n % 62))));
    let extreme = [
        Complex::new(i64::MIN, i64::MIN),
        Complex::new(i64::MAX, i64::MIN),
        Complex::new(i64::MIN, 0),
    ];
    for point in small
        .chain(any)
        .chain(extreme)
        .filter(|&point| point != Complex::ZERO)
    {
        let value = Complex::new(point.re as f64, point.im as f64);
        for bits in widths() {
            assert!(
                error(angle(point, bits), bits, value) <= 0.51,
                "{point}, {bits:?}"
            );
        }
    }
    assert_eq!(angle(Complex::ZERO, PhaseBits::USUAL), 0);
}

#[test]
fn a_bundle_is_the_weighted_sum_to_half_a_unit_a_term() {
    let mut generator = Generator::new(3);
    let (mut bundle, mut exact, mut bound) =
        (Bundle::new(dim(300)), vec![Complex64::ZERO; 300], 0.0);
    for (bits, n) in widths().zip(-3..) {
        let (vector, weight) = (
            Phasors::random(dim(300), bits, &mut generator),
            Complex::new(n, 2 - n),
        );
        bundle.add_weighted(&vector, weight).unwrap();
        let weight = Complex64::new(weight.re.into(), weight.im.into());
        for (sum, value) in exact.iter_mut().zip(vector.to_complex()) {
            *sum += value * weight;
        }
        bound += weight.norm() * 0.5_f64.sqrt() / 127.0;
    }
    assert!(
        bundle
            .to_complex()
            .iter()
            .zip(exact)
            .all(|(ours, exact)| (ours - exact).norm() <= bound)
    );
    assert!(worst_error(&bundle.to_phasors(PhaseBits::FINE), bundle.to_complex()) <= 0.51);
}

#[test]
fn powers_are_the_nearest_phases() {
    for period in [2, 7, 50, 65_536] {
        let frequencies = Vec::from_iter((0..200).map(|at| at * at * 37 - 999));
        let powers = Powers::new(period, frequencies.clone()).unwrap();
        for (bits, exponent) in widths().zip([0, 1, -1, 3, 49, 65_535, -1_000_003_i64]) {
            let turns = frequencies
                .iter()
                .map(|&k| (i64::from(k) * exponent % i64::from(period)) as f64 / f64::from(period));
            let exact = turns.map(|turns| Complex64::cis(TAU * turns));
            assert!(worst_error(&powers.power(exponent, bits), exact) <= 0.5 + 1e-9);
        }
    }
}

#[test]
fn magnitudes_are_scaled_to_the_typical_one_whatever_the_unit() {
    let precision = Precision::new(PhaseBits::USUAL, 3).unwrap();
    for unit in [1.0, 1e-300, 1e300] {
        let mut values = vec![Complex64::new(0.0, unit); 100];
        (values[0], values[1], values[2]) = (
            Complex64::ZERO,
            Complex64::from(-2.0 * unit),
            Complex64::from(4.0 * unit),
        );
        let polar = Polar::from_complex(&values, precision).unwrap();
        assert_eq!(polar.magnitudes()[..4], [0, 6, 7, 3]);
        assert_eq!(polar.phasors().phases()[..4], [0, 8, 0, 4]);
    }
}

#[test]
fn noise_has_the_mean_cosine_of_its_distribution() {
    let one = Phasors::identity(dim(40_000), PhaseBits::FINEST);
    for kappa in [0.0, 0.5, 2.0, 10.0] {
        let angles = || (0..1000).map(|step| PI * (f64::from(step) + 0.5) / 1000.0);
        let density = |angle: f64| (kappa * angle.cos()).exp();
        let mean = angles().map(|a| a.cos() * density(a)).sum::<f64>()
            / angles().map(density).sum::<f64>();
        let noisy = one.with_noise(&VonMises::new(kappa).unwrap(), &mut Generator::new(4));
        assert!(
            (noisy.similarity(&one) - mean).abs() < 0.012,
            "kappa {kappa}"
        );
    }
}

#[test]
fn an_attractor_step_is_the_published_one() {
    let (bits, mut generator) = (PhaseBits::FINEST, Generator::new(5));
    let codebook = Codebook::random(dim(400), bits, 8, &mut generator).unwrap();
    let noisy = codebook
        .codeword(5)
        .with_noise(&VonMises::new(1.0).unwrap(), &mut generator);
    let mut exact = vec![Complex64::ZERO; 400];
    for word in codebook.codewords().map(|word| word.to_complex()) {
        let weight: Complex64 = word
            .iter()
            .zip(noisy.to_complex())
            .map(|(c, z)| c.conj() * z)
            .sum();
        exact
            .iter_mut()
            .zip(word)
            .for_each(|(sum, c)| *sum += c * weight);
    }
    let attractor = Attractor::new(&codebook);
    assert!(worst_error(&attractor.step(&noisy).unwrap(), exact) < 1.0);
    let settled = attractor
        .with_winners(1)
        .unwrap()
        .settle(&noisy, 5)
        .unwrap();
    assert!(settled.similarity(&codebook.codeword(5)) > 0.99);
}

#[test]
fn values_without_an_angle_are_refused() {
    let from = |last| Phasors::from_complex(&[Complex64::ZERO, last], PhaseBits::USUAL);
    assert_refused(
        from(Complex::new(1.0, f64::NAN)),
        "NaN or an infinity, at position 1",
    );
    assert_refused(from(Complex::new(f64::INFINITY, 0.0)), "NaN or an infinity");
    assert_refused(from(Complex64::ZERO), "is blank");
    assert_refused(PhaseBits::new(9), "`phase_bits` is 9");
    assert_refused(VonMises::new(f64::NAN), "kappa");
    assert_refused(Codebook::new(&[]), "a codebook's size is 0");
}
