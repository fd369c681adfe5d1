"""Our libblas.so.3, put in front of the system's by the search path. scripts/test-debian selects it for real."""

import sys

import pytest
from installation import BUILD, defined, needed, tool
from programs import HERE, blas_path, compile_to, installed, link_flags, routes, run

LIBBLAS = BUILD / "libblas/libblas.so.3"

pytestmark = pytest.mark.skipif(not LIBBLAS.exists(), reason="BRISK_LIBBLAS_MODEL is not set")


def with_ours(*command, preload=False, **settings):
    return run(*command, preload=preload, LD_LIBRARY_PATH=LIBBLAS.parent, BRISK_VERBOSE=1, **settings)


@pytest.fixture
def client(tmp_path):
    return compile_to(tmp_path / "client", "cc", "-DPROGRAM", HERE / "client.c", LIBBLAS)


def test_it_has_openblass_names_without_versions():
    assert defined(LIBBLAS) == defined(blas_path("openblas-blas"))


def test_no_name_resolves_to_the_placeholder():
    script = """import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
ranges = [line.split()[0].split("-") for line in open("/proc/self/maps") if "libblas.so.3" in line]
addresses = {name: ctypes.cast(library[name], ctypes.c_void_p).value for name in sys.argv[2:]}
assert ranges
print([name for name, at in addresses.items() if any(int(a, 16) <= at < int(b, 16) for a, b in ranges)])"""
    assert tool(sys.executable, "-c", script, LIBBLAS, *defined(LIBBLAS)).stdout == "[]\n"


def test_a_program_can_link_every_name(tmp_path):
    names = sorted(defined(blas_path("openblas-blas")))
    source = "".join(f"void {name}(void);\n" for name in names)
    source += f"void (*all[])(void) = {{{', '.join(names)}}};\nint main(void) {{ return !all[0]; }}\n"
    (tmp_path / "all.c").write_text(source)
    with_ours(compile_to(tmp_path / "all", "cc", "-Wl,--fatal-warnings", "all.c", LIBBLAS))


@pytest.mark.parametrize("provider", ["reference", "openblas-blas"])
def test_a_program_linked_to_it_runs_on_any_provider(client, provider):
    assert [name for name in needed(client) if "blas" in name] == ["libblas.so.3"]
    assert tool(client, "5", "200", LD_LIBRARY_PATH=blas_path(provider).parent, BRISK_VERBOSE=1).stderr == ""


@pytest.mark.parametrize("preload", [False, True])
def test_it_reaches_us_and_we_forward_to_openblas(client, preload):
    assert routes(with_ours(client, "5", preload=preload)) == ["direct"] * 2
    assert routes(with_ours(client, "5", preload=preload, BRISK_DISABLE=1)) == ["fallback"] * 2


def test_it_is_never_the_fallback(client):
    result = with_ours(client, "5", BRISK_DISABLE=1, BRISK_FALLBACK="libblas.so.3")
    assert "ignoring BRISK_FALLBACK" in result.stderr
    assert routes(result) == ["fallback"] * 2


@pytest.mark.parametrize("wide_first", [False, True])
def test_plugins_of_both_widths_share_a_process(tmp_path, wide_first):
    plugin = ["cc", "-shared", "-fPIC", "-DAT_LOAD", HERE / "client.c"]
    narrow = compile_to(tmp_path / "narrow.so", *plugin, LIBBLAS)
    wide = compile_to(tmp_path / "wide.so", *plugin, "-DWIDE", *link_flags("openblas64"))
    script = "import ctypes, sys; [ctypes.CDLL(path) for path in sys.argv[1:]]"
    order = [wide, narrow] if wide_first else [narrow, wide]
    assert "fallback" in routes(with_ours(sys.executable, "-c", script, *order, BRISK_DISABLE=1))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("lapack", ["lapack", "openblas-pthread"])
def test_lapack_is_right_in_either_order(tmp_path, lapack, order):
    libraries = [LIBBLAS, installed(f"{lapack}/liblapack.so.3")][::order]
    flags = ["-DPROGRAM", "-DSOLVES", HERE / "client.c", "-Wl,--no-as-needed", *libraries]
    user = compile_to(tmp_path / "user", "cc", *flags, f"-Wl,-rpath,{installed(lapack)}")
    for preload in (False, True):
        lines = with_ours(user, "3", "40", "200", preload=preload).stderr
        is_first = preload or order == 1
        assert ("dgesv_ n=3 nrhs=1 route=direct" in lines) == is_first
        assert ("dgesv_ n=40 nrhs=1 route=fallback" in lines) == is_first


def test_numpy_runs_on_it():
    pytest.importorskip("numpy")
    script = """import numpy as np
a = np.random.default_rng(1).random((200, 200))
q, r = np.linalg.qr(a)
assert np.allclose(q @ r, a) and np.allclose(a @ np.linalg.solve(a, a[0]), a[0]) and a[0] @ a[0] > 0"""
    lines = with_ours(sys.executable, "-c", script).stderr
    assert "briskblas: cblas_dgemm " in lines
    assert "briskblas: dgemm_ " in lines
