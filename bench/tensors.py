#!/usr/bin/env python3
"""Times briskblas.transpose against NumPy's transpose and copy, on one thread. Each side allocates its result."""

import os
from functools import partial

import briskblas
import numpy as np
from extensions import best_times

CASES = [
    ("float32", (200, 300), (1, 0)),
    ("float32", (1000, 1000), (1, 0)),
    ("float32", (4096, 4096), (1, 0)),
    ("float64", (3001, 5001), (1, 0)),
    ("float32", (1080, 1920, 3), (2, 0, 1)),
    ("float32", (32, 64, 56, 56), (0, 2, 3, 1)),
    ("float64", (400_000, 3, 3), (0, 2, 1)),
    ("complex128", (12,) * 6, (5, 3, 1, 4, 2, 0)),
    ("float64", (100, 200, 300), (1, 0, 2)),
]


def main() -> None:
    os.environ["BRISK_NUM_THREADS"] = "1"
    print("| Type | Shape | Axes | GB/s | Speed-up over NumPy |\n|---|---|---|--:|--:|")
    for dtype, shape, axes in CASES:
        a = np.random.default_rng(1).random(shape).astype(dtype)
        sides = partial(briskblas.transpose, a, axes), a.transpose(axes).copy
        if not np.array_equal(sides[0](), sides[1]()):
            raise SystemExit(f"the results for {shape} differ")
        ours, theirs = best_times(sides, turns=10)
        cells = dtype, "×".join(map(str, shape)), ", ".join(map(str, axes)), f"{2e-6 * a.nbytes / ours:.0f}"
        print("|", " | ".join(cells), f"| {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
