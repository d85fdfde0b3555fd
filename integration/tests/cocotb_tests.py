"""Drives a generated search core with cocotb's bus models.

In the core's folder: python cocotb_tests.py TOP FILTER
"""

import logging
import random
import subprocess
import sys
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiStreamBus,
    AxiStreamSink,
    AxiStreamSource,
)
from cocotbext.wishbone.driver import WBOp, WishboneMaster

STATUS, REQUEST, REQUEST_LAST, REPLY = 0x0, 0x4, 0x8, 0xC
READY, WAITING, LAST = 1, 2, 4

test = cocotb.test(timeout_time=1, timeout_unit="ms")


def pauses(seed):
    generator = random.Random(seed)
    while True:
        yield generator.random() < 0.3


async def start(dut, attach):
    """Resets the design, and returns what `attach` connects to it meanwhile."""
    logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
    dut.rst.value = 1
    Clock(dut.clk, 10, unit="ns").start()
    await ClockCycles(dut.clk, 2)
    attached = attach(dut)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    return attached


def packets(kind):
    """The packets among the testbench's vectors."""
    packet = b""
    for line in Path(f"kenyon_search_tb_{kind}.hex").read_text().splitlines()[1:]:
        last, data = line.split()[0].split("_")
        packet += bytes.fromhex(data)[::-1]
        if last == "1":
            yield packet
            packet = b""


def streams(dut):
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst)
    source.set_pause_generator(pauses(1))
    sink.set_pause_generator(pauses(2))
    return source, sink


class AxiLite:
    """Reads give None, and writes False, on a bus error."""

    def __init__(self, dut):
        bus = AxiLiteBus.from_prefix(dut, "s_axil")
        self.master = AxiLiteMaster(bus, dut.clk, dut.rst)
        write, read = self.master.write_if, self.master.read_if
        channels = [write.aw_channel, write.w_channel, write.b_channel]
        for seed, channel in enumerate([*channels, read.ar_channel, read.r_channel]):
            channel.set_pause_generator(pauses(seed))

    async def read(self, address):
        result = await self.master.read(address, 4)
        served = result.resp == AxiResp.OKAY
        return int.from_bytes(result.data, "little") if served else None

    async def write(self, address, value, size=4):
        result = await self.master.write(address, value.to_bytes(size, "little"))
        return result.resp == AxiResp.OKAY


class Wishbone:
    """The same as `AxiLite`."""

    ACK = 1

    def __init__(self, dut):
        names = {name: f"{name}_i" for name in ["cyc", "stb", "we", "adr", "sel"]}
        names |= {"datwr": "dat_i", "datrd": "dat_o", "ack": "ack_o", "err": "err_o"}
        self.master = WishboneMaster(dut, "wb", dut.clk, signals_dict=names)

    async def read(self, address):
        [result] = await self.master.send_cycle([WBOp(address)])
        return int(result.datrd) if result.ack == self.ACK else None

    async def write(self, address, value, size=4):
        operation = WBOp(address, value, sel=2**size - 1)
        [result] = await self.master.send_cycle([operation])
        return result.ack == self.ACK


def cpu(dut):
    return AxiLite(dut) if hasattr(dut, "s_axil_awaddr") else Wishbone(dut)


def c_program():
    """Simulated time stands still while the test waits for it."""
    return subprocess.Popen(
        "./client", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


@test
async def stream_replies_equal_the_golden_models(dut):
    source, sink = await start(dut, streams)
    for request in packets("requests"):
        await source.send(request)
    replies = list(packets("replies"))
    assert len(replies) > 20
    for reply in replies:
        assert bytes((await sink.recv()).tdata) == reply
    await ClockCycles(dut.clk, 100)
    assert sink.empty()


@test
async def bus_serves_the_c_driver(dut):
    bus = await start(dut, cpu)
    results = []
    with c_program() as client:
        for line in client.stdout:
            match line.split():
                case ["read", address]:
                    print(await bus.read(int(address)), file=client.stdin, flush=True)
                case ["write", address, value]:
                    assert await bus.write(int(address), int(value))
                case _:
                    results.append(line)
    assert client.returncode == 0
    Path("results").write_text("".join(results))


@test
async def bus_refuses_what_it_cannot_serve_and_changes_nothing(dut):
    bus = await start(dut, cpu)
    identify, reply = next(packets("requests")), next(packets("replies"))
    beat = len(dut.beat) // 8
    piece = min(beat, 4)

    async def meddle():
        assert await bus.read(REQUEST) is None
        assert not await bus.write(STATUS, 0xFF)
        assert not await bus.write(REPLY, 0xFF)
        assert not await bus.write(REQUEST, 0xFF, size=1)

    assert await bus.read(REPLY) is None
    if beat > piece:
        assert not await bus.write(REQUEST_LAST, 0xFF)
    for _ in range(len(identify) // piece - 1):
        await meddle()
        assert await bus.write(REQUEST, 0)
    await meddle()
    assert await bus.read(STATUS) == READY and not dut.irq.value
    assert await bus.write(REQUEST_LAST, 0)

    await RisingEdge(dut.irq)
    assert not await bus.write(REQUEST, 0xFF)
    for at in range(0, len(reply), beat):
        await meddle()
        status = await bus.read(STATUS) & ~READY
        assert status == (WAITING | LAST if at + beat == len(reply) else WAITING)
        assert await bus.read(REPLY) == int.from_bytes(reply[at : at + piece], "little")
    assert await bus.read(STATUS) == READY and not dut.irq.value


@test
async def axi_takes_accesses_that_overlap(dut):
    bus = await start(dut, cpu)
    for request, reply in list(zip(packets("requests"), packets("replies")))[:20]:
        words = memoryview(request).cast("I")
        addresses = [REQUEST] * (len(words) - 1) + [REQUEST_LAST]
        writes = [cocotb.start_soon(bus.write(*it)) for it in zip(addresses, words)]
        while not await bus.read(STATUS) & WAITING:
            pass
        assert all([await write for write in writes])
        await ClockCycles(dut.clk, 100)
        words = memoryview(reply).cast("I")
        reads = [cocotb.start_soon(bus.read(REPLY)) for _ in words]
        assert [await read for read in reads] == list(words)


if __name__ == "__main__":
    top, chosen = sys.argv[1:]
    sources = [path for path in Path().glob("*.v") if not path.stem.endswith("_tb")]
    runner = get_runner("icarus")
    runner.build(sources=sources, hdl_toplevel=top, timescale=("1ns", "1ns"))
    results = runner.test(Path(__file__).stem, top, test_dir=".", test_filter=chosen)
    ran, failed = get_results(results)
    sys.exit(ran == 0 or failed > 0)
