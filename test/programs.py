"""Builds and runs programs around the library. CTest names the library in BRISK_TEST_LIBRARY."""

import math
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

HERE = Path(__file__).parent
LIBRARY = Path(os.environ["BRISK_TEST_LIBRARY"])
COMMAND = LIBRARY.parent / "briskblas"
PACKAGE = LIBRARY.parent / "python"  # for PYTHONPATH
SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
HAS_AVX2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
ROWS_OF_LAPACK = sorted((HERE.parent / "interface/lapack").glob("*.c"))
LINEAR_ROUTINES = [path.stem for path in ROWS_OF_LAPACK if "interface/lapack/matrices.h" in path.read_text()]
BLAS_FILES = {
    "openblas": "openblas-pthread/libopenblas.so.0",
    "openblas-blas": "openblas-pthread/libblas.so.3",
    "openblas64": "openblas64-pthread/libopenblas64.so.0",
    "reference": "blas/libblas.so.3",
    "reference64": "blas64/libblas64.so.3",
    "gsl": "libgslcblas.so.0",
}

# Small calls of each package, and one near overflow, which only NumPy's own LAPACK can take.
NUMPY_AND_SCIPY_WORK = """
import numpy as np, scipy.linalg
a = np.random.default_rng(1).normal(size=(5, 5))
definite = a @ a.T.copy() + np.eye(5)
assert np.allclose(definite @ np.linalg.solve(definite, a), a)
assert np.allclose(definite @ scipy.linalg.cho_solve(scipy.linalg.cho_factor(definite), a), a)
assert np.isclose(np.linalg.eigh(definite)[0].sum(), definite.trace())
huge = 1e303 * (np.ones((40, 40)) + 40j * np.eye(40))
assert np.allclose(np.linalg.solve(huge, huge), np.eye(40))
"""

# For a NumPy program: prints the threads that a product starts under a limit of 1, and then of 3.
COUNT_NEW_THREADS = """
import os, threadpoolctl
a = np.ones((300, 300))
for limit in (1, 3):
    with threadpoolctl.threadpool_limits(limit):
        before = len(os.listdir("/proc/self/task"))
        a @ a
        print(len(os.listdir("/proc/self/task")) - before)
"""


def within_quota(threads):
    """So many threads, or the fewer that this container's quota of processor time allows."""
    root = Path("/sys/fs/cgroup")
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        words = " ".join((root / name).read_text() for name in files if (root / name).exists()).split()
        if words and words[0].isdigit():
            threads = min(threads, math.ceil(int(words[0]) / int(words[1])))
    return threads


def installed(relative):
    if not (SYSTEM / relative).exists():
        pytest.skip(f"{relative} is not installed")
    return SYSTEM / relative


def blas_path(name):
    return LIBRARY if name == "briskblas" else installed(BLAS_FILES[name])


def lapack_folders(name):
    """For LD_LIBRARY_PATH."""
    folders = {"reference": ["lapack", "blas"], "openblas": ["openblas-pthread"]}[name]
    return ":".join(str(installed(folder)) for folder in folders)


def link_flags(blas):
    return [blas_path(blas), f"-Wl,-rpath,{blas_path(blas).parent}"]


def compile_to(output, compiler, *arguments):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    subprocess.run([compiler, "-O1", "-o", output, *arguments], check=True, cwd=output.parent)
    return output


def run(*command, preload=True, stdin=None, cwd=None, timeout=120, **variables):
    """Runs a command, which must succeed, with no setting of ours but those given."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("BRISK_")}
    if HAS_AVX2:  # an OpenBLAS that did not know this processor would count as unoptimised
        env.setdefault("OPENBLAS_CORETYPE", "Haswell")
    env.update({name: str(value) for name, value in variables.items()})
    if preload:
        env["LD_PRELOAD"] = str(LIBRARY)
    result = subprocess.run(
        command, env=env, input=stdin, cwd=cwd, capture_output=True, text=True, timeout=timeout, check=False
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result


def conda_python(name, packages, wheels=()):
    """That of an environment from conda-forge and PyPI, which is kept in the build folder."""
    folder = LIBRARY.parent / name
    if not (folder / "ready").exists():
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is not installed")
        source = ["--override-channels", "--channel", "conda-forge"]
        run(
            "micromamba",
            "create",
            "--yes",
            "--quiet",
            "--prefix",
            folder,
            *source,
            *packages,
            preload=False,
            timeout=900,
        )
        if wheels:
            run(folder / "bin/pip", "install", *wheels, preload=False, timeout=900)
        (folder / "ready").touch()
    return folder / "bin/python"


def routes(result):
    return re.findall(r"^briskblas: .* route=(\w+) ", result.stderr, re.MULTILINE)


def require_isa(isa):
    probe = "import ctypes; f = ctypes.CDLL(None).brisk_isa; f.restype = ctypes.c_char_p; print(f().decode())"
    if run(sys.executable, "-c", probe, BRISK_ISA=isa).stdout.strip() != isa:
        pytest.skip(f"this processor has no {isa}")


ISAS = os.environ["BRISK_TEST_ISAS"].split(",")
