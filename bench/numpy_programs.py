#!/usr/bin/python3
"""Times NumPy without and with the preload, in alternating processes. Needs a NumPy that uses the system's BLAS."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

Workload = tuple[str, Callable[[], object]]


def stacks() -> Iterator[Workload]:
    for dtype in ("float32", "float64"):
        for n in range(5, 13):
            a, b, out = np.random.default_rng(n).random((3, 200, n, n), dtype)
            yield f"matmul {dtype} 200x{n}x{n}", partial(np.matmul, a, b, out=out)


def lapack() -> Iterator[Workload]:
    for n in (150, 300, 600, 900):
        a, b = np.random.default_rng(n).random((2, n, n))
        yield f"matmul {n}", partial(np.matmul, a, b)
        yield f"qr {n}", partial(np.linalg.qr, a)
        yield f"eigh {n}", partial(np.linalg.eigh, a + a.T)
        yield f"svd {n}", partial(np.linalg.svd, a)
        yield f"solve {n}", partial(np.linalg.solve, a, b)


SUITES = {"stacks": stacks, "lapack": lapack}


def best_seconds(work: Callable[[], object], budget: float) -> float:
    times: list[float] = []
    while len(times) < 2 or sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--library", type=Path, default=Path("build/libbriskblas.so.0"))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.1, help="for each workload and round")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        json.dump({name: best_seconds(work, args.seconds) for name, work in SUITES[args.suite]()}, sys.stdout)
        return
    if not args.library.is_file():
        parser.error(f"no library at {args.library}")
    plain = {**os.environ, "OPENBLAS_NUM_THREADS": str(args.threads)}
    sides = [plain, {**plain, "LD_PRELOAD": str(args.library.resolve())}]
    command = [sys.executable, *sys.argv, "--worker"]
    rounds = [[json.loads(subprocess.check_output(command, env=env)) for env in sides] for _ in range(args.rounds)]
    print(f"{'':28}{'without (ms)':>14}{'with (ms)':>12}{'speed-up':>10}")
    ratios = []
    for name in rounds[0][0]:
        without, preloaded = (min(times[side][name] for times in rounds) for side in (0, 1))
        ratios.append(without / preloaded)
        print(f"{name:28}{without * 1e3:14.4f}{preloaded * 1e3:12.4f}{ratios[-1]:10.2f}")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {min(ratios):.2f}")


if __name__ == "__main__":
    main()
