"""Installs the Python package into fresh environments outside the tree. scripts/test-wheel runs it.

BRISK_TEST_WHEEL is the wheel to try, and BRISK_TEST_PYTHONS names more interpreters to try it with.
"""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from installation import SOURCE, committed_copy, tool
from programs import NUMPY_AND_SCIPY_WORK, routes

WHEEL = Path(os.environ.get("BRISK_TEST_WHEEL", ""))
PRODUCT = "import numpy as np; np.eye(3) @ np.eye(3)"


class Environment:
    def __init__(self, folder, *packages):
        self.folder, self.python = folder, folder / "bin/python"
        self.install(*packages)

    def run(self, name, *arguments, **settings):
        return tool(self.folder / "bin" / name, *arguments, cwd="/", timeout=1800, **settings)

    def install(self, *packages):
        self.run("python", "-m", "pip", "install", "--quiet", *packages)

    def is_on(self):
        result = self.run("python", "-c", PRODUCT, BRISK_VERBOSE=1)
        assert len(result.stderr.splitlines()) == len(routes(result))
        return bool(routes(result))

    def check(self):
        assert not self.is_on()
        trace = self.run("python", "-Werror", "-c", "import briskblas\n" + NUMPY_AND_SCIPY_WORK, BRISK_VERBOSE=1)
        assert {"gemm", "gesv", "potrf"} <= set(re.findall(r"d(gemm|gesv|potrf)\w* .*route=direct", trace.stderr))
        arrays = "import briskblas as b, numpy as np; a = np.arange(9e4).reshape(1, 1, 300, 300); "
        self.run("python", "-c", arrays + "assert (b.transpose(a) == a.T).all() and b.conv2d(a, a * 0 + 1) == a.sum()")
        assert routes(self.run("python", "-m", "briskblas", "-c", PRODUCT, BRISK_VERBOSE=1))
        assert routes(self.run("briskblas", "run", "--", self.python, "-c", PRODUCT, BRISK_VERBOSE=1))


def venv(folder, *packages, python=sys.executable):
    tool(python, "-m", "venv", folder)
    return Environment(folder, *packages)


def test_the_wheel_holds_the_package_alone_and_serves_every_python():
    assert re.search(r"-py3-none-manylinux_2_28_\w+\.whl", WHEEL.name)
    names = {name for name in zipfile.ZipFile(WHEEL).namelist() if ".dist-info/" not in name and name[-1] != "/"}
    sources = set(tool("git", "-C", SOURCE / "python", "ls-files").stdout.split())
    assert names == {*sources, "briskblas/lib/briskblas", "briskblas/lib/libbriskblas.so.0"}


@pytest.mark.parametrize("python", [sys.executable, *os.environ.get("BRISK_TEST_PYTHONS", "").split()])
def test_the_wheel_with_pypis_packages(tmp_path, python):
    venv(tmp_path / "a folder with spaces", WHEEL, "scipy", python=python).check()


def test_the_wheel_with_conda_forges_packages(tmp_path):
    source = ["--override-channels", "--channel", "conda-forge"]
    packages = ["pip", "numpy", "scipy", "libblas=*=*openblas"]
    tool("micromamba", "create", "--yes", "--quiet", "--prefix", tmp_path / "conda", *source, *packages, timeout=900)
    Environment(tmp_path / "conda", WHEEL).check()


@pytest.mark.parametrize("source", ["archive", "git"])
def test_pip_builds_it(tmp_path, source):
    """With the portable kernels alone, to be quick. The wheel has been built from the archive with all of them."""
    where = next(WHEEL.parent.glob("*.tar.gz")) if source == "archive" else f"git+{committed_copy(tmp_path).as_uri()}"
    environment = venv(tmp_path / "venv", "--upgrade", "pip", "scipy")
    environment.install("--config-settings=cmake.define.BRISK_UNTESTED_ISAS=avx512;avx2;neon", where)
    environment.check()


def test_enable_reaches_scripts_and_notebooks_until_disable(tmp_path):
    environment = venv(tmp_path, WHEEL, "ipykernel", "nbclient", "threadpoolctl")
    for _ in range(2):
        environment.run("briskblas", "enable")
    assert environment.is_on()
    cell = (
        f"{PRODUCT}; import threadpoolctl as t; assert 'briskblas' in [x['internal_api'] for x in t.threadpool_info()]"
    )
    notebook = "import nbclient, nbformat.v4 as v4, sys; cells = [v4.new_code_cell(sys.argv[1])]; "
    notebook += "nbclient.execute(v4.new_notebook(cells=cells))"
    environment.run("python", "-c", notebook, cell)
    assert "Warning" not in environment.run("python", "-c", "import numpy, briskblas").stderr
    for _ in range(2):
        environment.run("briskblas", "disable")
    assert not environment.is_on()
    assert not list(tmp_path.rglob("*briskblas.pth*"))


@pytest.mark.parametrize("remover", ["pip", "rm"])
def test_removing_it_while_enabled_breaks_nothing(tmp_path, remover):
    environment = venv(tmp_path, WHEEL)
    environment.run("briskblas", "enable")
    if remover == "pip":
        environment.run("python", "-m", "pip", "uninstall", "--yes", "briskblas")
        assert not list(tmp_path.rglob("*briskblas*"))
    else:
        shutil.rmtree(next(tmp_path.glob("lib/*/site-packages/briskblas")))
    assert not environment.is_on()


def test_enable_refuses_where_python_would_not_read_the_file(tmp_path):
    environment = venv(tmp_path / "venv", "--no-deps", "--target", tmp_path / "target", WHEEL)
    shell = f"{environment.python} {tmp_path}/target/bin/briskblas enable; echo $?"
    result = tool("sh", "-c", shell, PYTHONPATH=tmp_path / "target")
    assert (result.stdout, "reads no .pth file" in result.stderr) == ("125\n", True)


def test_the_command_leaves_a_programs_signals_as_they_were(tmp_path):
    program = ["grep", "SigIgn", "/proc/self/status"]
    assert venv(tmp_path, "--no-deps", WHEEL).run("briskblas", "run", *program).stdout == tool(*program).stdout
