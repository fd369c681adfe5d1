"""Whose BLAS and LAPACK a caller has, and how wide its integers are."""

import platform
import sys

import pytest
from clients import FORWARDS, LARGE, plugin, program, shared
from programs import HERE, LIBRARY, blas_path, compile_to, installed, link_flags, require_isa, routes, run

LAPACKS = {
    "openblas": ["openblas-pthread/libopenblas.so.0"],
    "openblas64": ["openblas64-pthread/libopenblas64.so.0"],
    "stub": ["openblas-pthread/liblapack.so.3"],
    "stub64": ["openblas64-pthread/liblapack64.so.3"],
    "reference": ["lapack/liblapack.so.3", "blas/libblas.so.3"],
}

finds_jumps = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64's code is read")

# Python has no BLAS, and neither has the library through which ctypes calls. solve() says whether all is right.
# Order 40 is scaled to near overflow, as in client.c.
THROUGH_POINTERS = """
import ctypes as c, sys
def solve(function, integer, n=3):
    info, pivots = (integer * 2)(-7, -7), (integer * (2 * n + 1))(*[-7] * (2 * n + 1))
    size, one = (integer * 2)(n, -1), (integer * 2)(1, -1)
    scale = 2.0**1012 if n == 40 else 1
    a, x = (c.c_double * (n * n))(), (c.c_double * n)(*[i * scale for i in range(n)])
    a[:: n + 1] = [0.5 * scale] * n
    function(size, one, a, size, pivots, x, size, info)
    return [*info, *pivots[: n + 1], *x] == [0, -7, *range(1, n + 1), -7, *range(0, 2 * n, 2)]
"""


def through_pointers(code, *paths, **settings):
    return run(sys.executable, "-c", THROUGH_POINTERS + code, *paths, **settings)


def lapack_flags(name):
    """Only the first is linked to. The reference LAPACK finds its BLAS by the search path."""
    paths = [installed(path) for path in LAPACKS[name]]
    folders = ":".join(str(path.parent) for path in paths)
    return ["-DWIDE"] * name.endswith("64") + [paths[0], f"-Wl,--disable-new-dtags,-rpath,{folders}"]


def solver(folder, lapack):
    return shared(folder / f"{lapack}.so", "client.c", "-DSOLVES", "-DONLY_SOLVES", *lapack_flags(lapack))


def wrapper(folder, lapack, *flags):
    return shared(folder / f"wraps-{lapack}.so", "wrapper.c", "-O2", *flags, *lapack_flags(lapack))


def mock(folder, *flags, name="libmock.so"):
    return shared(folder / name, "mock_blas.c", f"-Wl,-soname,{name}", *flags)


@pytest.mark.parametrize("lapack", LAPACKS)
def test_a_program_gets_whole_integers_and_keeps_its_lapack(tmp_path, lapack):
    flags = ["-DPROGRAM", "-DSOLVES", "-DONLY_SOLVES", HERE / "client.c", *lapack_flags(lapack)]
    user = compile_to(tmp_path / "user", "cc", *flags)
    run(user, "3", "3", "8", "40")
    lines = run(user, "3", "40", BRISK_VERBOSE=1, BRISK_FALLBACK="none").stderr.splitlines()
    assert [line.split("route=")[1].split()[0] for line in lines if " dgesv_ " in line] == ["direct", "fallback"]


def test_the_library_that_defines_a_name_gives_its_width(tmp_path):
    flags = ["-DPROGRAM", "-DSOLVES", "-DONLY_SOLVES", HERE / "client.c", "-Wl,--no-as-needed", blas_path("gsl")]
    user = compile_to(tmp_path / "user", "cc", *flags, *lapack_flags("openblas64"))
    run(user, "3", "3", "40")
    assert routes(run(user, "3", "3", BRISK_VERBOSE=1)) == ["direct"] * 2


def test_a_caller_may_have_cblas_of_one_width_and_blas_of_the_other(tmp_path):
    libraries = ["-Wl,--no-as-needed", blas_path("gsl"), *link_flags("reference64")]
    run(compile_to(tmp_path / "user", "cc", HERE / "mixed.c", *libraries))


@pytest.mark.parametrize("optimisation", ["-O1", "-O2"])  # the second makes the wrapper jump
@pytest.mark.parametrize("beside", [[], ["openblas"]])
def test_a_lapack_whose_width_cannot_be_probed_keeps_its_calls(tmp_path, beside, optimisation):
    (tmp_path / "lone.c").write_text('#include <stdio.h>\nvoid dgesv_(void) { puts("lone"); }')
    lone = shared(tmp_path / "liblone.so", tmp_path / "lone.c")
    user = shared(tmp_path / "user.so", "wrapper.c", optimisation, lone, *map(blas_path, beside))
    code = "for _ in range(2): solve(c.CDLL(sys.argv[1]).solve, c.c_long)"
    assert through_pointers(code, user).stdout == "lone\n" * 2


def test_a_library_that_outlives_its_plugin_keeps_that_plugins_lapack(tmp_path):
    helper = shared(tmp_path / "libhelper.so", "client.c", "-DSOLVES", "-DONLY_SOLVES")
    outer = shared(tmp_path / "outer.so", "wrapper.c", helper, *lapack_flags("reference"))
    code = """
import _ctypes
outer, helper = c.CDLL(sys.argv[1]), c.CDLL(sys.argv[2])
assert helper.check(40)
_ctypes.dlclose(outer._handle)
assert helper.check(40)"""
    through_pointers(code, outer, helper)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("pair", [("reference", "stub64"), ("stub", "openblas64")])
def test_plugins_that_are_linked_to_lapack_alone_may_differ_in_width(tmp_path, host, pair, order):
    run(host, "together", *[solver(tmp_path, lapack) for lapack in pair[::order]])


@pytest.mark.parametrize("first", ["own name", "link"])
@pytest.mark.parametrize(("blas", "other"), [("openblas", "openblas64"), ("openblas64", "openblas")])
def test_links_to_one_file_are_that_library(tmp_path, host, blas, other, first):
    """As in conda. The library of the other width leaves nothing to be inferred from agreement."""
    plugins = []
    for name in ("libcblas.so.3", "liblapack.so.3"):
        flags = ["-DSOLVES", "-DBATCHES", *["-DWIDE"] * blas.endswith("64")]
        plugins.append(shared(tmp_path / f"uses-{name}", "client.c", *flags, mock(tmp_path, name=name)))
        (tmp_path / name).unlink()
        (tmp_path / name).symlink_to(blas_path(blas))
    loaded = [blas_path(other), *[blas_path(blas)] * (first == "own name")]
    result = run(host, "together", *loaded, *plugins, BRISK_VERBOSE=1)
    assert result.stderr.count("dgesv_ n=8 nrhs=1 route=direct") == 2


def test_a_library_without_a_blas_has_that_of_its_plugin(tmp_path, host):
    helper = shared(tmp_path / "libhelper.so", "client.c", "-DWIDE", "-DSOLVES", "-DBATCHES")
    outer = shared(tmp_path / "outer.so", "wrapper.c", helper, *lapack_flags("openblas64"))
    run(host, "together", blas_path("openblas"), outer)


def test_a_wide_plugin_keeps_its_width_in_a_program_with_a_narrow_blas(tmp_path):
    flags = ["-D_GNU_SOURCE", "-pthread", "-ldl", "-Wl,--no-as-needed", *link_flags("reference")]
    linked = compile_to(tmp_path / "host", "cc", HERE / "host.c", *flags)
    run(linked, "together", plugin(tmp_path, "reference64", "-DBATCHES"), BRISK_DISABLE=1)


@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
@pytest.mark.parametrize("fallback", ["none", "first"])
def test_lapack_is_the_one_that_the_loader_would_have_chosen(tmp_path, mode, fallback):
    first, own = (mock(tmp_path, f'-DSOLVER="{name}"', name=f"lib{name}.so") for name in ("first", "own"))
    user = shared(tmp_path / "user.so", "wrapper.c", own)
    code = f"c.CDLL(sys.argv[1], c.{mode}); solve(c.CDLL(sys.argv[2]).solve, c.c_int, 40)"
    ours = through_pointers(code, first, user, BRISK_FALLBACK=first if fallback == "first" else fallback)
    assert ours.stdout == through_pointers(code, first, user, preload=False).stdout != ""


@pytest.mark.parametrize(("lapack", "integer"), [("openblas", "c_int"), ("openblas64", "c_long")])
def test_a_caller_without_a_blas_has_the_width_that_all_libraries_have(tmp_path, lapack, integer):
    code = f"f = c.CDLL(sys.argv[1]).solve; assert solve(f, c.{integer}) and solve(f, c.{integer}, 40)"
    found = routes(through_pointers(code, wrapper(tmp_path, lapack), BRISK_VERBOSE=1))
    assert (found[0], found[-1]) == ("direct", "fallback")


def test_a_caller_without_a_blas_gets_the_lapack_of_the_wrapper(tmp_path):
    first, own = (mock(tmp_path, f'-DSOLVER="{name}"', name=f"lib{name}.so") for name in ("first", "own"))
    code = "c.CDLL(sys.argv[1]); solve(c.CDLL(sys.argv[2]).solve, c.c_int, 40)"
    assert through_pointers(code, first, shared(tmp_path / "user.so", "wrapper.c", "-O2", own)).stdout == "own\n"


def test_agreement_ends_when_a_library_of_the_other_width_is_loaded(tmp_path):
    code = """
c.CDLL(sys.argv[1])
assert solve(c.CDLL(None).dgesv_, c.c_int) and solve(c.CDLL(None).dgesv_, c.c_int)
assert solve(c.CDLL(sys.argv[2]).solve, c.c_long)"""
    through_pointers(code, blas_path("reference"), wrapper(tmp_path, "openblas64"))


@pytest.mark.parametrize("flags", [[], ["-fno-plt"], ["-fcf-protection", "-Wl,-z,ibtplt"]])
@finds_jumps
def test_where_widths_differ_only_a_wrapper_that_jumps_can_have_called(tmp_path, flags):
    code = "c.CDLL(sys.argv[1]); f = c.CDLL(sys.argv[2]).solve; assert solve(f, c.c_int) and solve(f, c.c_int, 40)"
    through_pointers(code, wrapper(tmp_path, "openblas64", "-O1", *flags), wrapper(tmp_path, "openblas", *flags))


@finds_jumps
def test_a_wrapper_keeps_its_lapack_when_one_of_the_other_width_becomes_global(tmp_path):
    """A plugin that is linked to none, and comes later, has the global one."""
    code = """
f = c.CDLL(sys.argv[1]).solve
c.CDLL(sys.argv[2], c.RTLD_GLOBAL)
assert solve(f, c.c_int) and solve(f, c.c_int, 40)
assert c.CDLL(sys.argv[3]).check(3) and c.CDLL(sys.argv[3]).check(40)"""
    later = shared(tmp_path / "later.so", "client.c", "-DWIDE", "-DSOLVES", "-DBATCHES")
    through_pointers(code, wrapper(tmp_path, "openblas"), blas_path("openblas64"), later)


# The body runs while another thread is inside dl_iterate_phdr, as threadpoolctl's often is.
DURING_A_WALK = """
import threading
inside, done = threading.Event(), threading.Event()
wait = c.CFUNCTYPE(c.c_int)(lambda: inside.set() or done.wait())
f, *others = (c.CDLL(path) for path in sys.argv[1:])
walker = threading.Thread(target=c.CDLL(None).dl_iterate_phdr, args=(wait, None))
walker.start()
inside.wait()
is_right = solve(f.solve, c.c_int) and solve(f.solve, c.c_int, 40)
done.set()
assert is_right"""


@finds_jumps
def test_a_wrapper_is_known_among_both_widths_during_a_walk_over_the_objects(tmp_path):
    through_pointers(DURING_A_WALK, wrapper(tmp_path, "openblas"), wrapper(tmp_path, "openblas64", "-O1"), timeout=30)


@pytest.mark.parametrize("fallback", ["none", "reference"])
def test_no_library_is_loaded_during_a_walk_over_the_objects(tmp_path, fallback):
    unlinked = shared(tmp_path / "user.so", "wrapper.c", "-O2")
    named = blas_path(fallback) if fallback != "none" else fallback
    assert through_pointers(DURING_A_WALK, unlinked, timeout=30, BRISK_FALLBACK=named).stderr == ""


def test_a_width_is_never_guessed(tmp_path):
    code = """
wrappers = [c.CDLL(path) for path in sys.argv[1:]]
one, info, pivot = ((c.c_int * 2)(value, -7) for value in (1, -7, -7))
wrappers[0].solve(one, one, (c.c_double * 1)(2), one, pivot, (c.c_double * 1)(2), one, info)
assert [*info, *pivot] == [-7] * 4
info[0] = 0  # which must not be taken for success
wrappers[0].solve(one, one, (c.c_double * 1)(2), one, pivot, (c.c_double * 1)(2), one, info)
assert [*info, *pivot] == [-1, -7, -7, -7]
a, product = (c.c_double * 1)(3), (c.c_double * 1)(0)
c.CDLL(None).dgemm_(b"N", b"N", one, one, one, a, a, one, a, one, (c.c_double * 1)(0), product, one)
assert product[0] == 27"""
    result = through_pointers(code, wrapper(tmp_path, "openblas"), wrapper(tmp_path, "openblas64"))
    assert "dgesv_ was not run" in result.stderr


def test_a_program_that_opens_us_itself_has_32_bit_integers():
    code = "c.CDLL(sys.argv[1]); f = c.CDLL(sys.argv[2]).dgesv_; assert solve(f, c.c_int) and solve(f, c.c_int)"
    through_pointers(code, blas_path("openblas64"), LIBRARY, preload=False)


def test_a_caller_without_any_lapack_gets_openblas():
    installed("libopenblas.so.0")
    through_pointers("assert solve(c.CDLL(None).dgesv_, c.c_int, 40)", BRISK_FALLBACK="none")


def user_of(folder, library, *flags):
    return compile_to(folder / "user", "cc", "-DPROGRAM", *flags, HERE / "client.c", library, "-Wl,-rpath,$ORIGIN")


@pytest.mark.parametrize("width", [[], ["-DWIDE"]])
@pytest.mark.parametrize("form", [[], ["-DCBLAS_ONLY", "-DNO_FORTRAN"], ["-DNO_IDAMAX", "-DMARK=dgetrf_"]])
def test_a_strict_library_is_not_provoked_and_its_width_is_found(tmp_path, form, width):
    batches = ["-DBATCHES", "-Wl,--unresolved-symbols=ignore-all,--export-dynamic", "-fPIC"]
    user = user_of(tmp_path, mock(tmp_path, *form, *width), *form, *width, *batches)
    assert run(user, "8").stderr == ""
    assert "fallback" in routes(run(user, "8", BRISK_DISABLE=1, BRISK_VERBOSE=1))


def test_an_empty_libblastrampoline_is_left_alone(tmp_path):
    empty = mock(tmp_path, "-DEMPTY")
    assert run(user_of(tmp_path, empty), "8").stderr == ""
    code = "c.CDLL(sys.argv[1]); assert c.CDLL(sys.argv[2]).check(8)"
    assert through_pointers(code, empty, plugin(tmp_path, "briskblas"), BRISK_DISABLE=1).stderr == ""


@pytest.mark.parametrize(
    ("flags", "route"),
    [
        (["-DMARK=dcabs1_"], "packed"),  # R's reference BLAS, without libgfortran
        (['-DBACKEND="NETLIB"'], "packed"),
        (['-DBACKEND="OPENBLAS-OPENMP"'], "fallback"),
        (["-DNO_IDAMAX", "-DMARK=MKL_Get_Max_Threads"], "fallback"),  # PyTorch's
        ([], "fallback"),
    ],
)
def test_only_an_optimised_library_gets_large_products(tmp_path, flags, route):
    assert routes(run(user_of(tmp_path, mock(tmp_path, *flags)), LARGE, **FORWARDS)) == [route] * 2


def test_an_openblas_that_has_chosen_its_oldest_kernels_gets_nothing(tmp_path):
    require_isa("avx2")
    found = routes(run(program(tmp_path, "openblas"), LARGE, OPENBLAS_CORETYPE="Prescott", **FORWARDS))
    assert found == ["packed"] * 2


@pytest.mark.parametrize("caller", [[], ["-O2"], ["-DOWN_HANDLER"]])
def test_a_handler_set_with_openblas_set_xerbla_is_called(tmp_path, caller):
    """The library is loaded first, and so is not bound to the caller's own xerbla_."""
    library = mock(tmp_path, "-DHANDLER", '-DSOLVER=""')
    code = """
def show(name, position, length):
    print(name[:length].decode(), position[0])
handler = c.CFUNCTYPE(None, c.c_char_p, c.POINTER(c.c_int), c.c_size_t)(show)
c.CDLL(sys.argv[1]).openblas_set_xerbla(handler)
bad = (c.c_int * 1)(-1)
c.CDLL(sys.argv[2]).solve(bad, bad, None, bad, None, None, bad, (c.c_int * 1)())"""
    user = shared(tmp_path / "user.so", "wrapper.c", *caller, library)
    assert through_pointers(code, library, user).stdout.split() == ["DGESV", "1"]


def test_a_handler_need_not_return(tmp_path):
    user = compile_to(tmp_path / "user", "cc", HERE / "jumping_handler.c", "-pthread", *link_flags("openblas"))
    assert routes(run(user, BRISK_VERBOSE=1)) == ["direct"] * 6
    run(user)
