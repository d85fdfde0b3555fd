//! The keys that the kinds of phasor design share.

use kenyon_golden::phasor::{Moduli, PhaseBits, PhasorResonator, PhasorSettings, Precision};
use kenyon_golden::resonator::{FACTORS, MAX_CODEWORDS};
use kenyon_golden::{Dim, Settings};

use crate::design::{Keys, Value};
use crate::{Result, console};

/// The most products that are looked for in one query.
const MAX_PRODUCTS: usize = 64;

const SHARED_KEYS: [&str; 13] = [
    "dim",
    "seed",
    "phase_bits",
    "magnitude_bits",
    "winners",
    "echo",
    "dead",
    "restart",
    "max_sweeps",
    "patience",
    "similarity",
    "format",
    "engine",
];

/// Refuses a key that is neither shared nor the `own` of this kind of design, the `owner`.
pub fn allow_only(keys: Keys<'_>, owner: &str, own: &[&str]) -> Result<()> {
    keys.allow_only(owner, &[own, &SHARED_KEYS, &["hardware"]].concat())
}

pub fn dim(keys: Keys<'_>, usual: usize) -> Result<Dim> {
    Ok(keys.dim()?.unwrap_or(Dim::new(usual)?))
}

pub fn seed(keys: Keys<'_>) -> Result<u64> {
    Ok(keys.integer("seed", 0..=u64::MAX)?.unwrap_or(0))
}

pub fn phase_bits(keys: Keys<'_>, least: usize, usual: PhaseBits) -> Result<PhaseBits> {
    let bits = keys.integer("phase_bits", least..=*PhaseBits::RANGE.end())?;
    Ok(bits.map_or(Ok(usual), PhaseBits::new)?)
}

pub fn products(keys: Keys<'_>, usual: usize) -> Result<usize> {
    Ok(keys.integer("products", 1..=MAX_PRODUCTS)?.unwrap_or(usual))
}

pub fn moduli(keys: Keys<'_>) -> Result<Moduli> {
    let list = keys.require(
        "moduli",
        "give numbers with no common factor: `moduli = [3, 5, 7]`",
    )?;
    let modulus = |value: Value<'_>| value.integer(2..=MAX_CODEWORDS as u32);
    let moduli = list.list(FACTORS)?.into_iter().map(modulus);
    blaming(
        keys,
        "moduli",
        Moduli::new(&moduli.collect::<Result<Vec<_>>>()?),
    )
}

/// Makes the golden model's refusal point at `key`.
pub fn blaming<T>(keys: Keys<'_>, key: &str, made: Result<T, kenyon_golden::Error>) -> Result<T> {
    made.map_err(|error| keys.blame(key, error.into()))
}

/// The settings that `keys` give, and those of `derived` for the rest.
pub fn read(keys: Keys<'_>, derived: &PhasorResonator) -> Result<PhasorSettings> {
    let (dim, usual, rule) = (derived.dim(), derived.settings(), derived.settings().rule);
    let number = |key, range, usual| keys.integer(key, range).map(|n| n.unwrap_or(usual));
    let count = |key, range, usual| keys.integer(key, range).map(|n| n.unwrap_or(usual));
    let widest = Precision::MAX_MAGNITUDE_BITS;
    let magnitude_bits = count("magnitude_bits", 0..=widest, usual.magnitude_bits)?;
    let precision = Precision::new(derived.precision().phase(), magnitude_bits)?;

    let safe = derived.precision().similarity(dim, rule.accept);
    let accept = match keys.get("similarity") {
        Some(value) => precision.distance_at(dim, similarity(value, safe)?),
        None if precision == derived.precision() => rule.accept,
        None => precision.distance_at(dim, safe),
    };
    let rule = Settings {
        winners: count("winners", 1..=PhasorSettings::MAX_WINNERS, rule.winners)?,
        echo: number("echo", 0..=63, rule.echo)?,
        dead: number("dead", 0..=63, rule.dead)?,
        restart: number("restart", 1..=u32::MAX, rule.restart)?,
        max_sweeps: number("max_sweeps", 1..=u32::MAX, rule.max_sweeps)?,
        accept,
        seed: seed(keys)?,
    };
    Ok(PhasorSettings {
        rule,
        magnitude_bits,
        patience: number("patience", 0..=u32::MAX, usual.patience)?,
    })
}

fn similarity(value: Value<'_>, safe: f64) -> Result<f64> {
    let given = value
        .deserialize::<f64>()
        .ok()
        .filter(|given| (0.0..=1.0).contains(given));
    let given = given.ok_or_else(|| value.must_be("a number from 0 to 1", "set here"))?;
    let safe = (safe * 1000.0).floor() / 1000.0;
    if given < safe {
        console::note(format_args!(
            "with `similarity = {given}`, noise may be called solved; \
             these codebooks call for {safe} or more"
        ));
    }
    Ok(given)
}
