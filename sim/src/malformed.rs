//! Packets that any engine must refuse or shrug off, made from its own good ones.

use kenyon_golden::Generator;
use kenyon_rtl::{Packet, Protocol, Request};

/// Identify, and every kind of broken version of `good`, whatever its code.
pub fn malformed(protocol: &Protocol, good: &[u8], generator: &mut Generator) -> Vec<Packet> {
    let beat = protocol.beat_bytes();
    let identify = protocol.pack(&Request::default());
    let longest = protocol.word_bytes() + protocol.max_vectors() * protocol.vector_bytes();
    let unknown = protocol
        .all_messages()
        .fold(0, |highest, message| highest.max(message.code))
        + 1;

    let mut packets = vec![identify.clone()];
    let vector = protocol.vector_bytes();
    for excess in [beat, vector, vector + beat, 2 * vector, 3 * vector] {
        packets.push([&identify, &vec![0; excess][..]].concat());
    }
    for code in [unknown, good[0] | 0x80] {
        packets.push([&[code], &good[1..]].concat());
    }
    let beats = good.len() / beat;
    let cuts = [
        1,
        protocol.word_beats(),
        beats - 1,
        1 + generator.below(beats),
    ];
    let cuts = cuts.into_iter().filter(|cut| (1..beats).contains(cut));
    // Twice the longest and more would wrap a count of vectors that did not saturate.
    let excesses = [
        longest + beat,
        longest + vector,
        longest + vector + beat,
        4 * longest + good.len(),
    ];
    for length in cuts.map(|cut| cut * beat).chain(excesses) {
        let mut packet = good.to_vec();
        packet.resize_with(length, || generator.next_u64() as u8);
        packets.push(packet);
    }
    packets
}

/// Fills the padding after the header and after each vector with noise, which engines ignore.
pub fn with_noisy_padding(
    protocol: &Protocol,
    mut packet: Packet,
    generator: &mut Generator,
) -> Packet {
    let mut scribble = |bytes: &mut [u8], used_bits: usize| {
        for (index, byte) in bytes.iter_mut().enumerate().skip(used_bits / 8) {
            *byte ^= (generator.next_u64() as u8) << used_bits.saturating_sub(8 * index);
        }
    };
    let (header, vectors) = packet.split_at_mut(protocol.word_bytes());
    scribble(header, kenyon_rtl::protocol::WORD_BITS);
    for vector in vectors.chunks_mut(protocol.vector_bytes()) {
        scribble(vector, protocol.vector_bits);
    }
    packet
}
