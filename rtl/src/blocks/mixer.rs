//! Random words from a seed, in place of a memory of them.

use kenyon_golden::classifier::Mixer;

use crate::builder::{Builder, Module};

/// Cycles from a [`mixer`]'s inputs to its word.
pub const MIXER_LATENCY: usize = Mixer::ROUNDS / 2;

const ABOUT: &str = "\
64 random bits for each `block` and `index`, from a Feistel network keyed by the seed.

A round is one look-up table a bit. Two rounds make both halves anew, so a register after every
second one takes no cell of its own. `word` follows the inputs by five cycles.";

/// The hardware of [`Mixer::word`], a word every cycle.
pub fn mixer(mixer: &Mixer) -> Module {
    let m = Builder::new("mixer", ABOUT);
    let counter = m
        .join([m.input("index", 16), m.input("block", 16)])
        .named("counter");
    let (mut x, mut y) = (counter, counter);
    for (round, key) in mixer.keys().into_iter().enumerate() {
        let [a, b, c] = Mixer::ROTATIONS.map(|places| x.rotated_up(places as usize));
        (x, y) = (
            (y ^ (a & b) ^ c ^ key as usize).named(&format!("round{round}")),
            x,
        );
        if round % 2 == 1 {
            (x, y) = (
                x.registered(&format!("x{round}")),
                y.registered(&format!("y{round}")),
            );
        }
    }
    m.output("word", m.join([y, x]));
    m.finish()
}
