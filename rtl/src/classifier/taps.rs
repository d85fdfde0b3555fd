//! The order in which the encoder reads a sample.

use kenyon_golden::classifier::Encoding;

use crate::builder::{Builder, Module, bits_for, index_bits};

const ABOUT: &str = "\
Walks the sample once for each block of the hypervector.

From the cycle after `start`, `tapping` marks `taps` cycles of each `block`, in which `tap`
counts from 0 and `position` names the byte to read. A fixed gap follows each block.";

/// The most taps that a block has.
pub(super) fn most(encoding: &Encoding) -> usize {
    match encoding {
        Encoding::Projection(projection) => projection.taps,
        _ => *encoding.lengths().end(),
    }
}

pub(super) fn taps(encoding: &Encoding, blocks: usize, gap: usize) -> Module {
    let m = Builder::new("taps", ABOUT);
    let (bytes, width) = (*encoding.lengths().end(), bits_for(most(encoding)));
    let (start, taps) = (m.input("start", 1), m.input("taps", width));

    let (tapping, at_end) = (m.flag("tapping"), m.register("at_end", 1));
    let last = (tapping & at_end).named("last");
    let resume = m.wire("resume", 1);
    let block = m.counter("block", blocks, resume).restart_if(start);
    resume.drive((last & !block.last).echoed("paused", gap));
    let first = (start | resume).echoed("first", 1);
    tapping.set(start | resume | (tapping & !at_end));

    let (tap, left) = (m.register("tap", width), m.register("left", width));
    tap.set(tapping.select(tap + 1, 0));
    left.set(tapping.select(left - 1, taps - 1));
    at_end.set(tapping.select(left.equals(1), taps.equals(1)));

    let mut position = tap.resized(index_bits(bytes));
    if let Encoding::Projection(projection) = encoding {
        let origin = m.register("origin", position.width());
        let wraps = !origin.at_most(bytes - projection.stride - 1);
        if projection.stride > 0 {
            origin.set_if(
                first,
                wraps.select(
                    origin - (bytes - projection.stride),
                    origin + projection.stride,
                ),
            );
        }
        origin.set_if(start, 0);
        position = m.register("position", origin.width());
        position.set(position + 1);
        position.set_if(position.equals(bytes - 1), 0);
        position.set_if(!tapping, origin);
        position.set_if(start, 0);
    }

    m.output("tapping", tapping);
    m.output("first", first);
    m.output("last", last);
    m.output("tap", tap);
    m.output("position", position);
    m.output("block", block.value);
    m.finish()
}
