//! A protocol with the sizes that follow from it, as the header and the data sheet print it.

use kenyon_rtl::Protocol;
use kenyon_rtl::protocol::{CODE_BITS, END, Message, Refusal};
use minijinja::value::Serde;
use minijinja::{Value, context};

pub(crate) fn interface(protocol: &Protocol) -> Value {
    let messages = protocol.all_messages();
    let longest_body = messages
        .clone()
        .map(Message::longest_body)
        .fold(0, usize::max);
    let message = |message: &Message| {
        context! {
            id => message.name.replace(' ', "_"),
            words => 1 + message.longest_body(),
            ..Serde(message)
        }
    };
    let refusal = |refusal| {
        let id = match refusal {
            Refusal::UnknownCode => "UNKNOWN_CODE",
            Refusal::CutOff => "CUT_OFF",
            Refusal::TooLong => "TOO_LONG",
            Refusal::BadArgument => "BAD_ARGUMENT",
        };
        context! { id, status => refusal as u32, about => refusal.to_string() }
    };
    context! {
        hash => format!("{:016x}", protocol.hash),
        end => format!("{END:#x}"),
        code_bits => CODE_BITS,
        stream_bits => protocol.stream_bits,
        vector_bits => protocol.vector_bits,
        word_bytes => protocol.word_bytes(),
        request_bytes => protocol.word_bytes() + protocol.max_vectors() * protocol.vector_bytes(),
        reply_bytes => (1 + longest_body) * protocol.word_bytes(),
        // Every request of an engine carries vectors or samples of its first request's kind.
        input => Serde(protocol.messages[0].payload),
        messages => Vec::from_iter(messages.map(message)),
        refusals => Vec::from(Refusal::ALL.map(refusal)),
    }
}
