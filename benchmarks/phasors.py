"""Sweeps of a phasor resonator on one thread: `kenyon query` beside numpy's complex64.

Both get the same codebooks and an input of noise, which neither can solve. numpy runs the published
rule as two BLAS products for each factor. Kenyon's time is that of the whole command, and its
sweep also checks the candidate, which numpy's does not. Times are processor time, the best of
several rounds in which the two take turns.

Usage: phasors.py KENYON
"""

import os

# BLAS reads this when it is loaded.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Phasors = NDArray[np.complex64]

SHAPES = (
    (256, (16, 16, 16)),
    (1024, (97, 101, 103)),
    (4096, (26, 7, 50, 50)),
    (3000, (300, 200, 100)),
)
ROUNDS = 3
# The phases that are compared in a round.
KENYON_PHASES = 12_000_000_000
NUMPY_PHASES = 400_000_000


def random_phasors(generator: np.random.Generator, rows: int, dim: int) -> Phasors:
    phasors: Phasors = np.exp(2j * np.pi * generator.random((rows, dim))).astype(
        np.complex64
    )
    return phasors


def numpy_seconds(codebooks: list[Phasors], noise: Phasors, sweeps: int) -> float:
    """The time of one sweep. Working on conjugates spares a second copy of each codebook."""
    conjugate = noise[0].conj()
    estimates = [codebook[0] for codebook in codebooks]
    started = time.process_time()
    for _ in range(sweeps):
        for factor, codebook in enumerate(codebooks):
            unbound = conjugate
            for other, estimate in enumerate(estimates):
                if other != factor:
                    unbound = unbound * estimate
            projected = (codebook @ unbound).conj() @ codebook
            estimates[factor] = projected * (1 / np.abs(projected))
    return (time.process_time() - started) / sweeps


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def kenyon_seconds(
    kenyon: str, codebooks: list[Phasors], noise: Phasors, sweeps: int
) -> float:
    """The time of one sweep, with default settings but for the sweep limit."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        names = [f"factor_{factor}.npy" for factor in range(len(codebooks))]
        for name, array in zip([*names, "noise.npy"], [*codebooks, noise], strict=True):
            np.save(folder / name, array)
        design = f"engine = 'resonator'\ncodebooks = {names}\nmax_sweeps = {sweeps}\n"
        (folder / "design.toml").write_text(design)

        command = [kenyon, "query", scratch, str(folder / "noise.npy")]
        environment = os.environ | {"RAYON_NUM_THREADS": "1"}
        started = children_seconds()
        output = subprocess.check_output(command, env=environment, text=True)
        seconds = children_seconds() - started
    return seconds / sum(
        int(row["sweeps"]) for row in csv.DictReader(output.splitlines())
    )


def main(kenyon: str) -> None:
    generator = np.random.default_rng(1)
    print(f"| D | Codebooks | Kenyon, µs | numpy {np.__version__}, µs | Ratio |")
    print("|---|---|---|---|---|")
    for dim, sizes in SHAPES:
        codebooks = [random_phasors(generator, size, dim) for size in sizes]
        noise, phases = random_phasors(generator, 1, dim), dim * sum(sizes)
        rounds = [
            (
                kenyon_seconds(kenyon, codebooks, noise, KENYON_PHASES // phases),
                numpy_seconds(codebooks, noise, NUMPY_PHASES // phases),
            )
            for _ in range(ROUNDS)
        ]
        ours, theirs = (1e6 * min(times) for times in zip(*rounds, strict=True))
        shape = " x ".join(map(str, sizes))
        print(
            f"| {dim:,} | {shape} | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f} |"
        )


if __name__ == "__main__":
    main(sys.argv[1])
