"""NumPy as Debian and conda-forge distribute it, unchanged, under preload. test_wheels.py has PyPI's."""

import re
import sys

import pytest
from programs import conda_python, run

WORK = """
import numpy as np
random = np.random.default_rng(1)
for dtype in "dD":
    for shape, scale in (((100, 3, 3), 1), ((40, 40), 1e303)):
        a = scale * (random.random(shape) + shape[-1] * np.eye(shape[-1])).astype(dtype)
        x = random.random((*shape[:-1], 1))
        assert abs(np.linalg.solve(a, np.einsum("...ij,...jk", a, x)) - x).max() < 1e-13
"""


def debian():
    pytest.importorskip("numpy")
    return sys.executable


def conda_forge():
    return conda_python("conda-numpy", ["numpy", "libblas=*=*openblas"])


@pytest.mark.parametrize("python", [debian, conda_forge])
def test_a_stack_is_solved_by_us_and_one_near_overflow_by_numpys_lapack(python):
    """With no fallback, only the LAPACK that NumPy has loaded can take that one."""
    trace = run(python(), "-W", "error", "-c", WORK, BRISK_VERBOSE=1, BRISK_FALLBACK="none").stderr
    calls = re.findall(r"^briskblas: (.gesv_) n=(\d+) .*route=(\w+)", trace, re.MULTILINE)
    expected = [("3", "direct")] * 100 + [("40", "fallback")]
    assert calls == [(name, *call) for name in ("dgesv_", "zgesv_") for call in expected]
    run(python(), "-W", "error", "-c", WORK)
