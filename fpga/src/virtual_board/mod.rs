//! A board in Verilator, behind a pseudo-terminal.

mod bitstream;
mod cable;
mod circuit;
mod terminal;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use kenyon_sim::{Pin, Simulator};

use crate::link::frame::FLAG;
use crate::{Error, Result};
pub use cable::Cable;
use cable::{Receiver, Transmitter, Wire};
pub use circuit::Circuit;
use terminal::Terminal;

/// Clocks between two looks at the terminal.
const SLICE: usize = 1024;

/// Bytes taken from the terminal ahead of the line, as a USB bridge would hold them.
const BRIDGE_BYTES: usize = 256;

/// A [`Circuit`] whose UART pins are driven bit by bit from a serial port, which a
/// [`Link`](crate::Link) or any other program can open. It runs until it is dropped.
///
/// ```no_run
/// use kenyon_fpga::{Board, Cable, Circuit, Link, VirtualBoard};
///
/// # fn example(engine: &dyn kenyon_rtl::Engine, verilator: &kenyon_sim::Verilator)
/// #     -> kenyon_fpga::Result<()> {
/// let board = Board::find("icebreaker")?;
/// let circuit = Circuit::of_verilog(&engine.module(), engine.protocol(), &board, verilator)?;
/// let running = VirtualBoard::start(&circuit, Cable::default())?;
/// let link = Link::open(running.port(), engine, Link::PATIENCE)?;
/// # Ok(())
/// # }
/// ```
pub struct VirtualBoard {
    port: PathBuf,
    panel: Arc<Panel>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

/// What a board's thread and its owner share.
#[derive(Default)]
struct Panel {
    stopping: AtomicBool,
    led: AtomicBool,
    faults: AtomicUsize,
    clocks: AtomicU64,
}

impl VirtualBoard {
    /// Powers the board on, and waits for its reset to end.
    pub fn start(circuit: &Circuit, cable: Cable) -> Result<Self> {
        let terminal = Terminal::open().map_err(Error::at("a new pseudo-terminal".as_ref()))?;
        let (port, panel) = (terminal.path.clone(), Arc::<Panel>::default());
        let (circuit, shared) = (circuit.clone(), Arc::clone(&panel));
        let (report, powered) = mpsc::channel();
        // A simulation stays on the thread that made it.
        let thread = thread::spawn(move || match Bench::power_on(circuit, cable) {
            Ok(bench) => {
                bench.show(&shared);
                drop(report);
                bench.serve(terminal, &shared)
            }
            Err(error) => report.send(error).map_err(io::Error::other),
        });
        let thread = Some(thread);
        match powered.recv() {
            Ok(error) => Err(error.into()),
            Err(mpsc::RecvError) => Ok(Self {
                port,
                panel,
                thread,
            }),
        }
    }

    /// The path of its serial port.
    pub fn port(&self) -> &Path {
        &self.port
    }

    /// Whether its LED is lit.
    pub fn led(&self) -> bool {
        self.panel.led.load(Relaxed)
    }

    /// The faults that its [`Cable`] has caused so far.
    pub fn faults(&self) -> usize {
        self.panel.faults.load(Relaxed)
    }

    /// The clocks simulated so far. They stand still while the board has nothing to do.
    pub fn clocks(&self) -> u64 {
        self.panel.clocks.load(Relaxed)
    }

    /// Leaves the board running for good, and returns only if its terminal fails.
    pub fn run(mut self) -> Result<()> {
        let ended = self.thread.take().map_or(Ok(Ok(())), JoinHandle::join);
        let ended = ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        ended.map_err(Error::at(&self.port))
    }
}

impl Drop for VirtualBoard {
    fn drop(&mut self) {
        self.panel.stopping.store(true, Relaxed);
        // If it failed, its host has seen the port vanish.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The simulation, and all that is attached to its pins.
struct Bench {
    circuit: Circuit,
    simulator: Simulator,
    pins: [Pin; 3],
    to_board: Wire,
    to_host: Wire,
    transmitter: Transmitter,
    receiver: Receiver,
    clocks: u64,
    /// Clocks since either line was busy.
    quiet: usize,
    /// Whether the shell has begun a frame, and so waits for its engine.
    in_frame: bool,
}

impl Bench {
    fn power_on(circuit: Circuit, cable: Cable) -> Result<Self, kenyon_sim::Error> {
        let mut simulator = Simulator::new(&circuit.compiled, cable.seed)?;
        let pins = ["uart_rx", "uart_tx", "led"].map(|name| simulator.pin(name));
        simulator.set(pins[0], true);
        (0..circuit.reset_clocks + SLICE).for_each(|_| simulator.step());
        let bits_per_clock = circuit.bits_per_clock * (1.0 + cable.baud_error);
        Ok(Self {
            circuit,
            simulator,
            pins,
            to_board: Wire::new(cable, 0),
            to_host: Wire::new(cable, 1),
            transmitter: Transmitter::new(bits_per_clock),
            receiver: Receiver::new(bits_per_clock),
            clocks: 0,
            quiet: 0,
            in_frame: false,
        })
    }

    fn serve(mut self, mut terminal: Terminal, panel: &Panel) -> io::Result<()> {
        let mut buffer = [0; BRIDGE_BYTES];
        while !panel.stopping.load(Relaxed) {
            if self.to_board.words.len() < BRIDGE_BYTES {
                let bytes = terminal.read(&mut buffer, self.is_idle())?;
                bytes.iter().for_each(|&byte| self.to_board.carry(byte));
            }
            if !self.is_idle() {
                (0..SLICE).for_each(|_| self.step());
                self.show(panel);
                terminal.write(&Vec::from_iter(
                    self.to_host.words.drain(..).map(cable::data_of),
                ))?;
            }
        }
        Ok(())
    }

    fn is_idle(&self) -> bool {
        self.to_board.words.is_empty() && !self.in_frame && self.quiet > self.circuit.quiet_clocks
    }

    fn step(&mut self) {
        let [rx, tx, _] = self.pins;
        let level = self.transmitter.level(&mut self.to_board.words);
        self.simulator.set(rx, level.unwrap_or(true));
        self.simulator.step();
        let high = self.simulator.is_high(tx);
        if let Some(byte) = self.receiver.sample(high) {
            self.in_frame = byte != FLAG;
            self.to_host.carry(byte);
        }
        self.clocks += 1;
        self.quiet = if high && level.is_none() {
            self.quiet + 1
        } else {
            0
        };
    }

    fn show(&self, panel: &Panel) {
        let lit = self.simulator.is_high(self.pins[2]) != self.circuit.led_active_low;
        panel.led.store(lit, Relaxed);
        panel
            .faults
            .store(self.to_board.faults + self.to_host.faults, Relaxed);
        panel.clocks.store(self.clocks, Relaxed);
    }
}
