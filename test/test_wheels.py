"""PyPI's NumPy and SciPy under preload. scripts/test --wheels puts them into a virtual environment."""

import json
import re

import pytest
from bindings import bound_to_us, recording
from programs import COMMAND, COUNT_NEW_THREADS, LIBRARY, require_isa, run, within_quota

PYTHON = LIBRARY.parent / "wheels/bin/python"
if not PYTHON.exists():
    pytest.skip("there is no environment with the wheels", allow_module_level=True)

WORK = """
from scipy.linalg import blas
for n in (7, 300):
    a = np.arange(n * n).reshape(n, n) % 5
    for dtype in "fdFD":
        x = a.astype(dtype)
        assert (x @ x.copy() == a @ a).all() and (x @ x.T == a @ a.T).all() and (x @ x[1] == a @ a[1]).all()
        assert (blas.get_blas_funcs("gemm", (x,))(1, x, x) == a @ a).all()
    lower = np.tril(a, -1) + np.eye(n)
    assert (blas.dtrsm(1, lower, lower @ a, lower=1) == a).all()
    assert (blas.dgemv(1, a, a[1]) == a @ a[1]).all() and (blas.dsyrk(1, a) == np.triu(a @ a.T)).all()
"""

# Solves a stack of 20 systems of the given order.
SOLVE = """
import scipy.linalg
random = np.random.default_rng(1)
for dtype, unit in ((float, 0), (complex, 1j)):
    a = random.normal(size=(20, {order}, {order})) + unit * random.normal(size=(20, {order}, {order}))
    x = random.normal(size=(20, {order}, 2)).astype(dtype)
    assert abs({package}.linalg.solve(a, np.einsum("sij,sjk->sik", a, x)) - x).max() < 1e-8
"""
SOLVERS = pytest.mark.parametrize(("package", "routine"), [("np", "gesv_64_"), ("scipy", "getrf_")])


def python(code, **settings):
    return run(PYTHON, "-W", "error", "-c", "import numpy as np\n" + code, **settings)


def calls(result):
    return set(re.findall(r"^briskblas: (\w+) .* route=(\w+) ", result.stderr, re.MULTILINE))


def test_the_short_path_is_right(tmp_path):
    python(WORK, **recording(tmp_path))
    numpy = {f"scipy_cblas_{name}64_" for name in ("sgemm", "zgemm", "dgemv", "ssyrk")}
    assert numpy <= bound_to_us(tmp_path, "_multiarray_umath")
    assert {f"scipy_{name}_" for name in ("sgemm", "zgemm", "dgemv", "dsyrk", "dtrsm")} <= bound_to_us(
        tmp_path, "_fblas"
    )


@pytest.mark.parametrize(("isa", "large"), [("avx2", "blocked"), ("portable", "fallback")])
def test_large_calls_are_the_wheels_where_they_have_not_been_timed(isa, large):
    require_isa(isa)
    seen = calls(python(WORK, BRISK_VERBOSE=1, BRISK_ISA=isa, OPENBLAS_NUM_THREADS=1))
    numpy = [f"scipy_cblas_{name}64_" for name in ("dgemv", "ssyrk")]
    scipy = [f"scipy_{name}_" for name in ("dgemv", "dsyrk", "dtrsm")]
    assert {(name, route) for name in numpy + scipy for route in ("direct", large)} <= seen
    assert {("scipy_cblas_zgemm64_", "direct"), ("scipy_sgemm_", "direct")} <= seen


@SOLVERS
def test_a_stack_of_small_systems_is_solved_in_our_kernel(package, routine):
    code = SOLVE.format(package=package, order=3)
    python(code)
    trace = python(code, BRISK_VERBOSE=1).stderr
    for letter in "dz":
        assert re.findall(rf"scipy_{letter}{routine} .*n=3 .*route=(\w+) ", trace) == ["direct"] * 20


@SOLVERS
def test_untimed_large_systems_go_to_the_wheels_own_lapack(package, routine):
    code = SOLVE.format(package=package, order=130) + "print(open('/proc/self/maps').read())"
    result = python(code, BRISK_VERBOSE=1, BRISK_ISA="portable", OPENBLAS_NUM_THREADS=1)
    for letter in "dz":
        assert re.findall(rf"scipy_{letter}{routine} .*n=130 .*route=(\w+) ", result.stderr) == ["fallback"] * 20
    assert "/libopenblas" not in result.stdout and "/liblapack" not in result.stdout


def test_forwarding_loads_no_other_blas():
    result = python(WORK + "print(open('/proc/self/maps').read())", BRISK_DISABLE=1, BRISK_VERBOSE=1)
    assert {route for _, route in calls(result)} == {"fallback"}
    assert "libopenblas" not in result.stdout


def test_without_a_fallback_everything_is_ours():
    taken = {route for _, route in calls(python(WORK, BRISK_FALLBACK="none", BRISK_VERBOSE=1))}
    assert "direct" in taken and "fallback" not in taken


def test_verify_compares_with_the_wheels_library():
    result = run(COMMAND, "verify", "--json", "--", PYTHON, "-c", "import numpy as np\n" + WORK, preload=False)
    report = json.loads(result.stderr)
    assert report["checked"] > 20
    assert report["differing"] == report["unchecked"] == 0


def test_tune_measures_against_a_wheels_library(tmp_path):
    library = next(PYTHON.parent.parent.glob("lib/*/site-packages/numpy.libs/libscipy_openblas*"))
    run(COMMAND, "tune", "--seconds", "0.05", preload=False, BRISK_FALLBACK=library, BRISK_WISDOM=tmp_path / "wisdom")
    assert (tmp_path / "wisdom").read_text().count("fallback=openblas") == 21 * 4


def test_threadpoolctl_limits_our_threads():
    assert python(COUNT_NEW_THREADS, BRISK_ROUTE="packed").stdout.split() == ["0", str(within_quota(3) - 1)]
