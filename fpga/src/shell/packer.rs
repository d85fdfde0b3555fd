//! From the bytes of a frame to the beats of a request.

use kenyon_rtl::builder::{Builder, Module};

use super::slip::Symbol;

pub(super) fn module(width: usize) -> Module {
    let m = Builder::new(
        "beat_packer",
        "Packs bytes into beats, lowest first. A beat waits for the next symbol, which says\n\
         whether it is the last. A frame that ends within a beat is void. The next request starts\n\
         when this one is `replied` to, so `request_void` always speaks of the reply under way.",
    );
    let symbol = Symbol(m.input("oldest", Symbol::WIDTH));
    let (offered, replied) = (m.input("offered", 1), m.input("replied", 1));
    let ready = m.input("s_axis_tready", 1);

    let (valid, ended) = (m.flag("s_axis_tvalid"), m.flag("request_ended"));
    let (look, shift, close) = (m.flag("look"), m.flag("shift"), m.flag("close"));
    look.set(offered & !valid & !ended & !look & !shift);

    let beat = m.register("s_axis_tdata", width);
    let place = m.counter("place", width / 8, shift).restart_if(close);
    let whole = m.flag("whole");
    shift.set(look & !symbol.is_end() & !whole);
    beat.set_if(shift, m.join([beat.above(8), symbol.byte()]));
    whole.set_if(look, 0);
    whole.set_if(shift, place.last);
    valid.set_if(ready, 0);
    valid.set_if(look, symbol.is_end() | whole);

    // One beat too many makes the engine refuse a request that lost or gained a byte.
    let (padded, is_void) = (m.flag("padded"), m.flag("request_void"));
    let sound = whole & !symbol.is_void();
    let last = (symbol.is_end() & (sound | padded)).named("last");
    padded.set_if(look, symbol.is_end() & !last);
    is_void.set_if(look & last, padded);
    close.set(look & last);
    ended.set_if(look, last);
    ended.set_if(replied, 0);

    m.output("s_axis_tdata", beat);
    m.output("s_axis_tvalid", valid);
    m.output("s_axis_tlast", last.held("s_axis_tlast", look));
    m.output("request_ended", ended);
    m.output("request_void", is_void);
    m.output("pop", shift | close);
    m.finish()
}
