//! Wrappers that put a core's streams behind four registers, for a CPU.

mod mailbox;

use kenyon_rtl::builder::Builder;
use kenyon_rtl::protocol::WORD_BITS;
use kenyon_rtl::{Module, Protocol};

use mailbox::{ADDRESS_BITS, Mailbox};
pub(crate) use mailbox::{REGISTERS, STATUS_BITS, piece_bits};

const STROBES: usize = WORD_BITS / 8;
/// AXI's response to an access that a slave refuses.
const SLVERR: usize = 0b10;

/// A 32-bit memory bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bus {
    /// AXI4-Lite.
    AxiLite,
    /// Wishbone B4, with classic cycles.
    Wishbone,
}

impl Bus {
    /// The name of its standard.
    pub fn name(self) -> &'static str {
        match self {
            Self::AxiLite => "AXI4-Lite",
            Self::Wishbone => "Wishbone",
        }
    }

    /// A slave of this bus around `core`, which speaks `protocol`.
    pub fn wrapper(self, core: &Module, protocol: &Protocol) -> Module {
        let (ending, ports): (_, fn(&Mailbox<'_>)) = match self {
            Self::AxiLite => ("axi_lite", axi_lite),
            Self::Wishbone => ("wishbone", wishbone),
        };
        let registers =
            REGISTERS.map(|it| format!("  0x{:x} {:<12} {}", it.offset, it.name, it.about));
        let about = format!(
            "The {} engine as a slave on {}, with byte addresses and 32-bit accesses.\n\n{}\n\n\
             No access waits for the core: one that it cannot serve ends in an error and changes\n\
             nothing. `irq` is high while a reply waits.",
            core.name(),
            self.name(),
            registers.join("\n"),
        );
        let m = Builder::new(&format!("{}_{ending}", core.name()), &about);
        let mailbox = Mailbox::new(&m, core, protocol);
        ports(&mailbox);
        m.output("irq", mailbox.reply_waits());
        m.finish()
    }
}

/// A write is taken once both its address and its data are offered. No path runs from an input
/// to an output.
fn axi_lite(mailbox: &Mailbox<'_>) {
    let m = mailbox.builder;
    let input = |name: &str, width| m.input(&format!("s_axil_{name}"), width);
    let output = |name: &str, signal| m.output(&format!("s_axil_{name}"), signal);

    let (writing, written) = (m.flag("writing"), m.flag("written"));
    let (address, address_valid) = (input("awaddr", ADDRESS_BITS), input("awvalid", 1));
    output("awready", writing);
    let (data, strobes) = (input("wdata", WORD_BITS), input("wstrb", STROBES));
    let offered = address_valid & input("wvalid", 1);
    output("wready", writing);
    let served = mailbox.write(writing, address, data, strobes);
    output(
        "bresp",
        served
            .select(m.constant(2, 0), SLVERR)
            .held("write_response", writing),
    );
    output("bvalid", written);
    let owed = (written & !input("bready", 1)).named("owed");
    writing.set(offered & !writing & !owed);
    written.set(writing | owed);

    let (address, fetched) = (input("araddr", ADDRESS_BITS), m.flag("fetched"));
    let reading = (input("arvalid", 1) & !fetched).named("reading");
    output("arready", !fetched);
    let (served, data) = mailbox.read(reading, address);
    output("rdata", data.held("read_data", reading));
    output(
        "rresp",
        served
            .select(m.constant(2, 0), SLVERR)
            .held("read_response", reading),
    );
    output("rvalid", fetched);
    fetched.set(reading | (fetched & !input("rready", 1)));
}

/// Every access ends in the cycle after it starts.
fn wishbone(mailbox: &Mailbox<'_>) {
    let m = mailbox.builder;
    let [cycle, strobe, writes] = ["wb_cyc_i", "wb_stb_i", "wb_we_i"].map(|name| m.input(name, 1));
    let address = m.input("wb_adr_i", ADDRESS_BITS);
    let (data, select) = (m.input("wb_dat_i", WORD_BITS), m.input("wb_sel_i", STROBES));

    let (done, failed) = (m.flag("wb_ack_o"), m.flag("wb_err_o"));
    let access = (cycle & strobe & !done & !failed).named("access");
    let written = mailbox.write(access & writes, address, data, select);
    let (read, data) = mailbox.read(access & !writes, address);
    let served = writes.select(written, read).named("served");
    done.set(access & served);
    failed.set(access & !served);
    m.output("wb_dat_o", data.held("read_data", access));
    m.output("wb_ack_o", done);
    m.output("wb_err_o", failed);
}
