"""Times Hamming top-k beside faiss, numkong and simsimd, and resonator sweeps beside torchhd.

`make bench-search` builds the programs in benchmarks/search and passes their folder.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

DIMS = (256, 1024, 10_240)
SIZES = (26, 1000, 100_000)
TOPS = (1, 10)
MODES = ("single", "batched")
FAISS_LEVELS = {"avx2": faiss.SIMDLevel_AVX2, "portable": faiss.SIMDLevel_NONE}

# The usual method spends an XOR, a popcount and an addition on each 512 bits.
BITS_PER_INSTRUCTION = 512 / 3

Bits = NDArray[np.uint8]


@dataclass(frozen=True)
class Timing:
    contender: str
    mode: str
    top: int
    nanoseconds: float
    distance_sum: int


def output(*command: object) -> list[list[str]]:
    text = subprocess.check_output([str(word) for word in command], text=True)
    return [line.split() for line in text.splitlines()]


def best_seconds(job: Callable[[], object]) -> float:
    """The best CPU time of at least two runs and 40 ms."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.04:
        start = time.thread_time()
        job()
        times.append(time.thread_time() - start)
    return min(times)


def time_faiss(items: Bits, queries: Bits, top: int) -> list[Timing]:
    index = faiss.IndexBinaryFlat(8 * items.shape[1])
    index.add(items)
    few = np.split(queries[:2], 2)
    total = int(index.search(queries, top)[0].sum())
    batched = best_seconds(lambda: index.search(queries, top)) / len(queries)
    single = best_seconds(lambda: [index.search(query, top) for query in few]) / 2
    return [
        Timing("faiss", "batched", top, 1e9 * batched, total),
        Timing("faiss", "single", top, 1e9 * single, 0),
    ]


def time_all(programs: Path, kernel: str, dim: int, size: int) -> list[Timing]:
    count = {26: 4096, 1000: 1024}.get(size, 64)
    vectors = np.random.default_rng(0).integers(
        256, size=(size + count, dim // 8), dtype=np.uint8
    )
    with tempfile.NamedTemporaryFile() as file:
        vectors.tofile(file.name)
        lines = output(programs / "search", file.name, dim, size, kernel)
    timings = [Timing(a, b, int(c), float(d), int(e)) for a, b, c, d, e in lines]
    for top in TOPS:
        timings += time_faiss(vectors[:size], vectors[size:], top)
    for mode, top in product(MODES, TOPS):
        sums = {t.distance_sum for t in timings if (t.mode, t.top) == (mode, top)}
        if len(sums - {0}) != 1:
            raise SystemExit(f"The answers differ: {timings}")
    return timings


def row(
    timings: list[Timing], mode: str, top: int, bits: int, limit: float | None
) -> str:
    # A peer with no batches answers one at a time.
    times = {
        timing.contender: timing.nanoseconds
        for wanted in ("single", mode)
        for timing in timings
        if (timing.mode, timing.top) == (wanted, top)
    }
    ours, two = times.pop("kenyon"), times.pop("kenyon-two-threads", None)
    cells = [
        f"{ours:,.0f}",
        *(
            f"{times[p]:,.0f}" if p in times else "-"
            for p in ("numkong", "faiss", "simsimd")
        ),
        f"{min(times.values()) / ours:.1f}",
        f"{bits / ours:,.0f}",
        f"{bits / ours / limit:.0%}" if limit else "-",
        f"{ours / two:.2f}" if two else "-",
    ]
    return " | ".join(cells)


def compare_search(programs: Path, kernel: str) -> None:
    limit = None
    if kernel == "avx512":
        limit = float(output(programs / "limit")[0][0]) * BITS_PER_INSTRUCTION
        print(f"\nThe limit of XOR, popcount and add is {limit:,.0f} Gbit/s.")
    else:
        faiss.SIMDConfig.set_level(FAISS_LEVELS[kernel])
    print(f"\nNanoseconds a query with {kernel}\n")
    print(
        "| D | Items | Mode | k | Kenyon | numkong | faiss | simsimd | Times the best peer "
        "| Gbit/s | Of the limit | Gain of two threads |"
    )
    print("|---" * 12 + "|")
    for dim, size in product(DIMS, SIZES):
        timings = time_all(programs, kernel, dim, size)
        for mode, top in product(MODES, TOPS):
            cells = row(timings, mode, top, dim * size, limit)
            print(f"| {dim:,} | {size:,} | {mode} | {top} | {cells} |", flush=True)


def torchhd_sweeps_a_second() -> float:
    import torch
    import torchhd

    torch.set_num_threads(1)
    codebooks = torch.stack([torchhd.random(256, 256) for _ in range(3)])
    problem, start = torchhd.random(1, 256)[0], torchhd.multiset(codebooks).sign()

    def hundred_sweeps() -> None:
        estimates = start
        for _ in range(100):
            estimates = torchhd.resonator(problem, estimates, codebooks)

    return 100 / min(best_seconds(hundred_sweeps) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path)
    programs = parser.parse_args().programs
    faiss.omp_set_num_threads(1)

    peer = torchhd_sweeps_a_second()
    rates = {kernel: float(rate) for kernel, rate in output(programs / "sweeps")}
    print(f"Resonator sweeps a second at D = 256, 3 x 256\n\ntorchhd: {peer:,.0f}")
    for kernel, rate in rates.items():
        print(f"Kenyon, {kernel}: {rate:,.0f} ({rate / peer:.0f} times)")
    for kernel in [kernel for kernel in rates if kernel != "portable"] or ["portable"]:
        compare_search(programs, kernel)


if __name__ == "__main__":
    main()
