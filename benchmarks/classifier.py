"""Encoding and classifying on one thread: Kenyon beside torchhd.

Kenyon's times and the shapes come from golden/benches/encoders.rs. torchhd gets the fastest of
several batch sizes and of its vector types.
"""

import json
import operator
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
import torchhd

BATCHES = (4, 32, 256, 1024)
# Larger batches of bound vectors leave the cache and only get slower.
MOST_BOUND_ELEMENTS = 1 << 23
SECONDS_EACH = 0.15
VECTOR_TYPES = (("MAP", torch.float32), ("MAP", torch.int16), ("BSC", torch.bool))

Encode = Callable[[torch.Tensor], torch.Tensor]


class Shape(NamedTuple):
    kind: str
    length: int
    dim: int
    classes: int


def kenyon_times() -> Iterator[tuple[Shape, float]]:
    """Each shape, with Kenyon's seconds for a sample, at its best."""
    command = "cargo bench -q -p kenyon-golden --bench encoders -- --sample-size 100"
    with tempfile.TemporaryDirectory() as results:
        settings = {"RAYON_NUM_THREADS": "1", "CRITERION_HOME": results}
        subprocess.check_output(command.split(), env=os.environ | settings)
        for folder in Path(results).glob("*/*/new"):
            name = json.loads((folder / "benchmark.json").read_text())["full_id"]
            runs = json.loads((folder / "sample.json").read_text())
            kind, *numbers = name.split("/")
            length, dim, classes, batch = map(int, numbers)
            nanoseconds = min(map(operator.truediv, runs["times"], runs["iters"]))
            yield Shape(kind, length, dim, classes), nanoseconds * 1e-9 / batch


def signs(vectors: torch.Tensor) -> torch.Tensor:
    return vectors.as_subclass(torch.Tensor).float().sign_()


def encoders(shape: Shape) -> Iterator[Encode]:
    """The ways in which torchhd makes signs of a batch of samples."""
    if shape.kind == "projection":
        project = torchhd.embeddings.Projection(shape.length, shape.dim)
        yield lambda samples: signs(project(samples))
        return
    for vsa, dtype in VECTOR_TYPES:
        yield bundling_encoder(shape, vsa, dtype)


def bundling_encoder(shape: Shape, vsa: str, dtype: torch.dtype) -> Encode:
    keys = torchhd.random(shape.length, shape.dim, vsa, dtype=dtype)
    make = torchhd.level if shape.kind == "record" else torchhd.random
    codes = make(256, shape.dim, vsa, dtype=dtype)

    def encode(samples: torch.Tensor) -> torch.Tensor:
        values = codes[samples]
        if shape.kind == "record":
            return signs(torchhd.hash_table(keys, values))
        return signs(torchhd.ngrams(values, n=3))

    return encode


def torchhd_time(shape: Shape) -> float:
    """torchhd's seconds for a sample, at its best."""
    classes = torch.randn(shape.dim, shape.classes).sign_()
    best = float("inf")
    for encode in encoders(shape):
        for batch in BATCHES:
            samples = torch.randint(256, (batch, shape.length))
            if shape.kind == "projection":
                samples = samples.float() - 128
            elif (
                batch > BATCHES[0] and samples.numel() * shape.dim > MOST_BOUND_ELEMENTS
            ):
                continue
            end = time.perf_counter() + SECONDS_EACH
            while (start := time.perf_counter()) < end:
                (encode(samples) @ classes).argmax(1)
                best = min(best, (time.perf_counter() - start) / batch)
    return best


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    print(
        f"torchhd {torchhd.__version__}, torch {torch.__version__}; microseconds a sample"
    )
    print("| Encoder | Bytes | D | Classes | Kenyon | torchhd | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for shape, ours in sorted(kenyon_times()):
        theirs = torchhd_time(shape)
        cells = (
            *shape,
            f"{ours * 1e6:.2f}",
            f"{theirs * 1e6:.1f}",
            f"{theirs / ours:.1f}",
        )
        print("| " + " | ".join(map(str, cells)) + " |")


if __name__ == "__main__":
    main()
