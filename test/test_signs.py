"""Thousands of decompositions without the library and with it: the same signs, and no larger errors.

Run with -s to see how often rounding alone flips a sign.
"""

import functools
import pickle
import platform
import re
import sys
import tempfile
from pathlib import Path

import pytest
from programs import HERE, ISAS, compile_to, installed, lapack_folders, require_isa, routes, run

np = pytest.importorskip("numpy")

HARD = ["graded", "clustered", "deficient", "scaled"]
COUNTS = {"small": 150, "large": 8, "textbook": 98, "negated": 100} | dict.fromkeys(HARD, 30)


@functools.cache
def results(lapack, isa):
    """By family, and then by type and driver. Without an instruction set, the library is not there."""
    installed("liblapacke.so.3")
    if isa:
        require_isa(isa)
    with tempfile.TemporaryDirectory() as folder:
        file, plan = Path(folder, "results"), [f"{family}={count}" for family, count in COUNTS.items()]
        settings = {"LD_LIBRARY_PATH": lapack_folders(lapack), "OPENBLAS_NUM_THREADS": 1, "BRISK_ISA": isa}
        run(sys.executable, HERE / "decompositions.py", file, *plan, preload=bool(isa), timeout=600, **settings)
        return pickle.loads(file.read_bytes())


def differs(ours, theirs):
    """Whether the vectors of one decomposition are not the other's."""
    return any(abs(ours[i] - theirs[i]).max() > 0.05 * abs(theirs[i]).max() for i in (1, 3))


def share_flipped(one, other, family, letters, drivers):
    pairs = [
        pair
        for (letter, driver), each in one[family].items()
        if letter in letters and driver in drivers
        for pair in zip(each, other[family][letter, driver], strict=True)
    ]
    return sum(differs(*pair) for pair in pairs) / len(pairs)


@pytest.fixture(params=[(lapack, isa) for lapack in ("reference", "openblas") for isa in ISAS], ids="-".join)
def both(request):
    return results(*request.param), results(request.param[0], "")


ITERATING = ["syev", "syevd", "sygvd", "gesdd", "gesvd"]


@pytest.mark.parametrize(
    ("letters", "family", "most"), [("dz", "small", 0.005), ("dz", "large", 0.08), ("sc", "small", 0.07)]
)
def test_only_rounding_flips_the_vectors_of_an_iteration(both, letters, family, most):
    """A convergence test can go either way. The two LAPACKs differ about as often from each other."""
    share = share_flipped(*both, family, letters, ITERATING)
    between = share_flipped(results("reference", ""), results("openblas", ""), family, letters, ITERATING)
    print(f"\n{letters} {family}: {share:.2%} of matrices flip with us, and {between:.2%} between the two LAPACKs")
    assert share <= most


@pytest.mark.parametrize("family", ["small", "large"])
def test_the_other_drivers_flip_nothing(both, family):
    """syevr would flip some vector of nearly every second matrix, were its reduction ours."""
    assert share_flipped(*both, family, "sdcz", ["syevr", "sygvx", "geqrf", "gels", "gelsd"]) == 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="here LAPACK is built to fuse its multiply-adds")
def test_ties_and_symmetries_are_settled_as_before(both):
    assert share_flipped(*both, "textbook", "sdcz", [*ITERATING, "syevr", "geqrf"]) == 0


@pytest.mark.parametrize("driver", ["syev", "syevd", "gesdd", "gesvd", "geqrf"])
def test_negative_zeros_settle_signs_as_before(both, driver):
    """These are sparse, so some have a null space, whose vectors rounding chooses."""
    assert share_flipped(*both, "negated", "dz", [driver]) <= 0.06


def errors(result):
    """The residual and the loss of orthogonality, in roundings for each value."""
    a, left, values, right = (x.astype(np.clongdouble) for x in result)
    count, scale, unit = len(values), abs(a).max() or 1, np.finfo(result[0].dtype).eps
    residual = np.linalg.norm((left[:, :count] * values @ right[:count] - a) / scale) / (np.linalg.norm(a / scale) or 1)
    factors = [left] if (values == 1).all() else [left, right.conj().T]
    loss = max(np.linalg.norm(q.conj().T @ q - np.eye(q.shape[1])) / q.shape[1] for q in factors)
    return float(residual / count**0.5 / unit), float(loss / unit)


@pytest.mark.parametrize("family", HARD)
@pytest.mark.parametrize("isa", ISAS)
def test_errors_are_within_twice_the_references(isa, family):
    """On average over each driver's matrices, and at the worst of all."""
    ours, theirs = (
        np.array([[errors(result) for result in each] for each in results("reference", side)[family].values()])
        for side in (isa, "")
    )
    assert (ours.mean(1) <= 2 * theirs.mean(1)).all()
    is_iterated = [driver != "syevr" for _, driver in results("reference", "")[family]]
    assert (ours[is_iterated].max((0, 1)) <= 2 * theirs[is_iterated].max((0, 1))).all()


CALLS = """
import ctypes, sys
ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
library, two, room = ctypes.CDLL(None), ctypes.byref(ctypes.c_int(2)), ctypes.byref(ctypes.c_int(99))
new = lambda: (ctypes.c_double * 99)(2, 1, 1, 3)
library.dsyev_(b"V", b"L", two, new(), two, new(), new(), room, new())
library.dgeqrf_(two, two, new(), two, new(), new(), room, new())
library.dorgqr_(two, two, two, new(), two, new(), new(), room, new())
"""
ROTATION = "void dlartg_(double *f, double *g, double *c) {{ *c = {}; }}\n"


@pytest.mark.parametrize(
    ("mark", "rotation", "expected"),
    [
        ("openblas_get_config", ROTATION.format(0.6), ["direct", "direct", "direct"]),
        ("openblas_get_config", ROTATION.format(-0.6), ["fallback", "direct", "direct"]),
        ("MKL_Get_Max_Threads", ROTATION.format(0.6), ["fallback", "fallback", "direct"]),
    ],
    ids=["openblas", "before LAPACK 3.10", "onemkl"],
)
def test_a_lapack_with_other_signs_keeps_its_own(tmp_path, mark, rotation, expected):
    (tmp_path / "more.c").write_text(rotation + "void dsyev_(void) {}\nvoid dgeqrf_(void) {}\nvoid dorgqr_(void) {}\n")
    mock = compile_to(tmp_path / "mock.so", "cc", "-shared", "-fPIC", f"-DMARK={mark}", HERE / "mock_blas.c", "more.c")
    assert routes(run(sys.executable, "-c", CALLS, mock, BRISK_VERBOSE=1)) == expected


def same_output(code, lapack):
    """Requires that of the code with the library and without, and returns it."""
    with_us, without = (
        run(sys.executable, "-c", code, preload=side, LD_LIBRARY_PATH=lapack_folders(lapack)) for side in (True, False)
    )
    assert with_us.stdout == without.stdout
    return with_us.stdout


@pytest.mark.parametrize("lapack", ["reference", "openblas"])
def test_what_is_not_finite_is_the_callers_lapacks(lapack):
    code = """
import numpy as np
for bad in (np.nan, np.inf):
    for a in (np.eye(n) + np.diag([bad], 1 - n) for n in (2, 5)):
        for f in (np.linalg.eigh, np.linalg.eigvalsh, np.linalg.qr, lambda a: np.linalg.svd(a, compute_uv=False)):
            try:
                print(f(a))
            except np.linalg.LinAlgError as error:
                print(error)
"""
    same_output(code, lapack)


def test_a_tall_matrix_of_indicators_keeps_its_signs():
    code = """
import numpy as np
groups = np.random.default_rng(1).integers(0, 40, 60000)
for order in (groups, np.sort(groups)):
    a = (order[:, None] == np.arange(40)) * 1.0
    print(np.sign(np.linalg.qr(a, "r").diagonal()))
"""
    same_output(code, "openblas")


@pytest.mark.parametrize("isa", ISAS)
def test_least_squares_leaves_the_bits_of_qr(isa):
    code = """
import ctypes, itertools, numpy as np
lapack, random = ctypes.CDLL("liblapacke.so.3"), np.random.default_rng(1)
for (letter, kind), m, n, columns in itertools.product(zip("sdcz", "fdFD"), (3, 4, 13), (2, 3), (1, 4)):
    a, b = (random.normal(size=(2, k, m)).T.dot([1, 1j if kind in "FD" else 0]).T for k in (n, columns))
    a, b, same, tau = (np.array(x if kind in "FD" else x.real, kind, order="C") for x in (a, b, a, a))
    getattr(lapack, f"LAPACKE_{letter}gels")(102, ctypes.c_char(b"N"), m, n, columns, a.ctypes, m, b.ctypes, m)
    getattr(lapack, f"LAPACKE_{letter}geqrf")(102, m, n, same.ctypes, m, tau.ctypes)
    assert (a == same).all() and (a != tau).any(), (letter, m, n, columns)
"""
    installed("liblapacke.so.3")
    require_isa(isa)
    run(sys.executable, "-c", code, BRISK_ISA=isa)


ONE_NEGATIVE_ZERO = """
import sys, numpy as np
for kind in "dD":
    for place in np.ndindex(11, 11):
        a = np.random.default_rng(1).normal(size=(11, 11)).astype(kind)
        a[0, 0] = a[1, 0] = a[9, 10] = 0
        a[place] = -0.0
        print("next", file=sys.stderr, flush=True)
        getattr(np.linalg, sys.argv[1])(a, *sys.argv[2:])
"""


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("call", ["qr r", "svd", "eigh L", "eigh U"])
def test_one_negative_zero_is_found_wherever_it_is_read(isa, call):
    require_isa(isa)
    traces = run(sys.executable, "-c", ONE_NEGATIVE_ZERO, *call.split(), BRISK_VERBOSE=1, BRISK_ISA=isa).stderr
    are_ours = [bool(re.search(r"(geqrf|gesdd|evd)_ .* route=direct ", each)) for each in traces.split("next")[1:]]
    are_unread = [{"L": i < j, "U": i > j}.get(call[-1], False) for i in range(11) for j in range(11)]
    assert are_ours == 2 * are_unread


@pytest.mark.parametrize("lapack", ["reference", "openblas"])
def test_lapacke_finds_in_the_workspace_what_gesvd_left_there(lapack):
    code = """
import ctypes, numpy as np
for job in (b"A", b"N"):
    a, s, u, v, left = np.random.default_rng(1).normal(size=(5, 6, 6))
    c, gesvd = ctypes.c_char(job), ctypes.CDLL("liblapacke.so.3").LAPACKE_dgesvd
    gesvd(102, c, c, 6, 6, a.ctypes, 6, s.ctypes, u.ctypes, 6, v.ctypes, 6, left.ctypes)
    print(left[0, :4].round(9) + 0)  # no LAPACK writes the fifth
"""
    installed("liblapacke.so.3")
    same_output(code, lapack)


@pytest.mark.parametrize("lapack", ["reference", "openblas"])
def test_least_squares_finds_equal_columns_as_before(lapack):
    code = """
import ctypes, numpy as np
random, gels = np.random.default_rng(1), ctypes.CDLL("liblapacke.so.3").LAPACKE_dgels
for m, n in 50 * [(2, 2), (3, 2), (10, 3), (3, 7)]:
    a, b = random.integers(1, 5, (n, m)).astype(float), np.ones(10)
    (a if m >= n else a.T)[-1] = (a if m >= n else a.T)[0]
    print(gels(102, ctypes.c_char(b"N"), m, n, 1, a.ctypes, m, b.ctypes, 10))
"""
    installed("liblapacke.so.3")
    assert same_output(code, lapack).count("0") < 180
