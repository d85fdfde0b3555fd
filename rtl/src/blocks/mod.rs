//! Reusable hardware, written in the [`builder`](crate::builder).
//!
//! Each function returns a module whose header comment gives its ports. A block with a fixed
//! latency has a function or a constant beside it that says how long.

mod cordic;
mod distances;
mod hit_list;
mod item_store;
mod mixer;
mod multiplier;
mod popcount;
mod port;
mod product;
mod ranking;
mod reader;
mod sample;
mod scan;
mod skid_buffer;
mod sum_tree;
mod tallies;
mod vector_buffer;
mod writer;

pub use cordic::{cordic, cordic_latency};
pub use distances::{distances, weight, weight_latency};
pub use hit_list::hit_list;
pub use item_store::{ITEM_STORE_LATENCY, item_store};
pub use mixer::{MIXER_LATENCY, mixer};
pub use multiplier::multiplier;
pub use popcount::{popcount, popcount_latency};
pub use port::{port, reply_with, with_port};
pub use product::{product, product_latency};
pub use ranking::{RankingShape, ranking};
pub use reader::{READER_LATENCY, reader};
pub use sample::{SAMPLE_LATENCY, SampleShape, buffered_reading};
pub use scan::{RowTags, scan};
pub use skid_buffer::skid_buffer;
pub use sum_tree::sum_tree;
pub use tallies::tallies;
pub use vector_buffer::{fill_from, vector_buffer};
pub use writer::writer;
