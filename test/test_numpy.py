"""Debian's NumPy under preload."""

import sys

import pytest
from programs import COUNT_NEW_THREADS, routes, run, within_quota

pytest.importorskip("numpy")


def python(code, **settings):
    return run(sys.executable, "-W", "error", "-c", "import numpy as np\n" + code, **settings)


def test_matmul_is_ours_and_right():
    code = """
for dtype in "fdFD":
    a = np.arange(3 * 7 * 9).reshape(3, 7, 9) % 11
    b = np.arange(3 * 5 * 9).reshape(3, 5, 9) % 7
    assert (a.astype(dtype) @ b.astype(dtype).transpose(0, 2, 1) == a @ b.transpose(0, 2, 1)).all()
"""
    assert routes(python(code, BRISK_VERBOSE=1)) == ["direct"] * 12


def test_a_stack_of_small_systems_is_solved_in_our_kernel():
    code = """
a, x = np.random.default_rng(1).normal(size=(2, 20, 3, 3))
assert abs(np.linalg.solve(a, np.einsum("sij,sjk->sik", a, x)) - x).max() < 1e-8
"""
    python(code)
    assert routes(python(code, BRISK_VERBOSE=1)) == ["direct"] * 20


def test_infinity_raises_no_warning():
    python("for n in range(2, 40): assert np.isinf(np.ones((n, n)) @ np.full((n, n), np.inf)).all()")


def test_a_bad_argument_reaches_the_handler_that_the_blas_would_call():
    pytest.importorskip("scipy")
    code = """
from scipy.linalg import blas
try:
    blas.dsyrk(1.0, np.ones((0, 3)))
except Exception as error:
    print(repr(error), repr(error.__cause__))
"""
    assert python(code).stdout == python(code, preload=False).stdout != ""


def test_lapack_reaches_us():
    assert routes(python("np.linalg.qr(np.random.rand(200, 200))", BRISK_VERBOSE=1))


def test_lapacks_threaded_products_stay_with_its_own_threads():
    code = "np.linalg.eigvals(np.random.rand(500, 500))"  # its first product is worth threads on any kernels
    for threads, expected in ((1, "route=packed"), (2, "route=fallback")):
        lines = python(code, BRISK_VERBOSE=1, BRISK_NUM_THREADS=threads).stderr.splitlines()
        assert expected in next(line for line in lines if "dgemm_ col NT m=500" in line)


def test_mpi_ranks_share_the_processors():
    code = "import os; a = np.ones((300, 300)); n = len(os.listdir('/proc/self/task')); a @ a\n"
    code += "print(len(os.listdir('/proc/self/task')) - n)"
    ranks = {
        "OMPI_COMM_WORLD_LOCAL_SIZE": 256,
        "BRISK_ROUTE": "packed",
        "OPENBLAS_NUM_THREADS": "",
        "OMP_NUM_THREADS": "",
    }
    assert python(code, **ranks).stdout == "0\n"
    assert python(code, **ranks, BRISK_NUM_THREADS=2).stdout == "1\n"


def test_threadpoolctl_limits_our_threads():
    pytest.importorskip("threadpoolctl")
    assert python(COUNT_NEW_THREADS, BRISK_ROUTE="packed").stdout.split() == ["0", str(within_quota(3) - 1)]
