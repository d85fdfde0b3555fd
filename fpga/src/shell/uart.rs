//! The two halves of a UART with eight data bits, no parity and one stop bit.

use kenyon_rtl::builder::{Builder, Module};

/// A start bit, eight of data and a stop bit.
const BITS: usize = 10;

pub(super) fn receiver(clocks_per_bit: u32) -> Module {
    let clocks_per_bit = clocks_per_bit as usize;
    let m = Builder::new(
        "uart_receiver",
        "Samples each bit in its middle. `arrived` pulses in the stop bit, with `broken` if that\n\
         is low. `data` is steady from one bit before the pulse until one bit after it.",
    );
    // Two registers bring the line into this clock's domain.
    let low = (!m.input("uart_rx", 1)).echoed("low", 2);

    let busy = m.flag("busy");
    let phase = m.counter("phase", clocks_per_bit, busy).restart_if(!busy);
    // `busy` and `sample` each come one clock late.
    let sample = phase
        .value
        .equals((clocks_per_bit - 1) / 2 - 2)
        .echoed("sample", 1);
    let place = m.counter("place", BITS, sample).restart_if(!busy);
    let glitch = place.value.equals(0).registered("starting") & !low;
    busy.set_if(low, 1);
    busy.set_if(sample & (place.last | glitch), 0);

    // The start bit is shifted in too, and falls out of the far end.
    let data = m.register("data", 8);
    data.set_if(sample & !place.last, m.join([data.above(1), !low]));
    m.output("data", data);
    m.output("arrived", (sample & place.last).echoed("stop", 1));
    m.output("broken", low.registered("broken"));
    m.finish()
}

pub(super) fn sender(clocks_per_bit: u32) -> Module {
    let m = Builder::new(
        "uart_sender",
        "Sends `data` when `send` pulses, which it may only while `busy` is low.",
    );
    let (data, send) = (m.input("data", 8), m.input("send", 1));

    let busy = m.flag("busy");
    let phase = m.counter("phase", clocks_per_bit as usize, busy);
    let place = m.counter("place", BITS, phase.last);
    busy.set_if(send, 1);
    busy.set_if(phase.last & place.last, 0);

    // Inverted, so that the line idles high from power-on, before there is a clock.
    let lows = m.reset_register("lows", BITS - 1, 0);
    lows.set_if(phase.last, lows.above(1).resized(BITS - 1));
    lows.set_if(send, m.join([m.ones(1), !data]));
    m.output("busy", busy);
    m.output("uart_tx", !lows.bit(0));
    m.finish()
}
