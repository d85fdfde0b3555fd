//! Top-k: a sorted list for each lane, and a tournament that merges them.

use crate::builder::{Builder, Module, Signal, index_bits};

const ABOUT: &str = "\
Keeps the nearest of a stream of candidates. Ties go to the lowest item.

Each cycle brings a `row` of `distances`, one for each lane, of which those marked `valid`
count. Rows come in rising order, and `first` forgets the earlier ones. `capture`, a cycle or
more after the last row, copies the list so that it can be read while the next one fills.
The nearest is then on `distance` and `item`, or `empty` is high; `pop` brings up the next.";

/// The sizes of a [`ranking`] or a [`hit_list`](super::hit_list), which have the same ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankingShape {
    /// Candidates in a row: a power of two. Item `i` is in row `i / lanes`, lane `i % lanes`.
    pub lanes: usize,
    /// The most rows in a list.
    pub rows: usize,
    /// The width of a distance.
    pub distance_bits: usize,
}

impl RankingShape {
    /// Cycles from `capture` to the first entry.
    pub fn latency(&self) -> usize {
        2 + index_bits(self.lanes)
    }

    /// The width of an item's index.
    pub fn item_bits(&self) -> usize {
        index_bits(self.rows) + index_bits(self.lanes)
    }
}

/// Keeps the `top` nearest candidates. With several lanes, what follows them is not in order.
pub fn ranking(shape: &RankingShape, top: usize) -> Module {
    let about = format!(
        "{ABOUT}\n\nThe first {top} are right, from {} cycles after `capture`.",
        shape.latency()
    );
    let m = Builder::new("ranking", &about);
    let valid = m.input("valid", shape.lanes);
    let distances = m.input("distances", shape.lanes * shape.distance_bits);
    let row = m.input("row", index_bits(shape.rows));
    let first = m.input("first", 1).delayed("first", 1);
    let mut capture = m.input("capture", 1).delayed("capture", 1);

    let list = sorted_list(shape.distance_bits + 1, row.width(), top.min(shape.rows));
    let mut queues: Vec<_> = (0..shape.lanes)
        .map(|lane| {
            // The extra top bit makes all ones an empty entry, farther than any real one.
            let distance = distances
                .field(lane, shape.distance_bits)
                .resized(shape.distance_bits + 1);
            let entry = m.join([row, distance]);
            let entry = valid.bit(lane).select(entry, m.ones(entry.width()));
            let pop = m.wire(&format!("pop{lane}"), 1);
            let list = m.instance(&format!("lane{lane}"), &list);
            list.connect("entry", entry.registered(&format!("entry{lane}")))
                .connect("first", first)
                .connect("capture", capture)
                .connect("pop", pop);
            Queue {
                head: list.output("head"),
                pop,
            }
        })
        .collect();

    for level in 0..index_bits(shape.lanes) {
        capture = capture.registered(&format!("prime{level}"));
        let pairs = queues.chunks(2).enumerate();
        queues = pairs
            .map(|(index, pair)| merge(&m, &format!("merge{level}_{index}"), pair, level, capture))
            .collect();
    }

    let Queue { head, pop } = queues[0];
    pop.drive(m.input("pop", 1));
    m.output("empty", head.top_bit());
    m.output(
        "distance",
        head.above(shape.item_bits()).resized(shape.distance_bits),
    );
    m.output("item", head.resized(shape.item_bits()));
    m.finish()
}

/// Entries in rising order: the smallest left, and the wire that removes it.
#[derive(Clone, Copy)]
struct Queue<'m> {
    head: Signal<'m>,
    pop: Signal<'m>,
}

/// Merges two queues whose entries end in `lane_bits` of their lane, and adds one more.
fn merge<'m>(
    m: &'m Builder,
    name: &str,
    pair: &[Queue<'m>],
    lane_bits: usize,
    prime: Signal<'m>,
) -> Queue<'m> {
    let (left, right) = (pair[0], pair[1]);
    let pop = m.wire(&format!("{name}_pop"), 1);
    let advance = (pop | prime).named(&format!("{name}_advance"));
    let right_wins = right
        .head
        .above(lane_bits)
        .less_than(left.head.above(lane_bits));
    let right_wins = right_wins.named(&format!("{name}_right_wins"));
    left.pop.drive(advance & !right_wins);
    right.pop.drive(advance & right_wins);

    let winner = right_wins
        .select(right.head, left.head)
        .named(&format!("{name}_winner"));
    let head = m.join([
        winner.resized(lane_bits),
        right_wins,
        winner.above(lane_bits),
    ]);
    Queue {
        head: head.held(name, advance),
        pop,
    }
}

fn sorted_list(key_bits: usize, tag_bits: usize, length: usize) -> Module {
    let about = format!(
        "The {length} entries with the smallest keys, by insertion: one `entry` every cycle.\n\n\
         The key is the top {key_bits} bits, and an entry of all ones is empty. An entry goes\n\
         behind its equals, and `first` makes it the only one. `capture` copies the list to a\n\
         queue, whose `head` leaves on `pop`."
    );
    let m = Builder::new("sorted_list", &about);
    let entry = m.input("entry", key_bits + tag_bits);
    let [first, capture, pop] = ["first", "capture", "pop"].map(|name| m.input(name, 1));
    let empty = m.ones(entry.width());
    let registers = |name| {
        Vec::from_iter((0..length).map(|rank| m.register(&format!("{name}{rank}"), entry.width())))
    };
    let (kept, queued) = (registers("kept"), registers("queued"));
    let beats = |rank: usize| entry.above(tag_bits).less_than(kept[rank].above(tag_bits));
    let beats = Vec::from_iter((0..length).map(|rank| beats(rank).named(&format!("beats{rank}"))));

    kept[0].set_if(first | beats[0], entry);
    for rank in 1..length {
        kept[rank].set_if(beats[rank], beats[rank - 1].select(kept[rank - 1], entry));
        kept[rank].set_if(first, empty);
    }
    for rank in 0..length {
        queued[rank].set_if(pop, *queued.get(rank + 1).unwrap_or(&empty));
        queued[rank].set_if(capture, kept[rank]);
    }
    m.output("head", queued[0]);
    m.finish()
}
