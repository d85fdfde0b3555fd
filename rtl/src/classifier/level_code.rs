//! A record's value codes, decoded from the value and never stored.

use kenyon_golden::classifier::LevelCode;

use super::encoder::BLOCK_BITS;
use crate::builder::{Builder, Module};

/// Cycles from a value to its code.
pub(super) const LATENCY: usize = 3;

const ABOUT: &str = "\
One block of the code of `value`, or zeros unless `valid`.

Each dimension compares the value with its own threshold, 4 * rank + (block mod 4). With the
block's part taken off the value first, that is a thermometer code of the rank; and with the
level's two octal digits decoded first, each of its bits is one look-up table.

`code` follows the inputs by three cycles.";

pub(super) fn level_code(code: LevelCode) -> Module {
    let m = Builder::new("level_code", ABOUT);
    let (value, block, valid) = (
        m.input("value", 8),
        m.input("block", 2),
        m.input("valid", 1),
    );

    // The level is the number of ranks, from 0 up, whose bits are set.
    let lift = (!block).resized(9);
    let (level, upper_half) = match code {
        LevelCode::Level => (
            (value.above(1).resized(9) + lift)
                .registered("shifted")
                .above(2),
            None,
        ),
        LevelCode::Thermometer => (
            (value.resized(9) + lift).registered("shifted").above(2),
            None,
        ),
        LevelCode::Circular => {
            let turn = (value - block.resized(8)).registered("turn");
            (
                (turn.bits(2..7).resized(7) + 1).named("level"),
                Some(turn.top_bit().delayed("upper_half", 1)),
            )
        }
    };
    let [eights, ones] =
        [("eights", level.above(3)), ("ones", level.resized(3))].map(|(name, digit)| {
            m.join((0..8).map(|rank| !digit.at_most(rank)))
                .registered(name)
        });
    let is_set = |rank: usize| {
        let reached = (rank / 8)
            .checked_sub(1)
            .map_or(m.ones(1), |below| eights.bit(below));
        eights.bit(rank / 8) | (reached & ones.bit(rank % 8))
    };

    let bits = (0..BLOCK_BITS).map(|lane| {
        let rank = usize::from(LevelCode::threshold(0, lane) / 4);
        match upper_half {
            None => is_set(rank),
            Some(upper) if rank < 32 => !is_set(rank) ^ upper,
            Some(upper) => is_set(rank - 32) ^ upper,
        }
    });
    m.output(
        "code",
        valid
            .delayed("valid", LATENCY - 1)
            .select(m.join(bits), 0)
            .registered("code"),
    );
    m.finish()
}
