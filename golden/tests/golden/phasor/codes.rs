use std::collections::HashSet;

use kenyon_golden::Generator;
use kenyon_golden::phasor::{
    FractionalEncoder, HexagonalCode, KernelShape, Moduli, PathCode, PathIntegrator, PhaseBits,
    Phasors, ResidueSystem, VonMises, from_axes, lattice_points, to_axes,
};

use super::assert_refused;
use crate::plain::dim;

fn system(moduli: &[u32], length: usize) -> ResidueSystem {
    ResidueSystem::new(Moduli::new(moduli).unwrap(), dim(length), 1).unwrap()
}

#[test]
fn fractional_powers_add_exactly_and_have_their_kernel() {
    let sinc = |x: f64| (std::f64::consts::PI * x).sin() / (std::f64::consts::PI * x);
    let kernels: [(_, &dyn Fn(f64) -> f64); 4] = [
        (KernelShape::Sinc, &sinc),
        (KernelShape::SincSquared, &|x| sinc(x).powi(2)),
        (KernelShape::Gaussian, &|x| (-x * x / 2.0).exp()),
        (KernelShape::Laplace, &|x| (-x.abs()).exp()),
    ];
    for (shape, kernel) in kernels {
        let encoder = FractionalEncoder::new(dim(10_000), 2, shape, 1).unwrap();
        let [a, b, sum] = [[-700.25, 3.0], [0.125, -9.5], [-700.125, -6.5]]
            .map(|point| encoder.turns(&point).unwrap());
        assert!(a.iter().zip(b).map(|(a, b)| a + b).eq(sum));

        let z = |x: f64, y: f64| encoder.encode(&[40.0 + x, y], PhaseBits::FINEST).unwrap();
        for (x, y) in [(0.3, 0.01), (1.0, 0.2), (-1.5, 0.5), (0.4, -2.5)] {
            assert!(
                (z(0.0, 0.0).similarity(&z(x, y)) - kernel(x) * kernel(y)).abs() < 0.03,
                "{shape:?}"
            );
            assert!((shape.at(x) - kernel(x)).abs() < 1e-12);
        }
        assert_refused(encoder.turns(&[f64::NAN, 0.0]), "a coordinate must be");
        assert_refused(encoder.turns(&[0.0]), "expected 2 coordinates");
    }
}

#[test]
fn residues_give_their_number_back() {
    let small = Moduli::new(&[4, 9, 5]).unwrap();
    let large = Moduli::new(&[65_536, 65_535, 4093]).unwrap();
    let cases = (0..180)
        .map(|n| (&small, n))
        .chain([1, 1 << 40, large.range() - 1].map(|n| (&large, n)));
    for (moduli, number) in cases {
        assert_eq!(moduli.number(&moduli.residues(number).unwrap()), Ok(number));
    }
}

#[test]
fn arithmetic_on_residue_vectors_is_exact() {
    let (system, mut generator) = (system(&[2, 13, 101], 300), Generator::new(1));
    let (range, z) = (system.moduli().range(), |number| {
        system.encode(number).unwrap()
    });
    for _ in 0..50 {
        let [a, b] = [(); 2].map(|()| generator.below(range as usize) as u64);
        assert_eq!(system.add(&z(a), &z(b)), Ok(z((a + b) % range)));
        assert_eq!(
            system.subtract(&z(a), &z(b)),
            Ok(z((range + a - b) % range))
        );
        assert_eq!(system.multiply(&z(a), &z(b)), Ok(z(a * b % range)));
    }
}

#[test]
fn a_range_of_a_million_decodes_with_the_default_settings() {
    for moduli in [&[97, 101, 103][..], &[1009, 1013]] {
        let (system, mut generator) = (system(moduli, 1024), Generator::new(2));
        let resonator = system.resonator(PhaseBits::USUAL).unwrap();
        let numbers = (0..100).map(|_| generator.below(1_009_091) as u64);
        for number in numbers.chain([0, 1_009_090]) {
            let vector = system.encode(number).unwrap().to_phasors(PhaseBits::USUAL);
            let answer = resonator.factorize(&resonator.input(&vector)).unwrap();
            assert_eq!(system.decode(&answer), Ok(Some(number)), "{moduli:?}");
        }
    }
}

#[test]
fn fractions_decode_with_no_hint_and_noise_does_not() {
    let (system, mut generator) = (system(&[11, 13, 17], 2048), Generator::new(3));
    let resonator = system.resonator(PhaseBits::USUAL).unwrap();
    let decode = |vector: &Phasors| {
        let found = system.decode_fraction(&resonator.input(vector), 16, |input| {
            resonator.factorize(input)
        });
        found.unwrap().map(|fraction| fraction.value)
    };
    let values = (0..48).map(|step| generator.below(2428) as f64 + f64::from(step) / 16.0);
    for value in values.chain([0.0, 0.0625, 2430.9375]) {
        assert_eq!(
            decode(&system.encode_fraction(value, PhaseBits::USUAL).unwrap()),
            Some(value)
        );
    }
    assert_eq!(
        decode(&Phasors::random(
            dim(2048),
            PhaseBits::USUAL,
            &mut generator
        )),
        None
    );
}

#[test]
fn bad_moduli_and_numbers_are_refused_by_name() {
    assert_refused(
        Moduli::new(&[7, 10, 15]),
        "the moduli 10 and 15 share the factor 5",
    );
    assert_refused(Moduli::new(&[7]), "the number of moduli is 1");
    assert_refused(Moduli::new(&[1, 7]), "a modulus is 1");
    assert_refused(Moduli::new(&[65_536, 65_535, 65_521]), "at most 2^44");

    let (own, other) = (system(&[7, 9], 64), system(&[7, 11], 64));
    let (one, foreign) = (own.encode(1).unwrap(), other.encode(1).unwrap());
    assert_refused(own.multiply(&one, &one), "9 is not prime");
    assert_refused(own.add(&one, &foreign), "another residue system");
    assert_refused(own.encode(63), "the number is 63, but must be from 0 to 62");
    for value in [-0.5, 63.0, f64::NAN] {
        assert_refused(
            own.encode_fraction(value, PhaseBits::USUAL),
            "the number must be",
        );
    }
}

#[test]
fn three_axes_reach_the_centred_hexagonal_number_of_points() {
    for m in 1..=9_u32 {
        let place = |steps: [u32; 3]| {
            from_axes(steps.map(f64::from)).map(|part| (part * 1e6).round() as i64)
        };
        let reached =
            HashSet::<_>::from_iter((0..m.pow(3)).map(|n| place([n % m, n / m % m, n / m / m])));
        assert_eq!(reached.len() as u32, 3 * m * m - 3 * m + 1);
        assert_eq!(lattice_points(m).count(), reached.len());
        assert_eq!(HashSet::from_iter(lattice_points(m).map(place)), reached);
    }
    let [x, y] = from_axes(to_axes([1.5, -0.25]));
    assert!((x - 1.5).hypot(y + 0.25) < 1e-12);
}

#[test]
fn steps_along_the_three_axes_bind_to_the_code_of_their_point() {
    let code = HexagonalCode::new(7, dim(500), &mut Generator::new(4)).unwrap();
    assert!(
        code.frequencies()
            .iter()
            .all(|k| k.iter().sum::<i32>() == 0)
    );
    let axes = code.codebooks(PhaseBits::FINEST).unwrap();
    for steps in lattice_points(7) {
        let [a, b, c] = [0, 1, 2].map(|axis| axes[axis].codeword(steps[axis] as usize));
        let point = code
            .encode(from_axes(steps.map(f64::from)), PhaseBits::FINEST)
            .unwrap();
        assert!(a.bind(&b).bind(&c).similarity(&point) > 0.995);
    }
}

#[test]
fn a_noisy_path_is_followed_to_a_fraction_of_a_tick() {
    let (bits, noise, mut generator) = (
        PhaseBits::FINE,
        VonMises::new(2.0).unwrap(),
        Generator::new(5),
    );
    for moduli in [&[3, 5, 7][..], &[11, 8]] {
        let code = PathCode::new(Moduli::new(moduli).unwrap(), dim(1024), 5, 1).unwrap();
        let (mut odometer, mut integrator) =
            (code.odometer(), PathIntegrator::new(&code, bits).unwrap());
        let (mut heading, mut at) = (0.0, [0.0; 2]);
        for _ in 0..1000 {
            heading += generator.normal() / 2.0;
            let length = PathIntegrator::LONGEST_STEP * generator.uniform();
            let step = [length * f64::cos(heading), length * f64::sin(heading)];
            at = [at[0] + step[0], at[1] + step[1]];
            let velocity = odometer.velocity(step, bits).unwrap();
            assert!(
                integrator
                    .step(&velocity.with_noise(&noise, &mut generator))
                    .unwrap()
                    .solved
            );
            let [x, y] = integrator.position();
            assert!((x - at[0]).hypot(y - at[1]) < 0.08, "{moduli:?} at {at:?}");
        }
        assert_refused(odometer.velocity([0.2, 0.2], bits), "a step's length");
        assert_refused(odometer.velocity([f64::NAN, 0.0], bits), "a step's length");
    }
}
