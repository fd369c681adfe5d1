#!/usr/bin/env python3
"""Times unchanged programs without and with the preload, checks that the results agree, and prints a Markdown table.

bench/programs/install installs the programs. One that is missing is reported as skipped.
"""

import argparse
import itertools
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from catalogue import PROGRAMS, SOURCES, Launch, NotInstalledError, Workload
from process import Process, ProgramError, started

# Shorter than a busy neighbour's bursts, so that both sides meet the same conditions; long enough to warm the caches.
TURN_SECONDS = 0.004

COLUMNS = ("Program", "Work", "Sizes", "Speed-up", "Worst size", "By medians", "Worst size")

CORES = sorted(os.sched_getaffinity(0))


@dataclass
class Case:
    workload: Workload
    size: int
    plain_seconds: list[float] = field(default_factory=list)
    preloaded_seconds: list[float] = field(default_factory=list)

    @property
    def ratio(self) -> float:
        return min(self.plain_seconds) / min(self.preloaded_seconds)

    @property
    def median_ratio(self) -> float:
        """Over the pairs of turns. It tells a real difference from one side's lucky turn."""
        return median(
            plain / preloaded for plain, preloaded in zip(self.plain_seconds, self.preloaded_seconds, strict=True)
        )

    def describe_times(self) -> str:
        plain, preloaded = 1e6 * min(self.plain_seconds), 1e6 * min(self.preloaded_seconds)
        return f"{plain:.1f} µs without, {preloaded:.1f} µs with"


@dataclass
class Measurement:
    title: str
    cases: list[Case]
    kernels: set[str] = field(default_factory=set)


def plain_environment(threads: int) -> dict[str, str]:
    """Leaves OpenBLAS free to choose its best kernels, and has it say which they are."""
    unwanted = ("LD_PRELOAD", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    inherited = {name: value for name, value in os.environ.items() if name not in unwanted}
    return {**inherited, "OPENBLAS_NUM_THREADS": str(threads), "OPENBLAS_VERBOSE": "2"}


def take_turns(case: Case, plain: Process, preloaded: Process, turns: int) -> None:
    request = (case.workload.name, case.size, TURN_SECONDS)
    for _ in range(turns):
        expected, found = plain.ask(*request), preloaded.ask(*request)
        if not expected.agrees_with(found, case.workload.tolerance):
            raise ProgramError(f"{case.workload.name} {case.size}: {expected} without the preload, {found} with it")
        case.plain_seconds.append(expected.seconds)
        case.preloaded_seconds.append(found.seconds)


def measure(launch: Launch, workloads: Sequence[Workload], options: argparse.Namespace) -> Measurement:
    """A process's memory layout and its cores bias all of its times. So each round has new processes, and gives both
    sides the same cores.
    """
    result = Measurement(launch.title, [Case(workload, size) for workload in workloads for size in workload.sizes])
    environment = plain_environment(options.threads)
    cores = itertools.cycle(CORES)
    for _ in range(options.rounds):
        os.sched_setaffinity(0, itertools.islice(cores, options.threads))
        with (
            started(launch.command, environment) as plain,
            started(launch.command, {**environment, "LD_PRELOAD": str(options.library)}) as preloaded,
        ):
            for case in result.cases:
                take_turns(case, plain, preloaded, options.turns)
            if not preloaded.has_loaded(options.library):
                raise ProgramError(f"{options.library} was not preloaded\n{preloaded.error_text()}")
            result.kernels |= plain.openblas_kernels()
    return result


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells).rstrip(), "|" + " |" * (len(COLUMNS) - len(cells)), flush=True)


def mean_and_worst(ratios: Sequence[float]) -> tuple[str, str]:
    return f"{geometric_mean(ratios):.2f}", f"{min(ratios):.2f}"


def describe_means(cases: Sequence[Case]) -> str:
    best, typical = geometric_mean(case.ratio for case in cases), geometric_mean(case.median_ratio for case in cases)
    return f"{best:.2f} ({typical:.2f} by medians)"


def print_workloads(result: Measurement, shows_times: bool) -> None:
    title = result.title
    for name in dict.fromkeys(case.workload.name for case in result.cases):
        cases = [case for case in result.cases if case.workload.name == name]
        description = cases[0].workload.description
        sizes = ", ".join(str(case.size) for case in cases)
        best, typical = [case.ratio for case in cases], [case.median_ratio for case in cases]
        print_row(title, description, sizes, *mean_and_worst(best), *mean_and_worst(typical))
        title = ""
        for case in cases if shows_times else ():
            print_row("", case.describe_times(), str(case.size), f"{case.ratio:.2f}", "", f"{case.median_ratio:.2f}")


def print_summary(results: Sequence[Measurement]) -> None:
    print()
    for result in results:
        means = f"geometric mean {describe_means(result.cases)}"
        kernels = ", ".join(sorted(result.kernels)) or "none reported, so the rival may be another BLAS"
        print(f"- {result.title}: {means}. OpenBLAS's kernels: {kernels}.")
    cases = [(case, f"{result.title}; {case.workload.name} {case.size}") for result in results for case in result.cases]
    worst, label = min((case.ratio, label) for case, label in cases)
    print(f"- Worst case: {worst:.2f} ({label}).")
    worst, label = min((case.median_ratio, label) for case, label in cases)
    print(f"- Worst case by medians: {worst:.2f} ({label}).")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def select(programs: Sequence[str] | None, works: Sequence[str] | None) -> dict[str, list[Workload]]:
    selection = {}
    for name in programs or PROGRAMS:
        if workloads := [workload for workload in PROGRAMS[name].workloads if not works or workload.name in works]:
            selection[name] = workloads
    return selection


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, default=SOURCES.parents[1] / "build" / "libbriskblas.so.0")
    parser.add_argument("--only", action="append", choices=PROGRAMS, help="may be repeated; by default all")
    names = {workload.name: None for program in PROGRAMS.values() for workload in program.workloads}
    parser.add_argument("--work", action="append", choices=names, metavar="WORK", help=f"only this: {', '.join(names)}")
    parser.add_argument("--threads", type=positive, default=1, help="for both sides (default: %(default)s)")
    parser.add_argument("--rounds", type=positive, default=6, help="starts of each program (default: %(default)s)")
    parser.add_argument("--turns", type=positive, default=4, help="for each case in a round (default: %(default)s)")
    parser.add_argument("--times", action="store_true", help="add a row for each size, with its times")
    options = parser.parse_args()
    options.library = options.library.resolve()
    if not options.library.is_file():
        parser.error(f"no library at {options.library}")
    options.selection = select(options.only, options.work)
    if not options.selection:
        parser.error("the chosen programs have no such work; see --only")
    return options


def main() -> int:
    options = parse_options()
    print_row(*COLUMNS)
    print("|---|---|---|--:|--:|--:|--:|")
    results, has_failed = [], False
    for name, workloads in options.selection.items():
        try:
            results.append(measure(PROGRAMS[name].prepare(), workloads, options))
            print_workloads(results[-1], options.times)
        except NotInstalledError:
            print_row(name, "Skipped: not installed; run `bench/programs/install`")
        except ProgramError as error:
            print_row(name, "Failed")
            print(f"{name}: {error}", file=sys.stderr)
            has_failed = True
    if results:
        print_summary(results)
    return 1 if has_failed else 0


if __name__ == "__main__":
    sys.exit(main())
