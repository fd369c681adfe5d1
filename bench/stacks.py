#!/usr/bin/env python3
"""Times NumPy's and SciPy's functions on stacks of small matrices, without the library and with it preloaded.

Run it with the Python whose packages are to be timed. Their own copying is part of each time.
"""

import argparse
import json
import os
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import scipy.linalg

ORDERS = (2, 3, 4, 6, 8, 12, 16, 24, 32)
STACK_ELEMENTS = 20_000
ROUNDS = 5
DECOMPOSITIONS = ("eigh", "eigvalsh", "svd", "pinv", "qr")

# The seconds of each function, for real and then for complex matrices of each order.
Times = dict[str, list[float]]


def calls_on_stack(order: int, unit: complex) -> dict[str, Callable[[], object]]:
    parts = np.random.default_rng(order).normal(size=(2, STACK_ELEMENTS // order**2, order, order + 1))
    both = parts[0] + unit * parts[1]
    a, b = both[..., :-1].copy(), both[..., -1:].copy()
    definite = a @ a.conj().swapaxes(1, 2) + order * np.eye(order)
    return {
        "numpy.linalg.solve": partial(np.linalg.solve, a, b),
        "numpy.linalg.inv": partial(np.linalg.inv, a),
        "numpy.linalg.det": partial(np.linalg.det, a),
        "numpy.linalg.cholesky": partial(np.linalg.cholesky, definite),
        "scipy.linalg.solve": partial(scipy.linalg.solve, a, b),
        "scipy.linalg.inv": partial(scipy.linalg.inv, a),
        "numpy.linalg.eigh": partial(np.linalg.eigh, definite),
        "numpy.linalg.eigvalsh": partial(np.linalg.eigvalsh, definite),
        "numpy.linalg.svd": partial(np.linalg.svd, a),
        "numpy.linalg.pinv": partial(np.linalg.pinv, a),
        "numpy.linalg.qr": partial(np.linalg.qr, a),
    }


def time_here() -> Times:
    times: Times = {}
    for unit in (0, 1j):
        for order in ORDERS:
            for name, call in calls_on_stack(order, unit).items():
                times.setdefault(name, []).append(min(timeit.repeat(call, number=1, repeat=7)))
    return times


def time_in_child(preload: str) -> Times:
    environment = {**os.environ, "LD_PRELOAD": preload, "OPENBLAS_NUM_THREADS": "1"}
    times: Times = json.loads(subprocess.check_output([sys.executable, __file__, "--child"], env=environment))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, default=Path(__file__).parents[1] / "build/libbriskblas.so.0")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        print(json.dumps(time_here()))
        return
    if not arguments.library.is_file():
        parser.error(f"there is no library at {arguments.library}")
    runs = [time_in_child(preload) for _ in range(ROUNDS) for preload in ("", str(arguments.library.resolve()))]
    print(f"NumPy {np.__version__}, SciPy {scipy.__version__}: speed-ups at orders {ORDERS}, real and then complex")
    by_group: Times = {}
    for name in runs[0]:
        without, with_us = (np.min([run[name] for run in runs[side::2]], axis=0) for side in (0, 1))
        ratios = list(without / with_us)
        package, _, function = name.split(".")
        kind = "decompositions" if function in DECOMPOSITIONS else "systems"
        by_group.setdefault(f"{package}, {kind}", []).extend(ratios)
        print(f"{name:22} {geometric_mean(ratios):5.2f} |", *(f"{ratio:.1f}" for ratio in ratios))
    for group, ratios in by_group.items():
        print(f"{group}: geometric mean {geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")


if __name__ == "__main__":
    main()
