"""Builds from a tarball with Clang, and from a git URL within another project with GCC, without a network.

To be quick, they are for a processor of no known kind, which gets the portable kernels alone.
"""

import shutil
import subprocess

import pytest
from installation import Prefix, committed_copy, require_openblas, tool
from programs import HERE, routes

QUICK = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=generic"]
OFFLINE = ["unshare", "--map-root-user", "--net"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    require_openblas()
    return committed_copy(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="module")
def offline():
    """What to put before a command to take its network away, where the kernel allows that."""
    works = shutil.which("unshare") and subprocess.run([*OFFLINE, "true"], check=False).returncode == 0
    return OFFLINE if works else []


def build(offline, source, folder, compiler, *options, **variables):
    tool(compiler, "--version")
    tool(*offline, "cmake", "-S", source, "-B", folder, *QUICK, *options, CC=compiler, **variables)
    tool(*offline, "cmake", "--build", folder, "--parallel", "2", timeout=900)


def test_the_builds_here_have_no_network(offline):
    if not offline:
        pytest.skip("network namespaces are not allowed, so the builds had a network")
    devices = tool(*offline, "cat", "/proc/net/route").stdout.splitlines()[1:]
    assert devices == []


def test_a_packager_builds_a_tarball_and_installs_it(repository, offline, tmp_path):
    source, compiler = tmp_path / "briskblas", "clang"
    tool("git", "-C", repository, "archive", "--prefix=briskblas/", "-o", tmp_path / "source.tar.gz", "HEAD")
    tool("tar", "-xf", "source.tar.gz", cwd=tmp_path)
    flags = {"CFLAGS": "-O0 -fstack-protector-all", "LDFLAGS": "-Wl,--build-id=0x0123456789abcdef"}
    options = ["-DBUILD_TESTING=OFF", "-DCMAKE_INSTALL_LIBDIR=lib/deep/down"]
    build(offline, source, tmp_path / "build", compiler, *options, **flags)
    prefix = Prefix(tmp_path / "prefix", tmp_path / "build")
    shutil.rmtree(source)
    shutil.rmtree(tmp_path / "build")

    assert prefix.lib == prefix.root / "lib/deep/down"
    for binary in (
        prefix.lib / "libbriskblas.so.0",
        prefix.lib / "libbriskblas_matrix.so",
        prefix.root / "bin/briskblas",
    ):
        tables = tool("readelf", "--notes", "--dyn-syms", "--wide", binary).stdout
        assert "0123456789abcdef" in tables
        assert "__stack_chk_fail" in tables
    user = tmp_path / "user"
    tool(compiler, HERE / "consumer/mixed.c", *prefix.pkg_config("--libs", "briskblas"), "-o", user)
    assert "direct" in routes(prefix.run(user, BRISK_VERBOSE=1))
    assert "portable" in tool(prefix.root / "bin/briskblas", "info").stdout


def test_another_project_fetches_us_from_a_git_url(repository, offline, tmp_path):
    options = ["-DWAY=FetchContent", f"-DURL={repository.as_uri()}", "-DBRISK_BUILD_MATRIX=OFF"]
    build(offline, HERE / "consumer", tmp_path, "gcc", *options, CFLAGS="-O0")
    for program in ("mixed", "factorise", "factorise_static"):
        assert routes(tool(tmp_path / program, BRISK_VERBOSE=1))
    assert "Total Tests: 0" in tool("ctest", "--show-only", cwd=tmp_path).stdout
    tool("cmake", "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()
