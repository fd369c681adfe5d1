"""BRISK_DISABLE with a list of routines."""

import re
import sys

import pytest
from programs import HERE, blas_path, compile_to, run

# One call each of dgemm, dgemv and sgemv, with the library's answer.
PROGRAM = """
import ctypes as c, sys
c.CDLL(sys.argv[1], c.RTLD_GLOBAL)
blas = c.CDLL(None)
for letter, real, routine in (("d", c.c_double, "gemm"), ("d", c.c_double, "gemv"), ("s", c.c_float, "gemv")):
    for _ in range(2):  # the second call finds the short path ready
        one, a, b, out, zero = (c.byref(x) for x in (c.c_int(1), real(2), real(3), real(0), real(0)))
        start = (b"N", b"N", one) if routine == "gemm" else (b"N",)
        getattr(blas, f"{letter}{routine}_")(*start, one, one, c.byref(real(1)), a, one, b, one, zero, out, one)
    print(out._obj.value)
"""


def outcome(value, **variables):
    return run(sys.executable, "-c", PROGRAM, blas_path("openblas"), BRISK_DISABLE=value, **variables)


@pytest.mark.parametrize(
    ("value", "forwarded"),
    [
        ("0", ""),
        ("1", "dgemm dgemv sgemv"),
        ("gemv", "dgemv sgemv"),
        ("dgemv", "dgemv"),
        ("sgemv,gemm", "dgemm sgemv"),
        (" DGEMM, sgemv ,", "dgemm sgemv"),
        ("cblas_dgemm,scipy_sgemv_64_", "dgemm sgemv"),
        ("dgemv_", "dgemv"),
    ],
)
def test_only_the_listed_routines_are_forwarded(value, forwarded):
    result = outcome(value, BRISK_VERBOSE=1)
    assert result.stdout.split() == ["6.0"] * 3
    assert "ignoring" not in result.stderr
    assert set(re.findall(r"briskblas: (\w+)_ .*route=fallback", result.stderr)) == set(forwarded.split())


def test_ger_stands_for_its_complex_forms_too():
    code = """
import ctypes as c, sys
c.CDLL(sys.argv[1], c.RTLD_GLOBAL)
one = c.byref(c.c_int(1))
for name in ("dger_", "zgeru_", "zgerc_"):
    alpha, x, a = ((c.c_double * 2)(1) for _ in range(3))
    getattr(c.CDLL(None), name)(one, one, alpha, x, one, x, one, a, one)"""
    for value, count in (("ger", 3), ("gerc", 1)):
        result = run(sys.executable, "-c", code, blas_path("openblas"), BRISK_DISABLE=value, BRISK_VERBOSE=1)
        assert result.stderr.count("route=fallback") == count


def test_wrong_names_get_one_warning_and_leave_the_rest_of_the_list():
    result = outcome("gem,dgemv,_,emm", BRISK_VERBOSE=1)
    assert re.findall(r"ignoring BRISK_DISABLE=(\S+):", result.stderr) == ["gem"]
    assert set(re.findall(r"briskblas: (\w+)_ .*route=fallback", result.stderr)) == {"dgemv"}


@pytest.mark.parametrize(("value", "answers"), [("gemv", [False, True]), ("dgemm", [True, False])])
def test_a_listed_routine_does_not_take_the_short_path(tmp_path, value, answers):
    wrong = compile_to(tmp_path / "libwrong.so", "cc", "-shared", "-fPIC", HERE / "wrong_blas.c")
    result = run(sys.executable, "-c", PROGRAM, wrong, BRISK_DISABLE=value)
    assert [text != "6.0" for text in result.stdout.split()[:2]] == answers
