//! The search engine's hardware and its cycle count.
//!
//! ```text
//!          +-> vector buffer --+                      (one of each for every query)
//! port ----+                   +-> distances -> ranking --+-> lister -> port
//!          +-> scan -> items --+
//! ```

use super::{CLEAR, QUERY, SearchEngine, WRITE};
use crate::Timing;
use crate::blocks::{self, ITEM_STORE_LATENCY};
use crate::builder::{Builder, Instance, Module, Signal, bits_for, index_bits};
use crate::protocol::WORD_BITS;

/// The cycles of a pass over `rows` rows.
pub(super) fn timing(engine: &SearchEngine, rows: usize, writes: bool) -> Timing {
    Timing {
        work: (rows * engine.path.folds()) as u64,
        latency: (distance_latency(engine) + engine.shape().latency()) as u64,
        recovery: Some(if writes { ITEM_STORE_LATENCY as u64 } else { 0 }),
    }
}

/// Cycles from the address of a row's last word to the row's distances.
fn distance_latency(engine: &SearchEngine) -> usize {
    ITEM_STORE_LATENCY + blocks::weight_latency(&engine.path)
}

fn about(engine: &SearchEngine) -> String {
    let (path, timing) = (&engine.path, timing(engine, engine.shape().rows, false));
    let which = engine
        .selection
        .top
        .map_or("all".to_owned(), |top| format!("the {top} nearest"));
    let within = engine
        .selection
        .threshold
        .map(|limit| format!(" within {}", limit.get()));
    format!(
        "Hamming search: {which}{} of up to {} items of {} bits, {} of them preloaded.\n\n\
         Requests arrive on s_axis and replies leave on m_axis. A pass over a full memory takes\n\
         {} cycles and serves a batch of up to {}; its reply starts {} cycles later. The next\n\
         request arrives, and the last reply leaves, while a pass runs.\n\
         A match is a word with the item in its low {} bits and the distance above.\n\
         Design hash: {:016x}",
        within.unwrap_or_default(),
        engine.capacity,
        path.dim.get(),
        engine.preloaded.len(),
        timing.work,
        engine.queries,
        timing.latency,
        engine.item_bits(),
        engine.protocol.hash,
    )
}

pub(super) fn search(engine: &SearchEngine) -> Module {
    let (path, shape) = (&engine.path, engine.shape());
    let m = Builder::new("search", &about(engine));
    let port = blocks::with_port(&m, &engine.protocol, path.word_beats());
    let scan = m.instance("scan", &blocks::scan(path, shape.rows));
    let preloaded: Vec<_> = engine.preloaded.iter().map(Some).collect();
    let items = m.instance(
        "items",
        &blocks::item_store(path, shape.rows, &preloaded, engine.writable()),
    );
    items.connect("address", scan.output("address"));

    // Every request is a pass. A write or a clear is one over a single row, with no matches.
    let ready = scan.output("ready");
    let take = m.wire("take", 1);
    let is = |code: u8, name| {
        port.output("code")
            .equals(usize::from(code))
            .registered(name)
    };
    let is_query = if engine.writable() {
        is(QUERY, "is_query")
    } else {
        m.ones(1)
    };
    let is_write = if engine.writable() {
        is(WRITE, "is_write")
    } else {
        m.constant(1, 0)
    };
    let index = port
        .output("argument")
        .resized(shape.item_bits())
        .named("index");
    let count = item_count(
        &m,
        engine,
        port,
        take & is_write,
        take & is(CLEAR, "is_clear"),
    );
    let last_item = count.any().select(count - 1, 0).registered("last_item");
    let last_row = last_item
        .above(path.lane_bits())
        .resized(index_bits(shape.rows));
    let row_zero = m.constant(last_row.width(), 0);

    // A written word must land before the next pass can read it.
    let writing = (scan.output("active") & is_write.held("pass_writes", ready)).named("writing");
    let start =
        port.output("pending") & !writing & !writing.echoed("writing", ITEM_STORE_LATENCY - 1);
    take.drive(start & ready);
    let (finish, reply_owed) = (scan.output("finish"), m.flag("reply_owed"));
    scan.connect("start", start)
        .connect(
            "first_row",
            is_write.select(index.above(path.lane_bits()), row_zero),
        )
        .connect("more_rows", is_query.select(last_row, row_zero))
        .connect("may_finish", !reply_owed);

    // Signals that travel beside the words, and beside the distances.
    let to_words = ITEM_STORE_LATENCY;
    let step = scan.output("step").delayed("step", to_words);
    let first_fold = scan.output("first_fold").delayed("first_fold", to_words);
    let fold = scan.output("fold").delayed("fold", to_words - 1);
    let swap = take.echoed("take", to_words - 1);
    let searching = is_query.held("pass_searches", ready);
    let tags = blocks::RowTags::new(&m, scan, &shape, searching, count, distance_latency(engine));

    let (buffer, distances) = (blocks::vector_buffer(path), blocks::distances(path));
    let ranking = match engine.selection.top {
        Some(top) => blocks::ranking(&shape, top),
        None => blocks::hit_list(&shape),
    };
    let threshold = engine
        .selection
        .threshold
        .map_or(u32::MAX, |limit| limit.get());
    let rankings = Vec::from_iter((0..engine.queries).map(|slot| {
        let query = m.instance(&format!("query{slot}"), &buffer);
        blocks::fill_from(
            query,
            port,
            port.output("write") & port.output("vectors").equals(slot),
        );
        query.connect("swap", swap).connect("fold", fold);
        if slot == 0 && engine.writable() {
            let lane = index.resized(path.lane_bits()).held("write_lane", ready);
            let lanes =
                m.join((0..path.lanes).map(|to| writing & scan.output("step") & lane.equals(to)));
            items
                .connect("write", lanes.echoed("write_lanes", to_words))
                .connect(
                    "write_address",
                    scan.output("address").delayed("write_address", to_words),
                )
                .connect("write_word", query.output("word"));
        }
        let distances = m
            .instance(&format!("compare{slot}"), &distances)
            .connect("items", items.output("words"))
            .connect("query", query.output("word"))
            .connect("mask", m.ones(path.word_bits))
            .connect("valid", step)
            .connect("first", first_fold)
            .output("distances");
        let near = |lane| {
            distances
                .field(lane, shape.distance_bits)
                .at_most(threshold as usize)
        };
        m.instance(&format!("ranking{slot}"), &ranking)
            .connect("valid", tags.stored & m.join((0..path.lanes).map(near)))
            .connect("distances", distances)
            .connect("row", tags.row)
            .connect("first", tags.first)
            .connect("capture", tags.capture)
    }));

    let vectors = port.output("vectors");
    let last_slot = is_query
        .select(vectors - 1, 0)
        .named("last_slot")
        .resized(index_bits(engine.queries));
    let last_slot = last_slot
        .held("pass_last_slot", ready)
        .held("reply_last_slot", !reply_owed);
    // The status goes out in the cycle before the first match is needed.
    let listed = tags.capture.echoed("capture", shape.latency() - 2);
    let replied = list_matches(&m, engine, port, &rankings, listed, last_slot);
    reply_owed.set_if(replied, 0);
    reply_owed.set_if(finish, 1);
    port.connect("take", take)
        .connect("idle", !scan.output("active") & !reply_owed);
    m.finish()
}

/// How many items are stored. It also tells the port which writes are in range.
fn item_count<'m>(
    m: &'m Builder,
    engine: &SearchEngine,
    port: Instance<'m>,
    write: Signal<'m>,
    clear: Signal<'m>,
) -> Signal<'m> {
    let (preloaded, width) = (engine.preloaded.len(), bits_for(engine.capacity));
    if !engine.writable() {
        port.connect("argument_ok", m.ones(1));
        return m.constant(width, preloaded);
    }
    let count = m.reset_register("count", width, preloaded);
    let argument = port.output("argument");
    let index = argument.resized(width);
    let appends = index.equals(count).named("appends");
    count.set_if(
        (write.echoed("write", 1)) & appends.delayed("appends", 2),
        count + 1,
    );
    count.set_if(clear.echoed("clear", 1), preloaded);

    let free = !count.equals(engine.capacity);
    let in_range = !argument.above(width).any()
        & !index.less_than(preloaded)
        & (index.less_than(count) | (appends & free));
    port.connect(
        "argument_ok",
        !port.output("code").equals(usize::from(WRITE)) | in_range,
    );
    count
}

/// Replies with each query's matches and an end mark, from the cycle after `start`.
/// Returns the pulse that marks the last word.
fn list_matches<'m>(
    m: &'m Builder,
    engine: &SearchEngine,
    port: Instance<'m>,
    rankings: &[Instance<'m>],
    start: Signal<'m>,
    last_slot: Signal<'m>,
) -> Signal<'m> {
    let (replying, ends) = (m.flag("replying"), m.wire("list_ends", 1));
    let sent = (replying & port.output("reply_ready")).named("sent");
    let slot = m
        .counter("slot", engine.queries, sent & ends)
        .restart_if(!replying)
        .value;
    let head = |name| slot.pick(rankings.iter().map(|ranking| ranking.output(name)));
    for (index, ranking) in rankings.iter().enumerate() {
        ranking.connect("pop", sent & slot.equals(index));
    }

    // One lane's list runs empty by itself; those of several hold more than `top` between them.
    let enough = match engine.selection.top {
        Some(top) if engine.path.lanes > 1 && top < engine.capacity => {
            m.counter("rank", top + 1, sent)
                .restart_if(sent & ends)
                .last
        }
        _ => m.constant(1, 0),
    };
    ends.drive(head("empty") | enough);
    let last = (ends & slot.equals(last_slot)).named("reply_last");
    replying.set_if(sent & last, 0);
    replying.set_if(start, 1);

    let item = head("item").named("head_item").resized(engine.item_bits());
    let found = m.join([item, head("distance")]).resized(WORD_BITS);
    port.connect("reply_valid", replying)
        .connect("reply_word", ends.select(m.ones(WORD_BITS), found))
        .connect("reply_last", last);
    sent & last
}
