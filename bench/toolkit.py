#!/usr/bin/python3
"""Times the toolkit's sort, max, nonzero and CSV loading against NumPy 2, in alternating rounds of one process.

A figure is the toolkit's time as a multiple of NumPy's, so under 1 is faster. NumPy is timed from Python, and the
toolkit by its own table of times, which leaves out ctypes. Both make a new result, and the two must be equal.
"""

import argparse
import ctypes
import importlib
import itertools
import os
import statistics
import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

Array = Any

DTYPES = ["float32", "float64", "complex64", "complex128", "int64"]  # as in brisk_dtype
ORDERED = ["float32", "float64", "int64"]
BEYOND_AVX2 = "X86_V4 AVX512_ICL AVX512_SPR"  # as NumPy 2.4 names them
TURN_SECONDS = 0.002


class Matrix(ctypes.Structure):
    _fields_ = [("record", ctypes.c_void_p), ("serial", ctypes.c_uint64)]


class Case(NamedTuple):
    """A function of the toolkit with its arguments, and NumPy's ways to the same result. The fastest counts."""

    name: str
    function: str
    arguments: list[Any]
    rivals: list[Callable[[], Array]]


class Toolkit:
    def __init__(self, build: Path) -> None:
        self.library, self.context = ctypes.PyDLL(str(build.resolve() / "libbriskblas_matrix.so.0")), ctypes.c_void_p()
        keeps_times = struct.pack("NiiNP", struct.calcsize("NiiNP"), 0, 1, 0, 0)  # a brisk_context_desc
        self.library.brisk_context_times.restype = ctypes.c_char_p
        if self.library.brisk_context_create(ctypes.byref(self.context), keeps_times):
            raise SystemExit("cannot create a context")

    def maker(self, name: str) -> Any:
        function = getattr(self.library, f"brisk_{name}")
        function.restype = Matrix
        return function

    def hold(self, a: Array) -> Any:
        """The matrix lives until the next one is held."""
        self.library.brisk_release_held(self.context)
        shape = map(ctypes.c_int64, a.shape)
        return self.maker("keep")(self.maker("from_host")(self.context, DTYPES.index(a.dtype), *shape, a.ctypes), 1)

    def gives(self, case: Case, expected: Array) -> bool:
        result, ours = self.maker(case.function)(*case.arguments), expected.copy()
        status = self.library.brisk_to_host(result, DTYPES.index(ours.dtype), ours.ctypes, ctypes.c_int64(ours.size))
        size = self.library.brisk_rows(result) * self.library.brisk_cols(result)
        self.library.brisk_end_step(self.context)
        return not status and size == expected.size and bool((ours == expected).all())

    def totals(self, function: str) -> tuple[int, float]:
        calls, seconds = ctypes.c_int64(), ctypes.c_double()
        for row in itertools.count():
            name = self.library.brisk_context_times(self.context, row, ctypes.byref(calls), ctypes.byref(seconds))
            if name.decode() == f"brisk_{function}":
                break
        return calls.value, seconds.value

    def seconds_per_call(self, case: Case) -> float:
        call, before = partial(self.maker(case.function), *case.arguments), self.totals(case.function)
        seconds_per_call(lambda: (call(), self.library.brisk_end_step(self.context)))
        after = self.totals(case.function)
        return (after[1] - before[1]) / (after[0] - before[0])


def sort_cases(np: Any, toolkit: Toolkit, size: int) -> Iterator[Case]:
    random, count = np.random.default_rng(size), np.arange(size)
    values = random.normal(0, 1e9, size)
    patterns = {
        "random": values,
        "sorted": count,
        "reversed": count[::-1],
        "organ pipe": np.minimum(count, count[::-1]),
        "4 values": random.integers(0, 4, size),
        "99% zeros": values * (random.random(size) < 0.01),
        "equal": np.ones(size),
    }
    for dtype in ORDERED:
        tables = [(name, v.reshape(1, -1), 1) for name, v in patterns.items()]
        for length in (n for n in (3, 20, 100, 1000) if n < size):
            tables += [(f"rows of {length}", values[: size - size % length].reshape(-1, length), 1)]
            tables += [(f"columns of {length}", values[: size - size % length].reshape(length, -1), 0)]
        for name, table, axis in [*tables, ("one column", values.reshape(-1, 1), 0)]:
            a = table.astype(dtype)
            yield Case(f"{dtype}, {name}", "sort", [toolkit.hold(a), axis], [partial(np.sort, a, axis)])


def max_cases(np: Any, toolkit: Toolkit, size: int) -> Iterator[Case]:
    for dtype in ORDERED:
        a = np.random.default_rng(size).normal(0, 1e9, (1, size)).astype(dtype)
        yield Case(dtype, "max", [toolkit.hold(a)], [a.max])


def nonzero_cases(np: Any, toolkit: Toolkit, size: int) -> Iterator[Case]:
    def through_mask(v: Array) -> Array:
        return (v != 0).nonzero()[0]

    for dtype in DTYPES:
        for share in (0, 0.01, 0.5, 1):
            v = (np.random.default_rng(size).random(size) < share).astype(dtype)
            rivals: list[Callable[[], Array]] = [partial(through_mask, v), v.nonzero]
            yield Case(f"{dtype}, {share:.0%}", "nonzero", [toolkit.hold(v.reshape(1, -1))], rivals)


def csv_cases(np: Any, toolkit: Toolkit, size: int) -> Iterator[Case]:
    random = np.random.default_rng(size)
    numbers = {
        "1 digit": (random.integers(0, 10, size), "%d", ["int64"]),
        "6 digits": (random.integers(-(10**6), 10**6, size), "%d", ["int64", "float64"]),
        "19 digits": (random.integers(-(2**63), 2**63, size), "%d", ["int64"]),
        "decimals": (random.normal(0, 100, size), "%.4f", ["float64"]),
    }
    layouts = {"10 columns": (10, ","), "spaced": (10, " "), "1 column": (1, ","), "1 row": (size, ",")}
    with tempfile.NamedTemporaryFile() as file:
        for kind, (values, form, dtypes) in numbers.items():
            for layout, (cols, delimiter) in layouts.items():
                np.savetxt(file.name, values[: size - size % cols].reshape(-1, cols), form, delimiter)
                for dtype in dtypes:
                    arguments = [toolkit.context, os.fsencode(file.name), DTYPES.index(dtype)]
                    rival = partial(np.loadtxt, file.name, dtype, delimiter=delimiter)
                    yield Case(f"{dtype}, {kind}, {layout}", "load_csv", arguments, [rival])


SUITES = {"sort": sort_cases, "max": max_cases, "nonzero": nonzero_cases, "csv": csv_cases}


def seconds_per_call(side: Callable[[], Any]) -> float:
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < TURN_SECONDS:
        for _ in range(calls + 1):
            side()
        calls += calls + 1
    return elapsed / calls


def time_ratio(np: Any, toolkit: Toolkit, case: Case, rounds: int) -> float:
    if not toolkit.gives(case, np.ascontiguousarray(case.rivals[0]())):
        raise SystemExit(f"{case.function} and NumPy disagree on {case.name}")
    turns = (toolkit.seconds_per_call(case) / min(map(seconds_per_call, case.rivals)) for _ in range(rounds))
    return statistics.median(turns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("sizes", nargs="*", type=int, default=[30, 300, 3_000, 100_000], help="in elements")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--avx2", action="store_true", help="keep both sides from using AVX-512")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    os.environ.update(OPENBLAS_NUM_THREADS="1", BRISK_NUM_THREADS="1")
    if args.avx2:
        os.environ.update(BRISK_ISA="avx2", NPY_DISABLE_CPU_FEATURES=BEYOND_AVX2)
    np, toolkit = importlib.import_module("numpy"), Toolkit(args.build)
    table: dict[str, dict[int, float]] = {}
    for size in args.sizes:
        for case in SUITES[args.suite](np, toolkit, size):
            table.setdefault(case.name, {})[size] = time_ratio(np, toolkit, case, args.rounds)
    print(f"{'NumPy ' + np.__version__:32}" + "".join(f"{size:10}" for size in args.sizes))
    for name, row in table.items():
        print(f"{name:32}" + "".join(f"{row[size]:10.2f}" if size in row else " " * 10 for size in args.sizes))
    ratios = [ratio for row in table.values() for ratio in row.values()]
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
