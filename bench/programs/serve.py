"""The main loop of the Python programs. It answers requests as process.py describes."""

import functools
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Array = Any
Work = Callable[[], Array]


def best_seconds(work: Work, budget: float) -> float:
    best, now = float("inf"), time.perf_counter()
    deadline = now + budget
    while best == float("inf") or now < deadline:
        start = time.perf_counter()
        work()
        now = time.perf_counter()
        best = min(best, now - start)
    return best


def serve(makers: Mapping[str, Callable[[int], Work]]) -> None:
    """A maker takes a size, makes the data, and returns the work that is to be timed."""

    @functools.lru_cache(maxsize=1)
    def prepare(name: str, size: int) -> tuple[Work, float, float]:
        """The work, with the norm and the weighted sum of its result."""
        work = makers[name](size)
        result = np.ravel(work())
        values = result.view(result.real.dtype).astype(float)
        weights = 1 + np.arange(1, values.size + 1) % 7
        return work, np.sqrt(np.sum(values**2)), np.sum(values * weights)

    for request in sys.stdin:
        name, size, budget = request.split()
        work, norm, weighted_sum = prepare(name, int(size))
        print(best_seconds(work, float(budget)), norm, weighted_sum, flush=True)
