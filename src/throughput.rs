//! How fast a design is, by its cycle model: the core alone, and through a board's link.

use std::fmt;

use indicatif::HumanCount;
use kenyon_fpga::Traffic;
use kenyon_golden::Generator;
use kenyon_rtl::{Reference, Schedule};
use serde::Serialize;

use crate::Result;
use crate::design::StoredDesign;

/// Where the work depends on the query, the mean is over this many queries,
const ENOUGH_QUERIES: usize = 256;
/// or over fewer that take this many cycles between them.
const ENOUGH_CYCLES: u64 = 500_000_000;

/// The cycles of a design's seeded queries, sent back to back through its streams.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Workload {
    /// What is counted, such as `queries`.
    pub unit: &'static str,
    /// The mean cycles of one.
    pub cycles_each: f64,
    /// How many the mean is over.
    pub sampled: usize,
    #[serde(skip)]
    bits_compared: Option<u64>,
    #[serde(skip)]
    traffic: Traffic,
}

/// A workload at one clock.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    #[serde(skip)]
    unit: &'static str,
    /// Queries a second.
    pub per_second: f64,
    /// Billions of bit comparisons a second, for a search.
    pub gbit_per_second: Option<f64>,
}

impl Workload {
    /// Runs the cycle model of `stored`, filled to its capacity.
    pub fn of(stored: &StoredDesign) -> Result<Self> {
        let (engine, bits_compared) = (stored.engine()?, stored.design().bits_compared());
        let mut generator = Generator::new(1);
        let (mut sampled, mut cycles, mut traffic) = (0, 0, Traffic::default());
        let protocol = engine.protocol();
        loop {
            let stimulus = engine.stimulus(&mut generator);
            let (mut reference, mut schedule) = (Reference::new(engine), Schedule::new(protocol));
            for request in &stimulus.load {
                reference.predict(&protocol.pack(request));
            }
            for query in &stimulus.queries {
                let packet = protocol.pack(query);
                let prediction = reference.predict(&packet);
                schedule.add(&packet, &prediction);
                traffic.add(protocol, &packet, &prediction);
                sampled += engine.samples(query);
            }
            cycles += schedule.cycles();
            if bits_compared.is_some() || sampled >= ENOUGH_QUERIES || cycles >= ENOUGH_CYCLES {
                return Ok(Self {
                    unit: stored.design().unit(),
                    cycles_each: cycles as f64 / sampled as f64,
                    sampled,
                    bits_compared,
                    traffic,
                });
            }
        }
    }

    /// The core's rate at a clock of `mhz`.
    pub fn at(&self, mhz: f64) -> Rate {
        self.rate(mhz * 1e6 / self.cycles_each)
    }

    /// The rate through the link to a board with a clock of `mhz`.
    pub fn through_link(&self, mhz: f64) -> Rate {
        self.rate(self.sampled as f64 / self.traffic.seconds(mhz))
    }

    fn rate(&self, per_second: f64) -> Rate {
        Rate {
            unit: self.unit,
            per_second,
            gbit_per_second: (self.bits_compared).map(|bits| per_second * bits as f64 / 1e9),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.per_second {
            rate @ ..100.0 => write!(f, "{rate:.2}")?,
            rate => write!(f, "{}", HumanCount(rate.round() as u64))?,
        }
        write!(f, " {} a second", self.unit)?;
        (self.gbit_per_second.iter()).try_for_each(|gbit| write!(f, " ({gbit:.2} Gbit/s compared)"))
    }
}
