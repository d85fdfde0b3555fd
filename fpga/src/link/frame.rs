//! What travels on the UART: a header, a body and a CRC-32, framed as in RFC 1662.

use kenyon_rtl::builder::index_bits;
use kenyon_rtl::{Fingerprint, Protocol};

/// Ends a frame.
pub(crate) const FLAG: u8 = 0x7E;
/// Within a frame, stands before a flag or an escape, which then has [`ESCAPED_BIT`] flipped.
pub(crate) const ESCAPE: u8 = 0x7D;
pub(crate) const ESCAPED_BIT: u8 = 0x20;

/// A header is a number in its low bits, and a [`Kind`] above.
pub(crate) const NUMBER_BITS: usize = 6;
pub(crate) const CHECKSUM_BYTES: usize = 4;

/// What a frame asks for. The shell answers each with one of the same kind, or else `Skipped`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A request, which runs if its number is the count of those that have run since `Open`.
    Packet = 0,
    /// Clears the count and the log.
    Open = 1,
    /// Has the log of the latest replies sent again.
    Recall = 2,
    /// The frame was damaged or out of turn, and changed nothing.
    Skipped = 3,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    pub kind: Kind,
    /// From the shell, the count of requests that have run. Only the low bits travel.
    pub number: u64,
    /// A packet, or from the shell a [`Greeting`] in every other kind.
    pub body: Vec<u8>,
}

impl Frame {
    /// The bytes on the line, up to and including the flag.
    pub fn encode(kind: Kind, number: u64, body: &[u8]) -> Vec<u8> {
        let header = (kind as u8) << NUMBER_BITS | wrapped(number) as u8;
        let mut plain = [&[header], body].concat();
        plain.extend(crc32fast::hash(&plain).to_le_bytes());
        let mut line = Vec::with_capacity(plain.len() + 1);
        for byte in plain {
            match byte {
                FLAG | ESCAPE => line.extend([ESCAPE, byte ^ ESCAPED_BIT]),
                _ => line.push(byte),
            }
        }
        line.push(FLAG);
        line
    }

    /// The frame in the bytes between two flags, unless it is damaged.
    pub fn decode(line: &[u8]) -> Option<Self> {
        let (mut plain, mut bytes) = (Vec::with_capacity(line.len()), line.iter());
        while let Some(&byte) = bytes.next() {
            plain.push(match byte {
                ESCAPE => bytes.next()? ^ ESCAPED_BIT,
                _ => byte,
            });
        }
        let (checked, &checksum) = plain.split_last_chunk::<CHECKSUM_BYTES>()?;
        let (&header, body) = checked.split_first()?;
        let kinds = [Kind::Packet, Kind::Open, Kind::Recall, Kind::Skipped];
        (crc32fast::hash(checked) == u32::from_le_bytes(checksum)).then(|| Self {
            kind: kinds[usize::from(header >> NUMBER_BITS)],
            number: wrapped(header.into()),
            body: body.to_vec(),
        })
    }

    /// The most bytes on the line for a body of this length.
    pub fn longest(body_bytes: usize) -> usize {
        2 * (1 + body_bytes + CHECKSUM_BYTES) + 1
    }

    /// What a frame from the shell says of it, unless it is a reply.
    pub fn greeting(&self) -> Option<Greeting> {
        let word = self
            .body
            .first_chunk()
            .filter(|_| self.kind != Kind::Packet);
        word.map(|&bytes| Greeting(u32::from_le_bytes(bytes)))
    }
}

/// The part of a number that a header holds.
pub(crate) fn wrapped(number: u64) -> u64 {
    number % (1 << NUMBER_BITS)
}

/// The word in which a shell describes itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Greeting(pub u32);

impl Greeting {
    /// The bit that is low from reset to the first `Open`. Below it is log2 of a beat's bytes.
    pub const OPEN_BIT: usize = 3;

    /// That of an open shell. Its high bits are a hash of how requests are packed, which
    /// `[hardware]` can change and the design's own hash leaves out.
    pub fn of(protocol: &Protocol) -> Self {
        let messages = protocol.messages.iter().flat_map(|message| {
            let (fewest, most) = protocol.vectors(message).into_inner();
            [message.code.into(), fewest, most]
        });
        let sizes: Vec<_> = messages.chain([protocol.vector_bits]).collect();
        let packing = Fingerprint::new("packing").numbers(sizes.iter().map(|&size| size as u64));
        let above = (packing.finish() as u32) << 1 | 1;
        Self(above << Self::OPEN_BIT | index_bits(protocol.beat_bytes()) as u32)
    }

    pub fn is_open(self) -> bool {
        self.0 >> Self::OPEN_BIT & 1 == 1
    }

    pub fn stream_bits(self) -> usize {
        8 << (self.0 % (1 << Self::OPEN_BIT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_carries_the_standard_check_value_and_escapes_its_marks() {
        // The published CRC-32 of "123456789" is CBF43926.
        let line = Frame::encode(Kind::Packet, b'1'.into(), b"23456789");
        assert_eq!(line, b"123456789\x26\x39\xF4\xCB\x7E");

        let line = Frame::encode(Kind::Open, 64 + 0x3E, &[ESCAPE]);
        assert_eq!(line[..4], [ESCAPE, 0x5E, ESCAPE, 0x5D]);
        let frame = Frame::decode(&line[..line.len() - 1]).unwrap();
        assert_eq!((frame.kind, frame.number), (Kind::Open, 0x3E));
        assert_eq!(frame.body, [ESCAPE]);
    }

    #[test]
    fn no_changed_dropped_or_extra_byte_passes() {
        let mut line = Frame::encode(Kind::Packet, 9, &[0, 1, 0, 0, 0xFF, 2, 3, 4]);
        line.pop();
        for place in 0..line.len() {
            let (before, after) = (&line[..place], &line[place + 1..]);
            assert_eq!(Frame::decode(&[before, after].concat()), None);
            for byte in (0..=255).filter(|&byte| byte != line[place]) {
                for middle in [&[byte][..], &[byte, line[place]]] {
                    assert_eq!(Frame::decode(&[before, middle, after].concat()), None);
                }
            }
        }
        assert_eq!(Frame::decode(&[0; CHECKSUM_BYTES]), None);
    }
}
