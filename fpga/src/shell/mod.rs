//! The logic between a board's UART and an engine's two streams.
//!
//! ```text
//! uart_rx -> uart_receiver -> slip_decoder -> symbol_buffer -> beat_packer ---+
//!                                                                  |        engine
//! uart_tx <- uart_sender <------------------------------------ slip_encoder <-+
//! ```
//!
//! A byte takes at least 80 clocks on the line, so the blocks talk in registered pulses and take
//! their time. That keeps every path short, and the engine alone sets the clock.

pub(crate) mod buffer;
mod packer;
mod slip;
mod uart;

use kenyon_rtl::builder::{Builder, Direction, Module};

use crate::{Clock, Error, Family, Result};

/// The UART's rate. It has eight data bits, no parity and one stop bit.
pub const BAUD: u32 = 1_000_000;

/// An engine with its streams on a UART, each packet as one SLIP frame (RFC 1055).
///
/// Beats travel lowest byte first. Each frame gets one reply, in order. A frame that is not whole
/// beats, or was damaged on the way, gets a reply that ends in `ESC END`.
#[derive(Clone, Debug)]
pub struct Shell {
    module: Module,
}

impl Shell {
    /// How much a host may send ahead of the replies: the requests' bytes, and one for each.
    pub const BUFFER_BYTES: usize = buffer::DEPTH - buffer::SLACK;

    /// The block RAMs that the shell takes from the engine.
    ///
    /// On ECP5 its buffer lies in look-up tables, which are plentiful there, and faster.
    pub fn block_rams(family: Family) -> u64 {
        match family {
            Family::Ice40 => 1,
            Family::Ecp5 => 0,
        }
    }

    /// Wraps `engine`, which must have one AXI4-Stream in and one out, and no other ports.
    pub fn new(engine: &Module, clock: Clock) -> Result<Self> {
        let (request_width, reply_width) = stream_widths(engine)?;
        let m = Builder::new(
            "shell",
            "Carries the engine's packets over a UART, as SLIP frames.\n\
             `led` is lit after reset, and dark from a void request to the next sound one.",
        );
        let receiver = m.instance("receiver", &uart::receiver(clock.clocks_per_bit()));
        let decoder = m.instance("decoder", &slip::decoder());
        let buffer = m.instance("buffer", &buffer::module());
        let packer = m.instance("packer", &packer::module(request_width));
        let engine = m.instance("engine", engine);
        let encoder = m.instance("encoder", &slip::encoder(reply_width));
        let sender = m.instance("sender", &uart::sender(clock.clocks_per_bit()));

        let wires: [(_, _, &[_]); 13] = [
            (receiver, decoder, &["data", "arrived", "broken"]),
            (decoder, buffer, &["push", "symbol"]),
            (buffer, decoder, &["room"]),
            (buffer, packer, &["offered", "oldest"]),
            (packer, buffer, &["pop"]),
            (
                packer,
                engine,
                &["s_axis_tdata", "s_axis_tvalid", "s_axis_tlast"],
            ),
            (engine, packer, &["s_axis_tready"]),
            (
                engine,
                encoder,
                &["m_axis_tdata", "m_axis_tvalid", "m_axis_tlast"],
            ),
            (encoder, engine, &["m_axis_tready"]),
            (packer, encoder, &["request_ended", "request_void"]),
            (encoder, packer, &["replied"]),
            (encoder, sender, &["data", "send"]),
            (sender, encoder, &["busy"]),
        ];
        for (from, to, ports) in wires {
            for port in ports {
                to.connect(port, from.output(port));
            }
        }
        receiver.expose("uart_rx", Direction::Input);
        sender.expose("uart_tx", Direction::Output);
        m.output("led", (!packer.output("request_void")).echoed("sound", 1));

        Ok(Self { module: m.finish() })
    }

    /// The hardware. Its ports are `clk`, `rst`, `uart_rx`, `uart_tx` and `led`.
    pub fn module(&self) -> &Module {
        &self.module
    }
}

/// The widths of the request and reply streams.
fn stream_widths(engine: &Module) -> Result<(usize, usize)> {
    use Direction::{Input, Output};

    let width = |stream: &str, signal: &str, direction| {
        let name = format!("{stream}_axis_{signal}");
        let mut ports = engine.ports();
        Some(
            ports
                .find(|port| port.name == name && port.direction == direction)?
                .width,
        )
    };
    let stream = |stream, along, against| {
        let handshake = [("tvalid", along), ("tlast", along), ("tready", against)];
        let whole = handshake
            .iter()
            .all(|&(signal, way)| width(stream, signal, way) == Some(1));
        width(stream, "tdata", along).filter(|bits| whole && bits % 8 == 0)
    };
    let widths = stream("s", Input, Output).zip(stream("m", Output, Input));
    widths.filter(|_| engine.ports().count() == 8).ok_or_else(|| {
        Error::NotAnEngine(format!(
            "`{}` is no engine: its ports must be tdata (whole bytes), tvalid, tready and tlast \
             of `s_axis` and of `m_axis`, and no others",
            engine.name()
        ))
    })
}
