"""The fly hash on one thread: Kenyon beside numpy, scipy and the FlyHash package.

Kenyon's times and the shapes come from golden/benches/fly.rs. Each side gets its fastest batch.
The peers also get the best of several batch sizes and number types, and need not sort their
winners or break ties.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import flyhash
import numpy as np
import scipy
from numpy.typing import NDArray

BATCHES = (8, 32, 128, 512)
SECONDS_EACH = 0.1

Hash = Callable[[NDArray[Any]], NDArray[Any]]


class Shape(NamedTuple):
    inputs: int
    cells: int
    fan_in: int
    winners: int


def kenyon_rates() -> Iterator[tuple[Shape, float]]:
    """Each shape, with Kenyon's samples a second."""
    command = "cargo bench -q -p kenyon-golden --bench fly -- --sample-size 200 hash"
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"RAYON_NUM_THREADS": "1", "CRITERION_HOME": home}
        subprocess.check_output(command.split(), env=environment)
        for path in sorted(Path(home).glob("hash/*/new/sample.json")):
            *sizes, batch = map(int, path.parents[1].name.split("_"))
            samples = json.loads(path.read_text())
            runs = zip(samples["iters"], samples["times"], strict=True)
            yield Shape(*sizes), max(batch * count * 1e9 / ns for count, ns in runs)


def by_index(sums: NDArray[Any], count: int) -> NDArray[Any]:
    return np.argpartition(sums, -count, axis=1)[:, -count:]


def by_threshold(sums: NDArray[Any], count: int) -> NDArray[Any]:
    threshold = np.partition(sums, -count, axis=1)[:, -count, None]
    return np.flatnonzero(sums >= threshold)


def hashes(shape: Shape) -> Iterator[tuple[str, Hash, type]]:
    """Each peer's ways to hash a batch, with the type of number that each takes."""
    package = flyhash.FlyHash(
        shape.inputs, shape.cells, shape.fan_in, shape.winners / shape.cells, seed=1
    )
    matrix = package.projection_matrix
    yield "FlyHash", package, np.float32

    def way(expand: Hash, select: Callable[[NDArray[Any], int], NDArray[Any]]) -> Hash:
        return lambda samples: select(expand(samples), shape.winners)

    def dense() -> Hash:
        weights = matrix.T.toarray().astype(np.float32)
        return lambda samples: samples @ weights

    def sparse(dtype: type) -> Hash:
        weights = matrix.astype(dtype)
        return lambda samples: np.ascontiguousarray((weights @ samples.T).T)

    for select in (by_index, by_threshold):
        yield "numpy", way(dense(), select), np.float32
        for dtype in (np.float32, np.int16):
            yield "scipy", way(sparse(dtype), select), dtype


def peer_rates(shape: Shape) -> dict[str, float]:
    """Each peer's samples a second, at its best."""
    rates = dict.fromkeys(("numpy", "scipy", "FlyHash"), 0.0)
    generator = np.random.default_rng(1)
    for peer, hash_batch, dtype in hashes(shape):
        for batch in BATCHES:
            levels = generator.integers(256, size=(batch, shape.inputs))
            samples: NDArray[Any] = levels.astype(dtype)
            end = time.process_time() + SECONDS_EACH
            while (start := time.process_time()) < end:
                hash_batch(samples)
                rates[peer] = max(rates[peer], batch / (time.process_time() - start))
    return rates


def main() -> None:
    versions = (f"{m.__name__} {m.__version__}" for m in (np, scipy, flyhash))
    print(f"{', '.join(versions)}; samples a second")
    print("| Inputs | Cells | Fan-in | k | Kenyon | numpy | scipy | FlyHash | Ratio |")
    print("|---|---|---|---|---|---|---|---|---|")
    for shape, ours in list(kenyon_rates()):
        theirs = peer_rates(shape).values()
        numbers = (f"{number:,.0f}" for number in (*shape, ours, *theirs))
        print(f"| {' | '.join(numbers)} | {ours / max(theirs):.1f} |")


if __name__ == "__main__":
    main()
