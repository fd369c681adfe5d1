"""Programs that were linked to OpenBLAS, linked to the installed library instead."""

import re
import shutil

import pytest
from installation import Prefix, needed, require_openblas, tool
from programs import HERE, LINEAR_ROUTINES, blas_path, compile_to, installed, routes, run, within_quota

CONSUMER = HERE / "consumer"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    require_openblas()
    return Prefix(tmp_path_factory.mktemp("prefix"))


def assert_reaches_us(result, routine):
    assert re.search(rf"^briskblas: {routine} .* route=(direct|skinny|packed)", result.stderr, re.MULTILINE)


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("way", ["flag", "pkg-config"])
@pytest.mark.parametrize(("source", "routine"), [("mixed.c", "cblas_dgemm"), ("factorise.c", "dgemm_")])
def test_one_flag_is_enough(prefix, tmp_path, source, routine, way, linker):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"ld.{linker} is not installed")
    libs = [f"-L{prefix.lib}", "-lbriskblas"] if way == "flag" else prefix.pkg_config("--libs", "briskblas")
    strict = [f"-fuse-ld={linker}", "-Wl,--as-needed,--gc-sections,--fatal-warnings"]
    user = compile_to(tmp_path / "user", "cc", *strict, CONSUMER / source, *libs)
    assert needed(user)[0] == "libbriskblas.so.0"
    assert_reaches_us(prefix.run(user, BRISK_VERBOSE=1), routine)


def test_the_flag_may_be_repeated_and_brings_lapacke_only_if_it_is_used(prefix, tmp_path):
    libs = prefix.pkg_config("--libs", "briskblas")
    plugin = compile_to(tmp_path / "plugin.so", "cc", "-shared", "-fPIC", HERE / "client.c", *libs, *libs)
    libraries = [name for name in needed(plugin) if "blas" in name or "lapack" in name]
    assert libraries == ["libbriskblas.so.0", "libopenblas.so.0"]
    assert "RWE" not in tool("readelf", "-lW", plugin).stdout


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_program_whose_every_name_is_ours_keeps_openblas(prefix, tmp_path, linker):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"ld.{linker} is not installed")
    flags = [f"-fuse-ld={linker}", "-Wl,--as-needed,--gc-sections", "-DPROGRAM", "-DSOLVES", "-DONLY_SOLVES"]
    user = compile_to(tmp_path / "user", "cc", *flags, HERE / "client.c", f"-L{prefix.lib}", "-lbriskblas")
    assert needed(user)[:2] == ["libbriskblas.so.0", "libopenblas.so.0"]
    assert routes(prefix.run(user, "3", "40", BRISK_VERBOSE=1)) == ["direct", "fallback"]
    assert routes(prefix.run(user, "500", BRISK_VERBOSE=1, BRISK_NUM_THREADS=8)) == ["fallback"]
    prefix.run(user, "500")


@pytest.mark.parametrize("way", ["relinked", "preloaded"])
def test_lapacke_reaches_each_linear_routine_in_both_layouts(prefix, tmp_path, way):
    libs = prefix.pkg_config("--libs", "briskblas") if way == "relinked" else [installed("liblapacke.so")]
    user = compile_to(tmp_path / "user", "cc", CONSUMER / "systems.c", *libs)
    start = prefix.run if way == "relinked" else run
    start(user)
    start(user, BRISK_DISABLE=1)
    calls = re.findall(r"^briskblas: d(\w+)_ .* route=direct ", start(user, BRISK_VERBOSE=1).stderr, re.MULTILINE)
    assert sorted(calls) == sorted(2 * LINEAR_ROUTINES)


def test_a_relinked_program_forwards_to_openblas(prefix, tmp_path):
    user = compile_to(tmp_path / "user", "cc", CONSUMER / "mixed.c", *prefix.pkg_config("--libs", "briskblas"))
    assert set(routes(prefix.run(user, BRISK_VERBOSE=1, BRISK_DISABLE=1))) == {"fallback"}


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_a_fortran_program_relinks(prefix, tmp_path, kind):
    libs = ["-static", *prefix.pkg_config("--static", "--libs", "briskblas")]
    libs = libs if kind == "static" else prefix.pkg_config("--libs", "briskblas")
    user = compile_to(tmp_path / "user", "gfortran", HERE / "caller.f90", *libs)
    assert_reaches_us(prefix.run(user, BRISK_VERBOSE=1), "zgemm_")


def test_a_static_fortran_program_uses_the_module_alone(prefix, tmp_path):
    sources = [prefix.root / "include/briskblas.f90", HERE.parent / "examples/layers.f90"]
    tool(compile_to(tmp_path / "user", "gfortran", "-static", "-O0", *sources, f"-L{prefix.lib}", "-lbriskblas"))


def link_statically(prefix, folder, source, *flags, module="briskblas", kind="-static"):
    libs = prefix.pkg_config("--static", "--cflags", "--libs", module)
    user = compile_to(folder / "user", "cc", kind, *flags, source, *libs)
    assert needed(user) == []
    return user


@pytest.mark.parametrize("kind", ["-static", "-static-pie"])
@pytest.mark.parametrize(("source", "routine"), [("mixed.c", "cblas_dgemm"), ("factorise.c", "dgemm_")])
def test_a_static_program_reaches_us(prefix, tmp_path, source, routine, kind):
    user = link_statically(prefix, tmp_path, CONSUMER / source, "-Wl,--fatal-warnings", kind=kind)
    assert_reaches_us(tool(user, BRISK_VERBOSE=1), routine)


def test_a_static_program_gets_the_fortran_runtime(prefix, tmp_path):
    tool(link_statically(prefix, tmp_path, CONSUMER / "decompose.c"))


def test_a_plugin_that_holds_the_archive_stays_loaded_and_is_no_fallback(prefix, tmp_path):
    flags = [flag for flag in prefix.pkg_config("--static", "--libs", "briskblas") if flag.startswith("-Wl,")]
    archive = prefix.lib / "libbriskblas.a"
    plugin = compile_to(tmp_path / "plugin.so", "cc", "-shared", "-fPIC", HERE / "client.c", archive, *flags)
    assert "NODELETE" in tool("readelf", "-d", plugin).stdout
    user = compile_to(tmp_path / "user", "cc", CONSUMER / "mixed.c", *prefix.pkg_config("--libs", "briskblas"))
    assert "ignoring BRISK_FALLBACK" in prefix.run(user, BRISK_DISABLE=1, BRISK_FALLBACK=plugin).stderr


def test_the_manuals_flags_for_64_bit_integers_keep_both_libraries(prefix, tmp_path):
    flags = re.search(r"^-Wl,.*libopenblas64.*", (HERE.parent / "docs/drop-in.md").read_text(), re.MULTILINE)[0]
    folders = [f"-L{prefix.lib}", f"-L{blas_path('openblas64').parent}"]
    sources = ["-Wl,--as-needed", "-DPROGRAM", "-DWIDE", HERE / "client.c"]
    user = compile_to(tmp_path / "user", "cc", *sources, *folders, *flags.split())
    assert needed(user)[:2] == ["libbriskblas.so.0", "libopenblas64.so.0"]
    assert_reaches_us(prefix.run(user, "5", BRISK_VERBOSE=1), "dgemm_")


def test_a_static_program_needs_no_pkg_config_and_never_forwards(prefix, tmp_path):
    libs = [f"-L{prefix.lib}", "-lbriskblas", "-lopenblas", "-lm"]
    user = compile_to(tmp_path / "user", "cc", "-static", "-DPROGRAM", HERE / "client.c", *libs)
    settings = {"BRISK_VERBOSE": 1, "BRISK_DISABLE": 1, "BRISK_FALLBACK": installed("libopenblas.so.0")}
    assert set(routes(tool(user, "5", "400", **settings))) == {"direct", "packed"}


def test_the_archives_never_enter_the_loader_and_keep_to_our_names(prefix):
    archives = list(prefix.lib.glob("*.a"))
    assert not re.findall(r" dl(?:m?open|sym|error)\b", tool("nm", "--undefined-only", *archives).stdout)
    names = set(re.findall(r" [A-Z] (\S+)", tool("nm", "--defined-only", "--extern-only", *archives).stdout))
    exports = set(re.findall(r"(\w+)@", tool("nm", "-D", "--defined-only", prefix.lib / "libbriskblas.so.0").stdout))
    assert {name for name in names - exports if not name.startswith("brisk_")} == set()


def test_a_static_program_keeps_its_limits_on_threads(prefix, tmp_path):
    user = link_statically(prefix, tmp_path, CONSUMER / "threads.c", "-fopenmp")
    assert tool(user).stdout.split() == ["0", "0", str(within_quota(3) - 1)]


def test_the_toolkit_links_both_ways(prefix, tmp_path):
    libs = prefix.pkg_config("--cflags", "--libs", "briskblas-matrix")
    tool(compile_to(tmp_path / "shared", "cc", CONSUMER / "toolkit.c", *libs, f"-Wl,-rpath,{prefix.lib}"))
    user = link_statically(prefix, tmp_path, CONSUMER / "toolkit.c", "-Wl,--fatal-warnings", module="briskblas-matrix")
    assert "needs the shared libbriskblas_matrix" in tool(user).stdout


@pytest.mark.parametrize("way", ["find_package", "FindBLAS"])
def test_cmake_finds_us(prefix, tmp_path, way):
    version = re.search(r"(\d+)\.(\d+)", tool("cmake", "--version").stdout).groups()
    if way == "FindBLAS" and tuple(map(int, version)) < (3, 25):
        pytest.skip("BLA_PKGCONFIG_BLAS needs CMake 3.25")
    prefix.run("cmake", "-S", CONSUMER, "-B", tmp_path, f"-DWAY={way}")
    tool("cmake", "--build", tmp_path)
    assert_reaches_us(tool(tmp_path / "mixed", BRISK_VERBOSE=1), "cblas_dgemm")
    assert_reaches_us(tool(tmp_path / "factorise", BRISK_VERBOSE=1), "dgemm_")
    if way == "find_package":
        assert_reaches_us(tool(tmp_path / "factorise_static", BRISK_VERBOSE=1), "dgemm_")
        assert_reaches_us(tool(tmp_path / "toolkit", BRISK_VERBOSE=1), "matrix_dgemm")
