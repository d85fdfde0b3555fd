//! Design files as people type them, and what a wrong one is told.

use crate::sandbox::Sandbox;
use crate::vectors::{nearest, npy, random, signs};

#[test]
fn a_design_reads_the_same_however_it_is_saved_or_named() {
    let (sandbox, items) = (Sandbox::new(), random(7, 40, 1));
    sandbox.write("my/data/ü.npy", signs(&items));
    let clean = "# Größe\nengine = \"search\"\nitems = \"data/ü.npy\"\ntop = 2\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let terse = "top=0x2\nitems='./data/ü.npy'\nhardware={lanes=2}\nengine='search'";
    for text in [
        clean.as_bytes(),
        windows.as_bytes(),
        &utf16,
        terse.as_bytes(),
    ] {
        sandbox.write("my/design.toml", text);
        for design in ["my", "my/", "my/design.toml"] {
            let answers = sandbox.run(&format!("query {design} my/data/ü.npy")).ok();
            assert_eq!(answers, nearest(&items, &items, 2, 40));
        }
    }
}

/// Each design's lines are separated by `;` here.
const WRONG_DESIGNS: &[&str] = &[
    "",
    "engine = search",
    "engine = 'serach'",
    "format = 2; engine = 'later'; novelty = 1",
    "engine = 'search'",
    "engine = 'search'; dim = 64",
    "engine = 'search'; items = 'items.npy'; treshold = 3",
    "engine = 'search'; items = 'items.npy'; top = 0",
    "engine = 'search'; items = 'items.npy'; top = '3'",
    "engine = 'search'; items = 'items.npy'; top = 3; top = 4",
    "engine = 'search'; items = 'items.npy'; threshold = 0.25",
    "engine = 'search'; items = 'items.npy'; threshold = 65",
    "engine = 'search'; items = 'items.npy'; capacity = 4",
    "engine = 'search'; items = 'items.npy'; dim = 128",
    "engine = 'search'; items = 'items.npy'; packed = true",
    "engine = 'search'; items = 'absent.npy'",
    "engine = 'search'; items = 'empty.npy'",
    "engine = 'search'; dim = 99999999999999999999999; capacity = 1",
    "engine = 'search'; items = 'items.npy'; lanes = 2",
    "engine = 'search'; items = 'items.npy'; [hardware]; top = 3",
    "engine = 'search'; items = 'items.npy'; [hardware]; lanes = 3",
    "engine = 'search'; items = 'items.npy'; [hardware]; prefix = 'my core'",
    "engine = 'resonator'; sizes = [4, 4]",
    "engine = 'resonator'; dim = 64; sizes = [4]",
    "engine = 'resonator'; dim = 64; sizes = [4, -4]",
    "engine = 'resonator'; dim = 1048576; sizes = [65536, 65536]",
    "engine = 'resonator'; dim = 64; sizes = [4, 4]; phase_bits = 9",
    "engine = 'resonator'; dim = 64; sizes = [4, 4]; echo = 64",
    "engine = 'resonator'; dim = 64; sizes = [4, 4]; [hardware]; queries = 2",
    "engine = 'resonator'; codebooks = 'items.npy'",
    "engine = 'resonator'; codebooks = ['items.npy', 'short.npy']",
    "engine = 'resonator'; codebooks = ['phasors.npy', 'phasors.npy']",
    "engine = 'resonator'; codebooks = ['items.npy', 'items.npy']; sizes = [5, 5]",
];

#[test]
fn a_wrong_design_is_told_where_and_what_is_allowed() {
    let sandbox = Sandbox::new();
    sandbox.write("items.npy", signs(&random(5, 64, 2)));
    sandbox.write("short.npy", signs(&random(5, 32, 3)));
    sandbox.write("empty.npy", npy("|i1", false, &[0, 64], &[]));
    sandbox.write("phasors.npy", npy("<c8", false, &[1, 2], &[0; 16]));
    let mut told = String::new();
    for design in WRONG_DESIGNS {
        sandbox.write("design.toml", design.replace("; ", "\n") + "\n");
        let error = sandbox.run("query design.toml items.npy").refused();
        told += &format!("=== {design}\n{error}\n");
    }
    for path in ["absent", "items.npy"] {
        let error = sandbox.run(&format!("generate {path} --out out")).refused();
        told += &format!("=== generate {path}\n{error}\n");
    }
    insta::assert_snapshot!(told.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}
