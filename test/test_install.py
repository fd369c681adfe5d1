"""What cmake --install leaves, and which flags a build takes."""

import json
import subprocess

import pytest
from installation import BUILD, SOURCE, Prefix, install, tool
from programs import COMMAND, ISAS, LIBRARY, routes

ALWAYS = """libbriskblas.so libbriskblas.so.0 libbriskblas.a libbriskblas_anchor.o pkgconfig/briskblas.pc
    cmake/BriskBLAS/BriskBLASConfig.cmake cmake/BriskBLAS/BriskBLASConfigVersion.cmake"""
TOOLKIT = "libbriskblas_matrix.so libbriskblas_matrix.so.0 libbriskblas_matrix.a pkgconfig/briskblas-matrix.pc"


def test_destdir_gets_everything_and_no_file_names_it(tmp_path):
    stage, root = tmp_path / "stage", tmp_path / "prefix"
    install(root, DESTDIR=stage)
    assert not root.exists()
    staged = stage / root.relative_to("/")
    lib, has_toolkit = next(staged.rglob(LIBRARY.name)).parent, (BUILD / "libbriskblas_matrix.so.0").exists()
    assert [name for name in (ALWAYS + f" {TOOLKIT}" * has_toolkit).split() if not (lib / name).exists()] == []
    headers = {"briskblas.h", "briskblas.f90", "briskblas_hptt.h"} | ({"briskblas_matrix.h"} if has_toolkit else set())
    assert {path.name for path in (staged / "include").iterdir()} == headers
    assert f"prefix={root}\n" in (lib / "pkgconfig/briskblas.pc").read_text()
    for path in [lib / "libbriskblas.so", *lib.glob("pkgconfig/*"), *lib.glob("cmake/*/*")]:
        assert not any(str(folder) in path.read_text() for folder in (stage, BUILD, SOURCE)), path
    for path in lib.rglob("*.so.*"):
        assert str(BUILD) not in tool("readelf", "-d", path).stdout.replace(str(path), "")


@pytest.mark.skipif(not COMMAND.exists(), reason="BRISK_BUILD_PROGRAMS is off")
def test_the_command_finds_its_library_after_a_move(tmp_path):
    Prefix(tmp_path / "old")
    root = (tmp_path / "old").rename(tmp_path / "new")
    assert (root / "share/man/man1/briskblas.1").exists()
    assert tool(root / "bin/briskblas", "run", "--", "printenv", "LD_PRELOAD").stdout.startswith(f"{root}/lib")


def test_a_prefix_may_have_a_space(tmp_path):
    prefix = Prefix(tmp_path / "two words")
    flags = prefix.pkg_config("--cflags", "--libs", "briskblas")
    tool("cc", SOURCE / "test/consumer/factorise.c", *flags, "-o", tmp_path / "user")
    assert routes(prefix.run(tmp_path / "user", BRISK_VERBOSE=1))


def configure(folder, *options):
    bare = ["-DBUILD_TESTING=OFF", "-DBRISK_CUDA=OFF"]
    return subprocess.run(
        ["cmake", "-S", SOURCE, "-B", folder, *bare, *options], capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize(
    "option",
    [
        "-DCMAKE_C_FLAGS=-O2 -ffast-math",
        "-DCMAKE_C_FLAGS_RELEASE=-Ofast",
        "-DCMAKE_C_FLAGS=-ffinite-math-only",
        "-DCMAKE_SHARED_LINKER_FLAGS=-ffast-math",
    ],
)
def test_fast_math_is_refused(tmp_path, option):
    result = configure(tmp_path, option)
    assert result.returncode != 0
    assert "BriskBLAS cannot be built with -" in result.stderr


def test_fast_math_that_cmake_cannot_see_stops_the_compiler():
    command = ["cc", "-fsyntax-only", "-ffast-math", f"-I{SOURCE}", SOURCE / "driver/provider/caller.c"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert "cannot be built with fast math" in result.stderr


def is_portable_kernel(words):
    """Of the main library, and not of the toolkit."""
    return any("/brisk_portable_" in word for word in words)


@pytest.mark.parametrize(
    ("options", "level", "of_portable"),
    [([], "-O2", "-Os"), (["-DCMAKE_C_FLAGS=-Os"], "-Os", "-Os"), (["-DCMAKE_C_FLAGS_RELEASE=-O1"], "-O1", "-O1")],
)
def test_the_packagers_optimisation_is_the_one_that_counts(tmp_path, options, level, of_portable):
    assert configure(tmp_path, *options).returncode == 0
    entries = json.loads((tmp_path / "compile_commands.json").read_text())
    commands = [entry["command"].split() for entry in entries if "/kernel/" in entry["file"]]
    found = {(is_portable_kernel(words), [x for x in words if x.startswith("-O")][-1]) for words in commands}
    assert found == {(False, level), (True, of_portable if len(ISAS) > 1 else level)}
    assert "cmocka" not in (tmp_path / "CMakeCache.txt").read_text().lower()
