//! Scene designs: PNG files in, objects out.

use std::io::Cursor;

use image::{ImageFormat, Rgba, RgbaImage};
use kenyon_golden::Generator;

use crate::phasors::{cells, design, example, with_design};
use crate::sandbox::{Sandbox, assert_mentions};

const KEYS: &str =
    "templates = 'shapes'; size = [12, 10]; dim = 384; patience = 20; max_sweeps = 80";
const SHAPES: [(&str, &str); 3] = [
    ("cross", ".#.###.#."),
    ("ell", "#..#..###"),
    ("ex", "#.#.#.#.#"),
];
const OBJECT: [&str; 5] = ["solved", "shape", "colour", "x", "y"];

const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];
const RED: [u8; 4] = [255, 0, 0, 255];
const CYAN: [u8; 4] = [0, 255, 255, 255];

fn png(size: [u32; 2], mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let (image, mut bytes) = (
        RgbaImage::from_fn(size[0], size[1], |x, y| Rgba(pixel(x, y))),
        Cursor::new(Vec::new()),
    );
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn is_inked(shape: usize, x: u32, y: u32) -> bool {
    x < 3 && y < 3 && SHAPES[shape].1.as_bytes()[(3 * y + x) as usize] == b'#'
}

fn with_shapes(ink: [u8; 4], paper: [u8; 4]) -> Sandbox {
    let sandbox = with_design(KEYS);
    for (shape, (name, _)) in SHAPES.iter().enumerate() {
        let template = png(
            [4, 4],
            |x, y| if is_inked(shape, x, y) { ink } else { paper },
        );
        sandbox.write(&format!("shapes/{name}.png"), template);
    }
    sandbox
}

/// A red ell at 1, 2 and a cyan ex at 8, 5.
fn two_objects(paper: [u8; 4]) -> Vec<u8> {
    png([12, 10], |x, y| match () {
        _ if is_inked(1, x.wrapping_sub(1), y.wrapping_sub(2)) => RED,
        _ if is_inked(2, x.wrapping_sub(8), y.wrapping_sub(5)) => CYAN,
        _ => paper,
    })
}

#[track_caller]
fn assert_two_objects(answers: &str) {
    let mut found = cells(answers, &OBJECT);
    found.sort();
    assert_eq!(found, ["true ell red 1 2", "true ex cyan 8 5"]);
}

#[test]
fn the_scene_example_finds_every_letter() {
    let mut found = cells(
        &example("scene", "scenes"),
        &["image", "shape", "colour", "x", "y"],
    );
    found.sort();
    let expected = [
        "one.png K yellow 17 9",
        "three.png F green 5 5",
        "three.png L magenta 14 13",
        "three.png Y white 40 31",
        "two.png D cyan 30 6",
        "two.png H red 4 28",
    ];
    assert_eq!(found, expected);
}

#[test]
fn hardware_finds_the_same_objects_and_they_are_drawn() {
    let sandbox = with_shapes(WHITE, BLACK);
    design(&sandbox, &format!("{KEYS}; [hardware]; word_bits = 8"));
    sandbox.write("scene.png", two_objects(BLACK));
    let answers = sandbox.run("query . scene.png --draw found.png").ok();
    assert_two_objects(&answers);
    assert_eq!(sandbox.run("query . scene.png --on rtl").ok(), answers);

    // The scene, both objects, and each alone show every pixel three times, 16 times as wide.
    let picture = image::open(sandbox.path("found.png")).unwrap().to_rgba8();
    let count = |colour| picture.pixels().filter(|pixel| pixel.0 == colour).count();
    assert_eq!([RED, CYAN].map(count), [3 * 5 * 16 * 16; 2]);
}

#[test]
fn shapes_may_be_dark_on_light_or_transparent() {
    for (ink, paper) in [(BLACK, WHITE), (BLACK, [0; 4])] {
        let sandbox = with_shapes(ink, paper);
        sandbox.write("shapes/.DS_Store", "");
        sandbox.write("scene.png", two_objects(WHITE));
        assert_mentions(
            &sandbox.run("query . scene.png").exited(0).stderr,
            &["`background`"],
        );
        design(&sandbox, &format!("{KEYS}; background = 'white'"));
        assert_two_objects(&sandbox.run("query . scene.png").ok());
    }
}

#[test]
fn an_empty_scene_has_no_objects_and_noise_is_unsolved() {
    let (sandbox, mut generator) = (with_shapes(WHITE, BLACK), Generator::new(1));
    sandbox.write("scenes/empty.png", png([12, 10], |_, _| BLACK));
    sandbox.write(
        "scenes/noise.png",
        png([12, 10], |_, _| {
            (generator.next_u64() as u32 | 0xff << 24).to_le_bytes()
        }),
    );
    assert_eq!(
        cells(&sandbox.run("query . scenes").ok(), &OBJECT),
        ["true    ", "false    "]
    );
}

#[test]
fn bad_images_and_colours_are_refused_by_name() {
    let sandbox = with_shapes(WHITE, BLACK);
    sandbox.write("good.png", two_objects(BLACK));
    sandbox.write("turned.png", png([10, 12], |_, _| BLACK));
    sandbox.write("cut.png", &two_objects(BLACK)[..60]);
    for (arguments, cause) in [
        (
            "turned.png",
            "turned.png is 10 x 12 pixels, but scenes are 12 x 10",
        ),
        ("cut.png", "cannot read cut.png"),
        ("good.png --draw found.jpg", "must end in .png"),
        ("good.png --draw good.png", "not Kenyon's to replace"),
    ] {
        assert_mentions(
            &sandbox.run(&format!("query . {arguments}")).refused(),
            &[cause],
        );
    }
    for (keys, cause) in [
        ("colours = ['red', 'teal']", "#ff8000"),
        (
            "colours = ['white', '#808080']",
            "differs from white in brightness",
        ),
        ("colours = ['black']", "this is the background"),
    ] {
        design(&sandbox, &format!("{KEYS}; {keys}"));
        assert_mentions(&sandbox.run("query . good.png").refused(), &[cause]);
    }
    design(&sandbox, KEYS);
    sandbox.write("shapes/space.png", png([4, 4], |_, _| BLACK));
    assert_mentions(
        &sandbox.run("query . good.png").refused(),
        &["space.png is blank"],
    );
    design(&sandbox, "moduli = [3, 5]");
    assert_mentions(
        &sandbox.run("query . good.png --draw out.png").refused(),
        &["nothing for `--draw`"],
    );
}
