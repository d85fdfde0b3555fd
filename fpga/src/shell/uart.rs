//! A UART with eight data bits, no parity and one stop bit, whose rate is an input.

use kenyon_rtl::builder::{Builder, Module};

/// A start bit, eight of data and a stop bit.
pub(crate) const BITS_PER_BYTE: usize = 10;

pub(crate) const TICKS_PER_BIT: usize = 8;

/// The width of `tick_rate`, the ticks in one clock as a binary fraction.
pub(crate) const RATE_BITS: usize = 11;

pub(super) fn ticker() -> Module {
    let m = Builder::new(
        "uart_ticker",
        "Pulses `tick` eight times a bit: whenever a sum that grows by `tick_rate` overflows.",
    );
    let sum = m.reset_register("sum", RATE_BITS + 1, 0);
    let rate = m.input("tick_rate", RATE_BITS);
    sum.set(sum.resized(RATE_BITS).resized(RATE_BITS + 1) + rate.resized(RATE_BITS + 1));
    m.output("tick", sum.top_bit());
    m.finish()
}

pub(super) fn receiver() -> Module {
    let m = Builder::new(
        "uart_receiver",
        "Samples each bit in its middle. `arrived` pulses in the stop bit, with the byte in\n\
         `received`. Damage is left for the checksum to find.",
    );
    // Two registers bring the line into this clock's domain.
    let low = (!m.input("uart_rx", 1)).echoed("low", 2);
    let (tick, busy) = (m.input("tick", 1), m.flag("busy"));
    let phase = m.counter("phase", TICKS_PER_BIT, tick).restart_if(!busy);
    let sample = (tick & phase.value.equals(TICKS_PER_BIT / 2 - 1)).echoed("sample", 1);
    let place = m.counter("place", BITS_PER_BYTE, sample).restart_if(!busy);
    let glitch = place.value.equals(0).registered("starting") & !low;
    busy.set_if(low, 1);
    busy.set_if(sample & (place.last | glitch), 0);

    // The start bit is shifted in too, and falls out of the far end.
    let received = m.register("received", 8);
    received.set_if(sample & !place.last, m.join([received.above(1), !low]));
    m.output("received", received);
    m.output("arrived", (sample & place.last).echoed("stop", 1));
    m.finish()
}

pub(super) fn sender() -> Module {
    let m = Builder::new(
        "uart_sender",
        "Sends `sent` when `send` pulses, which it may only while `busy` is low. That falls as the\n\
         stop bit starts, so bytes can follow one another with no gap.",
    );
    let (sent, send) = (m.input("sent", 8), m.input("send", 1));
    let (tick, busy) = (m.input("tick", 1), m.flag("busy"));
    let next_bit = (tick & m.counter("phase", TICKS_PER_BIT, tick).last).echoed("next_bit", 1);
    let place = m.counter("place", BITS_PER_BYTE, next_bit & busy);
    busy.set_if(next_bit & place.last, 0);
    busy.set_if(send, 1);

    // Inverted, so that the line idles high from power-on, before there is a clock.
    let (lows, low) = (m.reset_register("lows", 9, 0), m.flag("low"));
    lows.set_if(next_bit, lows.above(1).resized(9));
    lows.set_if(send, m.join([m.ones(1), !sent]));
    low.set_if(next_bit, lows.bit(0));
    m.output("busy", busy);
    m.output("uart_tx", !low);
    m.finish()
}
