//! The logic between a board's UART and an engine's two streams.
//!
//! ```text
//! uart_rx -> receiver -> store -> conveyor -> requests -> engine
//!                          ^       ^    |                   |
//!                          |       |    v                   |
//! uart_tx <- sender <------+------ replies <----------------+
//! ```
//!
//! A byte takes at least 80 clocks on the line, so the blocks talk in registered pulses and take
//! their time. That keeps every path short, and the engine alone sets the clock.

mod conveyor;
mod replies;
pub(crate) mod requests;
pub(crate) mod store;
pub(crate) mod uart;

use kenyon_rtl::Protocol;
use kenyon_rtl::builder::{Builder, Direction, Module};

use crate::{Error, Family, Result};

/// The UART's rate. It has eight data bits, no parity and one stop bit.
pub const BAUD: u32 = 1_000_000;

const ABOUT: &str = "\
Carries the engine's packets over a UART, in numbered frames with a CRC-32, one request at a time.
`tick_rate` is 2048 x 8 x the baud rate over the clock. `led` is lit after reset, and dark from a
frame that was skipped until the next.";

/// An engine with its streams on a UART, for a [`Link`](crate::Link) to talk to.
#[derive(Clone, Debug)]
pub struct Shell {
    module: Module,
}

impl Shell {
    /// The block RAMs that the shell takes from the engine.
    ///
    /// On ECP5 its memory lies in look-up tables, which are plentiful there, and faster.
    pub fn block_rams(family: Family) -> u64 {
        match family {
            Family::Ice40 => 1,
            Family::Ecp5 => 0,
        }
    }

    /// Wraps `engine`, which must speak `protocol` on its two streams and have no other ports.
    pub fn new(engine: &Module, protocol: &Protocol, family: Family) -> Result<Self> {
        check_ports(engine, protocol)?;
        let banks = if Self::block_rams(family) == 0 { 4 } else { 1 };
        let m = Builder::new("shell", ABOUT);
        let ticker = m.instance("ticker", &uart::ticker());
        let receiver = m.instance("receiver", &uart::receiver());
        let store = m.instance("store", &store::module(banks));
        let conveyor = m.instance("conveyor", &conveyor::module());
        let requests = m.instance("requests", &requests::module(protocol));
        let engine = m.instance("engine", engine);
        let replies = m.instance("replies", &replies::module(protocol));
        let sender = m.instance("sender", &uart::sender());

        #[rustfmt::skip]
        let wires = [
            (ticker, receiver, "tick"),
            (ticker, sender, "tick"),
            (receiver, store, "arrived received"),
            (store, conveyor, "fetched"),
            (store, requests, "offered"),
            (conveyor, requests, "is_flag is_escape advanced passed intact"),
            (conveyor, replies, "is_flag is_escape advanced passed current check_byte"),
            (requests, store, "pop"),
            (requests, conveyor, "escaped"),
            (requests, engine, "s_axis_tdata s_axis_tvalid s_axis_tlast"),
            (requests, replies, "close kind count open"),
            (engine, requests, "s_axis_tready"),
            (engine, replies, "m_axis_tdata m_axis_tvalid m_axis_tlast"),
            (replies, engine, "m_axis_tready"),
            (replies, requests, "replied"),
            (replies, conveyor, "composing composed word checking restart"),
            (replies, store, "sent logging log_step recalling"),
            (replies, sender, "sent send"),
            (sender, replies, "busy"),
        ];
        for (from, to, ports) in wires {
            for port in ports.split(' ') {
                to.connect(port, from.output(port));
            }
        }
        conveyor
            .connect(
                "advance",
                requests.output("advance") | replies.output("advance"),
            )
            .connect("load", replies.output("m_axis_tready"));
        ticker.expose("tick_rate", Direction::Input);
        receiver.expose("uart_rx", Direction::Input);
        sender.expose("uart_tx", Direction::Output);
        requests.expose("led", Direction::Output);
        Ok(Self { module: m.finish() })
    }

    /// The hardware. Its ports are `clk`, `rst`, `tick_rate`, `uart_rx`, `uart_tx` and `led`.
    pub fn module(&self) -> &Module {
        &self.module
    }
}

fn check_ports(engine: &Module, protocol: &Protocol) -> Result<()> {
    use Direction::{Input, Output};

    let bits = protocol.stream_bits;
    let has_stream = |(side, along, against)| {
        let signals = [
            ("tdata", along, bits),
            ("tvalid", along, 1),
            ("tlast", along, 1),
        ];
        (signals.into_iter().chain([("tready", against, 1)])).all(|(signal, direction, width)| {
            let name = format!("{side}_axis_{signal}");
            (engine.ports()).any(|p| p.name == name && p.direction == direction && p.width == width)
        })
    };
    let streams = [("s", Input, Output), ("m", Output, Input)];
    if streams.into_iter().all(has_stream) && engine.ports().count() == 8 {
        return Ok(());
    }
    Err(Error::NotAnEngine(format!(
        "`{}` is no engine: its ports must be tdata ({bits} bits), tvalid, tready and tlast of \
         `s_axis` and of `m_axis`, and no others",
        engine.name()
    )))
}
