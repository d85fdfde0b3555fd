use kenyon_golden::Generator;
use kenyon_golden::phasor::{Analysis, Image, Object, PhaseBits, SceneCode};

use super::assert_refused;
use crate::plain::dim;

const SIZE: [usize; 2] = [28, 21];

fn code() -> SceneCode {
    let mut generator = Generator::new(1);
    let mut template = |_| {
        let pixels = (0..30).map(|_| generator.below(2) as f32);
        Image::new([5, 6], pixels.collect()).unwrap()
    };
    let templates = (0..12).map(&mut template).collect();
    SceneCode::new(SIZE, templates, SceneCode::COLOURS.to_vec(), dim(2048), 2).unwrap()
}

fn analyser(code: &SceneCode) -> impl Fn(&Image) -> Analysis {
    let resonator = code.resonator(PhaseBits::USUAL).unwrap();
    move |image| {
        (code.analyse(image, 5, resonator.precision(), |input| {
            resonator.factorize(input)
        }))
        .unwrap()
    }
}

#[test]
fn shifting_an_image_binds_its_vector_with_the_shift() {
    let code = code();
    let books = code.codebooks(PhaseBits::FINEST).unwrap();
    let vector = |x, y| {
        code.encode(
            &code
                .render(&[Object {
                    shape: 3,
                    colour: 5,
                    x,
                    y,
                }])
                .unwrap(),
        )
        .unwrap()
    };
    let shift = books[2]
        .codeword(26)
        .bind(&books[3].codeword(4))
        .to_complex();
    for ((still, moved), shift) in vector(0, 0).into_iter().zip(vector(26, 4)).zip(shift) {
        assert!((still * shift - moved).norm() <= 0.025 * still.norm() + 1e-9);
    }
}

#[test]
fn one_to_three_objects_are_found_and_nothing_else() {
    let (code, mut generator) = (code(), Generator::new(3));
    let (analyse, mut exact) = (analyser(&code), 0);
    for count in (1..=3).cycle().take(45) {
        let object = |_| {
            let [shape, colour, x, y] = [12, 7, SIZE[0], SIZE[1]].map(|size| generator.below(size));
            Object {
                shape,
                colour,
                x,
                y,
            }
        };
        let mut objects = Vec::from_iter((0..count).map(object));
        let mut found = analyse(&code.render(&objects).unwrap());
        objects.sort();
        found.objects.sort();
        exact += usize::from(found.solved && found.objects == objects);
    }
    assert!(exact >= 42, "{exact} of 45 scenes");
}

#[test]
fn without_whitening_a_smudged_shape_is_found_and_noise_is_not() {
    // A thick ring, bar and upright, each drawn a little off and with ragged edges.
    let distances: [fn(f64, f64) -> f64; 3] = [
        |x, y| (x.hypot(y) - 4.0).abs(),
        |_, y| y.abs(),
        |x, _| x.abs(),
    ];
    let ink = |shape: usize, at: usize, slant: f64| {
        let (x, y) = ((at % 13) as f64 - 6.0, (at / 13) as f64 - 6.0);
        distances[shape](x + slant * y, y + slant * x)
    };
    let blurred = |shape| (0..169).map(move |at| (-ink(shape, at, 0.0).powi(2) / 4.0).exp() as f32);
    let templates = (0..3).map(|shape| Image::new([13; 2], blurred(shape).collect()).unwrap());
    let code =
        SceneCode::unwhitened(SIZE, templates.collect(), vec![[1.0; 3]], dim(1024), 1).unwrap();
    let (analyse, mut generator) = (analyser(&code), Generator::new(5));
    for shape in 0..3 {
        let mut pixels = vec![[0.0; 3]; SIZE[0] * SIZE[1]];
        for at in (0..169).filter(|&at| ink(shape, at, 0.15) < 1.0 + generator.uniform()) {
            pixels[(4 + at / 13) * SIZE[0] + 9 + at % 13] = [1.0; 3];
        }
        let found = analyse(&Image::new(SIZE, pixels).unwrap());
        let Object { x, y, .. } = found.objects[0];
        assert_eq!((found.solved, found.objects[0].shape), (true, shape));
        assert!(x.abs_diff(9) <= 1 && y.abs_diff(4) <= 1, "{found:?}");

        let noise = (0..SIZE[0] * SIZE[1]).map(|_| [generator.uniform() as f32; 3]);
        assert!(!analyse(&Image::new(SIZE, noise.collect()).unwrap()).solved);
    }
}

#[test]
fn an_even_scene_has_no_objects_and_noise_is_unsolved() {
    let (code, mut generator) = (code(), Generator::new(4));
    let (analyse, pixels) = (analyser(&code), SIZE[0] * SIZE[1]);
    for colour in [[0.0; 3], [0.3, 1.0, 0.7]] {
        let found = analyse(&Image::new(SIZE, vec![colour; pixels]).unwrap());
        assert_eq!(
            (found.solved, found.objects, found.sweeps),
            (true, vec![], 0)
        );
    }
    for _ in 0..5 {
        let noise = (0..pixels).map(|_| [(); 3].map(|()| generator.uniform() as f32));
        let found = analyse(&Image::new(SIZE, noise.collect()).unwrap());
        assert_eq!((found.solved, found.objects), (false, vec![]));
    }
}

#[test]
fn bad_images_and_templates_are_refused_by_name() {
    let code = code();
    let turned = Image::new([21, 28], vec![[0.0; 3]; 588]).unwrap();
    assert_refused(
        code.encode(&turned),
        "the image is 21 x 28 pixels, but scenes are 28 x 21",
    );
    assert_refused(
        code.encode(&Image::new(SIZE, vec![[f32::NAN; 3]; 588]).unwrap()),
        "NaN",
    );
    assert_refused(
        code.render(&[Object {
            shape: 12,
            colour: 0,
            x: 0,
            y: 0,
        }]),
        "shape is 12",
    );

    let with = |size: [usize; 2], value| {
        let template = Image::new(size, vec![value; size[0] * size[1]]).unwrap();
        SceneCode::new(SIZE, vec![template], vec![[1.0; 3]], dim(64), 0)
    };
    assert_refused(with([29, 2], 1.0), "a template is 29 x 2 pixels");
    assert_refused(with([2, 2], 0.0), "a template is blank");
    assert_refused(with([2, 2], f32::NAN), "a template holds NaN");
}
