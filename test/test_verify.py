"""What `briskblas verify` and `profile` make of LAPACK, and of calls within calls."""

import pytest
from programs import HERE, blas_path, compile_to, installed, run
from test_command import report_of

LOAD = "ctypes.CDLL({!r}, ctypes.RTLD_GLOBAL)\n"
FACTOR = """
import random
def factor(n, scale=1):
    a = (ctypes.c_double * (n * n))(*[scale * random.random() for _ in range(n * n)])
    call("dgetrf_", n, n, a, n, (ctypes.c_int * n)(), 0)
"""


def on_the_reference():
    return "".join(LOAD.format(str(path)) for path in (blas_path("reference"), installed("lapack/liblapack.so.3")))


def test_a_large_residual_is_reported(tmp_path):
    wrong = compile_to(tmp_path / "wrong.so", "cc", "-shared", "-fPIC", HERE / "wrong_blas.c")
    code = """
one = lambda x: (ctypes.c_double * 1)(x)
call("dgetrf_", 1, 1, one(3), 1, 0, 0)
call("dgesv_", 1, 1, one(3), 1, 0, one(6), 1, 0)
"""
    status, report = report_of("verify", LOAD.format(str(wrong)) + code)
    assert (status, {row["routine"]: row["ours"] for row in report["differences"]}) == (
        123,
        {"dgetrf_": "3", "dgesv_": "2"},
    )


def test_right_solutions_agree_however_ill_conditioned_or_singular():
    pytest.importorskip("numpy")
    code = """
import contextlib, numpy as np
random = np.random.default_rng(1)
for dtype in "dD":
    for n in range(1, 9):
        unit = 1j if dtype == "D" else 0
        ties = random.integers(-2, 3, size=(40, n, n)) + unit * random.integers(-1, 2, size=(40, n, n))
        hilbert = 1 / (np.add.outer(range(n), range(n)) + 1.0) ** random.uniform(0.01, 1, size=(10, 1, 1))
        graded = random.normal(size=(10, n, n)) * 10.0 ** random.integers(-20, 20, size=(10, n, 1))
        for a in (*ties, *hilbert, *graded):
            np.linalg.det(a.astype(dtype))
            with contextlib.suppress(np.linalg.LinAlgError):
                np.linalg.inv(a.astype(dtype))
"""
    status, report = report_of("verify", code)
    assert (status, report["differing"]) == (0, 0)
    assert report["checked"] > 1800


def test_every_routine_agrees_on_hard_systems():
    pytest.importorskip("scipy")
    code = """
import numpy as np
from scipy.linalg import get_lapack_funcs
random = np.random.default_rng(2)
for dtype in "fdFD":
    for n in (1, 2, 3, 4, 6, 9, 14, 30):
        unit = 1j if dtype in "FD" else 0
        ties = random.integers(-2, 3, size=(6, n, n)) + unit * random.integers(-1, 2, size=(6, n, n))
        hilbert = 1 / (np.add.outer(range(n), range(n)) + 1.0) ** random.uniform(0.01, 1, size=(2, 1, 1))
        graded = random.normal(size=(2, n, n)) * 10.0 ** random.integers(-6, 6, size=(2, n, 1))
        for a in (*ties, *hilbert, *graded):
            a = a.astype(dtype)
            call = lambda name, *arguments, **options: get_lapack_funcs(name, (a,))(*arguments, **options)
            lu, pivots, _ = call("getrf", a)
            call("getrs", lu, pivots, a, trans=n % 3), call("getri", lu, pivots)
            call("gecon", lu, abs(a).sum(0).max())
            call("trtrs", a, a, lower=n % 2), call("trtri", a, lower=n % 2)
            for square in (a + a.conj().T, a @ a.conj().T):
                call("posv", square, a)
                factor, info = call("potrf", square, lower=n % 2)
                if info == 0:
                    call("potrs", factor, a, lower=n % 2), call("potri", factor, lower=n % 2)
                    call("pocon", factor, abs(square).sum(0).max(), uplo="UL"[n % 2])
"""
    status, report = report_of("verify", code)
    assert (status, report["differences"]) == (0, [])
    assert report["checked"] > 3000


def test_the_second_opinion_uses_none_of_our_kernels():
    """The reference's dgetrf calls dtrsm and dgemm, which would be counted."""
    status, report = report_of("verify", on_the_reference() + FACTOR + "factor(8)")
    assert (status, report["calls"], report["checked"]) == (0, 1, 1)


def test_the_calls_of_a_forwarded_routine_are_verified_but_not_profiled():
    """Entries near overflow are forwarded."""
    code = on_the_reference() + FACTOR + "factor(40, 1e305)\ngemm(2, 2, 2)"
    assert report_of("verify", code)[1]["checked"] > 20
    routes = {row["routine"]: (row["route"], row["calls"]) for row in report_of("profile", code)[1]["routines"]}
    assert routes == {"dgetrf_": ("fallback", 1), "dgemm_": ("trivial", 1)}


def test_counting_goes_on_after_a_forwarded_routine_is_left_by_longjmp(tmp_path):
    (tmp_path / "lapack.c").write_text(
        "#include <setjmp.h>\njmp_buf back;\nvoid dgemm_(void) {}\nvoid dgetrf_(void) { longjmp(back, 1); }\n"
    )
    (tmp_path / "user.c").write_text("""
#include <setjmp.h>
extern jmp_buf back;
void dgetrf_(int *, int *, double *, int *, int *, int *);
static double a[400] = {[399] = 1e308}; /* near overflow, and so forwarded */
static int n = 20, pivots[20], info;
int main(void) {
    if (!setjmp(back))
        dgetrf_(&n, &n, a, &n, pivots, &info);
    n = 2;
    dgetrf_(&n, &n, a, &n, pivots, &info);
}
""")
    lapack = compile_to(tmp_path / "liblapack.so", "cc", "-shared", "-fPIC", "lapack.c")
    user = compile_to(tmp_path / "user", "cc", "user.c", lapack)
    run(user)
    assert report_of("profile", f"import os; os.execv({str(user)!r}, ['user'])")[1]["calls"] == 1


def test_decompositions_agree_however_hard():
    pytest.importorskip("numpy")
    installed("liblapacke.so.3")
    plan = ["small=12", "large=1", "textbook=7", "graded=8", "clustered=8", "deficient=8", "scaled=8"]
    arguments = [str(HERE / "decompositions.py"), "/dev/null", *plan]
    code = f"import runpy, sys; sys.argv = {arguments}; runpy.run_path(sys.argv[0], run_name='__main__')"
    status, report = report_of("verify", code)
    assert (status, report["differences"]) == (0, [])
    assert report["checked"] > 2000


@pytest.mark.parametrize(("sign", "value", "found"), [(1, 1, (0, 0, 0)), (-1, 1, (0, 0, 1)), (1, 1.01, (123, 1, 0))])
def test_a_flipped_sign_is_reported_apart_from_a_wrong_answer(tmp_path, sign, value, found):
    (tmp_path / "more.c").write_text(f"""
void dlartg_(double *f, double *g, double *c) {{ *c = 1; }}
void dsyev_(char *job, char *uplo, int *n, double *a, int *lda, double *w) {{
    a[0] = {sign}, a[1] = a[2] = 0, a[3] = 1, w[0] = {value}, w[1] = 2;
}}""")
    sources = ["-DMARK=openblas_get_config", HERE / "mock_blas.c", "more.c"]
    mock = compile_to(tmp_path / "mock.so", "cc", "-shared", "-fPIC", *sources)
    code = """
new = lambda: (ctypes.c_double * 9)(1, 0, 0, 2)
call("dsyev_", b"V", b"L", 2, new(), 2, new(), new(), 9, 0)
"""
    status, report = report_of("verify", LOAD.format(str(mock)) + code)
    assert (status, report["differing"], report["flipped"]) == found
    assert [row["routine"] for row in report["flips"]] == ["dsyev_"] * found[2]
